package temporal

import (
	"slices"

	"github.com/petrel/petrel/petri"
)

// A Run starts in the initial marking. If it has no cycle, it either ends in a
// dead marking or shows the answer however it goes on.
type Run struct {
	Path, Cycle []petri.Transition
}

// Replay fires the run and returns the marking after its path. It returns nil
// if a transition is not enabled, or if the cycle cannot be repeated for ever.
func (r *Run) Replay(net *petri.Net) petri.Marking {
	start := fire(net, net.Initial(), r.Path)
	if start == nil {
		return nil
	}
	end := fire(net, slices.Clone(start), r.Cycle)
	if end == nil {
		return nil
	}
	for p := range start {
		inhibits := func(t petri.Transition) bool { return slices.Contains(r.Cycle, t) }
		if end[p] < start[p] || end[p] > start[p] && slices.ContainsFunc(net.Inhibited(petri.Place(p)), inhibits) {
			return nil
		}
	}
	return start
}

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

// isFair reports whether the cycle fires every transition that fairness asks for.
func (r *Run) isFair(net *petri.Net) bool {
	if len(r.Cycle) == 0 {
		return true
	}
	fired := make([]bool, net.NumTransitions())
	for _, t := range r.Cycle {
		fired[t] = true
	}
	var suspects []petri.Transition
	for t := range petri.Transition(net.NumTransitions()) {
		if net.Fairness(t) != petri.Unfair && !fired[t] {
			suspects = append(suspects, t)
		}
	}
	m := fire(net, net.Initial(), r.Path)
	for i := 0; i < len(r.Cycle) && len(suspects) > 0; i++ {
		if slices.ContainsFunc(suspects, func(t petri.Transition) bool { return net.Fairness(t) == petri.StrongFair && net.Enabled(m, t) }) {
			return false
		}
		suspects = slices.DeleteFunc(suspects, func(t petri.Transition) bool { return net.Fairness(t) == petri.WeakFair && !net.Enabled(m, t) })
		fire(net, m, r.Cycle[i:i+1])
	}
	return !slices.ContainsFunc(suspects, func(t petri.Transition) bool { return net.Fairness(t) == petri.WeakFair })
}
