package compile

import (
	"fmt"
	"slices"
	"strings"

	pattern "github.com/petrel/petrel/patterns/bpmn"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
)

// This file has the hazards that are about two nodes at once: they await one message, or use one variable.

// A presence is one copy of a node that awaits a message or uses a variable.
type presence struct {
	resource
	// holder has the token meanwhile: the node, or its gateway, activity or event sub-process.
	node, holder *bpmn.Node
	copy         *Copy
	frame        pattern.Frame
	when         petri.Predicate
	writes       bool
}

// A resource is a message or variable, with the copy of the process or sub-process that it belongs to.
type resource struct {
	name string
	home *Copy
}

// forbidPairs declares a hazard for each two presences that compete for a resource. The clash says how, or is empty.
func (c *compiler) forbidPairs(property string, all []presence, clash func(a, b presence) string) {
	earlier := map[resource][]presence{}
	for _, b := range all {
		for _, a := range earlier[b.resource] {
			if !c.net.Draft.Spend(1) {
				return
			}
			if together(a.copy, b.copy) && !c.mayOverlap(a.holder, b.holder) {
				continue
			}
			if text := clash(a, b); text != "" {
				c.net.Spend(1)
				c.net.Draft.Hazard(property, b.node.Element, text, petri.And{a.when, a.frame.Alive(), b.when, b.frame.Alive()})
				c.program.Rivals[petri.Remark{Element: b.node.Element, Text: text}] = a.node
			}
		}
		if earlier[b.resource] = append(earlier[b.resource], b); c.net.TooLarge() {
			return
		}
	}
}

// lineage returns c and the copies around it, up to that of its process. A called process is an instance of its own.
func (c *Copy) lineage() []*Copy {
	all := []*Copy{c}
	for ; c.Model.Owner != nil; all = append(all, c) {
		c = c.Outer.Copy
	}
	return all
}

// together reports whether two copies lie in the same instance of each sub-process that is around both.
func together(a, b *Copy) bool {
	around := b.lineage()
	return !slices.ContainsFunc(a.lineage(), func(x *Copy) bool {
		return slices.ContainsFunc(around, func(y *Copy) bool { return x.Model == y.Model && x != y })
	})
}

// mayOverlap reports whether the graph lets two nodes hold tokens in one instance of the scope around both.
func (c *analysis) mayOverlap(a, b *bpmn.Node) bool {
	inGraph := func(n *bpmn.Node) bool { return n != nil && n.Type != bpmn.EventSubProcess && !n.ForCompensation }
	for x := a; inGraph(x) && !c.options.NoPrune; x = x.Scope.Owner {
		for y := b; inGraph(y); y = y.Scope.Owner {
			if x.Scope == y.Scope {
				return x == y || c.layout(x.Scope).Concurrent(x.Vertex, y.Vertex)
			}
		}
	}
	return true
}

// binds reports whether n has a variable of its own by that name.
func binds(n *bpmn.Node, variable string) bool {
	return n.Loop != nil && n.Loop.Item == variable || slices.ContainsFunc(n.Extensions, func(x bpmn.Extension) bool {
		return x.Kind == bpmn.InputMapping && slices.Contains(x.Writes, variable)
	})
}

// home returns the copy to which the variable belongs that c sees.
func (c *Copy) home(variable string) *Copy {
	all := c.lineage()
	return all[slices.IndexFunc(all, func(x *Copy) bool { return x.Model.Owner == nil || binds(x.Model.Owner, variable) })]
}

// noteReceiver records that n awaits its messages while the arcs armed could fire.
func (c *compiler) noteReceiver(f pattern.Frame, in *Copy, n, holder *bpmn.Node, armed arcs) {
	for _, e := range awaits(n) {
		if e.Trigger != bpmn.Message || e.Subject == nil || !c.isChecked() {
			continue
		}
		lineage := in.lineage()
		when := petri.And{pattern.Marked(slices.Concat(armed.Take, armed.Read)...), petri.Not{Operand: pattern.Marked(armed.Empty...)}}
		c.receivers = append(c.receivers, presence{resource{e.Subject.Key(), lineage[len(lineage)-1]}, n, holder, in, f, when, false})
	}
}

// forbidConflicts leaves out the instances of one node or sub-process, which are meant to await a message each.
func (c *compiler) forbidConflicts() {
	c.forbidPairs(noConflictingReceive, c.receivers, func(a, b presence) string {
		drawn := !a.node.Scope.Process.Executable && len(a.node.Receives) > 0 && len(b.node.Receives) > 0 // the arrows say who gets which
		if a.node == b.node || drawn || !together(a.copy, b.copy) || correlateApart(a, b) {
			return ""
		}
		return fmt.Sprintf("%s and %s can await the message %q at once", a.node, b.node, a.name)
	})
}

