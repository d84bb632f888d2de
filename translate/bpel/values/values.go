// Package values describes the inscriptions of a BPEL net to package classes: what
// each transition asks of the variables and does to them.
//
// A variable has one [classes.Variable] for each frame that declares it, with its
// own name. A path leads through the part of a message and then through elements
// to an element or attribute. Whether a part or correlation set has been written
// is a variable of its own.
package values

import (
	"fmt"
	"slices"

	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/compile"
	"github.com/petrel/petrel/translate/bpel/rules"
	"github.com/petrel/petrel/translate/classes"
)

// Ignore returns the net in which every decision may go either way.
func Ignore(source *bpel.Process, options patterns.Options) (*compile.Program, error) {
	program, err := compile.Process(source, options)
	if err == nil && slices.Contains(options.Properties, noDataRaces) {
		err = analyse(source, options).races(program)
	}
	return program, err
}

// Track returns the net of a process, and that net with classes. Tests are the
// conditions on data that formulas mention.
func Track(source *bpel.Process, options patterns.Options, tests []string) (*compile.Program, *classes.Net, error) {
	if err := rules.Fatal(source); err != nil {
		return nil, nil, err
	}
	p := analyse(source, options)
	program, net, err := p.translate(tests)
	// A fault that cannot occur would leave its stop components and compensation records behind.
	if err == nil && p.keepPossible(program, net) {
		program, net, err = p.translate(tests)
	}
	if err != nil {
		return nil, nil, err
	}
	if net.AssumesKnownValues() {
		assume(net.Model, knownValuesText+" ("+knownValues+")")
		assume(program.Model, knownValuesText+" ("+knownValues+")") // for coarser nets
	}
	net.Model.Relaxed, err = p.relax(program, net)
	return program, net, err
}

// relax returns the net in which an activity must be dead to be called so, or nil if that is the same. What
// only follows a fault that is reported anyway is not dead, nor a precaution against what is assumed away.
func (p *process) relax(program *compile.Program, net *classes.Net) (_ *petri.Model, err error) {
	spared := program.Spared && slices.ContainsFunc(net.Model.Process.Activities, func(a petri.Activity) bool { return len(a.Starts) == 0 })
	if !net.AssumesKnownValues() && len(p.causes) == 0 && !spared && !p.narrows && !p.timed {
		return nil, nil
	}
	if p.relaxed = true; len(p.causes) > 0 || program.Spared {
		if program, err = compile.Informed(p.source, p.options, func(compile.Inscription) compile.Prognosis { return compile.Prognosis{} }); err != nil {
			return nil, err
		}
	}
	if net, err = p.classes(program, nil); err != nil {
		return nil, err
	}
	return net.Model, nil
}

func assume(m *petri.Model, text string) {
	if remark := (petri.Remark{Text: text}); !slices.Contains(m.Process.Assumptions, remark) {
		m.Process.Assumptions = append(slices.Clip(m.Process.Assumptions), remark)
	}
}

// The assumptions that can be dropped.
const (
	validMessages     = "valid-messages"
	validMessagesText = "each message fits its schema and the type that its values are compared with"
	knownValues       = "known-values"
	knownValuesText   = "where conditions without a default choose between values by equality alone, a message brings one of them"
)

func (p *process) assumes(name string) bool { return !slices.Contains(p.options.Without, name) }

func (p *process) translate(tests []string) (*compile.Program, *classes.Net, error) {
	program, err := compile.Informed(p.source, p.options, p.prognosis)
	if err == nil && slices.Contains(p.options.Properties, noDataRaces) {
		err = p.races(program)
	}
	if err != nil {
		return nil, nil, err
	}
	for _, v := range p.contended {
		text := fmt.Sprintf("too many parallel branches write %q for its classes to be kept: each test of it is decided afresh", v.Name)
		program.Model.Abstractions = append(program.Model.Abstractions, petri.Remark{Text: text})
	}
	net, err := p.classes(program, tests)
	return program, net, err
}

func (p *process) classes(program *compile.Program, tests []string) (*classes.Net, error) {
	n := newNet(p, program)
	observed, err := n.observe(tests)
	if err != nil {
		return nil, err
	}
	actions, err := n.actions()
	if err != nil {
		return nil, err
	}
	if p.trustsSchemas && p.assumes(validMessages) {
		assume(program.Model, validMessagesText+" ("+validMessages+")")
	}
	if p.timed = len(n.awaits) > 0; n.prompt {
		assume(program.Model, "the steps that wait for nothing take less time than any timer")
	}
	for _, text := range p.leniencies {
		assume(program.Model, text)
	}
	net, err := classes.Compile(program.Model, actions, classes.Options{Observed: observed, AnyInput: !p.assumes(validMessages), Budget: p.options.Budget})
	if err != nil || len(tests) == 0 {
		return net, err
	}
	net.Model.Process.Tests = map[string]petri.Predicate{}
	for i, text := range tests {
		net.Model.Process.Tests[text] = net.Observed[i]
	}
	return net, nil
}

// keepPossible forgets the causes that the classes have ruled out, and reports whether the net had any.
func (p *process) keepPossible(program *compile.Program, net *classes.Net) (dropped bool) {
	possible := map[*compile.Cause]bool{}
	for t := range petri.Transition(program.Model.Net.NumTransitions()) {
		if raise := program.Inscriptions[program.Model.Net.Inscription(t)].Raise; raise != nil && raise.Cause != nil {
			possible[raise.Cause] = possible[raise.Cause] || len(net.Copies(t)) > 0
		}
	}
	for key, c := range p.causes {
		if can, drawn := possible[key]; drawn && !can {
			c.site.causes, dropped = slices.DeleteFunc(c.site.causes, func(other *cause) bool { return other == c }), true
			delete(p.causes, key)
		}
	}
	return dropped
}
