package invariant

import "github.com/petrel/petrel/petri"

// NeverMarked reports for each place whether it lies in the largest siphon
// that is initially empty, if only the allowed transitions fire. Whatever
// fills a siphon needs a token from it, so it stays empty.
func NeverMarked(n *petri.Net, allowed func(petri.Transition) bool) []bool {
	empty := make([]bool, n.NumPlaces())
	var marked []petri.Place
	for p, tokens := range n.Initial() {
		if empty[p] = tokens == 0; !empty[p] {
			marked = append(marked, petri.Place(p))
		}
	}
	lacking := make([]int, n.NumTransitions())
	tryFire := func(t petri.Transition) {
		if lacking[t] > 0 || !allowed(t) {
			return
		}
		for _, a := range n.Post(t) {
			if empty[a.Place] {
				empty[a.Place], marked = false, append(marked, a.Place)
			}
		}
	}
	for t := range petri.Transition(len(lacking)) {
		lacking[t] = len(n.Pre(t))
		tryFire(t)
	}
	for ; len(marked) > 0; marked = marked[1:] {
		for _, t := range n.Postset(marked[0]) {
			lacking[t]--
			tryFire(t)
		}
	}
	return empty
}
