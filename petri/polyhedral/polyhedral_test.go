package polyhedral_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
	"github.com/petrel/petrel/petri/nettest"
	"github.com/petrel/petrel/petri/polyhedral"
)

func greatest(g *nettest.Graph, sum []petri.Arc) int {
	most := math.MinInt
	for _, m := range g.Markings {
		most = max(most, linear.Weigh(sum, m))
	}
	return most
}

func TestTheReducedNetTellsAllMarkings(t *testing.T) {
	agglomerated, redundant := 0, 0
	for seed := range uint64(3000) {
		n := [](func(uint64) *petri.Net){func(seed uint64) *petri.Net { return nettest.Random(seed, nettest.Shape{}) }, nettest.Varied, nettest.Stoppable}[seed%3](seed)
		g := nettest.Explore(n, 300)
		if g == nil {
			continue
		}
		r := polyhedral.Reduce(t.Context(), n)
		reduced, count := nettest.Explore(r.Net, 300), int64(0)
		for _, m := range reduced.Markings {
			ways := int64(1)
			for p, members := range r.Members {
				ways *= new(big.Int).Binomial(int64(m[p]+members-1), int64(members-1)).Int64()
			}
			count += ways
		}
		if count != int64(len(g.Markings)) {
			t.Errorf("seed %d: %d markings, want %d", seed, count, len(g.Markings))
		}
		random := rand.New(rand.NewPCG(seed, 1))
		var sum []petri.Arc
		for p := range petri.Place(n.NumPlaces()) {
			sum = append(sum, petri.Arc{Place: p, Weight: random.IntN(7) - 3})
		}
		if upper, constant := r.Upper(sum); greatest(reduced, upper)+constant != greatest(g, sum) {
			t.Errorf("seed %d: %v comes to %d, want %d", seed, sum, greatest(reduced, upper)+constant, greatest(g, sum))
		}
		if slices.ContainsFunc(r.Members, func(members int) bool { return members > 1 }) {
			agglomerated++
		}
		redundant += min(1, len(r.Redundant()))
	}
	if agglomerated < 100 || redundant < 100 {
		t.Errorf("only %d nets had places joined, and %d had redundant ones", agglomerated, redundant)
	}
}

func TestAForkAndItsJoinBecomeOnePlace(t *testing.T) {
	var b petri.Builder
	place := func() petri.Place { return b.AddPlace("p", petri.Origin{}) }
	step := func(from, to []petri.Place) {
		t := b.AddTransition("t", petri.Origin{})
		for _, p := range from {
			b.Consume(t, p, 1)
		}
		for _, p := range to {
			b.Produce(t, p, 1)
		}
	}
	start, shortcut, first, second, end := place(), place(), place(), place(), place()
	b.Mark(start, 1000)
	step([]petri.Place{start}, []petri.Place{shortcut, first})
	step([]petri.Place{first}, []petri.Place{second})
	step([]petri.Place{shortcut, second}, []petri.Place{end})
	if r := polyhedral.Reduce(t.Context(), b.Build()); !slices.Equal(r.Members, []int{4}) || !slices.Equal(r.Redundant(), []petri.Place{shortcut}) {
		t.Errorf("members %v, redundant %v", r.Members, r.Redundant())
	}
}
