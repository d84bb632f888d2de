package temporal

import (
	"cmp"
	"slices"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/stubborn"
	"github.com/petrel/petrel/check/internal/tuning"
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
	fair       *fairness
	refinement refinement
	// watched is set once the net has been examined for infinitely many states.
	watched bool
	// err says why the goal has been given up.
	err error
}

func (t *Task) goal(leaf *logic.Formula) *goal {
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

// spend gives the fuel of a turn to the search that suits a goal. The answer has a
// limit only if more fuel would not help.
func (t *Task) spend(g *goal) ask.Answer {
	meter := t.Budget.Open()
	defer meter.Close()
	whole, run := t.sharedGraph(), t.pool.AsRun(g.formula)
	if run == nil && whole == nil && g.fair != nil {
		var r ask.Answer
		if whole, r.States, r.Limit = t.wholeGraph(t.fuel); whole == nil {
			return r
		}
	}
	switch {
	case whole != nil && g.formula.IsCTL() && !g.formula.IsPredicate():
		return t.label(g, whole, meter)
	case whole != nil:
		return t.searchRun(g, run, whole.graph)
	case t.round >= tuning.PreparedTurn && !g.prepared:
		t.prepare(g)
	}
	if g.reduced == nil {
		return t.search(g, meter)
	}
	r := t.search(g.reduced, meter)
	r.Techniques.Note(true, "structural reduction")
	if r.Run != nil {
		r.Run.Path, r.Run.Cycle = g.shrunk.Lasso(r.Run.Path, r.Run.Cycle)
	}
	return r
}

// watchGrowth returns an error if the searches for a goal have grown large on an unbounded net.
func (t *Task) watchGrowth(g *goal, states int64) error {
	if g.watched || states < tuning.EndlessStates {
		return nil
	}
	g.watched = true
	return t.endless(cmp.Or(g.reduced, g).net, states, t.Budget)
}

// prepare shrinks the net for a goal.
func (t *Task) prepare(g *goal) {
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
func (t *Task) search(g *goal, meter *budget.Meter) ask.Answer {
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

func (t *Task) label(g *goal, whole *wholeGraph, meter *budget.Meter) ask.Answer {
	r := ask.Answer{States: int64(whole.size()), Techniques: ask.Techniques{"CTL labelling"}}
	labels, err := whole.label(g.formula, g.fair, meter)
	if r.Limit = err; err == nil {
		r.Verdict, r.Run = labels.value(g.formula, 0), explain(labels, whole.graph, meter, g.formula, 0, g.fair)
	}
	return r
}

func (t *Task) searchLocally(g *goal, graph *graph) ask.Answer {
	l := newLocal(graph, t.pool, g.sets, t.random)
	r := ask.Answer{Techniques: ask.Techniques{"local CTL search"}}
	if t.Auto && t.round > 0 {
		r.Verdict = l.swarm(g.formula, 0, t.fuel, ask.Yes, ask.No)
	}
	if r.Verdict == ask.Unknown {
		r.Verdict = l.exhaust(g.formula, 0, t.fuel)
	}
	r.Techniques.Note(l.reduced, "stubborn sets")
	if r.States, r.Limit = int64(graph.size()), l.err; r.Verdict == ask.Yes {
		r.Run = explain(l, graph, graph.meter, g.formula, 0, nil)
	}
	return r
}
