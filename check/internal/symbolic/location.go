package symbolic

import (
	"cmp"
	"slices"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
)

// A layout lists the units of a net from the lowest level to the highest. The value of a level is the
// tokens of its place or, if it has several, the number from 1 of the one that has a token.
type layout [][]petri.Place

// valueOf returns that of a level in a marking, or -1 if no value says what its unit has there.
func valueOf(unit []petri.Place, m petri.Marking) (value int32) {
	if len(unit) == 1 {
		return int32(min(m[unit[0]], maxTokens+1))
	}
	for i, p := range unit {
		if m[p] > 1 || m[p] == 1 && value > 0 {
			return -1
		} else if m[p] == 1 {
			value = int32(i + 1)
		}
	}
	return value
}

// A location says where a diagram keeps the tokens of a place. They are offset plus sign times the value of a level
// or, if it has a state, one at that value. At level 0 the place is hidden: arcs on it are ignored, and it counts as empty.
type location struct {
	level, state int32
	sign, offset int64
}

func (l location) tokens(value int32) int {
	if l.state > 0 && value == l.state {
		return 1
	}
	return int(l.offset + l.sign*int64(value))
}

// changesOf returns a key that two places share if their tokens always change by the same or the opposite amount, and a sign that tells which.
func changesOf(n *petri.Net, p petri.Place) (key string, sign int64) {
	var changes []petri.Arc // by transition
	for _, t := range slices.Concat(n.Increasers(p), n.Decreasers(p)) {
		changes = append(changes, petri.Arc{Place: petri.Place(t), Weight: n.EffectOn(t, p)})
	}
	if changes = linear.Collect(changes); len(changes) > 0 && changes[0].Weight < 0 {
		return linear.Key(linear.AtLeast(changes, 0).Sum), -1
	}
	return linear.Key(changes), 1
}

// complements marks the places whose tokens always change by the opposite of another's.
func complements(n *petri.Net) []bool {
	keys, signs, seen := make([]string, n.NumPlaces()), make([]int64, n.NumPlaces()), map[int64]map[string]bool{1: {}, -1: {}}
	for p := range petri.Place(n.NumPlaces()) {
		keys[p], signs[p] = changesOf(n, p)
		seen[signs[p]][keys[p]] = true
	}
	marks := make([]bool, n.NumPlaces())
	for p := range marks {
		marks[p] = seen[-signs[p]][keys[p]]
	}
	return marks
}

// locate gives the units their levels, and returns the unit of each level. Single places whose
// tokens always change by the same or the opposite amount share the level of the highest.
// In the net of a process, that is the half which are complements.
func locate(n *petri.Net, units layout) (levels layout, locations []location) {
	type sharer struct {
		place petri.Place
		sign  int64
	}
	initial, first, shares := n.Initial(), map[string]sharer{}, map[petri.Place]sharer{}
	for _, unit := range slices.Backward(units) {
		if p := unit[0]; len(unit) == 1 {
			key, sign := changesOf(n, p)
			if other, known := first[key]; known && initial[p] <= maxTokens {
				shares[p] = sharer{other.place, sign * other.sign}
				continue
			}
			first[key] = sharer{p, sign}
		}
		levels = append(levels, unit)
	}
	slices.Reverse(levels)
	locations = make([]location, n.NumPlaces())
	for k, unit := range levels {
		for i, p := range unit {
			if locations[p] = (location{level: int32(k + 1), state: int32(i + 1)}); len(unit) == 1 {
				locations[p] = location{level: int32(k + 1), sign: 1}
			}
		}
	}
	for p, with := range shares {
		locations[p] = location{level: locations[with.place].level, sign: with.sign, offset: int64(initial[p]) - with.sign*int64(initial[with.place])}
	}
	return levels, locations
}

// A term is what one level adds to a sum of places: its value times a weight or, for a unit, an entry of a table.
type term struct {
	level  int32
	weight int64
	table  []int64
	// least and most are the range of the sum from this level down.
	least, most int64
}

func (t *term) at(value int32) int64 {
	if t.table != nil {
		return t.table[value]
	}
	return t.weight * int64(value)
}

// termsOf returns a sum of places as a constant and terms from the lowest level up, after one that is zero.
func (f *forest) termsOf(sum []petri.Arc) (terms []term, constant int64) {
	terms = []term{{}}
	for _, a := range slices.SortedFunc(slices.Values(sum), func(a, b petri.Arc) int { return cmp.Compare(f.locations[a.Place].level, f.locations[b.Place].level) }) {
		l := f.locations[a.Place]
		if l.level > terms[len(terms)-1].level {
			terms = append(terms, term{level: l.level})
		}
		t := &terms[len(terms)-1]
		if t.weight, constant = t.weight+int64(a.Weight)*l.sign, constant+int64(a.Weight)*l.offset; l.state == 0 {
			continue
		} else if t.table == nil {
			t.table = make([]int64, len(f.levels[l.level-1])+1)
		}
		t.table[l.state] += int64(a.Weight)
	}
	for i := 1; i < len(terms); i++ {
		t, extremes := &terms[i], terms[i].table
		if extremes == nil {
			extremes = []int64{0, t.at(f.most[t.level])}
		}
		t.least, t.most = terms[i-1].least+slices.Min(extremes), terms[i-1].most+slices.Max(extremes)
	}
	return terms, constant
}
