package patterns

// Pass adds one case of a chore. A chore is a pattern that puts status places
// in order: it has a bookkeeping transition for each state they can be in, so
// it neither waits nor stops.
func (f Fragment) Pass(role string) *Transition {
	return f.Transition(role).Moves(f.Initial, f.Final)
}

// AnyOne is the chore that takes the token from whichever of the places has it.
func AnyOne(role string, places []Place, then Place) Pattern {
	return func(f Fragment) {
		for _, p := range places {
			f.Pass(role).Moves(p, then)
		}
	}
}
