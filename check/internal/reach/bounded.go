package reach

import (
	"context"
	"errors"
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	explore "github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/invariant"
	"github.com/petrel/petrel/petri/linear"
	"github.com/petrel/petrel/petri/stateeq"
)

// maxPumpless is the length of a run without a pump at which a net with
// inhibitor arcs is given up.
const maxPumpless = 1 << 16

// errCounter is the limit for nets that can count without a pump.
var errCounter = errors.New("tokens keep piling up, but inhibitor arcs keep every run found from being repeated")

// Bounded decides whether finitely many markings are reachable. A No comes with
// a path and a cycle that pumps.
//
// It asks for ever more tokens on some place. In a bounded net that fails in
// the end. In any other the witnesses grow until, by Dickson's lemma, one leads
// from a marking to a greater one.
func Bounded(ctx context.Context, n *petri.Net, o Options) Answer {
	o = o.within(ctx)
	o.SkipPaths = false
	var suspects []petri.Arc
	solver := stateeq.New(n)
	for p := range petri.Place(n.NumPlaces()) {
		if !o.Shortcuts || solver.Bounds()[p] == invariant.NoBound {
			suspects = append(suspects, petri.Arc{Place: p, Weight: 1})
		}
	}
	if len(suspects) == 0 {
		return Answer{Verdict: Yes, Technique: "place invariants"}
	}
	huge := linear.AtLeast(suspects, stateeq.MaxBound)
	if o.Shortcuts && solver.Solve(ctx, huge, boundEffort(n)).Refuted {
		return Answer{Verdict: Yes, Technique: "state equation"}
	}
	net := packed.Compile(n)
	for m, extra := n.Initial(), 1; ; extra *= 2 {
		var more petri.Or
		for i, a := range suspects {
			more = append(more, linear.AtLeast(suspects[i:i+1], max(m[a.Place], 1)+extra))
		}
		answer := FindAll(ctx, n, []petri.Predicate{more}, o)[0]
		if answer.Verdict != Yes {
			return answer.Negated()
		}
		if path, cycle := firstPump(net, answer.Path); cycle != nil {
			answer.Verdict, answer.Path, answer.Cycle = No, path, cycle
			return answer
		}
		if len(answer.Path) > maxPumpless && n.HasInhibitors() {
			return unknown(errCounter, answer.States)
		}
		for p, tokens := range replay(net, answer.Path) {
			m[p] = max(m[p], tokens)
		}
	}
}

// boundEffort is what the solver gets for one question about a bound.
func boundEffort(n *petri.Net) int64 { return 2_000_000 + 1000*size(n) }

// Negated swaps Yes and No.
func (a Answer) Negated() Answer {
	a.Verdict = [...]Verdict{Yes: No, No: Yes}[a.Verdict]
	return a
}

// firstPump looks for a pump in a run. To stay near linear time it only tries
// the ends that set a record of tokens, and of those ever fewer.
func firstPump(n *packed.Net, run []petri.Transition) (path, cycle []petri.Transition) {
	gained, record, records, next := 0, 0, 0, 0
	for i, t := range run {
		for _, a := range n.Effect(t) {
			gained += a.Weight
		}
		if gained > record {
			record, records = gained, records+1
		}
		if records <= next && i+1 < len(run) {
			continue
		}
		next = records + records/16
		if cycle, _ := explore.Pump(n, run[:i+1]); cycle != nil {
			return slices.Clone(run[:i+1-len(cycle)]), cycle
		}
	}
	return nil, nil
}
