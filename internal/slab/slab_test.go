package slab

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestListsDoNotOverwriteEachOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var s Slab[int]
	got, want := make([][]int, 40), make([][]int, 40)
	for range 5000 {
		i, values := random.IntN(len(got)), random.Perm(random.IntN(4))
		switch random.IntN(30) {
		case 0:
			from := random.IntN(len(got))
			got[i], want[i] = s.Clone(got[from]), slices.Clone(want[from])
		case 1:
			got[i], want[i] = s.Make(random.IntN(2*lastBlock)), nil
		case 2:
			if p := s.New(-1); *p != -1 {
				t.Fatalf("a new value is %d", *p)
			}
		case 3, 4, 5:
			got[i], want[i] = append(got[i], values...), append(want[i], values...)
		default:
			got[i], want[i] = s.Append(got[i], values...), append(want[i], values...)
		}
		if !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
