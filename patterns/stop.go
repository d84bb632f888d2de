package patterns

// A Region is a part of a net that is stopped as a whole: the body of a scope,
// a handler, a subprocess.
//
// Stopping works from the bottom up. The transition that stops a region moves
// its token from Alive to Stop, which at once disables every [Fragment.Step]
// inside it. Each token of control then leaves through an [Fragment.Abort].
// When the last has arrived, the owner of the region moves the token back with
// [Transition.Resumes]. Alive is also marked while the region is not in use,
// and the first fault wins because it takes that token.
type Region struct {
	Alive Place
	// Stop is the stop port of every fragment in the region. They only read it.
	Stop Place

	outer  *Region
	faults []*Transition // made by [Fragment.Fail]
}

// NewRegion adds a region whose fragments also stop when outer, or a region
// around outer, does. Usually outer is f.Region; a handler that may finish
// while its surroundings are stopped names a region further out, or nil.
func (f Fragment) NewRegion(outer *Region) *Region {
	return &Region{Alive: f.Status("alive", true), Stop: f.Status("stop", false), outer: outer}
}

// Outer returns the region whose stop also stops r, or nil.
func (r *Region) Outer() *Region { return r.outer }

// In returns f inside region r.
func (f Fragment) In(r *Region) Fragment {
	f.Region = r
	return f
}

// Step adds a transition that cannot fire while a region around f is stopped.
// The tokens of control that it waits for need an [Fragment.Abort].
//
// The guard is a read arc on Alive, which [Draft.Build] adds only for regions
// that something concurrent with f can stop (see [Fragment.Fork]).
func (f Fragment) Step(role string) *Transition {
	t := f.Transition(role)
	t.guarded = true
	return t
}

// OnStop adds the counterpart of a [Fragment.Step]: a transition that fires
// only while a region around f is stopped. [Draft.Build] makes one copy for
// each region that guards the steps of f, so often none.
func (f Fragment) OnStop(role string) *Transition {
	t := f.Transition(role)
	t.onStop = true
	return t
}

// Abort adds the stop component for tokens that wait on the given places, all
// at once: it replaces them by one on f.Stopped.
func (f Fragment) Abort(places ...Place) *Transition {
	return f.OnStop("abort").From(places...).To(f.Stopped)
}

// Stops makes t stop region r, which must be alive. If t runs inside r, it has
// to put its own token of control on the stopped port.
func (t *Transition) Stops(r *Region) *Transition {
	t.stops = append(t.stops, r)
	return t.Moves(r.Alive, r.Stop)
}

// Stopping reports whether t stops a region.
func (t *Transition) Stopping() bool { return len(t.stops) > 0 }

// Resumes makes t end the stop of region r, which must have no token of control left.
func (t *Transition) Resumes(r *Region) *Transition { return t.Moves(r.Stop, r.Alive) }
