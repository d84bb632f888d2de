package draw

// vertexBytes is about what the layout allocates for a node, or for the bend
// that an edge gets in each layer it crosses.
const vertexBytes = 16 << 10

// layoutBytes estimates the memory of a layered layout, which cannot be stopped
// once it runs. It puts each node one layer above its highest successor.
func (g *Graph) layoutBytes() int64 {
	successors := map[*Node][]*Node{}
	for _, e := range g.Edges {
		successors[e.From] = append(successors[e.From], e.To)
	}
	// height counts the layers from a node down. An edge that closes a cycle finds 0.
	height := map[*Node]int{}
	var visit func(*Node) int
	visit = func(n *Node) int {
		if _, seen := height[n]; !seen {
			height[n] = 0
			below := 0
			for _, next := range successors[n] {
				below = max(below, visit(next))
			}
			height[n] = below + 1
		}
		return height[n]
	}
	for _, n := range g.Nodes {
		visit(n)
	}
	vertices := len(g.Nodes)
	for _, e := range g.Edges {
		span := height[e.From] - height[e.To]
		if len(successors[e.To]) == 0 {
			span = 1 // a sink can move up
		}
		vertices += 2 * max(span, -span)
	}
	return int64(vertices) * vertexBytes
}
