package plan

import (
	"errors"
	"slices"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/check/internal/tuning"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/invariant"
	"github.com/petrel/petrel/petri/linear"
	"github.com/petrel/petrel/petri/stateeq"
)

// errCounter is the limit for nets that can count without a pump.
var errCounter = errors.New("tokens keep piling up, but inhibitor arcs keep every run found from being repeated")

func decideBounded(t *team, v *view, o ask.Options) {
	a := bounded(v.net, o)
	for _, g := range v.goals {
		t.accept(finding{goal: g.number, Answer: a})
	}
}

// bounded answers [ask.Bounded].
//
// It asks for ever more tokens on some place. In a bounded net that fails in
// the end. In any other the witnesses grow until, by Dickson's lemma, one leads
// from a marking to a greater one.
func bounded(net *packed.Net, o ask.Options) ask.Answer {
	n := net.Net
	var suspects []petri.Arc
	solver := stateeq.New(n)
	for p := range petri.Place(n.NumPlaces()) {
		if !o.Auto || solver.Bounds(o.Budget.Context())[p] == invariant.NoBound {
			suspects = append(suspects, petri.Arc{Place: p, Weight: 1})
		}
	}
	if len(suspects) == 0 {
		return ask.Answer{Verdict: ask.Yes, Techniques: ask.Techniques{"place invariants"}}
	}
	huge := linear.AtLeast(suspects, stateeq.MaxBound)
	if o.Auto && solver.Solve(o.Budget.Context(), huge, tuning.BoundEffort(size(n))).Refuted {
		return ask.Answer{Verdict: ask.Yes, Techniques: ask.Techniques{"state equation"}}
	}
	for m, extra := n.Initial(), 1; ; extra *= 2 {
		var more petri.Or
		for i, a := range suspects {
			more = append(more, linear.AtLeast(suspects[i:i+1], max(m[a.Place], 1)+extra))
		}
		answer := Reach(net, ask.WithRun, o, more)[0]
		if answer.Verdict = -answer.Verdict; answer.Verdict != ask.No {
			return answer
		}
		if path, cycle := firstPump(net, answer.Run.Path); cycle != nil {
			answer.Run = &search.Run{Path: path, Cycle: cycle}
			return answer
		}
		if len(answer.Run.Path) > tuning.PumplessSteps && n.HasInhibitors() {
			return unknown(errCounter, answer.States)
		}
		for p, tokens := range replay(net, answer.Run.Path) {
			m[p] = max(m[p], tokens)
		}
	}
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
		if cycle, _ := search.Pump(n, run[:i+1]); cycle != nil {
			return slices.Clone(run[:i+1-len(cycle)]), cycle
		}
	}
	return nil, nil
}

// Pumped returns places that a run whose cycle pumps shows to be unbounded: those that
// the cycle adds tokens to, and then those that a transition can fill from such places.
func Pumped(n *packed.Net, run *search.Run) (places []petri.Place) {
	m := replay(n, run.Path)
	after, unbounded := linear.Replay(n.Net, slices.Clone(m), run.Cycle...), make([]bool, len(m))
	for p := range after {
		if after[p] > m[p] {
			places, unbounded[p] = append(places, petri.Place(p)), true
		}
	}
	for i := 0; i < len(places) && !n.HasInhibitors(); i++ {
		for _, t := range n.Postset(places[i]) {
			lacks := func(a petri.Arc) bool {
				return !unbounded[a.Place] && (m[a.Place] < a.Weight || n.EffectOn(t, a.Place) < 0)
			}
			if slices.ContainsFunc(n.Pre(t), lacks) {
				continue
			}
			for _, a := range n.Effect(t) {
				if a.Weight > 0 && !unbounded[a.Place] {
					places, unbounded[a.Place] = append(places, a.Place), true
				}
			}
		}
	}
	return places
}
