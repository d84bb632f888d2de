package nettest

import (
	"encoding/binary"

	"github.com/petrel/petrel/petri"
)

// A Graph is a full reachability graph. States are numbered breadth first, so
// state 0 is the initial marking.
type Graph struct {
	Net      *petri.Net
	Markings []petri.Marking
	// Edges lists the edges that leave each state, in the order of their transitions.
	Edges [][]Edge
	// Depth is the length of a shortest path to each state.
	Depth []int
}

// An Edge is one firing.
type Edge struct {
	Transition petri.Transition
	To         int
}

// Explore returns the reachability graph of n, or nil if it has more than
// limit states.
func Explore(n *petri.Net, limit int) *Graph {
	g := &Graph{Net: n}
	numbers := map[string]int{}
	number := func(m petri.Marking, depth int) int {
		var key []byte
		for _, tokens := range m {
			key = binary.AppendUvarint(key, uint64(tokens))
		}
		if _, seen := numbers[string(key)]; !seen {
			numbers[string(key)] = len(g.Markings)
			g.Markings, g.Depth = append(g.Markings, m), append(g.Depth, depth)
		}
		return numbers[string(key)]
	}
	number(n.Initial(), 0)
	for s := 0; s < len(g.Markings); s++ {
		var edges []Edge
		for t := range petri.Transition(n.NumTransitions()) {
			if n.Enabled(g.Markings[s], t) {
				edges = append(edges, Edge{t, number(n.Fire(g.Markings[s], t), g.Depth[s]+1)})
			}
		}
		if len(g.Markings) > limit {
			return nil
		}
		g.Edges = append(g.Edges, edges)
	}
	return g
}

// NumEdges returns the number of edges.
func (g *Graph) NumEdges() int {
	count := 0
	for _, edges := range g.Edges {
		count += len(edges)
	}
	return count
}

// Where returns the states in which p holds, nearest first.
func (g *Graph) Where(p petri.Predicate) []int {
	var states []int
	for s, m := range g.Markings {
		if p.Holds(g.Net, m) {
			states = append(states, s)
		}
	}
	return states
}

// CanReach reports for each state whether a path leads from it to one in which p holds.
func (g *Graph) CanReach(p petri.Predicate) []bool {
	can := make([]bool, len(g.Markings))
	for _, s := range g.Where(p) {
		can[s] = true
	}
	for changed := true; changed; {
		changed = false
		for s := len(can) - 1; s >= 0; s-- {
			for _, e := range g.Edges[s] {
				if can[e.To] && !can[s] {
					can[s], changed = true, true
				}
			}
		}
	}
	return can
}

// Replay fires path from m. It returns the marking reached, or nil if a
// transition was not enabled.
func Replay(n *petri.Net, m petri.Marking, path []petri.Transition) petri.Marking {
	for _, t := range path {
		if !n.Enabled(m, t) {
			return nil
		}
		m = n.Fire(m, t)
	}
	return m
}
