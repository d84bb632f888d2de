package check

import (
	"fmt"
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/petri"
)

func anyLimit(petri.Limit) bool      { return true }
func isOverflow(l petri.Limit) bool  { return l.Overflow }
func isInstances(l petri.Limit) bool { return !l.Overflow }

// limits returns the limits of the process that are of a kind.
func (c *checker) limits(kind func(petri.Limit) bool) []petri.Limit {
	if c.model.Process == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.model.Process.Limits), func(l petri.Limit) bool { return !kind(l) })
}

// atLimit holds where the process has run into a limit of a kind.
func (c *checker) atLimit(kind func(petri.Limit) bool) *packed.Predicate {
	var reached petri.Or
	for _, limit := range c.limits(kind) {
		reached = append(reached, limit.Reached)
	}
	return c.net.Predicate(reached)
}

// withinLimits returns the assumptions of a verdict about all runs.
func (c *checker) withinLimits() []petri.Remark { return withinBounds(c.limits(isInstances)) }

func withinBounds(limits []petri.Limit) []petri.Remark {
	var remarks []petri.Remark
	for _, limit := range limits {
		format := fmt.Sprintf("%%v has at most %d instances", limit.Instances)
		if limit.Instances == 1 {
			format = "%v has at most 1 instance"
		}
		remarks = append(remarks, remark(limit.Element, format))
	}
	return distinct(remarks)
}

// watchOverflow makes a query look out for the limits on tokens. The function
// that it returns says why findings do not cover all runs, or returns nil.
func (c *checker) watchOverflow(q *search.Query) func(*search.Findings) error {
	limits, first := c.limits(isOverflow), len(q.Goals)
	for _, limit := range limits {
		q.Goals = append(q.Goals, search.Goal{Predicate: c.net.Predicate(limit.Reached), Family: first + 1})
	}
	return func(f *search.Findings) error {
		for i, limit := range limits {
			if f.Goals[first+i] != nil {
				return fmt.Errorf("tokens pile up on %v, and runs with more than %d there were not searched", limit.Element, limit.Instances)
			}
		}
		return f.Err
	}
}

// holdsUnless returns the result of a search that found no violation.
func (c *checker) holdsUnless(err error) Result {
	if err != nil {
		return c.unknown(err)
	}
	return Result{Verdict: Holds, Assumptions: c.withinLimits()}
}

// doubtLimits doubts that activities are dead if a limit can be reached, which might
// be what keeps them from starting. If dead ones are likely, q looks out for the
// limits, which makes its stubborn sets larger but spares a second search.
func (c *checker) doubtLimits(q *search.Query, likely bool) doubt {
	if len(c.limits(anyLimit)) == 0 {
		return nil
	}
	goal, position := search.Goal{Predicate: c.atLimit(anyLimit)}, 0
	if likely {
		position, q.Goals = len(q.Goals), append(q.Goals, goal)
	}
	return func(f *search.Findings, unseen []petri.Remark) error {
		if !likely {
			f, _ = c.explore(c.budget, search.Query{Goals: []search.Goal{goal}})
		}
		if f.Goals[position] == nil {
			return f.Err
		}
		who := unseen[0].Element.String()
		if len(unseen) > 1 {
			who += fmt.Sprintf(" and %d more", len(unseen)-1)
		}
		return fmt.Errorf("%s cannot start within the bound on instances, which the process reaches", who)
	}
}
