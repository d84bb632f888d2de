package draw

import (
	"fmt"
	"strconv"

	"github.com/d2lang/dagro"

	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/internal/detach"
)

// MaxLayoutSize bounds the nodes and edges that are laid out in one piece. Layered
// layout takes more than linear time, and nobody can read a larger picture.
const MaxLayoutSize = 3000

// A Graph is laid out in layers by [Graph.Arrange].
type Graph struct {
	LeftToRight bool
	// NodeGap and LayerGap are the distances within and between layers.
	NodeGap, LayerGap float64
	Nodes             []*Node
	Edges             []*Edge

	nested bool
}

// A Node has its size set by the caller and its position by the layout. A node
// that is the parent of others is sized to fit them, and can have no edges.
type Node struct {
	Box
	Parent *Node

	depth int
}

// An Edge has its route set by the layout.
type Edge struct {
	From, To *Node
	Route    []Point
}

// AddNode adds a node of the given size. The parent may be nil.
func (g *Graph) AddNode(parent *Node, width, height float64) *Node {
	n := &Node{Box: Box{W: width, H: height}, Parent: parent}
	if parent != nil {
		n.depth, g.nested = parent.depth+1, true
	}
	g.Nodes = append(g.Nodes, n)
	return n
}

// AddEdge adds an edge.
func (g *Graph) AddEdge(from, to *Node) *Edge {
	g.Edges = append(g.Edges, &Edge{From: from, To: to})
	return g.Edges[len(g.Edges)-1]
}

// Arrange places the nodes and routes the edges, and returns the box around them.
// After an error the graph must not be used.
func (g *Graph) Arrange(b *budget.Budget) (Box, error) {
	switch {
	case g.size() == 0:
		return Box{}, nil
	case g.nested && g.size() > maxCompoundSize:
		return g.arrangeNested(b)
	case g.size() > MaxLayoutSize:
		return Box{}, tooLarge(g.size())
	}
	return detach.Run(b, func() (Box, error) {
		meter := b.Open()
		defer meter.Close()
		if err := meter.Charge(g.layoutBytes()); err != nil {
			return Box{}, err
		}
		return g.arrangeLayers()
	})
}

func (g *Graph) size() int { return len(g.Nodes) + len(g.Edges) }

func tooLarge(size int) error {
	return fmt.Errorf("%d nodes and edges are too many to lay out in one piece; the limit is %d", size, MaxLayoutSize)
}

func (g *Graph) arrangeLayers() (Box, error) {
	settings := dagro.Attrs{"rankdir": "TB", "nodesep": g.NodeGap, "ranksep": g.LayerGap, "edgesep": 8}
	if g.LeftToRight {
		settings["rankdir"] = "LR"
	}
	layered := dagro.NewGraph(dagro.GraphOptions{Compound: true, Multigraph: true}).SetGraph(settings)
	ids := make(map[*Node]string, len(g.Nodes))
	for i, n := range g.Nodes {
		ids[n] = "n" + strconv.Itoa(i)
		layered.SetNode(ids[n], dagro.Attrs{"width": n.W, "height": n.H})
		if n.Parent != nil {
			if err := layered.SetParent(ids[n], ids[n.Parent]); err != nil {
				return Box{}, err
			}
		}
	}
	for i, e := range g.Edges {
		layered.SetEdge(ids[e.From], ids[e.To], dagro.Attrs{}, strconv.Itoa(i))
	}
	if err := dagro.Layout(layered); err != nil {
		return Box{}, fmt.Errorf("layout failed: %w", err)
	}
	var bounds Box
	for _, n := range g.Nodes {
		attrs := layered.Node(ids[n]).(dagro.Attrs)
		n.Box = Around(Point{number(attrs, "x"), number(attrs, "y")}, number(attrs, "width"), number(attrs, "height"))
		bounds = bounds.Union(n.Box)
	}
	for i, e := range g.Edges {
		points, _ := layered.EdgeByArgs(ids[e.From], ids[e.To], strconv.Itoa(i)).(dagro.Attrs)["points"].([]dagro.Point)
		for _, p := range points {
			e.Route = append(e.Route, Point(p))
			bounds = bounds.Union(Around(Point(p), 1, 1))
		}
	}
	return bounds, nil
}

func number(attrs dagro.Attrs, key string) float64 {
	value, _ := attrs[key].(float64)
	return value
}
