package invariant_test

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/invariant"
	"github.com/petrel/petrel/petri/nettest"
)

// sparseNet has fewer transitions than places, so that it has invariants.
func sparseNet(r *rand.Rand, maxWeight int) *petri.Net {
	var b petri.Builder
	places := 3 + r.IntN(7)
	for p := range places {
		b.Mark(b.AddPlace("p"+strconv.Itoa(p), petri.Origin{}), r.IntN(2))
	}
	for range 1 + r.IntN(places) {
		t := b.AddTransition("t", petri.Origin{})
		for range 1 + r.IntN(3) {
			b.Consume(t, petri.Place(r.IntN(places)), 1+r.IntN(maxWeight))
			b.Produce(t, petri.Place(r.IntN(places)), 1+r.IntN(maxWeight))
		}
	}
	return b.Build()
}

func weigh(sum []petri.Arc, m petri.Marking) *big.Int {
	total := new(big.Int)
	for _, a := range sum {
		total.Add(total, new(big.Int).Mul(big.NewInt(int64(a.Weight)), big.NewInt(int64(m[a.Place]))))
	}
	return total
}

func column(n *petri.Net, t petri.Transition) petri.Marking {
	return n.Fire(make(petri.Marking, n.NumPlaces()), t)
}

func verify(t *testing.T, n *petri.Net, inv invariant.Invariant) {
	t.Helper()
	if len(inv.Sum) == 0 || weigh(inv.Sum, n.Initial()).Cmp(big.NewInt(int64(inv.Value))) != 0 {
		t.Fatalf("%v does not hold initially", inv)
	}
	for tr := range petri.Transition(n.NumTransitions()) {
		if weigh(inv.Sum, column(n, tr)).Sign() != 0 {
			t.Fatalf("transition %d changes %v", tr, inv)
		}
	}
}

// rank returns the rank of the rows of the incidence matrix for the places.
func rank(n *petri.Net, places []int) int {
	var rows [][]*big.Rat
	for t := range petri.Transition(n.NumTransitions()) {
		var row []*big.Rat
		for _, p := range places {
			row = append(row, big.NewRat(int64(column(n, t)[p]), 1))
		}
		rows = append(rows, row)
	}
	found := 0
	for c := range places {
		i := slices.IndexFunc(rows, func(row []*big.Rat) bool { return row[c].Sign() != 0 })
		if i < 0 {
			continue
		}
		pivot := rows[i]
		rows, found = slices.Delete(rows, i, i+1), found+1
		for _, row := range rows {
			factor := new(big.Rat).Quo(row[c], pivot[c])
			for k := range row {
				row[k].Sub(row[k], new(big.Rat).Mul(factor, pivot[k]))
			}
		}
	}
	return found
}

func TestSemiflowsAreMinimalAndCoverSmallOnes(t *testing.T) {
	for seed := range uint64(500) {
		n := sparseNet(rand.New(rand.NewPCG(seed, 2)), 1)
		flows := invariant.Semiflows(t.Context(), n)
		covered := 0
		for _, flow := range flows {
			verify(t, n, flow)
			var support []int
			for _, a := range flow.Sum {
				if support, covered = append(support, int(a.Place)), covered|1<<a.Place; a.Weight <= 0 {
					t.Fatalf("seed %d: %v is not positive", seed, flow)
				}
			}
			if rank(n, support) != len(support)-1 {
				t.Fatalf("seed %d: %v is not minimal", seed, flow)
			}
		}
		for set := range 1 << n.NumPlaces() {
			conserved := true
			for tr := range petri.Transition(n.NumTransitions()) {
				change := 0
				for _, a := range n.Effect(tr) {
					change += a.Weight * (set >> a.Place & 1)
				}
				conserved = conserved && change == 0
			}
			if conserved && set&^covered != 0 {
				t.Fatalf("seed %d: the semiflows miss places %b", seed, set)
			}
		}
	}
}

func TestHugeWeightsLoseInvariantsButGiveNoWrongOnes(t *testing.T) {
	for seed := range uint64(1000) {
		n := sparseNet(rand.New(rand.NewPCG(seed, 3)), 1<<(8+seed%30))
		for _, flow := range invariant.Semiflows(t.Context(), n) {
			verify(t, n, flow)
		}
	}
}

func TestBoundsAndGroupsHoldInEveryReachableMarking(t *testing.T) {
	groups := 0
	for seed := range uint64(1500) {
		n := nettest.Random(seed, nettest.Shape{})
		g := nettest.Explore(n, 200)
		if g == nil {
			continue
		}
		flows := invariant.Semiflows(t.Context(), n)
		limits := map[int][][]petri.Place{1: invariant.Groups(n, flows)}
		groups += len(limits[1])
		for p, bound := range invariant.Bounds(n, flows) {
			limits[bound] = append(limits[bound], []petri.Place{petri.Place(p)})
		}
		delete(limits, invariant.NoBound)
		for bound, sets := range limits {
			for _, set := range sets {
				within := petri.AtMost{Bound: bound}
				for _, p := range set {
					within.Sum = append(within.Sum, petri.Arc{Place: p, Weight: 1})
				}
				if g.Where(petri.Not{Operand: within}) != nil {
					t.Fatalf("seed %d: places %v can hold more than %d", seed, set, bound)
				}
			}
		}
	}
	if groups < 500 {
		t.Errorf("only %d groups were found", groups)
	}
}

func TestAnInhibitorArcCanBeACapacity(t *testing.T) {
	var b petri.Builder
	p, fill := b.AddPlace("p", petri.Origin{}), b.AddTransition("fill", petri.Origin{})
	b.Produce(fill, p, 2)
	b.Inhibit(fill, p, 3)
	if bounds := invariant.Bounds(b.Build(), nil); bounds[p] != 4 {
		t.Errorf("the bound is %d, want 4", bounds[p])
	}
}

func TestParallelBranchesAreSafeAndExclusive(t *testing.T) {
	n := nettest.Forks(1, 3, 2)
	flows := invariant.Semiflows(t.Context(), n)
	if bounds := invariant.Bounds(n, flows); slices.Min(bounds) != 1 || slices.Max(bounds) != 1 {
		t.Errorf("bounds are %v, want all 1", bounds)
	}
	want := [][]petri.Place{{0, 1, 2, 3, 10}, {4, 5, 6}, {7, 8, 9}}
	if groups := invariant.Groups(n, flows); !slices.EqualFunc(groups, want, slices.Equal) {
		t.Errorf("groups are %v, want %v", groups, want)
	}
}

func TestExponentiallyManySemiflowsStillGiveACover(t *testing.T) {
	n := nettest.Forks(30, 10, 1)
	flows := invariant.Semiflows(t.Context(), n)
	for _, flow := range flows {
		verify(t, n, flow)
	}
	if bounds := invariant.Bounds(n, flows); slices.Min(bounds) != 1 || slices.Max(bounds) != 1 {
		t.Errorf("bounds are %v, want all 1", bounds)
	}
}

func BenchmarkInvariants(b *testing.B) {
	for name, n := range map[string]*petri.Net{"small": nettest.Forks(3, 3, 5), "long": nettest.Forks(1, 20, 2500), "staged": nettest.Forks(250, 20, 10)} {
		b.Run(name+"/groups", func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(len(invariant.Groups(n, invariant.Semiflows(b.Context(), n)))), "groups")
			}
		})
	}
}
