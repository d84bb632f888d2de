package check

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/petrel/petrel/check/internal/temporal"
	"github.com/petrel/petrel/ltl"
	"github.com/petrel/petrel/ltl/bind"
	"github.com/petrel/petrel/ltl/logic"
	"github.com/petrel/petrel/ltl/syntax"
	"github.com/petrel/petrel/petri"
)

// Formulas decides temporal formulas on m, and returns their results in the same
// order. Reaching a limit is no error but makes verdicts unknown. It is an error
// if a formula uses a name that m does not have or is neither LTL nor CTL, and
// to ask for a reduction that is not sound for a formula.
func Formulas(ctx context.Context, m *petri.Model, formulas []*ltl.Formula, opts Options) ([]Result, error) {
	groups, err := bindFormulas(m, formulas, opts)
	if err != nil {
		return nil, err
	}
	c := newChecker(ctx, m, opts)
	results := make([]Result, len(formulas))
	reached := sync.OnceValue(c.reachedLimits)
	// Many groups run at once however few the threads, lest one use up the time of all.
	const atOnce = 16
	var running sync.WaitGroup
	slots := make(chan struct{}, max(atOnce, c.opts.Threads))
	for _, g := range groups {
		g.checker, g.options, g.reached = c, c.reachOptions(), reached
		g.options.Threads = max(1, c.opts.Threads/len(groups))
		slots <- struct{}{}
		running.Go(func() {
			defer func() { g.observed = nil; <-slots }()
			for i, result := range g.decide() {
				result.Name = g.queries[i].Name
				results[g.indices[i]] = result
			}
		})
	}
	running.Wait()
	for _, result := range results {
		if result.Witness != nil {
			if err := c.validate(result.Witness); err != nil {
				return nil, fmt.Errorf("internal error: the witness for %s %w", result.Name, err)
			}
		}
	}
	return results, nil
}

// A formulaGroup holds the formulas that need the same observers, and so can
// share their work. An observer that a formula does not need would only add states.
type formulaGroup struct {
	*checker
	binder   *bind.Binder
	observed *bind.Observed
	queries  []*bind.Query
	// indices has the position of each query among all formulas.
	indices []int
	options temporal.Options
	reached func() []petri.Limit
}

func bindFormulas(m *petri.Model, formulas []*ltl.Formula, opts Options) ([]*formulaGroup, error) {
	scope := bind.NewScope(m)
	var groups []*formulaGroup
	byObservers := map[string]*formulaGroup{}
	for i, f := range formulas {
		binder := scope.NewBinder()
		q, err := binder.Bind((*syntax.Formula)(f))
		if err != nil {
			return nil, err
		}
		sound := Stubborn | Structural
		if q.Formula == nil || temporal.IsReachability(q.Formula) {
			sound |= Symmetry
		}
		if err := opts.Reduce.within(sound, "the formula "+syntax.Abbreviate(q.Name)); err != nil {
			return nil, err
		}
		g := byObservers[binder.Key()]
		if g == nil {
			g = &formulaGroup{binder: binder}
			groups, byObservers[binder.Key()] = append(groups, g), g
		}
		g.queries, g.indices = append(g.queries, q), append(g.indices, i)
	}
	return groups, nil
}

func (g *formulaGroup) decide() []Result {
	g.observed = g.binder.Observed(g.opts.Fair)
	formulas := make([]*logic.Formula, len(g.queries))
	for i, q := range g.queries {
		if q.Formula != nil {
			q.Formula = g.observed.Formula(q)
		}
		if q.Formula != nil && g.model.Process != nil {
			q.Formula = q.Pool.WhenDead(q.Formula, q.Pool.Predicate(g.model.Process.Ended))
		}
		formulas[i] = q.Formula
	}
	var bounds [][]Result
	var bounding sync.WaitGroup
	bounding.Go(func() { bounds = g.bounds() })
	results := g.ask(formulas)
	bounding.Wait()
	for i, q := range g.queries {
		if q.Formula == nil {
			results[i] = bounds[i][0]
		} else {
			results[i] = g.withOmega(q, results[i], bounds[i])
		}
	}
	if g.model.Process != nil {
		g.qualify(results)
	}
	return results
}

// ask returns a result for each formula that is not nil.
func (g *formulaGroup) ask(formulas []*logic.Formula) []Result {
	var positions []int
	for i, f := range formulas {
		if f != nil {
			positions = append(positions, i)
		}
	}
	asked := slices.DeleteFunc(slices.Clone(formulas), func(f *logic.Formula) bool { return f == nil })
	results := make([]Result, len(formulas))
	temporal.Decide(g.observed.Net, asked, g.options, func(i int, a temporal.Answer) {
		result := Result{Verdict: Violated}
		switch {
		case a.Err != nil:
			result = g.unknown(a.Err)
		case a.Holds:
			result.Verdict = Holds
		}
		if result.States = a.States; a.Err == nil {
			result.Technique = a.Technique
		}
		if a.Run != nil {
			result.Witness = &Witness{g.original(a.Run.Path), g.original(a.Run.Cycle)}
		}
		if a.Run != nil && !a.Holds {
			result.Culprits = g.observed.Describe(g.queries[positions[i]], a.Run.After(g.observed.Net), len(a.Run.Cycle) > 0)
		}
		results[positions[i]] = result
	})
	return results
}

// original takes the observers out of a run.
func (g *formulaGroup) original(run []petri.Transition) []petri.Transition {
	run = slices.Clone(run)
	for i, t := range run {
		run[i] = g.observed.Original[t]
	}
	return run
}
