package structure

import (
	"slices"

	"github.com/petrel/petrel/translate/bpmn"
)

// This file finds the node that is to blame for a missing token or a second one.

// Diverter finds out why a join may wait in vain for f. It returns the nearest
// node that can send a token elsewhere, and what lies on the way from there.
// It returns nil if there is none in the block that the join closes.
func (g *Graph) Diverter(f *bpmn.Flow) (diverter *bpmn.Node, way Part) {
	join := f.Target.Vertex
	for v := f.Vertex; v != g.dominator(join) && v != join && g.dominator(v) >= 0; v = g.dominator(v) {
		g.add(&way, v)
		above := g.node(g.dominator(v))
		if above != nil && len(g.pred[v]) == 1 && g.diverts(above, v) {
			return above, way
		}
	}
	return nil, Part{}
}

// diverts reports whether a token at n may never come to its successor v.
func (g *Graph) diverts(n *bpmn.Node, v int) bool {
	if g.node(v) != nil {
		return g.node(v).Host == n
	}
	here := g.component[n.Vertex]
	// A token that stays in a loop comes back, and may leave by v next time.
	elsewhere := func(w int) bool { return w != v && (g.component[w] != here || g.component[v] == here) }
	if slices.ContainsFunc(n.Boundaries, func(b *bpmn.Node) bool {
		return b.Interrupting && !b.Has(bpmn.Compensate) && elsewhere(b.Vertex)
	}) {
		return true
	}
	return Chooses(g.flow(v)) && slices.ContainsFunc(g.succ[n.Vertex], elsewhere)
}

// SecondTokenOrigin returns the node at which the second token on f must have its origin,
// or nil if there are several candidates.
func (t *Tokens) SecondTokenOrigin(f *bpmn.Flow) *bpmn.Node {
	if t.origin == nil {
		t.origin = make([]*bpmn.Node, len(t.succ))
		for _, v := range t.order {
			t.origin[v] = t.findOrigin(v)
		}
	}
	return t.origin[f.Vertex]
}

func (t *Tokens) findOrigin(v int) *bpmn.Node {
	switch n, crowded := t.node(v), func(p int) bool { return t.Concurrent(p, p) }; {
	case !slices.ContainsFunc(t.pred[v], crowded):
		return n
	case len(t.pred[v]) == 1 && (n == nil || n.Host == nil && n.CompletionQuantity == 1):
		return t.origin[t.pred[v][0]]
	}
	return nil
}

// Pump returns one of the loops that can go on while it has sent a token towards f, or nil.
func (t *Tokens) Pump(loops []Loop, f *bpmn.Flow) *Loop {
	if t.pump == nil {
		t.pump = make([]*Loop, len(t.succ))
		for i, l := range loops {
			if slices.ContainsFunc(l.Nodes, forks) {
				t.enterPump(&loops[i])
			}
		}
	}
	return t.pump[f.Vertex]
}

// enterPump enters l for what it leads to and runs beside, unless another loop does.
func (t *Tokens) enterPump(l *Loop) {
	var queue []int
	for _, n := range l.Nodes {
		queue = append(queue, n.Vertex)
	}
	for head := l.Head.Vertex; len(queue) > 0; queue = queue[1:] {
		for _, w := range t.succ[queue[0]] {
			if t.pump[w] == nil && t.Concurrent(head, w) {
				t.pump[w], queue = l, append(queue, w)
			}
		}
	}
}

// forks reports whether one token at n can become several.
func forks(n *bpmn.Node) bool {
	return len(n.Out) > 1 && n.Type != bpmn.ExclusiveGateway && n.Type != bpmn.EventBasedGateway || n.CompletionQuantity > 1 ||
		n.Host != nil && !n.Interrupting || slices.ContainsFunc(n.Boundaries, func(b *bpmn.Node) bool { return !b.Interrupting })
}
