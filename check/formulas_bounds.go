package check

import (
	"fmt"
	"slices"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/plan"
	"github.com/petrel/petrel/ltl/bind"
	"github.com/petrel/petrel/ltl/logic"
	"github.com/petrel/petrel/petri"
)

// withOmega corrects a result that took every comparison with oo to be about a
// finite number. LoLA reads oo in the coverability graph, where an unbounded
// term can equal it.
func (g *formulaGroup) withOmega(q *bind.Query, result Result, bounds []Result) Result {
	i := slices.IndexFunc(bounds, func(bound Result) bool { return bound.Verdict != Holds })
	switch {
	case i < 0 || result.Verdict == Unknown:
		return result
	case q.AsksReachability && !q.Formula.IsConstant() && isShownByRun(q, result):
		return result
	case bounds[i].Verdict == Unknown:
		return bounds[i]
	case !q.AsksBoundedness:
		return Result{Verdict: Unknown, Reason: "the formula compares an unbounded term with oo, which is only decided in AG term < oo"}
	case result.Verdict == Violated:
		return Result{Verdict: Holds, Technique: bounds[i].Technique, States: bounds[i].States}
	}
	return bounds[i]
}

// isShownByRun reports whether the witness alone proves the verdict, whatever
// other runs there are.
func isShownByRun(q *bind.Query, result Result) bool {
	f := q.Formula
	if f == nil || result.Witness == nil {
		return false
	}
	if result.Verdict == Violated {
		f = f.Not()
	}
	return q.Pool.AsRun(f) != nil
}

// reachedLimits returns the instance bounds that a run may run into.
func (c *checker) reachedLimits() []petri.Limit {
	limits := c.model.Process.Limits
	goals := make([]petri.Predicate, len(limits))
	for i, limit := range limits {
		goals[i] = limit.Reached
	}
	var reached []petri.Limit
	for i, a := range plan.Reach(c.net, ask.NoRun, c.Options, goals...) {
		if a.Verdict != ask.No {
			reached = append(reached, limits[i])
		}
	}
	return reached
}

// qualify tells the verdicts on a process what they owe to its instance bounds
// and to fairness.
//
// A run that is stuck at a bound would go on in the real process, so it must not
// count against a formula. A violation stands if it remains one when such runs
// are taken to meet all that is expected of their future.
func (g *formulaGroup) qualify(results []Result) {
	stuck := petri.And{petri.Deadlock{}, bind.AtLimit(g.model)}
	doubtful := make([]*logic.Formula, len(results))
	for i, q := range g.queries {
		if results[i].Verdict == Violated && q.Formula != nil && g.dependsOnLimits(q, results[i]) {
			if weakened := q.Pool.Weakened(q.Formula, q.Pool.Predicate(stuck)); weakened != q.Formula {
				doubtful[i] = weakened
			}
		}
	}
	seconds, _ := g.ask(doubtful, false)
	for i, second := range seconds {
		switch second.Verdict {
		case Holds:
			results[i] = Result{Verdict: Unknown, States: second.States,
				Reason: "the formula fails only on account of runs that stop at an instance bound; try more instances"}
		case Violated, Unknown:
			results[i] = second
		}
	}
	for i, q := range g.queries {
		r := &results[i]
		if r.Verdict != Unknown && g.dependsOnLimits(q, *r) {
			r.Assumptions = withinBounds(g.reached())
			if k := slices.IndexFunc(g.reached(), func(l petri.Limit) bool { return l.Overflow }); k >= 0 {
				*r = Result{Verdict: Unknown, States: r.States,
					Reason: fmt.Sprintf("tokens may pile up in %v, where the net keeps only some", g.reached()[k].Element)}
			}
		}
		if g.fair && r.Verdict == Holds && q.Formula != nil && !isShownByRun(q, *r) && q.Formula.DependsOnFairness() {
			r.Assumptions = append(r.Assumptions, g.assumedExits()...)
		}
	}
}

// dependsOnLimits reports whether more instances might change a verdict.
func (g *formulaGroup) dependsOnLimits(q *bind.Query, result Result) bool {
	switch {
	case len(g.model.Process.Limits) == 0:
		return false
	case isShownByRun(q, result) && !bind.AtLimit(g.model).Holds(g.model.Net, g.after(result.Witness.Path)):
		return false
	}
	return len(g.reached()) > 0
}
