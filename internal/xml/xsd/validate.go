package xsd

import (
	"cmp"
	"encoding/xml"
	"slices"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/internal/xml/xpath"
)

// ValidateElement checks e against the top-level declaration of its name.
func (s *Set) ValidateElement(e *etree.Element) error {
	declaration, err := s.resolve(KindElement, xmltree.Name(e), node{})
	if err != nil {
		return err
	}
	v := newValidator(s)
	return cmp.Or(v.element(e, declaration), v.checkNames(e))
}

// ValidateAs checks the attributes and content of e, whatever its name, against a type.
func (s *Set) ValidateAs(e *etree.Element, typeName xml.Name) error {
	v := newValidator(s)
	return cmp.Or(v.elementAs(e, typeName), v.checkNames(e))
}

func (v *validator) elementAs(e *etree.Element, typeName xml.Name) error {
	t, err := v.namedType(typeName, node{})
	if err == nil {
		t, err = v.actualType(e, t, node{})
	}
	if err != nil {
		return err
	}
	if err := v.attributes(e, t); err != nil {
		return err
	}
	return v.content(e, t)
}

type validator struct {
	*Set
	identities
	work int
}

func newValidator(s *Set) *validator {
	return &validator{Set: s, identities: identities{values: map[xpath.Node]value{}, defaulted: map[*etree.Element]bool{}}}
}

func invalid(e *etree.Element, format string, args ...any) error {
	return dataerr.Dynamicf("<%s> is not valid: "+format, append([]any{e.FullTag()}, args...)...)
}

func instanceAttribute(e *etree.Element, local string) (value string, present bool) {
	for a := range xpath.NodeOf(e).Along(xpath.Attribute) {
		if a.Name() == (xml.Name{Space: InstanceNamespace, Local: local}) {
			return xpath.NormalizeSpace(a.String()), true
		}
	}
	return "", false
}

// blocks is conservative: it does not ask which kinds of substitution n blocks.
func (n node) blocks() bool {
	return n.e != nil && (n.attr("block") != "" || !n.has("block") && xmltree.Attr(n.schema.Schema, "blockDefault") != "")
}

// actualType applies xsi:type.
func (s *Set) actualType(e *etree.Element, declared *Type, declaration node) (*Type, error) {
	t := declared
	if text, present := instanceAttribute(e, "type"); present {
		name, ok := resolver{e}.expand(text)
		if !ok {
			return nil, invalid(e, "xsi:type %q does not resolve", text)
		}
		var err error
		if t, err = s.namedType(name, node{}); err != nil {
			return nil, err
		}
	}
	switch {
	case t.node.e != nil && t.node.flag("abstract"):
		return nil, invalid(e, "its type is abstract")
	case t == declared:
	case declaration.blocks() || declared.node.blocks() || declared.text != nil && declared.text.members != nil:
		return nil, declaration.unsupported("xsi:type on a union, or together with block")
	case declared.Name.Local == "" || !t.DerivesFrom(declared.Name):
		return nil, invalid(e, "xsi:type %s is not derived from its declared type", display(t.Name))
	}
	return t, nil
}

func (v *validator) element(e *etree.Element, declaration node) error {
	for _, child := range declaration.children() {
		if !slices.Contains([]string{"simpleType", "complexType", "key", "keyref", "unique"}, child.tag()) {
			return child.unsupported("<%s> in an element declaration", child.tag())
		}
	}
	if err := declaration.outsideSubset(); err != nil {
		return err
	}
	inner := len(v.tables)
	if err := v.declared(e, declaration); err != nil {
		return err
	}
	return v.constraints(e, declaration, inner)
}

func (v *validator) declared(e *etree.Element, declaration node) error {
	if declaration.flag("abstract") {
		return invalid(e, "the element is abstract")
	}
	t, err := v.declaredType(declaration)
	if err == nil {
		t, err = v.actualType(e, t, declaration)
	}
	if err == nil {
		err = v.attributes(e, t)
	}
	if err != nil {
		return dataerr.At(declaration.position(), err)
	}
	text, childless := xmltree.Text(e), len(e.ChildElements()) == 0
	nilled, present := instanceAttribute(e, "nil")
	switch {
	case present && (!declaration.flag("nillable") || !slices.Contains([]string{"true", "1", "false", "0"}, nilled)):
		return invalid(e, "it cannot have xsi:nil=%q", nilled)
	case nilled == "true" || nilled == "1":
		if text != "" || !childless || declaration.has("fixed") {
			return invalid(e, "it is nil, but has a value")
		}
		return nil
	case text == "" && childless && (declaration.has("default") || declaration.has("fixed")):
		return nil
	case declaration.has("fixed") && t.text == nil:
		return declaration.unsupported("a fixed value for complex content")
	case declaration.has("fixed") && childless:
		return v.checkText(xpath.NodeOf(e), text, t, declaration)
	}
	return v.content(e, t)
}

