package compile

import (
	"cmp"
	"slices"

	pattern "github.com/petrel/petrel/patterns/bpmn"
	"github.com/petrel/petrel/translate/bpmn"
)

// drawThrow draws an intermediate throw event or an end event (13.5.6).
func (s *scope) drawThrow(n *bpmn.Node, inputs []*pattern.Place) {
	f := s.nodes[n.Vertex].frame
	then := s.exit(n)
	if n.LinkTarget != nil {
		then = pattern.Join(then, s.arrive(n.LinkTarget))
	}
	options := s.throw(f, s.context, n, n.Events, then)
	first := s.sends(n)
	if n.Type == bpmn.EndEvent {
		first = pattern.Join(first, s.countArrival(n))
	}
	for i := range options {
		options[i].Arcs = pattern.Join(first, options[i].Arcs)
		if l := &options[i].Label; l.Step == "" && (n.Has(bpmn.Message) || len(n.Sends) > 0) {
			l.Step = "sends its message"
		} else if l.Step == "" {
			l.Step = "is reached"
		}
	}
	pattern.Exclusive(f, inputs, options...)
}

// ends reports whether nothing follows the result e.
func ends(e *bpmn.Event) bool {
	return e.Trigger == bpmn.Terminate || e.Trigger == bpmn.Error || e.Trigger == bpmn.Cancel
}

// throw returns the ways to produce the results one after another, and then to
// go on. Those that end the scope come last, so that the others take effect.
func (s *scope) throw(f pattern.Frame, ctx context, n *bpmn.Node, events []*bpmn.Event, then arcs) []option {
	rank := func(e *bpmn.Event) int {
		return slices.Index([]bpmn.Trigger{bpmn.Escalation, bpmn.Cancel, bpmn.Error, bpmn.Terminate}, e.Trigger)
	}
	options := []option{{Arcs: then}}
	for _, e := range slices.Backward(slices.SortedStableFunc(slices.Values(events), func(a, b *bpmn.Event) int { return cmp.Compare(rank(a), rank(b)) })) {
		if ends(e) {
			options = []option{{Arcs: then}}
		}
		options = s.result(f, ctx, n, e, oneOf(f, options))
	}
	return options
}

// oneOf returns arcs that lead to one of the options, without a step if there is nothing to choose or tell.
func oneOf(f pattern.Frame, options []option) arcs {
	if len(options) == 1 && options[0].Label == (label{}) {
		return options[0].Arcs
	}
	return pattern.Choose(f, "throwing", options...)
}

func (s *scope) result(f pattern.Frame, ctx context, n *bpmn.Node, e *bpmn.Event, then arcs) []option {
	l, i := says("throws %s", describeEvent(e)), Inscription{Op: Throw, Site: ctx.Site, Node: n, Event: e}
	switch e.Trigger {
	case bpmn.Signal:
		if len(s.hearers[e.Subject.Key()]) > 0 {
			return s.broadcast(f, then, l, i)
		}
	case bpmn.Error:
		options := s.raise(ctx, then, l, i)
		if s.without(UncaughtErrorsFail) && n.Type.Throws() && ctx.catchers.find(e.Trigger, e.Subject.Key()) == nil {
			l.Step, i.Fails, i.Unless = l.Step+", which has no effect", Uncaught, UncaughtErrorsFail
			options = append(options, option{Label: s.inscribe(l, i), Arcs: then})
		}
		return options
	case bpmn.Escalation:
		return s.escalate(f, ctx, then, l, i)
	case bpmn.Compensate:
		l = label{Step: "starts compensation"}
		if e.Wait {
			then = s.compensate(f, ctx, ctx.ledgers, e.Activity, then)
		} else {
			then = pattern.Join(then, s.compensate(s.pattern.Body.For(n.Element), ctx, ctx.ledgers, e.Activity, arcs{}))
		}
	case bpmn.Terminate:
		var outcome arcs
		if ctx.depth == 0 {
			outcome = s.mishap(s.model.Process, n.Element, "terminated by "+n.String())
		}
		l, then = says("terminates %s", s.model.Container()), s.pattern.Interrupt("terminated", outcome)
	case bpmn.Cancel:
		if ctx.cancel != nil {
			l, then = label{Step: "cancels the transaction"}, ctx.cancel()
		}
	default:
		l = label{}
	}
	return []option{{Label: l, Arcs: then}}
}

