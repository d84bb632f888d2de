package patterns

import (
	"strconv"

	"github.com/petrel/petrel/petri"
)

// A Loop describes while, repeatUntil or a sequential forEach.
type Loop struct {
	// Again and Leave are the answers of the test before each round.
	Again, Leave Label
	Failures     []Failure
	// The loop runs at least Min and at most Max rounds. Max may be [Unbounded],
	// and Min is Unbounded for a loop that only a stop can end.
	Min, Max int
	// Entry, if set, replaces the test before the first round, which then always runs.
	Entry *Label
	// Unrolled gives each round its own copy of the body, so that each can be
	// compensated by itself. Otherwise all rounds share one.
	Unrolled bool
	Body     Pattern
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
func Repeat(f Fragment, l Loop) {
	switch {
	case l.Unrolled:
		l.unroll(f)
	case l.Max != Unbounded && l.Max <= MaxCounted:
		l.count(f)
	default:
		// Without a count, every test but the first may go either way.
		l.Max = Unbounded
		start, test := f.Place("round"), f.Place("test")
		_, first := l.test(f, f.Initial, start, 0)
		l.Body(f.Between(start, test))
		_, later := l.test(f, test, start, max(l.Min, 1))
		f.draft.Loop(f.Element(), append(first, later...)...)
	}
}

// test draws the test on place p after the given number of rounds, and returns
// the steps that repeat and those that leave: at most one of each.
func (l Loop) test(f Fragment, p, start Place, rounds int) (again, leave []*Transition) {
	if rounds == 0 && l.Entry != nil {
		return []*Transition{Empty(f.Between(p, start), "enter", *l.Entry)}, nil
	}
	f.mayFail(p, l.Failures)
	return l.answers(f, p, start, rounds)
}

func (l Loop) answers(f Fragment, p, start Place, rounds int) (again, leave []*Transition) {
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

func (l Loop) unroll(f Fragment) {
	copies := l.Max
	if copies == Unbounded {
		copies = max(f.draft.Options.Bound(f.Element()), l.Min)
	}
	test := f.Initial
	for round := range f.copies(copies) {
		part := f.Part("round" + strconv.Itoa(round+1))
		start, end := part.Place("round"), part.Place("test")
		l.test(f, test, start, round)
		l.Body(part.Between(start, end))
		test = end
	}
	l.test(f, test, 0, copies)
	if l.Max == Unbounded {
		l.Overflow(Marked(test))
	}
}

// count draws a loop that keeps the number of rounds begun on status places.
func (l Loop) count(f Fragment) {
	rounds := newCounter(f, "rounds", l.Max+1)
	f.Stopped = f.before(f.Stopped, "stopping", rounds.reset)
	start, test := f.Place("round"), f.Place("test")
	f.mayFail(test, l.Failures)
	for n := range rounds {
		var again, leave []*Transition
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
