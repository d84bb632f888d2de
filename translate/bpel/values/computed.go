package values

import (
	"math"
	"slices"

	"github.com/petrel/petrel/internal/xml/xpath"
	"github.com/petrel/petrel/translate/classes"
)

// computed returns a comparison with a computed value in terms of opaque conditions that
// its opposites share, so that "a * b > 9" and "a * b <= 9" leave no gap. It may return nil.
func (e evaluator) computed(left xpath.Term, op xpath.Operator, right xpath.Term) classes.Condition {
	if left, right = bare(left), bare(right); e.constant(left) != nil || e.constant(right) == nil && e.text(left) > e.text(right) {
		left, op, right = right, converse(op), left
	}
	p := &printer{evaluator: e}
	p.print(left)
	if p.print(right); p.impure || !e.isScalar(left) || !e.isScalar(right) {
		return nil
	}
	atom := func(op xpath.Operator, right xpath.Term) classes.Condition {
		return e.opaque(&xpath.Binary{Operator: op, Left: left, Right: right})
	}
	var above, below classes.Condition
	name, argument := core(left)
	switch bound, _ := e.constant(right).(xpath.Number); {
	case (name == "count" || name == "string-length") && argument != nil && e.constant(right) == xpath.Value(bound) && float64(bound) == math.Trunc(float64(bound)):
		exceeds := func(n xpath.Number) classes.Condition {
			if n < 0 {
				return constant(true)
			}
			if text := converted(e.operand(argument), false); n == 0 && name == "string-length" && text.located() && !text.numeric() {
				return not(e.compareText(text, xpath.Equal, ""))
			}
			return atom(xpath.Greater, xpath.Literal{Value: n})
		}
		above, below = exceeds(bound), not(exceeds(bound-1))
	case e.assumes(validMessages) && e.isNumber(left) && e.isNumber(right):
		e.trustsSchemas, above = true, atom(xpath.Greater, right)
		below = classes.And{not(above), atom(xpath.Less, right)}
	case op == xpath.Equal:
		return atom(xpath.Equal, right)
	case op == xpath.NotEqual:
		return not(atom(xpath.Equal, right))
	default:
		return nil
	}
	return map[xpath.Operator]classes.Condition{
		xpath.Greater: above, xpath.LessOrEqual: not(above), xpath.Less: below, xpath.GreaterOrEqual: not(below),
		xpath.NotEqual: classes.Or{above, below}, xpath.Equal: not(classes.Or{above, below}),
	}[op]
}

func (e evaluator) text(term xpath.Term) string {
	p := &printer{evaluator: e}
	p.print(term)
	return p.String()
}

// isScalar reports whether a term is exactly one number or string. With any other, = and != may agree.
func (e evaluator) isScalar(term xpath.Term) bool {
	if s, ok := e.selection(term, e.context); ok {
		return s.single() && !s.optional && !s.text && s.kind != booleanKind
	}
	switch term := term.(type) {
	case xpath.Literal, *xpath.Negation:
		return true
	case *xpath.Binary:
		return term.Operator >= xpath.Add && term.Operator != xpath.Union
	}
	name, _ := core(term)
	return name != "" && name != "id" && name != "lang" && !isCondition(term)
}

// isNumber reports whether a term is a number, and not NaN, in valid messages.
func (e evaluator) isNumber(term xpath.Term) bool {
	if term = bare(term); e.constant(term) != nil {
		return number(e.constant(term)) != nil
	}
	if s, ok := e.selection(term, e.context); ok {
		return e.isScalar(term) && (s.numeric() || s.typ.Untyped() || s.primitive() == "string")
	}
	switch term := term.(type) {
	case *xpath.Negation:
		return e.isNumber(term.Operand)
	case *xpath.Binary:
		divisor := number(e.constant(term.Right))
		return term.Operator >= xpath.Add && term.Operator != xpath.Union && e.isNumber(term.Left) && e.isNumber(term.Right) &&
			(term.Operator <= xpath.Multiply || divisor != nil && divisor.Sign() != 0)
	}
	name, argument := core(term)
	return slices.Contains([]string{"count", "string-length", "sum"}, name) ||
		slices.Contains([]string{"number", "round", "floor", "ceiling"}, name) && argument != nil && e.isNumber(argument)
}
