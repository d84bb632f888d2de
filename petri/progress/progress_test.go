package progress_test

import (
	"slices"
	"testing"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
	"github.com/petrel/petrel/petri/progress"
)

func TestProgressDependsOnTheMarkingAlone(t *testing.T) {
	for seed := range uint64(500) {
		g := nettest.Explore(nettest.Random(seed, nettest.Shape{}), 300)
		if g == nil {
			continue
		}
		offsets, measure := progress.Offsets(g.Net), map[int]int64{0: 0}
		for s, edges := range g.Edges {
			for _, e := range edges {
				reached := measure[s] + offsets[e.Transition]
				if known, ok := measure[e.To]; ok && known != reached {
					t.Fatalf("seed %d: %v has progress %d and %d", seed, g.Markings[e.To], known, reached)
				}
				measure[e.To] = reached
			}
		}
	}
}

func TestOnlyTheEndOfALoopRegresses(t *testing.T) {
	n := nettest.Forks(3, 4, 5)
	b := n.Edit()
	again := b.AddTransition("again", petri.Origin{})
	b.Consume(again, petri.Place(n.NumPlaces()-1), 1)
	b.Produce(again, 0, 1)
	for u, offset := range progress.Offsets(b.Build()) {
		if offset == 0 || (offset < 0) != (petri.Transition(u) == again) {
			t.Errorf("transition %d has offset %d", u, offset)
		}
	}
}

func TestAShortLoopStaysInOneLayer(t *testing.T) {
	b := nettest.Forks(2, 1, 1).Edit()
	again := b.AddTransition("again", petri.Origin{})
	b.Consume(again, 2, 1)
	b.Produce(again, 1, 1)
	if offsets := progress.Offsets(b.Build()); offsets[again] != 0 || slices.Min(offsets) < 0 || slices.Max(offsets) < 1 {
		t.Errorf("got offsets %v", offsets)
	}
}
