package reach

import (
	"slices"
	"testing"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
	"github.com/petrel/petrel/petri/reduce"
)

// verifyRecurrent checks a definite answer about whether goal always stays reachable.
func (s sample) verifyRecurrent(t *testing.T, goal petri.Predicate, a Answer) {
	t.Helper()
	can := s.graph.CanReach(goal)
	if want := verdict(!slices.Contains(can, false)); a.Verdict != want {
		t.Fatalf("seed %d, %v: %+v, want verdict %d", s.seed, goal, a, want)
	}
	if end := nettest.Replay(s.net, s.net.Initial(), a.Path); a.Verdict == No && (end == nil || can[s.graph.Where(Exactly(end))[0]]) {
		t.Fatalf("seed %d, %v: it is reachable after %+v", s.seed, goal, a)
	}
}

func TestRecurrentAgreesWithTheGraph(t *testing.T) {
	for _, s := range finiteSamples(500) {
		goals := append(s.goals, Exactly(s.net.Initial()))[:len(s.goals)+int(s.seed%2)]
		for _, o := range combinations() {
			reports := 0
			Recurrent(t.Context(), s.net, goals, o, func(goal int, a Answer) {
				reports++
				s.verifyRecurrent(t, goals[goal], a)
			})
			if reports != len(goals) {
				t.Fatalf("seed %d: %d reports for %d goals", s.seed, reports, len(goals))
			}
		}
	}
}

func TestProbesRefuteRightly(t *testing.T) {
	refuted := 0
	for _, s := range finiteSamples(200) {
		r := recurrence{Options: All().within(t.Context()), view: newView(s.net, s.goals).reduced(t.Context(), reduce.Deadlocks)}
		r.open = slices.Clone(r.goals)
		r.report = func(goal int, a Answer) {
			refuted++
			s.verifyRecurrent(t, s.goals[goal], a)
		}
		r.probe(100)
	}
	if refuted < 50 {
		t.Errorf("only %d goals were refuted", refuted)
	}
}

func TestLiveAgreesWithTheGraph(t *testing.T) {
	live := 0
	for _, s := range finiteSamples(1500) {
		a := Live(t.Context(), s.net, combinations()[s.seed%16])
		if a.Verdict != Yes {
			s.verifyRecurrent(t, petri.Fireable(a.Value), a)
			continue
		}
		live++
		for u := range s.net.NumTransitions() {
			s.verifyRecurrent(t, petri.Fireable(u), a)
		}
	}
	if live < 50 {
		t.Errorf("only %d nets are live", live)
	}
}
