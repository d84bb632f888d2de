// Package svg draws nets.
package svg

import (
	"context"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/internal/draw"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/internal/picture"
)

const (
	placeSize  = 22
	labelWidth = 190
	// A place with more arcs than this, such as the status of a scope, would
	// stretch the layout. Its arcs take no part in it.
	maxRoutedArcs = 8
	// A straight arc longer than this crosses much else, and is drawn pale.
	maxBoldLength = 250
	// shapeBytes is about the memory that the picture takes for a node or an arc.
	shapeBytes = 2 << 10
)

// Write draws the net of m, with a frame around each element of a process. Read
// arcs are dashed lines, and inhibitor arcs end in a circle.
func Write(w io.Writer, m *petri.Model) error {
	canvas, err := Draw(budget.New(context.Background(), budget.Limits{}), m)
	if err == nil {
		_, err = canvas.WriteTo(w)
	}
	return err
}

// Draw returns the picture that [Write] writes, within the limits of b.
func Draw(b *budget.Budget, m *petri.Model) (draw.Canvas, error) {
	pic, meter := picture.Of(m), b.Open()
	defer meter.Close()
	if err := meter.Charge(shapeBytes * int64(len(pic.Nodes)+len(pic.Edges))); err != nil {
		return draw.Canvas{}, err
	}
	d := &drawing{
		canvas: draw.New(), graph: draw.Graph{NodeGap: 14, LayerGap: 32},
		nodes: map[*picture.Node]*draw.Node{}, frames: map[*picture.Group]*draw.Node{},
	}
	d.measure(pic.Root, nil)
	routes := d.connect(pic.Edges)
	area, err := d.graph.Arrange(b)
	if err != nil {
		return d.canvas, err
	}
	d.canvas.Show(area)
	d.drawFrames(pic.Root)
	for i, e := range pic.Edges {
		d.drawEdge(e, routes[i])
	}
	for _, n := range pic.Nodes {
		d.drawNode(n)
	}
	return d.canvas, nil
}

type drawing struct {
	canvas draw.Canvas
	graph  draw.Graph
	nodes  map[*picture.Node]*draw.Node
	frames map[*picture.Group]*draw.Node
}

func label(n *picture.Node) string { return draw.Shorten(n.Label, labelWidth) }

func width(n *picture.Node) float64 {
	if n.IsPlace {
		return placeSize + draw.Width(label(n)) + 6
	}
	return draw.Width(label(n)) + 12
}

func (d *drawing) measure(g *picture.Group, frame *draw.Node) {
	// Frames are sized by their content, so the first node makes room for the frame's label.
	room := min(draw.Width(g.Label), labelWidth)
	for _, n := range g.Nodes {
		d.nodes[n], room = d.graph.AddNode(frame, max(width(n), room), placeSize), 0
	}
	for _, inner := range g.Groups {
		d.frames[inner] = d.graph.AddNode(frame, 0, 0)
		d.measure(inner, d.frames[inner])
	}
}

// connect returns the edges of the layout, with nil for those it leaves out.
func (d *drawing) connect(edges []picture.Edge) []*draw.Edge {
	arcs := map[*picture.Node]int{}
	for _, e := range edges {
		arcs[e.Place()]++
	}
	routes := make([]*draw.Edge, len(edges))
	for i, e := range edges {
		if arcs[e.Place()] <= maxRoutedArcs {
			routes[i] = d.graph.AddEdge(d.nodes[e.From], d.nodes[e.To])
		}
	}
	return routes
}

func (d *drawing) drawFrames(g *picture.Group) {
	for _, inner := range g.Groups {
		box, group := d.frames[inner].Box, d.canvas.Group(inner.Label, nil)
		group.Rect(box, 6, "frame")
		group.Text(draw.Point{X: box.X + 5, Y: box.Y + 7}, "start faint", draw.Shorten(inner.Label, box.W-5))
		d.drawFrames(inner)
	}
}

// outline returns the box of the node's shape. A place has its label on its right.
func (d *drawing) outline(n *picture.Node) draw.Box {
	box := draw.Around(d.nodes[n].Centre(), width(n), placeSize)
	if n.IsPlace {
		box.W = placeSize
	}
	return box
}

func (d *drawing) attach(n *picture.Node, towards draw.Point) draw.Point {
	if n.IsPlace {
		return d.outline(n).Rim(towards)
	}
	return d.outline(n).Border(towards)
}

func (d *drawing) drawEdge(e picture.Edge, routed *draw.Edge) {
	route := []draw.Point{{}, {}}
	if routed != nil && len(routed.Route) > 2 {
		route = slices.Clone(routed.Route)
	}
	last := len(route) - 1
	route[0], route[last] = d.outline(e.From).Centre(), d.outline(e.To).Centre()
	route[0], route[last] = d.attach(e.From, route[1]), d.attach(e.To, route[last-1])
	class := map[picture.EdgeKind]string{picture.FlowArc: "arrow", picture.ReadArc: "dashed light", picture.InhibitorArc: "bulb"}[e.Kind]
	if last == 1 && math.Hypot(route[1].X-route[0].X, route[1].Y-route[0].Y) > maxBoldLength {
		class += " pale"
	}
	d.canvas.Curve(route, class)
	if e.Weight != 1 {
		middle := route[len(route)/2]
		d.canvas.Text(draw.Point{X: middle.X + 4, Y: middle.Y}, "start", strconv.Itoa(e.Weight))
	}
}

func (d *drawing) drawNode(n *picture.Node) {
	box, group := d.outline(n), d.canvas.Group(n.Name, n.Element)
	if !n.IsPlace {
		group.Rect(box, 0, "shape")
		group.Text(box.Centre(), "", label(n))
		return
	}
	group.Circle(box, "shape")
	group.Text(box.Centre(), "", n.Tokens)
	group.Text(draw.Point{X: box.X + box.W + 3, Y: box.Centre().Y}, "start faint", label(n))
}
