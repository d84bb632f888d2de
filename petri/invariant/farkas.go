package invariant

import (
	"github.com/bits-and-blooms/bitset"

	"github.com/petrel/petrel/petri/internal/sparse"
)

// maxRays limits the rays of Farkas' algorithm, whose number can grow exponentially.
const maxRays = 2000

// A ray gives non-negative values to the unknowns.
type ray struct {
	// entries holds the values, followed by what they leave of each unsolved
	// equation, at the equation's number plus that of the places.
	entries []term
	support *bitset.BitSet
}

// rays returns non-negative solutions of the unsolved equations, by Farkas'
// algorithm (Martínez and Silva, 1982), and whether those are all the minimal ones.
func (s *system) rays() (solutions [][]term, complete bool) {
	rays := s.unitRays()
	for !complete && !s.exhausted() && len(rays) < maxRays {
		column, ok := s.cheapestColumn(rays)
		if complete = !ok; ok {
			rays = s.cancel(rays, column)
		}
	}
	for _, r := range rays {
		if int(r.entries[len(r.entries)-1].Var) < len(s.defined) {
			solutions = append(solutions, r.entries)
		}
	}
	s.effort = s.allowance
	return solutions, complete
}

// unitRays returns a ray for each unknown of the unsolved equations.
func (s *system) unitRays() []ray {
	places := len(s.defined)
	residues, unusable := make([][]term, places), make([]bool, places)
	for e, equation := range s.equations {
		for _, t := range equation {
			residues[t.Var] = append(residues[t.Var], term{Var: int32(places + e), Coefficient: t.Coefficient})
			unusable[t.Var] = unusable[t.Var] || s.oversized[e]
		}
	}
	var rays []ray
	for p, residue := range residues {
		if len(residue) > 0 && !unusable[p] && len(rays) < maxRays {
			support := new(bitset.BitSet).Set(uint(len(rays)))
			rays = append(rays, ray{append([]term{{Var: int32(p), Coefficient: 1}}, residue...), support})
		}
	}
	return rays
}

// cheapestColumn returns the unsolved equation that adds the fewest rays.
func (s *system) cheapestColumn(rays []ray) (int32, bool) {
	places := len(s.defined)
	positive, negative := make([]int, len(s.equations)), make([]int, len(s.equations))
	s.effort -= len(s.equations) / 4
	for _, r := range rays {
		s.effort -= len(r.entries) / 4
		for _, t := range r.entries {
			if e := int(t.Var) - places; e >= 0 && t.Coefficient > 0 {
				positive[e]++
			} else if e >= 0 {
				negative[e]++
			}
		}
	}
	best, least := -1, 0
	for e := range s.equations {
		touched := positive[e] + negative[e]
		if growth := positive[e]*negative[e] - touched; touched > 0 && (best < 0 || growth < least) {
			best, least = e, growth
		}
	}
	return int32(places + best), best >= 0
}

// cancel returns the rays of minimal support that are zero in column.
func (s *system) cancel(rays []ray, column int32) []ray {
	var positive, negative []int
	var next []ray
	for i, r := range rays {
		switch c := sparse.At(r.entries, column); {
		case c > 0:
			positive = append(positive, i)
		case c < 0:
			negative = append(negative, i)
		default:
			next = append(next, r)
		}
	}
	for _, j := range negative {
		for _, i := range positive {
			if len(next) >= maxRays || s.exhausted() {
				return next
			}
			if r, ok := s.join(rays, i, j, column); ok {
				next = append(next, r)
			}
		}
	}
	return next
}

// join adds up rays i and j so that column cancels, unless the support of the
// sum includes that of a third ray.
func (s *system) join(rays []ray, i, j int, column int32) (ray, bool) {
	u, v := rays[i], rays[j]
	support := u.support.Union(v.support)
	s.effort -= len(rays)/2 + len(u.entries) + len(v.entries)
	for k, r := range rays {
		if k != i && k != j && support.IsSuperSet(r.support) {
			return ray{}, false
		}
	}
	entries, ok := sparse.Combine(nil, -sparse.At(v.entries, column), u.entries, sparse.At(u.entries, column), v.entries)
	return ray{entries, support}, ok
}
