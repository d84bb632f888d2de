package compile

import (
	"slices"

	"github.com/petrel/petrel/patterns"
	bpelnet "github.com/petrel/petrel/patterns/bpel"
	"github.com/petrel/petrel/translate/bpel"
)

// withEvents draws the activity of a scope beside its event handlers.
func (c *compiler) withEvents(f patterns.Fragment, scope *bpel.Scope, x context) {
	activity := c.activity(scope.Body, x)
	if !hasEvents(scope) {
		activity(f)
		return
	}
	var events bpelnet.Events
	var timers []*bpel.Timer
	for _, event := range scope.Events {
		events.Handlers = append(events.Handlers, c.onEvent(event, x))
	}
	for _, alarm := range scope.Alarms {
		events.Handlers, timers = append(events.Handlers, c.onAlarm(alarm, x)), append(timers, &alarm.Timer)
	}
	if c.starting[scope] {
		events.After = c.created
	}
	// The handlers listen beside everything in the scope, their own instances included.
	fork := f.Fork()
	events.Listener = c.listener(f.Branch(fork), scope, x, timers...)
	bpelnet.Handle(f.Branch(fork), events, activity)
}

func (c *compiler) onEvent(event *bpel.OnEvent, x context) bpelnet.EventHandler {
	round := c.rounds(event.Body, x, false)
	return bpelnet.EventHandler{
		Element: event.Element, Repeats: true, Unrolled: c.recording[event.Body],
		Overflow: c.overflow(event.Element, reception(event.Scope, &event.Inbound, x)),
		Instance: func(f patterns.Fragment) (bpelnet.Trigger, patterns.Pattern) {
			at, in, body := c.eventInstance(f, &event.Handler, round())
			at.frame.Event = event
			// Without private exchanges, concurrent instances could not each answer their request.
			if at.frame.Kind == EventFrame && answers(event) {
				at.ledger.private = requestOf(event.Endpoint)
			}
			return c.trigger(f, event, in, at), body
		},
	}
}

// trigger returns how an onEvent takes its message. A fault on it goes to the
// onEvent's own scope (WS-BPEL 2.0, section 12.7.1), whose instance in is nil if
// there is none. One that this scope would only pass on is raised outside at
// once. [patterns.AllFaults] lets any be raised outside, as Apache ODE does.
func (c *compiler) trigger(f patterns.Fragment, event *bpel.OnEvent, in *instance, x context) bpelnet.Trigger {
	ins, exchange, refusable := c.access(event.Scope, &event.Inbound, x)
	var t bpelnet.Trigger
	t.Exchange = exchange
	// inside draws the start for a fault if the scope takes it, and reports whether it does.
	inside := func(fault Fault, forced bool) bool {
		if in == nil || c.match(in.scope, fault) == nil && (x.catcher.exits(fault) || !in.scope.ExitOnStandardFault || !bpel.Exits(fault.Name)) {
			return false
		}
		if !forced && c.options.Faults == patterns.NoFaults {
			c.omitsFaults = true
			return true
		}
		faults, failing := []Fault{fault}, ins
		failing.Raise = &Raise{Faults: faults, Forced: forced, To: in.frame, site: &faultSite{faults: faults}}
		label := c.label(failing, "fails with "+describe(faults))
		label.Decision = !forced
		t.Faulty = append(t.Faulty, bpelnet.FaultyStart{Label: label, Initial: f.Place("faulty"), Refusal: forced, Failure: func() patterns.Failure {
			return c.raise(in.catcher, fault, Inscription{Op: Rethrow, Frame: in.frame, Raise: &Raise{From: in.frame}}, "takes "+describe(faults))
		}})
		in.faulty = t.Faulty
		return true
	}
	outside, both := ins, c.options.Faults == patterns.AllFaults
	outside.Bypasses = true
	var passed, taken faultSet
	for faults, one := c.receiveFaults(&event.Inbound), faultSet(1); one != 0; one <<= 1 {
		switch {
		case faults&one == 0:
		case !inside(one.list()[0], false):
			passed |= one
		case both:
			taken |= one
		}
	}
	t.Label = c.label(ins, tell("receives", event.Endpoint, "from"))
	t.Failures = append(c.possible(x, ins, passed), c.possible(x, outside, taken)...)
	if in == nil || c.match(in.scope, standard("correlationViolation")) == nil {
		t.Failures = append(t.Failures, c.caused(x.catcher, ins)...)
	}
	switch {
	case !refusable:
	case !inside(standard("conflictingRequest"), true):
		t.Refusal = c.force(x.catcher, "conflictingRequest", ins)
	case both:
		t.Refusal = c.force(x.catcher, "conflictingRequest", outside)
	}
	return t
}

func answers(event *bpel.OnEvent) bool {
	return slices.ContainsFunc(subtree(event.Body, nil), func(a bpel.Activity) bool {
		reply, ok := a.(*bpel.Reply)
		return ok && requestOf(reply.Endpoint) == requestOf(event.Endpoint)
	})
}

func (c *compiler) onAlarm(alarm *bpel.AlarmHandler, x context) bpelnet.EventHandler {
	round := c.rounds(alarm.Body, x, false)
	return bpelnet.EventHandler{
		Element: alarm.Element, Repeats: alarm.RepeatEvery != nil, Unrolled: c.recording[alarm.Body],
		Overflow: c.overflow(alarm.Element, expiry(alarm.Scope, x, &alarm.Timer)),
		Instance: func(f patterns.Fragment) (event bpelnet.Trigger, body patterns.Pattern) {
			_, _, body = c.eventInstance(f, &alarm.Handler, round())
			event.Label = c.expire(alarm.Scope, x, &alarm.Timer, "goes off")
			return event, body
		},
	}
}

// eventInstance returns the context in which one instance of an event handler
// takes its message, its own scope if it has one, and its body. The context has
// the instance's frame and exchanges, but the catcher of the scope around.
func (c *compiler) eventInstance(f patterns.Fragment, h *bpel.Handler, x context) (context, *instance, patterns.Pattern) {
	at := x
	if scope, ok := h.Body.(*bpel.Scope); ok && c.source.Dialect != bpel.BPEL11 {
		in := c.instantiate(f, scope, x)
		at.frame, at.ledger = in.frame, in.ledger
		return at, in, c.around(scope, x, func(f patterns.Fragment) { c.scope(f, in, x, 0) })
	}
	at.frame = c.newFrame(Frame{Kind: EventFrame, Scope: h.Scope, Parent: x.frame})
	at.ledger = newLedger(f, x.ledger, nil)
	return at, nil, func(f patterns.Fragment) {
		at.ledger.Around(f, c.activity(h.Body, at), func() *patterns.Failure { return c.missingReply(x.catcher, at.frame) })
	}
}
