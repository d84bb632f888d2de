package compile

import "github.com/petrel/petrel/translate/bpmn"

// A recursive call is drawn in place up to the bound on instances, and is an
// opaque step from there on. That step stands for a call that returns, so it
// must not complete where the callee has no way round its own call.

// isTooDeep reports whether the activity n calls a process that is running as often as the bound allows.
func (c *analysis) isTooDeep(ctx context, n *bpmn.Node) bool {
	depth := 0
	for _, p := range ctx.calls {
		if n.Call != nil && p == n.Call.Process {
			depth++
		}
	}
	return depth > 0 && depth >= c.options.Bound(n.Element)
}

// returns reports whether a call of p may ever end. It is a least fixed point:
// at first no process does, and then each that needs only those that do.
func (c *analysis) returns(p *bpmn.Process) bool {
	if c.returning == nil {
		c.returning = map[*bpmn.Process]bool{}
		for changed := true; changed; {
			changed = false
			for callee := range c.callers {
				if !c.returning[callee] && c.layout(&callee.Scope).MayEnd(c.hangs) {
					c.returning[callee], changed = true, true
				}
			}
		}
	}
	return c.returning[p]
}

func (c *analysis) hangs(n *bpmn.Node) bool {
	switch {
	case n.Body() == nil || n.Loop != nil: // it may have no iteration
		return false
	case n.Call != nil:
		return !c.returning[n.Call.Process]
	}
	return !c.layout(n.Content).MayEnd(c.hangs)
}
