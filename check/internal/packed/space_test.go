package packed_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
)

func open(t *testing.T, n *petri.Net, limits budget.Limits) *packed.Space {
	meter := budget.New(t.Context(), limits).Open()
	t.Cleanup(meter.Close)
	return packed.NewSpace(packed.Compile(n), meter)
}

// Both number states breadth first, so the graphs must be identical.
func TestSpaceAgreesWithTheNaiveExplorer(t *testing.T) {
	for seed := range uint64(600) {
		g := nettest.Explore(nettest.Random(seed, nettest.Shape{}), 1000)
		if g == nil {
			continue
		}
		space := open(t, g.Net, budget.Limits{Memory: 1 << 30})
		p := nettest.Predicate(rand.New(rand.NewPCG(seed, 1)), g.Net, 3)
		compiled := space.Net().Predicate(p)
		for s, m := range g.Markings {
			space.Goto(packed.State(s))
			var edges []nettest.Edge
			for _, u := range space.Enabled() {
				to, _, err := space.Successor(u)
				if err != nil {
					t.Fatal(err)
				}
				edges = append(edges, nettest.Edge{Transition: u, To: int(to)})
			}
			if !slices.Equal(space.Marking(), m) || !slices.Equal(edges, g.Edges[s]) {
				t.Fatalf("seed %d: got %v with %v, want %v with %v", seed, space.Marking(), edges, m, g.Edges[s])
			}
			if compiled.Holds(m) != p.Holds(g.Net, m) {
				t.Fatalf("seed %d: %v is compiled wrongly for %v", seed, p, m)
			}
		}
	}
}

// Random walks on wide, unbounded nets grow trees of several levels and widen them.
func TestWideSpaceKeepsEveryMarking(t *testing.T) {
	for seed := range uint64(12) {
		n := nettest.Random(seed, nettest.Shape{Places: 20 << seed % 3000, Transitions: 3000})
		space, r := open(t, n, budget.Limits{}), rand.New(rand.NewPCG(seed, 2))
		markings := []petri.Marking{n.Initial()}
		for range 1500 {
			space.Goto(packed.State(max(0, len(markings)-1-r.IntN(3))))
			if enabled := space.Enabled(); len(enabled) > 0 {
				u := enabled[r.IntN(len(enabled))]
				want := n.Fire(markings[space.At()], u)
				to, fresh, err := space.Successor(u)
				if fresh {
					markings = append(markings, want)
				}
				if err != nil || !slices.Equal(markings[to], want) {
					t.Fatalf("seed %d: wrong successor, error %v", seed, err)
				}
			}
		}
		space.Goto(0)
		if err := space.Retain(func(s packed.State) bool { return s%2 == 0 }); err != nil {
			t.Fatal(err)
		}
		for s := 0; s < len(markings); s += 2 {
			if to, fresh, _ := space.Add(markings[s]); fresh || int(to) != s/2 {
				t.Fatalf("seed %d: state %d became %d", seed, s, to)
			}
			if space.Goto(packed.State(s / 2)); !slices.Equal(space.Marking(), markings[s]) {
				t.Fatalf("seed %d: state %d changed", seed, s)
			}
		}
	}
}

func counter() *petri.Net {
	var b petri.Builder
	b.Produce(b.AddTransition("count", petri.Origin{}), b.AddPlace("p", petri.Origin{}), 1)
	return b.Build()
}

func TestLimitsEndAnEndlessSearch(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for want, b := range map[budget.Resource]*budget.Budget{
		budget.States:    budget.New(t.Context(), budget.Limits{States: 300_000}),
		budget.Memory:    budget.New(t.Context(), budget.Limits{Memory: 1 << 20}),
		budget.Cancelled: budget.New(cancelled, budget.Limits{}),
	} {
		meter := b.Open()
		space := packed.NewSpace(packed.Compile(counter()), meter)
		state, _, err := space.Successor(0)
		for ; err == nil; state, _, err = space.Successor(0) {
			if space.Goto(state); space.Marking()[0] != int(state) {
				t.Fatalf("state %d has %v", state, space.Marking())
			}
		}
		meter.Close()
		if got, ok := errors.AsType[*budget.Exceeded](err); !ok || got.Resource != want {
			t.Errorf("got %v, want resource %d", err, want)
		}
	}
}

func TestEdgesAllocateNothing(t *testing.T) {
	space := open(t, counter(), budget.Limits{})
	step := func() {
		state, _, _ := space.Successor(space.Enabled()[0])
		space.Goto(state % 8)
	}
	if allocations := testing.AllocsPerRun(1000, step); allocations > 0 {
		t.Errorf("%v allocations an edge", allocations)
	}
}
