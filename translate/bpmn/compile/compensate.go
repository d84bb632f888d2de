package compile

import (
	"cmp"
	"slices"
	"sync"

	pattern "github.com/petrel/petrel/patterns/bpmn"
	"github.com/petrel/petrel/translate/bpmn"
)

// compensate draws, at the place of the throw, the handlers of everything in
// the ledgers, or only of one activity.
func (s *scope) compensate(f pattern.Frame, ctx context, ledgers []*ledger, only *bpmn.Node, then arcs) arcs {
	draw := func(intoCalls bool) (start arcs, skipped bool) {
		var compensations []pattern.Compensation
		for _, l := range ledgers {
			paths := slices.DeleteFunc(l.due(), func(p path) bool {
				if only != nil && !slices.Contains(p, only) {
					return true
				}
				skip := !intoCalls && slices.ContainsFunc(p[:len(p)-1], func(n *bpmn.Node) bool { return n.Call != nil })
				skipped = skipped || skip
				return skip
			})
			compensations = s.appendCompensations(compensations, ctx, l, paths)
		}
		if len(compensations) == 0 {
			return then, skipped
		}
		return pattern.Compensate(compensations)(f, then), skipped
	}
	s.assumeCallsSkipped(ledgers, only)
	start, skipped := draw(false)
	if !skipped {
		return start
	}
	deep, _ := draw(true)
	return pattern.Choose(f, "reach", option{Arcs: start},
		option{Label: s.unless(CallsSkipCompensation, label{Step: "compensates within called processes too"}), Arcs: deep})
}

func (c *compiler) assumeCallsSkipped(ledgers []*ledger, only *bpmn.Node) {
	var visit func(s *bpmn.Scope, meant bool)
	visit = func(s *bpmn.Scope, meant bool) {
		for _, n := range s.Nodes {
			switch handler, _ := handlerOf(n); {
			case handler != nil || !isInFlow(n) || !c.hasHandlers(n.Body()):
			case n.Call == nil:
				visit(n.Content, meant || n == only)
			case meant || n == only:
				c.assume(CallsSkipCompensation, n.Element, "keeps compensation out of the process that it calls")
			}
		}
	}
	for _, l := range ledgers {
		visit(l.model, only == nil)
	}
}

func (s *scope) appendCompensations(list []pattern.Compensation, ctx context, l *ledger, paths []path) []pattern.Compensation {
	first := len(list)
	for _, p := range paths {
		if !s.net.Draft.Spend(len(paths)) {
			return nil
		}
		c := s.compensation(ctx, l, p)
		for i, other := range paths {
			if s.precedes(p, other) {
				c.After = append(c.After, first+i)
			}
		}
		list = append(list, c)
	}
	return list
}

// precedes reports whether the activity at the end of a always runs before that of b.
func (c *analysis) precedes(a, b path) bool {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return c.layout(a[i].Scope).After(a[i]).Has(b[i].Vertex)
		}
	}
	return false
}

func (s *scope) compensation(ctx context, l *ledger, p path) pattern.Compensation {
	n := p.last()
	handler, start := handlerOf(n)
	if n.Content != nil && start == nil && compensationStart(n.Content) != nil {
		s.abstract(n.Element, "has two compensation handlers, and only the one at its boundary is used")
	}
	var draw pattern.Pattern
	if start != nil {
		ctx = s.inner(ctx, handler)
		ctx.ledgers = []*ledger{cmp.Or(l.within(p...), newLedger(n.Content))}
		draw = s.handlerScope(ctx, handler, start)
	} else {
		draw = func(f pattern.Frame, final arcs) arcs {
			return s.body(ctx, handler, false)(f.Collecting(&s.track(handler.Element).running), pattern.Join(final, s.completing(ctx, handler)))
		}
	}
	return pattern.Compensation{
		Record: l.at(p), Element: handler.Element, Label: says("starts to compensate %s", n.Element),
		Handler: func(f pattern.Frame, final arcs) arcs {
			entry := pattern.Join(draw(f, final), s.starting(ctx, handler))
			for _, b := range n.Boundaries {
				if b.Handler == handler {
					entry = pattern.Join(entry, s.occurring(b))
				}
			}
			return entry
		},
	}
}

// abort returns arcs that stop the scope, compensate what has completed in it, and lead to then.
func (s *scope) abort(role string, l label, then arcs) arcs {
	f := s.pattern.Beside.Part(role)
	then = pattern.Choose(f, "compensated", option{Label: l, Arcs: then})
	return s.pattern.Cancel(s.compensate(f, s.around, []*ledger{s.ledger}, nil, then))
}

// presumeAbort returns arcs that compensate the scopes which an error leaves,
// innermost first, and lead to then (13.5.5). It reports whether there is anything to compensate.
func (c *compiler) presumeAbort(left []*scope, then arcs) (_ arcs, needed bool) {
	for _, s := range left {
		if !c.hasHandlers(s.model) {
			continue
		}
		c.assume(ErrorsSkipCompensation, s.model.Container(), "compensates nothing when an error leaves it")
		if c.without(ErrorsSkipCompensation) && len(s.ledger.due()) > 0 {
			then, needed = s.abort("abort", label{Step: "is left by the error"}, then), true
		}
	}
	return then, needed
}

// drawTransaction prepares the cancellation of a transaction (10.3.5): its body
// stops, what has completed is compensated, and the cancel event on its boundary occurs.
func (s *scope) drawTransaction() {
	owner := s.model.Owner
	if owner == nil || owner.Type != bpmn.Transaction {
		return
	}
	s.cancel = sync.OnceValue(func() arcs {
		var then arcs
		if h := s.around.catchers.find(bpmn.Cancel, ""); h != nil && (h.catcher == owner || h.catcher.Host == owner) {
			then = h.ways()[0]
		}
		return s.abort("cancel", label{Step: "is cancelled"}, then)
	})
}
