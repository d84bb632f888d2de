package check

import (
	"slices"

	"github.com/petrel/petrel/check/internal/reach"
	"github.com/petrel/petrel/petri"
)

func (c *checker) bounded() Result {
	result := c.resultOf(reach.Bounded(c.budget.Context(), c.model.Net, c.reachOptions()))
	switch result.Verdict {
	case Holds:
		result.Assumptions = c.withinLimits()
	case Violated:
		for _, p := range c.pumped(result.Witness) {
			result.Culprits = append(result.Culprits, remark(c.placeElement(p), "tokens pile up on %v"))
		}
		result.Culprits = distinct(result.Culprits)
	}
	return result
}

// pumped returns the places that the cycle of w adds tokens to.
func (c *checker) pumped(w *Witness) []petri.Place {
	before, after := c.after(w.Path), c.after(slices.Concat(w.Path, w.Cycle))
	var places []petri.Place
	for p := range after {
		if after[p] > before[p] {
			places = append(places, petri.Place(p))
		}
	}
	return places
}
