package bpel

import "github.com/petrel/petrel/patterns"

// Throw is the pattern of throw and exit (WS-BPEL 2.0, sections 10.6 and
// 10.10), which never complete. The two differ only in the region they stop:
// that of exit lies around all handlers.
//
//	initial ─ fail ─► stopped, failed
func Throw(f patterns.Fragment, failures ...patterns.Failure) {
	f.MayFail(f.Initial, failures)
}