// checkText checks the text of n against its type and the fixed values of its declarations.
func (v *validator) checkText(n xpath.Node, text string, t *Type, declarations ...node) error {
	e := n.Element
	if t.text == nil {
		return t.node.malformed("an attribute needs a simple type")
	}
	got, err := t.text.parse(text, resolver{e})
	if dataerr.IsDynamic(err) {
		return invalid(e, "%v", err)
	} else if err != nil {
		return err
	}
	v.values[n], v.names = got, append(v.names, got.names...)
	for _, d := range declarations {
		if fixed, present := xmltree.LookupAttr(d.e, "fixed"); present {
			if want, err := t.text.parse(fixed, resolver{d.e}); err != nil {
				return d.badFacet(err)
			} else if !got.equals(want) {
				return invalid(e, "%.60q is not the fixed value %q", text, fixed)
			}
		}
	}
	return nil
}

func (v *validator) attributes(e *etree.Element, t *Type) error {
	var seen []xml.Name
	for a := range xpath.NodeOf(e).Along(xpath.Attribute) {
		if err := v.attribute(a, t); err != nil {
			return err
		}
		seen = append(seen, a.Name())
	}
	for _, a := range t.attributes {
		switch {
		case slices.Contains(seen, a.name):
		case a.use.attr("use") == "required":
			return invalid(e, "the attribute %s is missing", display(a.name))
		case a.use.has("default") || a.use.has("fixed") || a.declaration.has("default") || a.declaration.has("fixed"):
			v.defaulted[e] = true
		}
	}
	return nil
}

func (v *validator) attribute(a xpath.Node, t *Type) error {
	name, e := a.Name(), a.Element
	if name.Space == InstanceNamespace && slices.Contains([]string{"type", "nil", "schemaLocation", "noNamespaceSchemaLocation"}, name.Local) {
		return nil
	}
	var use attributeUse
	if i := slices.IndexFunc(t.attributes, func(u attributeUse) bool { return u.name == name }); i >= 0 {
		use = t.attributes[i]
	} else {
		process := "lax"
		if i := slices.IndexFunc(t.wildcards, func(w wildcard) bool { return w.admits(name.Space) }); i >= 0 {
			process = t.wildcards[0].attr("processContents")
		} else if !t.isAny() {
			return invalid(e, "the attribute %s is not allowed", display(name))
		}
		declaration, err := v.admitted(e, KindAttribute, name, process)
		if err != nil || declaration.e == nil {
			return err
		}
		use = attributeUse{name, declaration, declaration}
	}
	declared, err := v.declaredType(use.declaration)
	if err := cmp.Or(err, use.declaration.outsideSubset()); err != nil {
		return dataerr.At(use.declaration.position(), err)
	}
	return v.checkText(a, a.String(), declared, use.use, use.declaration)
}

// admitted returns the declaration, if any, that governs a name let in by a wildcard.
func (v *validator) admitted(e *etree.Element, kind Kind, name xml.Name, process string) (node, error) {
	declared := v.Lookup(kind, name) != nil
	switch {
	case process == "skip" || process == "lax" && !declared && len(v.Problems) == 0:
		return node{}, nil
	case !declared && len(v.Problems) == 0:
		return node{}, invalid(e, "the %s %s is not declared", kind, display(name))
	}
	return v.resolve(kind, name, node{})
}

func (v *validator) wildElement(e *etree.Element, process string) error {
	if process == "skip" {
		return nil
	}
	if _, typed := instanceAttribute(e, "type"); typed {
		process = "lax"
	}
	declaration, err := v.admitted(e, KindElement, xmltree.Name(e), process)
	switch {
	case err != nil:
		return err
	case declaration.e == nil:
		return v.elementAs(e, v.builtins["anyType"].Name)
	}
	return v.element(e, declaration)
}

func (v *validator) content(e *etree.Element, t *Type) error {
	text, children := xmltree.Text(e), e.ChildElements()
	switch {
	case t.isAny():
		for _, child := range children {
			if err := v.wildElement(child, "lax"); err != nil {
				return err
			}
		}
		return nil
	case (t.text != nil || t.content == nil) && len(children) > 0:
		return invalid(e, "it may have no child elements")
	case t.text != nil:
		return v.checkText(xpath.NodeOf(e), text, t)
	case !t.mixed && (xpath.NormalizeSpace(text) != "" || text != "" && t.content == nil):
		return invalid(e, "it may have no text")
	case t.content == nil:
		return nil
	}
	matched, err := v.match(e, t.content, children)
	for i := 0; err == nil && i < len(children); i++ {
		err = v.child(children[i], matched[i])
	}
	return err
}

func (v *validator) child(e *etree.Element, p *particle) error {
	switch {
	case p.kind == "any":
		return v.wildElement(e, p.wildcard.attr("processContents"))
	case p.name == xmltree.Name(e):
		return v.element(e, p.declaration)
	case p.declaration.blocks():
		return p.declaration.unsupported("a substitution group together with block")
	}
	return v.wildElement(e, "strict")
}
