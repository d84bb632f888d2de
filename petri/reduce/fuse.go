package reduce

import (
	"slices"

	"github.com/petrel/petrel/petri"
)

// Fusing at a place replaces the transitions around it by sequences of a
// producer and consumers. These limits keep the net and its runs from growing.
const (
	maxExtraTransitions = 2
	maxRepeats          = 16
	maxRecipe           = 1 << 20
	maxWeight           = 1 << 20
)

// hastenOnlyConsumers fires the only consumer of a place as soon as a token
// arrives (post-agglomeration). It is invisible, needs nothing else and takes
// nothing from a rival, so firing it early loses no option.
func hastenOnlyConsumers(e *edit) {
	for p := range petri.Place(e.Net.NumPlaces()) {
		consumers := e.Net.Postset(p)
		if len(consumers) != 1 || e.initial[p] > maxRepeats || !e.hastenable(p) || !e.claim(p, maxRepeats) {
			continue
		}
		e.early = append(e.early, slices.Repeat(consumers, e.initial[p])...)
		for _, h := range e.Net.Increasers(p) {
			e.fused = append(e.fused, append([]petri.Transition{h}, slices.Repeat(consumers, weight(e.Net.Post(h), p))...))
		}
	}
}

// hastenChoices does the same for several consumers. The choice among them is
// then made earlier, which only branching time can tell.
func hastenChoices(e *edit) { e.fusePairs(e.hastenable) }

func (e *edit) hastenable(p petri.Place) bool {
	return len(e.Net.Postset(p)) > 0 && !slices.ContainsFunc(e.Net.Postset(p), func(f petri.Transition) bool {
		return !e.silent(f) || !slices.Equal(e.Net.Pre(f), []petri.Arc{{Place: p, Weight: 1}})
	})
}

// delayProducers fires an invisible transition that only fills one place just
// before its token is taken (free agglomeration). A token that it would have
// taken from a rival stays, so deadlocks may be lost.
func delayProducers(e *edit) { e.fusePairs(e.delayable) }

// delayPersistentProducers does so for producers without rivals
// (pre-agglomeration). They stay enabled while delayed, and cannot fire for
// ever by themselves.
func delayPersistentProducers(e *edit) {
	n := e.Net
	hasRival := func(h petri.Transition) bool {
		return len(n.Pre(h)) == 0 || slices.ContainsFunc(n.Pre(h), func(a petri.Arc) bool { return len(n.Postset(a.Place)) > 1 })
	}
	e.fusePairs(func(p petri.Place) bool { return e.delayable(p) && !slices.ContainsFunc(n.Increasers(p), hasRival) })
	for p := range petri.Place(n.NumPlaces()) {
		for _, h := range n.Increasers(p) {
			if e.droppedPlaces[p] {
				e.postponed = append(e.postponed, e.recipes[h])
			}
		}
	}
}

func (e *edit) delayable(p petri.Place) bool {
	return !slices.ContainsFunc(e.Net.Increasers(p), func(h petri.Transition) bool {
		return !e.silent(h) || len(e.Net.Post(h)) != 1
	})
}

// silent reports whether t has no inhibitor arc and changes only hidden places.
func (e *edit) silent(t petri.Transition) bool {
	return len(e.Net.Inhibitors(t)) == 0 &&
		!slices.ContainsFunc(e.Net.Effect(t), func(a petri.Arc) bool { return !e.hidden(a.Place) })
}

// fusePairs fuses each producer with each consumer of the suitable places that
// are initially empty.
func (e *edit) fusePairs(suitable func(petri.Place) bool) {
	for p := range petri.Place(e.Net.NumPlaces()) {
		producers, consumers := e.Net.Increasers(p), e.Net.Postset(p)
		growth := len(producers)*len(consumers) - len(producers) - len(consumers)
		if e.initial[p] > 0 || len(producers) == 0 || growth > maxExtraTransitions || !suitable(p) || !e.claim(p, 1) {
			continue
		}
		for _, h := range producers {
			for _, f := range consumers {
				e.fused = append(e.fused, []petri.Transition{h, f})
			}
		}
	}
}

// claim drops p and the transitions around it, provided that each consumer
// takes one token, each producer gives at most the given number, none does
// both, and no other fusion of this edit involves them.
func (e *edit) claim(p petri.Place, mostProduced int) bool {
	n := e.Net
	around := slices.Concat(n.Increasers(p), n.Postset(p))
	heavy := func(a petri.Arc) bool { return a.Weight > maxWeight }
	for _, t := range around {
		taken, given := weight(n.Pre(t), p), weight(n.Post(t), p)
		if e.droppedTransitions[t] || taken > 1 || given > mostProduced || taken > 0 && given > 0 ||
			e.recipes[t].length > maxRecipe/maxRepeats || slices.ContainsFunc(n.Effect(t), heavy) {
			return false
		}
	}
	e.droppedPlaces[p] = true
	for _, t := range around {
		e.droppedTransitions[t] = true
	}
	return true
}
