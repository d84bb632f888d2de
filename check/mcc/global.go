package mcc

import (
	"context"
	"strconv"

	"github.com/petrel/petrel/check/internal/enumerate"
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/reach"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
)

func (e *examiner) stateSpace() {
	count, err := enumerate.Count(e.options.Budget, packed.Compile(e.model.Net), enumerate.Options{Threads: e.options.Threads, Maxima: true})
	if err != nil {
		e.giveUp(e.name, err.Error())
		return
	}
	give := func(name string, value int64) { e.answer("STATE_SPACE", name, strconv.FormatInt(value, 10), "") }
	give("STATES", count.States)
	give("TRANSITIONS", count.Edges)
	give("MAX_TOKEN_IN_PLACE", int64(count.MaxInPlace))
	give("MAX_TOKEN_PER_MARKING", int64(count.MaxInMarking))
}

// quasiLiveness is true unless some transition can never fire.
func (e *examiner) quasiLiveness(ctx context.Context) {
	goals := make([]petri.Predicate, e.model.Net.NumTransitions())
	for t := range goals {
		goals[t] = petri.Fireable(t)
	}
	e.some(ctx, goals, reach.No, false)
}

// stableMarking is true if some place never changes.
func (e *examiner) stableMarking(ctx context.Context) {
	var goals []petri.Predicate
	for p, tokens := range e.model.Net.Initial() {
		goals = append(goals, petri.Or{atLeast(p, tokens+1), petri.Not{Operand: atLeast(p, tokens)}})
	}
	e.some(ctx, goals, reach.No, true)
}

// oneSafe is true unless some place can hold two tokens.
func (e *examiner) oneSafe(ctx context.Context) {
	goals := make([]petri.Predicate, e.model.Net.NumPlaces())
	for p := range goals {
		goals[p] = atLeast(p, 2)
	}
	e.some(ctx, goals, reach.Yes, false)
}

func atLeast(place, tokens int) petri.Predicate {
	return linear.AtLeast([]petri.Arc{{Place: petri.Place(place), Weight: 1}}, tokens)
}

// some answers with the given value as soon as one goal gets the decisive
// verdict, and with its opposite if none does.
func (e *examiner) some(ctx context.Context, goals []petri.Predicate, decisive reach.Verdict, value bool) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	overall, decided := reach.Answer{Verdict: reach.Yes}, false
	reach.Find(ctx, e.model.Net, goals, e.options, func(_ int, a reach.Answer) {
		switch {
		case decided:
		case a.Verdict == decisive:
			decided = true
			e.conclude(e.name, a, truth(value))
			stop()
		case overall.Verdict != reach.Unknown:
			overall = a
		}
	})
	if !decided {
		e.conclude(e.name, overall, truth(!value))
	}
}
