package compile

import (
	"slices"

	"github.com/petrel/petrel/internal/xml/xpath"
	"github.com/petrel/petrel/patterns"
	bpelnet "github.com/petrel/petrel/patterns/bpel"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpel"
)

func (c *compiler) declareLinks(f patterns.Fragment, flow *bpel.Flow) []*bpelnet.Link {
	var links []*bpelnet.Link
	for _, l := range flow.Links {
		if len(l.Sources) > 0 {
			c.links[l] = bpelnet.NewLink(f.For(l.Element))
			links = append(links, c.links[l])
		}
	}
	return links
}

// linked draws an activity between its incoming and its outgoing links.
func (c *compiler) linked(f patterns.Fragment, a bpel.Activity, x context, activity patterns.Pattern) {
	base := a.Base()
	if len(base.Sources) > 0 {
		parts := append([]patterns.Pattern{activity}, bpelnet.Source(c.outgoing(a, x))...)
		activity = func(f patterns.Fragment) { patterns.Sequence(f, parts...) }
	}
	if len(base.Targets) == 0 {
		activity(f)
		return
	}
	join := bpelnet.Join{Condition: c.joinCondition(a, x)}
	for _, end := range base.Targets {
		join.Links = append(join.Links, c.links[end.Link])
	}
	if base.SuppressJoinFailure {
		c.addDeadPath(&join.Skipped, a, false)
	} else {
		join.Failure = c.force(x.catcher, "joinFailure", x.does(None, a))
	}
	bpelnet.Target(f, join, activity)
}

func (c *compiler) outgoing(a bpel.Activity, x context) []bpelnet.Outgoing {
	var links []bpelnet.Outgoing
	for _, end := range a.Base().Sources {
		out := bpelnet.Outgoing{Link: c.links[end.Link], Condition: bpelnet.Constant(true)}
		if end.Condition != nil {
			ins := x.does(Signal, a)
			ins.Link = end
			out.Condition = c.condition(end.Condition, ins, x, "sets "+end.Link.Element.String()+" to ")
		}
		links = append(links, out)
	}
	return links
}

// condition returns the formula for an expression that does not depend on links.
func (c *compiler) condition(e *bpel.Expression, ins Inscription, x context, step string) bpelnet.Formula {
	if value, constant := c.expression(e).boolean(); constant {
		return bpelnet.Constant(value)
	}
	return bpelnet.Opaque{True: c.choice(ins, 1, step+"true"), False: c.choice(ins, 0, step+"false"), Failures: c.mayRaise(x, ins, c.faultsOf(e))}
}

func (c *compiler) joinCondition(a bpel.Activity, x context) bpelnet.Formula {
	base := a.Base()
	if base.JoinCondition == nil {
		var anyLink bpelnet.Or
		for _, end := range base.Targets {
			anyLink = append(anyLink, bpelnet.Status{Link: c.links[end.Link]})
		}
		if len(anyLink) == 1 {
			return anyLink[0]
		}
		return anyLink
	}
	if syntax := c.expression(base.JoinCondition).syntax; syntax != nil {
		incoming := map[string]bpelnet.Formula{}
		for _, end := range base.Targets {
			incoming[end.Link.Name] = bpelnet.Status{Link: c.links[end.Link]}
		}
		if formula := formulaOf(syntax.Root, incoming); formula != nil {
			return formula
		}
	}
	ins := x.does(Join, a)
	ins.Links = map[*bpel.Link]petri.Predicate{}
	for _, end := range base.Targets {
		ins.Links[end.Link] = patterns.Marked(c.links[end.Link].True)
	}
	return c.condition(base.JoinCondition, ins, x, "finds its join condition ")
}

// formulaOf returns a term as a Boolean formula over the named links, or nil if it is none.
func formulaOf(term xpath.Term, links map[string]bpelnet.Formula) bpelnet.Formula {
	switch term := term.(type) {
	case *xpath.Variable:
		return links[term.Name.Local]
	case *xpath.Filter:
		if len(term.Predicates) == 0 {
			return formulaOf(term.Operand, links)
		}
	case *xpath.Call:
		return callFormula(term, links)
	case *xpath.Binary:
		left, right := formulaOf(term.Left, links), formulaOf(term.Right, links)
		if left == nil || right == nil {
			return nil
		}
		switch term.Operator {
		case xpath.And:
			return bpelnet.And{left, right}
		case xpath.Or:
			return bpelnet.Or{left, right}
		case xpath.Equal:
			return bpelnet.Equal{left, right}
		case xpath.NotEqual:
			return bpelnet.Not{Operand: bpelnet.Equal{left, right}}
		}
	}
	return nil
}