// broadcast delivers a signal before its thrower goes on, which the standard does not promise.
func (s *scope) broadcast(f pattern.Frame, then arcs, l label, i Inscription) []option {
	i.Op = Signal
	draw := pattern.Broadcast(i.Event.Subject.Key(), s.inscribe(l, i))
	options := []option{{Arcs: draw(f, then)}}
	if s.without(PromptSignals) && i.Node.Type.Throws() {
		onItsWay := draw(f.Part("delayed").Holding(pattern.AtMost(1)), arcs{})
		options = append(options, option{Label: s.unless(PromptSignals, label{}), Arcs: pattern.Join(then, onItsWay)})
	}
	return options
}

// escalate catches an escalation in the step that throws it, which the standard does not promise.
func (s *scope) escalate(f pattern.Frame, ctx context, then arcs, l label, i Inscription) []option {
	options := s.raise(ctx, then, l, i)
	if s.without(PromptEscalations) && ctx.catchers.find(bpmn.Escalation, i.Event.Subject.Key()) != nil {
		onItsWay := pattern.Choose(f.Holding(pattern.AtMost(1)), "escalating", s.raise(ctx, arcs{}, l, i)...)
		options = append(options, option{Label: s.unless(PromptEscalations, label{}), Arcs: pattern.Join(then, onItsWay)})
	}
	return options
}

// raise returns the ways in which the error or escalation of i reaches its
// handler, in the step that throws it (10.5.1). An error without one ends the
// instance, and an escalation without one has no effect.
func (c *compiler) raise(ctx context, then arcs, l label, i Inscription) []option {
	n, e := i.Node, i.Event
	h := ctx.catchers.find(e.Trigger, e.Subject.Key())
	if h == nil {
		if e.Trigger == bpmn.Error {
			i.Fails, then = Uncaught, ctx.fail(n.Element, "failed because nothing catches "+describeEvent(e)+" from "+n.String())
		}
		l.Step += ", which nothing catches"
		return []option{{Label: c.inscribe(l, i), Arcs: then}}
	}
	if h.catcher.Interrupting {
		then = arcs{}
	}
	l.Step += ", which " + h.catcher.String() + " catches"
	var options []option
	for _, way := range h.ways() {
		options = append(options, option{Label: c.inscribe(l, i), Arcs: pattern.Join(way, then)})
	}
	return options
}

// A handler is a boundary event or the start of an event sub-process, for one of its definitions.
type handler struct {
	catcher *bpmn.Node
	event   *bpmn.Event
	// ways draws the reaction when it is first needed.
	ways func() []arcs
}

// catchers are the handlers at one activity or scope, and those further out.
type catchers struct {
	handlers []*handler
	outer    *catchers
}

func (c *catchers) add(catcher *bpmn.Node, ways func() []arcs) {
	for _, e := range catcher.Events {
		if e.Trigger == bpmn.Error || e.Trigger == bpmn.Escalation || e.Trigger == bpmn.Cancel {
			c.handlers = append(c.handlers, &handler{catcher, e, ways})
		}
	}
}

// find returns the nearest handler for a code. At one level, a handler that
// names the code comes before one that takes any.
func (c *catchers) find(trigger bpmn.Trigger, code string) *handler {
	for ; c != nil; c = c.outer {
		for _, matches := range []func(*bpmn.Subject) bool{
			func(s *bpmn.Subject) bool { return s.Key() == code },
			func(s *bpmn.Subject) bool { return s == nil },
			(*bpmn.Subject).CatchesAny,
		} {
			for _, h := range c.handlers {
				if h.event.Trigger == trigger && matches(h.event.Subject) {
					return h
				}
			}
		}
	}
	return nil
}
