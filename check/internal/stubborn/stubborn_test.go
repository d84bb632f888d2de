package stubborn_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/bits-and-blooms/bitset"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/stubborn"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
)

// graphs calls test with the full graph of each bounded random net.
func graphs(t *testing.T, test func(g *nettest.Graph, net *packed.Net, r *rand.Rand)) {
	for seed := range uint64(2500) {
		n := nettest.Random(seed, nettest.Shape{})
		switch seed % 5 {
		case 0:
			n = nettest.Stoppable(seed)
		case 1, 2:
			n = withSwitch(n, rand.New(rand.NewPCG(seed, 1)))
		}
		if g := nettest.Explore(n, 500); g != nil {
			test(g, packed.Compile(g.Net), rand.New(rand.NewPCG(seed, 0)))
		}
		if t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
}

// withSwitch adds two places between which transitions move a token, and now and then spoil that.
func withSwitch(n *petri.Net, r *rand.Rand) *petri.Net {
	b := n.Edit()
	places := []petri.Place{b.AddPlace("on", petri.Origin{}), b.AddPlace("off", petri.Origin{})}
	b.Mark(places[0], 1)
	b.Mark(places[1], r.IntN(10)/9)
	for t := range petri.Transition(n.NumTransitions()) {
		switch side := r.IntN(2); r.IntN(4) {
		case 0:
			b.Consume(t, places[side], 1)
			b.Produce(t, places[1-side], 1+r.IntN(10)/9)
		case 1, 2:
			b.Read(t, places[side], 1)
		}
	}
	return b.Build()
}

// depths returns the distance of each state that is reached by firing only what choose returns.
func depths(g *nettest.Graph, choose func(petri.Marking, []petri.Transition) []petri.Transition) map[int]int {
	depth := map[int]int{0: 0}
	for queue := []int{0}; len(queue) > 0; queue = queue[1:] {
		var enabled []petri.Transition
		for _, e := range g.Edges[queue[0]] {
			enabled = append(enabled, e.Transition)
		}
		chosen := choose(g.Markings[queue[0]], enabled)
		for _, e := range g.Edges[queue[0]] {
			if _, seen := depth[e.To]; !seen && slices.Contains(chosen, e.Transition) {
				depth[e.To] = depth[queue[0]] + 1
				queue = append(queue, e.To)
			}
		}
	}
	return depth
}

func TestReducePreservesDeadlocksAndTheirDistance(t *testing.T) {
	full, reduced := 0, 0
	graphs(t, func(g *nettest.Graph, net *packed.Net, _ *rand.Rand) {
		sets := stubborn.New(net)
		minimised := func(m petri.Marking, enabled []petri.Transition) []petri.Transition {
			defer sets.Backtrack(0)
			return sets.Descend(m, enabled)
		}
		for _, depth := range []map[int]int{depths(g, sets.Reduce), depths(g, minimised)} {
			for _, s := range g.Where(petri.Deadlock{}) {
				if got, ok := depth[s]; !ok || got != g.Depth[s] {
					t.Errorf("deadlock %v: reached %v at depth %d, want %d", g.Markings[s], ok, got, g.Depth[s])
				}
			}
			full, reduced = full+len(g.Markings), reduced+len(depth)
		}
	})
	if reduced > full*3/4 {
		t.Errorf("%d of %d states are left", reduced, full)
	}
}

func TestTowardPreservesTheDistanceToTheGoal(t *testing.T) {
	graphs(t, func(g *nettest.Graph, net *packed.Net, r *rand.Rand) {
		sets := stubborn.New(net)
		for range 4 {
			p := nettest.Predicate(r, g.Net, 3)
			goal, states := net.Predicate(p), g.Where(p)
			depth := depths(g, func(m petri.Marking, enabled []petri.Transition) []petri.Transition {
				if goal.Holds(m) {
					return nil
				}
				return sets.Toward(m, enabled, goal)
			})
			nearest := func(s int) bool { got, ok := depth[s]; return ok && got == g.Depth[states[0]] }
			if len(states) > 0 && !slices.ContainsFunc(states, nearest) {
				t.Errorf("%v is not reached in %d steps", p, g.Depth[states[0]])
			}
		}
	})
}

// The definition: whatever fires outside the set, a member stays enabled and commutes with it.
func TestReducedSetsAreInvisibleAndPersistent(t *testing.T) {
	graphs(t, func(g *nettest.Graph, net *packed.Net, r *rand.Rand) {
		sets, visible := stubborn.New(net), bitset.New(0).Set(r.UintN(uint(net.NumTransitions())))
		sets.SetVisible(visible)
		depths(g, func(m petri.Marking, enabled []petri.Transition) []petri.Transition {
			chosen := sets.Reduce(m, enabled)
			if len(chosen) == len(enabled) {
				return chosen
			}
			var outside []petri.Transition
			for at, step := m, 0; step < 30; step++ {
				if u := petri.Transition(r.IntN(net.NumTransitions())); !slices.Contains(chosen, u) && g.Net.Enabled(at, u) {
					at, outside = g.Net.Fire(at, u), append(outside, u)
				}
			}
			for _, member := range chosen {
				first := nettest.Replay(g.Net, g.Net.Fire(m, member), outside)
				last := nettest.Replay(g.Net, m, append(outside, member))
				if first == nil || last == nil || visible.Test(uint(member)) {
					t.Errorf("in %v, member %d is visible or does not commute with %v", m, member, outside)
				}
			}
			return chosen
		})
	})
}

// A step and the abort that could take its token once the region is stopped never compete.
// So the step does not wait for whatever else the abort needs.
func TestTransitionsThatExcludeEachOtherDoNotConflict(t *testing.T) {
	var b petri.Builder
	place := func(tokens int) petri.Place {
		p := b.AddPlace("p", petri.Origin{})
		b.Mark(p, tokens)
		return p
	}
	transition := func(from petri.Place, reads ...petri.Place) petri.Transition {
		u := b.AddTransition("t", petri.Origin{})
		b.Consume(u, from, 1)
		for _, p := range reads {
			b.Read(u, p, 1)
		}
		return u
	}
	alive, stop, control, choice, never, permit := place(1), place(0), place(1), place(1), place(0), place(0)
	step, left, right := transition(control, alive), transition(choice), transition(choice)
	b.Produce(left, permit, 1)
	transition(control, stop, permit)
	for range 20 { // So many faults make stop look a worse scapegoat than permit.
		b.Produce(transition(alive, never), stop, 1)
	}
	net := packed.Compile(b.Build())
	if got := stubborn.New(net).Around(net.Initial(), []petri.Transition{step, left, right}, []petri.Transition{step}); len(got) != 1 {
		t.Errorf("got %v, want the step alone", got)
	}
}

func TestReadersDoNotConflict(t *testing.T) {
	var b petri.Builder
	shared := b.AddPlace("shared", petri.Origin{})
	b.Mark(shared, 1)
	for i := range 3 {
		p, u := b.AddPlace(fmt.Sprint("p", i), petri.Origin{}), b.AddTransition(fmt.Sprint("t", i), petri.Origin{})
		b.Mark(p, 1)
		b.Consume(u, p, 1)
		b.Read(u, shared, 1)
	}
	net := packed.Compile(b.Build())
	if got := stubborn.New(net).Reduce(net.Initial(), []petri.Transition{0, 1, 2}); len(got) != 1 {
		t.Errorf("got %v, want one reader", got)
	}
}
