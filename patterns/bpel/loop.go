package bpel

import (
	"strconv"

	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
)

// A Loop describes while, repeatUntil or a sequential forEach.
type Loop struct {
	// Again and Leave are the answers of the test before each round.
	Again, Leave patterns.Label
	Failures     []patterns.Failure
	// The loop runs at least Min and at most Max rounds. Max may be [Unbounded],
	// and Min is Unbounded for a loop that only a stop can end.
	Min, Max int
	// Finite is set if the number of rounds is fixed when the loop begins, as that of a forEach is.
	Finite bool
	// Entry, if set, replaces the test before the first round, which then always runs.
	Entry *patterns.Label
	// Unrolled gives each round its own copy of the body, so that each can be
	// compensated by itself. Otherwise all rounds share one.
	Unrolled bool
	Body     patterns.Pattern
	// Overflow is told of the markings in which an unrolled loop would need another copy.
	Overflow func(petri.Predicate)
}

// Unbounded stands for a number of rounds that the process does not state.
const Unbounded = -1

// Repeat is the pattern of the sequential loops (WS-BPEL 2.0, sections 11.3,
// 11.4 and 11.7).
//
//	initial ─ again ─► body ─► test ─ again ─► body
//	        ─ leave ─► final        ─ leave ─► final
func Repeat(f patterns.Fragment, l Loop) {
	switch {
	case l.Unrolled:
		l.unroll(f)
	case l.Max != Unbounded && l.Max <= MaxCounted:
		l.count(f)
	default:
		// Without a count, every test but the first may go either way.
		l.Max = Unbounded
		start, test := f.Place("round"), f.Place("test")
		entries, first := l.test(f, f.Initial, start, 0)
		l.Body(f.Between(start, test))
		again, later := l.test(f, test, start, max(l.Min, 1))
		loop := f.Draft().Loop(f.Element(), append(first, later...)...)
		loop.Repeats, loop.Entries, loop.Proved = again, entries, l.Finite
	}
}

// test draws the test on place p after the given number of rounds, and returns
// the steps that repeat and those that leave: at most one of each.
func (l Loop) test(f patterns.Fragment, p, start patterns.Place, rounds int) (again, leave []*patterns.Transition) {
	if rounds == 0 && l.Entry != nil {
		return []*patterns.Transition{patterns.Empty(f.Between(p, start), "enter", *l.Entry)}, nil
	}
	f.MayFail(p, l.Failures)
	return l.answers(f, p, start, rounds)
}

func (l Loop) answers(f patterns.Fragment, p, start patterns.Place, rounds int) (again, leave []*patterns.Transition) {
	mayRepeat := l.Max == Unbounded || rounds < l.Max
	mayLeave := l.Min != Unbounded && rounds >= l.Min
	l.Again.Decision, l.Leave.Decision = mayLeave, mayRepeat
	if mayRepeat && start != 0 {
		again = append(again, f.Step("again").Moves(p, start).Label(l.Again))
	}
	if mayLeave {
		leave = append(leave, f.Step("leave").Moves(p, f.Final).Label(l.Leave))
	}
	return again, leave
}

func (l Loop) unroll(f patterns.Fragment) {
	copies := l.Max
	if copies == Unbounded {
		copies = max(f.Draft().Options.Bound(f.Element()), l.Min)
	}
	test := f.Initial
	for round := range f.Copies(copies) {
		part := f.Part("round" + strconv.Itoa(round+1))
		start, end := part.Place("round"), part.Place("test")
		l.test(f, test, start, round)
		l.Body(part.Between(start, end))
		test = end
	}
	l.test(f, test, 0, copies)
	if l.Max == Unbounded {
		l.Overflow(patterns.Marked(test))
	}
}

// count draws a loop that keeps the number of rounds begun on status places.
func (l Loop) count(f patterns.Fragment) {
	rounds := newCounter(f, "rounds", l.Max+1)
	f.Stopped = f.Before(f.Stopped, "stopping", rounds.reset)
	start, test := f.Place("round"), f.Place("test")
	f.MayFail(test, l.Failures)
	for n := range rounds {
		var again, leave []*patterns.Transition
		if n == 0 {
			again, leave = l.test(f, f.Initial, start, 0)
		} else {
			again, leave = l.answers(f, test, start, n)
		}
		for _, t := range again {
			t.Moves(rounds[n], rounds[n+1])
		}
		for _, t := range leave {
			t.Moves(rounds[n], rounds[0])
		}
	}
	l.Body(f.Between(start, test))
}
