package search

import (
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/stubborn"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// ShortestTo returns a shortest path to goal, or false if the budget allows none to be found.
func ShortestTo(b *budget.Budget, n *packed.Net, goal *packed.Predicate) ([]petri.Transition, bool) {
	sets := stubborn.New(n)
	return shortest(b, n,
		func(s *packed.Space) bool { return goal.Holds(s.Marking()) },
		func(s *packed.Space) []petri.Transition { return sets.Toward(s.Marking(), s.Enabled(), goal) })
}

// ShortestToTerminal is like [ShortestTo] for a terminal marking that is bad.
func ShortestToTerminal(b *budget.Budget, n *packed.Net, bad func(petri.Marking) bool) ([]petri.Transition, bool) {
	sets := stubborn.New(n)
	return shortest(b, n,
		func(s *packed.Space) bool { return len(s.Enabled()) == 0 && bad(s.Marking()) },
		func(s *packed.Space) []petri.Transition { return sets.Reduce(s.Marking(), s.Enabled()) })
}

// shortest searches breadth first.
func shortest(b *budget.Budget, n *packed.Net, arrived func(*packed.Space) bool, choose func(*packed.Space) []petri.Transition) ([]petri.Transition, bool) {
	meter := b.Open()
	defer meter.Close()
	space, steps := packed.NewSpace(n, meter), trail{{}}
	for state := packed.State(0); int(state) < space.Len(); state++ {
		if space.Goto(state); arrived(space) {
			return steps.path(0, state), true
		}
		for _, t := range choose(space) {
			_, fresh, err := space.Successor(t)
			if err != nil || budget.Reserve(meter, &steps, 1) != nil {
				return nil, false
			}
			if fresh {
				steps = append(steps, step{state, t})
			}
		}
	}
	return nil, false
}
