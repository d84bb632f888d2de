package temporal

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"github.com/petrel/petrel/check/internal/reach"
	"github.com/petrel/petrel/ltl/logic"
	"github.com/petrel/petrel/petri"
)

// A question is a formula that is, or negates, EF or AG EF of a predicate.
type question struct {
	index   int
	goal    petri.Predicate
	negated bool
}

// classify returns the question that f asks of package reach, if any.
func classify(f *logic.Formula) (q question, recurrent, ok bool) {
	if q.negated = f.Quantifier == logic.All; q.negated {
		f = f.Not()
	}
	if !f.IsFinally(logic.Exists) {
		return q, false, false
	}
	goal := f.Last()
	if recurrent = goal.Not().IsFinally(logic.Exists); recurrent {
		goal, q.negated = goal.Not().Last(), !q.negated
	}
	if ok = goal.IsPredicate(); ok {
		q.goal = goal.Predicate()
	}
	return q, recurrent, ok
}

// IsReachability reports whether f is EF or AG of a predicate, or a predicate.
// Only those can be decided under symmetry reduction.
func IsReachability(f *logic.Formula) bool {
	_, recurrent, ok := classify(f)
	return ok && !recurrent || f.IsPredicate()
}

// Decide answers formulas that are Boolean combinations of CTL and of quantified
// LTL. Quantifiers range over the runs that are fair to the net's transitions.
// It calls report once for each formula, as soon as it can and never twice at a
// time. The options must have a budget.
//
// Formulas of reachability and AG EF, on which fairness has no bearing, go to
// the specialised searches.
func Decide(net *petri.Net, formulas []*logic.Formula, o Options, report func(i int, a Answer)) {
	var reporting sync.Mutex
	serially := func(i int, a Answer) {
		reporting.Lock()
		defer reporting.Unlock()
		report(i, a)
	}
	var reachable, recurring []question
	general := map[int]*logic.Formula{}
	for i, f := range formulas {
		q, recurrent, ok := classify(f)
		q.index = i
		switch err := reach.Fits(o.Budget.Context(), net, sums(f), o); {
		case err != nil:
			report(i, Answer{Err: err})
		case !ok:
			general[i] = f
		case recurrent:
			recurring = append(recurring, q)
		default:
			reachable = append(reachable, q)
		}
	}
	// Each kind runs at once however few the threads, lest one use up the time of all.
	threads := cmp.Or(o.Threads, runtime.GOMAXPROCS(0))
	sharing := func(count int) Options {
		share := o
		share.Threads = (threads*count + len(formulas) - 1) / len(formulas)
		return share
	}
	var kinds sync.WaitGroup
	if len(reachable) > 0 {
		kinds.Go(func() { ask(reach.Find, net, reachable, reach.Yes, sharing(len(reachable)), serially) })
	}
	if len(recurring) > 0 {
		kinds.Go(func() { askRecurrent(net, formulas, recurring, sharing(len(recurring)), serially) })
	}
	if len(general) > 0 {
		solve(net, general, sharing(len(general)), serially)
	}
	kinds.Wait()
}

// sums lists the sums that the atoms of f compare.
func sums(f *logic.Formula) (all [][]petri.Arc) {
	for _, atom := range f.Atoms() {
		if comparison, ok := atom.(petri.AtMost); ok {
			all = append(all, comparison.Sum)
		}
	}
	return all
}

// quickStates limits the first search for AG EF.
const quickStates = 20_000

// askRecurrent decides AG EF. What a short search leaves open is simplified
// before the long one, which needs a finite graph and may use up all the time.
func askRecurrent(net *petri.Net, formulas []*logic.Formula, questions []question, o Options, report func(int, Answer)) {
	if !o.Shortcuts {
		ask(reach.Recurrent, net, questions, reach.No, o, report)
		return
	}
	quick, open := o, map[int]bool{}
	quick.Budget = o.Budget.Capped(quickStates + 2*int64(net.NumTransitions()))
	ask(reach.Recurrent, net, questions, reach.No, quick, func(i int, a Answer) {
		if open[i] = a.Err != nil; !open[i] {
			report(i, a)
		}
	})
	s := newSolver(net, o)
	defer s.close()
	// The long search may still find a witness for a refutation.
	refuted := map[int]Answer{}
	questions = slices.DeleteFunc(questions, func(q question) bool {
		if !open[q.index] {
			return true
		}
		t := newTask(s, q.index, formulas[q.index])
		t.round, t.fuel = preparedRound, firstFuel*growth*growth
		if t.simplify(); !t.formula.IsConstant() {
			return false
		}
		a := Answer{Holds: t.formula.Op == logic.True, Technique: t.used.String()}
		if a.Holds == q.negated && !o.SkipPaths {
			refuted[q.index] = a
			return false
		}
		report(q.index, a)
		return true
	})
	ask(reach.Recurrent, net, questions, reach.No, o, func(i int, a Answer) {
		if simplified, ok := refuted[i]; ok && a.Err != nil {
			a = simplified
		}
		report(i, a)
	})
}

type batchSearch func(context.Context, *petri.Net, []petri.Predicate, reach.Options, func(int, reach.Answer))

// ask passes questions to a search that gives a path with one of its verdicts.
func ask(search batchSearch, net *petri.Net, questions []question, witnessed reach.Verdict, o Options, report func(int, Answer)) {
	goals := make([]petri.Predicate, len(questions))
	for i, q := range questions {
		goals[i] = q.goal
	}
	search(o.Budget.Context(), net, goals, o, func(i int, found reach.Answer) {
		a := Answer{Holds: (found.Verdict == reach.Yes) != questions[i].negated, Technique: found.Technique, States: found.States}
		switch {
		case found.Verdict == reach.Unknown:
			a.Err = cmp.Or(found.Limit, errors.New(found.Reason))
		case found.Verdict == witnessed && !o.SkipPaths:
			a.Run = &Run{Path: found.Path}
		}
		report(questions[i].index, a)
	})
}
