package reach

import (
	"github.com/petrel/petrel/check/internal/packed"
	explore "github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

const (
	// diveCost is the effort that a dive is charged for a state.
	diveCost = 100
	// maxDive limits the states of a dive, beyond some for each transition. It
	// cannot be paused, and holds up its round.
	maxDive           = 500_000
	divePerTransition = 2
)

// A diver runs ever larger depth-first searches with stubborn sets that ignore
// no transition. Unlike sets directed at the goals, those stay small however
// many goals there are, which suits questions about every node of a net.
type diver struct {
	*view
	Options
	// The next dive stores so many states, once the credit for them is saved.
	states, credit int64
}

func newDiver(v *view, o Options) *diver { return &diver{view: v, Options: o, states: 1000} }

func (d *diver) close() {}

func (d *diver) advance(open []bool, effort int64) (findings []finding, err error) {
	limit := d.states + divePerTransition*int64(d.net.NumTransitions())
	if d.credit += effort; d.credit < diveCost*limit {
		return nil, nil
	}
	d.credit, d.states = d.credit-diveCost*limit, 4*d.states

	query := explore.Query{SkipPaths: d.SkipPaths}
	var goals []goal
	for _, g := range d.goals {
		if !open[g.number] || g.needsDeadlock() {
			continue
		}
		// Each alternative of a goal is watched by itself.
		goals = append(goals, g)
		alternatives := []packed.Predicate{*d.net.Predicate(g.predicate)}
		if alternatives[0].Operator == packed.Any {
			alternatives = alternatives[0].Operands
		}
		for i := range alternatives {
			query.Goals = append(query.Goals, explore.Goal{Predicate: &alternatives[i], Family: len(goals)})
		}
	}
	found := explore.Explore(d.Budget.Capped(limit), d.net, query, explore.Method{Stubborn: true})
	runs := make([]*explore.Run, len(goals))
	for i, run := range found.Goals {
		if run != nil {
			runs[query.Goals[i].Family-1] = run
		}
	}
	for i, run := range runs {
		answer := Answer{Verdict: No, Technique: d.name("depth-first search, stubborn sets"), States: found.States}
		if run != nil {
			answer.Verdict, answer.Path = Yes, d.witness(run.Path)
		}
		if run != nil || found.Err == nil {
			findings = append(findings, finding{goals[i].number, answer})
		}
	}
	if !budget.IsExceeded(found.Err, budget.States) || d.states > maxDive || limit >= d.Budget.MaxStates() {
		err = errSpent
	}
	return findings, err
}

func (d *diver) witness(path []petri.Transition) []petri.Transition {
	if d.SkipPaths {
		return nil
	}
	return d.lift(path)
}
