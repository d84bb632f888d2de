package bpmndata

import (
	"cmp"
	"slices"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/compile"
)

// NoFlow is raised by a split that finds no flow to take.
const NoFlow = "noFlow"

// asked has the parts of a history that only some cases want. To keep them always would split outcomes.
type asked struct{ raised, lost, stuck bool }

func askedBy(c *suite.Case) (a asked) {
	for _, e := range c.Expectations() {
		a = asked{a.raised || len(e.Raised)+len(e.Uncaught) > 0, a.lost || len(e.Lost) > 0, a.stuck || e.Stuck}
	}
	return a
}

// History returns what the instances have done so far. It leaves out the variables whose values are not known.
func (d *data) History(w *explore.World) suite.Observation { return d.historyOf(w, d.last("")) }

// last returns the instance that started last, of the named process if there is a name. It may be nil.
func (d *data) last(process string) *compile.Instance {
	for _, i := range slices.Backward(d.latest) {
		if process == "" || names(process, i.Process) {
			return i
		}
	}
	return nil
}

func (d *data) historyOf(w *explore.World, last *compile.Instance) suite.Observation {
	seen := d.history
	seen.Kind, seen.Stuck = suite.History, d.asked.stuck && d.isStuck(w.Instances()[0])
	if last != nil && d.instances[last.Index].listener == nil {
		for name, value := range d.memories[d.scopes.roots[last.Index].index] {
			if !isUnknown(value) {
				seen.Variables = append(seen.Variables, suite.Variable{Name: name, Value: observed(value)})
			}
		}
	}
	return seen.Canonical()
}

func (d *data) observe(w *explore.World, step *suite.Step) error {
	last := d.last(step.Process)
	seen := d.historyOf(w, last)
	marking := w.Instances()[0].Marking
	called := func(c *compile.Copy) bool {
		return c.Owner != nil && c.Owner.Call != nil && names(step.Process, c.Model.Process)
	}
	for _, e := range step.Expect.Alternatives() {
		if len(e.Variables) > 0 && slices.ContainsFunc(d.Copies, called) {
			return unsupported(step.Position, `"variables" of the process %q, which a call activity calls`, step.Process)
		}
		if e.DependsOnRollback(seen) {
			w.Unobservable(unsupported(step.Position, "the state after a runtime error, at which Camunda 7 and Flowable roll back to the last wait state"))
		}
		if e.Ended != nil && step.Process != "" {
			seen.Ended = new(!slices.ContainsFunc(d.Instances, func(i *compile.Instance) bool {
				return names(step.Process, i.Process) && i.Occupied != compile.NoPlace && marking[i.Occupied] > 0
			}) && !slices.ContainsFunc(d.Copies, func(c *compile.Copy) bool {
				return called(c) && tokensOn(d.placesOf(c.Owner.Element, "open"))(marking) > 0
			}))
		}
		for _, v := range e.Variables {
			if d.use.note(v.Name, 0); last == nil {
				continue
			}
			if _, err := d.read(d.scopes.roots[last.Index], v.Name); err != nil {
				return dataerr.At(step.Position, err)
			}
		}
	}
	w.Answer(w.Step(), seen)
	return nil
}

// isStuck reports whether an instance has not ended, and none awaits what a step or the clock could bring to move it on.
func (d *data) isStuck(i *explore.Instance) bool {
	for _, t := range i.Ready {
		held, _ := d.isHeld(i.Marking, t)
		switch ins := d.InscriptionOf(t); {
		case held, ins.Instance == nil, ins.Node == nil, isAside(ins.Node):
		case ins.Op == compile.Receive, ins.Op == compile.StandIn, ins.Op == compile.Occur && d.next(ins.Watch) >= 0,
			(ins.Op == compile.Perform || ins.Op == compile.Opaque) && ins.Event == nil:
			return false
		}
	}
	for _, ins := range d.Inscriptions {
		thrown := func(other compile.Inscription) bool {
			return other.Op == compile.Signal && (other.Event.Subject.Key() == ins.Event.Subject.Key() || other.Event.Subject.Computed != nil || ins.Watch != nil)
		}
		if ins.Op == compile.Hear && ins.Instance != nil && !isAside(ins.Node) && d.waiting(ins.Node)(i.Marking) > 0 && !slices.ContainsFunc(d.Inscriptions, thrown) {
			return false
		}
	}
	return !d.Model().Process.Ended.Holds(d.Model().Net, i.Marking)
}

// isAside reports whether n is an event that starts something and moves no token on, such as a reminder.
func isAside(n *bpmn.Node) bool {
	return (n.Host != nil || n.Type == bpmn.StartEvent) && !n.Interrupting
}

// noteRaised records the error or the missing flow of a step.
func (d *data) noteRaised(w *explore.World, ins *compile.Inscription) {
	if !d.asked.raised || !raises(ins) {
		return
	}
	name := NoFlow
	if ins.Fails != compile.NoFlow {
		name = ins.Event.Subject.Key()
		if ins.Event.Subject != nil {
			computed, _ := d.at(w, ins.Site, ins.Node).name(ins.Event.Subject)
			name = cmp.Or(computed, name)
		}
		name = cmp.Or(name, string(bpmn.Error))
	}
	name += " at " + ins.Node.Label()
	if d.history.Raised = append(slices.Clip(d.history.Raised), name); ins.Fails != compile.NoFailure {
		d.history.Uncaught = append(slices.Clip(d.history.Uncaught), name)
	}
	d.history = d.history.Canonical()
}

func raises(ins *compile.Inscription) bool {
	return ins.Fails == compile.NoFlow || ins.Event != nil && ins.Event.Trigger == bpmn.Error && slices.Contains([]compile.Op{compile.Throw, compile.Perform, compile.Opaque}, ins.Op)
}

// noteLost records the messages that nothing has taken although all is at rest.
// One that a pool has sent goes by the label of its message flow, or else of its sender.
func (d *data) noteLost(i *explore.Instance) {
	if !d.asked.lost {
		return
	}
	d.history.Lost = slices.Clip(d.history.Lost)
	for _, l := range d.inputs {
		if isMessage(l) && l.served == nil {
			d.history.Lost = append(d.history.Lost, l.Name)
		}
	}
	for p, tokens := range i.Marking {
		if origin := d.Model().Net.PlaceOrigin(petri.Place(p)); tokens > 0 && origin.Role == "message" {
			d.history.Lost = append(d.history.Lost, origin.Element.Label())
		}
	}
	d.history = d.history.Canonical()
}
