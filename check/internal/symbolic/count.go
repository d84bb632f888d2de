package symbolic

import (
	"math/big"
	"slices"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
	"github.com/petrel/petrel/petri/polyhedral"
)

// A Size is that of a reachability graph.
type Size struct {
	States, Edges *big.Int
	// InPlace and InMarking are the most tokens on one place and on all together.
	InPlace, InMarking int
}

// Size counts the reachability graph of a net, given the reduction whose net s has the markings of.
// The edges take the longest, so with an error the rest may be known, unless States is nil.
func (s *Space) Size(original *petri.Net, r *polyhedral.Reduction) (size Size, err error) {
	greatest := func(sum ...petri.Arc) int {
		upper, constant := r.Upper(sum)
		return s.maximum(s.layers, upper) + constant
	}
	var all []petri.Arc
	for p := range petri.Place(original.NumPlaces()) {
		all = append(all, petri.Arc{Place: p, Weight: 1})
	}
	c := s.newCounter(r.Members)
	for _, p := range r.Redundant() {
		size.InPlace = max(size.InPlace, greatest(all[p]))
	}
	for _, l := range s.locations {
		for _, value := range c.values[l.level] {
			size.InPlace = max(size.InPlace, l.tokens(value))
		}
	}
	if size.InMarking = greatest(all...); s.err != nil {
		return Size{}, s.err
	}
	size.States = c.below[s.reachable]
	edges, counts := new(big.Int), map[[2]string]*big.Int{}
	for t := petri.Transition(0); int(t) < s.net.NumTransitions() && s.err == nil; t++ {
		key := [2]string{linear.Key(s.net.Pre(t)), linear.Key(s.net.Inhibitors(t))}
		if counts[key] == nil {
			counts[key] = c.enabling(t)
		}
		edges.Add(edges, counts[key])
	}
	if s.err == nil {
		size.Edges = edges
	}
	return size, s.err
}

// A counter counts each marking as often as its tokens can be dealt out among the members of their places.
type counter struct {
	*Space
	members []int
	// values lists those that occur at each level, and shared the places there that have several members.
	values [][]int32
	shared [][]petri.Place
	// below counts, by node, its markings, and above the paths that lead to it.
	below, above map[set]*big.Int
}

func (s *Space) newCounter(members []int) *counter {
	c := &counter{
		Space: s, members: members, values: make([][]int32, len(s.layers)), shared: make([][]petri.Place, len(s.layers)),
		below: map[set]*big.Int{unit: big.NewInt(1)}, above: map[set]*big.Int{s.reachable: big.NewInt(1)},
	}
	for p, l := range s.locations {
		if members[p] > 1 {
			c.shared[l.level] = append(c.shared[l.level], petri.Place(p))
		}
	}
	ways := make([][]*big.Int, len(s.layers))
	for level := 1; level < len(s.layers) && s.spend(len(s.layers[level])); level++ {
		for _, n := range s.layers[level] {
			for _, e := range s.edgesOf(n) {
				c.values[level] = append(c.values[level], e.tokens)
			}
		}
		slices.Sort(c.values[level])
		c.values[level] = slices.Clone(slices.Compact(c.values[level]))
		ways[level] = c.ways(int32(level), nil)
		for _, n := range s.layers[level] {
			c.below[n] = c.sum(n, ways[level], anyTokens, c.below)
		}
	}
	var product big.Int
	for level := len(s.layers) - 1; level > 0 && s.spend(len(s.layers[level])); level-- {
		for _, n := range s.layers[level-1] {
			c.above[n] = new(big.Int)
		}
		for _, n := range s.layers[level] {
			for _, e := range s.edgesOf(n) {
				i, _ := slices.BinarySearch(c.values[level], e.tokens)
				c.above[e.child].Add(c.above[e.child], product.Mul(c.above[n], ways[level][i]))
			}
		}
	}
	return c
}

// ways returns, for each value of a level, in how many ways its tokens can be dealt out once some are set aside.
func (c *counter) ways(level int32, aside []petri.Arc) (ways []*big.Int) {
	var binomial big.Int
	for _, value := range c.values[level] {
		product := big.NewInt(1)
		for _, p := range c.shared[level] {
			free, bars := c.locations[p].tokens(value), c.members[p]-1
			if i := slices.IndexFunc(aside, func(a petri.Arc) bool { return a.Place == p }); i >= 0 {
				free -= aside[i].Weight
			}
			if free > 0 && c.spend(min(free, bars)) {
				product.Mul(product, binomial.Binomial(int64(free+bars), int64(bars)))
			}
		}
		ways = append(ways, product)
	}
	return ways
}

// sum adds up the counts of the children that an action allows, each times the ways of its value.
func (c *counter) sum(n set, ways []*big.Int, a action, counts map[set]*big.Int) *big.Int {
	var sum, product big.Int
	for _, e := range c.edgesOf(n) {
		if a.allows(e.tokens) && c.spend(1) {
			i, _ := slices.BinarySearch(c.values[c.nodes[n].level], e.tokens)
			sum.Add(&sum, product.Mul(ways[i], counts[e.child]))
		}
	}
	return &sum
}

// enabling counts the markings that enable t. It looks only at the levels that t spans.
func (c *counter) enabling(t petri.Transition) *big.Int {
	actions := c.actionsOf(c.net.Net, t)
	if len(actions) == 0 {
		return c.below[c.reachable]
	}
	counts, top := c.below, actions[len(actions)-1].level
	for level := actions[0].level; level <= top; level++ {
		need, ways, next := anyTokens, c.ways(level, c.net.Pre(t)), make(map[set]*big.Int, len(c.layers[level]))
		if actions[0].level == level {
			need, actions = actions[0], actions[1:]
		}
		for _, n := range c.layers[level] {
			next[n] = c.sum(n, ways, need, counts)
		}
		counts = next
	}
	var sum, product big.Int
	for n, count := range counts {
		sum.Add(&sum, product.Mul(c.above[n], count))
	}
	return &sum
}
