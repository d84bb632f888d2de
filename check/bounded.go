package check

import (
	"slices"

	"github.com/petrel/petrel/internal/check/reach"
	"github.com/petrel/petrel/petri"
)

func (c *checker) bounded() Result {
	result := c.resultOf(reach.Bounded(c.budget.Context(), c.model.Net, c.reachOptions()))
	switch result.Verdict {
	case Holds:
		result.Assumptions = c.withinLimits()
	case Violated:
		result.Culprits = c.pumped(result.Witness)
	}
	return result
}

// pumped names the places that the cycle of w adds tokens to.
func (c *checker) pumped(w *Witness) []petri.Remark {
	before, after := c.after(w.Path), c.after(slices.Concat(w.Path, w.Cycle))
	var culprits []petri.Remark
	for p := range after {
		if after[p] > before[p] {
			culprits = append(culprits, remark(c.placeElement(petri.Place(p)), "tokens pile up on %v"))
		}
	}
	return distinct(culprits)
}
