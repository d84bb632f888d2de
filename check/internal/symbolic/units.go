package symbolic

import (
	"context"
	"slices"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/invariant"
)

// A unit is some states of a sequential component, as in Garavel's nested-unit nets. They never have
// more than one token between them, so one level can tell where that is. A step of the
// component then changes one level, and not all that lie between two places.

// maxSpan is how far apart in an order the places of a unit may lie. Each value of a level looks at all its rules.
const maxSpan = 32

// components numbers from 1 the sequential components that the semiflows show, and gives each
// place its own or 0. It leaves out the semiflows with a hidden place, as nothing keeps those.
func components(ctx context.Context, n *petri.Net, hidden func(petri.Place) bool) []int {
	semiflows := slices.DeleteFunc(invariant.Semiflows(ctx, n), func(i invariant.Invariant) bool {
		return hidden != nil && slices.ContainsFunc(i.Sum, func(a petri.Arc) bool { return hidden(a.Place) })
	})
	numbers, complemented := make([]int, n.NumPlaces()), complements(n)
	for i, group := range invariant.Groups(n, semiflows) {
		for _, p := range group {
			// An inhibitor arc allows no range of values, and a complement shares a level as it is.
			if len(n.Inhibited(p)) == 0 && !complemented[p] {
				numbers[p] = i + 1
			}
		}
	}
	return numbers
}

// gather makes units of the places of each component that are close in o.
func (o order) gather(components []int) (units layout) {
	type opening struct{ unit, until int }
	latest := map[int]opening{}
	for i, p := range o {
		if open := latest[components[p]]; components[p] > 0 && i < open.until {
			units[open.unit] = append(units[open.unit], p)
		} else {
			latest[components[p]], units = opening{len(units), i + maxSpan}, append(units, []petri.Place{p})
		}
	}
	return units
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
		b.AddTransitionMapped(n.TransitionName(t), n, t, func(a petri.Arc) petri.Arc {
			return petri.Arc{Place: states[a.Place].Place, Weight: states[a.Place].Weight * a.Weight}
		})
	}
	return b.Build()
}
