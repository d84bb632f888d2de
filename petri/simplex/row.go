package simplex

import (
	"math"
	"math/big"
	"slices"

	"github.com/petrel/petrel/petri/internal/sparse"
)

// A row states that the sum of its terms is zero. It determines its basic
// variable, which is in no other row.
type row struct {
	// terms is sorted by variable. If wide is not nil, that holds the
	// coefficients and terms only their signs.
	terms []Term
	wide  []*big.Int
	basic Var
}

func (r *row) find(v Var) (int, bool) { return sparse.Find(r.terms, v) }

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
	if !slices.ContainsFunc(r.terms, func(t Term) bool { return !sparse.Small(t.Coefficient) }) {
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
	sum, small := sparse.Combine(scratch, pivot.terms[j].Coefficient, r.terms, -r.terms[i].Coefficient, pivot.terms)
	if r.terms = append(r.terms[:0], sum...); !small {
		r.widen()
	}
	return sum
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
		if sum -= t.Coefficient * v; !sparse.Small(v) || sum > Infinity || sum < -Infinity {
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
