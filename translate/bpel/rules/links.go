package rules

import (
	"slices"

	"github.com/petrel/petrel/translate/bpel"
)

func uniqueLinkNames(s *subject, r *reporter) {
	for flow := range bpel.All[*bpel.Flow](s.Process) {
		for again, first := range repeats(flow.Links, func(l *bpel.Link) string { return l.Name }) {
			r.Report(at(again.Node), "the link %q is already declared at line %d; rename or remove one", again.Name, line(first.Node))
		}
	}
}

func declaredLinks(s *subject, r *reporter) {
	for _, link := range s.Links {
		if link.Flow == nil {
			r.Report(at(link.Node), "no enclosing flow declares the link %q; declare it in a flow around both its ends", link.Name)
		}
	}
}

func oneSourceAndTarget(s *subject, r *reporter) {
	var undeclared, secondDeclarations = map[string]bool{}, map[*bpel.Link]bool{}
	strays := map[*bpel.Flow]bool{} // flows with a misspelt end, which explains a missing one
	for _, link := range s.Links {
		if link.Flow != nil {
			continue
		}
		undeclared[link.Name] = true
		for _, end := range slices.Concat(link.Sources, link.Targets) {
			for a := range bpel.Lineage(end.Activity) {
				if flow, ok := a.(*bpel.Flow); ok {
					strays[flow] = true
				}
			}
		}
	}
	for flow := range bpel.All[*bpel.Flow](s.Process) {
		for again := range repeats(flow.Links, func(l *bpel.Link) string { return l.Name }) {
			secondDeclarations[again] = true
		}
		for _, link := range flow.Links {
			sources, targets := activityCount(link.Sources), activityCount(link.Targets)
			explained := secondDeclarations[link] || max(sources, targets) <= 1 && (undeclared[link.Name] || strays[flow])
			if (sources != 1 || targets != 1) && !explained {
				r.Report(at(link.Node), "the link %q has %s and %s; give it exactly one of each", link.Name, count(sources, "source"), count(targets, "target"))
			}
		}
	}
}

// activityCount counts the activities of the ends, those of one being adjacent.
func activityCount(ends []*bpel.LinkEnd) int {
	return len(slices.CompactFunc(slices.Clone(ends), func(a, b *bpel.LinkEnd) bool { return a.Activity == b.Activity }))
}

// connectedLinks returns the declared links with one source and one target.
func (s *subject) connectedLinks() []*bpel.Link {
	return filter(s.Links, func(l *bpel.Link) bool { return l.Flow != nil && len(l.Sources) == 1 && len(l.Targets) == 1 })
}

func noParallelLinks(s *subject, r *reporter) {
	ends := func(l *bpel.Link) [2]bpel.Activity { return [2]bpel.Activity{l.Source(), l.Target()} }
	for again, first := range repeats(s.connectedLinks(), ends) {
		r.Report(at(again.Node), "the links %q and %q both lead from %s to %s; merge them", first.Name, again.Name, label(again.Source()), label(again.Target()))
	}
}

func distinctSources(s *subject, r *reporter) {
	distinctEnds(s, r, func(c *bpel.Common) []*bpel.LinkEnd { return c.Sources })
}

func distinctTargets(s *subject, r *reporter) {
	distinctEnds(s, r, func(c *bpel.Common) []*bpel.LinkEnd { return c.Targets })
}

func distinctEnds(s *subject, r *reporter, ends func(*bpel.Common) []*bpel.LinkEnd) {
	for _, a := range s.Activities {
		for again := range repeats(ends(a.Base()), func(e *bpel.LinkEnd) *bpel.Link { return e.Link }) {
			r.Report(at(again.Node), "%s is the %s of the link %q twice; remove one", label(a), again.XML.Tag, again.Link.Name)
		}
	}
}

// boundary returns the innermost loop or handler between a link's end and its flow that matches.
func boundary(a bpel.Activity, flow *bpel.Flow, matches func(*bpel.Common) *bpel.Node) *bpel.Node {
	for inner := range bpel.Lineage(a) {
		if inner == flow {
			break
		}
		if node := matches(inner.Base()); node != nil {
			return node
		}
	}
	return nil
}

// repeatable returns the loop or handler that may run c more than once.
func repeatable(c *bpel.Common) *bpel.Node {
	switch c.Parent.(type) {
	case *bpel.While, *bpel.RepeatUntil, *bpel.ForEach:
		return &c.Parent.Base().Node
	}
	if h := c.Handler; h != nil && (h.Kind == bpel.EventHandler || h.Kind == bpel.CompensationHandler) {
		return &h.Node
	}
	return nil
}

func faultOrTermination(c *bpel.Common) *bpel.Node {
	if h := c.Handler; h != nil && (h.Kind == bpel.FaultHandler || h.Kind == bpel.TerminationHandler) {
		return &h.Node
	}
	return nil
}

func linksStayInLoops(s *subject, r *reporter) {
	for _, link := range s.connectedLinks() {
		for _, end := range []*bpel.LinkEnd{link.Sources[0], link.Targets[0]} {
			if crossed := boundary(end.Activity, link.Flow, repeatable); crossed != nil {
				r.Report(at(end.Node), "the link %q crosses the boundary of %s; declare it, and put both its ends, inside", link.Name, crossed.Element)
				break
			}
		}
	}
}

func linksOnlyLeaveHandlers(s *subject, r *reporter) {
	for _, link := range s.connectedLinks() {
		if problem := handlerCrossing(link); problem != "" {
			r.Report(at(link.Targets[0].Node), "the link %q %s; such a handler's links may only lead out of its scope", link.Name, problem)
		}
	}
}

func handlerCrossing(link *bpel.Link) string {
	entered := boundary(link.Target(), link.Flow, func(c *bpel.Common) *bpel.Node {
		if node := faultOrTermination(c); node != nil && !bpel.Encloses(c.Handler.Body, link.Source()) {
			return node
		}
		return nil
	})
	if entered != nil {
		return "enters " + entered.Element.String()
	}
	left := boundary(link.Source(), link.Flow, func(c *bpel.Common) *bpel.Node {
		if node := faultOrTermination(c); node != nil && !bpel.Encloses(c.Handler.Body, link.Target()) && bpel.Encloses(c.Parent, link.Target()) {
			return node
		}
		return nil
	})
	if left != nil {
		return "leads from " + left.Element.String() + " back into its scope"
	}
	return ""
}
