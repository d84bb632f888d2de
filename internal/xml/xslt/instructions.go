package xslt

import (
	"cmp"
	"encoding/xml"
	"slices"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/internal/xml/xpath"
	"github.com/petrel/petrel/petri"
)

// An instruction adds to the output of its frame.
type instruction func(frame) error

// A binding is a variable, a parameter or an argument.
type binding struct {
	name      xml.Name
	parameter bool
	selected  *expression
	content   instruction
}

func (c *compiler) binding(e *etree.Element) *binding {
	b := &binding{name: c.name(e, "name"), parameter: e.Tag == "param"}
	hasContent := len(e.ChildElements()) > 0 || !isBlank(xmltree.Text(e))
	switch {
	case has(e, "select") && hasContent:
		c.malformed(e, "xsl:%s has both select and content", e.Tag)
	case has(e, "select"):
		b.selected = c.expressionAt(e, "select")
	case hasContent:
		b.content = c.body(e)
	}
	return b
}

func (b *binding) eval(f frame) (xpath.Value, error) {
	switch {
	case b.parameter && f.arguments[b.name] != nil:
		return f.arguments[b.name], nil
	case b.selected != nil:
		return b.selected.eval(f)
	case b.content == nil:
		return xpath.String(""), nil
	}
	f.out = newTree()
	f.fragments[f.out] = true
	return xpath.NodeSet{xpath.NodeOf(f.out)}, cmp.Or(f.charge(""), b.content(f))
}

// body compiles the children of e. A variable is visible to its later siblings.
func (c *compiler) body(e *etree.Element) instruction {
	type step struct {
		at   petri.Position
		bind *binding
		do   instruction
	}
	var steps []step
	outer := len(c.locals)
	for n := range xpath.NodeOf(e).Along(xpath.Child) {
		s := step{at: c.doc.Position(n.Element)}
		switch name := tag(n.Element); {
		case n.Kind == xpath.TextNode && (!isBlank(n.String()) || preservesSpace(e)):
			s.do = func(f frame) error { return f.text(n.String()) }
		case n.Kind != xpath.ElementNode, name == "sort" && tag(e) == "for-each":
			continue
		case name == "variable", name == "param" && tag(e) == "template":
			if s.bind = c.binding(n.Element); slices.Contains(c.locals, s.bind.name) {
				c.malformed(n.Element, "$%s is defined twice", s.bind.name.Local)
			}
			c.locals = append(c.locals, s.bind.name)
		default:
			s.do = c.instruction(n.Element)
		}
		steps = append(steps, s)
	}
	c.locals = c.locals[:outer]
	return func(f frame) (err error) {
		for _, s := range steps {
			if s.bind == nil {
				err = s.do(f)
			} else {
				l := &local{name: s.bind.name, outer: f.locals}
				l.value, err = s.bind.eval(f)
				f.locals = l
			}
			if err != nil {
				return dataerr.At(s.at, err)
			}
		}
		return nil
	}
}

func (c *compiler) instruction(e *etree.Element) instruction {
	switch tag(e) {
	case "":
		return c.literalElement(e)
	case "apply-templates":
		selected, mode := c.sorted(e, attribute(e, "select", "node()")), c.mode(e)
		arguments := c.arguments(e)
		return func(f frame) error {
			nodes, err := selected(f)
			if err == nil {
				f.arguments, err = arguments(f)
			}
			if err != nil {
				return err
			}
			return f.apply(nodes, mode)
		}
	case "call-template":
		return c.callTemplate(e)
	case "for-each":
		selected, body := c.sorted(e, c.required(e, "select")), c.body(e)
		return func(f frame) error {
			nodes, err := selected(f)
			if err != nil {
				return err
			}
			return f.each(nodes, body)
		}
	case "if":
		return c.choose(e)
	case "choose":
		branches := e.ChildElements()
		for i, b := range branches {
			if tag(b) != "when" && (tag(b) != "otherwise" || i == 0 || i+1 < len(branches)) {
				c.malformed(b, "xsl:choose holds xsl:when elements and then at most one xsl:otherwise")
			}
		}
		return c.choose(branches...)
	case "message":
		terminate := cmp.Or(xmltree.Attr(e, "terminate"), "no")
		if terminate != "yes" && terminate != "no" {
			c.unsupported(e, "xsl:message with terminate=%q", terminate)
		}
		return withText(c.body(e), func(_ frame, text string) error {
			if terminate == "yes" {
				return dataerr.Dynamicf("the stylesheet terminates: %.200s", text)
			}
			return nil
		})
	}
	return c.constructor(e)
}

func (c *compiler) choose(branches ...*etree.Element) instruction {
	tests, bodies := make([]*expression, len(branches)), make([]instruction, len(branches))
	for i, e := range branches {
		test := "true()"
		if e.Tag != "otherwise" {
			test = c.required(e, "test")
		}
		tests[i], bodies[i] = c.expression(e, test), c.body(e)
	}
	return func(f frame) error {
		for i, test := range tests {
			if v, err := test.eval(f); err != nil {
				return err
			} else if v.Boolean() {
				return bodies[i](f)
			}
		}
		return nil
	}
}

func (c *compiler) callTemplate(e *etree.Element) instruction {
	name, arguments := c.name(e, "name"), c.arguments(e)
	c.deferred = append(c.deferred, func() {
		if c.named[name] == nil {
			c.malformed(e, "there is no template named %s", name.Local)
		}
	})
	return func(f frame) (err error) {
		if f.arguments, err = arguments(f); err != nil {
			return err
		}
		return f.call(f.named[name])
	}
}

func (c *compiler) arguments(e *etree.Element) func(frame) (map[xml.Name]xpath.Value, error) {
	var bindings []*binding
	for child := range e.ChildElementsSeq() {
		if tag(child) == "with-param" {
			bindings = append(bindings, c.binding(child))
		} else if tag(child) != "sort" || e.Tag != "apply-templates" {
			c.malformed(child, "<%s> is not allowed in xsl:%s", child.FullTag(), e.Tag)
		}
	}
	return func(f frame) (values map[xml.Name]xpath.Value, err error) {
		values = make(map[xml.Name]xpath.Value, len(bindings))
		for i := 0; i < len(bindings) && err == nil; i++ {
			values[bindings[i].name], err = bindings[i].eval(f)
		}
		return values, err
	}
}
