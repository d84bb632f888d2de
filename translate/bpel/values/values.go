// Package values describes the inscriptions of a BPEL net to package classes: what
// each transition asks of the variables and does to them.
//
// A variable has one [classes.Variable] for each frame that declares it, with its
// own name. A path leads through the part of a message and then through elements
// to an element or attribute. Whether a part or correlation set has been written
// is a variable of its own.
package values

import (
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
	program, net, err := p.translate(p.prognosis, tests)
	// A fault that cannot occur would leave its stop components and compensation records behind.
	if err == nil && p.keepPossible(program, net) {
		program, net, err = p.translate(p.prognosis, tests)
	}
	if err != nil {
		return nil, nil, err
	}
	if net.AssumesKnownValues() {
		net.Model.Process.Assumptions = append(slices.Clip(net.Model.Process.Assumptions), petri.Remark{Text: knownValuesText + " (" + knownValues + ")"})
	}
	// What only follows a fault that has been reported, or a handler that is merely
	// not needed, is not called dead as well.
	unstarted := slices.ContainsFunc(net.Model.Process.Activities, func(a petri.Activity) bool { return len(a.Starts) == 0 })
	if net.AssumesKnownValues() || len(p.causes) > 0 || program.Spared && unstarted {
		p.relaxed = true
		_, relaxed, err := p.translate(func(compile.Inscription) compile.Prognosis { return compile.Prognosis{} }, nil)
		if err != nil {
			return nil, nil, err
		}
		net.Model.Relaxed = relaxed.Model
	}
	return program, net, nil
}

// The assumptions that can be dropped, and those that cannot.
const (
	validMessages     = "valid-messages"
	validMessagesText = "each message fits its schema and the type that its values are compared with"
	knownValues       = "known-values"
	knownValuesText   = "where conditions without a default choose between values by equality alone, a message brings one of them"
)

func (p *process) assumes(name string) bool { return !slices.Contains(p.options.Without, name) }

func (p *process) translate(prognosis func(compile.Inscription) compile.Prognosis, tests []string) (*compile.Program, *classes.Net, error) {
	program, err := compile.Informed(p.source, p.options, prognosis)
	if err == nil && !p.relaxed && slices.Contains(p.options.Properties, noDataRaces) {
		err = p.races(program)
	}
	if err != nil {
		return nil, nil, err
	}
	n := newNet(p, program)
	observed, err := n.observe(tests)
	if err != nil {
		return nil, nil, err
	}
	actions, err := n.actions()
	if err != nil {
		return nil, nil, err
	}
	process := program.Model.Process
	if n.compares && p.assumes(validMessages) {
		process.Assumptions = append(process.Assumptions, petri.Remark{Text: validMessagesText + " (" + validMessages + ")"})
	}
	for _, text := range p.leniencies {
		process.Assumptions = append(process.Assumptions, petri.Remark{Text: text})
	}
	net, err := classes.Compile(program.Model, actions, classes.Options{Observed: observed, AnyInput: !p.assumes(validMessages), Budget: p.options.Budget})
	if err != nil {
		return nil, nil, err
	}
	if len(tests) > 0 {
		net.Model.Process.Tests = map[string]petri.Predicate{}
	}
	for i, text := range tests {
		net.Model.Process.Tests[text] = net.Observed[i]
	}
	return program, net, nil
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
