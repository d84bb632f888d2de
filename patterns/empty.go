package patterns

// Empty is the pattern of an activity that takes one step and cannot fail
// (WS-BPEL 2.0, section 10.8). It returns that step.
func Empty(f Fragment, role string, label Label) *Transition {
	f.Abort(f.Initial)
	return f.Step(role).Moves(f.Initial, f.Final).Label(label)
}
