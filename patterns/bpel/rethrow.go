package bpel

import "github.com/petrel/petrel/patterns"

// A Forward raises a fault anew.
type Forward struct {
	// Caught is the failed port on which the fault arrived.
	Caught patterns.Place
	patterns.Failure
}

// Rethrow is the pattern of rethrow (WS-BPEL 2.0, section 10.11). The fault being
// handled stays on its failed port until the handler ends, and selects the failure.
func Rethrow(f patterns.Fragment, faults []Forward) {
	f.Abort(f.Initial)
	for _, fault := range faults {
		f.Fail(fault.Failure).From(f.Initial).Reads(fault.Caught)
	}
}
