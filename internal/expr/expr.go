// Package expr evaluates the conditions of BPMN processes: the common subset
// of JUEL, FEEL, XPath 1.0 and Java-like scripts, over the values of JSON.
//
// Its errors are those of package dataerr. An [Expr] is immutable and safe for
// concurrent use.
package expr

import (
	"slices"
	"strconv"
	"strings"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xpath"
)

// A Value is a [Null], [Bool], [Int], [Float], [Decimal], [String], *[List] or *[Object].
// All but the last two are compared with ==.
type Value interface {
	String() string
	value()
}

// The types of values.
type (
	Null   struct{}
	Bool   bool
	Int    int64
	Float  float64
	String string
)

func (Null) value()   {}
func (Bool) value()   {}
func (Int) value()    {}
func (Float) value()  {}
func (String) value() {}

func (Null) String() string     { return "null" }
func (b Bool) String() string   { return strconv.FormatBool(bool(b)) }
func (i Int) String() string    { return strconv.FormatInt(int64(i), 10) }
func (f Float) String() string  { return xpath.Number(f).String() }
func (s String) String() string { return string(s) }

// Dialect is an expression language.
type Dialect uint8

// The dialects.
const (
	Java    Dialect = iota // what Java, Groovy and JavaScript agree on
	JUEL                   // ${...} or #{...}
	FEEL                   // with or without a leading =
	XPath                  // reading variables as $name or getDataObject('name')
	Foreign                // a declared language that is none of these
)

// Detect chooses the dialect of a text, given the language that the process
// declares for it, if any. The text counts for more, since modellers leave
// the default of XPath in place whatever they write.
func Detect(text, language string) Dialect {
	text, language = strings.TrimSpace(text), strings.ToLower(language)
	declares := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(language, name) })
	}
	switch {
	case strings.HasPrefix(text, "${") || strings.HasPrefix(text, "#{"):
		return JUEL
	case strings.HasPrefix(text, "=") || declares("feel"):
		return FEEL
	case declares("java", "groovy", "mvel", "ecmascript") || text == "true" || text == "false":
		return Java
	case language != "" && !declares("xpath"):
		return Foreign
	}
	if e, err := xpath.Parse(text); err == nil && !e.UsesContext() {
		if _, err := Parse(text, Java); err != nil {
			return XPath
		}
	}
	return Java
}

// An Expr is a parsed expression.
type Expr struct {
	Text    string
	Dialect Dialect

	root      *term
	xpath     *xpath.Expr
	variables []string
}

// A Lookup returns the value of a variable, and whether there is one. A nil
// Lookup has no variables.
type Lookup func(name string) (Value, bool)

func (l Lookup) get(name string) (Value, error) {
	if l != nil {
		if v, ok := l(name); ok {
			return v, nil
		}
	}
	return nil, dataerr.Dynamicf("there is no variable %s", name)
}

// Parse reads an expression. Since only a subset of each language is known, it
// gives a syntax error just for text that none could accept: empty, with a
// dangling operator, with an unclosed string or bracket, or against JUEL's grammar.
func Parse(text string, dialect Dialect) (*Expr, error) {
	e := &Expr{Text: strings.TrimSpace(text), Dialect: dialect}
	var err error
	switch {
	case len(text) > MaxLength:
		err = dataerr.Unsupportedf("an expression longer than the limit of %d bytes", MaxLength)
	case dialect == Foreign:
		err = dataerr.Unsupportedf("the language of the expression %.80q", e.Text)
	case dialect == XPath:
		err = e.parseXPath()
	default:
		err = e.parse(false)
	}
	if err != nil {
		return nil, err
	}
	slices.Sort(e.variables)
	e.variables = slices.Compact(e.variables)
	return e, nil
}

// Variables returns the names that e may read, sorted.
func (e *Expr) Variables() []string { return slices.Clone(e.variables) }

// Eval evaluates e.
func (e *Expr) Eval(lookup Lookup) (Value, error) {
	if e.Dialect == XPath {
		return e.evalXPath(lookup)
	}
	return evaluator{e.Dialect, lookup, new(int)}.eval(e.root)
}

// Condition evaluates e as the condition of a flow or loop.
func (e *Expr) Condition(lookup Lookup) (bool, error) {
	v, err := e.Eval(lookup)
	if err != nil {
		return false, err
	}
	if b, ok := v.(Bool); ok {
		return bool(b), nil
	}
	if e.Dialect == XPath {
		return toXPath(v).Boolean(), nil
	}
	// Some engines raise an error here, and others convert.
	return false, dataerr.Unsupportedf("the condition %.80q, which gives %s and not a boolean", e.Text, describe(v))
}

// Constant returns the value of e if it is found without reading a variable.
func (e *Expr) Constant() (Value, bool) {
	read := false
	v, err := e.Eval(func(string) (Value, bool) { read = true; return nil, false })
	if err != nil || read {
		return nil, false
	}
	return v, true
}

func describe(v Value) string {
	if s, ok := v.(String); ok {
		return strconv.Quote(string(s))
	}
	return v.String()
}
