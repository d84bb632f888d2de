package plan

import (
	"slices"
	"testing"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
)

// verifyRecurrent checks a definite answer about whether goal always stays reachable.
func (s sample) verifyRecurrent(t *testing.T, goal petri.Predicate, a ask.Answer) {
	t.Helper()
	can := s.graph.CanReach(goal)
	if want := ask.VerdictOf(!slices.Contains(can, false)); a.Verdict != want {
		t.Fatalf("seed %d, %v: %+v, want verdict %d", s.seed, goal, a, want)
	}
	if end := nettest.Replay(s.net, s.net.Initial(), path(a)); a.Verdict == ask.No && (end == nil || can[s.graph.Where(Exactly(end))[0]]) {
		t.Fatalf("seed %d, %v: it is reachable after %+v", s.seed, goal, a)
	}
}

func TestRecurrentAgreesWithTheGraph(t *testing.T) {
	for _, s := range finiteSamples(500) {
		goals := append(s.goals, Exactly(s.net.Initial()))[:len(s.goals)+int(s.seed%2)]
		for _, o := range combinations() {
			reports := 0
			recurrent(s.net, goals, o, func(goal int, a ask.Answer) {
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
		team := newTeam(packed.Compile(s.net), questions(ask.Recur, s.goals), automatic(), func(goal int, a ask.Answer) {
			refuted++
			s.verifyRecurrent(t, s.goals[goal], a)
		})
		newRecurrence(team, team.view(ask.Recur).reduced(team.Options), team.Options).probe(100)
	}
	if refuted < 50 {
		t.Errorf("only %d goals were refuted", refuted)
	}
}
