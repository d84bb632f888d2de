package rules

import (
	"github.com/petrel/petrel/internal/lint"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/structure"
)

func numbers(n *bpmn.Node, r *lint.Reporter) {
	if n.Loop == nil {
		return
	}
	if n.Loop.Maximum != nil && *n.Loop.Maximum < 0 {
		r.Report(n.Position, "the loopMaximum of %s is negative", n.Element)
	}
	if count, _ := n.Loop.Cardinality.Number(); count < 0 {
		r.Report(n.Loop.Cardinality.Position, "the loopCardinality of %s is negative", n.Element)
	}
}

func subProcessStarts(n *bpmn.Node, r *lint.Reporter) {
	switch {
	case n.Type == bpmn.EventSubProcess && len(n.Content.Nodes) > 0:
		if starts := len(n.Content.StartEvents()); starts != 1 {
			r.Report(n.Position, "%s has %d start events, and needs exactly one", n.Element, starts)
		}
	case n.Type == bpmn.AdHocSubProcess:
		for _, inner := range n.Content.Nodes {
			if inner.Type == bpmn.StartEvent || inner.Type == bpmn.EndEvent {
				r.Report(inner.Position, "%s is in %s, which has no start or end events", inner.Element, n.Element)
			}
		}
	}
}

// unreachable reports only where an unreachable part begins, since the rest follows from that.
func unreachable(s *bpmn.Scope, r *lint.Reporter) {
	g := structure.NewGraph(s)
	reached := g.Reachable()
	linked := map[*bpmn.Node]bool{}
	for _, n := range s.Nodes {
		linked[n.LinkTarget] = true
	}
	for _, n := range s.Nodes {
		switch {
		case reached.Has(n.Vertex) || len(n.In) > 0:
		case n.Type == bpmn.CatchEvent && n.Has(bpmn.Link) && !linked[n]:
			r.Report(n.Position, "%s catches the link %q, which no event of %s throws", n.Element, n.LinkName(), s.Container())
		case n.Type == bpmn.CatchEvent && !n.NeedsNoInput():
			r.Report(n.Position, "%s has no incoming flow; if it is meant as a boundary event, attach it to the activity", n.Element)
		case !n.NeedsNoInput():
			r.Report(n.Position, "%s has no incoming flow, and %s starts only at its start events", n.Element, s.Container())
		}
	}
	for _, l := range g.Loops() {
		if !reached.Has(l.Head.Vertex) && len(l.Head.In) < 2 {
			r.Report(l.Head.Position, "nothing leads into the loop through %s", l.Names())
		}
	}
}

func deadEnds(s *bpmn.Scope, r *lint.Reporter) {
	hasEnd := false
	for _, n := range s.Nodes {
		hasEnd = hasEnd || n.Type == bpmn.EndEvent
	}
	for _, n := range s.Nodes {
		if len(n.Out) == 0 && !n.NeedsNoOutput() && (hasEnd || n.Type.IsGateway() || n.Host != nil) {
			r.Report(n.Position, "%s has no outgoing flow, so its token ends there without an end event", n.Element)
		}
	}
}

func validValues(d *bpmn.Definitions, r *lint.Reporter) {
	problems(bpmn.BadValue)(d, r)
	eachNode(numbers)(d, r)
}

func cardinality(n *bpmn.Node, r *lint.Reporter) {
	if l := n.Loop; n.Scope.Process.Executable && l != nil && l.Multi && l.Cardinality == nil && l.Collection == "" && !isExtended(n) {
		r.Report(n.Position, "%s does not say how many instances it has; give it a loopCardinality or a collection", n.Element)
	}
}

func endlessLoops(s *bpmn.Scope, r *lint.Reporter) {
	for _, l := range structure.NewGraph(s).Loops() {
		if l.Endless {
			r.Report(l.Head.Position, "the loop through %s has no exit", l.Names())
		}
	}
}
