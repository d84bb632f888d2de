// Package polyhedral shrinks a net so that linear equations still tell all its reachable markings, which
// can therefore be counted (Berthomieu, Le Botlan and Dal Zilio, "Counting Petri net markings from
// reduction equations", 2020).
package polyhedral

import (
	"context"
	"slices"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
)

// A Reduction is a net whose places each have the tokens of some places of another. A reachable marking stands for
// every way to deal these tokens out among those members. The places that are no members follow from them.
type Reduction struct {
	// Net has all the transitions under their numbers. One is enabled where the members have the tokens that it needs of them.
	Net *petri.Net
	// Members has their number for each place.
	Members []int

	equations []equation
	// kept has the original of each place of Net.
	kept []petri.Place
}

// An equation tells what has become of a place. It is a member of another, or else has the tokens of a sum and a constant.
type equation struct {
	place, host petri.Place
	member      bool
	sum         []petri.Arc
	constant    int
}

// maxRounds limits how often the rules are tried. Each round undoes a level of nesting.
const maxRounds = 20

// Reduce applies the rules until none does, or the context ends.
func Reduce(ctx context.Context, n *petri.Net) *Reduction {
	r := &reducer{net: n, members: slices.Repeat([]int{1}, n.NumPlaces()), effort: redundancyEffort}
	for round, before := 0, -1; round < maxRounds && len(r.equations) > before && ctx.Err() == nil; round++ {
		before = len(r.equations)
		r.apply(r.redundantPlaces(ctx))
		r.apply(r.agglomerations())
	}
	result, numbers := &Reduction{equations: r.equations}, make([]petri.Place, n.NumPlaces())
	for p, members := range r.members {
		if numbers[p] = gone; members > 0 {
			numbers[p], result.kept, result.Members = petri.Place(len(result.kept)), append(result.kept, petri.Place(p)), append(result.Members, members)
		}
	}
	result.Net = project(r.net, numbers, len(result.kept))
	return result
}

// Upper returns a sum over r.Net and a constant. In each marking these come to the greatest
// value that a sum over the original has in the markings that it stands for.
func (r *Reduction) Upper(sum []petri.Arc) (upper []petri.Arc, constant int) {
	weights := make([]int, len(r.kept)+len(r.equations))
	linear.Shift(weights, sum, 1)
	for _, e := range r.equations {
		if e.member {
			weights[e.host] = max(weights[e.host], weights[e.place])
		} else {
			linear.Shift(weights, e.sum, weights[e.place])
			constant += e.constant * weights[e.place]
		}
	}
	for p, original := range r.kept {
		if weights[original] != 0 {
			upper = append(upper, petri.Arc{Place: petri.Place(p), Weight: weights[original]})
		}
	}
	return upper, constant
}

// Redundant returns the places of the original that follow from the others.
func (r *Reduction) Redundant() (places []petri.Place) {
	for _, e := range r.equations {
		if !e.member {
			places = append(places, e.place)
		}
	}
	return places
}

// A reducer keeps the numbers of the original. A place that is gone has no members, tokens or arcs.
type reducer struct {
	net       *petri.Net
	members   []int
	equations []equation
	// effort is what is left for finding redundant places.
	effort int64
}

const gone petri.Place = -1

// apply takes equations whose hosts stay.
func (r *reducer) apply(equations []equation) {
	if len(equations) == 0 {
		return
	}
	numbers := make([]petri.Place, r.net.NumPlaces())
	for p := range numbers {
		numbers[p] = petri.Place(p)
	}
	for _, e := range equations {
		if numbers[e.place] = gone; e.member {
			numbers[e.place] = e.host
			r.members[e.host] += r.members[e.place]
		}
		r.members[e.place] = 0
	}
	r.net, r.equations = project(r.net, numbers, len(numbers)), append(r.equations, equations...)
}

// project returns a net of so many places, each with the tokens and arcs of those that are given its number.
func project(n *petri.Net, numbers []petri.Place, places int) *petri.Net {
	var b petri.Builder
	for p := range petri.Place(places) {
		b.AddPlace(n.PlaceName(p), petri.Origin{})
	}
	for p, tokens := range n.Initial() {
		if numbers[p] != gone {
			b.Mark(numbers[p], tokens)
		}
	}
	for t := range petri.Transition(n.NumTransitions()) {
		b.AddTransitionMapped(n.TransitionName(t), n, t, func(a petri.Arc) petri.Arc {
			if numbers[a.Place] == gone {
				return petri.Arc{}
			}
			return petri.Arc{Place: numbers[a.Place], Weight: a.Weight}
		})
	}
	return b.Build()
}
