package plan

import (
	"context"
	"reflect"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/tuning"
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
	*view
	// The next pass takes effort, and starts once so much credit has been saved.
	effort, credit int64
}

func newSimplifier(_ *team, v *view, o ask.Options) worker {
	return &simplifier{view: v, ctx: o.Budget.Context(), solver: stateeq.New(v.net.Net), goal: v.goals[0], effort: 4 * firstAttempt(v.net.Net)}
}

func (s *simplifier) close()       {}
func (s *simplifier) bytes() int64 { return s.solver.Bytes() }

func (s *simplifier) advance(_ []bool, effort int64) (findings []finding, err error) {
	if s.goal.needsDeadlock() { // Its other atoms are only looked at in dead markings.
		return nil, errSpent
	}
	if s.credit += effort; s.credit < s.effort {
		return nil, nil
	}
	simpler, final := s.solver.Simplify(s.ctx, s.goal.predicate, entriesPerEffort*s.effort)
	if simpler == petri.Const(false) {
		return []finding{s.found(s.goal, ask.No, 0, "state equation")}, errSpent
	}
	if !reflect.DeepEqual(simpler, s.goal.predicate) {
		findings = []finding{{goal: s.goal.number, simpler: simpler}}
	}
	s.goal.predicate, s.credit, s.effort = simpler, s.credit-s.effort, 2*s.effort
	if final || s.effort > tuning.MaxAttempt {
		err = errSpent
	}
	return findings, err
}
