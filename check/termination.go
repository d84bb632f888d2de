package check

import (
	"fmt"
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/reduce"
)

// terminates asks that a terminal marking can always be reached, and that each
// is an end of the process. What a limit holds up is no violation, but neither
// does it prove anything.
func (c *checker) terminates(q *search.Query) func(*search.Findings) Result {
	process := c.model.Process
	bad, overflowed := c.isStuck(), c.watchOverflow(q)
	q.Bad, q.Livelock, q.Classify = bad, true, c.classifier()
	if len(process.Limits) > 0 {
		q.Excuse = &search.Excuse{Throughout: c.atLimit(anyLimit), Somewhere: c.atLimit(isOverflow)}
	}
	return func(f *search.Findings) Result {
		if f.Stuck != nil {
			return c.stuck(f, bad)
		}
		if err := overflowed(f); err != nil {
			return c.unknown(err)
		}
		if f.Excused || f.Classes[notEnded] > 0 {
			reason := "the process can get stuck, but only where it has run into the bound on instances"
			return Result{Verdict: Unknown, Reason: reason, Assumptions: c.withinLimits()}
		}
		return Result{Verdict: Holds, Endings: c.endings(f.Classes), Assumptions: append(c.loopsExit(), c.withinLimits()...)}
	}
}

// isStuck returns the test for a terminal marking that violates termination.
func (c *checker) isStuck() func(petri.Marking) bool {
	ended, atLimit := c.net.Predicate(c.model.Process.Ended), c.atLimit(anyLimit)
	return func(m petri.Marking) bool { return !ended.Holds(m) && !atLimit.Holds(m) }
}

// terminatesReduced decides termination on a structurally reduced net, which has
// the same ways to end but may have fewer terminal states for each.
func (c *checker) terminatesReduced() Result {
	original := c.model.Process
	process := &petri.Process{
		Ended: original.Ended, Loops: original.Loops,
		Outcomes: slices.Clone(original.Outcomes), Limits: slices.Clone(original.Limits),
	}
	fields := []*petri.Predicate{&process.Ended}
	for i := range process.Outcomes {
		fields = append(fields, &process.Outcomes[i].When)
	}
	for i := range process.Limits {
		fields = append(fields, &process.Limits[i].Reached)
	}
	var predicates []petri.Predicate
	for _, field := range fields {
		predicates = append(predicates, *field)
	}
	reduction := reduce.Net(c.budget.Context(), c.model.Net, reduce.Deadlocks, predicates)
	for i, field := range fields {
		*field = reduction.Predicates[i]
	}
	small := &checker{model: &petri.Model{Net: reduction.Net, Language: c.model.Language, Process: process}, net: packed.Compile(reduction.Net), opts: c.opts, budget: c.budget}

	var query search.Query
	read := small.terminates(&query)
	f, technique := small.depthFirst(c.budget, query)
	var result Result
	if f.Stuck != nil {
		f.Stuck.Path, f.Stuck.Cycle = reduction.Lasso(f.Stuck.Path, f.Stuck.Cycle)
		result = c.stuck(f, c.isStuck())
	} else {
		result = read(f)
	}
	result.Technique, result.States = "structural reduction, "+technique, f.States
	return result
}

func (c *checker) deadlockFree(q *search.Query) func(*search.Findings) Result {
	atLimit, overflowed := c.atLimit(anyLimit), c.watchOverflow(q)
	bad := func(m petri.Marking) bool { return !atLimit.Holds(m) }
	q.Bad = bad
	return func(f *search.Findings) Result {
		if f.Stuck != nil {
			return c.stuck(f, bad)
		}
		return c.holdsUnless(overflowed(f))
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
