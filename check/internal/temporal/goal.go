package temporal

import (
	"cmp"
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/reach"
	"github.com/petrel/petrel/check/internal/stubborn"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/ltl/buchi"
	"github.com/petrel/petrel/ltl/logic"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/reduce"
)

// A goal is an existential formula, with what is kept for it between rounds.
type goal struct {
	formula *logic.Formula
	net     *packed.Net
	sets    *stubborn.Sets
	// reduced, if not nil, is the same goal on a smaller net, which is then set in shrunk.
	reduced *goal
	shrunk  *reduce.Reduction
	// automaton is built when it is first needed.
	automaton *buchi.Automaton
	prepared  bool
	// ending is set if only runs to a dead marking can satisfy the formula.
	ending bool
	// fair is nil if fairness has no bearing on the formula.
	fair       fairness
	refinement refinement
	// watched is set once the net has been examined for infinitely many states.
	watched bool
	// err says why the goal has been given up.
	err error
}

// A result is what one round finds out about a goal.
type result struct {
	value  truth
	run    *Run
	states int64
	used   techniques
	// err is set if more fuel would not help.
	err error
}

func (t *task) goal(leaf *logic.Formula) *goal {
	if leaf.Quantifier == logic.All {
		leaf = leaf.Not()
	}
	if t.goals[leaf] == nil {
		g := &goal{formula: leaf, net: t.net}
		switch {
		case t.fair == nil || !leaf.DependsOnFairness():
		case t.fairRunsEnd():
			g.formula, g.ending = onEndingRuns(t.pool, leaf), t.pool.AsRun(leaf) != nil
		default:
			g.fair = t.fair
		}
		t.goals[leaf] = g
	}
	return t.goals[leaf]
}

// pursue picks the technique for a goal.
func (t *task) pursue(g *goal) result {
	meter := t.Budget.Open()
	defer meter.Close()
	whole, run := t.sharedGraph(), t.pool.AsRun(g.formula)
	if run == nil && whole == nil && g.fair != nil {
		var r result
		if whole, r.states, r.err = t.wholeGraph(t.fuel); whole == nil {
			return r
		}
	}
	switch {
	case whole != nil && g.formula.IsCTL() && !g.formula.IsPredicate():
		return t.label(g, whole, meter)
	case whole != nil:
		return t.searchRun(g, run, whole.graph)
	case t.round >= preparedRound && !g.prepared:
		t.prepare(g)
	}
	if g.reduced == nil {
		return t.search(g, meter)
	}
	r := t.search(g.reduced, meter)
	r.used.note(true, "structural reduction")
	if r.run != nil {
		r.run.Path, r.run.Cycle = g.shrunk.Lasso(r.run.Path, r.run.Cycle)
	}
	return r
}

// endless returns an error if the searches for a goal have grown large on an unbounded net.
func (t *task) endless(g *goal, states int64) error {
	if g.watched || states < reach.EndlessAfter {
		return nil
	}
	g.watched = true
	return reach.Endless(cmp.Or(g.reduced, g).net.Net, states, t.Budget)
}

// prepare shrinks the net for a goal.
func (t *task) prepare(g *goal) {
	g.prepared, g.automaton = true, nil
	if !t.Structural || g.fair != nil {
		return
	}
	preserve := reduce.CTL
	if g.formula.HasNext() {
		preserve = reduce.Steps
	} else if t.pool.AsRun(g.formula) != nil {
		preserve = reduce.LTL
	}
	shrunk := reduce.Net(t.Budget.Context(), t.net.Net, preserve, g.formula.Atoms())
	if shrunk.Net.NumPlaces() == t.net.NumPlaces() && shrunk.Net.NumTransitions() == t.net.NumTransitions() {
		return
	}
	atoms := shrunk.Predicates
	formula := t.pool.Substitute(g.formula, func(petri.Predicate) (atom petri.Predicate) {
		atom, atoms = atoms[0], atoms[1:]
		return atom
	})
	g.reduced, g.shrunk = &goal{formula: formula, net: packed.Compile(shrunk.Net), ending: g.ending, prepared: true}, shrunk
}

// search works on the fly.
func (t *task) search(g *goal, meter *budget.Meter) result {
	if t.Stubborn && g.sets == nil {
		g.sets = stubborn.New(g.net)
	}
	// The local checker has goal-directed stubborn sets for EF, which an automaton has not.
	hasEF := slices.ContainsFunc(g.formula.Subformulas(), func(f *logic.Formula) bool { return f.IsFinally(logic.Exists) && f.Last().IsPredicate() })
	locally := hasEF && g.formula.IsCTL() && g.fair == nil
	if run := t.pool.AsRun(g.formula); run != nil && !locally {
		return t.searchRun(g, run, newGraph(g.net, meter))
	}
	return t.searchLocally(g, newGraph(g.net, meter))
}

func (t *task) label(g *goal, whole *wholeGraph, meter *budget.Meter) result {
	r := result{states: int64(whole.size()), used: techniques{"CTL labelling"}}
	labels, err := whole.label(g.formula, g.fair, meter)
	if r.err = err; err == nil {
		r.value, r.run = labels.value(g.formula, 0), explain(labels, whole.graph, meter, g.formula, 0, g.fair)
	}
	return r
}

func (t *task) searchLocally(g *goal, graph *graph) result {
	l := newLocal(graph, t.pool, g.sets, t.random)
	r := result{used: techniques{"local CTL search"}}
	if t.Shortcuts && t.round > 0 {
		r.value = l.swarm(g.formula, 0, t.fuel, yes, no)
	}
	if r.value == maybe {
		r.value = l.exhaust(g.formula, 0, t.fuel)
	}
	r.used.note(l.reduced, "stubborn sets")
	if r.states, r.err = int64(graph.size()), l.err; r.value == yes {
		r.run = explain(l, graph, graph.meter, g.formula, 0, nil)
	}
	return r
}