// correlateApart reports whether an engine can tell which of two receivers a message is for: their keys are
// different expressions, or read different local variables. Without keys, the sender can name any local variable.
func correlateApart(a, b presence) bool {
	keyA, keyB := correlationKey(a.node), correlationKey(b.node)
	if keyA != nil && keyB != nil && keyA.Text != keyB.Text {
		return true
	}
	variables := variablesOf(keyA)
	if m := messageOf(a.node); m != nil {
		variables = append(variables, variablesOf(m.Computed)...)
	}
	if keyA == nil {
		variables = append(variables, slices.DeleteFunc(a.locals(), func(v string) bool { return !slices.Contains(b.locals(), v) })...)
	}
	return slices.ContainsFunc(variables, func(v string) bool {
		return binds(a.node, v) || binds(b.node, v) || a.copy.home(v) != b.copy.home(v)
	})
}

func correlationKey(n *bpmn.Node) *bpmn.Expression {
	for _, x := range n.Extensions {
		if x.Kind == bpmn.CorrelationKey {
			return x.Source
		}
	}
	return nil
}

// locals returns the variables that the node and the sub-processes around it have of their own.
func (p presence) locals() []string {
	var names []string
	for n := p.node; n != nil; n = n.Scope.Owner {
		if n.Loop != nil && n.Loop.Item != "" {
			names = append(names, n.Loop.Item)
		}
		for _, x := range n.Extensions {
			if x.Kind == bpmn.InputMapping {
				names = append(names, x.Writes...)
			}
		}
	}
	return names
}

// noteUsers records the variables that each node declares to use. It can do so from the moment it has its token.
func (s *scope) noteUsers() {
	if !s.asked(noDataRaces) {
		return
	}
	for _, n := range s.model.Nodes {
		drawn := &s.nodes[n.Vertex]
		places := slices.DeleteFunc(slices.Clone(drawn.tokens.Places), func(p *pattern.Place) bool { return p == drawn.arrival })
		joins := len(n.In) > 1 && n.Type.IsGateway() && n.Type != bpmn.ExclusiveGateway
		if !joins && !(s.isAdHoc() && s.model.Owner.Sequential) {
			places = append(places, s.inputs(n)...)
		}
		reads, writes := uses(n)
		for _, v := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(reads, writes)))) {
			s.users = append(s.users, presence{resource{v, s.Copy.home(v)}, n, n, s.Copy, drawn.frame, pattern.Marked(places...), slices.Contains(writes, v)})
		}
	}
}

// uses returns the variables around n that it declares to read and to write. A conditional event is meant to await a write.
func uses(n *bpmn.Node) (reads, writes []string) {
	shared := func(names ...string) []string { // a name that a script puts together may differ each time
		return slices.DeleteFunc(slices.Clone(names), func(v string) bool { return binds(n, v) || strings.Contains(v, "${") })
	}
	for _, e := range n.Expressions() {
		if !slices.ContainsFunc(n.Events, func(event *bpmn.Event) bool { return event.Value == e }) {
			reads = append(reads, variablesOf(e)...)
		}
	}
	if n.Loop != nil {
		reads = slices.Concat(reads, []string{n.Loop.Collection}, variablesOf(&bpmn.Expression{Text: n.Loop.Collection}))
	}
	for _, a := range bpmn.Assignments(n.Script, n.Position) {
		reads, writes = append(reads, shared(variablesOf(a.Source)...)...), append(writes, shared(a.Variable)...)
	}
	// In Camunda 8, output mappings keep all else that a task yields from the process.
	mapped := n.Scope.Process.Definitions.Engine == bpmn.Camunda8 && slices.ContainsFunc(n.Extensions, func(x bpmn.Extension) bool { return x.Kind == bpmn.OutputMapping })
	for _, x := range n.Extensions {
		switch {
		case x.Kind == bpmn.InputMapping:
			reads = append(reads, variablesOf(x.Source)...)
		case x.Kind == bpmn.OutputMapping, x.Kind == bpmn.CallOutput:
			writes = append(writes, x.Writes...)
		case x.Kind == bpmn.CallInput, x.Kind == bpmn.Result, x.Kind == bpmn.Listener:
			if reads = append(reads, shared(variablesOf(x.Source)...)...); x.Kind != bpmn.CallInput && !mapped {
				writes = append(writes, shared(x.Writes...)...)
			}
		}
	}
	return append(reads, n.Reads...), writes
}

// forbidRaces leaves out a sub-process and its content, which run in turn.
func (c *compiler) forbidRaces() {
	contains := func(outer, n *bpmn.Node) bool {
		for n = n.Scope.Owner; n != nil && n != outer; {
			n = n.Scope.Owner
		}
		return n != nil
	}
	c.forbidPairs(noDataRaces, c.users, func(a, b presence) string {
		switch {
		case !a.writes && !b.writes, contains(a.node, b.node), contains(b.node, a.node):
			return ""
		case a.node == b.node:
			return fmt.Sprintf("two instances of %s can write the variable %q at once", a.node, a.name)
		case a.writes && b.writes:
			return fmt.Sprintf("%s and %s can write the variable %q at once", a.node, b.node, a.name)
		case b.writes:
			a, b = b, a
		}
		return fmt.Sprintf("%s can write the variable %q while %s reads it", a.node, a.name, b.node)
	})
}
