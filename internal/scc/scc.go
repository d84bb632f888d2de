// Package scc finds the strongly connected components of a graph that is in memory.
package scc

import (
	"iter"
	"math"
)

// Components yields the components of the graph on the nodes below n, each after
// all those that it leads to. A slice is valid until the next is yielded. It
// needs no recursion (Gabow, "Path-based depth-first search for strong and
// biconnected components").
func Components[E any](n int, edges func(node int) []E, target func(E) int) iter.Seq[[]int] {
	const unseen, finished = 0, math.MaxInt
	type frame struct {
		node  int
		edges []E
	}
	return func(yield func([]int) bool) {
		position := make([]int, n) // in live, plus one
		depth := min(n, 1<<12)     // a process is mostly one long path
		live, roots, path := make([]int, 0, depth), make([]int, 0, depth), make([]frame, 0, depth)
		visit := func(node int) {
			if position[node] == unseen {
				live, path = append(live, node), append(path, frame{node, edges(node)})
				position[node], roots = len(live), append(roots, len(live))
			}
			for len(roots) > 0 && roots[len(roots)-1] > position[node] {
				roots = roots[:len(roots)-1]
			}
		}
		for start := range n {
			for visit(start); len(path) > 0; {
				f := &path[len(path)-1]
				if len(f.edges) > 0 {
					next := f.edges[0]
					f.edges = f.edges[1:]
					visit(target(next))
					continue
				}
				root := position[f.node]
				if path = path[:len(path)-1]; roots[len(roots)-1] != root {
					continue
				}
				members := live[root-1:]
				live, roots = live[:root-1], roots[:len(roots)-1]
				for _, member := range members {
					position[member] = finished
				}
				if !yield(members) {
					return
				}
			}
		}
	}
}
