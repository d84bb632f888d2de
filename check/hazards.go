package check

import (
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
	"github.com/petrel/petrel/petri/stateeq"
)

// A hazard is a predicate that must never hold.
type hazard struct {
	when    *packed.Predicate
	culprit func() petri.Remark
	// steps lists the transitions of which it only says that one is enabled.
	steps []petri.Transition
}

func (c *checker) declaredHazards(p Property) []hazard {
	var hazards []hazard
	if c.model.Process != nil {
		for _, h := range c.model.Process.Hazards {
			if h.Property == string(p) {
				hazards = append(hazards, hazard{c.net.Predicate(h.When), func() petri.Remark { return h.Remark }, offendingSteps(h.When)})
			}
		}
	}
	return hazards
}

func offendingSteps(p petri.Predicate) (steps []petri.Transition) {
	switch p := p.(type) {
	case petri.Fireable:
		return []petri.Transition{petri.Transition(p)}
	case petri.Or:
		for _, operand := range p {
			steps = append(steps, offendingSteps(operand)...)
		}
	}
	return steps
}

// takeStep ends a witness of h with the offending step, if there is one.
func (c *checker) takeStep(w *Witness, h hazard) {
	m := c.after(w.Path)
	if i := slices.IndexFunc(h.steps, func(t petri.Transition) bool { return c.net.Enabled(m, t) }); i >= 0 {
		w.Path = append(slices.Clip(w.Path), h.steps[i])
	}
}

// hazards asks for every hazard that the process declares under p.
func (c *checker) hazards(p Property) question { return c.avoid(c.declaredHazards(p), false) }

// safe asks for a second token on a place or, if the process says what safeness
// means for it, for that.
func (c *checker) safe(thorough bool) question {
	hazards := c.declaredHazards(Safe)
	if len(hazards) == 0 && c.model.Language != petri.BPMN {
		for p := range petri.Place(c.net.NumPlaces()) {
			twice := &packed.Predicate{Sum: []petri.Arc{{Place: p, Weight: -1}}, Bound: -2}
			hazards = append(hazards, hazard{twice, func() petri.Remark { return remark(c.placeElement(p), "%v can hold more than one token") }, nil})
		}
	}
	// Each place that stubborn sets have to watch makes them larger.
	if thorough && c.opts.Reduce == Auto && len(hazards) > 0 && len(c.limits(isOverflow)) == 0 {
		solver := stateeq.New(c.model.Net)
		hazards = slices.DeleteFunc(hazards, func(h hazard) bool {
			return solver.Fold(linear.Normal(c.model.Net, unpack(h.when))) == petri.Const(false)
		})
	}
	return c.avoid(hazards, true)
}

// avoid asks that no hazard is reachable. An overflow, which may be the first of
// infinitely many, ends the question. Other hazards are all looked for.
func (c *checker) avoid(hazards []hazard, overflows bool) question {
	return func(q *search.Query) func(*search.Findings) Result {
		first, family := len(q.Goals), 0
		if overflows {
			family = first + 1
		}
		for _, h := range hazards {
			q.Goals = append(q.Goals, search.Goal{Predicate: h.when, Family: family})
		}
		if len(hazards) == 0 {
			return func(*search.Findings) Result {
				return Result{Verdict: Holds, Technique: "the structure of the net", Assumptions: c.withinLimits()}
			}
		}
		overflowed := c.watchOverflow(q)
		return func(f *search.Findings) Result {
			result := Result{Verdict: Violated}
			for i, h := range hazards {
				run := f.Goals[first+i]
				if run == nil {
					continue
				}
				result.Culprits = append(result.Culprits, h.culprit())
				if result.Witness == nil {
					result.Witness = c.witnessTo(h.when, run, f)
					if overflows {
						c.addPump(result.Witness, h.when)
					} else {
						c.takeStep(result.Witness, h)
					}
				}
			}
			if result.Witness == nil {
				return c.holdsUnless(overflowed(f))
			}
			result.Culprits = distinct(result.Culprits)
			return result
		}
	}
}
