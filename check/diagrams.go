package check

import (
	"maps"
	"slices"

	"github.com/petrel/petrel/check/internal/interrupt"
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/symbolic"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

const (
	// Diagrams may store so many entries, plus some for each transition. Those that need
	// more have rarely escaped the product of the branches.
	diagramEntries       = 5_000_000
	entriesPerTransition = 500
	// largeNet is the number of transitions from which even a short search is too slow to come before the split.
	largeNet = 2_000
)

// stopsMuch reports whether a fault can stop a large part of the net.
func (c *checker) stopsMuch() bool {
	_, readers := interrupt.MostRead(c.net.Net)
	return 8*readers > c.net.NumTransitions()
}

func (c *checker) diagramBudget() *budget.Budget {
	return c.budget.Capped(diagramEntries + entriesPerTransition*int64(c.net.NumTransitions()))
}

// byDiagrams returns exact results for all properties, or none.
func (c *checker) byDiagrams(properties []Property) map[Property]Result {
	q := c.query(properties, quick)
	f, err := symbolic.Explore(c.diagramBudget(), c.net, q.Query)
	if err != nil {
		return nil
	}
	results := map[Property]Result{}
	for _, p := range properties {
		results[p] = q.read(p, f, "decision diagrams")
	}
	return results
}

// bySplit divides the runs at the fault that stops most. It leaves out the properties that stay in doubt.
func (c *checker) bySplit(properties []Property) map[Property]Result {
	properties = slices.DeleteFunc(slices.Clone(properties), func(p Property) bool { return p == DeadlockFree })
	if len(properties) == 0 {
		return nil
	}
	q := c.query(properties, quick)
	f := interrupt.Explore(interrupt.Budgets{Search: c.sharedBudget(), Diagrams: c.diagramBudget()}, c.net, q.Query, c.observedAtEnd())
	if f == nil {
		return nil
	}
	doubted := map[Property]bool{Terminates: f.DoubtsEnds()}
	for g, p := range q.goalsFor {
		doubted[p] = doubted[p] || f.DoubtsGoal(g)
	}
	for g, p := range q.groupsFor {
		doubted[p] = doubted[p] || f.DoubtsGroup(g)
	}
	results := map[Property]Result{}
	for _, p := range properties {
		if !doubted[p] {
			results[p] = q.read(p, &f.Findings, "stubborn sets up to a fault, decision diagrams after it")
		}
	}
	maps.DeleteFunc(results, func(_ Property, r Result) bool { return r.Verdict == Unknown })
	return results
}

// observedAtEnd marks the places by which terminal markings are judged and grouped.
func (c *checker) observedAtEnd() []bool {
	observed, process := make([]bool, c.net.NumPlaces()), c.model.Process
	predicates := []*packed.Predicate{c.net.Predicate(process.Ended), c.atLimit(anyLimit)}
	for _, outcome := range process.Outcomes {
		predicates = append(predicates, c.net.Predicate(outcome.When))
	}
	for _, p := range predicates {
		p.Terms(func(term petri.Arc) { observed[term.Place] = true })
	}
	return observed
}
