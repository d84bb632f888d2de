package nettest

import (
	"math/rand/v2"

	"github.com/petrel/petrel/petri"
)

// Varied returns a net of any of the kinds in this package. Many are two nets
// side by side, since reductions need steps that a question does not see. Some
// have capacities, and some a place whose tokens come in hundreds of millions.
func Varied(seed uint64) *petri.Net {
	r := rand.New(rand.NewPCG(seed, 0x7a41ed))
	var n *petri.Net
	switch kind := r.IntN(10); {
	case kind == 0:
		n = Stoppable(seed)
	case kind == 1:
		n = Replicated(seed)
	case kind < 6:
		shape := Shape{Places: 4 + r.IntN(3), Transitions: 5}
		n = sideBySide(r, Random(seed, shape), Random(^seed, shape))
	default:
		n = Random(seed, Shape{})
	}
	if r.IntN(5) == 0 {
		n = withCapacities(r, n)
	}
	if r.IntN(6) == 0 {
		n = scaled(n, petri.Place(r.IntN(n.NumPlaces())), 1<<28-r.IntN(2))
	}
	return n
}

// sideBySide joins two nets by at most one read arc and one inhibitor arc.
func sideBySide(r *rand.Rand, first, second *petri.Net) *petri.Net {
	b, shift := first.Edit(), petri.Place(first.NumPlaces())
	for _, tokens := range second.Initial() {
		b.Mark(b.AddPlace("q", petri.Origin{}), tokens)
	}
	reader, inhibited := r.IntN(2*second.NumTransitions()), r.IntN(4*second.NumTransitions())
	for t := range second.NumTransitions() {
		twin := b.AddTransitionMapped("t", second, petri.Transition(t), func(a petri.Arc) petri.Arc { return petri.Arc{Place: a.Place + shift, Weight: a.Weight} })
		if t == reader {
			b.Read(twin, 0, 1)
		}
		if t == inhibited {
			b.Inhibit(twin, 1, 1)
		}
	}
	return b.Build()
}

// withCapacities limits most places by inhibitor arcs, as the PNML reader does.
func withCapacities(r *rand.Rand, n *petri.Net) *petri.Net {
	b := n.Edit()
	for p, tokens := range n.Initial() {
		place, capacity := petri.Place(p), tokens+r.IntN(3)
		for _, t := range n.Increasers(place) {
			if room := capacity - n.EffectOn(t, place); room >= 0 {
				b.Inhibit(t, place, room+1)
			}
		}
	}
	return b.Build()
}

// scaled multiplies the tokens and arcs of one place, which changes no run.
func scaled(n *petri.Net, place petri.Place, factor int) *petri.Net {
	scale := func(a petri.Arc) petri.Arc {
		if a.Place == place {
			a.Weight *= factor
		}
		return a
	}
	var b petri.Builder
	for _, tokens := range n.Initial() {
		p := b.AddPlace("p", petri.Origin{})
		b.Mark(p, scale(petri.Arc{Place: p, Weight: tokens}).Weight)
	}
	for t := range petri.Transition(n.NumTransitions()) {
		b.AddTransitionMapped("t", n, t, scale)
	}
	return b.Build()
}
