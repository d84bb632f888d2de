package simplex

import (
	"math"
	"math/big"
	"slices"
)

// maxSmall keeps the sum of two products within 64 bits.
const maxSmall = 1<<31 - 1

// A row states that the sum of its terms is zero. It determines its basic
// variable, which is in no other row.
type row struct {
	// terms is sorted by variable. If wide is not nil, that holds the
	// coefficients and terms only their signs.
	terms []Term
	wide  []*big.Int
	basic Var
}

func (r *row) find(v Var) (int, bool) {
	low, high := 0, len(r.terms)
	for low < high {
		if middle := (low + high) / 2; r.terms[middle].Var < v {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, low < len(r.terms) && r.terms[low].Var == v
}

func (r *row) big(i int) *big.Int {
	if r.wide != nil {
		return r.wide[i]
	}
	return big.NewInt(r.terms[i].Coefficient)
}

// setWide stores coefficients for the terms, in machine words if they fit.
func (r *row) setWide(coefficients []*big.Int) {
	r.wide = nil
	if slices.ContainsFunc(coefficients, func(c *big.Int) bool { return c.BitLen() > 31 }) {
		r.wide = coefficients
	}
	for i, c := range coefficients {
		if r.terms[i].Coefficient = c.Int64(); r.wide != nil {
			r.terms[i].Coefficient = int64(c.Sign())
		}
	}
}

// widen moves the coefficients to big integers if one is not small.
func (r *row) widen() {
	if !slices.ContainsFunc(r.terms, func(t Term) bool { return !small(t.Coefficient) }) {
		return
	}
	coefficients := make([]*big.Int, len(r.terms))
	for i := range r.terms {
		coefficients[i] = r.big(i)
	}
	r.setWide(coefficients)
}

// cancel removes the basic variable of pivot, which is term i of r, from r.
// It returns scratch space for the next call.
func (r *row) cancel(i int, pivot *row, scratch []Term) []Term {
	j, _ := pivot.find(pivot.basic)
	if r.wide != nil || pivot.wide != nil {
		r.combineWide(pivot.big(j), new(big.Int).Neg(r.big(i)), pivot)
		return scratch
	}
	a, b := pivot.terms[j].Coefficient, -r.terms[i].Coefficient
	sum, u, v := scratch[:0], r.terms, pivot.terms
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
	reduce(sum)
	r.terms = append(r.terms[:0], sum...)
	r.widen()
	return sum
}

// reduce divides the coefficients by their greatest common divisor.
func reduce(terms []Term) {
	var divisor int64
	for _, t := range terms {
		for c := max(t.Coefficient, -t.Coefficient); c != 0; {
			divisor, c = c, divisor%c
		}
		if divisor == 1 {
			return
		}
	}
	for i := range terms {
		terms[i].Coefficient /= divisor
	}
}

// combineWide replaces r by a·r + b·other, in lowest terms.
func (r *row) combineWide(a, b *big.Int, other *row) {
	var terms []Term
	var coefficients []*big.Int
	divisor := new(big.Int)
	for i, j := 0, 0; i < len(r.terms) || j < len(other.terms); {
		v, c := Var(math.MaxInt32), new(big.Int)
		if j < len(other.terms) {
			v = other.terms[j].Var
		}
		if i < len(r.terms) && r.terms[i].Var <= v {
			v = r.terms[i].Var
			c.Mul(a, r.big(i))
			i++
		}
		if j < len(other.terms) && other.terms[j].Var == v {
			c.Add(c, new(big.Int).Mul(b, other.big(j)))
			j++
		}
		if c.Sign() != 0 {
			terms, coefficients = append(terms, Term{Var: v}), append(coefficients, c)
			divisor.GCD(nil, nil, divisor, c)
		}
	}
	for _, c := range coefficients {
		c.Quo(c, divisor)
	}
	r.terms = terms
	r.setWide(coefficients)
}

// evaluate returns the value of the basic variable, given those of the others,
// which are whole.
func (r *row) evaluate(values []Value) Value {
	if r.wide != nil {
		return r.evaluateWide(values)
	}
	var sum, divisor int64
	for _, t := range r.terms {
		if t.Var == r.basic {
			divisor = t.Coefficient
			continue
		}
		v := values[t.Var].Floor
		if sum -= t.Coefficient * v; !small(v) || sum > Infinity || sum < -Infinity {
			return r.evaluateWide(values)
		}
	}
	floor, rest := sum/divisor, sum%divisor
	if rest != 0 && rest < 0 != (divisor < 0) {
		floor--
	}
	return Value{floor, rest != 0}
}

func (r *row) evaluateWide(values []Value) Value {
	sum, divisor, product := new(big.Int), new(big.Int), new(big.Int)
	for i, t := range r.terms {
		if t.Var == r.basic {
			divisor.Set(r.big(i))
		} else {
			sum.Sub(sum, product.Mul(r.big(i), product.SetInt64(values[t.Var].Floor)))
		}
	}
	if divisor.Sign() < 0 {
		sum.Neg(sum)
		divisor.Neg(divisor)
	}
	floor, rest := sum.DivMod(sum, divisor, product)
	if floor.CmpAbs(big.NewInt(Infinity)) >= 0 {
		return Value{Floor: int64(floor.Sign()) * Infinity}
	}
	return Value{floor.Int64(), rest.Sign() != 0}
}

func small(v int64) bool { return -maxSmall <= v && v <= maxSmall }
