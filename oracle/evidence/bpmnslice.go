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
	touching := make([][]petri.Transition, net.NumPlaces())
	arcs := func(t petri.Transition) []petri.Arc { return slices.Concat(net.Pre(t), net.Post(t), net.Inhibitors(t)) }
	var queue []petri.Transition
	for t := range petri.Transition(net.NumTransitions()) {
		own := slices.Contains(elements, net.TransitionOrigin(t).Element)
		for _, a := range arcs(t) {
			touching[a.Place], own = append(touching[a.Place], t), own || slices.Contains(elements, net.PlaceOrigin(a.Place).Element)
		}
		if own {
			queue = append(queue, t)
		}
	}
	reached := make([]bool, net.NumTransitions())
	for ; len(queue) > 0; queue = queue[1:] {
		if t := queue[0]; !reached[t] {
			reached[t] = true
			for _, a := range arcs(t) {
				queue, touching[a.Place] = append(queue, touching[a.Place]...), nil
			}
		}
	}
	return reached
}
