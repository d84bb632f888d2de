package nettest

import "github.com/petrel/petrel/petri"

// Replicated returns copies of a small random net that share its first place.
// For odd seeds they form a ring, in which the first transition of each also
// reads a place of the next.
func Replicated(seed uint64) *petri.Net {
	part := Random(seed, Shape{Places: 3 + int(seed/2%3)})
	copies, own := 2+int(seed/6%3), part.NumPlaces()-1
	place := func(copy int, p petri.Place) petri.Place {
		return min(p, 1) * (p + petri.Place(copy%copies*own))
	}
	var b petri.Builder
	b.Mark(b.AddPlace("shared", petri.Origin{}), part.Initial()[0])
	for range copies {
		for _, tokens := range part.Initial()[1:] {
			b.Mark(b.AddPlace("p", petri.Origin{}), tokens)
		}
	}
	for copy := range copies {
		for t := range petri.Transition(part.NumTransitions()) {
			u := b.AddTransitionMapped("t", part, t, func(a petri.Arc) petri.Arc { return petri.Arc{Place: place(copy, a.Place), Weight: a.Weight} })
			if t == 0 && seed%2 == 1 {
				b.Read(u, place(copy+1, 1), 1)
			}
		}
	}
	return b.Build()
}
