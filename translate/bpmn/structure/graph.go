// Package structure answers questions about one scope from its graph alone:
// what leads where, what may run side by side, and how many tokens a flow can get.
//
// Every answer errs towards more behaviour. The translator uses them to leave
// out what cannot be needed, such as room for a second token on a flow.
package structure

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/petrel/petrel/internal/scc"
	"github.com/petrel/petrel/translate/bpmn"
)

// A Graph has a vertex for each node and each flow of a scope, numbered as
// [bpmn.Node.Vertex] says. Its edges follow the flows and links, and lead from
// an activity to its boundary events.
type Graph struct {
	scope      *bpmn.Scope
	succ, pred [][]int
	// order lists the vertices so that an edge leads backwards only within a component.
	order, component []int
	cyclic           []bool
	// entries and together are the result of [Entries].
	entries  []int
	together bool
	// Strays are those of [Strays], if they may start.
	Strays []*bpmn.Node
	// These are made on demand.
	dominators []int
	reachable  *bitset.BitSet
	after      map[*bpmn.Node]*bitset.BitSet
}

// NewGraph returns the graph of s. The strays may start with it.
func NewGraph(s *bpmn.Scope, strays ...*bpmn.Node) *Graph {
	size := len(s.Nodes) + len(s.Flows)
	g := &Graph{
		scope: s, Strays: strays, after: map[*bpmn.Node]*bitset.BitSet{},
		succ: make([][]int, size), pred: make([][]int, size), component: make([]int, size), cyclic: make([]bool, size),
	}
	entries, together := Entries(s)
	g.together = together
	for _, n := range entries {
		g.entries = append(g.entries, n.Vertex)
	}
	connect := func(v, w int) { g.succ[v], g.pred[w] = append(g.succ[v], w), append(g.pred[w], v) }
	for v, n := range s.Nodes {
		for _, f := range n.Out {
			connect(v, f.Vertex)
			connect(f.Vertex, f.Target.Vertex)
		}
		if n.LinkTarget != nil {
			connect(v, n.LinkTarget.Vertex)
		}
		if n.Host != nil && !n.Has(bpmn.Compensate) {
			connect(n.Host.Vertex, v)
		}
	}
	for members := range scc.Components(size, func(v int) []int { return g.succ[v] }, identity) {
		for _, v := range members {
			g.component[v], g.cyclic[v] = members[0], len(members) > 1
		}
		g.order = append(g.order, members...)
	}
	slices.Reverse(g.order)
	return g
}

func identity(v int) int { return v }

// node returns nil for the vertex of a flow.
func (g *Graph) node(v int) *bpmn.Node {
	if v < len(g.scope.Nodes) {
		return g.scope.Nodes[v]
	}
	return nil
}

func (g *Graph) flow(v int) *bpmn.Flow { return g.scope.Flows[v-len(g.scope.Nodes)] }

// Entries returns the nodes at which s starts. If together is set they all get
// a token, as the nodes without inputs do where there is no start event
// (13.2). Otherwise they are alternatives.
func Entries(s *bpmn.Scope) (entries []*bpmn.Node, together bool) {
	var implicit []*bpmn.Node
	for _, n := range s.Nodes {
		if n.Type == bpmn.StartEvent || n.StartsProcess() {
			entries = append(entries, n)
		} else if len(n.In) == 0 && !n.NeedsNoInput() {
			implicit = append(implicit, n)
		}
	}
	if s.Owner != nil && s.Owner.Type == bpmn.AdHocSubProcess {
		return append(entries, implicit...), true
	}
	if len(entries) == 0 {
		return implicit, true
	}
	return entries, false
}

// Strays returns the activities without incoming flow in a scope that has a
// start event. The standard both forbids them (10.5.2) and starts them (13.3.1).
func Strays(s *bpmn.Scope) []*bpmn.Node {
	if _, together := Entries(s); together {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Nodes), func(n *bpmn.Node) bool { return !n.Type.IsActivity() || len(n.In) > 0 || n.NeedsNoInput() })
}

// roots returns the vertices that may get a token when the scope starts.
func (g *Graph) roots() []int {
	roots := slices.Clip(g.entries)
	for _, n := range g.Strays {
		roots = append(roots, n.Vertex)
	}
	return roots
}

// A Part lists some nodes and flows of a scope.
type Part struct {
	Nodes []*bpmn.Node
	Flows []*bpmn.Flow
}

// Names lists the first few nodes for a reader.
func (p Part) Names() string {
	nodes := p.Nodes
	const shown = 6
	var labels []string
	for _, n := range nodes[:min(len(nodes), shown)] {
		labels = append(labels, n.Mention())
	}
	if len(nodes) > shown {
		labels = append(labels, fmt.Sprintf("%d more", len(nodes)-shown))
	}
	last := len(labels) - 1
	if last == 0 {
		return labels[0]
	}
	return strings.Join(labels[:last], ", ") + " and " + labels[last]
}

func (g *Graph) add(p *Part, v int) {
	if n := g.node(v); n != nil {
		p.Nodes = append(p.Nodes, n)
	} else {
		p.Flows = append(p.Flows, g.flow(v))
	}
}

// A Set is a set of nodes and flows of one graph.
type Set struct{ members *bitset.BitSet }

// Has reports whether the node or flow with this vertex is a member.
func (s Set) Has(v int) bool { return s.members.Test(uint(v)) }

// Before returns what leads to a node that matches, and those nodes themselves.
func (g *Graph) Before(matches func(*bpmn.Node) bool) Set {
	return Set{closure(g.pred, g.where(matches), -1)}
}

// Reachable returns what an entry of the scope leads to.
func (g *Graph) Reachable() Set {
	if g.reachable == nil {
		g.reachable = closure(g.succ, g.roots(), -1)
	}
	return Set{g.reachable}
}

func (g *Graph) where(matches func(*bpmn.Node) bool) []int {
	var vertices []int
	for v, n := range g.scope.Nodes {
		if matches(n) {
			vertices = append(vertices, v)
		}
	}
	return vertices
}

// After returns what can follow n but never precede it.
func (g *Graph) After(n *bpmn.Node) Set {
	if g.after[n] == nil {
		seed := []int{n.Vertex}
		g.after[n] = closure(g.succ, seed, -1).Difference(closure(g.pred, seed, -1))
	}
	return Set{g.after[n]}
}

// closure returns the vertices that the edges lead to from seeds, by paths that avoid one vertex.
func closure(edges [][]int, seeds []int, avoid int) *bitset.BitSet {
	seen := bitset.New(uint(len(edges)))
	for _, v := range seeds {
		seen.Set(uint(v))
	}
	for stack := slices.Clone(seeds); len(stack) > 0; {
		v := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for _, w := range edges[v] {
			if w != avoid && !seen.Test(uint(w)) {
				seen.Set(uint(w))
				stack = append(stack, w)
			}
		}
	}
	return seen
}

// Chooses reports whether a token that leaves the source of f may do so without taking f.
func Chooses(f *bpmn.Flow) bool {
	switch n := f.Source; {
	case len(n.Out) < 2, n.Type == bpmn.ParallelGateway, n.Type == bpmn.EventBasedGateway && n.Parallel:
		return false
	case n.Type.IsGateway():
		return true
	default:
		return f.Condition != nil || f == n.Default
	}
}
