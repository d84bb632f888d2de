package bpel

import (
	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
)

// An Event is one alternative of a pick. An alarm is an [Inbound] without an exchange.
type Event struct {
	// Element is the onMessage or onAlarm, or nil for the activity itself.
	Element *petri.Element
	Inbound
	// Chores come between the event and its branch.
	Chores []patterns.Pattern
	Branch
}

// Pick is the pattern of pick (WS-BPEL 2.0, section 11.5). The first event
// takes the token, which disables the others.
//
//	initial ─ [listen] ─► waiting ─ event ─► [negLink] ─► body ─► final
func Pick(f patterns.Fragment, l Listener, events []Event) {
	waiting := f.Initial
	if !l.idle() {
		waiting = f.Place("waiting")
		l.listen(f.Between(f.Initial, waiting), func(*patterns.Transition) {})
	}
	l.release(f.Abort(waiting))
	for _, e := range events {
		branch := f
		if e.Element != nil {
			branch = f.For(e.Element)
		}
		next := branch.Before(e.entry(branch), "received", e.Chores...)
		e.accept(branch, true, func(t *patterns.Transition) { l.release(t.From(waiting)) }).To(next)
	}
}
