package buchi

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/petrel/petrel/internal/scc"
	"github.com/petrel/petrel/ltl/logic"
)

func (a *Automaton) simplify(pool *logic.Pool) {
	a.prune()
	a.merge(pool)
	a.prune()
	for _, s := range a.States {
		slices.SortStableFunc(s.Edges, func(e, f Edge) int {
			return cmp.Or(
				cmp.Compare(a.States[e.To].Distance, a.States[f.To].Distance),
				cmp.Compare(bits.OnesCount64(uint64(f.Marks)), bits.OnesCount64(uint64(e.Marks))))
		})
	}
}

// prune sets the distances, drops the edges that lead to no accepting cycle,
// and clears the marks that lie on none.
func (a *Automaton) prune() {
	// A cycle still has to be found in the net, which counts as some edges more.
	const cycleDistance, hopeless = 3, math.MaxInt32
	component := make([]int, len(a.States))
	number := 0
	for members := range scc.Components(len(a.States), func(q int) []Edge { return a.States[q].Edges }, func(e Edge) int { return e.To }) {
		number++
		for _, q := range members {
			component[q] = number
		}
		var marks Marks
		cyclic, distance := false, hopeless
		for _, q := range members {
			for _, e := range a.States[q].Edges {
				if component[e.To] == number {
					cyclic, marks = true, marks|e.Marks
				} else {
					distance = min(distance, a.States[e.To].Distance+1)
				}
			}
		}
		accepting := cyclic && marks&a.Marks == a.Marks
		if a.States[members[0]].Universal {
			distance = 0
		} else if accepting {
			distance = cycleDistance
		}
		for _, q := range members {
			a.States[q].Distance = distance
			for i, e := range a.States[q].Edges {
				if a.States[q].Edges[i].Marks &= a.Marks; !accepting || component[e.To] != number {
					a.States[q].Edges[i].Marks = 0
				}
			}
		}
	}
	for q := range a.States {
		a.States[q].Edges = slices.DeleteFunc(a.States[q].Edges, func(e Edge) bool { return a.States[e.To].Distance == hopeless })
	}
}

// merge replaces the automaton by its quotient under bisimulation.
func (a *Automaton) merge(pool *logic.Pool) {
	class, classes := make([]int, len(a.States)), 1
	for {
		refined, numbers := make([]int, len(class)), map[string]int{}
		for q, s := range a.States {
			signature := fmt.Append(nil, class[q])
			for _, e := range joined(pool, s.Edges, class) {
				signature = fmt.Append(signature, " ", e.Guard.ID(), e.To, e.Marks)
			}
			if _, known := numbers[string(signature)]; !known {
				numbers[string(signature)] = len(numbers)
			}
			refined[q] = numbers[string(signature)]
		}
		if len(numbers) == classes {
			break
		}
		class, classes = refined, len(numbers)
	}
	merged := make([]State, classes)
	for q, s := range a.States {
		m := &merged[class[q]]
		m.Edges = joined(pool, s.Edges, class)
		m.Universal, m.Reorderable = m.Universal || s.Universal, m.Reorderable || s.Reorderable
	}
	a.States = merged
}

// joined returns one edge for each class of targets and set of marks.
func joined(pool *logic.Pool, edges []Edge, class []int) []Edge {
	edges = slices.Clone(edges)
	for i := range edges {
		edges[i].To = class[edges[i].To]
	}
	order := func(e, f Edge) int { return cmp.Or(cmp.Compare(e.To, f.To), cmp.Compare(e.Marks, f.Marks)) }
	slices.SortFunc(edges, order)
	var result []Edge
	for len(edges) > 0 {
		e := edges[0]
		var guards []*logic.Formula
		for ; len(edges) > 0 && order(e, edges[0]) == 0; edges = edges[1:] {
			guards = append(guards, edges[0].Guard)
		}
		result = append(result, Edge{pool.Or(guards...), e.To, e.Marks})
	}
	return result
}
