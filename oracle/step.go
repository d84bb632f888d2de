package oracle

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/petrel/petrel/oracle/suite"
)

// A Step is one action of a tester, made by [Send], [Wait], [Start] or [Observe].
type Step struct {
	step suite.Step
	err  error
}

// Send delivers a message to an operation of a BPEL process, and awaits the
// answer if there is one. The body is XML if it begins with "<", and otherwise
// the text of the message's only part.
func Send(operation, body string) Step {
	s := Step{step: suite.Step{Kind: suite.Send, Name: operation}}
	part := suite.Part{Text: body}
	if strings.HasPrefix(strings.TrimSpace(body), "<") {
		var err error
		if part, err = suite.XMLPart("", body); err != nil {
			s.err = fmt.Errorf("the body for %s: %w", operation, err)
		}
	}
	if body != "" {
		s.step.Content = suite.Content{part}
	}
	return s
}

// Wait lets time pass on the logical clock.
func Wait(d time.Duration) Step { return Step{step: suite.Step{Kind: suite.Wait, Duration: max(d, 0)}} }

// Start starts the BPMN process with the given id. The variables may be nil, and
// have the values that they would have in JSON.
func Start(process string, variables map[string]any) Step {
	s := Step{step: suite.Step{Kind: suite.Start, Name: process}}
	text, err := json.Marshal(variables)
	if s.err = err; err == nil {
		s.step.Variables, s.err = suite.ParseVariables(text)
	}
	return s
}

// Observe looks at what the instances of a BPMN process have done so far.
func Observe() Step { return Step{step: suite.Step{Kind: suite.Observe}} }

// An Outcome holds what each step observes in some run.
type Outcome []Observation

// An Observation is the result of one step.
type Observation struct{ o suite.Observation }

// String tells the observation in one line, as in `reply "5"` or "fault joinFailure".
func (o Observation) String() string { return o.o.String() }

// Kind is "reply", "fault", "exit" (the instance ended without answering),
// "noAnswer", "counter" or "history" (for [Observe]). It is empty for a step
// that observes nothing.
func (o Observation) Kind() string { return string(o.o.Kind) }

// Fault returns the name of a fault as "{namespace}local", or "".
func (o Observation) Fault() string { return o.o.Fault }

// Text returns the text of the first part of a reply or fault, or the value of a counter.
func (o Observation) Text() string {
	if o.o.Kind == suite.Counter {
		return strconv.Itoa(o.o.Count)
	}
	if len(o.o.Parts) == 0 {
		return ""
	}
	return o.o.Parts[0].Text
}

// Parts returns the XML of each part of a reply or fault, by name.
func (o Observation) Parts() map[string]string {
	parts := map[string]string{}
	for _, part := range o.o.Parts {
		parts[part.Name] = part.XML
	}
	return parts
}

// Trace returns what the scripts of a BPMN process have logged, sorted.
func (o Observation) Trace() []string { return slices.Clone(o.o.Trace) }
