package symbolic

import (
	"math"
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/petri/linear"
)

// where returns the markings of s in which p holds.
func (f *forest) where(s set, p *packed.Predicate) set {
	switch {
	case s == empty:
		return empty
	case p.Operator == packed.All:
		for i := range p.Operands {
			s = f.where(s, &p.Operands[i])
		}
		return s
	case p.Operator == packed.Any:
		found := empty
		for i := range p.Operands {
			found = f.union(found, f.where(s, &p.Operands[i]))
		}
		return found
	}
	name := linear.Key(p.Sum)
	if f.sums[name] == 0 {
		f.sums[name] = int32(len(f.sums) + 1)
	}
	terms, constant := f.termsOf(p.Sum)
	if slices.ContainsFunc(terms, func(t term) bool { return max(t.weight, -t.weight, t.most, -t.least) > math.MaxInt32 }) {
		f.fail(errTooLarge)
	}
	return f.atMost(s, f.sums[name], terms, int64(p.Bound)-constant)
}

// atMost returns the markings of s in which a sum does not exceed a bound.
func (f *forest) atMost(s set, sum int32, terms []term, bound int64) set {
	top := &terms[len(terms)-1]
	if bound < top.least {
		return empty
	} else if bound >= top.most {
		return s
	}
	return f.edgewise(keyOf(opAtMost, sum, s, set(bound)), s, func(e edge) set {
		if f.nodes[s].level > top.level {
			return f.atMost(e.child, sum, terms, bound)
		}
		return f.atMost(e.child, sum, terms[:len(terms)-1], bound-top.at(e.tokens))
	})
}
