package structure

import (
	"slices"

	"github.com/petrel/petrel/translate/bpmn"
)

// MayEnd reports whether the scope may end although some activities never complete.
func (g *Graph) MayEnd(hangs func(*bpmn.Node) bool) bool {
	if slices.ContainsFunc(g.scope.Nodes, endsScope) {
		return true
	}
	// A token at a vertex in gone may leave the scope, with all that it causes.
	gone := make([]bool, len(g.succ))
	for changed := true; changed; {
		changed = false
		for _, v := range slices.Backward(g.order) {
			if !gone[v] && g.mayGo(v, gone, hangs) {
				gone[v], changed = true, true
			}
		}
	}
	if g.together {
		return !slices.ContainsFunc(g.entries, func(v int) bool { return !gone[v] })
	}
	return slices.ContainsFunc(g.entries, func(v int) bool { return gone[v] })
}

// endsScope reports whether n can take other tokens away, or keep them from moving.
func endsScope(n *bpmn.Node) bool {
	return n.Type == bpmn.EventSubProcess || n.Type == bpmn.AdHocSubProcess || n.Type == bpmn.ComplexGateway ||
		n.Type.Throws() && (n.Has(bpmn.Terminate) || n.Has(bpmn.Error) || n.Has(bpmn.Cancel) || n.Has(bpmn.Escalation)) ||
		n.Content != nil && slices.ContainsFunc(n.Content.Nodes, endsScope)
}

func (g *Graph) mayGo(v int, gone []bool, hangs func(*bpmn.Node) bool) bool {
	n := g.node(v)
	if n == nil || n.LinkTarget != nil {
		return gone[g.succ[v][0]]
	}
	if slices.ContainsFunc(n.Boundaries, func(b *bpmn.Node) bool { return b.Interrupting && !b.Has(bpmn.Compensate) && gone[b.Vertex] }) {
		return true
	}
	some := len(n.Out) == 0
	for _, f := range n.Out {
		leads := gone[f.Vertex]
		if some = some || leads; !leads && !Chooses(f) {
			return false
		}
	}
	return some && !hangs(n)
}
