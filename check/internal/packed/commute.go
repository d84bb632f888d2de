package packed

import (
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/progress"
)

// A commutation tells which edges a breadth-first search need not follow
// (Bošnački, Elkind, Genest and Peled, "On commutativity based edge lean search").
//
// Let a state have been discovered by t, and let u < t be enabled in it. If t
// cannot have enabled u and u cannot disable t, then firing u and then t reaches
// the same state from the same level. So of all the edges from one level into a
// new state, the one with the greatest transition is never skipped, whichever
// edge happened to discover its source. Levels must be searched one after another.
type commutation struct {
	net   *Net
	last  petri.Transition
	roles []uint8 // of each place for last
	// rank orders the transitions, and first is the least, after which nothing is skipped.
	rank  []int64
	first petri.Transition
}

const (
	gains = 1 << iota
	loses
	needed
	inhibits
)

// newCommutation orders transitions with the flow of tokens. Then one that
// enables another is mostly the lesser, and does not stand in the way of a skip.
func newCommutation(n *Net) *commutation {
	c := &commutation{net: n, roles: make([]uint8, n.NumPlaces()), rank: make([]int64, n.NumTransitions())}
	for position, p := range progress.FlowOrder(n.Net) {
		for _, t := range n.Decreasers(p) {
			c.rank[t] = int64(position)
		}
	}
	for t := range c.rank {
		if c.rank[t] = c.rank[t]<<32 + int64(t); c.rank[t] < c.rank[c.first] {
			c.first = petri.Transition(t)
		}
	}
	return c
}

// after makes t the transition by which the state was discovered.
func (c *commutation) after(t petri.Transition) {
	for _, a := range c.net.Effect(c.last) {
		c.roles[a.Place] = 0
	}
	for _, g := range c.net.Guards(c.last) {
		c.roles[g.Place] = 0
	}
	c.last = t
	for _, a := range c.net.Effect(t) {
		c.roles[a.Place] |= either(a.Weight > 0, gains, loses)
	}
	for _, g := range c.net.Guards(t) {
		c.roles[g.Place] |= either(g.Inhibitor, inhibits, needed)
	}
}

// skips reports whether an edge with u need not be followed.
func (c *commutation) skips(u petri.Transition) bool {
	if c.rank[u] >= c.rank[c.last] {
		return false
	}
	for _, g := range c.net.Guards(u) {
		if c.roles[g.Place]&either(g.Inhibitor, loses, gains) != 0 {
			return false
		}
	}
	for _, a := range c.net.Effect(u) {
		if c.roles[a.Place]&either(a.Weight > 0, inhibits, needed) != 0 {
			return false
		}
	}
	return true
}

func either(condition bool, yes, no uint8) uint8 {
	if condition {
		return yes
	}
	return no
}
