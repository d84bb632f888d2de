package expr

import (
	"math"
	"strconv"

	"github.com/cockroachdb/apd/v3"

	"github.com/petrel/petrel/internal/xml/xpath"
)

// A Decimal is the text of a number that has more digits than an [Int] or a
// [Float] keeps. FEEL computes with 34 of them, and takes a Float for the
// shortest decimal that gives it. The other dialects use the nearest Float.
type Decimal string

func (Decimal) value()           {}
func (d Decimal) String() string { return string(d) }

// decimal128 is the arithmetic of FEEL (DMN 1.5, section 10.3.2.3.1).
var decimal128 = apd.Context{Precision: 34, Rounding: apd.RoundHalfEven, MinExponent: -6143, MaxExponent: 6144, Traps: apd.DefaultTraps}

// ParseNumber reads a number as JSON writes it, without losing a digit that a
// dialect could use. It returns nil for any other text, and beyond FEEL's range.
func ParseNumber(text string) Value {
	if i, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Int(i)
	}
	d, _, err := decimal128.NewFromString(text)
	if err != nil || d.Form != apd.Finite {
		return nil
	}
	return fraction(d)
}

// toDecimal returns nil if v is not finite.
func toDecimal(v Value) *apd.Decimal {
	d, _, err := decimal128.NewFromString(v.String())
	if err != nil || d.Form != apd.Finite {
		return nil
	}
	return d
}

// fromDecimal returns the narrowest type that holds d, so that equal numbers are equal values.
func fromDecimal(d *apd.Decimal) Value {
	if i, err := d.Int64(); err == nil {
		return Int(i)
	}
	return fraction(d)
}

func fraction(d *apd.Decimal) Value {
	if f, err := d.Float64(); err == nil && !math.IsInf(f, 0) && toDecimal(Float(f)).Cmp(d) == 0 {
		return Float(f)
	}
	d.Reduce(d)
	if plain := d.Text('f'); len(plain) <= 2*int(decimal128.Precision) {
		return Decimal(plain)
	}
	return Decimal(d.Text('e'))
}

// nearest replaces a Decimal by the Float that stands for it outside FEEL.
func nearest(v Value) Value {
	if d, ok := v.(Decimal); ok {
		f, _ := strconv.ParseFloat(string(d), 64) // an infinity beyond the range, as in Java
		return Float(f)
	}
	return v
}

// inDecimals applies an operator to two numbers as FEEL does.
func inDecimals(op xpath.Operator, x, y Value) (Value, error) {
	a, b := toDecimal(x), toDecimal(y)
	switch {
	case a == nil || b == nil:
		return nil, undecided(op.String(), x, y)
	case op.IsComparison():
		return Bool(xpath.Compare(op, a.Cmp(b), 0)), nil
	case op == xpath.Divide && b.IsZero():
		return Null{}, nil
	}
	apply := map[xpath.Operator]func(d, x, y *apd.Decimal) (apd.Condition, error){
		xpath.Add: decimal128.Add, xpath.Subtract: decimal128.Sub, xpath.Multiply: decimal128.Mul, xpath.Divide: decimal128.Quo,
	}[op]
	var result apd.Decimal
	if _, err := apply(&result, a, b); err != nil { // beyond the range, where engines differ
		return nil, undecided(op.String(), x, y)
	}
	return fromDecimal(&result), nil
}
