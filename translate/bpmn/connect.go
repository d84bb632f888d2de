package bpmn

import (
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
)

// connect resolves the references within the file.
func (r *reader) connect() {
	for _, n := range r.written {
		if n.Type == BoundaryEvent {
			r.attach(n)
		}
	}
	for _, n := range r.written {
		if n.Type != BoundaryEvent || n.Host != nil {
			n.Vertex, n.Scope.Nodes = len(n.Scope.Nodes), append(n.Scope.Nodes, n.Node)
		}
	}
	flows := make(map[string]*Flow, len(r.flows))
	for _, f := range r.flows {
		if r.connectFlow(f) {
			flows[f.ID] = f.Flow
		}
	}
	for _, n := range r.written {
		r.order(n, flows)
		r.findDefault(n)
	}
	for _, f := range r.messageFlows {
		r.connectMessageFlow(f)
	}
	for _, e := range r.associations {
		r.associate(e)
	}
	r.link()
	for _, resolve := range r.later {
		resolve()
	}
}

// attach puts a boundary event into the scope of its activity, wherever the
// modeller wrote it.
func (r *reader) attach(n writtenNode) {
	ref := xmltree.Attr(n.xml, "attachedToRef")
	host := r.find(ref, n.Scope)
	switch {
	case ref == "":
		r.problem(Unattached, n.xml, "%s is attached to nothing", n.Element)
		return
	case host == nil || !host.Type.IsActivity():
		r.problem(Unattached, n.xml, "%s is attached to %q, which is not an activity of this file", n.Element, ref)
		return
	case host.Scope != n.Scope:
		r.problem(Misplaced, n.xml, "%s is written in %s, but its activity is in %s", n.Element, n.Scope.Container(), host.Scope.Container())
	}
	n.Host, n.Scope = host, host.Scope
	host.Boundaries = append(host.Boundaries, n.Node)
}

// connectFlow reports whether f has become part of the graph.
func (r *reader) connectFlow(f writtenFlow) bool {
	from, to := f.sourceRef, f.targetRef
	f.Source, f.Target = r.find(from, f.scope), r.find(to, f.scope)
	switch {
	case from == "" && to == "":
		r.problem(EmptyFlow, f.xml, "%s has neither source nor target, and is ignored", f.Element)
	case f.Source == nil:
		r.dangling(f, "source", from)
	case f.Target == nil:
		r.dangling(f, "target", to)
	case f.Source.Scope != f.Target.Scope:
		r.problem(CrossingFlow, f.xml, "%s leads from %s in %s to %s in %s; a sequence flow cannot leave its process or sub-process",
			f.Element, f.Source.Element, f.Source.Scope.Container(), f.Target.Element, f.Target.Scope.Container())
	default:
		home := f.Source.Scope
		if home != f.scope {
			r.problem(Misplaced, f.xml, "%s is written in %s, but both its ends are in %s", f.Element, f.scope.Container(), home.Container())
		}
		f.Vertex, home.Flows = len(home.Nodes)+len(home.Flows), append(home.Flows, f.Flow)
		f.Source.Out = append(f.Source.Out, f.Flow)
		f.Target.In = append(f.Target.In, f.Flow)
		return true
	}
	return false
}

func (r *reader) dangling(f writtenFlow, end, ref string) {
	if ref == "" {
		r.problem(DanglingFlow, f.xml, "%s has no %s", f.Element, end)
	} else {
		r.problem(DanglingFlow, f.xml, "%s has the %s %q, which is not an activity, event or gateway of this file", f.Element, end, ref)
	}
}

