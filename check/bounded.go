package check

import (
	"slices"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/plan"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/check/internal/tuning"
	"github.com/petrel/petrel/internal/distinct"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/invariant"
	"github.com/petrel/petrel/petri/stateeq"
)

func (c *checker) bounded() inquiry {
	return inquiry{[]ask.Question{{Kind: ask.Bounded}}, func(answers []ask.Answer) Result {
		result := c.resultOf(answers[0])
		switch result.Verdict {
		case Holds:
			result.Assumptions = c.withinLimits()
		case Violated:
			places, limit := c.unboundedPlaces(result.Witness)
			for _, p := range places {
				result.Culprits = append(result.Culprits, remark(c.placeElement(p), "tokens pile up on %v"))
			}
			result.Culprits = distinct.Of(result.Culprits)
			return c.cut(result, limit)
		}
		return result
	}}
}

// unboundedPlaces returns those that w shows to be so, and then the others.
func (c *checker) unboundedPlaces(w *Witness) (places []petri.Place, limit error) {
	places = plan.Pumped(c.net, (*search.Run)(w))
	var questions []ask.Question
	for i, bound := range stateeq.New(c.model.Net).Bounds(c.Budget.Context()) {
		if p := petri.Place(i); bound == invariant.NoBound && !slices.Contains(places, p) {
			questions = append(questions, ask.Question{Kind: ask.Finite, Sum: []petri.Arc{{Place: p, Weight: 1}}})
		}
	}
	o := c.Options
	if !o.Budget.LimitsStates() {
		o.Budget = o.Budget.Capped(tuning.UnboundedStates)
	}
	answers := plan.All(c.net, questions, o)
	for i, a := range answers {
		if a.Verdict == ask.No {
			places = append(places, questions[i].Sum[0].Place)
		}
	}
	return places, limitOf(answers)
}
