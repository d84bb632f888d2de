// Package symmetry finds the automorphisms of a net and maps markings to
// representatives of their orbits (Schmidt, "How to calculate symmetries of
// Petri nets" and "Integrating low level symmetries into reachability
// analysis", 2000).
//
// A search that stores only representatives finds the same deadlocks and goals,
// up to symmetry. An orbit may have several representatives, and a limit on the
// effort may hide automorphisms. Both cost states and never change an answer.
package symmetry

import (
	"cmp"
	"context"
	"slices"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
)

// A Group holds automorphisms of a net. It is not safe for concurrent use.
type Group struct {
	net *petri.Net
	// moves are the elements of all transversals, except the identity.
	moves []move
	order float64

	scratch   []int
	successor petri.Marking
}

// A move is an automorphism, as the nodes that it does not fix. Places are
// listed in the order in which markings are compared.
type move struct {
	places, transitions []image
}

type image struct{ of, is int32 }

// Find returns automorphisms of n that fix its initial marking and each goal.
func Find(ctx context.Context, n *petri.Net, goals ...petri.Predicate) *Group {
	var normal []petri.Predicate
	for _, goal := range goals {
		normal = append(normal, linear.Normal(n, goal))
	}
	c := chain{refiner: refiner{graph: newGraph(n, normal), effort: maxEffort}, ctx: ctx}
	g := &Group{net: n, order: 1}
	if !c.descend() {
		return g
	}
	c.ascend()
	places := c.comparisonOrder()
	for _, l := range c.levels {
		g.order *= float64(max(1, len(l.images)))
		for _, to := range l.images {
			if to != l.base {
				g.moves = append(g.moves, c.move(l.transversal[to], places))
			}
		}
	}
	return g
}

// comparisonOrder sorts the places by the level from which they are fixed, so
// that a later level cannot undo what an earlier one has gained.
func (c *chain) comparisonOrder() []int32 {
	fixedFrom := make([]int, c.places)
	for _, l := range c.levels {
		for p := range fixedFrom {
			if len(l.partition.members(l.partition.cell[p])) > 1 {
				fixedFrom[p]++
			}
		}
	}
	places := identity(c.places)
	slices.SortStableFunc(places, func(p, q int32) int { return cmp.Compare(fixedFrom[p], fixedFrom[q]) })
	return places
}

func (g *graph) move(p permutation, places []int32) move {
	var m move
	for _, v := range places {
		if p[v] != v {
			m.places = append(m.places, image{v, p[v]})
		}
	}
	first := int32(g.places)
	for t := range int32(g.transitions) {
		if p[first+t] != first+t {
			m.transitions = append(m.transitions, image{t, p[first+t] - first})
		}
	}
	return m
}

// Order returns how many permutations of the places were found, which is the
// most that the number of states can be divided by.
func (g *Group) Order() float64 { return g.order }

// Successor returns a representative of the marking that t leads to from m. It
// is valid until the next call.
func (g *Group) Successor(m petri.Marking, t petri.Transition) petri.Marking {
	g.successor = append(g.successor[:0], m...)
	linear.Shift(g.successor, g.net.Effect(t), 1)
	g.climb(g.successor, nil)
	return g.successor
}

// climb applies moves to m until none makes it lexicographically greater, and
// permutes the transitions alike if they are given.
func (g *Group) climb(m petri.Marking, transitions []int) {
	for i, untried := 0, len(g.moves); untried > 0; untried-- {
		if move := &g.moves[i]; move.improves(m) {
			g.permute(m, move.places)
			if transitions != nil {
				g.permute(transitions, move.transitions)
			}
			untried = len(g.moves) + 1
		}
		if i++; i == len(g.moves) {
			i = 0
		}
	}
}

func (move *move) improves(m petri.Marking) bool {
	for _, p := range move.places {
		if m[p.is] != m[p.of] {
			return m[p.is] > m[p.of]
		}
	}
	return false
}

func (g *Group) permute(values []int, images []image) {
	g.scratch = g.scratch[:0]
	for _, v := range images {
		g.scratch = append(g.scratch, values[v.is])
	}
	for i, v := range images {
		values[v.of] = g.scratch[i]
	}
}

// Path returns a run of the net for a path whose steps are those of
// [Group.Successor]. The run ends in the orbit in which the path does.
func (g *Group) Path(path []petri.Transition) []petri.Transition {
	actual := make([]int, g.net.NumTransitions())
	for t := range actual {
		actual[t] = t
	}
	run, m := make([]petri.Transition, len(path)), g.net.Initial()
	for i, t := range path {
		run[i], m = petri.Transition(actual[t]), g.net.Fire(m, t)
		g.climb(m, actual)
	}
	return run
}

// Bytes returns about the most memory that [Find] needs for n.
func Bytes(n *petri.Net) int64 {
	nodes := int64(n.NumPlaces() + n.NumTransitions())
	return 4 * min(maxEntries, nodes*nodes)
}
