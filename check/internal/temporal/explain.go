package temporal

import (
	"slices"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/ltl/logic"
)

// A valuation tells what a search has found out about the parts of a formula.
type valuation interface {
	value(f *logic.Formula, s state) ask.Verdict
}

// An explanation builds the run that shows an existential CTL formula. A run
// cannot branch, so it follows one conjunct of each conjunction and ends where a
// universal formula takes over.
type explanation struct {
	valuation
	graph *graph
	meter *budget.Meter
	fair  *fairness
	path  []arc
	cycle []arc
}

// explain returns a run for f, which is known to hold in a state, or nil if no run can show it.
func explain(v valuation, g *graph, meter *budget.Meter, f *logic.Formula, from state, fair *fairness) *search.Run {
	e := &explanation{valuation: v, graph: g, meter: meter, fair: fair}
	if !f.IsPredicate() && !e.extend(f, from) {
		return nil
	}
	return &search.Run{Path: transitions(e.path), Cycle: transitions(e.cycle)}
}

func (e *explanation) holds(f *logic.Formula, s state) bool { return e.value(f, s) == ask.Yes }

// extend continues the run from s, and reports whether it could.
func (e *explanation) extend(f *logic.Formula, s state) bool {
	switch {
	case f.IsPredicate() || f.Quantifier == logic.All || !e.holds(f, s):
		return false
	case f.Op == logic.And || f.Op == logic.Or:
		return slices.ContainsFunc(f.Operands, func(g *logic.Formula) bool { return e.extend(g, s) })
	case f.Op == logic.Next:
		for _, a := range e.graph.adjacent(s, nil) {
			if e.holds(f.Last(), a.to) {
				e.path = append(e.path, a)
				e.extend(f.Last(), a.to)
				return true
			}
		}
		return false
	}
	goal := f.Last()
	if f.Op == logic.Release {
		goal = f.Operands[0]
	}
	// The run stays among states that satisfy f, so the other operand holds along it.
	within := func(s state, list []arc) []arc {
		if f.Op == logic.Until && !e.holds(f.Operands[0], s) {
			return list
		}
		return slices.DeleteFunc(e.graph.adjacent(s, list), func(a arc) bool { return !e.holds(f, a.to) })
	}
	var reached []state
	path, end := shortestPath(e.graph.size(), s, within, func(s state) bool { reached = append(reached, s); return e.holds(goal, s) })
	if end == unexplored {
		return f.Op == logic.Release && e.circle(s, reached, within)
	}
	e.path = append(e.path, path...)
	e.extend(goal, end)
	return true
}

// circle ends the run with a cycle among the states.
func (e *explanation) circle(s state, states []state, arcs adjacency) bool {
	slices.Sort(states)
	sub, err := newSubgraph(e.graph, e.meter, states, arcs, func(s state) state { return s })
	if err != nil {
		return false // the verdict stands without a witness
	}
	defer sub.free()
	for core := range sub.cores(0, e.fair) {
		path, end := shortestPath(e.graph.size(), s, arcs, func(s state) bool { return core.index(s) >= 0 })
		e.path, e.cycle = append(e.path, path...), core.cycle(end, 0, e.fair)
		return true
	}
	return false
}
