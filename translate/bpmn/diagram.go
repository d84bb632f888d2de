package bpmn

import (
	"math"
	"slices"
	"strconv"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/petri"
)

// A Diagram is one plane of the file's diagram interchange. Collapsed
// sub-processes often have a plane of their own.
type Diagram struct {
	Name string
	// Of is the process or sub-process shown, or nil for a collaboration.
	Of *petri.Element
	// Shapes and Edges are in drawing order.
	Shapes []Shape
	Edges  []Edge
}

// A Shape places a node, pool, lane, data object or annotation.
type Shape struct {
	Element *petri.Element
	// Node is nil for what is not a flow node.
	Node   *Node
	Bounds Bounds
	// Label is nil where the modeller left its place to the viewer.
	Label *Bounds
	// Expanded applies to sub-processes, Horizontal to pools and lanes, and
	// Marker to exclusive gateways.
	Expanded, Horizontal, Marker bool
}

// An Edge routes a sequence flow, message flow or association.
type Edge struct {
	Element *petri.Element
	// Flow is nil for what is not a sequence flow of the graph.
	Flow      *Flow
	Waypoints []Point
	Label     *Bounds
}

// A Point is a position in a diagram; Y grows downwards.
type Point struct{ X, Y float64 }

// Bounds is a rectangle, given by its upper left corner.
type Bounds struct{ X, Y, Width, Height float64 }

// Diagrams reads the drawings of the file. It leaves out shapes and edges
// that depict nothing known or have no usable coordinates.
func (d *Definitions) Diagrams() []Diagram {
	flows := map[*petri.Element]*Flow{}
	for n := range d.Nodes() {
		for _, f := range n.Out {
			flows[f.Element] = f
		}
	}
	drawn := depictions{}
	for _, e := range slices.Backward(d.Elements) {
		drawn[e.ID] = e
	}
	delete(drawn, "")
	var diagrams []Diagram
	for _, e := range d.doc.Root.SelectElements("BPMNDiagram") {
		plane := e.SelectElement("BPMNPlane")
		if plane == nil {
			continue
		}
		diagram := Diagram{Name: xmltree.Attr(e, "name"), Of: drawn.of(plane)}
		for _, s := range plane.SelectElements("BPMNShape") {
			if shape, ok := d.shape(s, drawn.of(s)); ok {
				diagram.Shapes = append(diagram.Shapes, shape)
			}
		}
		for _, s := range plane.SelectElements("BPMNEdge") {
			if element, points := drawn.of(s), waypoints(s); element != nil && len(points) > 1 {
				diagram.Edges = append(diagram.Edges, Edge{element, flows[element], points, label(s)})
			}
		}
		if len(diagram.Shapes) > 0 {
			diagrams = append(diagrams, diagram)
		}
	}
	return diagrams
}

// depictions holds the elements by id.
type depictions map[string]*petri.Element

func (d depictions) of(e *etree.Element) *petri.Element {
	ref := xmltree.Attr(e, "bpmnElement")
	if element := d[ref]; element != nil {
		return element
	}
	return d[unprefixed(ref)]
}

func (d *Definitions) shape(e *etree.Element, element *petri.Element) (Shape, bool) {
	box := bounds(e)
	if element == nil || box == nil {
		return Shape{}, false
	}
	shape := Shape{
		Element: element, Bounds: *box, Label: label(e),
		Expanded:   xmltree.Attr(e, "isExpanded") == "true",
		Horizontal: xmltree.Attr(e, "isHorizontal") != "false",
		Marker:     xmltree.Attr(e, "isMarkerVisible") == "true",
	}
	if n := d.nodes[element.ID]; n != nil && n.Element == element {
		shape.Node = n
	}
	return shape, true
}

func label(parent *etree.Element) *Bounds {
	if e := parent.SelectElement("BPMNLabel"); e != nil {
		return bounds(e)
	}
	return nil
}

func bounds(parent *etree.Element) *Bounds {
	if e := parent.SelectElement("Bounds"); e != nil {
		if v := coordinates(e, "x", "y", "width", "height"); v != nil && v[2] >= 0 && v[3] >= 0 {
			return &Bounds{v[0], v[1], v[2], v[3]}
		}
	}
	return nil
}

func waypoints(edge *etree.Element) []Point {
	var points []Point
	for _, e := range edge.SelectElements("waypoint") {
		if v := coordinates(e, "x", "y"); v != nil {
			points = append(points, Point{v[0], v[1]})
		}
	}
	return points
}

// coordinates returns nil unless all the attributes are finite numbers.
func coordinates(e *etree.Element, names ...string) []float64 {
	values := make([]float64, len(names))
	for i, name := range names {
		v, err := strconv.ParseFloat(xmltree.Attr(e, name), 64)
		if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
			return nil
		}
		values[i] = v
	}
	return values
}
