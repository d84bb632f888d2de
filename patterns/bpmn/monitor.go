package bpmn

import "github.com/petrel/petrel/petri"

// A Monitor tells whether an activity starts twice out of one firing of a split.
// Tokens have no identity, so it counts, and holds its peace once a second firing or a
// token from elsewhere could account for a start. It never disables a step for good.
type Monitor struct {
	// Start goes with each start of the activity, Fire with each firing of the split, Branch with
	// each token that this sends towards the activity, and Enter with each other token that comes that way.
	Start, Fire, Branch, Enter Arcs
	// Twice is the predicate, over the draft, that it has happened.
	Twice petri.Predicate

	frame           Frame
	effects, causes []*Place
}

// NewMonitor draws a monitor. One step fires Branch and Enter at most so many times.
// If branches is 0, the split always takes several.
func NewMonitor(f Frame, branches, entries int) *Monitor {
	// Effects come first, since a stopped region drains its places in order.
	starts := f.counter("starts", 2, 1, nil)
	m := &Monitor{Start: Put(starts), frame: f, effects: []*Place{starts}}
	twice := petri.And{starts.AtLeast(2)}
	if branches > 0 {
		taken := f.counter("branches-taken", 2, branches, nil)
		m.Branch, m.effects, twice = Put(taken), append(m.effects, taken), append(twice, taken.AtLeast(2))
	}
	excuse := func(role string, enough, burst int) Arcs {
		p := f.counter(role, enough, burst, nil)
		p.outlasts, m.causes, twice = m.effects, append(m.causes, p), append(twice, petri.Not{Operand: p.AtLeast(enough)})
		return Put(p)
	}
	if m.Fire = excuse("split-fired", 2, 1); entries > 0 {
		m.Enter = excuse("other-tokens", 1, entries)
	}
	m.Twice = twice
	return m
}

// Rearm lets m start afresh whenever no token is on the way, so that it sees later firings of the split too.
func (m *Monitor) Rearm(way ...*Group) {
	for _, p := range m.effects {
		m.frame.Step(p.role+"-rearm", Take(p), Clear(way...))
	}
	for _, p := range m.causes {
		m.frame.Step(p.role+"-rearm", Take(p), Clear(way...), Empty(m.effects...))
	}
}
