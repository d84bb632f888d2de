package values

import (
	"math/big"
	"slices"

	"github.com/petrel/petrel/internal/xml/xpath"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/compile"
	"github.com/petrel/petrel/translate/classes"
)

// An evaluator turns the terms of one expression, as seen from one frame, into those of package classes.
type evaluator struct {
	*net
	context
	frame *compile.Frame
}

func (n *net) evaluator(e *bpel.Expression, frame *compile.Frame) evaluator {
	return evaluator{n, contextOf(e), frame}
}

func constant(truth bool) classes.Condition {
	if truth {
		return classes.And{}
	}
	return classes.Or{}
}

func not(c classes.Condition) classes.Condition { return classes.Not{Operand: c} }

func equals(l classes.Location, v classes.Value) classes.Condition {
	return classes.Compare{Location: l, Relation: classes.Equal, Value: v}
}

// condition returns when e is true in a frame.
func (n *net) condition(e *bpel.Expression, frame *compile.Frame) classes.Condition {
	key := address{frame: frame, of: e}
	if n.conditions[key] == nil {
		if syntax := syntaxOf(e); syntax != nil {
			n.conditions[key] = n.evaluator(e, frame).truth(syntax.Root)
		} else if n.conditions[key] = (&classes.Opaque{Text: oneLine(e.Text)}); e.Opaque {
			n.conditions[key] = &classes.Opaque{Text: "a condition that the process leaves open"}
		}
	}
	return n.conditions[key]
}

// core returns the name of the function of XPath that a term calls, if any, and its first argument.
func core(term xpath.Term) (name string, argument xpath.Term) {
	call, ok := term.(*xpath.Call)
	if !ok || !call.IsCore() {
		return "", nil
	}
	if len(call.Args) > 0 {
		argument = call.Args[0]
	}
	return call.Name.Local, argument
}

func bare(term xpath.Term) xpath.Term {
	if f, ok := term.(*xpath.Filter); ok && len(f.Predicates) == 0 {
		return bare(f.Operand)
	}
	return term
}

// isCondition reports whether the syntax of a term makes it a Boolean.
func isCondition(term xpath.Term) bool {
	if b, ok := bare(term).(*xpath.Binary); ok {
		return b.Operator < xpath.Add
	}
	name, _ := core(bare(term))
	return slices.Contains([]string{"not", "boolean", "true", "false", "contains", "starts-with"}, name)
}

// truth returns when XPath's boolean() of a term is true.
func (e evaluator) truth(term xpath.Term) classes.Condition {
	term = bare(term)
	var c classes.Condition
	b, binary := term.(*xpath.Binary)
	switch name, argument := core(term); {
	case name == "not":
		return not(e.truth(argument))
	case name == "boolean":
		return e.truth(argument)
	case binary && b.Operator == xpath.And:
		return classes.And{e.truth(b.Left), e.truth(b.Right)}
	case binary && b.Operator == xpath.Or:
		return classes.Or{e.truth(b.Left), e.truth(b.Right)}
	case binary && b.Operator.IsComparison():
		c = e.comparison(b)
	default:
		c = e.coerced(e.operand(term))
	}
	if c == nil {
		return e.opaque(term)
	}
	return c
}

// An operand is a constant, or the value of a selection plus a number. It is neither if it is computed.
type operand struct {
	constant xpath.Value
	selection
	add *big.Rat
	// padded is set for the string of an optional node, which is empty if that is absent.
	padded bool
}

func (o operand) located() bool { return o.variable != nil && o.single() }

func (e evaluator) location(s selection) classes.Location {
	return classes.Location{Variable: e.value(e.frame, s.variable), Path: s.path}
}

// stable is like [process.selection], for variables that only the process changes.
func (e evaluator) stable(term xpath.Term) (selection, bool) {
	s, ok := e.selection(term, e.context)
	return s, ok && !e.external[s.variable]
}

func (e evaluator) operand(term xpath.Term) operand {
	term = bare(term)
	if literal, ok := term.(xpath.Literal); ok {
		return operand{constant: literal.Value}
	}
	if s, ok := e.stable(term); ok {
		return operand{selection: s}
	}
	var o operand
	switch name, argument := core(term); {
	case (name == "number" || name == "string") && argument != nil:
		o = converted(e.operand(argument), name == "number")
	case name == "count":
		if s, ok := e.stable(argument); ok {
			o = counted(s)
		}
	}
	switch term := term.(type) {
	case *xpath.Call:
		if v, part := e.head(term, e.context); v != nil && !e.external[v] { // Oracle's countNodes
			o = counted(e.called(term, v, part, e.context))
		}
	case *xpath.Binary:
		if term.Operator == xpath.Add || term.Operator == xpath.Subtract {
			return e.sum(term)
		}
	}
	if !o.located() {
		return operand{constant: e.constant(term)}
	}
	return o
}

