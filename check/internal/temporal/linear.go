package temporal

import (
	"errors"
	"math"

	"github.com/petrel/petrel/ltl/buchi"
	"github.com/petrel/petrel/ltl/logic"
)

// searchRun looks for a fair run that satisfies an LTL formula.
func (t *task) searchRun(g *goal, formula *logic.Formula, graph *graph) result {
	r := result{used: techniques{"Büchi product"}}
	if g.automaton == nil {
		if g.automaton, r.err = t.translate(g, formula); r.err != nil {
			return r
		}
	}
	search := product{observer: newObserver(g.automaton, graph), agenda: newAgenda(g.net, t.random)}
	r.err = errFuel
	if t.Shortcuts && t.round > 0 && !graph.complete {
		r.run, r.err = t.swarm(search)
	}
	if errors.Is(r.err, errFuel) {
		t.exhaust(g, search, &r)
	}
	for r.run != nil {
		wronged := g.fair.wronged(g.net.Net, r.run)
		if len(wronged) == 0 {
			break
		}
		g.refinement.add(g.fair, wronged)
		t.exhaust(g, search, &r)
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
func (t *task) exhaust(g *goal, p product, r *result) {
	if p.fuel, p.fair = t.fuel, g.refinement.respected; p.graph.complete {
		p.fuel = math.MaxInt64
	} else if g.sets != nil {
		seen := p.visible()
		p.fair.reveal(g.net, seen)
		p.reduction = newReduction(p.graph, g.sets, seen, g.ending)
	}
	r.run, r.err = p.search(t.Budget)
	r.states = max(r.states, p.stored)
	r.used.note(p.fair != nil, "fair components")
	r.used.note(p.reduction != nil && p.reduction.reduced, "stubborn sets")
}
