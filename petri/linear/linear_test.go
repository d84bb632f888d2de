package linear_test

import (
	"math/rand/v2"
	"testing"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
	"github.com/petrel/petrel/petri/nettest"
)

func TestNormalFormsKeepTheMeaning(t *testing.T) {
	for seed := range uint64(1000) {
		n, r := nettest.Random(seed, nettest.Shape{}), rand.New(rand.NewPCG(seed, 0))
		p := nettest.Predicate(r, n, 3)
		normal := linear.Normal(n, p)
		expanded := linear.Expand(n, normal)
		if _, deadlock := linear.Inequalities(expanded); deadlock {
			t.Fatalf("seed %d: %v is not expanded", seed, expanded)
		}
		for range 20 {
			m := make(petri.Marking, n.NumPlaces())
			for place := range m {
				m[place] = r.IntN(4) * r.IntN(2)
			}
			if want := p.Holds(n, m); normal.Holds(n, m) != want || expanded.Holds(n, m) != want {
				t.Fatalf("seed %d: %v, %v and %v differ in %v", seed, p, normal, expanded, m)
			}
		}
	}
}
