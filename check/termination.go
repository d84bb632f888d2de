package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/petrel/petrel/internal/check/packed"
	"github.com/petrel/petrel/internal/check/search"
	"github.com/petrel/petrel/petri"
)

// terminates asks that a terminal marking can always be reached, and that each
// is an end of the process or is held up by an instance bound.
func (c *checker) terminates(q *search.Query) func(*search.Findings) Result {
	process := c.model.Process
	ended, atLimit := c.net.Predicate(process.Ended), c.atLimit()
	bad := func(m petri.Marking) bool { return !ended.Holds(m) && !atLimit.Holds(m) }
	q.Bad, q.Livelock, q.Classify = bad, true, c.classifier()
	if len(process.Limits) > 0 {
		q.Excuse = atLimit
	}
	return func(f *search.Findings) Result {
		switch {
		case f.Stuck != nil:
			return c.stuck(f, bad)
		case f.Err != nil:
			return c.unknown(f.Err)
		}
		return Result{Verdict: Holds, Endings: c.endings(f.Classes), Assumptions: append(c.loopsExit(), c.withinLimits()...)}
	}
}

func (c *checker) deadlockFree(q *search.Query) func(*search.Findings) Result {
	atLimit := c.atLimit()
	bad := func(m petri.Marking) bool { return !atLimit.Holds(m) }
	q.Bad = bad
	return func(f *search.Findings) Result {
		switch {
		case f.Stuck != nil:
			return c.stuck(f, bad)
		case f.Err != nil:
			return c.unknown(f.Err)
		}
		return Result{Verdict: Holds, Assumptions: c.withinLimits()}
	}
}

// stuck explains a run into a bad terminal marking or a livelock.
func (c *checker) stuck(f *search.Findings, bad func(petri.Marking) bool) Result {
	result := Result{Verdict: Violated, Witness: &Witness{Path: f.Stuck.Path, Cycle: f.Stuck.Cycle}}
	if len(f.Stuck.Cycle) > 0 {
		result.Assumptions = c.withinLimits() // one more instance might break the cycle
	} else if path, ok := search.ShortestToTerminal(c.shortening(f), c.net, bad); ok {
		result.Witness.Path = path
	}
	if c.model.Process == nil {
		return result
	}
	m := c.after(result.Witness.Path)
	for _, loop := range c.model.Process.Loops {
		if slices.ContainsFunc(f.Stuck.Cycle, func(t petri.Transition) bool { return c.net.TransitionOrigin(t).Element == loop.Element }) {
			result.Culprits = append(result.Culprits, remark(loop.Element, "%v repeats for ever"))
		}
	}
	for _, wait := range c.model.Process.Waits {
		if wait.When.Holds(c.model.Net, m) && !slices.Contains(result.Culprits, wait.Remark) {
			result.Culprits = append(result.Culprits, wait.Remark)
		}
	}
	return result
}

// remark returns a remark whose text names e where format has its verb.
func remark(e *petri.Element, format string) petri.Remark {
	return petri.Remark{Element: e, Text: fmt.Sprintf(format, e)}
}

func (c *checker) limits() []petri.Limit {
	if c.model.Process == nil {
		return nil
	}
	return c.model.Process.Limits
}

// atLimit holds where the process has run into an instance bound.
func (c *checker) atLimit() *packed.Predicate {
	var reached petri.Or
	for _, limit := range c.limits() {
		reached = append(reached, limit.Reached)
	}
	return c.net.Predicate(reached)
}

func (c *checker) withinLimits() []petri.Remark { return withinBounds(c.limits()) }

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

func (c *checker) loopsExit() []petri.Remark {
	var remarks []petri.Remark
	for _, loop := range c.model.Process.Loops {
		remarks = append(remarks, remark(loop.Element, "%v does not repeat for ever"))
	}
	return distinct(remarks)
}

// distinct drops the repetitions that the copies of one element cause.
func distinct(remarks []petri.Remark) []petri.Remark {
	seen := map[petri.Remark]bool{}
	return slices.DeleteFunc(remarks, func(r petri.Remark) bool {
		repeated := seen[r]
		seen[r] = true
		return repeated
	})
}

// notEnded is the class of a terminal marking that is no end of a process.
const notEnded = "-"

// classifier returns a function that gives ended markings the same class if
// they have the same outcomes. The class lists their positions as runes.
func (c *checker) classifier() func(petri.Marking) string {
	if c.model.Process == nil {
		return func(petri.Marking) string { return notEnded }
	}
	ended := c.net.Predicate(c.model.Process.Ended)
	var outcomes []*packed.Predicate
	var first []rune // the position of the first outcome with the same remark
	positions := map[petri.Remark]rune{}
	for i, outcome := range c.model.Process.Outcomes {
		if _, seen := positions[outcome.Remark]; !seen {
			positions[outcome.Remark] = firstOutcome + rune(i)
		}
		outcomes, first = append(outcomes, c.net.Predicate(outcome.When)), append(first, positions[outcome.Remark])
	}
	return func(m petri.Marking) string {
		if !ended.Holds(m) {
			return notEnded
		}
		var class []rune
		for i, outcome := range outcomes {
			if outcome.Holds(m) {
				class = append(class, first[i])
			}
		}
		slices.Sort(class)
		return string(slices.Compact(class))
	}
}

// firstOutcome starts a run of a million valid runes.
const firstOutcome = 0xe000

// endings turns the classes of terminal markings into groups, in the order of their outcomes.
func (c *checker) endings(classes map[string]int64) []Ending {
	var endings []Ending
	for _, class := range slices.Sorted(maps.Keys(classes)) {
		if class == notEnded {
			continue
		}
		ending := Ending{States: classes[class]}
		for _, position := range class {
			ending.Outcomes = append(ending.Outcomes, c.model.Process.Outcomes[position-firstOutcome].Remark)
		}
		endings = append(endings, ending)
	}
	return endings
}
