package bpel

import (
	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
)

// A Handler is a fault or termination handler (WS-BPEL 2.0, sections 12.5 and
// 12.6). It runs in a region of its own that only exit reaches from outside, so
// it finishes even if the surroundings of its scope are stopped.
type Handler struct {
	// Element is nil for a default handler.
	Element *petri.Element
	// Caught lists the faults that a fault handler takes.
	Caught []Caught
	// Rethrows keeps the fault on its failed port while the handler runs.
	Rethrows bool
	// Start labels the start of a termination handler.
	Start patterns.Label
	// Settled lists the links of all of the scope that will now not run.
	Settled Crossing
	// Body draws the handler in the region f.Region and returns the faults that
	// leave it. A termination handler swallows them, and needs only their ports.
	Body func(f patterns.Fragment) []Forward
}

// A Caught is a fault that a handler takes.
type Caught struct {
	patterns.Label
	Failed patterns.Place
	// Trace, if set, gets a token for good. It lets the process tell how it ended.
	Trace patterns.Place
}

// run draws the body of the handler and returns the place that starts it. The
// handler completes on f.Final. A fault in it is passed to forward, which adds
// the arcs that lead on from the drained handler.
func (h Handler) run(f patterns.Fragment, exit *patterns.Region, forward func(*patterns.Fork, func(*patterns.Transition), Forward)) patterns.Place {
	region := f.NewRegion(exit)
	fork := f.Fork()
	body := f.In(region).Branch(fork)
	var forget []patterns.Pattern
	if h.Rethrows {
		var ports []patterns.Place
		for _, c := range h.Caught {
			ports = append(ports, c.Failed)
		}
		forget = append(forget, patterns.AnyOne("forget", ports, 0))
	}
	drained := f.Place("drained")
	body = body.Between(f.Place("handling"), f.Before(f.Final, "handled", forget...)).StoppedAt(f.Before(drained, "stopping", forget...))
	for _, fault := range h.Body(body) {
		forward(fork, func(t *patterns.Transition) { t.From(drained, fault.Caught).Resumes(region) }, fault)
	}
	f.In(exit).Branch(fork).Abort(drained).Reads(region.Alive)
	return f.Before(body.Initial, "settling", h.Settled.settle()...)
}

// propagate raises a fault anew in the region around f, unless that has stopped already.
// It notices stops from the branches of the fork, but does not interrupt them: they have ended.
func propagate(f patterns.Fragment, fork *patterns.Fork, drained func(*patterns.Transition), fault Forward) {
	beside := f.Branch(fork)
	drained(beside.Fail(fault.Failure).InterruptsFrom(f))
	drained(beside.OnStop("drop").To(f.Stopped))
}

func (h Handler) site(f patterns.Fragment, fallback string) patterns.Fragment {
	if h.Element == nil {
		return f.Part(fallback)
	}
	return f.For(h.Element)
}
