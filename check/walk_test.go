package check

import (
	"testing"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
)

func TestWalksClearOnlyWhatCanFire(t *testing.T) {
	cleared, dead := 0, 0
	for seed := range uint64(100) {
		net := nettest.Varied(seed)
		graph := nettest.Explore(net, 2_000)
		if graph == nil {
			continue
		}
		c := newChecker(t.Context(), &petri.Model{Net: net}, Options{})
		c.walk()
		want := 0
		for u := range petri.Transition(net.NumTransitions()) {
			if len(graph.Where(petri.Fireable(u))) == 0 {
				want++
			}
		}
		if got := c.search([]Property{NoDeadTransitions})[0]; len(got.Culprits) != want || (got.Verdict == Holds) != (want == 0) {
			t.Errorf("seed %d: got %+v, want %d dead transitions", seed, got, want)
		}
		cleared, dead = cleared+int(c.fired.Count()), dead+want
	}
	if cleared == 0 || dead == 0 {
		t.Errorf("%d transitions were cleared, and %d dead", cleared, dead)
	}
}
