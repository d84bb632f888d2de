package symmetry

import (
	"cmp"
	"slices"

	"github.com/petrel/petrel/petri"
)

// A graph has the automorphisms of a net with goals. Its vertices are the
// places, the transitions and the nodes of the goals' syntax trees, in that order.
type graph struct {
	places, transitions int
	colours             []label
	// edges lists each edge at both its ends.
	edges [][]edge
}

type edge struct {
	to    int32
	label label
}

// A label is the colour of a vertex or an edge.
type label struct {
	kind   kind
	number int
}

type kind uint8

const (
	placeVertex kind = iota // must be first, so that places lead every partition
	transitionVertex
	goalVertex
	allVertex
	anyVertex
	atMostVertex
	otherVertex

	preEdge
	postEdge
	inhibitorEdge
	termEdge
	operandEdge
	parentEdge
)

// hash mixes as SplitMix64 does, so that sums of hashes rarely collide.
func (l label) hash() uint64 {
	x := (uint64(l.number)<<4 | uint64(l.kind)) + 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func (l label) compare(other label) int {
	return cmp.Or(cmp.Compare(l.kind, other.kind), cmp.Compare(l.number, other.number))
}

func (e edge) compare(other edge) int {
	return cmp.Or(cmp.Compare(e.to, other.to), e.label.compare(other.label))
}

func newGraph(n *petri.Net, goals []petri.Predicate) *graph {
	g := &graph{places: n.NumPlaces(), transitions: n.NumTransitions()}
	for _, tokens := range n.Initial() {
		g.addVertex(placeVertex, tokens)
	}
	for t := range petri.Transition(g.transitions) {
		v := g.addVertex(transitionVertex, 0)
		g.addArcs(v, preEdge, n.Pre(t))
		g.addArcs(v, postEdge, n.Post(t))
		g.addArcs(v, inhibitorEdge, n.Inhibitors(t))
	}
	for i, goal := range goals {
		g.addOperands(g.addVertex(goalVertex, i), goal)
	}
	for _, edges := range g.edges {
		slices.SortFunc(edges, edge.compare)
	}
	return g
}

func (g *graph) addVertex(k kind, number int) int32 {
	g.colours, g.edges = append(g.colours, label{k, number}), append(g.edges, nil)
	return int32(len(g.colours) - 1)
}

func (g *graph) addArcs(v int32, k kind, arcs []petri.Arc) {
	for _, a := range arcs {
		g.edges[v] = append(g.edges[v], edge{int32(a.Place), label{k, a.Weight}})
		g.edges[a.Place] = append(g.edges[a.Place], edge{v, label{k, a.Weight}})
	}
}

func (g *graph) addOperands(parent int32, operands ...petri.Predicate) {
	for _, p := range operands {
		var v int32
		switch p := p.(type) {
		case petri.And:
			v = g.addVertex(allVertex, 0)
			g.addOperands(v, p...)
		case petri.Or:
			v = g.addVertex(anyVertex, 0)
			g.addOperands(v, p...)
		case petri.AtMost:
			v = g.addVertex(atMostVertex, p.Bound)
			g.addArcs(v, termEdge, p.Sum)
		default: // Deadlock, or a whole goal that is constant
			v = g.addVertex(otherVertex, 0)
		}
		g.edges[parent] = append(g.edges[parent], edge{v, label{kind: operandEdge}})
		g.edges[v] = append(g.edges[v], edge{parent, label{kind: parentEdge}})
	}
}

// A permutation maps each vertex to its image.
type permutation []int32

// preservedBy is the test of an automorphism, which relies on no hash.
func (g *graph) preservedBy(p permutation) bool {
	for v, edges := range g.edges {
		images := g.edges[p[v]]
		if g.colours[v] != g.colours[p[v]] || len(edges) != len(images) {
			return false
		}
		for _, e := range edges {
			if p[v] == int32(v) && p[e.to] == e.to {
				continue
			}
			if _, ok := slices.BinarySearchFunc(images, edge{p[e.to], e.label}, edge.compare); !ok {
				return false
			}
		}
	}
	return true
}

func identity(size int) permutation {
	p := make(permutation, size)
	for v := range p {
		p[v] = int32(v)
	}
	return p
}

// after returns the permutation that applies q and then p.
func (p permutation) after(q permutation) permutation {
	product := make(permutation, len(q))
	for v := range q {
		product[v] = p[q[v]]
	}
	return product
}
