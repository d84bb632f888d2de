package bpel

import "github.com/petrel/petrel/patterns"

// A Record tells whether the compensation handler of one scope instance is
// installed (WS-BPEL 2.0, section 12.4). Loops are unrolled around such scopes,
// so every instance has its own record and keeps its own variables.
type Record struct {
	inner             []*Record
	absent, installed patterns.Place
	// used is marked instead of absent after the handler has run, if that is to be remembered.
	used patterns.Place
	// dropping starts the uninstalling of the inner records, which ends on absent.
	// All who need that share it, or the net would grow with the cube of the nesting depth.
	dropping patterns.Place
}

// NewRecord adds a record that is not installed, around those of the scopes
// directly inside. One that remembers can tell a repeated compensation, which
// is a fault in BPEL4WS 1.1.
func NewRecord(f patterns.Fragment, inner []*Record, remembers bool) *Record {
	r := &Record{inner: inner, absent: f.Status("uninstalled", true), installed: f.Status("installed", false)}
	if remembers {
		r.used = f.Status("compensated", false)
	}
	r.dropping = f.Background().Before(r.absent, "dropping", uninstall(inner)...)
	return r
}

// uninstall returns the chores that drop the records and all within them.
func uninstall(records []*Record) []patterns.Pattern {
	chores := make([]patterns.Pattern, len(records))
	for i, r := range records {
		chores[i] = func(f patterns.Fragment) {
			f.Pass("uninstalled").Reads(r.absent)
			if r.used != 0 {
				f.Pass("forget").Moves(r.used, r.absent)
			}
			if len(r.inner) == 0 {
				f.Pass("uninstall").Moves(r.installed, r.absent)
				return
			}
			// The token stays, and moves on once the record is absent.
			f.Transition("uninstall").Reads(f.Initial).Moves(r.installed, r.dropping)
		}
	}
	return chores
}

// A Compensation describes one call of a compensation handler. The handler is
// drawn anew at each call, inside the caller's region: its faults are the
// caller's, and whatever stops the caller stops it.
type Compensation struct {
	Record *Record
	patterns.Label
	Body patterns.Pattern
	// Ledger holds the handler's exchanges. MissingReply is asked for its
	// fault, if it needs one, once the body is drawn.
	Ledger       *Ledger
	MissingReply func() *patterns.Failure
	// Repeated is raised if the handler has run before. Without it, nothing happens then.
	Repeated *patterns.Failure
	// Isolation is nil unless the scope is isolated.
	Isolation *Isolation
}

// Undo is the pattern of one such call.
//
//	initial ─ compensate ─► body ─► uninstall inner records ─► final
//	        ─ nothing installed ─► final
func Undo(f patterns.Fragment, c Compensation) {
	r := c.Record
	f.Abort(f.Initial)
	f.Step("uninstalled").Moves(f.Initial, f.Final).Reads(r.absent)
	after := r.absent
	if r.used != 0 {
		after = r.used
		if c.Repeated != nil {
			f.Fail(*c.Repeated).From(f.Initial).Reads(r.used)
		} else {
			f.Step("compensated").Moves(f.Initial, f.Final).Reads(r.used)
		}
	}
	start := f.Place("compensating")
	c.Isolation.enter(f.Step("compensate").Moves(f.Initial, start).Moves(r.installed, after).Label(c.Label))
	c.Ledger.Around(f.Between(start, f.Final), c.Body, c.MissingReply, append(uninstall(r.inner), c.Isolation.leave(stopped)...)...)
}

// Compensate is the pattern of compensate and compensateScope (section
// 12.4.3): a [PartialOrder] of calls. If they are cut short, the group of
// records they were to use is uninstalled (section 12.4.4).
func Compensate(f patterns.Fragment, calls []Ordered, group []*Record) {
	if len(calls) == 0 {
		patterns.Sequence(f)
		return
	}
	begun := f.Between(f.Place("begun"), f.Final).StoppedAt(f.Before(f.Stopped, "stopping", uninstall(group)...))
	patterns.Empty(f.Between(f.Initial, begun.Initial), "begin", patterns.Label{})
	PartialOrder(begun, calls)
}
