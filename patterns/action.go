package patterns

// An Action is an atomic step that may fail instead.
type Action struct {
	Label
	Failures []Failure
	// Fails is set if the action cannot succeed. Only timers can be such.
	Fails bool
}

// A Failure is one way in which a fault is raised.
type Failure struct {
	Label
	// Region is stopped by the fault.
	Region *Region
	// Failed is the failed port: the status place that tells the owner of the
	// region which fault it was.
	Failed Place
}

// Fail adds a step that raises a fault and leaves through the stopped port.
// The caller gives it the token of control to take.
func (f Fragment) Fail(failure Failure) *Transition {
	t := f.Step("fail").Stops(failure.Region).To(failure.Failed, f.Stopped).Label(failure.Label)
	failure.Region.faults = append(failure.Region.faults, t)
	return t
}

// MayFail lets the token on p be aborted or fail, as alternatives to the steps that take it on.
func (f Fragment) MayFail(p Place, failures []Failure) {
	f.Abort(p)
	for _, failure := range failures {
		f.Fail(failure).From(p)
	}
}

// Basic is the pattern of an activity that is one atomic action, such as
// assign, validate or a one-way invoke (WS-BPEL 2.0, sections 8.4 and 10.3).
// It returns the step that succeeds.
//
//	initial ─ step ─► final
//	        ─ fail ─► stopped, failed
func Basic(f Fragment, role string, action Action) *Transition {
	f.MayFail(f.Initial, action.Failures)
	return f.Step(role).Moves(f.Initial, f.Final).Label(action.Label)
}
