// Package invariant computes place invariants: weighted sums of tokens that no
// transition changes.
//
// All arithmetic is exact. The effort is limited to a multiple of the size of
// the net; where that limit, a context or the size of a coefficient cuts a computation
// short, invariants are missing from the result, and those in it are still right.
package invariant

import (
	"cmp"
	"context"
	"slices"

	"github.com/petrel/petrel/petri"
)

// An Invariant states that Sum has the same Value in every reachable marking.
type Invariant struct {
	// Sum is sorted by place, and its weights have no common divisor.
	Sum   []petri.Arc
	Value int
}

// Semiflows returns invariants without negative weights: all those of minimal
// support or, if there are too many, some that aim to cover the places.
func Semiflows(ctx context.Context, n *petri.Net) []Invariant {
	s := newSystem(ctx, n)
	s.eliminate(s.solveNonNegative)
	var flows []Invariant
	add := func(values []term) {
		if inv, ok := s.solve(values); ok {
			flows = append(flows, inv)
		}
	}
	rays, complete := s.rays()
	for _, ray := range rays {
		add(ray)
	}
	if !complete {
		s.eliminate(s.solveInPairs)
	}
	for _, p := range s.free() {
		add([]term{{Var: p, Coefficient: 1}})
	}
	return flows
}

// NoBound stands for a place that no semiflow covers. It may still be bounded.
const NoBound = -1

// Bounds returns for each place a number of tokens that it never exceeds, or
// [NoBound].
func Bounds(n *petri.Net, semiflows []Invariant) []int {
	bounds := capacities(n)
	for _, flow := range semiflows {
		for _, a := range flow.Sum {
			if b := flow.Value / a.Weight; bounds[a.Place] == NoBound || b < bounds[a.Place] {
				bounds[a.Place] = b
			}
		}
	}
	return bounds
}

// capacities bounds the places that inhibit every transition that fills them,
// which includes those that nothing fills.
func capacities(n *petri.Net) []int {
	bounds := n.Initial()
	for t := range petri.Transition(n.NumTransitions()) {
		inhibitors := n.Inhibitors(t)
		for _, a := range n.Effect(t) {
			for len(inhibitors) > 0 && inhibitors[0].Place < a.Place {
				inhibitors = inhibitors[1:]
			}
			switch {
			case a.Weight < 0 || bounds[a.Place] == NoBound:
			case len(inhibitors) > 0 && inhibitors[0].Place == a.Place:
				bounds[a.Place] = max(bounds[a.Place], inhibitors[0].Weight-1+a.Weight)
			default:
				bounds[a.Place] = NoBound
			}
		}
	}
	return bounds
}

// Groups returns disjoint sets of two or more places, each sorted, that never
// hold more than one token between them. Larger sets are preferred.
func Groups(n *petri.Net, semiflows []Invariant) [][]petri.Place {
	var candidates [][]petri.Place
	for _, flow := range semiflows {
		var group []petri.Place
		for _, a := range flow.Sum {
			if a.Weight > flow.Value/2 {
				group = append(group, a.Place)
			}
		}
		candidates = append(candidates, group)
	}
	slices.SortStableFunc(candidates, func(a, b []petri.Place) int { return cmp.Compare(len(b), len(a)) })

	var groups [][]petri.Place
	taken := make([]bool, n.NumPlaces())
	// Candidates shrink as their places are taken. Halving the size that is
	// good enough approximates the greedy choice in a few passes.
	for enough := n.NumPlaces(); enough >= 2; enough = min(enough-1, (enough+2)/2) {
		for i, group := range candidates {
			if len(group) < enough {
				continue
			}
			candidates[i] = slices.DeleteFunc(group, func(p petri.Place) bool { return taken[p] })
			if group = candidates[i]; len(group) >= enough {
				for _, p := range group {
					taken[p] = true
				}
				groups, candidates[i] = append(groups, group), nil
			}
		}
	}
	return groups
}
