package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/lint"
	"github.com/petrel/petrel/translate/bpmn"
)

// allowed returns the kinds of definition that the event n may have (table 10.93), and where it is.
func allowed(n *bpmn.Node) ([]bpmn.Trigger, string) {
	waiting := []bpmn.Trigger{bpmn.Message, bpmn.Timer, bpmn.Signal, bpmn.Conditional}
	owner := n.Scope.Owner
	switch {
	case n.Type == bpmn.StartEvent && owner == nil:
		return waiting, "at the start of a process"
	case n.Type == bpmn.StartEvent && owner.Type == bpmn.EventSubProcess:
		return append(waiting, bpmn.Error, bpmn.Escalation, bpmn.Compensate), "at the start of an event sub-process"
	case n.Type == bpmn.StartEvent:
		return nil, "at the start of an embedded sub-process"
	case n.Type == bpmn.CatchEvent:
		return append(waiting, bpmn.Link), "in the normal flow"
	case n.Type == bpmn.BoundaryEvent:
		return append(waiting, bpmn.Error, bpmn.Escalation, bpmn.Compensate, bpmn.Cancel), "on a boundary"
	case n.Type == bpmn.ThrowEvent:
		return []bpmn.Trigger{bpmn.Message, bpmn.Signal, bpmn.Escalation, bpmn.Compensate, bpmn.Link}, "in an intermediate throw event"
	}
	return []bpmn.Trigger{bpmn.Message, bpmn.Signal, bpmn.Escalation, bpmn.Compensate, bpmn.Error, bpmn.Cancel, bpmn.Terminate}, "in an end event"
}

func eventPosition(n *bpmn.Node, r *lint.Reporter) {
	if !n.Type.IsEvent() {
		return
	}
	kinds, where := allowed(n)
	for _, e := range n.Events {
		if !slices.Contains(kinds, e.Trigger) {
			r.Report(n.Position, "%s has a definition of the kind %s, which is not allowed %s", n.Element, e.Trigger, where)
		}
	}
	inHandler := n.Type == bpmn.StartEvent && n.Scope.Owner != nil && n.Scope.Owner.Type == bpmn.EventSubProcess
	switch {
	case len(n.Events) == 0 && !n.VendorTrigger && (inHandler || n.Type == bpmn.BoundaryEvent):
		r.Report(n.Position, "%s needs a trigger %s", n.Element, where)
	case n.Host != nil && (n.Host.Type == bpmn.EventSubProcess || n.Host.ForCompensation):
		r.Report(n.Position, "%s is attached to %s, which is outside the normal flow and takes no boundary events", n.Element, n.Host.Element)
	case n.Type == bpmn.StartEvent && !inHandler && !n.Interrupting:
		r.Report(n.Position, "%s is non-interrupting, which only the start of an event sub-process can be", n.Element)
	}
}

func illegalFlow(n *bpmn.Node, r *lint.Reporter) {
	if n.NeedsNoInput() {
		for _, f := range n.In {
			r.Report(f.Position, "%s leads into %s, which takes no sequence flow", f.Element, n.Element)
		}
	}
	if n.NeedsNoOutput() {
		for _, f := range n.Out {
			r.Report(f.Position, "%s leads out of %s, which has no outgoing sequence flow", f.Element, n.Element)
		}
	}
}

func cancellation(n *bpmn.Node, r *lint.Reporter) {
	if !n.Has(bpmn.Cancel) {
		return
	}
	owner := n.Scope.Owner
	for owner != nil && owner.Type != bpmn.Transaction {
		owner = owner.Scope.Owner
	}
	switch {
	case n.Host != nil && n.Host.Type != bpmn.Transaction:
		r.Report(n.Position, "%s catches a cancellation, but %s is no transaction", n.Element, n.Host.Element)
	case n.Type != bpmn.EndEvent:
	case owner == nil:
		r.Report(n.Position, "%s cancels a transaction, but is in none", n.Element)
	case !slices.ContainsFunc(owner.Boundaries, func(b *bpmn.Node) bool { return b.Has(bpmn.Cancel) }):
		r.Report(n.Position, "%s cancels %s, which has no cancel boundary event to go on from", n.Element, owner.Element)
	case owner != n.Scope.Owner:
		r.Warn(n.Position, "%s cancels %s from within %s, which not every engine allows", n.Element, owner.Element, n.Scope.Container())
	}
}

