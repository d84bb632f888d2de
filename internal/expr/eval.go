package expr

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xpath"
)

type evaluator struct {
	dialect Dialect
	lookup  Lookup
	rounds  *int // the items of lists visited so far
}

func is[T Value](v Value) bool {
	_, ok := v.(T)
	return ok
}

// mismatch is the outcome of applying something to the wrong types: null in
// FEEL, and elsewhere a matter on which engines disagree.
func (ev evaluator) mismatch(what string, operands ...Value) (Value, error) {
	if ev.dialect == FEEL {
		return Null{}, nil
	}
	return nil, undecided(what, operands...)
}

func undecided(what string, operands ...Value) error {
	var described []string
	for _, v := range operands {
		described = append(described, describe(v))
	}
	return dataerr.Unsupportedf("%s applied to %.200s", what, strings.Join(described, " and "))
}

func (ev evaluator) eval(t *term) (Value, error) {
	switch t.operation {
	case constant:
		return t.value, nil
	case variable:
		v, err := ev.lookup.get(t.name)
		if err != nil && (ev.dialect == FEEL || t.optional) {
			return Null{}, nil
		}
		return v, err
	case unknownCall:
		return nil, dataerr.Unsupportedf("a call of %s()", t.name)
	case list:
		return ev.list(len(t.operands), func(i int) (Value, error) { return ev.eval(t.operands[i]) })
	}
	first, err := ev.eval(t.operands[0])
	if err != nil {
		return nil, err
	}
	switch {
	case t.operation == negate:
		return ev.arithmetic(xpath.Subtract, Int(0), first)
	case t.operation == empty:
		return Bool(isEmpty(first)), nil
	case t.operation == quantifier:
		return ev.quantify(t, first)
	case t.operation == not || t.operation == choose || t.operation == binary && t.operator <= xpath.And:
		return ev.logic(t, first)
	}
	args := []Value{first}
	if len(t.operands) > 1 {
		second, err := ev.eval(t.operands[1])
		if err != nil {
			return nil, err
		}
		args = append(args, second)
	}
	switch {
	case t.operation == call:
		return ev.call(t.name, args)
	case t.operation == member:
		return ev.member(first, args[1])
	case t.operator.IsComparison():
		return ev.compare(t.operator, first, args[1])
	}
	return ev.arithmetic(t.operator, first, args[1])
}

// truth converts v to a Bool, or in FEEL perhaps to Null.
func (ev evaluator) truth(v Value) (Value, error) {
	switch {
	case is[Bool](v):
		return v, nil
	case IsStructured(v):
		return nil, undecided("a logical operator", v)
	case ev.dialect != JUEL:
		return ev.mismatch("a logical operator", v)
	case is[String](v) || is[Null](v):
		return Bool(strings.EqualFold(v.String(), "true")), nil
	}
	return nil, dataerr.Dynamicf("%s is not a boolean", v)
}

func (ev evaluator) logic(t *term, first Value) (Value, error) {
	left, err := ev.truth(first)
	decisive := Bool(t.operator == xpath.Or)
	switch {
	case err != nil:
		return nil, err
	case t.operation == choose && left == Bool(true):
		return ev.eval(t.operands[1])
	case t.operation == choose:
		return ev.eval(t.operands[2])
	case t.operation == not && is[Bool](left):
		return !left.(Bool), nil
	case t.operation == not || left == decisive:
		return left, nil
	}
	right, err := ev.eval(t.operands[1])
	if err == nil {
		right, err = ev.truth(right)
	}
	if err == nil && is[Null](left) && right != decisive {
		return left, nil
	}
	return right, err
}

// A function takes strings, or a list if it has no apply. The name of a method begins with a dot.
type function struct {
	arity int
	apply func(s, t string) Value
}

func test(f func(s, t string) bool) function {
	return function{2, func(s, t string) Value { return Bool(f(s, t)) }}
}

func mapping(f func(string) string) function {
	return function{1, func(s, _ string) Value { return String(f(s)) }}
}

var functions = map[string]function{
	".contains":         test(strings.Contains),
	".startsWith":       test(strings.HasPrefix),
	".endsWith":         test(strings.HasSuffix),
	".equals":           test(func(s, t string) bool { return s == t }),
	".equalsIgnoreCase": test(strings.EqualFold),
	".toUpperCase":      mapping(strings.ToUpper),
	".toLowerCase":      mapping(strings.ToLower),
	".trim":             mapping(func(s string) string { return strings.TrimFunc(s, func(r rune) bool { return r <= ' ' }) }),
	".isEmpty":          {1, func(s, _ string) Value { return Bool(s == "") }},
	".length":           {1, func(s, _ string) Value { return Int(len(utf16.Encode([]rune(s)))) }},
	".size":             {arity: 1},
	"count":             {arity: 1},
	"sum":               {arity: 1},
	"list contains":     {arity: 2},
	"contains":          test(strings.Contains),
	"starts with":       test(strings.HasPrefix),
	"ends with":         test(strings.HasSuffix),
	"upper case":        mapping(strings.ToUpper),
	"lower case":        mapping(strings.ToLower),
	"string length":     {1, func(s, _ string) Value { return Int(utf8.RuneCountInString(s)) }},
}

func (ev evaluator) call(name string, args []Value) (Value, error) {
	s, t := args[0], args[len(args)-1]
	if l, ok := s.(*List); ok {
		return ev.callOnList(name, l, t)
	}
	switch {
	case functions[name].apply == nil || IsStructured(s) || IsStructured(t):
		return nil, undecided(name+"()", args...)
	case ev.dialect == Java && is[Null](s) && name != ".equals":
		return nil, dataerr.Dynamicf("%s() is called on null", name)
	case !is[String](s) || !is[String](t):
		return ev.mismatch(name+"()", args...)
	case strings.HasSuffix(strings.ToLower(name), "case") && utf8.RuneCountInString(s.String()+t.String()) != len(s.String()+t.String()):
		return nil, undecided(name+"()", args...) // beyond ASCII, case depends on the locale
	}
	return functions[name].apply(s.String(), t.String()), nil
}
