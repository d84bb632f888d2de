package temporal

import (
	"errors"
	"slices"

	"github.com/petrel/petrel/internal/check/budget"
	"github.com/petrel/petrel/internal/check/packed"
	"github.com/petrel/petrel/internal/check/stubborn"
	"github.com/petrel/petrel/internal/ltl/buchi"
	"github.com/petrel/petrel/internal/ltl/logic"
	"github.com/petrel/petrel/internal/petri/reduce"
	"github.com/petrel/petrel/petri"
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
	// needsFairness is set once an unfair run has satisfied the formula.
	needsFairness bool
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
		t.goals[leaf] = &goal{formula: leaf, net: t.net}
	}
	return t.goals[leaf]
}

// pursue picks the technique for a goal.
func (t *task) pursue(g *goal) result {
	meter := t.Budget.Open()
	defer meter.Close()
	whole, run := t.sharedGraph(), t.pool.AsRun(g.formula)
	if run == nil && whole == nil && t.fair && g.formula.DependsOnFairness() {
		var err error
		if whole, err = t.wholeGraph(t.fuel); whole == nil {
			return result{err: err}
		}
	}
	switch {
	case whole != nil && g.formula.IsCTL():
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

// prepare shrinks the net for a goal.
func (t *task) prepare(g *goal) {
	g.prepared, g.automaton = true, nil
	if !t.Structural || t.fair {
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
	g.reduced, g.shrunk = &goal{formula: formula, net: packed.Compile(shrunk.Net), prepared: true}, shrunk
}

// search works on the fly.
func (t *task) search(g *goal, meter *budget.Meter) result {
	if t.Stubborn && g.sets == nil {
		g.sets = stubborn.New(g.net)
	}
	// The local checker has goal-directed stubborn sets for EF, which an automaton has not.
	hasEF := slices.ContainsFunc(g.formula.Subformulas(), func(f *logic.Formula) bool { return f.IsFinally(logic.Exists) && f.Last().IsPredicate() })
	if run := t.pool.AsRun(g.formula); run != nil && (!hasEF || t.fair && g.formula.DependsOnFairness()) {
		return t.searchRun(g, run, newGraph(g.net, meter))
	}
	return t.searchLocally(g, newGraph(g.net, meter))
}

func (t *task) label(g *goal, whole *wholeGraph, meter *budget.Meter) result {
	r := result{states: int64(whole.size()), used: techniques{"CTL labelling"}}
	labels, err := whole.label(g.formula, t.fair, meter)
	if r.err = err; err == nil {
		r.value, r.run = labels.value(g.formula, 0), explain(labels, whole.graph, meter, g.formula, 0, t.fair)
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
		r.run = explain(l, graph, graph.meter, g.formula, 0, false)
	}
	return r
}

// searchRun looks for a run that satisfies an LTL formula.
func (t *task) searchRun(g *goal, formula *logic.Formula, graph *graph) result {
	r := result{used: techniques{"Büchi product"}}
	if g.automaton == nil {
		if g.automaton, r.err = t.translate(g, formula); r.err != nil {
			return r
		}
	}
	search := product{observer: newObserver(g.automaton, graph), agenda: newAgenda(g.net, t.random)}
	if t.Shortcuts && t.round > 0 && !graph.complete && !g.needsFairness {
		r.run, r.err = t.swarm(search)
	} else {
		r.err = errFuel
	}
	if errors.Is(r.err, errFuel) && !g.needsFairness {
		r.run, r.err = t.exhaust(g, search, &r)
	}
	// Stubborn sets do not preserve fairness. But where there is no run there is
	// no fair one, and a run that is found may happen to be fair.
	if g.needsFairness = g.needsFairness || r.run != nil && !r.run.isFair(g.net.Net); g.needsFairness {
		search.fair, r.used = true, techniques{"Büchi product", "fair components"}
		r.run, r.err = t.exhaust(g, search, &r)
	}
	r.states = max(r.states, int64(graph.size()))
	if r.err == nil {
		r.value = truthOf(r.run != nil)
	} else if errors.Is(r.err, errFuel) {
		r.err = nil
	}
	return r
}

func (t *task) translate(g *goal, formula *logic.Formula) (*buchi.Automaton, error) {
	simplify := func(guard *logic.Formula) *logic.Formula { return guard }
	if t.Shortcuts && g.prepared {
		s := t.newSimplifier(g.net)
		simplify = func(guard *logic.Formula) *logic.Formula {
			if s.isUnreachable(guard) {
				return t.pool.Constant(false)
			}
			return guard
		}
	}
	a, err := buchi.Translate(t.Budget.Context(), t.pool, formula, simplify)
	if t.Budget.Context().Err() != nil {
		err = t.Budget.Open().Poll(t.states) // says it as every other search does
	}
	return a, err
}

// swarm runs many short searches of a product, each in another style.
func (t *task) swarm(template product) (*Run, error) {
	for i, fuel := uint64(1), t.fuel; fuel > 0; i++ {
		p := template
		p.style, p.fuel = randomStyle(t.random), max(shortSearch, t.fuel/64)*luby(i)
		fuel -= p.fuel
		if run, err := p.search(t.Budget); !errors.Is(err, errFuel) {
			return run, err
		}
	}
	return nil, errFuel
}

// exhaust runs one search of a product, with all the fuel of the round.
func (t *task) exhaust(g *goal, p product, r *result) (*Run, error) {
	if p.fuel = t.fuel; p.graph.complete {
		p.fuel = 1 << 62
	} else if seen := p.visible(); g.sets != nil && seen != nil && !p.fair {
		p.reduction = newReduction(p.graph, g.sets, seen)
		defer func() { r.used.note(p.reduction.reduced, "stubborn sets") }()
	}
	run, err := p.search(t.Budget)
	r.states = max(r.states, p.stored)
	return run, err
}
