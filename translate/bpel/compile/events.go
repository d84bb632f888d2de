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
		Instance: func(f patterns.Fragment) (bpelnet.Inbound, patterns.Pattern) {
			at, body := c.eventInstance(f, &event.Handler, round())
			at.frame.Event = event
			// Without private exchanges, concurrent instances could not each answer their request.
			if at.frame.Kind == EventFrame && answers(event) {
				at.ledger.private = requestOf(event.Endpoint)
			}
			return c.inboundAt(event.Scope, &event.Inbound, at), body
		},
	}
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
		Instance: func(f patterns.Fragment) (event bpelnet.Inbound, body patterns.Pattern) {
			_, body = c.eventInstance(f, &alarm.Handler, round())
			event.Label = c.expire(alarm.Scope, x, &alarm.Timer, "goes off")
			return event, body
		},
	}
}

// eventInstance returns the body of one instance of an event handler, and the
// context in which it takes its message: with its own frame and exchanges, but
// with the faults going to the handler's scope.
func (c *compiler) eventInstance(f patterns.Fragment, h *bpel.Handler, x context) (context, patterns.Pattern) {
	at := x
	if scope, ok := h.Body.(*bpel.Scope); ok && c.source.Dialect != bpel.BPEL11 {
		in := c.instantiate(f, scope, x)
		at.frame, at.ledger = in.frame, in.ledger
		return at, c.around(scope, x, func(f patterns.Fragment) { c.scope(f, in, x, 0) })
	}
	at.frame = c.newFrame(Frame{Kind: EventFrame, Scope: h.Scope, Parent: x.frame})
	at.ledger = newLedger(f, x.ledger, nil)
	return at, func(f patterns.Fragment) {
		at.ledger.Around(f, c.activity(h.Body, at), func() *patterns.Failure { return c.missingReply(x.catcher, at.frame) })
	}
}
