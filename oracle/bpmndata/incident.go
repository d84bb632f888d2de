package bpmndata

import (
	"errors"
	"slices"
	"strings"

	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/compile"
)

// Incident is raised by an element whose expression or decision fails in an engine.
const Incident = "incident"

// An incident is such a failure. The token stays where it is until it is interrupted, and the others go on.
type incident struct {
	node *bpmn.Node
	error
}

func isIncident(err error) bool {
	_, is := errors.AsType[*incident](err)
	return is
}

// A hold keeps a transition from firing, and the tokens on some places from moving on.
type hold struct {
	transition petri.Transition
	places     []petri.Place
}

// report records an incident in t, and holds the tokens on the places.
func (d *data) report(w *explore.World, err error, t petri.Transition, places []petri.Place) {
	failure, _ := errors.AsType[*incident](err)
	w.Notef("incident: %v", failure)
	d.hold(failure.node, t, places)
	d.failAt(failure.node)
}

// halt takes the place of a step that would end its instance. Camunda 8 has an incident instead.
func (d *data) halt(w *explore.World, t petri.Transition) {
	ins, places := d.InscriptionOf(t), changedBy(d.Model().Net.Effect(t), -1)
	if ins.Watch != nil { // a task throws while it runs
		places = append(places, ins.Watch.Anchor)
	}
	w.Halt()
	w.Notef("incident: the token stays at %s", ins.Node.Element)
	d.take(w, ins)
	d.noteRaised(w, ins)
	d.hold(ins.Node, t, places)
	if ins.Fails == compile.Uncaught {
		d.fail(suite.UncaughtError)
	} else {
		d.fail(suite.RuntimeError)
	}
}

// failAt records a runtime error. Camunda 7 and Flowable then undo the transaction, whose extent the oracle does not know.
func (d *data) failAt(n *bpmn.Node) {
	d.history.RolledBack = d.history.RolledBack || engineOf(n) == bpmn.Camunda7 || engineOf(n) == bpmn.Flowable
	d.fail(suite.RuntimeError)
}

// hold keeps the tokens of an incident at n on those of the places that carry control.
func (d *data) hold(n *bpmn.Node, t petri.Transition, places []petri.Place) {
	if d.asked.raised {
		d.history.Raised = append(slices.Clip(d.history.Raised), Incident+" at "+n.Label())
	}
	initial := d.Model().Net.Initial() // which marks the places that count the room left on others
	d.held = append(slices.Clip(d.held), hold{t, slices.DeleteFunc(places, func(p petri.Place) bool { return initial[p] > 0 })})
}

// noTransition is that of a hold on tokens that have entered their element.
const noTransition petri.Transition = -1

// changedBy returns the places to which an effect adds tokens, or for a negative sign from which it takes some.
func changedBy(effect []petri.Arc, sign int) (places []petri.Place) {
	for _, arc := range effect {
		if arc.Weight*sign > 0 {
			places = append(places, arc.Place)
		}
	}
	return places
}

// lasts reports whether no interruption has taken the tokens of h away.
func (d *data) lasts(h hold, m petri.Marking) bool {
	if len(h.places) == 0 {
		return h.transition != noTransition && d.Model().Net.Enabled(m, h.transition)
	}
	return !slices.ContainsFunc(h.places, func(p petri.Place) bool { return m[p] == 0 })
}

func (d *data) isHeld(m petri.Marking, t petri.Transition) (bool, error) {
	for _, h := range d.held {
		needs := slices.ContainsFunc(d.Model().Net.Pre(t), func(arc petri.Arc) bool { return slices.Contains(h.places, arc.Place) })
		if t != h.transition && (!needs || d.interrupts(t)) || !d.lasts(h, m) {
			continue
		}
		if len(h.places) > 0 && !slices.ContainsFunc(h.places, func(p petri.Place) bool { return m[p] == 1 }) {
			e := d.Model().Net.PlaceOrigin(h.places[0]).Element
			return true, unsupported(e.Position, "several tokens at %s, of which one has an incident", e)
		}
		return true, nil
	}
	return false, nil
}

// interrupts reports whether t takes a token out of something that has been stopped.
func (s *semantics) interrupts(t petri.Transition) bool {
	role := s.Model().Net.TransitionOrigin(t).Role
	return role == "drop" || strings.HasSuffix(role, "-drain")
}
