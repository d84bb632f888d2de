package classes

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// A Value is a constant. Values are compared with ==.
type Value struct {
	Kind Kind
	// Text is the word, "true" or "false", or the number as a plain decimal.
	Text string
}

// A Kind is the type of a value.
type Kind uint8

// The kinds.
const (
	NullKind Kind = iota
	BooleanKind
	NumberKind
	WordKind
)

// The values that have a name.
var (
	Null  = Value{NullKind, "null"}
	True  = Value{BooleanKind, "true"}
	False = Value{BooleanKind, "false"}
)

// Word returns a string as a value.
func Word(text string) Value { return Value{WordKind, text} }

// Boolean returns [True] or [False].
func Boolean(b bool) Value { return Value{BooleanKind, strconv.FormatBool(b)} }

var decimal = regexp.MustCompile(`^[+-]?(\d{1,80}(\.\d{0,80})?|\.\d{1,80})([eE][+-]?\d{1,3})?$`)

// Number returns the number that text spells, if it does.
func Number(text string) (Value, bool) {
	if r := Word(text).Rat(); r != nil {
		return number(r), true
	}
	return Value{}, false
}

func number(r *big.Rat) Value {
	digits, _ := r.FloatPrec() // all numbers here are sums and halves of decimals
	return Value{NumberKind, r.FloatString(digits)}
}

// Rat returns the number that v is or spells, or nil.
func (v Value) Rat() *big.Rat {
	text := strings.TrimSpace(v.Text)
	if v.Kind != NumberKind && !decimal.MatchString(text) {
		return nil
	}
	r, _ := new(big.Rat).SetString(text)
	return r
}

func (v Value) String() string {
	if v.Kind == WordKind {
		return strconv.Quote(v.Text)
	}
	return v.Text
}

// plus adds a number, which may be nil. What is no number stays as it is.
func (v Value) plus(add *big.Rat) Value {
	if add != nil {
		if r := v.Rat(); r != nil {
			return number(sum(r, add))
		}
	}
	return v
}

// holds compares two values. Two words are equal only if they are spelt alike.
func (r Relation) holds(left, right Value) bool {
	if r == Equal && left.Kind == right.Kind {
		return left == right
	}
	a, b := left.Rat(), right.Rat()
	if a == nil || b == nil {
		return false
	}
	order := a.Cmp(b)
	return [...]bool{Equal: order == 0, Less: order < 0, AtMost: order <= 0, Greater: order > 0, AtLeast: order >= 0}[r]
}

// sum returns a + b, where nil is no addend.
func sum(a, b *big.Rat) *big.Rat {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return new(big.Rat).Add(a, b)
}

// negated returns -a, and nil for nil.
func negated(a *big.Rat) *big.Rat {
	if a == nil {
		return nil
	}
	return new(big.Rat).Neg(a)
}

// above returns the least integer that is greater than a.
func above(a *big.Rat) *big.Rat {
	floor := new(big.Int).Div(a.Num(), a.Denom())
	return new(big.Rat).SetInt(floor.Add(floor, big.NewInt(1)))
}

// below returns the greatest integer that is less than a.
func below(a *big.Rat) *big.Rat { return negated(above(negated(a))) }

func midpoint(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(sum(a, b), big.NewRat(1, 2)) }
