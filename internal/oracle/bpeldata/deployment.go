package bpeldata

import (
	"cmp"
	"encoding/xml"
	"slices"
	"time"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/internal/oracle/explore"
	"github.com/petrel/petrel/internal/oracle/suite"
	"github.com/petrel/petrel/internal/oracle/wire"
	"github.com/petrel/petrel/internal/translate/bpel"
	"github.com/petrel/petrel/internal/translate/bpel/compile"
	"github.com/petrel/petrel/petri"
)

// semantics is a program with the partners of one test. It implements [explore.Semantics].
type semantics struct {
	*program
	test *suite.Test
	// epoch is the date at which the clock starts.
	epoch time.Time
}

func newSemantics(p *program, s *suite.Suite, t *suite.Test) (explore.Semantics, error) {
	return &semantics{p, t, cmp.Or(s.Now, suite.DefaultNow())}, wire.CheckPartners(p.Source, t)
}

func (s *semantics) Model() *petri.Model { return s.compiled.Model }

func (s *semantics) Access(t petri.Transition) explore.Access {
	sibling := s.sibling(t)
	access := sibling.action.access
	if sibling.Raise != nil {
		access.Writes = append(access.Writes, sibling.raisedTo)
	}
	if invoke, ok := sibling.Activity.(*bpel.Invoke); ok && sibling.Op == compile.Request && s.counts(invoke.OperationName) {
		access.Writes = append(slices.Clip(access.Writes), counters)
	}
	return access
}

func (s *semantics) Start(c *suite.Case) (explore.Data, error) {
	d := &deployment{semantics: s, requests: make([]*request, len(c.Steps))}
	for k, step := range c.Steps {
		switch step.Kind {
		case suite.Send:
			var err error
			if d.requests[k], err = d.bind(step); err != nil {
				return nil, err
			}
		case suite.Start, suite.Message, suite.Signal, suite.Observe:
			return nil, diag.Errorf(step.Position, "%q is a step for BPMN, and %s is a BPEL process; use \"send\"", step.Kind, d.test.Process)
		}
	}
	return &data{deployment: d}, nil
}

// A deployment is what all states of one case share.
type deployment struct {
	*semantics
	// requests is indexed by step.
	requests []*request
	values   interner
}

// A request is the message of a send step.
type request struct {
	*wire.Request
	channel channel
	// creates is set if a start activity awaits such messages, and joins if several
	// start activities must meet in one instance.
	creates, joins bool
	invalid        bool
}

func (d *deployment) bind(step *suite.Step) (*request, error) {
	bound, err := wire.BindStep(d.Source, step)
	if err != nil {
		return nil, err
	}
	if bound.Operation.Output == nil && !step.Expect.Met(suite.Observation{}) {
		return nil, diag.Errorf(step.Position, "operation %q is one-way, so there is no answer to expect", step.Name)
	}
	r := &request{Request: bound, channel: channel{bound.PartnerLink.Name, step.Name}}
	r.invalid = d.breaksSchema(bound.Operation.Input.Message, bound.Message)
	for _, a := range d.receives[r.channel] {
		joins := slices.ContainsFunc(a.receiver.correlators, func(c correlator) bool { return c.Initiate == bpel.InitiateJoin })
		r.creates, r.joins = r.creates || a.receiver.creates, r.joins || a.receiver.creates && joins
	}
	return r, nil
}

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
	if step.Kind != suite.Send {
		d.partners = d.partners.at(w.Now())
		w.Answer(w.Step(), d.partners.counters.Step(step.Kind))
		return nil
	}
	m, r := delivery{step: w.Step(), starts: -1}, d.requests[w.Step()]
	assume := func(name string) bool { return w.Assume(name) || w.Choose(2) == 0 }
	oneWay := r.Operation.Output == nil
	if oneWay {
		w.Answer(m.step, suite.Observation{})
	}
	if r.invalid && !assume(NoMessageValidation) {
		w.Notef("the engine refuses the message, which breaks its schema")
		w.Answer(m.step, suite.Observation{Kind: suite.Fault, Fault: expanded(engineFault("invalidMessage"))})
		return nil
	}
	awaited, err := d.awaited(w, m)
	switch {
	case err != nil:
		return err
	case awaited && (!r.creates || assume(RunningInstanceWins)):
	case r.joins && !awaited && w.Without(explore.Settles):
		// An instance that is still starting may come to await it; Settle decides.
	case r.creates:
		m.starts = d.spawn(w)
	case w.Without(EarlyMessagesWait) && w.Choose(2) == 1:
		w.Notef("nothing awaits the message, and the engine drops it")
		return nil
	default:
		w.Notef("nothing awaits the message yet")
		m.early = true
	}
	d.inbox = append(slices.Clip(d.inbox), m)
	return nil
}

func (d *data) spawn(w *explore.World) int {
	d.instances = append(d.instances, &instance{cells: make([]cell, len(d.slots)), request: -1})
	w.Notef("instance %d is created", len(d.instances))
	return w.Spawn().ID
}

// awaited reports whether a running instance would take m now.
func (d *data) awaited(w *explore.World, m delivery) (bool, error) {
	for _, i := range w.Instances() {
		t := &txn{world: w, data: d, instance: i, cells: d.instances[i.ID].cells}
		for _, a := range d.receives[d.requests[m.step].channel] {
			if !t.waits(a) {
				continue
			}
			if ok, err := a.receiver.accepts(t, m); ok || err != nil {
				return ok, dataerr.At(a.element.Position, err)
			}
		}
	}
	return false, nil
}

// take removes the message that the action a of an instance has received.
func (d *data) take(w *explore.World, i *explore.Instance, m delivery, a *action) error {
	d.inbox = slices.DeleteFunc(slices.Clone(d.inbox), func(other delivery) bool { return other == m })
	own := d.instances[i.ID]
	own.request = max(own.request, m.step)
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
			continue
		}
		for _, o := range d.overflows {
			if !o.Reached.Holds(d.net, i.Marking) {
				continue
			}
			if o.Inscription.Op == compile.Expire {
				return o.exceeded(d.program, 0)
			}
			if _, err := d.evaluate(w, i, o.action); err != nil {
				return err
			}
		}
	}
	for k, m := range d.inbox {
		if m.starts < 0 && d.requests[m.step].creates {
			d.inbox = slices.Clone(d.inbox)
			d.inbox[k].starts = d.spawn(w)
			break
		}
	}
	return nil
}

// end removes an instance, and tells the caller whom it has left waiting.
func (d *data) end(w *explore.World, i *explore.Instance) {
	own := d.instances[i.ID]
	d.instances[i.ID] = nil
	w.Remove(i)
	if k := slices.IndexFunc(d.inbox, func(m delivery) bool { return m.starts == i.ID }); k >= 0 {
		own.request = d.inbox[k].step
		d.inbox = slices.Delete(slices.Clone(d.inbox), k, k+1)
	}
	if own.request != w.Step() {
		return
	}
	answer := suite.Observation{Kind: suite.Exit}
	if s, known := d.slots[slotKey{role: endingSlot}]; known {
		if f, faulted := own.cells[s].(*fault); faulted && (w.Assume(FaultsReachCallers) || w.Choose(2) == 0) {
			answer = d.observe(f)
		}
	}
	w.Notef("instance %d has ended and left the request open", i.ID+1)
	w.Answer(own.request, answer)
}

func (p *program) observe(f *fault) suite.Observation {
	o := suite.Observation{Kind: suite.Fault, Fault: expanded(f.name)}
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
