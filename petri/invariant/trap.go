package invariant

import (
	"slices"

	"github.com/petrel/petrel/petri"
)

// ShrinkToTrap takes places out of a set until it is the largest trap within it. Whatever
// takes from a trap puts a token back, so once it is marked it stays so.
func ShrinkToTrap(n *petri.Net, set []bool) {
	member := func(a petri.Arc) bool { return set[a.Place] }
	drains := func(t petri.Transition) bool { return !slices.ContainsFunc(n.Post(t), member) }
	todo := make([]petri.Place, len(set))
	for p := range todo {
		todo[p] = petri.Place(p)
	}
	for len(todo) > 0 {
		p := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; !set[p] || !slices.ContainsFunc(n.Decreasers(p), drains) {
			continue
		}
		set[p] = false
		for _, t := range slices.Concat(n.Increasers(p), n.Postset(p)) {
			if !drains(t) {
				continue
			}
			for _, a := range n.Pre(t) {
				if member(a) {
					todo = append(todo, a.Place)
				}
			}
		}
	}
}
