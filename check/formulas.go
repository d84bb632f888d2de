package check

import (
	"context"
	"slices"
	"sync"

	"github.com/sourcegraph/conc/pool"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/plan"
	"github.com/petrel/petrel/ltl"
	"github.com/petrel/petrel/ltl/bind"
	"github.com/petrel/petrel/ltl/logic"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
)

// Formulas decides temporal formulas on m, and returns their results in the same
// order. Reaching a limit is no error but makes verdicts unknown. It is an error
// if a formula uses a name that m does not have or is neither LTL nor CTL, and
// to ask for a reduction that is not sound for a formula. A panic in any goroutine
// of the check reaches the caller.
func Formulas(ctx context.Context, m *petri.Model, formulas []*ltl.Formula, opts Options) ([]Result, error) {
	groups, err := bindFormulas(m, formulas, opts)
	if err != nil {
		return nil, err
	}
	c := newChecker(ctx, m, opts)
	results := make([]Result, len(formulas))
	reached := sync.OnceValue(c.reachedLimits)
	escapable := sync.OnceValue(c.escapable)
	// Many groups run at once however few the threads, lest one use up the time of all.
	const atOnce = 16
	running := pool.New().WithMaxGoroutines(max(atOnce, c.Threads))
	for _, g := range groups {
		own := *c
		own.Threads = max(1, c.Threads/len(groups))
		g.checker, g.fair, g.reached, g.escapable = &own, opts.Fair, reached, escapable
		running.Go(func() {
			for i, result := range g.decide() {
				result.Name = g.queries[i].Name
				results[g.indices[i]] = result
			}
			g.observed = nil
		})
	}
	running.Wait()
	return c.conclude(results)
}

// A formulaGroup holds the formulas that need the same observers, and so can
// share their work. An observer that a formula does not need would only add states.
type formulaGroup struct {
	*checker
	binder   *bind.Binder
	observed *bind.Observed
	queries  []*bind.Query
	// indices has the position of each query among all formulas.
	indices   []int
	fair      bool
	reached   func() []petri.Limit
	escapable func() []petri.Loop
}

func bindFormulas(m *petri.Model, formulas []*ltl.Formula, opts Options) ([]*formulaGroup, error) {
	scope := bind.NewScope(m)
	var groups []*formulaGroup
	byObservers := map[string]*formulaGroup{}
	for i, f := range formulas {
		binder := scope.NewBinder()
		q, err := binder.Bind(f)
		if err != nil {
			return nil, err
		}
		sound := Stubborn | Structural
		if q.Formula == nil || plan.IsReachability(q.Formula) {
			sound |= Symmetry
		}
		if err := opts.Reduce.within(sound, "the formula "+ltl.Abbreviate(q.Name)); err != nil {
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
	g.observed = g.binder.Observed(g.fair)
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
	loops := g.loops(true)
	if g.fair && slices.ContainsFunc(formulas, func(f *logic.Formula) bool { return f != nil && f.DependsOnFairness() }) {
		// Fairness to the exits is not enough where data have to change before one is enabled.
		loops = append(loops, g.escapable()...)
	}
	for _, p := range exiting(loops) {
		g.Pairs = append(g.Pairs, ask.Pair{Requests: g.observed.Copies(p.Requests), Responses: g.observed.Copies(p.Responses)})
	}
	results, bounds := g.ask(formulas, true)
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

// ask returns a result for each formula that is not nil. With bounds, it also returns for
// each query those that it needs: that of MAX, or those of the terms that it compares with oo.
func (g *formulaGroup) ask(formulas []*logic.Formula, withBounds bool) (results []Result, bounds [][]Result) {
	results, bounds = make([]Result, len(formulas)), make([][]Result, len(formulas))
	var questions []ask.Question
	var readers []func(ask.Answer)
	for i, q := range g.queries {
		if formulas[i] != nil {
			questions = append(questions, ask.Question{Kind: ask.Formula, Formula: formulas[i]})
			readers = append(readers, func(a ask.Answer) { results[i] = g.valueOf(q, a) })
		}
		terms := q.Omega
		if q.Formula == nil {
			terms = []bind.Term{q.Max}
		}
		for k := 0; withBounds && k < len(terms); k++ {
			questions = append(questions, ask.Question{Kind: ask.Maximum, Sum: terms[k].Sum})
			readers = append(readers, func(a ask.Answer) { bounds[i] = append(bounds[i], g.boundOf(terms[k], a)) })
		}
	}
	for k, a := range plan.All(packed.Compile(g.observed.Net), questions, g.Options) {
		readers[k](a)
	}
	return results, bounds
}

// resultOf words an answer on the net with the observers.
func (g *formulaGroup) resultOf(a ask.Answer) Result {
	result := g.checker.resultOf(a)
	if result.States = a.States; a.Verdict != ask.Unknown {
		result.Technique = a.Techniques.String()
	}
	if a.Run != nil {
		result.Witness = &Witness{g.original(a.Run.Path), g.original(a.Run.Cycle)}
	}
	return result
}

func (g *formulaGroup) valueOf(q *bind.Query, a ask.Answer) Result {
	result, n := g.resultOf(a), g.observed.Net
	if a.Run != nil && a.Verdict == ask.No {
		result.Culprits = g.observed.Describe(q, linear.Replay(n, n.Initial(), a.Run.Path...), len(a.Run.Cycle) > 0)
	}
	return result
}

// boundOf returns the greatest value of a term. A term without one is violated.
func (g *formulaGroup) boundOf(term bind.Term, a ask.Answer) Result {
	result := g.resultOf(a)
	switch a.Verdict {
	case ask.Yes:
		result.Value = new(a.Value + term.Constant)
	case ask.No:
		if proved := exiting(g.loops(true)); proved != nil && (result.Witness == nil || len(ask.Broken(proved, result.Witness.Cycle)) > 0) {
			return Result{Verdict: Unknown, States: a.States, Reason: "the term has no bound in the net, which does not count the rounds of a loop that is proved to exit"}
		}
		result.Culprits = []petri.Remark{{Text: "the term grows beyond every bound"}}
	}
	return result
}

// original takes the observers out of a run.
func (g *formulaGroup) original(run []petri.Transition) []petri.Transition {
	run = slices.Clone(run)
	for i, t := range run {
		run[i] = g.observed.Original[t]
	}
	return run
}
