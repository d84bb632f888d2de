// Package xsd models XML Schema 1.0: sets of schemas, validation against them,
// sample instances, and durations and dates.
//
// Its errors are those of package dataerr: Dynamic for data that is not valid,
// Syntax for a broken schema, and Unsupported where it cannot tell. A defect
// in a schema is reported only when the component that has it is used.
package xsd

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/petri"
)

// The namespaces of schemas and of xsi:type and xsi:nil.
const (
	Namespace         = "http://www.w3.org/2001/XMLSchema"
	InstanceNamespace = "http://www.w3.org/2001/XMLSchema-instance"
)

// A Source is a <schema> element: the root of a file, or inline in a WSDL.
type Source struct {
	Doc    *xmltree.Document
	Schema *etree.Element
}

// A Loader returns the schema file that a schemaLocation in from names.
type Loader func(from *xmltree.Document, location string) (*xmltree.Document, error)

// Kind is a symbol space, within which names must be unique.
type Kind string

// The symbol spaces.
const (
	KindElement        Kind = "element"
	KindAttribute      Kind = "attribute"
	KindType           Kind = "type"
	KindGroup          Kind = "group"
	KindAttributeGroup Kind = "attributeGroup"
)

// A Component is a top-level definition.
type Component struct {
	Kind Kind
	Name xml.Name
	// Redefines is the component that this one replaces through <redefine>.
	Redefines *Component

	node node
}

// Element returns the element that defines c.
func (c *Component) Element() *etree.Element { return c.node.e }

// Position returns where c is defined.
func (c *Component) Position() petri.Position { return c.node.position() }

type symbol struct {
	kind Kind
	name xml.Name
}

// A Set is a group of schemas that may refer to each other. It is immutable.
type Set struct {
	// Components holds every top-level definition, in the order read.
	Components []*Component
	// Problems holds the loader's errors.
	Problems []error

	symbols   map[symbol]*Component
	conflicts map[symbol]*Component
	builtins  map[string]*Type
	types     map[node]*Type
	groups    map[node]*group
}

// A schema is a Source in the namespace that it was read into, which for an
// included schema without a targetNamespace is that of its includer.
type schema struct {
	Source
	target  string
	outside map[*etree.Element]error // see [node.screen]
}

// NewSet reads the sources and what they include, import and redefine, each
// file once. With a nil loader the sources must already hold all of those.
func NewSet(sources []Source, load Loader) *Set {
	r := reader{load: load, seen: map[schemaKey]bool{}, Set: &Set{
		symbols: map[symbol]*Component{}, conflicts: map[symbol]*Component{},
		builtins: newBuiltins(), types: map[node]*Type{}, groups: map[node]*group{},
	}}
	for _, source := range sources {
		r.read(source, "")
	}
	for _, c := range r.redefinitions {
		key := symbol{c.Kind, c.Name}
		c.Redefines, r.symbols[key] = r.symbols[key], c
	}
	for _, c := range r.Components {
		r.compileAll(c.node)
	}
	return r.Set
}

type schemaKey struct {
	at     petri.Position
	target string
}

type reader struct {
	*Set
	load          Loader
	seen          map[schemaKey]bool
	redefinitions []*Component
}

func (r *reader) read(source Source, includer string) {
	s := &schema{source, cmp.Or(xmltree.Attr(source.Schema, "targetNamespace"), includer), map[*etree.Element]error{}}
	key := schemaKey{source.Doc.Position(source.Schema), s.target}
	if r.seen[key] {
		return
	}
	r.seen[key] = true
	_ = node{s, source.Schema}.screen() // reported where it matters
	for _, n := range (node{s, source.Schema}).children() {
		switch n.tag() {
		case "import":
			r.follow(n, "")
		case "include", "redefine":
			r.follow(n, s.target)
			for _, child := range n.children() {
				if c := r.add(child); c != nil {
					r.redefinitions = append(r.redefinitions, c)
				}
			}
		default:
			r.define(r.add(n))
		}
	}
}

func (r *reader) follow(n node, includer string) {
	location := n.attr("schemaLocation")
	if location == "" || r.load == nil {
		return
	}
	switch doc, err := r.load(n.schema.Doc, location); {
	case err != nil:
		r.Problems = append(r.Problems, err)
	case xmltree.Name(doc.Root) != xml.Name{Space: Namespace, Local: "schema"}:
		r.Problems = append(r.Problems, n.malformed("%s is not a schema", location))
	default:
		r.read(Source{doc, doc.Root}, includer)
	}
}

func (r *reader) add(n node) *Component {
	kind := Kind(n.tag())
	switch kind {
	case "simpleType", "complexType":
		kind = KindType
	case KindElement, KindAttribute, KindGroup, KindAttributeGroup:
	default:
		return nil
	}
	c := &Component{Kind: kind, Name: xml.Name{Space: n.schema.target, Local: n.attr("name")}, node: n}
	r.Components = append(r.Components, c)
	return c
}

func (r *reader) define(c *Component) {
	if c == nil {
		return
	}
	key := symbol{c.Kind, c.Name}
	if first := r.symbols[key]; first == nil {
		r.symbols[key] = c
	} else if !sameDefinition(first.node, c.node) {
		r.conflicts[key] = c
	}
}

