package bpel

import (
	"slices"

	"github.com/petrel/petrel/patterns"
)

// A Link holds the status of a link during one activation of its flow
// (WS-BPEL 2.0, section 11.6.1).
//
// Source and target each own a pair of places, and share only the value that
// one produces and the other consumes. Neither can therefore disable the
// other, which keeps stubborn sets within one branch. A value is forgotten as
// soon as the target has no use for it, so that runs meet again.
type Link struct {
	// True and False hold the value from the source's decision until it is spent.
	True, False patterns.Place

	f patterns.Fragment
	// Source: unset or set. While unset, one of doomed may announce the value false.
	unset, set patterns.Place
	doomed     []patterns.Place
	// Target: awaited or passed. Once passed, it is abandoned until the value is spent.
	awaited, passed  patterns.Place
	abandoned, spent patterns.Place
	// delays lists the links of outer flows that may wait for this one to be spent.
	delays []*Link
}

// NewLink adds the places of the link f.Element().
func NewLink(f patterns.Fragment) *Link {
	l := &Link{
		f:     f,
		unset: f.Status("unset", true), set: f.Status("set", false),
		True: f.Status("true", false), False: f.Status("false", false),
		awaited: f.Status("awaited", true), passed: f.Status("passed", false),
		abandoned: f.Status("abandoned", false), spent: f.Status("spent", false),
	}
	f.Transition("discard").From(l.True, l.abandoned).To(l.spent)
	f.Transition("discard").From(l.False, l.abandoned).To(l.spent)
	return l
}

// determine makes t give the link the value on the given place.
func (l *Link) determine(t *patterns.Transition, value patterns.Place) {
	t.Moves(l.unset, l.set).To(value)
}

// abandon makes t tell that the target needs the value no more, or never will.
func (l *Link) abandon(t *patterns.Transition) { t.Moves(l.awaited, l.passed).To(l.abandoned) }

// close makes t, which completes the flow, wait for the link and unset it.
func (l *Link) close(t *patterns.Transition) {
	t.Moves(l.set, l.unset).Moves(l.passed, l.awaited).From(l.spent)
	for _, outer := range l.delays {
		t.Reads(outer.set)
	}
}

// reset is the chore that unsets the link whatever has become of it.
func (l *Link) reset(f patterns.Fragment) { l.resetting(f, func(*patterns.Transition, bool) {}) }

// resetting is reset, and tells of each case whether the link was true in it.
func (l *Link) resetting(f patterns.Fragment, each func(t *patterns.Transition, wasTrue bool)) {
	each(f.Pass("reset").Moves(l.set, l.unset).Moves(l.passed, l.awaited).From(l.spent), false)
	for _, target := range []func(*patterns.Transition){
		func(t *patterns.Transition) { t.Reads(l.awaited) },
		func(t *patterns.Transition) { t.Moves(l.passed, l.awaited).From(l.abandoned) },
	} {
		cases := []*patterns.Transition{
			f.Pass("reset").Moves(l.set, l.unset).From(l.True),
			f.Pass("reset").Moves(l.set, l.unset).From(l.False),
			f.Pass("reset").Reads(l.unset),
		}
		for _, doomed := range l.doomed {
			cases = append(cases, f.Pass("reset").Moves(doomed, l.unset))
		}
		for i, t := range cases {
			target(t)
			each(t, i == 0)
		}
	}
}

// A Crossing lists the links that have their source or their target, or both,
// in some part of a process and are declared outside that part.
type Crossing struct {
	Sources, Targets []*Link
}

// settle returns the chores for a part that is over, however far it got: links
// that it has not determined become false, and those it has not read are abandoned.
func (c Crossing) settle() []patterns.Pattern {
	var chores []patterns.Pattern
	for _, l := range c.Sources {
		chores = append(chores, func(f patterns.Fragment) {
			f.Pass("determined").Reads(l.set)
			for _, p := range append([]patterns.Place{l.unset}, l.doomed...) {
				f.Pass("falsify").Moves(p, l.set).To(l.False)
			}
		})
	}
	for _, l := range c.Targets {
		chores = append(chores, func(f patterns.Fragment) {
			f.Pass("read").Reads(l.passed)
			l.abandon(f.Pass("abandon"))
		})
	}
	return chores
}

// A DeadPath lists the links of activities that will not run (section 11.6.2).
type DeadPath struct {
	Sources []DeadLink
	Targets []*Link
}

// A DeadLink is a link whose source will not run.
type DeadLink struct {
	*Link
	// After lists those of the dead path's targets on which the source has a
	// control dependency. The link turns false only when they are determined.
	After []*Link
}

// eliminate makes t start dead-path elimination. It goes on in the background:
// control does not wait for it, any more than for the activities it stands for.
func (d DeadPath) eliminate(t *patterns.Transition) {
	for _, l := range d.Targets {
		l.abandon(t)
	}
	for _, l := range d.Sources {
		if l.f.Draft().TooLarge() {
			return
		}
		if len(l.After) == 0 {
			l.determine(t, l.False)
			continue
		}
		doomed := l.f.Status("doomed", false)
		l.doomed = append(l.doomed, doomed)
		t.Moves(l.unset, doomed)
		falsify := l.f.Transition("falsify").Moves(doomed, l.set).To(l.False)
		for _, earlier := range l.After {
			falsify.Reads(earlier.spent)
			// Both flows enclose the dead path, so the outer one added its links first.
			if l.unset < earlier.unset && !slices.Contains(earlier.delays, l.Link) {
				earlier.delays = append(earlier.delays, l.Link)
			}
		}
	}
}

// negLink returns the port whose token eliminates the dead path and then moves
// on to next. Without links, that is next itself.
func (d DeadPath) negLink(f patterns.Fragment, next patterns.Place) patterns.Place {
	if len(d.Sources)+len(d.Targets) == 0 {
		return next
	}
	return f.Before(next, "negLink", func(f patterns.Fragment) {
		f.Abort(f.Initial)
		d.eliminate(f.Pass("eliminate"))
	})
}
