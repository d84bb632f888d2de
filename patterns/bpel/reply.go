package bpel

import "github.com/petrel/petrel/patterns"

// Reply is the pattern of reply (WS-BPEL 2.0, section 10.4), which closes its
// exchange. One token is on closed, open or reported at all times.
//
//	initial, open   ─ reply ─► final, closed
//	initial, closed ─ fail  ─► stopped, failed, closed
func Reply(f patterns.Fragment, action patterns.Action, access Access) {
	e := access.Exchange
	f.MayFail(f.Initial, action.Failures)
	for _, state := range []patterns.Place{e.open, e.reported} {
		f.Step("reply").Moves(f.Initial, f.Final).Moves(state, e.closed).Label(action.Label)
	}
	if access.Refusal != nil {
		f.Fail(*access.Refusal).From(f.Initial).Reads(e.closed)
	}
}
