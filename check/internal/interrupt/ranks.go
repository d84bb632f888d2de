package interrupt

import (
	"context"
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/schedule"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/invariant"
)

// ranks schedules the net of [split.untilFault] as if no branch ever set out towards a
// fault, after which all that follows would look optional. One that does gets there at once.
func (s *split) ranks(ctx context.Context, n *packed.Net) []int32 {
	faulting := s.leadsToFault(n)
	empty := invariant.NeverMarked(n.Net, func(t petri.Transition) bool { return !faulting[t] })
	b, ranks := withPlacesOf(n), slices.Repeat([]int32{-1}, n.NumTransitions())
	var kept []petri.Transition
	for t := range petri.Transition(n.NumTransitions()) {
		if !faulting[t] && !starves(n, t, empty) {
			s.copy(b, n, t, n.Post(t))
			kept = append(kept, t)
		}
	}
	order := schedule.Order(ctx, packed.Compile(b.Build()))
	if order == nil {
		return nil
	}
	for u, rank := range order {
		ranks[kept[u]] = rank
	}
	// The way to a fault has the rank of the transition that it branches off beside.
	for todo := kept; len(todo) > 0; todo = todo[1:] {
		t := todo[0]
		for _, a := range n.Effect(t) {
			for _, u := range n.Decreasers(a.Place) {
				beside := a.Weight < 0 && !faulting[t] && !starves(n, u, empty)
				if ranks[u] < 0 && (beside || a.Weight > 0 && empty[a.Place]) {
					ranks[u], todo = ranks[t], append(todo, u)
				}
			}
		}
	}
	return ranks
}

// leadsToFault marks the faults, and the transitions that put a token where only such can take it.
func (s *split) leadsToFault(n *packed.Net) []bool {
	faulting, lost := make([]bool, n.NumTransitions()), make([]int, n.NumPlaces())
	var todo []petri.Transition
	for kind := len(s.flag); kind < n.NumPlaces(); kind++ {
		todo = append(todo, n.Increasers(petri.Place(kind))...)
	}
	for ; len(todo) > 0; todo = todo[1:] {
		if faulting[todo[0]] {
			continue
		}
		faulting[todo[0]] = true
		for _, a := range n.Effect(todo[0]) {
			if a.Weight > 0 {
				continue
			}
			if lost[a.Place]++; lost[a.Place] == len(n.Decreasers(a.Place)) && s.initial[a.Place] == 0 {
				todo = append(todo, n.Increasers(a.Place)...)
			}
		}
	}
	return faulting
}
