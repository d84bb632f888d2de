package packed

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/invariant"
)

// A field is a run of bits within one word of a state. It counts the tokens on
// one place, or says which place of an exclusive group has the token.
type field struct {
	places []petri.Place
	// firstCode is the value that stands for the first place of a group: 0 if
	// the group always has its token, and otherwise 1.
	firstCode int
	width     int
	// guessed counters have no known bound. Their top bit shows an overflow.
	guessed bool
	// dependent fields follow from the others, and need not be in the key.
	dependent   bool
	word, shift int
}

func (f *field) isGroup() bool { return len(f.places) > 1 }

func (f *field) value(state []uint64) int { return int(state[f.word] >> f.shift & (1<<f.width - 1)) }

// tokens returns the tokens on the i-th place if the field has this value.
func (f *field) tokens(i, value int) int {
	switch {
	case !f.isGroup():
		return value
	case value == f.firstCode+i:
		return 1
	}
	return 0
}

// unit returns what one token on the i-th place adds to the field's word.
func (f *field) unit(i int) uint64 {
	if f.isGroup() {
		return uint64(f.firstCode+i) << f.shift
	}
	return 1 << f.shift
}

// chooseFields gives a field to every place that can change.
func chooseFields(ctx context.Context, net *Net) []*field {
	n := net.Net
	semiflows, initial := invariant.Semiflows(ctx, n), n.Initial()
	bounds := invariant.Bounds(n, semiflows)
	for p, never := range invariant.NeverMarked(n, func(petri.Transition) bool { return true }) {
		if never {
			bounds[p] = 0
		}
	}
	var fields []*field
	counters, grouped := map[petri.Place]*field{}, make([]bool, n.NumPlaces())
	for _, group := range exclusiveGroups(n, semiflows) {
		group = slices.DeleteFunc(group, func(p petri.Place) bool { return bounds[p] == 0 })
		f := &field{places: group, firstCode: 1}
		if conserved(n, initial, group) {
			f.firstCode = 0
		}
		if f.width = bits.Len(uint(f.firstCode + len(group) - 1)); len(group) < 2 || f.width == len(group) {
			continue // counters are as narrow, and may be dependent
		}
		fields = append(fields, f)
		for _, p := range group {
			grouped[p] = true
		}
	}
	for p := range petri.Place(n.NumPlaces()) {
		if grouped[p] || bounds[p] == 0 || !net.changes(p) {
			continue
		}
		f, most := &field{places: []petri.Place{p}}, bounds[p]
		if len(n.Increasers(p)) == 0 {
			most = initial[p]
		} else if most == invariant.NoBound {
			f.guessed, f.width, most = true, 1, initial[p]
			for _, t := range n.Increasers(p) {
				most = max(most, n.EffectOn(t, p))
			}
		}
		f.width += max(1, bits.Len(uint(most)))
		fields, counters[p] = append(fields, f), f
	}
	markDependent(counters, semiflows)
	slices.SortFunc(fields, func(a, b *field) int { return cmp.Compare(a.places[0], b.places[0]) })
	return fields
}

// markDependent picks for each invariant its widest counter that no invariant
// used before mentions. So the counters can be worked out one after another.
func markDependent(counters map[petri.Place]*field, invariants []invariant.Invariant) {
	mentioned := map[petri.Place]bool{}
	for _, inv := range invariants {
		var widest *field
		for _, term := range inv.Sum {
			if f := counters[term.Place]; f != nil && !mentioned[term.Place] && (widest == nil || f.width > widest.width) {
				widest = f
			}
		}
		if widest != nil {
			widest.dependent = true
			for _, term := range inv.Sum {
				mentioned[term.Place] = true
			}
		}
	}
}

// conserved reports whether an exclusive group has a token that it never loses.
func conserved(n *petri.Net, initial petri.Marking, group []petri.Place) bool {
	set := newPlaceSet(n)
	for _, p := range group {
		set.add(p)
	}
	for _, loss := range set.loss {
		if loss != 0 {
			return false
		}
	}
	return slices.ContainsFunc(group, func(p petri.Place) bool { return initial[p] > 0 })
}

// A placeSet knows how many tokens each transition takes out of it.
type placeSet struct {
	net    *petri.Net
	places []petri.Place
	loss   map[petri.Transition]int
}

func newPlaceSet(n *petri.Net) *placeSet { return &placeSet{net: n, loss: map[petri.Transition]int{}} }

func (s *placeSet) add(p petri.Place) {
	s.places = append(s.places, p)
	for _, t := range slices.Concat(s.net.Increasers(p), s.net.Decreasers(p)) {
		s.loss[t] -= s.net.EffectOn(t, p)
	}
}

// absorbs reports whether all tokens that reach p come out of the set.
func (s *placeSet) absorbs(p petri.Place) bool {
	return !slices.ContainsFunc(s.net.Increasers(p), func(t petri.Transition) bool { return s.loss[t] < s.net.EffectOn(t, p) })
}

// exclusiveGroups returns disjoint groups of places that never hold two tokens
// between them: those that invariants give, and those through which a single
// token flows until it is lost, which no invariant covers.
func exclusiveGroups(n *petri.Net, semiflows []invariant.Invariant) [][]petri.Place {
	groups, initial := invariant.Groups(n, semiflows), n.Initial()
	grouped := make([]bool, n.NumPlaces())
	for _, p := range slices.Concat(groups...) {
		grouped[p] = true
	}
	for source := range petri.Place(n.NumPlaces()) {
		if grouped[source] || initial[source] != 1 || len(n.Increasers(source)) > 0 {
			continue
		}
		set := newPlaceSet(n)
		set.add(source)
		for i := 0; i < len(set.places); i++ {
			for _, t := range n.Decreasers(set.places[i]) {
				for _, a := range n.Effect(t) {
					if a.Weight > 0 && !grouped[a.Place] && initial[a.Place] == 0 && set.absorbs(a.Place) {
						set.add(a.Place)
						grouped[a.Place] = true
					}
				}
			}
		}
		if len(set.places) > 1 {
			groups = append(groups, set.places)
		}
	}
	return groups
}

// widen makes room in the counters that overflowed. From the third time on
// the other guesses grow with them, so that restarts stay few.
func widen(fields []*field, state []uint64, times int) {
	widest := 0
	for _, f := range fields {
		if f.guessed && f.value(state)>>(f.width-1) != 0 {
			f.width += (f.width + 1) / 2
			widest = max(widest, f.width)
		}
	}
	for _, f := range fields {
		if f.guessed && times >= 3 && f.width < widest {
			f.width++
		}
	}
}
