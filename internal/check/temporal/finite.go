package temporal

import (
	"slices"

	"github.com/petrel/petrel/internal/ltl/logic"
	"github.com/petrel/petrel/internal/petri/invariant"
	"github.com/petrel/petrel/petri"
)

// endsEveryRun reports whether the structure of a net shows that all its fair
// runs reach a dead marking, as those of a process do if its loops must exit.
//
// It collects transitions that fire only finitely often: those that drain a
// place which only such transitions fill, those that fill a bounded place which
// only such transitions drain, and those that cannot fire without enabling a
// strongly fair one of them.
func (f fairness) endsEveryRun(net *petri.Net) bool {
	bounds := invariant.Bounds(net, invariant.Semiflows(net))
	finite := make([]bool, net.NumTransitions())
	var found []petri.Transition
	add := func(transitions ...petri.Transition) {
		for _, t := range transitions {
			if !finite[t] {
				finite[t], found = true, append(found, t)
			}
		}
	}
	// These count the transitions that may fill or drain each place for ever.
	filling, draining := make([]int, net.NumPlaces()), make([]int, net.NumPlaces())
	lessFilling := func(p petri.Place, by int) {
		if filling[p] -= by; filling[p] == 0 {
			add(net.Decreasers(p)...)
		}
	}
	lessDraining := func(p petri.Place, by int) {
		if draining[p] -= by; draining[p] == 0 && bounds[p] != invariant.NoBound {
			add(net.Increasers(p)...)
		}
	}
	for p := range petri.Place(net.NumPlaces()) {
		lessFilling(p, -len(net.Increasers(p)))
		lessDraining(p, -len(net.Decreasers(p)))
	}
	for i := 0; i < len(found); i++ {
		t := found[i]
		for _, a := range net.Effect(t) {
			if a.Weight > 0 {
				lessFilling(a.Place, 1)
			} else {
				lessDraining(a.Place, 1)
			}
		}
		if f.of(t) == petri.StrongFair {
			add(rivals(net, t)...)
		}
	}
	return len(found) == len(finite)
}

// rivals returns transitions that are only enabled when t is.
func rivals(net *petri.Net, t petri.Transition) []petri.Transition {
	needs := net.Pre(t)
	if len(needs) == 0 || len(net.Inhibitors(t)) > 0 {
		return nil
	}
	rarest := slices.MinFunc(needs, func(a, b petri.Arc) int { return len(net.Postset(a.Place)) - len(net.Postset(b.Place)) })
	return slices.DeleteFunc(slices.Clone(net.Postset(rarest.Place)), func(rival petri.Transition) bool {
		return slices.ContainsFunc(needs, func(need petri.Arc) bool {
			return !slices.ContainsFunc(net.Pre(rival), func(a petri.Arc) bool { return a.Place == need.Place && a.Weight >= need.Weight })
		})
	})
}

// onEndingRuns returns a formula that says of all runs what the existential
// formula f says of those that reach a dead marking.
func onEndingRuns(pool *logic.Pool, f *logic.Formula) *logic.Formula {
	dead := pool.Predicate(petri.Deadlock{})
	if run := pool.AsRun(f); run != nil {
		return pool.Quantify(logic.Exists, pool.And(run, pool.Finally(logic.Linear, dead)))
	}
	return pool.EndingIn(f, dead)
}
