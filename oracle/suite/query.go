package suite

import (
	"fmt"
	"slices"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xpath"
)

// A Query is an XPath 1.0 expression on a part's element.
type Query struct {
	Text string
	// Namespaces binds the prefixes. Without any, names match in every namespace.
	Namespaces map[string]string

	expr *xpath.Expr
}

// NewQuery compiles a query, which may use the core functions and no variables.
func NewQuery(text string, namespaces map[string]string) (*Query, error) {
	expr, err := xpath.Parse(text)
	if err != nil {
		return nil, err
	}
	for term := range expr.Terms() {
		if call, ok := term.(*xpath.Call); ok && !call.IsCore() {
			return nil, fmt.Errorf("%s() is not a function of XPath 1.0", call.Name)
		}
	}
	if variables := expr.Variables(); len(variables) > 0 {
		return nil, fmt.Errorf("$%s is not defined: a suite has no variables", variables[0])
	}
	for _, prefix := range expr.Prefixes() {
		if _, ok := namespaces[prefix]; !ok && prefix != "xml" {
			return nil, fmt.Errorf(`the prefix %q is not declared; bind it under "namespaces", or leave it out`, prefix)
		}
	}
	q := &Query{text, namespaces, expr}
	if _, err := expr.Eval(&xpath.Env{Node: xpath.NodeOf(etree.NewElement("empty")), Namespaces: namespaces}); err != nil {
		return nil, err
	}
	return q, nil
}

// evaluate returns the result as a part and as a truth value. It fails on a
// part without XML, and where the query selects nothing.
func (q *Query) evaluate(part Part) (result Part, holds, ok bool) {
	root, err := part.Element()
	if err != nil {
		return Part{}, false, false
	}
	if len(q.Namespaces) == 0 {
		dropNamespaces(root)
	}
	value, err := q.expr.Eval(&xpath.Env{Node: xpath.NodeOf(root), Namespaces: q.Namespaces})
	if nodes, isSet := value.(xpath.NodeSet); err != nil || isSet && len(nodes) == 0 {
		return Part{}, false, false
	}
	_, numeric := value.(xpath.Number)
	return Part{Text: value.String(), Numeric: numeric}, value.Boolean(), true
}

func dropNamespaces(e *etree.Element) {
	e.Space, e.Attr = "", slices.DeleteFunc(e.Attr, isDeclaration)
	for i := range e.Attr {
		e.Attr[i].Space = ""
	}
	for child := range e.ChildElementsSeq() {
		dropNamespaces(child)
	}
}
