package cover_test

import (
	"slices"
	"testing"

	"github.com/petrel/petrel/check/internal/cover"
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
)

// nodes returns the nodes of the graph of n, or nil if there are many.
func nodes(t *testing.T, n *petri.Net) (all []petri.Marking, unbounded bool) {
	meter := budget.New(t.Context(), budget.Limits{States: 2000}).Open()
	defer meter.Close()
	g := cover.New(packed.Compile(n), meter)
	for !g.Complete() {
		m, err := g.Expand()
		if err != nil {
			return nil, false
		}
		all = append(all, slices.Clone(m))
	}
	return all, g.Unbounded
}

func TestEveryReachableMarkingHasANode(t *testing.T) {
	infinite := 0
	for seed := range uint64(1000) {
		n := nettest.Random(seed, nettest.Shape{})
		all, unbounded := nodes(t, n)
		if all == nil {
			continue
		}
		if g := nettest.Explore(n, 2000); unbounded != (g == nil) || !unbounded && len(all) != len(g.Markings) {
			t.Fatalf("seed %d: %d nodes, unbounded: %t", seed, len(all), unbounded)
		}
		if !unbounded {
			continue
		}
		infinite++
		for queue, i := []petri.Marking{n.Initial()}, 0; i < min(len(queue), 300); i++ {
			m := queue[i]
			if !slices.ContainsFunc(all, func(node petri.Marking) bool {
				return slices.EqualFunc(node, m, func(a, b int) bool { return a == b || a == cover.Omega })
			}) {
				t.Fatalf("seed %d: no node stands for %v", seed, m)
			}
			for u := range petri.Transition(n.NumTransitions()) {
				if n.Enabled(m, u) {
					queue = append(queue, n.Fire(m, u))
				}
			}
		}
	}
	if infinite < 50 {
		t.Errorf("only %d nets are unbounded", infinite)
	}
}
