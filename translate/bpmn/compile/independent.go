package compile

import (
	"slices"

	pattern "github.com/petrel/petrel/patterns/bpmn"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/structure"
)

// An independent handler is a non-interrupting event sub-process that the environment
// triggers, that affects nothing and that cannot get stuck, such as a reminder.
// When it runs, how often, and whether a stop cuts it short make no difference
// to the default properties. Drawn in full, each one would multiply the states
// of its scope, since stubborn sets cannot separate steps that one stop disables.

func (s *scope) isIndependentHandler(n, start *bpmn.Node) bool {
	entries, _ := structure.Entries(s.model)
	return len(entries) > 0 && !start.Interrupting && !start.Has(bpmn.Escalation) && s.oneInstanceSuffices(n) && !s.everyFault() && s.alwaysCompletes(n.Content, 0) &&
		!slices.ContainsFunc(s.model.Nodes, (*bpmn.Node).StartsProcess)
}

// alwaysCompletes reports whether the structure of a contained scope leaves a
// token no way to get stuck or to fail. It gives up on deep or recursive calls.
func (c *analysis) alwaysCompletes(s *bpmn.Scope, depth int) bool {
	const maxDepth = 4
	if s == nil {
		return true
	}
	return depth < maxDepth && len(c.layout(s).loops) == 0 && !slices.ContainsFunc(s.Nodes, func(n *bpmn.Node) bool {
		return !c.keepsTokensApart(n) || c.touchesData(n) || !c.alwaysCompletes(n.Body(), depth+1) || slices.ContainsFunc(n.Expressions(), func(e *bpmn.Expression) bool {
			_, constant := truth(e, GatewayState{})
			return constant
		})
	})
}

// drawIndependentHandler lets n run once, before the first token of the scope has moved.
// What its tasks could raise, it can raise for as long as it is armed.
func (s *scope) drawIndependentHandler(ctx context, n, start *bpmn.Node) {
	f, alone := s.pattern.Body.For(n.Element), ctx
	alone.catchers, alone.multiplied = nil, true
	entry := pattern.Join(pattern.Uninterruptible(f, s.handlerScope(alone, n, start)), s.starting(ctx, n))
	entries, _ := structure.Entries(s.model)
	ran := f.Status("ran", pattern.AtMost(1))
	for _, first := range entries {
		r := pattern.Reaction{Armed: pattern.Read(s.nodes[first.Vertex].arrival), Ways: []arcs{pattern.Join(entry, pattern.Put(ran))}}
		s.catch(s.pattern.Body.For(start.Element), s.Site, start, s.pattern.Open, r, nil)
	}
	for inner := range n.Content.All() {
		if inner.Type.IsActivity() && inner.Type != bpmn.ReceiveTask {
			s.drawRaises(f, ctx, n, s.pattern.Armed(), Inscription{Op: Throw, Site: ctx.Site, Node: n})
			break
		}
	}
}
