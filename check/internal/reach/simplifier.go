package reach

import (
	"context"
	"reflect"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/stateeq"
)

// A simplifier replaces the parts of a goal that the state equation proves
// constant. That decides little by itself, but the other techniques then have
// fewer places to watch, and so smaller nets and stubborn sets.
type simplifier struct {
	ctx    context.Context
	solver *stateeq.Solver
	goal   goal
	// changed is set when the goal has become simpler.
	changed bool
	// The next pass takes effort, and starts once so much credit has been saved.
	effort, credit int64
}

func newSimplifier(ctx context.Context, n *petri.Net, g goal) *simplifier {
	return &simplifier{ctx: ctx, solver: stateeq.New(n), goal: g, effort: 4 * firstAttempt(n)}
}

func (s *simplifier) close() { s.solver = nil }

func (s *simplifier) advance(_ []bool, effort int64) ([]finding, error) {
	if s.credit += effort; s.credit < s.effort {
		return nil, nil
	}
	simpler, final := s.solver.Simplify(s.ctx, s.goal.predicate, entriesPerEffort*s.effort)
	if simpler == petri.Const(false) {
		return []finding{{s.goal.number, Answer{Verdict: No, Technique: "state equation"}}}, errSpent
	}
	s.changed = s.changed || !reflect.DeepEqual(simpler, s.goal.predicate)
	s.goal.predicate, s.credit, s.effort = simpler, s.credit-s.effort, 2*s.effort
	if final || s.effort > maxAttempt {
		return nil, errSpent
	}
	return nil, nil
}
