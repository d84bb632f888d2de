package temporal

import "github.com/petrel/petrel/petri"

// A Run starts in the initial marking. If it has no cycle, it either ends in a
// dead marking or shows the answer however it goes on.
type Run struct {
	Path, Cycle []petri.Transition
}

// After returns the marking that the path leads to, or nil if it cannot fire.
func (r *Run) After(net *petri.Net) petri.Marking { return fire(net, net.Initial(), r.Path) }

// fire changes m in place, and returns nil if a transition is not enabled.
func fire(net *petri.Net, m petri.Marking, path []petri.Transition) petri.Marking {
	for _, t := range path {
		if !net.Enabled(m, t) {
			return nil
		}
		for _, a := range net.Effect(t) {
			m[a.Place] += a.Weight
		}
	}
	return m
}
