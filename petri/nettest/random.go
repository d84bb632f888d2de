// Package nettest supplies what differential tests need: seeded random nets,
// and an explorer that is too plain to be wrong.
package nettest

import (
	"fmt"
	"math/rand/v2"

	"github.com/petrel/petrel/petri"
)

// A Shape bounds a random net. Fields that are zero are chosen by the seed.
type Shape struct {
	Places, Transitions int
	// NoInhibitors leaves out inhibitor arcs, and NoWeights weights above 1.
	NoInhibitors, NoWeights bool
}

// Random returns the net of a seed. Half of the nets are synchronised state
// machines, which are bounded and rich in concurrency. The others have
// arbitrary arcs, and some of them are unbounded.
func Random(seed uint64, shape Shape) *petri.Net {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 0x9e7))}
	if shape.Places == 0 {
		shape.Places = 3 + g.IntN(12)
	}
	if shape.Transitions == 0 {
		shape.Transitions = 2 + g.IntN(shape.Places+2)
	}
	g.Name = fmt.Sprint("random", seed)
	g.weighted = !shape.NoWeights && g.IntN(3) == 0
	inhibited := !shape.NoInhibitors && g.IntN(4) == 0
	for p := range shape.Places {
		g.AddPlace(fmt.Sprint("p", p), petri.Origin{})
	}
	var connect func(petri.Transition)
	if g.IntN(2) == 0 {
		connect = g.machines()
	} else {
		connect = g.arbitrary()
	}
	for i := range shape.Transitions {
		t := g.AddTransition(fmt.Sprint("t", i), petri.Origin{})
		connect(t)
		if g.IntN(6) == 0 {
			g.Read(t, g.place(), g.weight())
		}
		if inhibited && g.IntN(3) == 0 {
			g.Inhibit(t, g.place(), g.weight())
		}
	}
	return g.Build()
}

type generator struct {
	*rand.Rand
	petri.Builder
	weighted bool
}

func (g *generator) place() petri.Place { return petri.Place(g.IntN(g.NumPlaces())) }

func (g *generator) weight() int {
	if g.weighted && g.IntN(3) == 0 {
		return 2 + g.IntN(2)
	}
	return 1
}

// machines deals the places out to state machines, marks them, and returns a
// function that makes a transition move one or two of the machines.
func (g *generator) machines() func(petri.Transition) {
	count := min(1+g.IntN(5), (g.NumPlaces()+1)/2)
	size := g.NumPlaces() / count
	state := func(machine, i int) petri.Place { return petri.Place(machine*size + i%size) }
	for machine := range count {
		g.Mark(state(machine, 0), g.weight())
	}
	next := make([]int, count)
	return func(t petri.Transition) {
		for _, machine := range g.Perm(count)[:min(count, 1+g.IntN(4)/3)] {
			from, to := next[machine], next[machine]+1
			if g.IntN(4) == 0 {
				from, to = g.IntN(size), g.IntN(size)
			} else {
				next[machine]++
			}
			g.Consume(t, state(machine, from), 1)
			g.Produce(t, state(machine, to), 1)
		}
	}
}

// arbitrary marks some places and returns a function that gives a transition
// any arcs, which mostly produce no more than they consume.
func (g *generator) arbitrary() func(petri.Transition) {
	for range 2 + g.NumPlaces()/2 {
		g.Mark(g.place(), g.weight())
	}
	return func(t petri.Transition) {
		for range 1 + g.IntN(3)/2 {
			weight := g.weight()
			if g.IntN(40) > 0 {
				g.Consume(t, g.place(), weight)
			}
			if g.IntN(8) > 0 {
				g.Produce(t, g.place(), weight)
			}
		}
		if g.IntN(10) == 0 {
			g.Produce(t, g.place(), g.weight())
		}
	}
}

// Predicate returns a random predicate over n, nested at most depth deep.
func Predicate(r *rand.Rand, n *petri.Net, depth int) petri.Predicate {
	place := func() petri.Place { return petri.Place(r.IntN(n.NumPlaces())) }
	if depth > 0 {
		switch r.IntN(5) {
		case 0:
			return petri.Not{Operand: Predicate(r, n, depth-1)}
		case 1, 2:
			return petri.And{Predicate(r, n, depth-1), Predicate(r, n, depth-1)}
		case 3:
			return petri.Or{Predicate(r, n, depth-1), Predicate(r, n, depth-1)}
		}
	}
	switch r.IntN(12) {
	case 0:
		return petri.Deadlock{}
	case 1, 2:
		return petri.Fireable(r.IntN(n.NumTransitions()))
	case 3, 4:
		return petri.Empty(place())
	case 5, 6, 7:
		sum := []petri.Arc{{Place: place(), Weight: r.IntN(5) - 2}, {Place: place(), Weight: r.IntN(5) - 2}}
		return petri.AtMost{Sum: sum, Bound: r.IntN(5) - 3}
	}
	return petri.Marked(place())
}
