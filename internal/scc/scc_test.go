package scc

import (
	"math/rand/v2"
	"testing"
)

func TestAgainstTransitiveClosure(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		n := 1 + r.IntN(12)
		edges := make([][]int, n)
		var reaches [12][12]bool
		for range r.IntN(3 * n) {
			from, to := r.IntN(n), r.IntN(n)
			edges[from], reaches[from][to] = append(edges[from], to), true
		}
		for via := range n {
			reaches[via][via] = true
			for i := range n * n {
				from, to := i/n, i%n
				reaches[from][to] = reaches[from][to] || reaches[from][via] && reaches[via][to]
			}
		}
		component, count := make([]int, n), 0
		for members := range Components(n, func(v int) []int { return edges[v] }, func(v int) int { return v }) {
			count++
			for _, v := range members {
				component[v] = count
			}
		}
		for i := range n * n {
			a, b := i/n, i%n
			together := reaches[a][b] && reaches[b][a]
			if component[a] == 0 || together != (component[a] == component[b]) || reaches[a][b] && component[a] < component[b] {
				t.Fatalf("seed %d: nodes %d and %d of %v are in components %v", seed, a, b, edges, component)
			}
		}
	}
}