// order sorts the outgoing flows as the node lists them, which is the order in
// which an exclusive gateway tries them. A list that is incomplete is ignored.
func (r *reader) order(n writtenNode, flows map[string]*Flow) {
	var listed []*Flow
	for e := range r.children(n.xml) {
		if e.Tag != "incoming" && e.Tag != "outgoing" {
			continue
		}
		ref := strings.TrimSpace(e.Text())
		switch f := flows[r.local(ref)]; {
		case f != nil && e.Tag == "outgoing" && f.Source == n.Node:
			listed = append(listed, f)
		case f == nil || e.Tag == "outgoing" || f.Target != n.Node:
			r.problem(StaleReference, e, "%s lists %q as %s, but has no such sequence flow; the entry is ignored", n.Element, ref, e.Tag)
		}
	}
	if len(listed) != len(n.Out) || slices.Equal(listed, n.Out) {
		return
	}
	distinct := map[*Flow]bool{}
	for _, f := range listed {
		distinct[f] = true
	}
	if len(distinct) == len(n.Out) {
		copy(n.Out, listed)
	}
}

func (r *reader) findDefault(n writtenNode) {
	ref := xmltree.Attr(n.xml, "default")
	if ref == "" {
		return
	}
	id := r.local(ref)
	if i := slices.IndexFunc(n.Out, func(f *Flow) bool { return f.ID == id }); i >= 0 {
		n.Default = n.Out[i]
	} else {
		r.problem(Unresolved, n.xml, "the default flow %q of %s is not one of its outgoing flows", ref, n.Element)
	}
}

func (r *reader) connectMessageFlow(f writtenMessageFlow) {
	end := func(attribute string) *Node {
		ref := xmltree.Attr(f.xml, attribute+"Ref")
		if r.byID[r.local(ref)] == nil {
			r.problem(Unresolved, f.xml, "the %s %q of %s is not in the file, and is taken for the environment", attribute, ref, f.Element)
		}
		return r.find(ref, nil)
	}
	if f.Source = end("source"); f.Source != nil {
		f.Source.Sends = append(f.Source.Sends, f.MessageFlow)
	}
	if f.Target = end("target"); f.Target != nil {
		f.Target.Receives = append(f.Target.Receives, f.MessageFlow)
	}
	r.MessageFlows = append(r.MessageFlows, f.MessageFlow)
}

// associate finds compensation handlers. Modellers draw the association either way round.
func (r *reader) associate(e *etree.Element) {
	event, handler := r.find(xmltree.Attr(e, "sourceRef"), nil), r.find(xmltree.Attr(e, "targetRef"), nil)
	if event == nil || handler == nil {
		return
	}
	if handler.Type == BoundaryEvent {
		event, handler = handler, event
	}
	if event.Host != nil && event.Has(Compensate) && handler.Type.IsActivity() && handler.Type != EventSubProcess &&
		handler != event.Host && handler.Scope == event.Scope {
		event.Handler = handler
		handler.ForCompensation = handler.ForCompensation || len(handler.In) == 0
	}
}

// link pairs link events within a scope: by the target that a throw states,
// by the name of the link, or by the name of the event. Some modellers make up
// link names from ids, so links without a name of their own match each other.
func (r *reader) link() {
	type key struct {
		scope *Scope
		rank  int
		text  string
	}
	keys := func(n *Node, id string) []key {
		link := n.Event(Link).Subject
		var all []key
		for rank, text := range []string{id, link.Name, n.Name} {
			if text != "" && (rank < 2 || link.Name == "" || link.Name == link.ID) {
				all = append(all, key{n.Scope, rank, text})
			}
		}
		if link.Name == "" || link.Name == link.ID {
			all = append(all, key{scope: n.Scope})
		}
		return all
	}
	catches := map[key][]*Node{}
	for _, n := range r.written {
		if n.Type == CatchEvent && n.Has(Link) {
			for _, k := range keys(n.Node, n.Event(Link).Subject.ID) {
				catches[k] = append(catches[k], n.Node)
			}
		}
	}
	for _, n := range r.written {
		if !n.Type.Throws() || !n.Has(Link) {
			continue
		}
		for _, k := range keys(n.Node, n.Event(Link).Subject.Code) {
			if found := catches[k]; len(found) > 0 {
				n.LinkTarget = found[0]
				break
			}
		}
	}
}
