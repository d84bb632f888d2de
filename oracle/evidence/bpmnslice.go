package evidence

import (
	"slices"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/classes"
)

// sliced leaves out what pools do that have no connection with the culprit. They would
// only lengthen the case, and one that never rests would keep the tester from going on.
func sliced(v Violation) Violation {
	elements := []*petri.Element{v.Culprit.Element}
	if rival := v.Translation.BPMN.Rivals[v.Culprit]; rival != nil {
		elements = append(elements, rival.Element)
	}
	if v.Culprit.Element == nil {
		return v
	}
	matters := connected(v.Translation.BPMN.Model.Net, elements)
	if !slices.ContainsFunc(v.Path, func(t petri.Transition) bool { return matters[t] }) {
		return v
	}
	var run []petri.Transition
	var inputs []classes.Choice
	cycle, pending := 0, v.Inputs
	for k, t := range slices.Concat(v.Path, v.Cycle) {
		for ; len(pending) > 0 && pending[0].Step <= k; pending = pending[1:] {
			if input := pending[0]; matters[t] {
				input.Step = len(run)
				inputs = append(inputs, input)
			}
		}
		if matters[t] {
			run = append(run, t)
		}
		if k < len(v.Path) {
			cycle = len(run)
		}
	}
	v.Path, v.Cycle, v.Inputs = run[:cycle:cycle], run[cycle:], inputs
	return v
}

// connected marks the transitions that arcs of any kind and direction lead to from the nodes of some elements.
func connected(net *petri.Net, elements []*petri.Element) []bool {
	reached, seen := make([]bool, net.NumTransitions()), make([]bool, net.NumPlaces())
	var queue []petri.Transition
	reach := func(transitions ...petri.Transition) {
		for _, t := range transitions {
			if !reached[t] {
				reached[t], queue = true, append(queue, t)
			}
		}
	}
	visit := func(p petri.Place) {
		if !seen[p] {
			seen[p] = true
			reach(net.Increasers(p)...)
			reach(net.Postset(p)...)
			reach(net.Inhibited(p)...)
		}
	}
	for p := range petri.Place(net.NumPlaces()) {
		if slices.Contains(elements, net.PlaceOrigin(p).Element) {
			visit(p)
		}
	}
	for t := range petri.Transition(net.NumTransitions()) {
		if slices.Contains(elements, net.TransitionOrigin(t).Element) {
			reach(t)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, arcs := range [...][]petri.Arc{net.Pre(queue[0]), net.Post(queue[0]), net.Inhibitors(queue[0])} {
			for _, a := range arcs {
				visit(a.Place)
			}
		}
	}
	return reached
}
