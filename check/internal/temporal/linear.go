package temporal

import (
	"errors"
	"math"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/check/internal/tuning"
	"github.com/petrel/petrel/ltl/buchi"
	"github.com/petrel/petrel/ltl/logic"
)

// searchRun looks for a fair run that satisfies an LTL formula.
func (t *Task) searchRun(g *goal, formula *logic.Formula, graph *graph) ask.Answer {
	r := ask.Answer{Techniques: ask.Techniques{"Büchi product"}}
	if g.automaton == nil {
		if g.automaton, r.Limit = t.translate(g, formula); r.Limit != nil {
			return r
		}
	}
	p := product{observer: newObserver(g.automaton, graph), agenda: newAgenda(g.net, t.random)}
	r.Limit = errFuel
	if t.Auto && t.round > 0 && !graph.complete {
		r.Run, r.Limit = t.swarm(p)
	}
	if errors.Is(r.Limit, errFuel) {
		t.exhaust(g, p, &r)
	}
	for r.Run != nil && g.refinement.add(g.fair, g.net.Net, r.Run) {
		t.exhaust(g, p, &r)
	}
	r.States = max(r.States, int64(graph.size()))
	if r.Limit == nil {
		r.Verdict = ask.VerdictOf(r.Run != nil)
	} else if errors.Is(r.Limit, errFuel) {
		r.Limit = nil
	}
	return r
}

func (t *Task) translate(g *goal, formula *logic.Formula) (*buchi.Automaton, error) {
	simplify := func(guard *logic.Formula) *logic.Formula { return guard }
	if t.Auto && g.prepared {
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
func (t *Task) swarm(template product) (*search.Run, error) {
	for i, fuel := uint64(1), t.fuel; fuel > 0; i++ {
		p := template
		p.style, p.fuel = randomStyle(t.random), max(tuning.SwarmFuel, t.fuel/64)*luby(i)
		fuel -= p.fuel
		if run, err := p.search(t.Budget); !errors.Is(err, errFuel) {
			return run, err
		}
	}
	return nil, errFuel
}

// exhaust runs one search of a product, with all the fuel of the round.
func (t *Task) exhaust(g *goal, p product, r *ask.Answer) {
	if p.fuel, p.fair = t.fuel, g.refinement.respected; p.graph.complete {
		p.fuel = math.MaxInt64
	} else if g.sets != nil {
		seen := p.visible()
		p.fair.reveal(g.net, seen)
		p.reduction = newReduction(p.graph, g.sets, seen, g.ending)
	}
	r.Run, r.Limit = p.search(t.Budget)
	r.States = max(r.States, p.stored)
	r.Techniques.Note(p.fair != nil, "fair components")
	r.Techniques.Note(p.reduction != nil && p.reduction.reduced, "stubborn sets")
}