func converted(o operand, toNumber bool) operand {
	switch {
	case toNumber && o.kind == booleanKind, !toNumber && o.add != nil:
		return operand{}
	case toNumber:
		o.kind, o.padded = numberKind, false
	case o.kind != numberKind || !o.optional:
		o.kind, o.padded = stringKind, o.optional
	default:
		return operand{}
	}
	o.text = false
	return o
}

func counted(s selection) operand {
	if s.inexact || s.text || s.path == s.base {
		return operand{}
	}
	return operand{selection: selection{variable: s.variable, base: s.base, path: s.path + "/" + Count, kind: numberKind}}
}

// sum returns a value with a constant added or taken away.
func (e evaluator) sum(b *xpath.Binary) operand {
	left, right := e.operand(b.Left), e.operand(b.Right)
	if left.constant != nil && right.constant != nil {
		return operand{constant: xpath.Number(xpath.Calculate(b.Operator, left.constant.Number(), right.constant.Number()))}
	}
	if left.constant != nil && b.Operator == xpath.Add {
		left, right = right, left
	}
	o, add := converted(left, true), number(right.constant)
	if add == nil || !o.located() {
		return operand{}
	}
	if b.Operator == xpath.Subtract {
		add.Neg(add)
	}
	o.add = add.Add(add, orZero(o.add))
	return o
}

// number returns nil unless v, which may be nil, converts to a finite number.
func number(v xpath.Value) *big.Rat {
	if v == nil {
		return nil
	}
	return classes.Word(xpath.Number(v.Number()).String()).Rat()
}

func orZero(r *big.Rat) *big.Rat {
	if r == nil {
		return new(big.Rat)
	}
	return r
}

func numberValue(r *big.Rat) classes.Value {
	digits, _ := r.FloatPrec()
	return classes.Value{Kind: classes.NumberKind, Text: r.FloatString(digits)}
}

// coerced returns when an operand is true as a Boolean, or nil if that is opaque.
func (e evaluator) coerced(o operand) classes.Condition {
	switch {
	case o.constant != nil:
		return constant(o.constant.Boolean())
	case o.variable == nil || o.inexact:
		return nil
	case o.kind == booleanKind:
		return classes.Or{e.is(o.selection, "true"), e.is(o.selection, "1")}
	case o.kind == numberKind:
		zero := operand{constant: xpath.Number(0)}
		return classes.Or{e.compare(o, xpath.Less, zero), e.compare(o, xpath.Greater, zero)}
	case o.kind == stringKind && !o.numeric(), o.text && !o.repeats:
		return e.compare(o, xpath.NotEqual, operand{constant: xpath.String("")})
	case o.kind != nodeKind, e.source.Dialect == bpel.BPEL11 && (o.typ == nil || o.primitive() == "boolean"):
		return nil // engines differ
	case o.path == o.base && !o.text:
		return constant(true)
	case o.optional && !o.repeats:
		return e.present(o.selection)
	}
	return e.compare(counted(o.selection), xpath.Greater, operand{constant: xpath.Number(0)})
}

func (e evaluator) present(s selection) classes.Condition {
	if !s.optional {
		return constant(true)
	}
	return not(equals(e.location(s), classes.Null))
}

// is returns when the text of a selection is the given one.
func (e evaluator) is(s selection, text string) classes.Condition {
	l := e.location(s)
	if e.trustsSchemas = true; text == "true" || text == "false" {
		// A message or a literal has the word, and the copy of a condition its truth.
		return classes.Or{equals(l, value(text)), equals(l, classes.Boolean(text == "true"))}
	}
	return equals(l, value(text))
}

// comparison returns nil if b is opaque.
func (e evaluator) comparison(b *xpath.Binary) classes.Condition {
	left, right, op := b.Left, b.Right, b.Operator
	if name, _ := core(bare(left)); name == "true" || name == "false" {
		left, right, op = right, left, converse(op)
	}
	name, _ := core(bare(right))
	if name != "true" && name != "false" {
		if c := e.compare(e.operand(left), op, e.operand(right)); c != nil {
			return c
		}
		return e.computed(left, op, right)
	}
	// Beside a node, XPath 1.0 asks whether it exists and XPath 2.0 for its value, and engines mix them up.
	if op > xpath.NotEqual || !isCondition(left) && e.operand(left).kind != booleanKind {
		return nil
	}
	if (name == "true") != (op == xpath.Equal) {
		return not(e.truth(left))
	}
	return e.truth(left)
}

