package structure

import "slices"

// findDominators follows Cooper, Harvey and Kennedy, "A simple, fast dominance
// algorithm". Entries and what they do not reach get a negative number.
func (g *Graph) findDominators() {
	const root, unknown = -1, -2
	order := g.postorder()
	rank := make([]int, len(g.succ)+1) // shifted by one, for the root
	for i, v := range order {
		rank[v+1] = i
	}
	rank[0] = len(order)
	dom := slices.Repeat([]int{unknown}, len(g.succ))
	for _, v := range g.roots() {
		dom[v] = root
	}
	meet := func(a, b int) int {
		for a != b {
			if rank[a+1] < rank[b+1] {
				a = dom[a]
			} else {
				b = dom[b]
			}
		}
		return a
	}
	for changed := true; changed; {
		changed = false
		for _, v := range slices.Backward(order) {
			best := dom[v]
			for _, p := range g.pred[v] {
				if dom[p] != unknown && best == unknown {
					best = p
				} else if dom[p] != unknown {
					best = meet(best, p)
				}
			}
			changed = changed || best != dom[v]
			dom[v] = best
		}
	}
	g.dominator = dom
}

func (g *Graph) postorder() []int {
	order, path := make([]int, 0, len(g.succ)), make([]int, 0, len(g.succ))
	// followed counts the edges that the search has taken from a vertex, plus one once it has come there.
	followed := make([]int, len(g.succ))
	visit := func(v int) {
		if followed[v] == 0 {
			followed[v], path = 1, append(path, v)
		}
	}
	for _, entry := range g.roots() {
		for visit(entry); len(path) > 0; {
			if v := path[len(path)-1]; followed[v] > len(g.succ[v]) {
				order, path = append(order, v), path[:len(path)-1]
			} else {
				followed[v]++
				visit(g.succ[v][followed[v]-2])
			}
		}
	}
	return order
}
