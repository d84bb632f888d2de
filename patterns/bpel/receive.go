package bpel

import (
	"slices"

	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
)

// An Inbound is the acceptance of a message by receive, onMessage or onEvent.
// The environment may always send one.
type Inbound struct {
	patterns.Action
	Access
}

// accept adds the step that takes the message, which opens the exchange, and
// those that fail on it. Their other arcs come from attach. It returns the first.
func (in Inbound) accept(f patterns.Fragment, failuresOpen bool, attach func(*patterns.Transition)) *patterns.Transition {
	take := f.Step("receive").Label(in.Label)
	steps := []*patterns.Transition{take}
	for _, failure := range in.Failures {
		steps = append(steps, f.Fail(failure))
	}
	if e := in.Exchange; e != nil {
		for i, t := range steps {
			if i == 0 || failuresOpen {
				t.Moves(e.closed, e.open)
			}
		}
		if in.Refusal != nil {
			steps = append(steps, f.Fail(*in.Refusal).Reads(e.open), f.Fail(*in.Refusal).Reads(e.reported))
		}
	}
	for _, t := range steps {
		attach(t)
	}
	return take
}

// A Channel stands for the messages of one partner link, operation and
// combination of correlation sets, for which only one activity may wait at a
// time (WS-BPEL 2.0, section 10.4). One channel replaces a test for every pair
// of receives, and is needed only where two could wait at once.
type Channel struct{ free, taken patterns.Place }

// NewChannel adds a free channel.
func NewChannel(f patterns.Fragment) *Channel {
	return &Channel{f.Status("free", true), f.Status("taken", false)}
}

// A Claim is an activity's need of a channel.
type Claim struct {
	Channel *Channel
	// Element is the activity, and Conflict raises conflictingReceive for it.
	Element  *petri.Element
	Conflict patterns.Failure
}

// A Listener is what an activity does in order to wait for events.
type Listener struct {
	// Alarms sets the timers. It is nil without any.
	Alarms *patterns.Action
	Claims []Claim
}

func (l Listener) idle() bool { return l.Alarms == nil && len(l.Claims) == 0 }

// listen leads from f.Initial to f.Final in one step that takes all channels,
// or fails. The other arcs of these transitions come from attach.
func (l Listener) listen(f patterns.Fragment, attach func(*patterns.Transition)) {
	var action patterns.Action
	if l.Alarms != nil {
		action = *l.Alarms
	}
	f.Abort(f.Initial)
	for _, failure := range action.Failures {
		attach(f.Fail(failure).From(f.Initial))
	}
	possible := !action.Fails
	for i, claim := range l.Claims {
		conflict := f.Fail(claim.Conflict).From(f.Initial)
		if slices.ContainsFunc(l.Claims[:i], func(c Claim) bool { return c.Channel == claim.Channel }) {
			possible = false
		} else {
			conflict.Reads(claim.Channel.taken)
		}
		attach(conflict)
		text := claim.Element.String() + " may wait for the same message as another activity"
		f.Draft().Hazard("no-conflicting-receive", claim.Element, text, patterns.Fires(conflict))
	}
	if possible {
		t := f.Step("listen").Moves(f.Initial, f.Final).Label(action.Label)
		for _, claim := range l.Claims {
			t.Moves(claim.Channel.free, claim.Channel.taken).Says("begins to wait for a message")
		}
		attach(t)
	}
}

// release makes t give the channels back.
func (l Listener) release(t *patterns.Transition) {
	for _, claim := range l.Claims {
		t.Moves(claim.Channel.taken, claim.Channel.free)
	}
}

// Receive is the pattern of receive (section 10.4): a [Pick] with one event
// and nothing after it but the given chores.
func Receive(f patterns.Fragment, l Listener, in Inbound, chores ...patterns.Pattern) {
	Pick(f, l, []Event{{Inbound: in, Chores: chores}})
}
