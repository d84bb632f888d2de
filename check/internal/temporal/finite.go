package temporal

import (
	"context"
	"slices"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/ltl/logic"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/simplex"
)

// A repetition is the system C·x ≥ 0 over firing counts x ≥ 0. By Dickson's
// lemma, a run without end has a stretch that leaves no fewer tokens on any
// place, in which exactly the transitions fire that do so infinitely often. The
// counts of that stretch solve the system.
type repetition struct {
	simplex.Tableau
	counts map[petri.Transition]simplex.Var
	length simplex.Var
}

func newRepetition(net *petri.Net, barred func(petri.Transition) bool) *repetition {
	r := &repetition{counts: map[petri.Transition]simplex.Var{}}
	var length []simplex.Term
	effects := make([][]simplex.Term, net.NumPlaces())
	for t := range petri.Transition(net.NumTransitions()) {
		if barred(t) {
			continue
		}
		count := r.NewVar()
		r.AtLeast(count, 0, 0)
		r.counts[t], length = count, append(length, simplex.Term{Var: count, Coefficient: 1})
		for _, a := range net.Effect(t) {
			effects[a.Place] = append(effects[a.Place], simplex.Term{Var: count, Coefficient: int64(a.Weight)})
		}
	}
	for _, effect := range effects {
		if effect != nil {
			r.AtLeast(r.Define(effect), 0, 0)
		}
	}
	r.length = r.Define(length)
	return r
}

// excludes reports whether v is shown to be zero before the total work reaches a limit.
func (r *repetition) excludes(ctx context.Context, v simplex.Var, limit int64) bool {
	defer r.Undo(r.Mark())
	r.AtLeast(v, 1, 0)
	const betweenPolls = 1 << 20
	status := simplex.Undecided
	for status == simplex.Undecided && r.Work <= limit && ctx.Err() == nil {
		status = r.Check(min(limit, r.Work+betweenPolls))
	}
	return status == simplex.Infeasible
}

// bar rules out transitions.
func (r *repetition) bar(transitions []petri.Transition) {
	for _, t := range transitions {
		r.AtMost(r.counts[t], 0, 0)
	}
}

// endsEveryRun reports whether the structure of a net shows that all its fair
// runs reach a dead marking, as those of a process do if its loops must exit.
// If a strongly fair transition cannot repeat, then neither can its rivals,
// and likewise for the responses and requests of a pair.
func (f *fairness) endsEveryRun(ctx context.Context, net *petri.Net) bool {
	const effort = 1 << 27
	r := newRepetition(net, func(petri.Transition) bool { return false })
	var open []ask.Pair
	if f != nil {
		open = slices.Clone(f.pairs)
	}
	for t := range petri.Transition(net.NumTransitions()) {
		if f.of(t) == petri.StrongFair {
			open = append(open, ask.Pair{Requests: rivals(net, t), Responses: []petri.Transition{t}})
		}
	}
	for before := -1; len(open) != before; {
		before = len(open)
		open = slices.DeleteFunc(open, func(p ask.Pair) bool {
			finite := !slices.ContainsFunc(p.Responses, func(t petri.Transition) bool { return !r.excludes(ctx, r.counts[t], effort) })
			if finite {
				r.bar(p.Requests)
			}
			return finite
		})
	}
	return r.excludes(ctx, r.length, effort)
}

// rivals returns transitions that are only enabled when t is.
func rivals(net *petri.Net, t petri.Transition) []petri.Transition {
	needs := net.Pre(t)
	if len(needs) == 0 || len(net.Inhibitors(t)) > 0 {
		return nil
	}
	rarest := slices.MinFunc(needs, func(a, b petri.Arc) int { return len(net.Postset(a.Place)) - len(net.Postset(b.Place)) })
	return slices.DeleteFunc(slices.Clone(net.Postset(rarest.Place)), func(rival petri.Transition) bool {
		return slices.ContainsFunc(needs, func(need petri.Arc) bool {
			return !slices.ContainsFunc(net.Pre(rival), func(a petri.Arc) bool { return a.Place == need.Place && a.Weight >= need.Weight })
		})
	})
}

// onEndingRuns returns a formula that says of all runs what the existential
// formula f says of those that reach a dead marking.
func onEndingRuns(pool *logic.Pool, f *logic.Formula) *logic.Formula {
	dead := pool.Predicate(petri.Deadlock{})
	if run := pool.AsRun(f); run != nil {
		return pool.Quantify(logic.Exists, pool.And(run, pool.Finally(logic.Linear, dead)))
	}
	return pool.EndingIn(f, dead)
}
