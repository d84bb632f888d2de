package symbolic

import (
	"slices"
	"testing"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
)

func TestAUnitNeverHasTwoTokens(t *testing.T) {
	joined := 0
	for seed := range uint64(600) {
		n := nettest.Random(seed, nettest.Shape{})
		g, units := nettest.Explore(n, 300), blockOrder(n).gather(components(t.Context(), n, nil))
		if places := slices.Concat(units...); len(places) != n.NumPlaces() || len(slices.Compact(slices.Sorted(slices.Values(places)))) != len(places) {
			t.Fatalf("seed %d: %v is no partition", seed, units)
		}
		for _, unit := range units {
			if len(unit) == 1 || g == nil {
				continue
			}
			if joined++; slices.ContainsFunc(g.Markings, func(m petri.Marking) bool { return valueOf(unit, m) < 0 }) {
				t.Errorf("seed %d: %v has two tokens", seed, unit)
			}
		}
	}
	if joined < 50 {
		t.Errorf("only %d units have several places", joined)
	}
}
