package polyhedral

import (
	"context"
	"slices"

	"github.com/petrel/petrel/internal/scc"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
	"github.com/petrel/petrel/petri/simplex"
)

// agglomerations joins the places among which single tokens move freely: those on a loop of
// such moves, and an empty place with the only one that it gets tokens from.
func (r *reducer) agglomerations() (equations []equation) {
	const none, several = gone, gone - 1
	n := r.net
	moves, feeders := make([][]petri.Place, n.NumPlaces()), slices.Repeat([]petri.Place{none}, n.NumPlaces())
	for t := range petri.Transition(n.NumTransitions()) {
		if len(n.Effect(t)) == 0 {
			continue
		}
		from := several
		if r.isMove(t) {
			from = n.Pre(t)[0].Place
			moves[from] = append(moves[from], n.Post(t)[0].Place)
		}
		// A token that is only read must have come down the chain, and cannot go back.
		for _, a := range n.Post(t) {
			if feeders[a.Place] == none {
				feeders[a.Place] = from
			} else if feeders[a.Place] != from {
				feeders[a.Place] = several
			}
		}
	}
	// With a way back along each chain, both rules ask for the components of one graph.
	for p, tokens := range n.Initial() {
		if tokens == 0 && feeders[p] >= 0 {
			moves[p] = append(moves[p], feeders[p])
		}
	}
	for component := range scc.Components(len(moves), func(p int) []petri.Place { return moves[p] }, func(p petri.Place) int { return int(p) }) {
		host := slices.Min(component)
		for _, p := range component {
			if p != host {
				equations = append(equations, equation{place: petri.Place(p), host: petri.Place(host), member: true})
			}
		}
	}
	return equations
}

// isMove reports whether t takes one token to another place, and neither heeds nor inhibits anything.
func (r *reducer) isMove(t petri.Transition) bool {
	plain := func(arcs []petri.Arc) bool {
		return len(arcs) == 1 && arcs[0].Weight == 1 && len(r.net.Inhibited(arcs[0].Place)) == 0
	}
	return plain(r.net.Pre(t)) && plain(r.net.Post(t)) && len(r.net.Inhibitors(t)) == 0
}

const (
	// redundancyEffort, in entries of the tableau, is plenty for a small net with many tokens, which gains the most.
	redundancyEffort = 2_000_000
	// maxFactor keeps the sums that equations are substituted into far from overflow.
	maxFactor = 1 << 10
)

// redundantPlaces finds those whose tokens are a sum of others', and that never hold a transition back
// (Colom and Silva's implicit places). Each is the only negative term of an invariant.
//
// A place with several members stays, as the number of ways to deal out its tokens counts.
func (r *reducer) redundantPlaces(ctx context.Context) (equations []equation) {
	n, initial := r.net, r.net.Initial()
	var tableau simplex.Tableau
	defer func() { r.effort -= tableau.Work }()
	define := func(sum []petri.Arc) simplex.Var {
		var terms []simplex.Term
		for _, a := range sum {
			terms = append(terms, simplex.Term{Var: simplex.Var(a.Place), Coefficient: int64(a.Weight)})
		}
		return tableau.Define(terms)
	}
	fix := func(v simplex.Var, value int64) {
		tableau.AtLeast(v, value, 0)
		tableau.AtMost(v, value, 0)
	}
	var marked []petri.Arc
	for p, tokens := range initial {
		if tableau.NewVar(); tokens > 0 {
			marked = append(marked, petri.Arc{Place: petri.Place(p), Weight: -tokens})
		}
	}
	// spare is, for each transition, what a place has beyond its needs when the others have just enough.
	spare := make([]simplex.Var, n.NumTransitions())
	for t := range petri.Transition(n.NumTransitions()) {
		if tableau.Work += int64(len(marked)); tableau.Work > r.effort {
			return nil
		}
		fix(define(n.Effect(t)), 0)
		spare[t] = define(linear.Collect(slices.Concat(n.Pre(t), marked)))
	}
	for p := range petri.Place(n.NumPlaces()) {
		if r.members[p] != 1 || len(n.Inhibited(p)) > 0 || ctx.Err() != nil || tableau.Work > r.effort {
			continue
		}
		mark := tableau.Mark()
		for q := range petri.Place(n.NumPlaces()) {
			if q != p {
				tableau.AtLeast(simplex.Var(q), 0, 0)
				tableau.AtMost(simplex.Var(q), maxFactor*int64(min(r.members[q], 1)), 0)
			}
		}
		fix(simplex.Var(p), -1)
		for _, t := range n.Postset(p) {
			tableau.AtLeast(spare[t], 0, 0)
		}
		tableau.Work += int64(n.NumPlaces())
		e, whole := equation{place: p, constant: initial[p]}, tableau.Check(r.effort) == simplex.Feasible
		for q := petri.Place(0); whole && int(q) < n.NumPlaces(); q++ {
			factor := tableau.Value(simplex.Var(q))
			if whole = !factor.Fractional; factor.Floor > 0 {
				e.sum, e.constant = append(e.sum, petri.Arc{Place: q, Weight: int(factor.Floor)}), e.constant-int(factor.Floor)*initial[q]
			}
		}
		if tableau.Undo(mark); whole {
			equations = append(equations, e)
			fix(simplex.Var(p), 0)
		}
	}
	return equations
}
