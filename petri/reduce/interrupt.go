package reduce

import (
	"slices"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
)

// delayInterruptibleProducers fuses the steps of a branch that can be stopped.
// Each of them reads a place that says "alive", and has a rival that aborts once
// that place is empty, so no other rule applies.
//
// A producer that only fills one place is delayed until its token is taken. That
// is possible if the consumer needs all that the producer reads. Any other
// consumer must have a shortcut: a transition that does the work of both, as an
// abort before the step does for an abort after it. No deadlock is lost provided
// that the token can never be stranded on the place.
func delayInterruptibleProducers(e *edit) {
	n, pairs := e.Net, complements{}
	for p := range petri.Place(n.NumPlaces()) {
		producers, consumers := n.Increasers(p), n.Postset(p)
		if e.initial[p] > 0 || len(producers) == 0 || len(producers)*len(consumers) > maxPairs || !e.neverStranded(p, pairs) {
			continue
		}
		if fused, ok := e.delayed(p); ok && len(fused) <= len(producers)+len(consumers)+maxExtraTransitions && e.claim(p, 1) {
			e.fused = append(e.fused, fused...)
		}
	}
}

// maxPairs limits the producers times the consumers of a place that is looked at.
const maxPairs = 1024

// delayed returns the sequences that replace the transitions around p.
func (e *edit) delayed(p petri.Place) (fused [][]petri.Transition, ok bool) {
	n := e.Net
	for _, h := range n.Increasers(p) {
		if !e.silent(h) || slices.ContainsFunc(n.Effect(h), func(a petri.Arc) bool { return a.Weight > 0 && a.Place != p }) {
			return nil, false
		}
		for _, f := range n.Postset(p) {
			if e.hasShortcut(h, f) {
				continue
			}
			// Besides p, what h leaves behind is what it reads.
			if slices.ContainsFunc(n.Post(h), func(a petri.Arc) bool { return a.Weight > weight(n.Pre(f), a.Place) }) {
				return nil, false
			}
			fused = append(fused, []petri.Transition{h, f})
		}
	}
	return fused, true
}

// hasShortcut reports whether one transition has the effect of h and f, and is
// enabled wherever f would be if h had fired earlier. A fusion that drops the
// shortcut would have to drop h or f too, so none of the same edit does.
func (e *edit) hasShortcut(h, f petri.Transition) bool {
	n := e.Net
	effect := linear.Collect(slices.Concat(n.Effect(h), n.Effect(f)))
	taken := slices.IndexFunc(effect, func(a petri.Arc) bool { return a.Weight < 0 && n.EffectOn(h, a.Place) < 0 })
	if taken < 0 || len(n.Decreasers(effect[taken].Place)) > maxPairs {
		return false
	}
	return slices.ContainsFunc(n.Decreasers(effect[taken].Place), func(t petri.Transition) bool {
		return slices.Equal(n.Effect(t), effect) && len(n.Inhibitors(t)) == 0 &&
			!slices.ContainsFunc(n.Pre(t), func(a petri.Arc) bool { return a.Weight > weight(n.Pre(f), a.Place)-n.EffectOn(h, a.Place) })
	})
}

// neverStranded reports whether a token on p always enables a consumer: for each
// other place that one of them needs, a rival needs only its complement.
func (e *edit) neverStranded(p petri.Place, pairs complements) bool {
	n := e.Net
	plain := func(t petri.Transition) bool {
		return len(n.Inhibitors(t)) == 0 && !slices.ContainsFunc(n.Pre(t), func(a petri.Arc) bool { return a.Weight > 1 })
	}
	var otherwise []petri.Place
	for _, t := range n.Postset(p) {
		if pre := n.Pre(t); len(pre) == 2 && plain(t) {
			otherwise = append(otherwise, pre[0].Place+pre[1].Place-p)
		}
	}
	uncovered := func(a petri.Arc) bool {
		return a.Place != p && !slices.ContainsFunc(otherwise, func(q petri.Place) bool { return pairs.oneIsMarked(e, a.Place, q) })
	}
	return slices.ContainsFunc(n.Postset(p), func(t petri.Transition) bool { return plain(t) && !slices.ContainsFunc(n.Pre(t), uncovered) })
}

// complements remembers for pairs of places whether one of them is always marked.
type complements map[[2]petri.Place]bool

func (c complements) oneIsMarked(e *edit, p, q petri.Place) bool {
	if p == q || e.initial[p]+e.initial[q] == 0 {
		return false
	}
	answer, known := c[[2]petri.Place{p, q}]
	if !known {
		loses := func(t petri.Transition) bool { return e.Net.EffectOn(t, p)+e.Net.EffectOn(t, q) < 0 }
		answer = !slices.ContainsFunc(e.Net.Decreasers(p), loses) && !slices.ContainsFunc(e.Net.Decreasers(q), loses)
		c[[2]petri.Place{p, q}] = answer
	}
	return answer
}
