package ask

import (
	"slices"

	"github.com/petrel/petrel/petri"
)

// A Pair is a Streett condition on transitions: a run that fires Requests
// infinitely often must fire Responses infinitely often.
type Pair struct {
	Requests, Responses []petri.Transition
	// Always demands the responses of every run without end, whatever it requests.
	Always bool
}

// BrokenBy reports whether a run breaks p if it repeats just the transitions that have fired.
func (p Pair) BrokenBy(fired map[petri.Transition]bool) bool {
	some := func(list []petri.Transition) bool {
		return slices.ContainsFunc(list, func(t petri.Transition) bool { return fired[t] })
	}
	return (p.Always || some(p.Requests)) && !some(p.Responses)
}

// Broken returns the pairs that a run breaks if it repeats the cycle for ever.
func Broken(pairs []Pair, cycle []petri.Transition) []Pair {
	fired := map[petri.Transition]bool{}
	for _, t := range cycle {
		fired[t] = true
	}
	return slices.DeleteFunc(slices.Clone(pairs), func(p Pair) bool { return len(cycle) == 0 || !p.BrokenBy(fired) })
}
