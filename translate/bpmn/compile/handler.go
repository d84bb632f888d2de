package compile

import (
	"slices"
	"sync"

	pattern "github.com/petrel/petrel/patterns/bpmn"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
)

// armed returns the boundary events that wait while n runs.
func armed(n *bpmn.Node) []*bpmn.Node {
	return slices.DeleteFunc(slices.Clone(n.Boundaries), func(b *bpmn.Node) bool { return b.Has(bpmn.Compensate) })
}

// drawHost draws one instance of an activity with its boundary events (13.5.3).
// The arcs of leave fire however it ends, and those of final if it completes.
func (s *scope) drawHost(f pattern.Frame, n *bpmn.Node, received bool, leave, final arcs) arcs {
	ctx := s.context
	boundaries := armed(n)
	final = pattern.Join(leave, final)
	if len(boundaries) == 0 && n.Type != bpmn.Transaction {
		return s.body(ctx, n, received)(f, final)
	}
	host := pattern.NewHost(f)
	ctx.catchers = s.newCatchers()
	var running *[]*scope
	if s.isHasty(n.Body()) && len(s.inbox[n]) == 0 {
		running = new([]*scope)
		defer func(first int) {
			*running = slices.DeleteFunc(slices.Clone(s.hasty[first:]), func(inner *scope) bool { return inner.Copy.Owner != n })
		}(len(s.hasty))
	}
	for _, b := range boundaries {
		inside := host.Inside.For(b.Element)
		ways := sync.OnceValue(func() []arcs {
			if !b.Interrupting {
				return []arcs{s.exit(b)}
			}
			return []arcs{pattern.Join(host.Interrupt("interrupted", pattern.Join(leave, s.exit(b))), s.faulting(n.Element, b), s.occurring(b))}
		})
		ctx.catchers.add(b, ways)
		s.noteReceiver(inside, s.Copy, b, n, pattern.Read(host.Active))
		s.listen(running, inside, b, host.Active, pattern.Read(host.Active), ways, !s.interacting.Has(b.Vertex))
	}
	if n.Type == bpmn.Transaction {
		// Without a cancel event, a cancelled transaction ends with no token.
		ctx.catchers.handlers = append(ctx.catchers.handlers, &handler{n, &bpmn.Event{Trigger: bpmn.Cancel}, func() []arcs {
			return []arcs{host.Interrupt("cancelled", leave)}
		}})
	}
	return host.Run(s.body(ctx, n, received), final)
}

// faulting tags the step in which an activity or process takes an error.
func (c *compiler) faulting(e *petri.Element, catcher *bpmn.Node) arcs {
	if !catcher.Has(bpmn.Error) {
		return arcs{}
	}
	return pattern.Tagged(&c.track(e).faults)
}

// listen connects a boundary or start event to the triggers that no throw inside its scope causes.
func (s *scope) listen(running *[]*scope, f pattern.Frame, n *bpmn.Node, anchor *pattern.Place, armed arcs, ways func() []arcs, independent bool) {
	thrownInside := func(e *bpmn.Event) bool {
		return (e.Trigger == bpmn.Error || e.Trigger == bpmn.Escalation || e.Trigger == bpmn.Cancel) && !s.standsIn(n, e)
	}
	if len(n.Events) > 0 && !slices.ContainsFunc(n.Events, func(e *bpmn.Event) bool { return !thrownInside(e) }) {
		return
	}
	var restrict func(*bpmn.Event) arcs
	if !n.Interrupting {
		restrict = s.counted(f, n, independent)
	}
	r := pattern.Reaction{Armed: armed, Ways: ways(), Interrupts: n.Interrupting}
	if n.Host != nil {
		r.Host = n.Host.Element
	} else if s.model.Owner != nil {
		r.Parent = s.model.Owner.Element
	}
	s.catchWithin(running, f, s.Site, n, anchor, r, restrict)
}

// drawEventSubProcesses arms the event sub-processes (13.5.4), and makes them the
// nearest handlers of the scope's nodes. An interrupting one has disarmed the
// others, so what it throws leaves the scope. A non-interrupting one runs beside them.
func (s *scope) drawEventSubProcesses() {
	if !s.listens {
		return
	}
	after := s.inner(s.context, nil)
	after.ledgers = s.ledgers
	beside := after
	beside.catchers, s.catchers = s.newCatchers(), s.newCatchers()
	var running *[]*scope
	if s.isHasty(s.model) {
		running = &[]*scope{s}
	}
	var listeners []func() // drawn once all handlers are known
	for _, start := range s.handlerStarts() {
		n, ctx := start.Scope.Owner, beside
		if start.Interrupting {
			ctx = after
		}
		s.noteReceiver(s.pattern.Body, s.Copy, start, n, s.pattern.Armed())
		if s.isIndependentHandler(n, start) {
			listeners = append(listeners, func() { s.drawIndependentHandler(ctx, n, start) })
			continue
		}
		ways := sync.OnceValue(func() []arcs { return s.drawEventSubProcess(ctx, n, start) })
		s.catchers.add(start, ways)
		// One that passes escalations on would otherwise catch them again.
		if start.Interrupting || len(escalations(nil, n)) == 0 {
			beside.catchers.add(start, ways)
		}
		listeners = append(listeners, func() {
			s.listen(running, s.pattern.Body.For(start.Element), start, s.pattern.Open, s.pattern.Armed(), ways, s.isContained(n))
		})
	}
	for _, draw := range listeners {
		draw()
	}
}

// handlerStarts returns the start events that are armed while the scope runs.
func (s *scope) handlerStarts() []*bpmn.Node {
	var starts []*bpmn.Node
	for _, n := range s.model.Nodes {
		if n.Type != bpmn.EventSubProcess {
			continue
		}
		if len(n.Content.Nodes) == 0 {
			s.abstract(n.Element, "is empty, and is left out")
		}
		for _, b := range n.Boundaries {
			s.abstract(b.Element, "is left out, since an event sub-process takes no boundary events")
		}
		starts = append(starts, n.Content.StartEvents()...)
	}
	return slices.DeleteFunc(starts, func(start *bpmn.Node) bool { return start.Has(bpmn.Compensate) })
}

// drawEventSubProcess returns the ways in which the given start event starts n.
func (s *scope) drawEventSubProcess(ctx context, n, start *bpmn.Node) []arcs {
	ctx.multiplied = ctx.multiplied || !start.Interrupting
	draw := s.handlerScope(ctx, n, start)
	starts := s.starting(ctx, n)
	if start.Interrupting {
		entry := draw(s.pattern.Handling.For(n.Element), arcs{})
		return []arcs{pattern.Join(s.pattern.Interrupt("interrupted", pattern.Join(entry, starts)), s.faulting(s.model.Container(), start))}
	}
	var entries []arcs
	slots, cut := s.copies(n, s.firings(start))
	ways := pattern.Slots(s.pattern.Body.For(n.Element), slots, cut, func(f pattern.Frame, release arcs) {
		entries = append(entries, draw(f, release))
	})
	for i := range ways {
		ways[i] = pattern.Join(ways[i], entries[i], starts)
	}
	return ways
}

// handlerScope is the pattern of the event sub-process n, entered at start.
func (c *compiler) handlerScope(ctx context, n, start *bpmn.Node) pattern.Pattern {
	return func(f pattern.Frame, final arcs) arcs {
		inner := c.drawScope(ctx, n.Content, f.Collecting(&c.track(n.Element).running))
		inner.complete(label{Step: "completes"}, pattern.Join(final, c.completing(ctx, n)))
		return inner.opening(inner.arrive(start))
	}
}
