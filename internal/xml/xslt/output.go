package xslt

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/internal/xml/xpath"
)

// constructor compiles the instructions that create nodes.
func (c *compiler) constructor(e *etree.Element) instruction {
	switch e.Tag {
	case "text":
		text := xmltree.Text(e)
		return func(f frame) error { return f.text(text) }
	case "comment":
		return withText(c.body(e), frame.comment)
	case "value-of", "copy-of":
		selected, copies := c.expressionAt(e, "select"), e.Tag == "copy-of"
		return func(f frame) error {
			v, err := selected.eval(f)
			if err != nil {
				return err
			}
			if nodes, ok := v.(xpath.NodeSet); ok && copies {
				return f.copyOf(nodes...)
			}
			return f.text(v.String())
		}
	case "number":
		return c.number(e)
	case "copy":
		body := c.body(e)
		return func(f frame) error { return f.copy(body) }
	case "element", "attribute":
		return c.computedNode(e)
	}
	c.malformed(e, "xsl:%s is not allowed here", e.Tag)
	return nil
}

// withText hands use the text that body creates.
func withText(body instruction, use func(frame, string) error) instruction {
	return func(f frame) error {
		inner := f
		inner.out = newTree()
		if err := body(inner); err != nil {
			return err
		}
		if len(inner.out.ChildElements()) > 0 {
			return dataerr.Unsupportedf("an element where only text can be created")
		}
		return use(f, xmltree.Text(inner.out))
	}
}

func (c *compiler) computedNode(e *etree.Element) instruction {
	nameOf, body, scope := c.valueTemplate(e, c.required(e, "name")), c.body(e), xmltree.Namespaces(e)
	spaceText, explicit := xmltree.LookupAttr(e, "namespace")
	spaceOf := c.valueTemplate(e, spaceText)
	scope["xml"] = xmltree.XMLNamespace
	return func(f frame) error {
		text, nameErr := nameOf.eval(f)
		space, spaceErr := spaceOf.eval(f)
		if err := cmp.Or(nameErr, spaceErr); err != nil {
			return err
		}
		name, ok := xpath.ParseQName(text)
		if !explicit && (name.Prefix != "" || e.Tag == "element") {
			space = scope[name.Prefix]
		}
		if !ok || text == "xmlns" || name.Prefix == "xmlns" || !explicit && name.Prefix != "" && space == "" {
			return dataerr.Dynamicf("%.60q is not a name that xsl:%s can create", text, e.Tag)
		}
		if e.Tag == "element" {
			return f.element(name, space, nil, body)
		}
		return withText(body, func(f frame, value string) error { return f.attribute(name, space, value) })(f)
	}
}

func (c *compiler) literalElement(e *etree.Element) instruction {
	var steps []instruction
	for a := range xpath.NodeOf(e).Along(xpath.Attribute) {
		if a.Name().Space == Namespace {
			c.unsupported(e, "the attribute %s on a literal result element", a.QName())
		}
		valueOf := c.valueTemplate(e, a.String())
		steps = append(steps, func(f frame) error {
			value, err := valueOf.eval(f)
			if err != nil {
				return err
			}
			return f.attribute(a.QName(), a.Name().Space, value)
		})
	}
	steps = append(steps, c.body(e))
	excluded := []string{Namespace}
	for _, prefix := range xpath.Fields(xmltree.Attr(c.doc.Root, "exclude-result-prefixes")) {
		uri, _ := xmltree.Namespace(c.doc.Root, strings.TrimPrefix(prefix, "#default"))
		excluded = append(excluded, uri)
	}
	scope, n := xmltree.Namespaces(e), xpath.NodeOf(e)
	maps.DeleteFunc(scope, func(_, uri string) bool { return slices.Contains(excluded, uri) })
	return func(f frame) error {
		return f.element(n.QName(), n.Name().Space, scope, func(f frame) (err error) {
			for i := 0; i < len(steps) && err == nil; i++ {
				err = steps[i](f)
			}
			return err
		})
	}
}

// nodeSize is what a node counts towards MaxOutput besides its text.
const nodeSize = 32

func (f frame) charge(text string) error {
	if f.output += nodeSize + len(text); f.output > MaxOutput {
		return dataerr.Unsupportedf("a transformation that creates more than the limit of %d MiB", MaxOutput>>20)
	}
	return nil
}

func (f frame) text(text string) error {
	if text != "" {
		f.out.CreateText(text)
	}
	return f.charge(text)
}

func (f frame) comment(text string) error {
	f.out.CreateComment(text)
	return f.charge(text)
}

func declare(e *etree.Element, prefix, uri string) {
	if inScope, _ := xmltree.Namespace(e, prefix); inScope != uri {
		e.CreateAttr(strings.TrimSuffix("xmlns:"+prefix, ":"), uri)
	}
}

func (f frame) element(name xpath.QName, space string, scope map[string]string, content instruction) error {
	if space == "" {
		name.Prefix = ""
	}
	f.out = f.out.CreateElement(name.String())
	for _, prefix := range slices.Sorted(maps.Keys(scope)) {
		declare(f.out, prefix, scope[prefix])
	}
	declare(f.out, name.Prefix, space)
	if err := f.charge(name.Local); err != nil {
		return err
	}
	return content(f)
}

func (f frame) attribute(name xpath.QName, space, value string) error {
	if f.out.Tag == "" || len(f.out.Child) > 0 {
		// Section 7.1.3 lets a processor fail or carry on.
		return dataerr.Unsupportedf("the attribute %s outside an element or after its children", name)
	}
	for a := range xpath.NodeOf(f.out).Along(xpath.Attribute) {
		if a.Name().Local == name.Local && a.Name().Space == space {
			return cmp.Or(a.SetText(value), f.charge(value))
		}
	}
	if space == "" {
		name.Prefix = ""
	} else {
		name.Prefix = freePrefix(f.out, cmp.Or(name.Prefix, "ns"), space)
		declare(f.out, name.Prefix, space)
	}
	f.out.CreateAttr(name.String(), value)
	return f.charge(value)
}

// freePrefix lengthens prefix until it means nothing else at e.
func freePrefix(e *etree.Element, prefix, space string) string {
	if uri, bound := xmltree.Namespace(e, prefix); bound && uri != space {
		return freePrefix(e, prefix+"_", space)
	}
	return prefix
}

// copy copies the current node alone; content fills a root or an element.
func (f frame) copy(content instruction) error {
	switch n := f.node; n.Kind {
	case xpath.RootNode:
		return content(f)
	case xpath.ElementNode:
		return f.element(n.QName(), n.Name().Space, xmltree.Namespaces(n.Element), content)
	case xpath.AttributeNode:
		return f.attribute(n.QName(), n.Name().Space, n.String())
	case xpath.TextNode:
		return f.text(n.String())
	case xpath.CommentNode:
		return f.comment(n.String())
	case xpath.ProcessingInstructionNode:
		f.out.CreateProcInst(n.QName().Local, n.String())
		return f.charge(n.String())
	}
	return dataerr.Unsupportedf("a copy of a namespace node")
}

func (f frame) copyOf(nodes ...xpath.Node) error {
	return f.each(nodes, func(f frame) error {
		return f.copy(func(f frame) error {
			return f.copyOf(slices.AppendSeq(slices.Collect(f.node.Along(xpath.Attribute)), f.node.Along(xpath.Child))...)
		})
	})
}
