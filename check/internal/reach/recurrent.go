package reach

import (
	"context"
	"iter"
	"math"
	"slices"

	explore "github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
	"github.com/petrel/petrel/petri/reduce"
)

const (
	// firstCap, plus some for each transition, limits the states of the first
	// search for terminal components. Each later one may store growth times as many.
	firstCap = 20_000
	growth   = 16
	// probes is the number of random markings tried between two searches.
	probes = 4
)

// Recurrent decides for each goal whether it can be reached from every
// reachable marking (AG EF), and reports as [Find] does. A No comes with a path
// to a marking from which it cannot.
//
// On a finite graph, each terminal component must contain the goal. Stubborn
// sets that ignore no transition leave a part of each such component, from which
// the goal is then looked for. Shortcuts try to refute it from random markings.
func Recurrent(ctx context.Context, n *petri.Net, goals []petri.Predicate, o Options, report func(goal int, a Answer)) {
	o = o.within(ctx)
	o.SkipPaths = false
	r := recurrence{Options: o, view: newView(n, goals), report: report}
	if o.Structural {
		r.view = r.reduced(ctx, reduce.Deadlocks)
	}
	r.open = slices.Clone(r.goals)
	most := min(o.Budget.MaxStates(), math.MaxUint32)
	limit := most
	if o.Shortcuts {
		limit = firstCap + divePerTransition*int64(n.NumTransitions())
	}
	for ; len(r.open) > 0; limit *= growth {
		outcome := r.search(o.Budget.Capped(limit))
		if outcome.Verdict == Unknown && o.Shortcuts && ctx.Err() == nil {
			r.probe(limit)
		}
		if !budget.IsExceeded(outcome.Limit, budget.States) || limit >= most {
			for _, g := range r.open {
				report(g.number, outcome)
			}
			return
		}
	}
}

// Live decides whether every transition can still fire from every reachable
// marking. A No has a transition that cannot, after Path, as its Value.
func Live(ctx context.Context, n *petri.Net, o Options) Answer {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	goals := make([]petri.Predicate, n.NumTransitions())
	for t := range goals {
		goals[t] = petri.Fireable(t)
	}
	o.Structural = false // The goals observe every place that matters.
	live := Answer{Verdict: Yes, Technique: "no transitions"}
	Recurrent(ctx, n, goals, o, func(t int, a Answer) {
		if live.Verdict != No {
			live, live.Value = a, t
		}
		if a.Verdict == No {
			cancel()
		}
	})
	return live
}

// Exactly returns the predicate that holds in m alone.
func Exactly(m petri.Marking) petri.Predicate {
	var all petri.And
	for p, tokens := range m {
		place := []petri.Arc{{Place: petri.Place(p), Weight: 1}}
		all = append(all, petri.AtMost{Sum: place, Bound: tokens}, linear.AtLeast(place, tokens))
	}
	return all
}

type recurrence struct {
	Options
	*view
	open   []goal
	report func(int, Answer)
}

// search visits the terminal components, and returns the answer for the goals
// that remain open.
func (r *recurrence) search(b *budget.Budget) Answer {
	outcome := Answer{Verdict: Yes, Technique: "terminal components"}
	if r.Stubborn {
		outcome.Technique += ", stubborn sets"
	}
	nested := r.Options
	nested.Budget = b
	var doubt Answer
	var refuted []finding
	bottom := func(path func() []petri.Transition, members iter.Seq[petri.Marking], whole bool) bool {
		missing := slices.Clone(r.open)
		for m := range members {
			if missing = slices.DeleteFunc(missing, func(g goal) bool { return g.predicate.Holds(r.net.Net, m) }); len(missing) == 0 {
				return false
			}
		}
		if whole {
			refuted = append(refuted, r.refute(path(), missing, outcome)...)
		} else {
			var findings []finding
			findings, doubt = r.lookFrom(path(), missing, nested)
			refuted = append(refuted, findings...)
		}
		return len(refuted) > 0 || doubt.Limit != nil
	}
	found := explore.Explore(b, r.net, explore.Query{Bottom: bottom}, explore.Method{Stubborn: r.Stubborn})
	outcome.Technique, outcome.States = r.name(outcome.Technique), found.States
	switch {
	case len(refuted) > 0:
		// Starting again is cheap beside holding these answers back.
		if r.accept(refuted, found.States); len(r.open) > 0 {
			return r.search(b)
		}
	case doubt.Limit != nil:
		return doubt
	case found.Err != nil:
		return unknown(found.Err, found.States)
	}
	return outcome
}

// probe looks for the goals from the initial marking, from a deadlock that
// misses one, and from the ends of random walks.
func (r *recurrence) probe(scale int64) {
	o := r.Options
	o.maxEffort = 5 * scale
	try := func(path []petri.Transition) {
		findings, _ := r.lookFrom(path, r.open, o)
		r.accept(findings, 0)
	}
	if try(nil); len(r.open) == 0 {
		return
	}
	stuck := petri.And{petri.Deadlock{}, petri.Not{Operand: petri.And(predicates(r.open))}}
	if a := FindAll(r.Budget.Context(), r.net.Net, []petri.Predicate{stuck}, o)[0]; a.Verdict == Yes {
		try(a.Path)
	}
	// A goal that never holds keeps the walker going.
	w := newWalker(r.Budget.Context(), &view{net: r.net, goals: []goal{{0, petri.Const(false)}}}, uint64(scale), true)
	w.watch([]bool{true})
	for i := 0; i < probes && len(r.open) > 0 && r.Budget.Context().Err() == nil; i++ {
		w.reset("")
		w.wander(w.chooseStyle(), int(min(scale, maxWalk)))
		try(slices.Clone(w.path))
	}
}

// lookFrom returns a finding for each goal that is unreachable after path, and
// one of the unknown answers, if any.
func (r *recurrence) lookFrom(path []petri.Transition, goals []goal, o Options) (findings []finding, doubt Answer) {
	o.SkipPaths = true
	var lost []goal
	var proof Answer
	for i, a := range FindAll(o.Budget.Context(), StartingAt(r.net.Net, replay(r.net, path)), predicates(goals), o) {
		switch a.Verdict {
		case No:
			lost, proof = append(lost, goals[i]), a
		case Unknown:
			doubt = a
		}
	}
	return r.refute(path, lost, proof), doubt
}

// refute returns findings for goals that are unreachable after path.
func (r *recurrence) refute(path []petri.Transition, lost []goal, proof Answer) []finding {
	if len(lost) == 0 {
		return nil
	}
	end := Exactly(replay(r.net, path))
	path, _ = shorten(r.net, path, linear.Normal(r.net.Net, end))
	quick := Options{Shortcuts: true, Stubborn: true, Budget: r.Budget, Threads: 1, maxEffort: 1}
	if a := FindAll(r.Budget.Context(), r.net.Net, []petri.Predicate{end}, quick)[0]; a.Verdict == Yes && len(a.Path) < len(path) {
		path = a.Path
	}
	answer := Answer{Verdict: No, Path: r.lift(path), Technique: r.name(proof.Technique), States: proof.States}
	findings := make([]finding, len(lost))
	for i, g := range lost {
		findings[i] = finding{g.number, answer}
	}
	return findings
}

func (r *recurrence) accept(findings []finding, states int64) {
	decided := map[int]bool{}
	for _, f := range findings {
		decided[f.goal], f.States = true, max(f.States, states)
		r.report(f.goal, f.Answer)
	}
	r.open = slices.DeleteFunc(r.open, func(g goal) bool { return decided[g.number] })
}