func callFormula(call *xpath.Call, links map[string]bpelnet.Formula) bpelnet.Formula {
	switch name := call.Name.Local; {
	case name == "getLinkStatus" && len(call.Args) == 1:
		if literal, ok := call.Args[0].(xpath.Literal); ok {
			return links[literal.Value.String()]
		}
	case !call.IsCore():
	case name == "true" || name == "false":
		return bpelnet.Constant(name == "true")
	case name == "boolean":
		return formulaOf(call.Args[0], links)
	case name == "not":
		if operand := formulaOf(call.Args[0], links); operand != nil {
			return bpelnet.Not{Operand: operand}
		}
	}
	return nil
}

// A crossing lists the ends, within an activity or its own, of the links that
// are declared outside it.
type crossing struct{ sources, targets []*bpel.LinkEnd }

func (x crossing) empty() bool { return len(x.sources)+len(x.targets) == 0 }

func (s *analysis) crossing(a bpel.Activity) crossing {
	if len(s.source.Links) == 0 {
		return crossing{}
	}
	x, known := s.crossings[a]
	if known {
		return x
	}
	x = crossing{slices.Clone(a.Base().Sources), slices.Clone(a.Base().Targets)}
	for _, child := range a.Base().Children {
		inner := s.crossing(child)
		x.sources, x.targets = append(x.sources, inner.sources...), append(x.targets, inner.targets...)
	}
	declared := func(end *bpel.LinkEnd) bool { return end.Link.Flow == a }
	x = crossing{slices.DeleteFunc(x.sources, declared), slices.DeleteFunc(x.targets, declared)}
	s.crossings[a] = x
	return x
}

// settled returns the links that cross the given activities, for when those are over.
func (c *compiler) settled(over ...bpel.Activity) bpelnet.Crossing {
	var links bpelnet.Crossing
	for _, a := range over {
		for _, end := range c.crossing(a).sources {
			links.Sources = append(links.Sources, c.links[end.Link])
		}
		for _, end := range c.crossing(a).targets {
			links.Targets = append(links.Targets, c.links[end.Link])
		}
	}
	return links
}

// addDeadPath adds the links of an activity that will not run. Its own incoming
// links are among them only if they have not been read.
func (c *compiler) addDeadPath(path *bpelnet.DeadPath, dead bpel.Activity, unread bool) {
	if !c.draft.Spend(1 + len(c.crossing(dead).sources) + len(c.crossing(dead).targets)) {
		return
	}
	awaited := map[*bpel.Link]bool{}
	for _, end := range c.crossing(dead).targets {
		if unread || end.Activity != dead {
			awaited[end.Link] = true
			path.Targets = append(path.Targets, c.links[end.Link])
		}
	}
	for _, end := range c.crossing(dead).sources {
		link := bpelnet.DeadLink{Link: c.links[end.Link]}
		if len(awaited) > 0 {
			c.walkBack(dead, []moment{{activity: end.Activity}}, func(m moment) bool {
				for _, target := range m.activity.Base().Targets {
					if !m.end && awaited[target.Link] {
						link.After = append(link.After, c.links[target.Link])
					}
				}
				return true
			})
		}
		path.Sources = append(path.Sources, link)
	}
}

// A moment is the beginning or the end of an activity.
type moment struct {
	activity bpel.Activity
	end      bool
}

// walkBack visits, once each, the given moments and those within root on which
// they have a control dependency (WS-BPEL 2.0, section 12.5.2.1). It does not
// go past a moment for which visit returns false.
func (c *compiler) walkBack(root bpel.Activity, pending []moment, visit func(moment) bool) {
	seen := map[moment]bool{}
	for len(pending) > 0 && c.draft.Spend(1) {
		m := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if seen[m] {
			continue
		}
		if seen[m] = true; !visit(m) {
			continue
		}
		base := m.activity.Base()
		if m.end {
			pending = append(pending, moment{activity: m.activity})
			children := base.Children
			if _, ordered := m.activity.(*bpel.Sequence); ordered {
				children = children[max(len(children)-1, 0):]
			}
			for _, child := range children {
				pending = append(pending, moment{child, true})
			}
			continue
		}
		pending = appendSources(pending, root, base.Targets)
		switch previous := c.previous[m.activity]; {
		case m.activity == root:
		case previous != nil:
			pending = append(pending, moment{previous, true})
		default:
			pending = append(pending, moment{activity: base.Parent})
		}
	}
}

// appendSources appends the ends of the links' sources, as far as they lie within root.
func appendSources(moments []moment, root bpel.Activity, targets []*bpel.LinkEnd) []moment {
	for _, end := range targets {
		if source := end.Link.Source(); bpel.Encloses(root, source) {
			moments = append(moments, moment{source, true})
		}
	}
	return moments
}
