package compile

import (
	"slices"

	"github.com/petrel/petrel/translate/bpel"
)

// An openness is the set of states that an exchange may be in at some point.
// Zero, the value for a point that was not traced, promises nothing.
type openness uint8

const (
	closed openness = 1 << iota
	open
	either = closed | open
)

// exchangeStates tells where the structure of a process settles the state of
// its exchanges. Pruning cannot see that: to it, missingReply and its kin look
// possible in every process, and with them all the stopping and compensation
// that a fault entails.
type exchangeStates struct {
	received map[*bpel.Inbound]openness
	replied  map[*bpel.Reply]openness
	// answered holds the exchanges that are closed when their owner completes.
	answered map[exchangeKey]bool
}

// A tracer follows one exchange through the activities that use it.
type tracer struct {
	exchangeStates
	key exchangeKey
	// uses has an entry for each activity that uses the exchange or contains one
	// that does. It lists the children that have an entry, in document order.
	uses map[bpel.Activity][]bpel.Activity
	// tangled is set where uses may be concurrent, or run at another time than their place suggests.
	tangled bool
}

func traceExchanges(p *bpel.Process) exchangeStates {
	states := exchangeStates{map[*bpel.Inbound]openness{}, map[*bpel.Reply]openness{}, map[exchangeKey]bool{}}
	tracers := map[exchangeKey]*tracer{}
	use := func(key exchangeKey, a bpel.Activity) {
		if tracers[key] == nil {
			tracers[key] = &tracer{exchangeStates: states, key: key, uses: map[bpel.Activity][]bpel.Activity{}}
		}
		tracers[key].add(a)
	}
	for _, a := range p.Activities {
		if reply, ok := a.(*bpel.Reply); ok {
			use(exchangeKey{requestOf(reply.Endpoint), reply.Exchange}, a)
		}
		for _, in := range bpel.Inbounds(a) {
			if in.RequestResponse {
				use(exchangeKey{requestOf(in.Endpoint), in.Exchange}, a)
			}
		}
	}
	for _, t := range tracers {
		t.run()
	}
	return states
}

func (t *tracer) add(a bpel.Activity) {
	_, known := t.uses[a]
	if !known {
		t.uses[a] = nil
	}
	for parent := a.Base().Parent; !known && parent != nil; a, parent = parent, parent.Base().Parent {
		_, known = t.uses[parent]
		t.uses[parent] = append(t.uses[parent], a)
	}
}

func (t *tracer) run() {
	owner, state := t.key.owner(), closed
	if parent, ok := owner.Parent.(*bpel.Scope); ok {
		for _, event := range parent.Events {
			if event.Body == owner {
				state = t.receive(&event.Inbound, closed)
			}
		}
	}
	t.answered[t.key] = t.body(owner, state) == closed
	if !t.tangled {
		return
	}
	t.answered[t.key] = false
	for a := range t.uses {
		if reply, ok := a.(*bpel.Reply); ok {
			t.replied[reply] = either
		}
		for _, in := range bpel.Inbounds(a) {
			if bpel.Encloses(owner, a) {
				t.receive(in, either)
			}
		}
	}
}

func (t *tracer) accepts(in *bpel.Inbound) bool {
	return in.RequestResponse && t.key == exchangeKey{requestOf(in.Endpoint), in.Exchange}
}

func (t *tracer) receive(in *bpel.Inbound, state openness) openness {
	if !t.accepts(in) {
		return state
	}
	t.received[in] |= state
	return open
}

// after returns the states in which a may complete if it starts in one of the given.
func (t *tracer) after(a bpel.Activity, before openness) openness {
	children, used := t.uses[a]
	if !used {
		return before
	}
	var state openness
	switch a := a.(type) {
	case *bpel.Receive:
		state = t.receive(&a.Inbound, before)
	case *bpel.Reply:
		t.replied[a] |= before
		state = closed
	case *bpel.Sequence, *bpel.Flow:
		_, concurrent := a.(*bpel.Flow)
		t.tangled = t.tangled || concurrent && len(children) > 1
		state = before
		for _, child := range children {
			state = t.after(child, state)
		}
	case *bpel.If:
		if a.Else == nil {
			state = before
		}
		for _, child := range a.Children {
			state |= t.after(child, before)
		}
	case *bpel.Pick:
		for _, m := range a.Messages {
			state |= t.after(m.Body, t.receive(&m.Inbound, before))
		}
		for _, alarm := range a.Alarms {
			state |= t.after(alarm.Body, before)
		}
	case *bpel.Scope:
		state = t.body(a, before)
		for _, catch := range a.FaultHandlers() {
			state |= t.after(catch.Body, t.interrupted(a, before))
		}
	default: // a loop
		if each, ok := a.(*bpel.ForEach); ok && each.Parallel {
			t.tangled = true
		}
		if state = before | t.after(children[0], before); state != before {
			t.after(children[0], state)
		}
	}
	if base := a.Base(); len(base.Targets) > 0 && base.SuppressJoinFailure {
		state |= before
	}
	return state
}

// body returns the states in which the activity of a scope may complete, and traces its handlers.
func (t *tracer) body(scope *bpel.Scope, before openness) openness {
	t.tangled = t.tangled || slices.ContainsFunc(bpel.Inbounds(scope), t.accepts)
	for _, child := range t.uses[scope] {
		switch handler := child.Base().Handler; {
		case handler == nil:
		case handler.Kind == bpel.EventHandler, handler.Kind == bpel.CompensationHandler:
			t.tangled = true
		case handler.Kind == bpel.TerminationHandler, scope == t.key.owner():
			t.after(child, either)
		}
	}
	return t.after(scope.Body, before)
}

// interrupted returns the states in which a fault handler of the scope may start.
func (t *tracer) interrupted(scope *bpel.Scope, before openness) openness {
	if _, used := t.uses[scope.Body]; used {
		return either
	}
	return before
}
