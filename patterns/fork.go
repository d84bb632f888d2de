package patterns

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

// InterruptsFrom makes the stops of t reach only what runs beside f.
func (t *Transition) InterruptsFrom(f Fragment) *Transition {
	t.source = f.strand
	return t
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
