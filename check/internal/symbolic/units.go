package symbolic

import (
	"cmp"
	"context"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/invariant"
)

// maxPairs is the most ways in which the tokens of a transition may be thought to move, for it to hint at units.
const maxPairs = 16

// findUnits parts the places into the states of sequential components, as in Garavel's nested-unit
// nets. Those of a unit never have more than one token between them, so one level can tell where that is.
// A step of the component then changes one level, and not all that lie between two places.
func findUnits(ctx context.Context, n *petri.Net) (units [][]petri.Place) {
	type move struct {
		from, to petri.Place
		// doubt is 0 unless the transition moves other tokens too.
		doubt, distance int
	}
	var moves []move
	concurrency := invariant.Concurrent(ctx, n)
	if concurrency != nil {
		// A place and its complement share a level as it is.
		complemented := complements(n)
		fits := func(p petri.Place) bool {
			return !concurrency.Together(p, p) && len(n.Inhibited(p)) == 0 && !complemented[p]
		}
		for t := range petri.Transition(n.NumTransitions()) {
			from, to := slices.Clone(n.Effect(t)), slices.Clone(n.Effect(t))
			from = slices.DeleteFunc(from, func(a petri.Arc) bool { return a.Weight > 0 })
			to = slices.DeleteFunc(to, func(a petri.Arc) bool { return a.Weight < 0 })
			for i := 0; i < len(from) && len(from)*len(to) <= maxPairs; i++ {
				for _, b := range to {
					if p, q := from[i].Place, b.Place; fits(p) && fits(q) {
						moves = append(moves, move{p, q, min(1, len(from)*len(to)-1), int(max(p-q, q-p))})
					}
				}
			}
		}
	}
	// Tools number the states of a component one after another.
	slices.SortStableFunc(moves, func(a, b move) int { return cmp.Or(a.doubt-b.doubt, a.distance-b.distance) })
	unitOf := make([]int, n.NumPlaces())
	for p := range petri.Place(n.NumPlaces()) {
		units, unitOf[p] = append(units, []petri.Place{p}), int(p)
	}
	var apart bitset.BitSet // by pair of units, which stay so as they grow
	for _, m := range moves {
		a, b := min(unitOf[m.from], unitOf[m.to]), max(unitOf[m.from], unitOf[m.to])
		if a == b || apart.Test(uint(a*len(units)+b)) {
			continue
		}
		if slices.ContainsFunc(units[a], func(p petri.Place) bool {
			return slices.ContainsFunc(units[b], func(q petri.Place) bool { return concurrency.Together(p, q) })
		}) {
			apart.Set(uint(a*len(units) + b))
			continue
		}
		for _, p := range units[b] {
			unitOf[p] = a
		}
		units[a], units[b] = append(units[a], units[b]...), nil
	}
	return slices.DeleteFunc(units, func(unit []petri.Place) bool { return unit == nil })
}

// quotient returns a net with one place for each unit, whose tokens are the number of its state.
// It has the transitions' ties and no more, and serves to order the units.
func quotient(n *petri.Net, units [][]petri.Place) *petri.Net {
	var b petri.Builder
	states := make([]petri.Arc, n.NumPlaces())
	for _, unit := range units {
		whole := b.AddPlace(n.PlaceName(unit[0]), n.PlaceOrigin(unit[0]))
		for i, p := range unit {
			states[p] = petri.Arc{Place: whole, Weight: i + 1}
		}
	}
	for t := range petri.Transition(n.NumTransitions()) {
		b.AddTransition(n.TransitionName(t), petri.Origin{})
		connect := func(arcs []petri.Arc, add func(petri.Transition, petri.Place, int)) {
			for _, a := range arcs {
				add(t, states[a.Place].Place, states[a.Place].Weight*a.Weight)
			}
		}
		connect(n.Pre(t), b.Consume)
		connect(n.Post(t), b.Produce)
		connect(n.Inhibitors(t), b.Inhibit)
	}
	return b.Build()
}
