package temporal

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
)

// A fairness says, by transition, what a search respects. It is nil for nothing.
type fairness []petri.Fairness

// fairnessOf returns all that a net declares.
func fairnessOf(net *petri.Net) fairness {
	f := make(fairness, net.NumTransitions())
	for t := range f {
		f[t] = net.Fairness(petri.Transition(t))
	}
	if !slices.ContainsFunc(f, func(kind petri.Fairness) bool { return kind != petri.Unfair }) {
		return nil
	}
	return f
}

func (f fairness) of(t petri.Transition) petri.Fairness {
	if f == nil || t == stutter {
		return petri.Unfair
	}
	return f[t]
}

// wronged returns the transitions to which a run is unfair.
func (f fairness) wronged(net *petri.Net, r *search.Run) []petri.Transition {
	if f == nil || len(r.Cycle) == 0 {
		return nil
	}
	unfired := slices.Clone(f)
	for _, t := range r.Cycle {
		unfired[t] = petri.Unfair
	}
	var suspects []petri.Transition
	for t, kind := range unfired {
		if kind != petri.Unfair {
			suspects = append(suspects, petri.Transition(t))
		}
	}
	times := make([]int, len(f))
	m := linear.Replay(net, net.Initial(), r.Path...)
	for i, step := range r.Cycle {
		suspects = slices.DeleteFunc(suspects, func(t petri.Transition) bool {
			if net.Enabled(m, t) {
				times[t]++
			}
			return f[t] == petri.WeakFair && times[t] <= i
		})
		linear.Shift(m, net.Effect(step), 1)
	}
	return slices.DeleteFunc(suspects, func(t petri.Transition) bool { return times[t] == 0 })
}

// reveal makes visible each fair transition and all that can enable or disable
// it. Stubborn sets then keep whether a run is fair, as they do for any formula.
func (f fairness) reveal(net *packed.Net, seen *bitset.BitSet) {
	var tests []*test
	for t, kind := range f {
		if kind != petri.Unfair {
			seen.Set(uint(t))
			tests = append(tests, &test{live: net.Predicate(petri.Fireable(t))})
		}
	}
	seen.InPlaceUnion(visible(net, tests...))
}

// A refinement is the part of a net's fairness that counterexamples have called
// for. Where no run is fair in part, none is fair in full, and each transition
// left out leaves more room for stubborn sets.
type refinement struct {
	respected fairness
	steps     int
}

// patientSteps is how often a refinement takes only what it must. Each step
// costs a search, so it then takes all strong fairness, and later everything.
const patientSteps = 8

// add takes on some of the wronged transitions. A run that circles in a loop
// wrongs the loop's exit and every other branch, and the exit alone rules it
// out, so strong fairness goes first.
func (r *refinement) add(full fairness, wronged []petri.Transition) {
	if r.respected == nil {
		r.respected = make(fairness, len(full))
	}
	strongest := petri.WeakFair
	for _, t := range wronged {
		strongest = max(strongest, full[t])
	}
	for _, t := range wronged {
		if full[t] == strongest {
			r.respected[t] = strongest
		}
	}
	r.steps++
	for t, kind := range full {
		if r.steps > 2*patientSteps || r.steps > patientSteps && kind == petri.StrongFair {
			r.respected[t] = kind
		}
	}
}
