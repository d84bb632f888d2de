package temporal

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
)

// A fairness says what a search respects. It is nil for nothing.
type fairness struct {
	kinds []petri.Fairness // by transition
	pairs []ask.Pair
}

// HasFairness reports whether a net or the pairs restrict the runs that formulas range over.
func HasFairness(net *petri.Net, pairs []ask.Pair) bool { return fairnessOf(net, pairs...) != nil }

// fairnessOf returns all that a net declares, and the pairs.
func fairnessOf(net *petri.Net, pairs ...ask.Pair) *fairness {
	f := &fairness{make([]petri.Fairness, net.NumTransitions()), pairs}
	for t := range f.kinds {
		f.kinds[t] = net.Fairness(petri.Transition(t))
	}
	if len(pairs) == 0 && !slices.ContainsFunc(f.kinds, func(kind petri.Fairness) bool { return kind != petri.Unfair }) {
		return nil
	}
	return f
}

func (f *fairness) of(t petri.Transition) petri.Fairness {
	if f == nil || t == stutter {
		return petri.Unfair
	}
	return f.kinds[t]
}

// wronged returns the transitions to which a run is unfair.
func (f *fairness) wronged(net *petri.Net, r *search.Run) []petri.Transition {
	if f == nil || len(r.Cycle) == 0 {
		return nil
	}
	unfired := slices.Clone(f.kinds)
	for _, t := range r.Cycle {
		unfired[t] = petri.Unfair
	}
	var suspects []petri.Transition
	for t, kind := range unfired {
		if kind != petri.Unfair {
			suspects = append(suspects, petri.Transition(t))
		}
	}
	times := make([]int, len(f.kinds))
	m := linear.Replay(net, net.Initial(), r.Path...)
	for i, step := range r.Cycle {
		suspects = slices.DeleteFunc(suspects, func(t petri.Transition) bool {
			if net.Enabled(m, t) {
				times[t]++
			}
			return f.kinds[t] == petri.WeakFair && times[t] <= i
		})
		linear.Shift(m, net.Effect(step), 1)
	}
	return slices.DeleteFunc(suspects, func(t petri.Transition) bool { return times[t] == 0 })
}

// reveal makes visible each fair transition and all that can enable or disable
// it. Stubborn sets then keep whether a run is fair, as they do for any formula.
func (f *fairness) reveal(net *packed.Net, seen *bitset.BitSet) {
	if f == nil {
		return
	}
	for _, p := range f.pairs {
		for _, t := range slices.Concat(p.Requests, p.Responses) {
			seen.Set(uint(t))
		}
	}
	var tests []*test
	for t, kind := range f.kinds {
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
	respected *fairness
	steps     int
}

// patientSteps is how often a refinement takes only what it must. Each step
// costs a search, so it then takes all pairs and strong fairness, and later everything.
const patientSteps = 8

// add takes on some of what a run is unfair to, and reports whether there is any. A run
// that circles in a loop wrongs the loop's exit and every other branch, and the exit
// alone rules it out, so pairs go first, and then strong fairness.
func (r *refinement) add(full *fairness, net *petri.Net, run *search.Run) bool {
	if full == nil {
		return false
	}
	broken, wronged := ask.Broken(full.pairs, run.Cycle), full.wronged(net, run)
	if len(broken)+len(wronged) == 0 {
		return false
	}
	if r.respected == nil {
		r.respected = &fairness{kinds: make([]petri.Fairness, len(full.kinds))}
	}
	r.respected.pairs = append(r.respected.pairs, broken...)
	strongest := petri.WeakFair
	for _, t := range wronged {
		strongest = max(strongest, full.kinds[t])
	}
	for _, t := range wronged {
		if len(broken) == 0 && full.kinds[t] == strongest {
			r.respected.kinds[t] = strongest
		}
	}
	if r.steps++; r.steps > patientSteps {
		r.respected.pairs = slices.Clone(full.pairs)
	}
	for t, kind := range full.kinds {
		if r.steps > 2*patientSteps || r.steps > patientSteps && kind == petri.StrongFair {
			r.respected.kinds[t] = kind
		}
	}
	return true
}
