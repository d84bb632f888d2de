package compile

import (
	"encoding/xml"
	"slices"

	"github.com/petrel/petrel/internal/xml/xsd"
	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/translate/bpel"
)

// An analysis holds what is known about a process from its text and from earlier drafts.
type analysis struct {
	source    *bpel.Process
	options   patterns.Options
	role      *Role // nil outside a system
	prognosis func(Inscription) Prognosis

	schemas     *xsd.Set // made on first use
	expressions map[*bpel.Expression]*expression
	evaluated   map[bpel.Activity][]*bpel.Expression // filled on first use
	crossings   map[bpel.Activity]crossing
	previous    map[bpel.Activity]bpel.Activity // within a sequence
	unreachable map[bpel.Activity]bool
	rethrows    map[*bpel.Catch]bool
	// starting holds the start activities and all around them.
	starting map[bpel.Activity]bool
	// own holds the names of the faults that the process throws or its partners declare.
	own      map[xml.Name]bool
	assigned map[*bpel.PartnerLink]bool // links that get their partner from a copy
	inbound  map[requestKey][]*bpel.Inbound
	states   exchangeStates
	// twins holds the pairs of correlation sets that one message initiates. It is filled on first use.
	twins map[[2]*bpel.CorrelationSet]bool

	// undoable lists, for each scope, the scopes directly inside whose
	// compensation would do something.
	undoable map[*bpel.Scope][]*bpel.Scope
	// compensates lists the compensate activities of each handler.
	compensates map[*bpel.Handler][]*bpel.Compensate
	// recorded holds the scopes whose compensation can be called for, and
	// recording the activities between them and their enclosing scopes.
	recorded  map[*bpel.Scope]bool
	recording map[bpel.Activity]bool
	contended map[*bpel.Inbound]bool
	// unordered holds the scopes of BPEL4WS 1.1 whose children are compensated concurrently.
	unordered map[*bpel.Scope]bool
}

func analyse(p *bpel.Process, options patterns.Options) *analysis {
	s := &analysis{
		source: p, options: options,
		expressions: map[*bpel.Expression]*expression{},
		crossings:   map[bpel.Activity]crossing{},
		previous:    map[bpel.Activity]bpel.Activity{},
		unreachable: map[bpel.Activity]bool{},
		rethrows:    map[*bpel.Catch]bool{},
		starting:    map[bpel.Activity]bool{},
		own:         map[xml.Name]bool{},
		assigned:    map[*bpel.PartnerLink]bool{},
		inbound:     map[requestKey][]*bpel.Inbound{},
		undoable:    map[*bpel.Scope][]*bpel.Scope{},
		compensates: map[*bpel.Handler][]*bpel.Compensate{},
		recorded:    map[*bpel.Scope]bool{},
		recording:   map[bpel.Activity]bool{},
		contended:   map[*bpel.Inbound]bool{},
		unordered:   map[*bpel.Scope]bool{},
	}
	for _, a := range slices.Backward(p.Activities) {
		s.note(a)
	}
	if !options.NoPrune {
		s.states = traceExchanges(p)
		return s
	}
	for scope := range s.undoable {
		s.record(scope, nil)
	}
	return s
}

// note enters an activity, whose descendants have been entered already.
func (s *analysis) note(a bpel.Activity) {
	base := a.Base()
	if bpel.CreatesInstance(a) || slices.ContainsFunc(base.Children, func(child bpel.Activity) bool { return s.starting[child] }) {
		s.starting[a] = true
	}
	for _, in := range bpel.Inbounds(a) {
		s.inbound[requestOf(in.Endpoint)] = append(s.inbound[requestOf(in.Endpoint)], in)
	}
	switch a := a.(type) {
	case *bpel.Sequence:
		for i := 1; i < len(a.Children); i++ {
			s.previous[a.Children[i]] = a.Children[i-1]
		}
	case *bpel.Rethrow:
		s.rethrows[a.Catch] = true
	case *bpel.Throw:
		s.own[a.FaultName] = true
	case *bpel.Invoke:
		for _, fault := range DeclaredFaults(a) {
			s.own[fault.Name] = true
		}
	case *bpel.Assign:
		for _, c := range a.Copies {
			s.assigned[c.To.PartnerLink] = true
		}
	case *bpel.Compensate:
		s.compensates[a.Within] = append(s.compensates[a.Within], a)
	case *bpel.Scope:
		if (a.CompensationHandler != nil || len(s.undoable[a]) > 0) && bpel.Compensable(a) {
			s.undoable[a.Enclosing] = append(s.undoable[a.Enclosing], a)
		}
	}
}

// record notes that the children of a scope, or only target, may be
// compensated, and reports whether that is news.
func (s *analysis) record(scope, target *bpel.Scope) (news bool) {
	for _, child := range s.undoable[scope] {
		if s.recorded[child] || target != nil && target != child {
			continue
		}
		s.recorded[child], news = true, true
		for a := bpel.Activity(child); a != scope; a = a.Base().Parent {
			s.recording[a] = true
		}
		if child.CompensationHandler == nil {
			s.record(child, nil)
		}
		for _, call := range s.compensates[child.CompensationHandler] {
			if call.Within != nil && (call.TargetName == "" || call.Target != nil) {
				s.record(child, call.Target)
			}
		}
	}
	return news
}

func (s *analysis) eventsAwaitStart() bool {
	for a := range s.starting {
		if scope, ok := a.(*bpel.Scope); ok && hasEvents(scope) {
			return true
		}
	}
	return false
}

func hasEvents(scope *bpel.Scope) bool { return len(scope.Events)+len(scope.Alarms) > 0 }

// subtree returns a and all within it, in document order.
func subtree(a bpel.Activity, list []bpel.Activity) []bpel.Activity {
	list = append(list, a)
	for _, child := range a.Base().Children {
		list = subtree(child, list)
	}
	return list
}
