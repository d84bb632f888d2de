package values

import (
	"slices"

	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/structure"
)

// A phase is a point in the life of a node.
type phase int

const (
	reached   phase = iota
	begun           // an instance of it has its locals
	done            // an instance has had its effect
	repeating       // its loop condition is tested
	leaving         // the conditions of its flows are tested
	phases
)

// A vertex is a phase of a node. Vertex 0 is the start of the process.
type vertex = int

// A graph is the control flow of a process with all its sub-processes.
type graph struct {
	nodes      []*bpmn.Node
	first      map[*bpmn.Node]vertex
	succ, pred [][]vertex
}

func newGraph(p *bpmn.Process) *graph {
	g := &graph{nodes: slices.Collect(p.All()), first: map[*bpmn.Node]vertex{}}
	for i, n := range g.nodes {
		g.first[n] = 1 + i*int(phases)
	}
	size := 1 + len(g.nodes)*int(phases)
	g.succ, g.pred = make([][]vertex, size), make([][]vertex, size)
	g.enter(0, &p.Scope)
	for _, n := range g.nodes {
		at := func(ph phase) vertex { return g.at(n, ph) }
		if n.Loop != nil && n.Loop.TestBefore {
			g.connect(at(reached), at(repeating))
		} else {
			g.connect(at(reached), at(begun))
		}
		if n.Content != nil && len(n.Content.Nodes) > 0 {
			g.enter(at(begun), n.Content)
		} else {
			g.connect(at(begun), at(done))
		}
		g.connect(at(done), at(repeating))
		g.connect(at(repeating), at(leaving))
		if n.Loop != nil && (!isParallel(n) || n.Loop.Condition != nil) || n.Type == bpmn.AdHocSubProcess && !n.Condition.Blank() {
			g.connect(at(repeating), at(begun))
		}
		for _, next := range successors(n) {
			g.connect(at(leaving), g.at(next, reached))
		}
		for _, b := range n.Boundaries {
			g.connect(at(begun), g.at(b, reached))
		}
		if n.Handler != nil {
			g.connect(at(leaving), g.at(n.Handler, reached))
		}
		if owner := n.Scope.Owner; owner != nil && len(successors(n)) == 0 && !n.ForCompensation && !(n.Host != nil && n.Has(bpmn.Compensate)) {
			g.leave(n, owner)
		}
	}
	return g
}

func (g *graph) at(n *bpmn.Node, ph phase) vertex { return g.first[n] + int(ph) }

// node returns nil for the start.
func (g *graph) node(v vertex) (*bpmn.Node, phase) {
	if v == 0 {
		return nil, reached
	}
	return g.nodes[(v-1)/int(phases)], phase(v-1) % phases
}

func (g *graph) connect(from, to vertex) {
	g.succ[from], g.pred[to] = append(g.succ[from], to), append(g.pred[to], from)
}

func (g *graph) enter(from vertex, s *bpmn.Scope) {
	entries, _ := structure.Entries(s)
	for _, n := range slices.Concat(entries, structure.Strays(s)) {
		g.connect(from, g.at(n, reached))
	}
	for _, n := range s.Nodes {
		if n.Type == bpmn.EventSubProcess {
			g.connect(from, g.at(n, reached))
		}
	}
}

// leave connects a last node of a sub-process to what follows.
func (g *graph) leave(n, owner *bpmn.Node) {
	for _, trigger := range []bpmn.Trigger{bpmn.Error, bpmn.Escalation, bpmn.Cancel} {
		for host := owner; host != nil && n.Type.Throws() && n.Has(trigger); host = host.Scope.Owner {
			for _, b := range host.Boundaries {
				if b.Has(trigger) {
					g.connect(g.at(n, leaving), g.at(b, reached))
				}
			}
		}
	}
	if n.Type != bpmn.EventSubProcess && !n.Has(bpmn.Error) {
		g.connect(g.at(n, leaving), g.at(owner, done))
	}
}
