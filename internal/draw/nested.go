package draw

import "github.com/petrel/petrel/internal/budget"

// Above this many nodes and edges, laying out nested nodes in one piece takes
// more than about a second: each edge is routed through every layer it crosses.
const maxCompoundSize = 500

const (
	framePadding = 10
	frameHeader  = 8
)

// arrangeNested lays out the children of each node on their own, innermost
// first. An edge counts in the innermost node that holds both its ends, and is
// left as a straight line.
func (g *Graph) arrangeNested(b *budget.Budget) (Box, error) {
	levels, standIn := map[*Node]*Graph{}, map[*Node]*Node{}
	for _, n := range g.Nodes {
		if levels[n.Parent] == nil {
			levels[n.Parent] = &Graph{LeftToRight: g.LeftToRight, NodeGap: g.NodeGap, LayerGap: g.LayerGap}
		}
		standIn[n] = levels[n.Parent].AddNode(nil, n.W, n.H)
	}
	joined := map[[2]*Node]bool{}
	for _, e := range g.Edges {
		if from, to := siblings(e.From, e.To); from != to && !joined[[2]*Node{from, to}] {
			joined[[2]*Node{from, to}] = true
			levels[from.Parent].AddEdge(standIn[from], standIn[to])
		}
	}
	largest := 0
	for _, level := range levels {
		largest = max(largest, level.size())
	}
	if largest > MaxLayoutSize { // before time goes into the others
		return Box{}, tooLarge(largest)
	}
	// Parents were added before their children.
	origins := map[*Node]Point{}
	for i := len(g.Nodes) - 1; i >= 0; i-- {
		if n := g.Nodes[i]; levels[n] != nil {
			inside, err := levels[n].Arrange(b)
			if err != nil {
				return Box{}, err
			}
			inside = inside.Grow(framePadding)
			standIn[n].W, standIn[n].H = inside.W, inside.H+frameHeader
			origins[n] = Point{-inside.X, frameHeader - inside.Y}
		}
	}
	bounds, err := levels[nil].Arrange(b)
	if err != nil {
		return Box{}, err
	}
	for _, n := range g.Nodes {
		n.Box = standIn[n].Box
		if p := n.Parent; p != nil {
			n.X, n.Y = n.X+p.X+origins[p].X, n.Y+p.Y+origins[p].Y
		}
	}
	for _, e := range g.Edges {
		e.Route = []Point{e.From.Border(e.To.Centre()), e.To.Border(e.From.Centre())}
	}
	return bounds, nil
}

// siblings returns the ancestors of a and b, or those themselves, that have the same parent.
func siblings(a, b *Node) (*Node, *Node) {
	for a.Parent != b.Parent {
		if a.depth >= b.depth {
			a = a.Parent
		} else {
			b = b.Parent
		}
	}
	return a, b
}