// sameDefinition disregards annotations, prefixes and the order of attributes.
func sameDefinition(a, b node) bool {
	covers := func(a, b node) bool {
		return !slices.ContainsFunc(a.e.Attr, func(attr etree.Attr) bool {
			switch attr.FullKey() {
			case "type", "base", "ref", "itemType", "substitutionGroup":
				return a.qname(attr.Value) != b.qname(b.attr(attr.Key))
			}
			return attr.Space == "" && attr.Key != "xmlns" && a.attr(attr.Key) != b.attr(attr.Key)
		})
	}
	return a.tag() == b.tag() && covers(a, b) && covers(b, a) && slices.EqualFunc(a.children(), b.children(), sameDefinition)
}

// Lookup returns the definition in force for a name, or nil.
func (s *Set) Lookup(kind Kind, name xml.Name) *Component { return s.symbols[symbol{kind, name}] }

// Conflict returns a later definition of the name that differs from the first, or nil.
func (s *Set) Conflict(kind Kind, name xml.Name) *Component { return s.conflicts[symbol{kind, name}] }

// Type returns the built-in or top-level type with this name, or nil.
func (s *Set) Type(name xml.Name) *Type {
	t, _ := s.namedType(name, node{})
	return t
}

// ElementType returns the type of a top-level element, or nil.
func (s *Set) ElementType(name xml.Name) *Type {
	declaration, err := s.resolve(KindElement, name, node{})
	if err != nil {
		return nil
	}
	t, _ := s.declaredType(declaration)
	return t
}

// Substitutes reports whether member is head or in its substitution group.
func (s *Set) Substitutes(member, head xml.Name) bool {
	for range MaxDerivation {
		c := s.Lookup(KindElement, member)
		if member == head || c == nil || !c.node.has("substitutionGroup") {
			break
		}
		member = c.node.qname(c.node.attr("substitutionGroup"))
	}
	return member == head
}

// resolve finds what a name means at from. Inside a redefinition, its own name
// means the component that it replaces.
func (s *Set) resolve(kind Kind, name xml.Name, from node) (node, error) {
	c := s.Lookup(kind, name)
	for later := c; later != nil && from.tag() != "element"; later = later.Redefines {
		if later.Redefines != nil && from.within(later.node) {
			c = later.Redefines
		}
	}
	if c == nil {
		return node{}, from.unsupported("the %s %s, which no schema that was read defines", kind, display(name))
	}
	if other := s.Conflict(kind, name); other != nil {
		return node{}, other.node.unsupported("two different definitions of the %s %s", kind, display(name))
	}
	return c.node, nil
}

func display(name xml.Name) string {
	switch name.Space {
	case "":
		return name.Local
	case Namespace:
		return "xsd:" + name.Local
	}
	return "{" + name.Space + "}" + name.Local
}

// A node is an element of a schema. The zero node stands for the caller.
type node struct {
	schema *schema
	e      *etree.Element
}

func (n node) attr(name string) string { return xmltree.Attr(n.e, name) }
func (n node) flag(name string) bool   { return n.attr(name) == "true" || n.attr(name) == "1" }

func (n node) has(name string) bool {
	_, present := xmltree.LookupAttr(n.e, name)
	return present
}

func (n node) tag() string {
	switch {
	case n.e == nil:
		return ""
	case xmltree.Name(n.e).Space != Namespace:
		return display(xmltree.Name(n.e))
	}
	return n.e.Tag
}

func (n node) children() (children []node) {
	for e := range n.e.ChildElementsSeq() {
		if e.Tag != "annotation" {
			children = append(children, node{n.schema, e})
		}
	}
	return children
}

func (n node) within(outer node) bool {
	e := n.e
	for e != nil && e != outer.e {
		e = e.Parent()
	}
	return e != nil
}

// qname leaves an undeclared prefix in the name, which then resolves to nothing.
func (n node) qname(text string) xml.Name {
	name, bound := xmltree.QName(n.e, text)
	if !bound {
		return xml.Name{Local: text}
	}
	if name.Space == "" && xmltree.Attr(n.schema.Schema, "targetNamespace") == "" {
		name.Space = n.schema.target
	}
	return name
}

// declaredName returns the name that an element or attribute has in instances.
func (n node) declaredName() xml.Name {
	name, root := xml.Name{Local: n.attr("name")}, n.schema.Schema
	if n.e.Parent() == root || cmp.Or(n.attr("form"), xmltree.Attr(root, n.e.Tag+"FormDefault")) == "qualified" {
		name.Space = n.schema.target
	}
	return name
}

func (n node) position() petri.Position {
	if n.e == nil {
		return petri.Position{}
	}
	return n.schema.Doc.Position(n.e)
}

func (n node) malformed(format string, args ...any) error {
	return &dataerr.Syntax{Position: n.position(), Message: fmt.Sprintf(format, args...)}
}

func (n node) unsupported(format string, args ...any) error {
	return &dataerr.Unsupported{Position: n.position(), Construct: fmt.Sprintf(format, args...)}
}

func (n node) unknown() error { return n.unsupported("<%s> in this place of a schema", n.tag()) }
