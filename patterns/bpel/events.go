package bpel

import (
	"strconv"

	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
)

// Events describes the event handlers of a scope.
type Events struct {
	Listener
	// After, if set, must be set before any event is accepted. It serves scopes
	// that contain a start activity.
	After    *Latch
	Handlers []EventHandler
}

// An EventHandler is an onEvent or an onAlarm.
type EventHandler struct {
	Element *petri.Element
	// Repeats is false for an alarm that goes off only once.
	Repeats bool
	// Unrolled uses each instance only once, so that each can be compensated by itself.
	Unrolled bool
	// Instance returns the event that starts an instance, and its body.
	Instance func(patterns.Fragment) (Trigger, patterns.Pattern)
	// Overflow is told of the markings in which an event would find no free instance.
	Overflow func(petri.Predicate)
}

// A Trigger is the event that starts an instance of an event handler. Its
// failures start none, and go to the scope that has the handler.
type Trigger struct {
	Inbound
	Faulty []FaultyStart
}

// A FaultyStart is a fault on the message of an onEvent that starts an instance
// all the same, for the onEvent's own scope to take (section 12.7.1).
type FaultyStart struct {
	patterns.Label
	// Initial takes the place of the initial port of that scope.
	Initial patterns.Place
	// Refusal marks conflictingRequest, which needs the exchange to be open.
	Refusal bool
	// Failure is asked for the fault once the body of the scope is drawn.
	Failure func() patterns.Failure
}

// starts adds the steps that take the message, and returns those that start an instance.
func (e Trigger) starts(f patterns.Fragment, attach func(*patterns.Transition)) []*patterns.Transition {
	// An event that fails starts no instance, so there is no token to stop.
	starts := []*patterns.Transition{e.accept(f.StoppedAt(0), false, attach).To(f.Initial)}
	for _, fault := range e.Faulty {
		add := func() *patterns.Transition {
			t := f.Step("fail").To(fault.Initial).Label(fault.Label)
			attach(t)
			starts = append(starts, t)
			return t
		}
		switch x := e.Exchange; {
		case fault.Refusal:
			add().Reads(x.open)
			add().Reads(x.reported)
		case x != nil:
			add().Moves(x.closed, x.open)
		default:
			add()
		}
	}
	return starts
}

// Handle is the pattern of an activity with event handlers (WS-BPEL 2.0,
// section 12.7). Events are accepted while the listening place is marked, each
// by the first free instance of its handler. The end of the activity takes
// that token, and the fragment ends once all instances are idle.
//
//	initial ─ listen ─► activity ─► done ─ disable ─► closing ─ join ─► final
//	                 ─► listening
func Handle(f patterns.Fragment, e Events, activity patterns.Pattern) {
	fork := f.Fork()
	start, done := f.Place("activity"), f.Place("done")
	listening, closing := f.Place("listening"), f.Place("closing")
	activity(f.Branch(fork).Between(start, done).StoppedAt(f.Alias(done)))
	disable := f.Transition("disable").From(done, listening).To(closing)
	e.release(disable)
	var entries []*patterns.Transition
	if e.After == nil {
		e.listen(f.Between(f.Initial, start), func(t *patterns.Transition) {
			if !t.Stopping() {
				entries = append(entries, t.To(listening))
			}
		})
	} else {
		pending, deaf := f.Place("pending"), f.Place("deaf")
		entries = append(entries, patterns.Empty(f.Between(f.Initial, start), "begin", patterns.Label{}).To(pending))
		e.listen(f.Branch(fork).Between(pending, listening).StoppedAt(deaf), func(t *patterns.Transition) { t.Reads(e.After.set) })
		f.Transition("disable").From(done, pending).To(closing)
		f.Transition("disable").From(done, deaf).To(closing)
	}
	var idle []patterns.Place
	var resets []patterns.Pattern
	for _, h := range e.Handlers {
		instances := h.instances(f.For(h.Element), fork, listening)
		var starts []*patterns.Transition
		for _, i := range instances {
			idle, starts = append(idle, i.idle), append(starts, i.starts...)
			if i.idle != i.free {
				resets = append(resets, patterns.AnyOne("reset", []patterns.Place{i.free, i.used}, i.free))
			}
		}
		if h.Repeats && !h.Unrolled {
			loop := f.Draft().Loop(h.Element, disable)
			loop.Repeats, loop.Entries = starts, entries
		}
	}
	end := f.Branch(fork)
	end.Step("join").Moves(closing, f.Before(f.Final, "joined", resets...)).Reads(idle...)
	end.StoppedAt(f.Before(f.Stopped, "stopping", resets...)).Abort(closing).Reads(idle...)
}

// An instance is free or used. One that serves many events is free whenever it is idle.
type instance struct {
	free, used, idle patterns.Place
	starts           []*patterns.Transition
}

func (h EventHandler) instances(f patterns.Fragment, fork *patterns.Fork, listening patterns.Place) []instance {
	count := 1
	if h.Repeats {
		count = f.Draft().Options.Bound(f.Element())
	}
	var instances []instance
	var used []patterns.Place
	for n := range f.Copies(count) {
		g := f.Part("instance" + strconv.Itoa(n+1)).Branch(fork)
		i := instance{free: g.Status("free", true), used: g.Status("used", false)}
		g = g.Between(g.Place("initial"), g.Place("done"))
		g.Stopped = g.Alias(g.Final)
		event, body := h.Instance(g)
		i.starts = event.starts(g, func(t *patterns.Transition) { t.Reads(listening, i.free).Reads(used...) })
		body(g)
		end := g.Transition("end").From(g.Final)
		if h.Repeats && !h.Unrolled {
			i.idle = i.free
			end.Moves(i.used, i.free)
		} else {
			i.idle = g.Status("idle", true)
			end.To(i.idle)
		}
		for _, start := range i.starts {
			if start.Moves(i.free, i.used); i.idle != i.free {
				start.From(i.idle)
			}
		}
		instances, used = append(instances, i), append(used, i.used)
	}
	if h.Repeats {
		reached := petri.And{patterns.Marked(listening)}
		for _, p := range used {
			reached = append(reached, patterns.Marked(p))
		}
		for r := f.Region; r != nil; r = r.Outer() {
			reached = append(reached, patterns.Marked(r.Alive))
		}
		h.Overflow(reached)
	}
	return instances
}
