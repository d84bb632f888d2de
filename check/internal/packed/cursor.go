package packed

import (
	"slices"

	"github.com/petrel/petrel/petri"
)

const none petri.Transition = -1

// A Cursor is a marking that changes in place and knows its enabled transitions.
//
// Each disabled transition watches one guard that fails, as a clause watches a
// literal in a SAT solver, and is looked at only when that place changes in its
// favour. So a place that thousands of transitions read costs nothing to change.
type Cursor struct {
	net     *Net
	marking petri.Marking
	// enabled holds the transitions that watch nothing. If stale is set, some
	// of them may be disabled.
	enabled, woken []petri.Transition
	stale          bool
	// watchers[2p] starts the list of those that wait for p to gain tokens, and
	// watchers[2p+1] of those that wait for it to lose some. next links them.
	watchers, next []petri.Transition
}

// NewCursor returns a cursor on the initial marking.
func NewCursor(n *Net) *Cursor {
	c := &Cursor{
		net:      n,
		marking:  n.Initial(),
		stale:    true,
		woken:    make([]petri.Transition, n.NumTransitions()),
		watchers: slices.Repeat([]petri.Transition{none}, 2*n.NumPlaces()),
		next:     make([]petri.Transition, n.NumTransitions()),
	}
	for t := range c.woken {
		c.woken[t] = petri.Transition(t)
	}
	return c
}

// Marking returns the marking, which changes with the cursor and must not be modified.
func (c *Cursor) Marking() petri.Marking { return c.marking }

// Set puts so many tokens on p.
func (c *Cursor) Set(p petri.Place, tokens int) {
	list := 2 * int(p)
	if tokens < c.marking[p] {
		list++
	}
	c.marking[p], c.stale = tokens, true
	for t := c.watchers[list]; t != none; t = c.next[t] {
		c.woken = append(c.woken, t)
	}
	c.watchers[list] = none
}

// Fire fires t, which must be enabled.
func (c *Cursor) Fire(t petri.Transition) {
	for _, a := range c.net.Effect(t) {
		c.Set(a.Place, c.marking[a.Place]+a.Weight)
	}
}

// Undo takes back a firing of t.
func (c *Cursor) Undo(t petri.Transition) {
	for _, a := range c.net.Effect(t) {
		c.Set(a.Place, c.marking[a.Place]-a.Weight)
	}
}

// Enabled returns the enabled transitions in ascending order. The slice must
// not be modified, and is valid until the next call after a change.
func (c *Cursor) Enabled() []petri.Transition {
	if !c.stale {
		return c.enabled
	}
	kept, gained := c.putToSleep(c.enabled), c.putToSleep(c.woken)
	slices.Sort(gained)
	// Merge from the back, where kept has room.
	merged := append(kept, gained...)
	for i, j := len(kept)-1, len(gained)-1; j >= 0; {
		if i >= 0 && merged[i] > gained[j] {
			merged[i+j+1] = merged[i]
			i--
		} else {
			merged[i+j+1] = gained[j]
			j--
		}
	}
	c.enabled, c.woken, c.stale = merged, c.woken[:0], false
	return merged
}

// putToSleep makes the disabled ones among ts watch a guard, and returns the others.
func (c *Cursor) putToSleep(ts []petri.Transition) []petri.Transition {
	awake := ts[:0]
next:
	for _, t := range ts {
		for _, g := range c.net.Guards(t) {
			if !g.Met(c.marking) {
				list := 2 * int(g.Place)
				if g.Inhibitor {
					list++
				}
				c.next[t], c.watchers[list] = c.watchers[list], t
				continue next
			}
		}
		awake = append(awake, t)
	}
	return awake
}
