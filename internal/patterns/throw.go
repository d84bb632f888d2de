package patterns

// Throw is the pattern of throw and exit (WS-BPEL 2.0, sections 10.6 and
// 10.10), which never complete. The two differ only in the region they stop:
// that of exit lies around all handlers.
func Throw(f Fragment, failures ...Failure) {
	f.mayFail(f.Initial, failures)
}

// A Forward raises a fault anew.
type Forward struct {
	// Caught is the failed port on which the fault arrived.
	Caught Place
	Failure
}

// Rethrow is the pattern of rethrow (section 10.11). The fault being handled
// stays on its failed port until the handler ends, and selects the failure.
func Rethrow(f Fragment, faults []Forward) {
	f.Abort(f.Initial)
	for _, fault := range faults {
		f.Fail(fault.Failure).From(f.Initial).Reads(fault.Caught)
	}
}
