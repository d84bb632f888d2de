package bpmn

import "strconv"

// Slots draws n copies of something that cannot tell its own instances apart,
// and returns for each the arcs that claim it. Only the first free copy can be
// claimed, which spares the states that differ by a permutation. The copy gives
// itself up by the arcs release. If the standard allows more than n, cut says so.
func Slots(f Frame, n int, cut *Cut, draw func(f Frame, release Arcs)) (claims []Arcs) {
	f = f.Holding(Exactly(1))
	if n == 1 && cut == nil {
		draw(f, Arcs{})
		return []Arcs{{}}
	}
	var before []*Place
	for i := 0; i < n && !f.net.TooLarge(); i++ {
		slot, capacity := f.Part(strconv.Itoa(i+1)), AtMost(1)
		if i == n-1 && cut != nil {
			capacity = CutAt(1, cut)
		}
		occupied := slot.Holding(capacity).Place("occupied")
		draw(slot, Take(occupied))
		claims = append(claims, Join(Read(before...), Put(occupied)))
		before = append(before, occupied)
	}
	return claims
}
