// Package xslt runs the commonly used subset of XSLT 1.0 over etree.
//
// No stylesheet can read or write a file. Errors are those of package dataerr,
// with the position of the instruction.
package xslt

import (
	"cmp"
	"encoding/xml"
	"math"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/internal/xml/xpath"
)

// Namespace is the namespace of XSLT.
const Namespace = "http://www.w3.org/1999/XSL/Transform"

// A Stylesheet is compiled, immutable and safe for concurrent use.
type Stylesheet struct {
	rules    map[xml.Name][]rule // by mode, the best first
	named    map[xml.Name]*template
	globals  map[xml.Name]*binding
	keys     map[xml.Name][]key
	spacing  []spacing // the best first
	textOnly bool
}

type template struct{ body instruction }

type rule struct {
	pattern
	priority float64
	template *template
}

type key struct {
	match []pattern
	use   *expression
}

type spacing struct {
	pattern
	strip bool
}

// A compiler keeps its first error and carries on with harmless stand-ins.
// Unsupported outranks Syntax, since what was not read may supply what is missing.
type compiler struct {
	*Stylesheet
	doc    *xmltree.Document
	locals []xml.Name
	// deferred checks need all the top-level definitions.
	deferred []func()
	err      error
}

// Compile reads a stylesheet. A static error is a [*dataerr.Syntax].
func Compile(doc *xmltree.Document) (*Stylesheet, error) {
	c := &compiler{doc: doc, Stylesheet: &Stylesheet{
		rules: map[xml.Name][]rule{}, named: map[xml.Name]*template{}, globals: map[xml.Name]*binding{}, keys: map[xml.Name][]key{},
	}}
	c.stylesheet(doc.Root)
	for _, check := range c.deferred {
		check()
	}
	if c.err != nil {
		return nil, c.err
	}
	// Among equals the last one wins, which is the recovery that section 5.5 allows.
	for _, rules := range c.rules {
		slices.Reverse(rules)
		slices.SortStableFunc(rules, func(a, b rule) int { return cmp.Compare(b.priority, a.priority) })
	}
	slices.Reverse(c.spacing)
	slices.SortStableFunc(c.spacing, func(a, b spacing) int { return cmp.Compare(b.Priority(), a.Priority()) })
	return c.Stylesheet, nil
}

func (c *compiler) fail(e *etree.Element, err error) {
	if err != nil && (c.err == nil || dataerr.IsUnsupported(err) && !dataerr.IsUnsupported(c.err)) {
		c.err = dataerr.At(c.doc.Position(e), err)
	}
}

func (c *compiler) malformed(e *etree.Element, format string, args ...any) {
	c.fail(e, dataerr.Syntaxf(format, args...))
}

func (c *compiler) unsupported(e *etree.Element, format string, args ...any) {
	c.fail(e, dataerr.Unsupportedf(format, args...))
}

// tag returns the local name of an XSLT element, and "" for any other.
func tag(e *etree.Element) string {
	if xmltree.Name(e).Space != Namespace {
		return ""
	}
	return e.Tag
}

// supported lists the elements of the subset with their attributes. The
// attributes of xsl:output other than method only shape the serialised text.
var supported = map[string]string{
	"stylesheet": "version id exclude-result-prefixes", "transform": "version id exclude-result-prefixes",
	"output":   "method version encoding omit-xml-declaration standalone indent media-type cdata-section-elements doctype-public doctype-system",
	"template": "match name mode priority", "key": "name match use", "strip-space": "elements", "preserve-space": "elements",
	"variable": "name select", "param": "name select", "with-param": "name select", "sort": "select order data-type",
	"apply-templates": "select mode", "call-template": "name", "for-each": "select", "if": "test", "choose": "", "when": "test", "otherwise": "",
	"value-of": "select", "copy": "", "copy-of": "select", "element": "name namespace", "attribute": "name namespace",
	"text": "", "comment": "", "message": "terminate", "number": "value format",
}

// The elements in which nothing would look at text, and at child elements.
var (
	withoutText     = strings.Fields("stylesheet transform choose apply-templates call-template output key strip-space preserve-space sort value-of copy-of number")
	withoutElements = strings.Fields("text output key strip-space preserve-space sort value-of copy-of number")
)

