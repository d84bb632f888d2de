package compile

import (
	"slices"

	pattern "github.com/petrel/petrel/patterns/bpmn"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/structure"
)

// A ledger counts the completions that a scope may have to compensate (13.5.5).
// When a sub-process completes, its counts move to the ledger around it; when
// it is interrupted, they are lost.
type ledger struct {
	model   *bpmn.Scope
	records map[*bpmn.Node]*pattern.Place
}

// record returns the arcs that note a completion of n, if anything asks for it.
func (l ledger) record(n *bpmn.Node) arcs {
	if p := l.records[n]; p != nil {
		return pattern.Put(p)
	}
	return arcs{}
}

// handlerOf returns what compensates n: the activity at its compensation
// boundary event, or its event sub-process with the start event.
func handlerOf(n *bpmn.Node) (handler, start *bpmn.Node) {
	for _, b := range n.Boundaries {
		if b.Handler != nil {
			return b.Handler, nil
		}
	}
	if n.Content != nil {
		if start := compensationStart(n.Content); start != nil {
			return start.Scope.Owner, start
		}
	}
	return nil, nil
}

func compensationStart(s *bpmn.Scope) *bpmn.Node {
	for _, n := range s.Nodes {
		if n.Type != bpmn.EventSubProcess {
			continue
		}
		for _, start := range n.Content.StartEvents() {
			if start.Has(bpmn.Compensate) {
				return start
			}
		}
	}
	return nil
}

// compensable returns the activities below s that have a handler, each as the
// path of activities that leads to it. A sub-process without a handler is
// compensated by compensating its content. If deep is set, the result includes
// what an event sub-process may compensate in turn.
func compensable(s *bpmn.Scope, deep bool) [][]*bpmn.Node {
	var paths [][]*bpmn.Node
	for _, n := range s.Nodes {
		if !n.Type.IsActivity() || n.Type == bpmn.EventSubProcess || n.ForCompensation {
			continue
		}
		handler, start := handlerOf(n)
		if handler != nil {
			paths = append(paths, []*bpmn.Node{n})
		}
		if n.Content != nil && (handler == nil || start != nil && deep) {
			for _, path := range compensable(n.Content, deep) {
				paths = append(paths, append([]*bpmn.Node{n}, path...))
			}
		}
	}
	return paths
}

// compensates reports whether an event compensates the activities of s.
func compensates(s *bpmn.Scope) bool {
	return s.Owner != nil && s.Owner.Type == bpmn.Transaction || slices.ContainsFunc(s.Nodes, func(n *bpmn.Node) bool {
		return n.Type == bpmn.EventSubProcess && compensates(n.Content) ||
			slices.ContainsFunc(results(n), func(e *bpmn.Event) bool { return e.Trigger == bpmn.Compensate })
	})
}

func (s *scope) openLedger() {
	s.ledger = ledger{model: s.model, records: map[*bpmn.Node]*pattern.Place{}}
	s.ledgers = append(slices.Clip(s.ledgers), s.ledger)
	own := compensates(s.model)
	if !own && len(s.outer.records) == 0 {
		return
	}
	for _, path := range compensable(s.model, true) {
		n, count := path[len(path)-1], structure.Count(1)
		for _, step := range path {
			count = count.Times(s.runs(step))
		}
		if own || s.outer.records[n] != nil {
			s.ledger.records[n] = s.store(s.pattern.Beside.For(n.Element), "completed", n.Element, count, structure.Many)
		}
	}
}

// heirs returns where the records go when the scope completes.
func (s *scope) heirs() map[*pattern.Place]*pattern.Place {
	heirs := map[*pattern.Place]*pattern.Place{}
	for n, p := range s.ledger.records {
		heirs[p] = s.outer.records[n]
	}
	return heirs
}

// compensate draws, at the place of the throw, the handlers of everything in
// the ledgers, or only of one activity.
func (s *scope) compensate(f pattern.Frame, ctx context, ledgers []ledger, only *bpmn.Node, then arcs) arcs {
	var compensations []pattern.Compensation
	for _, l := range ledgers {
		paths := slices.DeleteFunc(compensable(l.model, false), func(path []*bpmn.Node) bool {
			return only != nil && !slices.Contains(path, only) || l.records[path[len(path)-1]] == nil
		})
		first := len(compensations)
		for _, path := range paths {
			c := s.compensation(ctx, l, path[len(path)-1])
			for i, other := range paths {
				if s.precedes(path, other) {
					c.After = append(c.After, first+i)
				}
			}
			compensations = append(compensations, c)
		}
	}
	if len(compensations) == 0 {
		return then
	}
	return pattern.Compensate(compensations)(f, then)
}

// precedes reports whether the activity at the end of path a always runs before that of b.
func (c *census) precedes(a, b []*bpmn.Node) bool {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return a[i].Scope == b[i].Scope && c.layout(a[i].Scope).After(a[i]).Has(b[i].Vertex)
		}
	}
	return false
}

func (s *scope) compensation(ctx context, l ledger, n *bpmn.Node) pattern.Compensation {
	handler, start := handlerOf(n)
	if n.Content != nil && start == nil && compensationStart(n.Content) != nil {
		s.abstract(n.Element, "has two compensation handlers, and only the one at its boundary is used")
	}
	a := s.track(handler.Element)
	var draw pattern.Pattern
	if start != nil {
		ctx = s.inner(ctx)
		ctx.ledgers = []ledger{{n.Content, l.records}}
		draw = s.handlerScope(ctx, handler, start)
	} else {
		draw = func(f pattern.Frame, final arcs) arcs {
			return s.body(ctx, handler, false)(f.Collecting(&a.running), pattern.Join(final, pattern.Tagged(&a.completions)))
		}
	}
	return pattern.Compensation{
		Record: l.records[n], Element: handler.Element, Label: says("starts to compensate %s", n.Element),
		Handler: func(f pattern.Frame, final arcs) arcs {
			return pattern.Join(draw(f, final), pattern.Tagged(&a.starts))
		},
	}
}
