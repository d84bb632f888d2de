package structure

import (
	"cmp"
	"slices"

	"github.com/petrel/petrel/internal/scc"
	"github.com/petrel/petrel/translate/bpmn"
)

// maxLoopNesting is the depth to which loops are taken apart. Deeper ones count
// as part of the loop around them, which spares a tangled graph quadratic time.
const maxLoopNesting = 8

// A Loop is a cycle of flows.
type Loop struct {
	Part
	// Head is where it is entered.
	Head *bpmn.Node
	// Exits are the flows by which a token can leave, rather than send another on.
	Exits []*bpmn.Flow
	// Entries lead into it, and of Repeats each round passes one.
	Entries, Repeats Part
	// Endless is set if nothing in the scope's graph takes a token out of it.
	Endless bool
}

// Loops returns the loops of the scope, each before those inside it.
func (g *Graph) Loops() []Loop {
	var cyclic []int
	for v, on := range g.cyclic {
		if on {
			cyclic = append(cyclic, v)
		}
	}
	return g.loopsAmong(cyclic, 0)
}

func (g *Graph) loopsAmong(vertices []int, depth int) []Loop {
	local := make(map[int]int, len(vertices))
	for i, v := range vertices {
		local[v] = i
	}
	edges := make([][]int, len(vertices))
	for i, v := range vertices {
		for _, w := range g.succ[v] {
			if j, among := local[w]; among {
				edges[i] = append(edges[i], j)
			}
		}
	}
	var loops []Loop
	for component := range scc.Components(len(vertices), func(i int) []int { return edges[i] }, identity) {
		if len(component) < 2 {
			continue
		}
		members := make([]int, len(component))
		for i, j := range component {
			members[i] = vertices[j]
		}
		slices.Sort(members)
		loop := g.loop(members)
		for _, v := range members {
			if depth == maxLoopNesting || slices.Contains(g.succ[v], loop.Head.Vertex) {
				g.add(&loop.Repeats, v)
			}
		}
		loops = append(loops, loop)
		if head := loop.Head.Vertex; depth < maxLoopNesting {
			loops = append(loops, g.loopsAmong(slices.DeleteFunc(members, func(v int) bool { return v == head }), depth+1)...)
		}
	}
	return loops
}

func (g *Graph) loop(members []int) Loop {
	outside := func(v int) bool {
		_, found := slices.BinarySearch(members, v)
		return !found
	}
	loop := Loop{Endless: true}
	for _, v := range members {
		g.add(&loop.Part, v)
		n := g.node(v)
		if n == nil {
			continue
		}
		for _, u := range g.pred[v] {
			if outside(u) {
				g.add(&loop.Entries, u)
				loop.Head = cmp.Or(loop.Head, n)
			}
		}
		// Beside a flow that may be skipped, even one that is always taken is a way out.
		optional := slices.ContainsFunc(n.Out, Chooses)
		for _, w := range g.succ[v] {
			switch boundary := g.node(w); {
			case !outside(w):
				// An activity without a flow of its own ends the token when it completes.
				loop.Endless = loop.Endless && (boundary == nil || len(n.Out) > 0)
			case boundary == nil && optional:
				loop.Exits = append(loop.Exits, g.flow(w))
			case boundary != nil && boundary.Interrupting:
				loop.Exits, loop.Endless = append(loop.Exits, boundary.Out...), false
			case boundary == nil && slices.ContainsFunc(n.Boundaries, func(b *bpmn.Node) bool { return !outside(b.Vertex) }):
				loop.Exits = append(loop.Exits, g.flow(w))
			}
		}
	}
	if loop.Head == nil {
		loop.Head = loop.Nodes[0]
	}
	loop.Endless = loop.Endless && len(loop.Exits) == 0
	return loop
}
