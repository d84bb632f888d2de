package invariant

import (
	"cmp"
	"slices"
)

// maxCoefficient keeps the sum of two products within 64 bits.
const maxCoefficient = 1<<31 - 1

// A term is an entry of a sparse vector, which is sorted by index and has no zeros.
type term struct {
	index int32
	value int64
}

func coefficient(v []term, index int32) int64 {
	i, ok := slices.BinarySearchFunc(v, index, func(t term, index int32) int { return cmp.Compare(t.index, index) })
	if !ok {
		return 0
	}
	return v[i].value
}

// combine returns a·u + b·v in lowest terms, or false if that is too large.
func combine(a int64, u []term, b int64, v []term) ([]term, bool) {
	sum := make([]term, 0, len(u)+len(v))
	for len(u) > 0 || len(v) > 0 {
		var next term
		switch {
		case len(v) == 0 || len(u) > 0 && u[0].index < v[0].index:
			next, u = term{u[0].index, a * u[0].value}, u[1:]
		case len(u) == 0 || v[0].index < u[0].index:
			next, v = term{v[0].index, b * v[0].value}, v[1:]
		default:
			next, u, v = term{u[0].index, a*u[0].value + b*v[0].value}, u[1:], v[1:]
		}
		if next.value != 0 {
			sum = append(sum, next)
		}
	}
	return sum, normalise(sum)
}

// normalise divides v by the greatest common divisor of its entries, and
// reports whether they are then small enough to compute with.
func normalise(v []term) bool {
	var divisor, largest int64
	for _, t := range v {
		if divisor != 1 {
			divisor = gcd(divisor, t.value)
		}
		largest = max(largest, abs(t.value))
	}
	if divisor > 1 {
		for i := range v {
			v[i].value /= divisor
		}
		largest /= divisor
	}
	return largest <= maxCoefficient
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return abs(a)
}

func abs(a int64) int64 { return max(a, -a) }
