// Package bpmndata gives the inscriptions of a BPMN net their meaning:
// conditions, scripts, timers, and the messages and signals of a test.
//
// One marking of the net holds the whole deployment, since its pools share
// message flows and signals. A process instance is a slot in that net.
package bpmndata

import (
	"cmp"
	"slices"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/compile"
	"github.com/petrel/petrel/translate/bpmn/rules"
)

// The names of the assumptions about BPMN engines.
const (
	FlowsInOrder           = compile.FlowsInOrder
	PromptEscalations      = compile.PromptEscalations
	PromptSignals          = compile.PromptSignals
	UncaughtErrorsFail     = compile.UncaughtErrorsFail
	PerformersAct          = compile.PerformersAct
	ErrorsSkipCompensation = compile.ErrorsSkipCompensation
	CallsSkipCompensation  = compile.CallsSkipCompensation
	StartEventsOnly        = compile.StartEventsOnly
	JoinsFollowBoundaries  = compile.JoinsFollowBoundaries
	LoopsCountFromOne      = "loops-count-from-one"
	KeptMessages           = "kept-messages"
	TasksComplete          = "tasks-complete"
	SharedVariables        = "shared-variables"
	InstancesInOrder       = "instances-in-order"
	InvalidFilesFail       = "invalid-files-fail"
)

// Assumptions returns those that only BPMN needs.
func Assumptions() []explore.Assumption {
	return []explore.Assumption{
		{Name: FlowsInOrder, Meaning: "An exclusive gateway takes the first flow whose condition holds, in the order in which they are listed."},
		{Name: PromptEscalations, Meaning: "An escalation is caught in the step that throws it, before the thrower goes on."},
		{Name: PromptSignals, Meaning: "A signal reaches all who await it at once, before its thrower goes on."},
		{Name: UncaughtErrorsFail, Meaning: "An error that nothing catches ends the instance, and the engine reports it as such."},
		{Name: PerformersAct, Meaning: "The performers of an ad-hoc sub-process pick each activity that is enabled."},
		{Name: ErrorsSkipCompensation, Meaning: "An error that leaves a process or sub-process does not compensate what has completed in it."},
		{Name: CallsSkipCompensation, Meaning: "Compensation does not enter a called process."},
		{Name: StartEventsOnly, Meaning: "Beside a start event, an activity without incoming flow does not start."},
		{Name: JoinsFollowBoundaries, Meaning: "An inclusive join does not wait for a token that could reach a marked input through a boundary event."},
		{Name: LoopsCountFromOne, Meaning: "Where the file's engine does not say otherwise, loopCounter starts at 1 and not at 0."},
		{Name: KeptMessages, Meaning: "A message of the test without a time to live is kept until something awaits it."},
		{Name: TasksComplete, Meaning: "A task without an entry under tasks or scripts completes at once and changes no variable."},
		{Name: SharedVariables, Meaning: "In a file for no engine, a called process uses the variables of its caller, unless the call says which to pass."},
		{Name: InstancesInOrder, Meaning: "Where a task has more than eight parallel instances, those that can end at once do so in order."},
		{Name: InvalidFilesFail, Meaning: "An engine refuses an invalid BPMN file on deployment, or fails to start it, before any script has logged."},
	}
}

type process struct {
	definitions *bpmn.Definitions
	// refusal is the reason for which no engine can deploy the file, or nil.
	refusal error
	use     Use
	cache   *Cache
}

// New returns the file as the explorer runs it. One that cannot be deployed
// runs too: all that a test observes of it is the refusal, or that it fails to start.
func New(d *bpmn.Definitions) explore.Process { return new(Cache).Process(d, nil) }

// Process is [New] with the nets kept in c. If use is not nil the result adds to it,
// and is for one exploration at a time.
func (c *Cache) Process(d *bpmn.Definitions, use Use) explore.Process {
	return process{definitions: d, refusal: rules.Undeployable(d), use: use, cache: c}
}

func (p process) Semantics(s *suite.Suite, t *suite.Test, bounds explore.Bounds) (explore.Semantics, error) {
	if p.refusal != nil {
		return newRefusal(p.refusal), nil
	}
	script, err := newScript(p.definitions, s, t)
	if err != nil {
		return nil, err
	}
	sem := &semantics{script: script, use: p.use, cache: p.cache, steps: t.Cases[0].Steps, asked: askedBy(t.Cases[0]), definitions: p.definitions, suite: s, epoch: cmp.Or(s.Now, suite.DefaultNow())}
	program, err := p.cache.program(sem, bounds)
	if err != nil {
		return nil, err
	}
	sem.prepare(program)
	return sem, nil
}

// names reports whether a case may mean p by a name.
func names(name string, p *bpmn.Process) bool { return name != "" && (name == p.ID || name == p.Name) }

// NameOf returns the id of p, or its name if another file has that id too.
func NameOf(d *bpmn.Definitions, p *bpmn.Process) string {
	if slices.ContainsFunc(d.Processes, func(other *bpmn.Process) bool { return other.Definitions != p.Definitions && other.ID == p.ID }) {
		return p.Label()
	}
	return p.ID
}

// named returns the process that has the id, or else the name.
func named(d *bpmn.Definitions, among []*bpmn.Process, name string, at petri.Position) (*bpmn.Process, error) {
	var known []string
	for _, p := range among {
		if known = append(known, NameOf(d, p)); name != "" && NameOf(d, p) == name {
			return p, nil
		}
	}
	switch found := slices.DeleteFunc(slices.Clone(among), func(p *bpmn.Process) bool { return !names(name, p) }); {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1 || name == "":
		return nil, diag.Errorf(at, "there are several processes, so the step must name one; %s", suite.Suggest("", known))
	}
	return nil, diag.Errorf(at, "there is no process with the id %q; %s", name, suite.Suggest(name, known))
}

// Started returns the process that a start step means. Without a name, that is the only
// one in the first file, or its only executable one.
func Started(d *bpmn.Definitions, step *suite.Step) (*bpmn.Process, error) {
	startable := slices.DeleteFunc(slices.Clone(d.Processes), func(p *bpmn.Process) bool { return len(p.Nodes) == 0 })
	own := slices.DeleteFunc(slices.Clone(startable), func(p *bpmn.Process) bool { return p.Definitions != d.Members()[0] })
	if len(own) > 1 {
		own = slices.DeleteFunc(own, func(p *bpmn.Process) bool { return !p.Executable })
	}
	if step.Name == "" && len(own) == 1 {
		return own[0], nil
	}
	return named(d, startable, step.Name, step.Position)
}

// fits returns an error unless the step makes sense for the file.
func (s *semantics) fits(step *suite.Step) error {
	if step.Process != "" && step.Kind == suite.Signal {
		return diag.Errorf(step.Position, "a signal reaches all processes, so the step cannot name one")
	} else if step.Process != "" {
		if _, err := named(s.definitions, s.definitions.Processes, step.Process, step.Position); err != nil {
			return err
		}
	}
	switch step.Kind {
	case suite.Wait, suite.Observe, suite.Trigger, suite.Complete:
		return nil
	case suite.Start:
		_, err := Started(s.definitions, step)
		return err
	case suite.Message, suite.Signal:
		if known := s.awaited[step.Kind]; !slices.Contains(known, step.Name) && !s.awaitsAny[step.Kind] {
			return diag.Errorf(step.Position, "nothing in the file awaits the %s %q from outside; %s", step.Kind, step.Name, suite.Suggest(step.Name, known))
		}
		return nil
	}
	return diag.Errorf(step.Position, "the step %q is for BPEL processes, but this is a BPMN file", step.Kind)
}