func (c *compiler) checkSubset(e *etree.Element) {
	if slices.Contains(withoutText, tag(e)) && !isBlank(xmltree.Text(e)) {
		c.unsupported(e, "text in xsl:%s", e.Tag)
	}
	if children := e.ChildElements(); slices.Contains(withoutElements, tag(e)) && len(children) > 0 {
		c.unsupported(children[0], "<%s> in xsl:%s", children[0].FullTag(), e.Tag)
	}
	if attributes, known := supported[tag(e)]; known {
		for _, a := range e.Attr {
			harmless := a.Space != "" || a.Key == "xmlns" || a.Key == "disable-output-escaping" && a.Value == "no"
			if !harmless && !slices.Contains(strings.Fields(attributes), a.Key) {
				c.unsupported(e, "the attribute %s of xsl:%s", a.Key, e.Tag)
			}
		}
	} else if tag(e) != "" {
		c.unsupported(e, "xsl:%s", e.Tag)
	}
	for child := range e.ChildElementsSeq() {
		c.checkSubset(child)
	}
}

func (c *compiler) stylesheet(root *etree.Element) {
	if tag(root) != "stylesheet" && tag(root) != "transform" {
		if slices.ContainsFunc(root.Attr, func(a etree.Attr) bool { return a.Value == Namespace }) {
			c.unsupported(root, "a literal result element as stylesheet")
		}
		c.malformed(root, "<%s> is not a stylesheet", root.FullTag())
		return
	}
	if version := c.required(root, "version"); version != "" && xpath.String(version).Number() != 1 {
		c.unsupported(root, "XSLT version %s", version)
	}
	c.checkSubset(root)
	for e := range root.ChildElementsSeq() {
		c.topLevel(e)
	}
}

func (c *compiler) topLevel(e *etree.Element) {
	switch tag(e) {
	case "":
		if xmltree.Name(e).Space == "" {
			c.malformed(e, "<%s> is not allowed at the top level", e.Tag)
		}
	case "template":
		c.template(e)
	case "variable", "param":
		b := c.binding(e)
		if c.globals[b.name] != nil {
			c.malformed(e, "$%s is defined twice", b.name.Local)
		}
		c.globals[b.name] = b
	case "key":
		name := c.name(e, "name")
		c.keys[name] = append(c.keys[name], key{c.patterns(e, c.required(e, "match")), c.expressionAt(e, "use")})
	case "strip-space", "preserve-space":
		for _, p := range c.patterns(e, strings.Join(xpath.Fields(c.required(e, "elements")), "|")) {
			c.spacing = append(c.spacing, spacing{p, e.Tag == "strip-space"})
		}
	case "output":
		switch method := xmltree.Attr(e, "method"); method {
		case "":
		case "xml", "text":
			c.textOnly = method == "text"
		default:
			c.unsupported(e, "the output method %s", method)
		}
	default:
		c.malformed(e, "xsl:%s is not allowed at the top level", e.Tag)
	}
}

func (c *compiler) template(e *etree.Element) {
	t := &template{c.body(e)}
	if has(e, "name") {
		name := c.name(e, "name")
		if c.named[name] != nil {
			c.malformed(e, "the template %s is defined twice", name.Local)
		}
		if c.named[name] = t; !has(e, "match") {
			return
		}
	}
	mode := c.mode(e)
	for _, p := range c.patterns(e, c.required(e, "match")) {
		priority := p.Priority()
		if has(e, "priority") {
			priority = xpath.String(xmltree.Attr(e, "priority")).Number()
		}
		if math.IsNaN(priority) {
			c.malformed(e, "the priority is not a number")
		}
		c.rules[mode] = append(c.rules[mode], rule{p, priority, t})
	}
}

func has(e *etree.Element, attribute string) bool {
	_, present := xmltree.LookupAttr(e, attribute)
	return present
}

func attribute(e *etree.Element, name, absent string) string {
	value, _ := xmltree.LookupAttr(e, name)
	return cmp.Or(value, absent)
}

func (c *compiler) required(e *etree.Element, attribute string) string {
	value, present := xmltree.LookupAttr(e, attribute)
	if !present {
		c.malformed(e, "xsl:%s needs the attribute %s", e.Tag, attribute)
	}
	return value
}

func (c *compiler) name(e *etree.Element, attribute string) xml.Name {
	written, ok := xpath.ParseQName(strings.TrimSpace(c.required(e, attribute)))
	if !ok {
		c.malformed(e, "%q is not a name", written)
	}
	name, err := written.Expand(xmltree.Namespaces(e))
	c.fail(e, err)
	return name
}

func (c *compiler) mode(e *etree.Element) xml.Name {
	if !has(e, "mode") {
		return xml.Name{}
	}
	return c.name(e, "mode")
}
