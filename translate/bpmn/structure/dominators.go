package structure

import "slices"

// dominator returns the immediate dominator of v, or a negative number if it has none.
func (g *Graph) dominator(v int) int {
	if g.dominators == nil {
		g.dominators = dominators(g.succ, g.pred, g.roots())
	}
	return g.dominators[v]
}

// dominators follows Cooper, Harvey and Kennedy, "A simple, fast dominance
// algorithm". Roots and what they do not reach get a negative number.
func dominators(succ, pred [][]int, roots []int) []int {
	const root, unknown = -1, -2
	order := postorder(succ, roots)
	rank := make([]int, len(succ)+1) // shifted by one, for the root
	for i, v := range order {
		rank[v+1] = i
	}
	rank[0] = len(order)
	dom := slices.Repeat([]int{unknown}, len(succ))
	for _, v := range roots {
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
			for _, p := range pred[v] {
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
	return dom
}

func postorder(succ [][]int, roots []int) []int {
	var order []int
	seen := make([]bool, len(succ))
	var visit func(vertices []int)
	visit = func(vertices []int) {
		for _, v := range vertices {
			if !seen[v] {
				seen[v] = true
				visit(succ[v])
				order = append(order, v)
			}
		}
	}
	visit(roots)
	return order
}
