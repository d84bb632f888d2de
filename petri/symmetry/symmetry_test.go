package symmetry_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
	"github.com/petrel/petrel/petri/symmetry"
)

// quotient returns a path to each representative that is reachable.
func quotient(n *petri.Net, g *symmetry.Group) (markings []petri.Marking, paths [][]petri.Transition) {
	markings, paths = []petri.Marking{n.Initial()}, [][]petri.Transition{nil}
	seen := map[string]bool{fmt.Sprint(n.Initial()): true}
	for s := 0; s < len(markings); s++ {
		for t := range petri.Transition(n.NumTransitions()) {
			if !n.Enabled(markings[s], t) {
				continue
			}
			if m := slices.Clone(g.Successor(markings[s], t)); !seen[fmt.Sprint(m)] {
				seen[fmt.Sprint(m)] = true
				markings, paths = append(markings, m), append(paths, append(paths[s][:len(paths[s]):len(paths[s])], t))
			}
		}
	}
	return markings, paths
}

func TestQuotientKeepsGoalsAndItsPathsMapBack(t *testing.T) {
	reduced := 0
	for seed := range uint64(600) {
		n := nettest.Replicated(seed)
		full := nettest.Explore(n, 400)
		if full == nil {
			continue
		}
		goal := nettest.Predicate(rand.New(rand.NewPCG(seed, 0)), n, int(seed%3))
		g := symmetry.Find(t.Context(), n, goal)
		markings, paths := quotient(n, g)
		found := false
		for s, m := range markings {
			end := nettest.Replay(n, n.Initial(), g.Path(paths[s]))
			if end == nil || goal.Holds(n, end) != goal.Holds(n, m) {
				t.Fatalf("seed %d: the path to %v maps to a run to %v", seed, m, end)
			}
			found = found || goal.Holds(n, m)
		}
		if found != (len(full.Where(goal)) > 0) {
			t.Fatalf("seed %d: the quotient finds %v: %t", seed, goal, found)
		}
		if float64(len(markings))*g.Order() < float64(len(full.Markings)) {
			t.Fatalf("seed %d: %d orbits of a group of order %g cannot hold %d markings", seed, len(markings), g.Order(), len(full.Markings))
		}
		if len(markings) < len(full.Markings) {
			reduced++
		}
	}
	if reduced < 100 {
		t.Errorf("only %d nets were reduced", reduced)
	}
}

func TestEqualBranchesAreCountedNotNamed(t *testing.T) {
	n := nettest.Forks(1, 6, 2)
	g := symmetry.Find(t.Context(), n)
	// Six tokens on three positions make 28 multisets, between the start and the end.
	if markings, _ := quotient(n, g); g.Order() != 720 || len(markings) != 30 {
		t.Errorf("order %g and %d states, want 720 and 30", g.Order(), len(markings))
	}
	if order := symmetry.Find(t.Context(), n, petri.Marked(1)).Order(); order != 120 {
		t.Errorf("order %g with one branch observed, want 120", order)
	}
}

func BenchmarkFind(b *testing.B) {
	for name, n := range map[string]*petri.Net{"wide": nettest.Forks(1, 100, 10), "huge": nettest.Forks(250, 20, 10)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(symmetry.Find(b.Context(), n).Order(), "order")
			}
		})
	}
}
