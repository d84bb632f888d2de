package report

import (
	"slices"
	"strings"

	"github.com/petrel/petrel/oracle/verify"
)

// Evidence says whether the oracle has replayed a violation, and with which values.
type Evidence struct {
	// Grade is "confirmed" or "possible", and empty if there was no run with data.
	Grade  string  `json:"evidence,omitempty"`
	Inputs []Input `json:"inputs,omitempty"`
	// Undecided is the expression or limit that leaves it at "possible".
	Undecided string `json:"undecided,omitempty"`
}

// An Input is a value that causes a violation.
type Input struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Source is the start, message or task that brings it.
	Source string `json:"source,omitempty"`
}

const (
	confirmed = "confirmed"
	possible  = "possible"
)

func newEvidence(found verify.Evidence) Evidence {
	e := Evidence{Undecided: found.Undecided}
	if found.Test != nil {
		e.Grade = confirmed
	} else if found.Undecided != "" {
		e.Grade = possible
	}
	for _, in := range found.Inputs {
		e.Inputs = append(e.Inputs, Input{Name: in.Name, Value: in.Value})
		if in.Source != nil {
			e.Inputs[len(e.Inputs)-1].Source = in.Source.String()
		}
	}
	return e
}

// maxInputs is the number of values that a message names.
const maxInputs = 6

// with returns a message that is led by the values which cause it.
func (e Evidence) with(message string) string {
	if len(e.Inputs) == 0 {
		return message
	}
	var values []string
	for i, in := range e.Inputs[:min(len(e.Inputs), maxInputs)] {
		text := in.Name + " = " + in.Value
		if slices.ContainsFunc(e.Inputs[:i], func(earlier Input) bool { return earlier.Name == in.Name }) {
			text = "then " + text
		}
		values = append(values, text)
	}
	if len(e.Inputs) > maxInputs {
		values = append(values, Count(len(e.Inputs)-maxInputs, "more value"))
	}
	return "with " + strings.Join(values, ", ") + ", " + message
}

// note says how far the violation is established, or is empty.
func (e Evidence) note() string {
	switch e.Grade {
	case confirmed:
		return "confirmed: the oracle has replayed it"
	case possible:
		return "possible, not confirmed: " + e.Undecided
	}
	return ""
}
