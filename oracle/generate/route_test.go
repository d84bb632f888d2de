package generate

import (
	"slices"
	"testing"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
)

func TestRoutesExistExactlyToTransitionsThatCanFire(t *testing.T) {
	found, dead := 0, 0
	for seed := range uint64(150) {
		n := nettest.Varied(seed)
		graph := nettest.Explore(n, 300)
		if graph == nil {
			continue
		}
		r := router{net: n, costs: slices.Repeat([]int64{1, 5, 2}, n.NumTransitions())}
		for target := range petri.Transition(n.NumTransitions()) {
			fires := slices.ContainsFunc(graph.Markings, func(m petri.Marking) bool { return n.Enabled(m, target) })
			switch run := r.route(t.Context(), []petri.Transition{target}); {
			case run == nil && !fires:
				dead++
			case run != nil && run[len(run)-1] == target && nettest.Replay(n, n.Initial(), run) != nil:
				found++
			default:
				t.Fatalf("seed %d: %s can fire: %v, but the route is %v", seed, n.TransitionName(target), fires, run)
			}
		}
	}
	if found < 100 || dead < 10 {
		t.Errorf("only %d routes and %d dead transitions", found, dead)
	}
}