func converse(op xpath.Operator) xpath.Operator {
	return map[xpath.Operator]xpath.Operator{
		xpath.Equal: xpath.Equal, xpath.NotEqual: xpath.NotEqual, xpath.Less: xpath.Greater, xpath.Greater: xpath.Less,
		xpath.LessOrEqual: xpath.GreaterOrEqual, xpath.GreaterOrEqual: xpath.LessOrEqual,
	}[op]
}

// relation returns Equal for an inequality too.
func relation(op xpath.Operator) classes.Relation {
	return map[xpath.Operator]classes.Relation{
		xpath.Less: classes.Less, xpath.Greater: classes.Greater, xpath.LessOrEqual: classes.AtMost, xpath.GreaterOrEqual: classes.AtLeast,
	}[op]
}

// compare returns nil if the comparison is opaque (XPath 1.0, section 3.4).
func (e evaluator) compare(left operand, op xpath.Operator, right operand) (c classes.Condition) {
	if left.constant != nil {
		left, op, right = right, converse(op), left
	}
	ordered := op > xpath.NotEqual
	_, boolean := right.constant.(xpath.Boolean)
	word, isWord := right.constant.(xpath.String)
	switch {
	case !left.located() || left.kind == booleanKind || right.kind == booleanKind || boolean:
		return nil
	case right.constant == nil:
		c = e.relate(left, op, right)
	case isWord && !ordered && left.kind != numberKind:
		return e.compareText(left, op, string(word))
	case number(right.constant) == nil, isWord && e.language == bpel.XPath2:
		return nil
	default:
		bound := number(right.constant)
		e.trustsSchemas = true
		c = classes.Compare{Location: e.location(left.selection), Relation: relation(op), Value: numberValue(bound.Sub(bound, orZero(left.add)))}
	}
	switch {
	case c == nil || op == xpath.Equal:
		return c
	case op == xpath.NotEqual && left.kind == numberKind: // NaN, as which an absent node counts, differs from everything
		return not(c)
	case op == xpath.NotEqual:
		c = not(c)
	}
	if left.optional {
		return classes.And{e.present(left.selection), c}
	}
	return c
}

func (e evaluator) compareText(o operand, op xpath.Operator, text string) classes.Condition {
	same := e.is(o.selection, text)
	switch {
	case o.padded && text == "":
		same = classes.Or{same, not(e.present(o.selection))}
	case o.text && text == "" && op == xpath.Equal:
		return constant(false)
	}
	switch {
	case op == xpath.Equal:
		return same
	case o.text:
		return classes.And{e.present(o.selection), not(e.is(o.selection, "")), not(same)}
	case o.optional && !o.padded:
		return classes.And{e.present(o.selection), not(same)}
	}
	return not(same)
}

func (e evaluator) relate(left operand, op xpath.Operator, right operand) classes.Condition {
	unordered := func(o operand) bool {
		return o.kind != numberKind && o.typ != nil && !o.numeric() && o.primitive() != "string"
	}
	if !right.located() || left.optional || right.optional || left.variable == right.variable && left.path == right.path ||
		op > xpath.NotEqual && (unordered(left) || unordered(right)) {
		return nil
	}
	e.trustsSchemas = true
	offset := new(big.Rat).Sub(orZero(right.add), orZero(left.add))
	return classes.Relate{Left: e.location(left.selection), Relation: relation(op), Right: e.location(right.selection), Offset: offset}
}

// maxExhaustive keeps the values of a split within what classes tell apart.
const maxExhaustive = 64

// exhaustive returns the location, if any, between two or more values of which the
// conditions choose by equality alone.
func exhaustive(conditions []classes.Condition) []classes.Location {
	var at classes.Location
	values := map[string]bool{}
	var equality func(classes.Condition) bool
	equality = func(c classes.Condition) bool {
		switch c := c.(type) {
		case classes.Or:
			return len(c) > 0 && !slices.ContainsFunc(c, func(c classes.Condition) bool { return !equality(c) })
		case classes.Compare:
			if at.Variable == nil {
				at = c.Location
			}
			values[c.Value.Text] = true
			return c.Relation == classes.Equal && c.Location == at
		}
		return false
	}
	if len(conditions) < 2 || len(conditions) > maxExhaustive || !equality(classes.Or(conditions)) || len(values) < 2 {
		return nil
	}
	// A schema that lists the values says which ones come.
	if at.Variable.TypeOf != nil {
		if listed := at.Variable.TypeOf(at.Path).Enumeration; listed != nil && !slices.Contains(listed, classes.Null) {
			return nil
		}
	}
	return []classes.Location{at}
}
