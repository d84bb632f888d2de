package bpel

import (
	"slices"

	"github.com/petrel/petrel/patterns"
)

// A Scope describes a scope or the process.
type Scope struct {
	// Entry starts the scope. Its failures are the parent's.
	Entry patterns.Action
	// Faulty lists further entries, after which a fault takes the place of the body.
	Faulty []FaultyStart
	// Body draws the activity and the event handlers in the region f.Region.
	Body patterns.Pattern
	// Ledger holds the scope's exchanges, and MissingReply is asked for the
	// fault that the scope raises at itself or, after a handler, at its parent.
	Ledger       *Ledger
	MissingReply func(atItself bool) *patterns.Failure
	// Handlers is called once the body is drawn and its faults are known.
	Handlers func() Handlers
	// Exit is the region that exit stops.
	Exit *patterns.Region
	// Handled is the port through which the scope leaves after a fault handler
	// has completed. It defaults to the final port.
	Handled patterns.Place
	// Completion labels the step by which the scope completes normally, and
	// Recovery the one after a fault handler.
	Completion, Recovery patterns.Label
	// Isolation is nil unless the scope is isolated.
	Isolation *Isolation
}

// Handlers describes what follows the body of a scope.
type Handlers struct {
	Faults []Handler
	// Passed lists the faults for which there is nothing to do but pass them on.
	Passed []Forward
	// Termination is nil if there is nothing to do on termination.
	Termination *Handler
	// Settled lists the links of the handlers, for when none of them runs.
	Settled Crossing
	// Record is installed on completion, if anything could ever use it. Inner
	// lists the records of the scopes directly inside.
	Record *Record
	Inner  []*Record
}

// Enclose is the pattern of scope and process (WS-BPEL 2.0, section 12).
//
//	initial ─ enter ─► body ─► check replies ─ complete ─► final
//	                   │ stopped
//	                   ▼
//	                drained ─ catch ─► fault handler ─► handled, or a fault of the parent
//	                        ─ terminate ─► termination handler ─► stopped
//
// A drained body whose own region is still alive was stopped from outside.
func Enclose(f patterns.Fragment, s Scope) {
	region, fork := f.NewRegion(f.Region), f.Fork()
	body := f.In(region).Branch(fork).Between(f.Place("active"), f.Place("finished")).StoppedAt(f.Place("drained"))
	// An onEvent opens its exchange before its scope is entered.
	releasing := f.Place("releasing")
	s.enter(f.Between(f.Initial, body.Initial).StoppedAt(releasing))
	s.Body(body)
	for _, start := range s.Faulty {
		failing := f.Place("failing")
		s.enter(f.Between(start.Initial, failing).StoppedAt(releasing))
		Throw(body.Between(failing, 0), start.Failure())
	}

	ending := f.StoppedAt(body.Stopped)
	completing := f.Place("completing")
	// The check counts as part of the body, so that an exit which it causes is noticed below.
	body.In(f.Region).Lead(body.Final, completing, s.check(true)...)

	h := s.Handlers()
	leaving, recovered := f.Place("leaving"), f.Place("recovered")
	after := f.Between(body.Stopped, recovered).StoppedAt(leaving)
	s.dispatch(after, h, region, fork)

	chores := slices.Concat(h.Settled.settle(), s.Ledger.release(true), s.Isolation.leave(completed))
	if h.Record == nil {
		chores = append(uninstall(h.Inner), chores...)
	}
	complete := patterns.Empty(ending.Between(completing, f.Before(f.Final, "completed", chores...)), "complete", s.Completion)
	if h.Record != nil {
		complete.Moves(h.Record.absent, h.Record.installed)
	}

	if s.Handled == 0 {
		s.Handled = f.Final
	}
	recovery := append(s.check(false), func(f patterns.Fragment) { patterns.Empty(f, "recover", s.Recovery) })
	patterns.Sequence(after.Between(recovered, s.Handled), slices.Concat(recovery, uninstall(h.Inner), s.Ledger.release(false), s.Isolation.leave(handled))...)

	f.Lead(leaving, releasing, append(uninstall(h.Inner), s.Isolation.leave(stopped)...)...)
	f.Lead(releasing, f.Stopped, s.Ledger.release(false)...)

	f.Ends(complete, region)
}

// enter draws the entry. Initialisers are part of an isolated scope, so even their faults wait for its rivals.
func (s Scope) enter(f patterns.Fragment) {
	f.Abort(f.Initial)
	for _, failure := range s.Entry.Failures {
		s.Isolation.await(f.Fail(failure).From(f.Initial))
	}
	s.Isolation.enter(f.Step("enter").Moves(f.Initial, f.Final).Label(s.Entry.Label))
}

func (s Scope) check(completed bool) []patterns.Pattern {
	if s.Ledger.Empty() {
		return nil
	}
	return s.Ledger.check(s.MissingReply(completed), completed)
}

// dispatch leads from the drained body on f.Initial through the handler that is due.
func (s Scope) dispatch(f patterns.Fragment, h Handlers, region *patterns.Region, fork *patterns.Fork) {
	// What follows the body has to notice an exit inside it, and so counts as concurrent with it.
	beside := f.Branch(fork)
	shielded := beside.In(s.Exit)
	for _, fault := range h.Passed {
		drained := func(t *patterns.Transition) { t.From(f.Initial, fault.Caught).Resumes(region) }
		propagate(f, fork, drained, fault)
	}
	for _, handler := range h.Faults {
		site := handler.site(f, "defaultHandler")
		start := handler.run(site, s.Exit, func(fork *patterns.Fork, drained func(*patterns.Transition), fault Forward) {
			propagate(site, fork, drained, fault)
		})
		for _, c := range handler.Caught {
			catch := shielded.Step("catch").From(f.Initial, c.Failed).Resumes(region).To(start, c.Trace).Label(c.Label)
			if handler.Rethrows {
				catch.To(c.Failed)
			}
			shielded.Abort(f.Initial).From(c.Failed).Resumes(region)
		}
	}
	terminated := f.Stopped
	if handler := h.Termination; handler != nil {
		site := handler.site(f, "defaultTermination").Between(0, f.Stopped)
		start := handler.run(site, s.Exit, func(_ *patterns.Fork, drained func(*patterns.Transition), _ Forward) {
			drained(site.Transition("swallow").To(f.Stopped))
		})
		terminated = f.Place("terminated")
		patterns.Empty(shielded.Between(terminated, start), "terminate", handler.Start)
	}
	beside.StoppedAt(terminated).Abort(f.Initial).Reads(region.Alive)
}
