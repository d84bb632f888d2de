package symbolic_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/check/internal/symbolic"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
)

// The tests of package check compare verdicts, but there a shorter witness replaces the one from here.
func TestRunsArriveAndOnlySafeNetsAreAnswered(t *testing.T) {
	var runs, refusals int
	for seed := range uint64(2000) {
		n := nettest.Random(seed, nettest.Shape{NoWeights: true})
		if seed%4 == 0 {
			n = nettest.Stoppable(seed)
		}
		g := nettest.Explore(n, 500)
		if g == nil {
			continue
		}
		compiled, goal := packed.Compile(n), nettest.Predicate(rand.New(rand.NewPCG(seed, 1)), n, 2)
		q := search.Query{Goals: []search.Goal{{Predicate: compiled.Predicate(goal)}}, Bad: func(petri.Marking) bool { return true }}
		f, err := symbolic.Explore(budget.New(t.Context(), budget.Limits{Memory: 1 << 30}), compiled, q)
		if err != nil {
			refusals++
			continue
		}
		if slices.ContainsFunc(g.Markings, func(m petri.Marking) bool { return slices.Max(m) > 1 }) {
			t.Fatalf("seed %d: an unsafe net was answered", seed)
		}
		for i, run := range []*search.Run{f.Goals[0], f.Stuck} {
			target := []petri.Predicate{goal, petri.Deadlock{}}[i]
			if (run == nil) != (g.Where(target) == nil) {
				t.Fatalf("seed %d: got the run %v to %v", seed, run, target)
			} else if run == nil {
				continue
			}
			if end := nettest.Replay(n, n.Initial(), run.Path); end == nil || !target.Holds(n, end) {
				t.Fatalf("seed %d: %v does not lead to %v", seed, run.Path, target)
			}
			runs++
		}
	}
	if runs < 500 || refusals == 0 {
		t.Errorf("%d runs and %d refusals", runs, refusals)
	}
}
