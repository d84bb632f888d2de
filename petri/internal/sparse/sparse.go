// Package sparse has the exact arithmetic on sparse integer vectors that
// Gaussian elimination and the simplex method share.
package sparse

import "slices"

// MaxSmall keeps the sum of two products within 64 bits.
const MaxSmall = 1<<31 - 1

// A Term is an entry of a vector, which is sorted by variable and has no zeros.
type Term struct {
	Var         int32
	Coefficient int64
}

// Small reports whether x may be a factor in [Combine].
func Small(x int64) bool { return -MaxSmall <= x && x <= MaxSmall }

// Find returns the position of a variable in v. It is the innermost step of a
// pivot, where a comparison function would cost as much again.
func Find(v []Term, variable int32) (int, bool) {
	low, high := 0, len(v)
	for low < high {
		if middle := (low + high) / 2; v[middle].Var < variable {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, low < len(v) && v[low].Var == variable
}

// At returns the coefficient of a variable in v.
func At(v []Term, variable int32) int64 {
	if i, ok := Find(v, variable); ok {
		return v[i].Coefficient
	}
	return 0
}

// Combine returns a·u + b·v in lowest terms, in the memory of buffer, and
// whether its entries are small. All the given numbers must be.
func Combine(buffer []Term, a int64, u []Term, b int64, v []Term) ([]Term, bool) {
	sum := slices.Grow(buffer[:0], len(u)+len(v))
	for len(u) > 0 || len(v) > 0 {
		var next Term
		switch {
		case len(v) == 0 || len(u) > 0 && u[0].Var < v[0].Var:
			next, u = Term{u[0].Var, a * u[0].Coefficient}, u[1:]
		case len(u) == 0 || v[0].Var < u[0].Var:
			next, v = Term{v[0].Var, b * v[0].Coefficient}, v[1:]
		default:
			next, u, v = Term{u[0].Var, a*u[0].Coefficient + b*v[0].Coefficient}, u[1:], v[1:]
		}
		if next.Coefficient != 0 {
			sum = append(sum, next)
		}
	}
	return sum, Normalise(sum)
}

// Normalise divides v by the greatest common divisor of its entries, and
// reports whether they are then small.
func Normalise(v []Term) bool {
	var divisor, largest int64
	for _, t := range v {
		if divisor != 1 {
			divisor = GCD(divisor, t.Coefficient)
		}
		largest = max(largest, t.Coefficient, -t.Coefficient)
	}
	if divisor > 1 {
		for i := range v {
			v[i].Coefficient /= divisor
		}
		largest /= divisor
	}
	return Small(largest)
}

// GCD returns the greatest common divisor, which is not negative.
func GCD[Integer int | int64](a, b Integer) Integer {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}
