package bpel

import "github.com/petrel/petrel/patterns"

// A Branch is one alternative of an if or a pick.
type Branch struct {
	// Body is nil if there is nothing to do.
	Body patterns.Pattern
	// Skipped holds the links of all the other alternatives.
	Skipped DeadPath
}

// entry draws the branch and returns the place that starts it.
func (b Branch) entry(f patterns.Fragment) patterns.Place {
	next := f.Final
	if b.Body != nil {
		next = f.Before(next, "branch", b.Body)
	}
	return b.Skipped.negLink(f, next)
}

// A Case is a branch that a condition selects.
type Case struct {
	patterns.Label
	Branch
}

// If is the pattern of if and switch (WS-BPEL 2.0, section 11.2). One step
// evaluates the conditions and selects a case; the caller lists the implicit
// else among them.
//
//	initial ─ choose ─► [negLink] ─► body ─► final
func If(f patterns.Fragment, cases []Case, failures []patterns.Failure) {
	f.MayFail(f.Initial, failures)
	for _, c := range cases {
		f.Step("choose").Moves(f.Initial, c.entry(f)).Label(c.Label)
	}
}
