package plan

import (
	"context"
	"slices"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/tuning"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/stateeq"
)

const (
	// entriesPerEffort converts effort to that of the solver.
	entriesPerEffort = 2
	// followers is the number of walks that try a solution.
	followers = 8
)

// An equation refutes goals by the state equation, and walks along its
// solutions for the others.
type equation struct {
	*view
	ctx    context.Context
	solver *stateeq.Solver
	walker *walker
	// attempts are the goals in the order of their next attempts, which start
	// once enough credit has been saved for them.
	attempts []attempt
	credit   int64
}

type attempt struct {
	goal
	effort int64
}

func newEquation(_ *team, v *view, o ask.Options) worker {
	e := &equation{view: v, ctx: o.Budget.Context(), solver: stateeq.New(v.net.Net), walker: newWalker(v, o, 0)}
	first := firstAttempt(v.net.Net)
	for _, g := range v.goals {
		e.attempts = append(e.attempts, attempt{g, first})
	}
	return e
}

func firstAttempt(n *petri.Net) int64 { return tuning.FirstSlice(size(n)) / 2 }

func (e *equation) close()       {}
func (e *equation) bytes() int64 { return e.solver.Bytes() }

func (e *equation) advance(open []bool, effort int64) (findings []finding, err error) {
	e.attempts = slices.DeleteFunc(e.attempts, func(a attempt) bool { return !open[a.number] })
	e.walker.watch(open)
	for e.credit += effort; len(e.attempts) > 0 && e.attempts[0].effort <= e.credit && e.ctx.Err() == nil; {
		a := e.attempts[0]
		e.attempts = e.attempts[1:]
		outcome := e.solver.Solve(e.ctx, a.predicate, entriesPerEffort*a.effort)
		e.credit -= outcome.Effort / entriesPerEffort
		switch {
		case outcome.Refuted:
			findings = append(findings, e.found(a.goal, ask.No, 0, "state equation"))
			continue
		case outcome.Exhausted && a.effort < tuning.MaxAttempt:
			e.attempts = append(e.attempts, attempt{a.goal, 3 * a.effort})
		}
		for i := 0; i < followers && outcome.Counts != nil && e.walker.left > 0; i++ {
			e.walker.follow(outcome.Counts)
		}
		e.credit, e.walker.effort = e.credit+e.walker.effort, 0
	}
	if len(e.attempts) == 0 {
		err = errSpent
	}
	return append(findings, e.walker.findings...), err
}
