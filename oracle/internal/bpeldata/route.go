package bpeldata

import (
	"encoding/xml"
	"fmt"
	"slices"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/oracle/wire"
	"github.com/petrel/petrel/translate/bpel"
)

// A delivery is a message in the inbox.
type delivery struct {
	step int
	// starts is the instance that was created for it, or -1.
	starts int
	// early is set if nothing awaited it when it came.
	early bool
}

func (m delivery) writeKey(k *keyWriter) {
	k.int(m.step)
	k.int(m.starts)
}

// Perform implements [explore.Data].
func (d *data) Perform(w *explore.World, step *suite.Step) error {
	d.memo = nil
	switch step.Kind {
	case suite.Send:
		return d.send(w, step)
	case suite.Await:
		if sent := d.testCase.Labelled(step.Name); d.held != nil && d.held[sent].Kind != suite.Nothing {
			w.Answer(w.Step(), d.held[sent])
		}
	case suite.Observe:
		// Settle answers, so that the step sees only states that reduction preserves.
	default:
		if step.Expect != nil && !d.anyRule(func(r *suite.Rule) bool { return r.Count }) {
			w.Unobservable(fmt.Errorf("%s: no rule of a partner has count: true, so the counters stay 0 whatever the process calls", step.Position))
		}
		d.partners = d.partners.at(w.Now())
		w.Answer(w.Step(), d.partners.counters.Step(step.Kind))
	}
	return nil
}

// answer gives the tester the answer to the request of a step.
func (d *data) answer(w *explore.World, step int, o suite.Observation) {
	steps := d.testCase.Steps
	if steps[step].Label == "" {
		w.Answer(step, o)
		return
	}
	held := make([]suite.Observation, len(steps))
	copy(held, d.held)
	held[step], d.held = o, held
	if now := w.Step(); now < len(steps) && steps[now].Kind == suite.Await && steps[now].Name == steps[step].Label {
		w.Answer(now, o)
	}
}

// send routes the message of a step (sections 9.1 and 10.4).
func (d *data) send(w *explore.World, step *suite.Step) error {
	m, r := delivery{step: w.Step(), starts: -1}, d.requests[w.Step()]
	assume := func(name string) bool { return w.Assume(name) || w.Choose(2) == 0 }
	oneWay := r.Operation.Output == nil
	if oneWay || step.Label != "" {
		w.Answer(m.step, suite.Observation{})
	}
	if r.invalid && !assume(NoMessageValidation) {
		w.Notef("the engine refuses the message, which breaks its schema")
		d.answer(w, m.step, suite.Observation{Kind: suite.Fault, Fault: expanded(engineFault("invalidMessage"))})
		return nil
	}
	taker, err := d.taker(w, m)
	awaited := taker != nil
	switch {
	case err != nil:
		return err
	case awaited && !r.creates && !taker.identifies() && !assume(ImplicitCorrelation):
		// The standard leaves routing without correlation sets to the engine, which may want a session header.
		d.drop(w, m, "the message carries no correlation")
		return nil
	case awaited && (!r.creates || taker.joins() || assume(RunningInstanceWins)):
		// Only for start activities does the standard promise the running instance (section 10.4).
	case r.joins && !awaited && w.Without(explore.Settles):
		// An instance that is still starting may come to await it; Settle decides.
	case r.creates:
		m.starts = d.spawn(w)
	case w.Without(EarlyMessagesWait) && w.Choose(2) == 1:
		d.record(fact{kind: lostFact, text: step.Name})
		d.drop(w, m, "nothing awaits the message")
		return nil
	default:
		w.Notef("nothing awaits the message yet")
		d.record(fact{kind: lostFact, text: step.Name})
		if m.early = true; !oneWay {
			w.Assume(EarlyMessagesWait)
		}
	}
	d.inbox = append(slices.Clip(d.inbox), m)
	return nil
}

// drop loses a message. The sender of a request may be told.
func (d *data) drop(w *explore.World, m delivery, why string) {
	if w.Notef("%s, and the engine drops it", why); d.requests[m.step].Operation.Output != nil && w.Choose(2) == 1 {
		d.answer(w, m.step, suite.Observation{Kind: suite.Fault, Fault: expanded(engineFault("unexpectedMessage"))})
	}
}

func (d *data) spawn(w *explore.World) int {
	d.instances = append(d.instances, &instance{cells: make([]cell, len(d.slots))})
	w.Notef("instance %d is created", len(d.instances))
	return w.Spawn().ID
}

// taker returns an activity of a running instance that would take m now, or nil.
// It prefers one that joins.
func (d *data) taker(w *explore.World, m delivery) (found *receiver, err error) {
	for _, i := range w.Instances() {
		t := &txn{world: w, data: d, instance: i, cells: d.instances[i.ID].cells}
		for _, a := range d.receives[d.requests[m.step].channel] {
			if !t.waits(a) || found != nil && !a.receiver.joins() {
				continue
			}
			if ok, err := a.receiver.accepts(t, m); err != nil {
				return nil, dataerr.At(a.element.Position, err)
			} else if ok {
				found = a.receiver
			}
		}
	}
	return found, nil
}

