package search

import (
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/store"
	"github.com/petrel/petrel/petri"
)

const noTransition petri.Transition = -1

// A trail is the tree of the firings by which states were discovered. Step 0 is
// its root, and every other step comes after its parent.
type trail []store.Step

// path returns the transitions from an ancestor to a step.
func (tr trail) path(ancestor, to uint32) []petri.Transition {
	var path []petri.Transition
	for at := to; at != ancestor; at = tr[at].Parent {
		path = append(path, tr[at].Via)
	}
	slices.Reverse(path)
	return path
}

// prune drops the steps that lead to none of the given nodes, and renumbers the rest.
func (tr trail) prune(nodes []node) trail {
	renumbered := make([]uint32, len(tr))
	for _, n := range nodes {
		for at := n.step; at != 0 && renumbered[at] == 0; at = tr[at].Parent {
			renumbered[at] = 1
		}
	}
	kept := tr[:1]
	for at, s := range tr {
		if renumbered[at] != 0 {
			renumbered[at] = uint32(len(kept))
			kept = append(kept, store.Step{Parent: renumbered[s.Parent], Via: s.Via})
		}
	}
	for i := range nodes {
		nodes[i].step = renumbered[nodes[i].step]
	}
	return kept
}

// Pump returns the shortest end of a firing sequence that can be repeated for
// ever and adds tokens each time, and a place that it adds them to. It returns
// nil if there is none.
func Pump(n *packed.Net, path []petri.Transition) ([]petri.Transition, petri.Place) {
	gain := map[petri.Place]int{}
	inhibits := map[petri.Place]bool{}
	gaining, harmed := 0, 0 // places that gain, and those that lose or gain but inhibit
	count := func(p petri.Place, sign int) {
		if gain[p] < 0 || gain[p] > 0 && inhibits[p] {
			harmed += sign
		} else if gain[p] > 0 {
			gaining += sign
		}
	}
	for i, t := range slices.Backward(path) {
		for _, a := range n.Effect(t) {
			count(a.Place, -1)
			gain[a.Place] += a.Weight
			count(a.Place, +1)
		}
		for _, a := range n.Inhibitors(t) {
			count(a.Place, -1)
			inhibits[a.Place] = true
			count(a.Place, +1)
		}
		if harmed == 0 && gaining > 0 {
			first := petri.Place(n.NumPlaces())
			for p, tokens := range gain {
				if tokens > 0 {
					first = min(first, p)
				}
			}
			return path[i:], first
		}
	}
	return nil, 0
}
