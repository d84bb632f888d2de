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

// Resumes makes t end the stop of region r, which must have no token of control left.
func (t *Transition) Resumes(r *Region) *Transition { return t.Moves(r.Stop, r.Alive) }

// A Fork is a point below which fragments run side by side. It adds no node:
// it tells [Draft.Build] whom a stop can interrupt. Fragments that no fork
// separates are taken to exclude each other, so that a fault in a sequence
// costs its other activities nothing.
type Fork struct {
	parent *strand
}

// A strand is one branch of a fork.
type strand struct {
	fork *Fork
	// crowded strands hold several tokens of control, and so can interrupt themselves.
	crowded bool
}

// Fork starts a fork at f.
func (f Fragment) Fork() *Fork { return &Fork{parent: f.strand} }

// Branch returns f on a new branch of k, concurrent with all its other
// branches. A join belongs on a branch of its own, since it has to notice
// stops that come from the branches it joins.
func (f Fragment) Branch(k *Fork) Fragment {
	f.strand = &strand{fork: k}
	return f
}

// Concurrent returns f for a part without block structure, in which anything
// may run beside anything else.
func (f Fragment) Concurrent() Fragment {
	f.strand = &strand{fork: f.Fork(), crowded: true}
	return f
}

// A Crowd collects fragments to tell whether another may run beside one of them.
// The zero value is empty.
type Crowd struct {
	// branches holds, for each fork above a member, the branch that all members
	// below it are on, or nil if there are several.
	branches map[*Fork]*strand
}

// Add makes f a member.
func (c *Crowd) Add(f Fragment) { c.add(f.strand) }

// Beside reports whether f may run at the same time as a member.
func (c *Crowd) Beside(f Fragment) bool { return c.beside(f.strand) }

// add reports whether the crowd is now beside more strands than before.
func (c *Crowd) add(s *strand) (grown bool) {
	if c.branches == nil {
		c.branches = map[*Fork]*strand{}
	}
	for ; s != nil; s = s.fork.parent {
		only, known := c.branches[s.fork]
		if known {
			if only == nil || only == s {
				return grown
			}
			c.branches[s.fork] = nil
			return true
		}
		c.branches[s.fork], grown = s, true
	}
	return grown
}

func (c *Crowd) beside(s *strand) bool {
	for ; s != nil && len(c.branches) > 0; s = s.fork.parent {
		if only, known := c.branches[s.fork]; known {
			if only != s || s.crowded {
				return true
			}
		}
	}
	return false
}