func compensationHandlers(s *bpmn.Scope, r *lint.Reporter) {
	used := map[*bpmn.Node]bool{}
	for _, n := range s.Nodes {
		if n.Host != nil && n.Has(bpmn.Compensate) && n.Handler == nil {
			r.Report(n.Position, "%s has no association with an activity of its scope that compensates %s", n.Element, n.Host.Element)
		}
		used[n.Handler] = true
	}
	for _, n := range s.Nodes {
		if n.ForCompensation && n.Type != bpmn.EventSubProcess && !used[n] {
			r.Warn(n.Position, "%s is for compensation, but no boundary event is associated with it, so it never runs", n.Element)
		}
	}
}

func compensationTargets(n *bpmn.Node, r *lint.Reporter) {
	for _, e := range n.Events {
		if n.Type.Throws() && e.Activity != nil && !hasCompensation(e.Activity) {
			r.Report(n.Position, "%s compensates %s, which has no compensation handler, so nothing is undone", n.Element, e.Activity.Element)
		}
	}
}

// hasCompensation reports whether n, or anything in it, catches a compensation. A called process may.
func hasCompensation(n *bpmn.Node) bool {
	catches := func(n *bpmn.Node) bool { return n.Type.Catches() && n.Has(bpmn.Compensate) }
	return n.Call != nil || slices.ContainsFunc(n.Boundaries, catches) ||
		n.Content != nil && slices.ContainsFunc(n.Content.Nodes, func(inner *bpmn.Node) bool { return catches(inner) || hasCompensation(inner) })
}

// isoLike matches what is meant as ISO 8601, and neither as prose, a variable, nor jBPM's 500ms.
var isoLike = regexp.MustCompile(`^([PR]T?[\d/]\S*|\d+|\d{4}-\S*)$`)

func timers(n *bpmn.Node, r *lint.Reporter) {
	// The known engines evaluate only what is marked as an expression.
	strict := n.Scope.Process.Executable && n.Scope.Process.Definitions.Engine != bpmn.NoEngine
	for _, e := range n.Events {
		if e.Trigger != bpmn.Timer || e.Value.Blank() || isExtended(n) || strings.ContainsAny(e.Value.Text, "={(") || !strict && !isoLike.MatchString(e.Value.Text) {
			continue
		}
		if _, err := bpmn.ParseSchedule(e.Timing, e.Value.Text); err == nil || dataerr.IsUnsupported(err) {
			continue
		}
		if n.Scope.Process.Executable {
			r.Report(e.Value.Position, "%q is not a valid %s for %s", e.Value.Text, e.Timing, n.Element)
		} else {
			r.Warn(e.Value.Position, "%q is not a valid %s for %s", e.Value.Text, e.Timing, n.Element)
		}
	}
}

func links(s *bpmn.Scope, r *lint.Reporter) {
	catches := map[string]*bpmn.Node{}
	for _, n := range s.Nodes {
		switch name := n.LinkName(); {
		case !n.Has(bpmn.Link):
		case n.Type.Throws() && n.LinkTarget == nil:
			r.Report(n.Position, "%s jumps to the link %q, which no event of %s catches", n.Element, name, s.Container())
		case n.Type == bpmn.CatchEvent && catches[name] != nil:
			r.Warn(n.Position, "%s catches the link %q, which the event at line %d catches first", n.Element, name, catches[name].Position.Line)
		case n.Type == bpmn.CatchEvent:
			catches[name] = n
		}
	}
}
