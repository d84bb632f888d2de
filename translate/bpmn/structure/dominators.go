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
	var order []int
	seen := make([]bool, len(g.succ))
	var visit func(vertices []int)
	visit = func(vertices []int) {
		for _, v := range vertices {
			if !seen[v] {
				seen[v] = true
				visit(g.succ[v])
				order = append(order, v)
			}
		}
	}
	visit(g.roots())
	return order
}