// take removes the message that the action a of an instance has received.
func (d *data) take(w *explore.World, i *explore.Instance, m delivery, a *action) error {
	d.inbox = slices.DeleteFunc(slices.Clone(d.inbox), func(other delivery) bool { return other == m })
	d.opens(i, m)
	if m.early {
		w.Assume(EarlyMessagesWait)
	}
	if a.receiver.fresh == nil {
		return nil
	}
	// The messages that are left could all be handled beside this one.
	waiting := 1
	for _, other := range d.inbox {
		if d.requests[other.step].channel == a.receiver.channel {
			waiting++
		}
	}
	for _, o := range d.overflows {
		if o.Inscription.Inbound == a.inscription.Inbound && waiting > d.options.Bound(o.Element) {
			return o.exceeded(d.program, waiting)
		}
	}
	return nil
}

// Settle implements [explore.Data].
func (d *data) Settle(w *explore.World) error {
	d.memo = nil
	for _, i := range w.Instances() {
		if d.compiled.Model.Process.Ended.Holds(d.net, i.Marking) {
			d.end(w, i)
		} else if err := d.checkAtRest(w, i); err != nil {
			return err
		}
	}
	for k, m := range d.inbox {
		if m.starts < 0 && d.requests[m.step].creates {
			d.inbox = slices.Clone(d.inbox)
			d.inbox[k].starts = d.spawn(w)
			return nil
		}
	}
	if steps := d.testCase.Steps; w.Step() < len(steps) && steps[w.Step()].Kind == suite.Observe {
		w.Answer(w.Step(), d.History(w))
	}
	return nil
}

func (d *data) opens(i *explore.Instance, m delivery) {
	if own := d.instances[i.ID]; d.requests[m.step].Operation.Output != nil || d.testCase.Steps[m.step].Expect != nil {
		own.open = slices.Sorted(slices.Values(append(slices.Clip(own.open), m.step)))
	}
}

// end removes an instance, and tells the callers whom it has left waiting.
func (d *data) end(w *explore.World, i *explore.Instance) {
	if k := slices.IndexFunc(d.inbox, func(m delivery) bool { return m.starts == i.ID }); k >= 0 {
		d.opens(i, d.inbox[k])
		d.inbox = slices.Delete(slices.Clone(d.inbox), k, k+1)
	}
	own := d.instances[i.ID]
	d.instances[i.ID] = nil
	if w.Remove(i); d.observes && i.ID == len(d.instances)-1 {
		d.history.final = own.cells
	}
	crash := crashOf(own.cells[d.ending])
	if crash != nil {
		w.Crashf("the instance ends with the unhandled fault %s", crash.name.Local)
		d.record(fact{kind: uncaughtFact, text: crash.name.Local})
	}
	for _, step := range own.open {
		if sent := d.testCase.Steps[step]; d.requests[step].Operation.Output == nil {
			if crash != nil {
				w.Unobservable(fmt.Errorf("%s: the instance that takes %q can end with the fault %s, which the sender of a one-way message does not see",
					sent.Position, sent.Name, crash.name.Local))
			}
			continue
		}
		if step != w.Step() && d.testCase.Steps[step].Label == "" {
			continue // the tester has given up
		}
		answer := suite.Observation{Kind: suite.Exit}
		if f, faulted := own.cells[d.ending].(*fault); faulted && (w.Assume(FaultsReachCallers) || w.Choose(2) == 0) {
			answer = d.observe(f)
		}
		w.Notef("instance %d has ended and left the request of step %d open", i.ID+1, step+1)
		d.answer(w, step, answer)
	}
}

// crashOf returns the fault that has ended an instance, or nil.
func crashOf(ending cell) *fault {
	if e, ok := ending.(exited); ok {
		return e.cause
	}
	f, _ := ending.(*fault)
	return f
}

func (p *program) observe(f *fault) suite.Observation {
	name := f.name
	// The net knows the standard faults of every version by their names in 2.0.
	if name.Space == bpel.Namespace20 && p.Source.Dialect != bpel.BPEL20 {
		name.Space = xmltree.Name(p.Source.Document.Root).Space
	}
	o := suite.Observation{Kind: suite.Fault, Fault: expanded(name)}
	if f.message != nil {
		o.Parts = wire.Parts(f.message, f.data, p.schemas.numeric)
	} else if len(f.data) > 0 {
		o.Parts = []suite.Part{suite.ElementPart("", f.data[0])}
		o.Parts[0].Numeric = p.schemas.numeric(f.kind)
	}
	return o
}

func expanded(name xml.Name) string { return "{" + name.Space + "}" + name.Local }

// engineFault names a fault whose real name depends on the engine.
func engineFault(local string) xml.Name { return xml.Name{Space: "urn:petrel:engine", Local: local} }
