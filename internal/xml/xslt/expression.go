package xslt

import (
	"encoding/xml"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/internal/xml/xpath"
)

type expression struct {
	*xpath.Expr
	namespaces map[string]string
	// navigated holds the local names of variables that are used as node-sets,
	// which a result tree fragment must not be.
	navigated []string
}

type pattern struct {
	xpath.Pattern
	*expression
}

func (c *compiler) expressionAt(e *etree.Element, attribute string) *expression {
	return c.expression(e, c.required(e, attribute))
}

// selection compiles a select attribute that must give nodes.
func (c *compiler) selection(e *etree.Element, text string) *expression {
	x := c.expression(e, text)
	x.navigates(x.Root)
	return x
}

func (x *expression) navigates(t xpath.Term) {
	if v, ok := t.(*xpath.Variable); ok {
		x.navigated = append(x.navigated, v.Name.Local)
	}
}

func (c *compiler) expression(e *etree.Element, text string) *expression {
	parsed, err := xpath.Parse(text)
	if err != nil {
		c.fail(e, err)
		parsed = &xpath.Expr{Root: xpath.Literal{Value: xpath.String("")}}
	}
	x := &expression{Expr: parsed, namespaces: xmltree.Namespaces(e)}
	for _, prefix := range x.Prefixes() {
		if _, bound := xmltree.Namespace(e, prefix); !bound {
			c.malformed(e, "the prefix %s is not declared", prefix)
		}
	}
	for t := range x.Terms() {
		switch t := t.(type) {
		case *xpath.Path:
			x.navigates(t.Start)
		case *xpath.Filter:
			x.navigates(t.Operand)
		case *xpath.Call:
			c.checkCall(e, t)
		case *xpath.Variable:
			if name, _ := t.Name.Expand(x.namespaces); !slices.Contains(c.locals, name) {
				c.deferred = append(c.deferred, func() {
					if c.globals[name] == nil {
						c.malformed(e, "there is no variable $%s", t.Name)
					}
				})
			}
		}
	}
	return x
}

func (c *compiler) patterns(e *etree.Element, text string) (patterns []pattern) {
	x := c.expression(e, text)
	for t := range x.Terms() {
		if call, ok := t.(*xpath.Call); ok && call.Name.Local == "current" || len(x.navigated) > 0 {
			c.unsupported(e, "current() or a variable's nodes in a pattern")
		}
	}
	alternatives, err := x.Patterns()
	c.fail(e, err)
	for _, p := range alternatives {
		patterns = append(patterns, pattern{p, x})
	}
	return patterns
}

// A valueTemplate is an attribute value template, as the expressions to join.
type valueTemplate []*expression

func (c *compiler) valueTemplate(e *etree.Element, text string) (parts valueTemplate) {
	literal := func(s string) {
		parts = append(parts, &expression{Expr: &xpath.Expr{Root: xpath.Literal{Value: xpath.String(s)}}})
	}
	for {
		i := strings.IndexAny(text, "{}")
		if i < 0 {
			literal(text)
			return parts
		}
		if i+1 < len(text) && text[i+1] == text[i] {
			literal(text[:i+1])
			text = text[i+2:]
			continue
		}
		end := closingBrace(text[i:])
		if end <= 0 {
			c.malformed(e, "the braces in %q do not pair up", text)
			return nil
		}
		literal(text[:i])
		parts, text = append(parts, c.expression(e, text[i+1:i+end])), text[i+end+1:]
	}
}

func closingBrace(text string) int {
	var quote rune
	for i, r := range text {
		switch {
		case r == quote:
			quote = 0
		case quote != 0:
		case r == '"' || r == '\'':
			quote = r
		case r == '}':
			return i
		}
	}
	return -1
}

func (t valueTemplate) eval(f frame) (string, error) {
	var text strings.Builder
	for _, part := range t {
		v, err := part.eval(f)
		if err != nil {
			return "", err
		}
		piece := v.String()
		if err := f.charge(piece); err != nil {
			return "", err
		}
		text.WriteString(piece)
	}
	return text.String(), nil
}

func (x *expression) env(f frame) *xpath.Env {
	return &xpath.Env{
		Node: f.node, Position: f.position, Size: f.size, Namespaces: x.namespaces, Work: &f.work, Function: f.function(x),
		Variable: func(name xml.Name) (xpath.Value, error) {
			v, err := f.variable(name)
			if nodes, _ := v.(xpath.NodeSet); len(nodes) == 1 && f.fragments[nodes[0].Element] && slices.Contains(x.navigated, name.Local) {
				return nil, dataerr.Unsupportedf("the result tree fragment $%s used as a node-set", name.Local)
			}
			return v, err
		},
	}
}

func (x *expression) eval(f frame) (xpath.Value, error)    { return x.Eval(x.env(f)) }
func (x *expression) nodes(f frame) (xpath.NodeSet, error) { return x.Select(x.env(f)) }

func (p pattern) matches(r *run, n xpath.Node) (bool, error) {
	return p.Matches(p.env(frame{run: r, node: n}))
}
