// Package packed generates the successors of markings, for all searches.
//
// A [Cursor] is a marking that keeps track of its enabled transitions, and a
// [Space] numbers the markings that it is moved to. No step of theirs allocates
// or costs time in proportion to the size of the net, however wide that is.
//
// A search that need not come back to its states has them expanded in blocks, by
// a [Generator]. That moves a cursor too, unless the [Layout] fits a marking
// into a few words: then firing is an addition, and enabledness is looked up.
package packed

import (
	"cmp"
	"slices"

	"github.com/petrel/petrel/petri"
)

// A Guard is one condition for a transition to be enabled.
type Guard struct {
	Place petri.Place
	// Inhibitor guards need fewer than Tokens on Place, and others at least Tokens.
	Inhibitor bool
	Tokens    int
}

// Met reports whether m satisfies g.
func (g Guard) Met(m petri.Marking) bool { return (m[g.Place] >= g.Tokens) != g.Inhibitor }

// A Net is a net compiled for firing. It is safe for concurrent use.
type Net struct {
	*petri.Net
	guards  []Guard
	effects []petri.Arc
	// starts[t] is where the guards and effects of t begin.
	starts []struct{ guards, effects int32 }
}

// Compile prepares n for firing, in time linear in its size.
func Compile(n *petri.Net) *Net {
	c := &Net{Net: n, starts: make([]struct{ guards, effects int32 }, n.NumTransitions()+1)}
	guards, effects := 0, 0
	for t := range petri.Transition(n.NumTransitions()) {
		guards, effects = guards+len(n.Pre(t))+len(n.Inhibitors(t)), effects+len(n.Effect(t))
	}
	c.guards, c.effects = make([]Guard, 0, guards), make([]petri.Arc, 0, effects)
	dependents := func(g Guard) int { return len(n.Postset(g.Place)) + len(n.Inhibited(g.Place)) }
	for t := range petri.Transition(n.NumTransitions()) {
		for _, a := range n.Pre(t) {
			c.guards = append(c.guards, Guard{a.Place, false, a.Weight})
		}
		for _, a := range n.Inhibitors(t) {
			c.guards = append(c.guards, Guard{a.Place, true, a.Weight})
		}
		c.effects = append(c.effects, n.Effect(t)...)
		c.starts[t+1].guards, c.starts[t+1].effects = int32(len(c.guards)), int32(len(c.effects))
		slices.SortStableFunc(c.Guards(t), func(a, b Guard) int { return cmp.Compare(dependents(a), dependents(b)) })
	}
	return c
}

// Guards returns the conditions of t. Those on places that few transitions
// depend on come first: they are the likeliest to fail.
func (n *Net) Guards(t petri.Transition) []Guard {
	return n.guards[n.starts[t].guards:n.starts[t+1].guards]
}

// Effect is [petri.Net.Effect] from a flat array.
func (n *Net) Effect(t petri.Transition) []petri.Arc {
	return n.effects[n.starts[t].effects:n.starts[t+1].effects]
}

// Enabled is [petri.Net.Enabled] from a flat array.
func (n *Net) Enabled(m petri.Marking, t petri.Transition) bool {
	for _, g := range n.Guards(t) {
		if !g.Met(m) {
			return false
		}
	}
	return true
}

func (n *Net) changes(p petri.Place) bool { return len(n.Increasers(p))+len(n.Decreasers(p)) > 0 }
