package xsd

import (
	"cmp"
	"encoding/xml"
	"math"
	"slices"
	"strconv"
	"strings"
)

// MaxDerivation bounds chains of base types and of substitution groups.
const MaxDerivation = 200

// A Type is a simple or complex type.
type Type struct {
	// Name is zero for an anonymous type.
	Name xml.Name
	// Base is nil for xsd:anyType, and where the definition is broken.
	Base   *Type
	Simple bool

	node  node
	err   error // why the type cannot be used
	depth int
	// text is nil unless the type is simple or has simple content.
	text  *textType
	mixed bool
	group
}

// A group is what a complex type, a model group or an attribute group allows.
type group struct {
	content    *particle
	attributes []attributeUse
	wildcards  []wildcard // for attributes; any one may admit
	broken     error
}

type attributeUse struct {
	name             xml.Name
	use, declaration node
}

// A particle is an element, any, sequence, choice or all, with its bounds.
type particle struct {
	kind        string
	min, max    int
	parts       []*particle
	declaration node
	name        xml.Name
	global      bool
	wildcard    wildcard
}

type wildcard struct{ node }

func (w wildcard) admits(space string) bool {
	if !w.has("namespace") {
		return true
	}
	return slices.ContainsFunc(strings.Fields(w.attr("namespace")), func(allowed string) bool {
		return allowed == "##any" || allowed == space || allowed == "##local" && space == "" ||
			allowed == "##targetNamespace" && space == w.schema.target ||
			allowed == "##other" && space != w.schema.target && space != ""
	})
}

// DerivesFrom reports whether base is t or among its base types.
func (t *Type) DerivesFrom(base xml.Name) bool {
	return t != nil && (t.Name == base || t.Base.DerivesFrom(base))
}

// Primitive returns the primitive type of t's text, such as "decimal" for
// xsd:int. It is empty for lists, unions and element content.
func (t *Type) Primitive() string {
	if t == nil || t.text == nil {
		return ""
	}
	return t.text.primitive
}

// Canonical returns one text for all that denote the same value of t. Text that
// is no such value is returned as it is.
func (t *Type) Canonical(text string) string {
	if t != nil && t.err == nil && t.text != nil {
		if v, err := t.text.parse(text, resolver{}); err == nil {
			return v.key
		}
	}
	return text
}

func (t *Type) isAny() bool { return t.Name == xml.Name{Space: Namespace, Local: "anyType"} }

// compileAll fills the tables of the set, so that later look-ups only read.
func (s *Set) compileAll(n node) {
	if n.tag() == "simpleType" || n.tag() == "complexType" {
		s.compile(n)
	}
	for _, child := range n.children() {
		s.compileAll(child)
	}
}

func (s *Set) namedType(name xml.Name, from node) (*Type, error) {
	if t := s.builtins[name.Local]; t != nil && name.Space == Namespace {
		return t, t.err
	}
	n, err := s.resolve(KindType, name, from)
	if err != nil {
		return nil, err
	}
	return s.compile(n)
}

// typeAt returns the type that n names in an attribute or defines inline, if any.
func (s *Set) typeAt(n node, attribute string) (*Type, error) {
	if n.has(attribute) {
		return s.namedType(n.qname(n.attr(attribute)), n)
	}
	for _, child := range n.children() {
		if child.tag() == "simpleType" || child.tag() == "complexType" {
			return s.compile(child)
		}
	}
	return nil, nil
}

// declaredType returns the type of an element or attribute declaration.
func (s *Set) declaredType(n node) (*Type, error) {
	for range MaxDerivation {
		t, err := s.typeAt(n, "type")
		switch {
		case t != nil || err != nil:
			return t, err
		case n.tag() == "attribute":
			return s.builtins["anySimpleType"], nil
		case !n.has("substitutionGroup"):
			return s.builtins["anyType"], nil
		}
		if n, err = s.resolve(KindElement, n.qname(n.attr("substitutionGroup")), n); err != nil {
			return nil, err
		}
	}
	return nil, n.malformed("the substitution group contains itself")
}

func (s *Set) compile(n node) (*Type, error) {
	if t := s.types[n]; t != nil {
		return t, t.err
	}
	t := &Type{node: n, Simple: n.tag() == "simpleType", err: n.malformed("the type is defined through itself")}
	if n.has("name") {
		t.Name = xml.Name{Space: n.schema.target, Local: n.attr("name")}
	}
	s.types[n] = t
	if t.Simple {
		t.err = s.compileSimple(t)
	} else {
		t.err = s.compileComplex(t)
	}
	t.err = cmp.Or(t.err, n.outsideSubset())
	return t, t.err
}

func (s *Set) derive(t *Type, n node) error {
	base, err := s.typeAt(n, "base")
	switch {
	case err != nil:
		return err
	case base == nil:
		return n.malformed("<%s> has no base type", n.tag())
	case base.depth == MaxDerivation:
		return n.unsupported("a chain of more than %d base types", MaxDerivation)
	}
	t.Base, t.depth = base, base.depth+1
	return nil
}

func (s *Set) compileComplex(t *Type) error {
	t.Base, t.mixed = s.builtins["anyType"], t.node.flag("mixed")
	children := t.node.children()
	if len(children) != 1 || !strings.HasSuffix(children[0].tag(), "Content") {
		return s.addContent(&t.group, children)
	}
	content, steps := children[0], children[0].children()
	if len(steps) != 1 || steps[0].tag() != "extension" && steps[0].tag() != "restriction" {
		return content.malformed("<%s> needs one extension or restriction", content.tag())
	}
	step, extends := steps[0], steps[0].tag() == "extension"
	if err := s.derive(t, step); err != nil {
		return err
	}
	if content.has("mixed") {
		t.mixed = content.flag("mixed")
	}
	t.attributes, children = slices.Clone(t.Base.attributes), step.children()
	if extends {
		if t.Base.isAny() {
			return step.unsupported("an extension of xsd:anyType")
		}
		t.text, t.content, t.wildcards = t.Base.text, t.Base.content, slices.Clone(t.Base.wildcards)
		t.mixed = t.mixed || t.Base.mixed
	}
	if content.tag() == "simpleContent" {
		if t.Base.text == nil {
			return step.unsupported("simple content derived from a type that has none")
		}
		if !extends {
			var err error
			if t.text, children, err = restrict(t.Base.text, children); err != nil {
				return err
			}
		}
	}
	return s.addContent(&t.group, children)
}

// addContent appends particles and attributes to what g has inherited.
func (s *Set) addContent(g *group, children []node) error {
	var own []wildcard
	for _, n := range children {
		switch n.tag() {
		case "attribute":
			declaration, err := s.dereference(n)
			if err != nil {
				return err
			}
			g.addAttributes(attributeUse{declaration.declaredName(), n, declaration})
		case "attributeGroup":
			other, err := s.group(n)
			if err != nil {
				return err
			}
			g.addAttributes(other.attributes...)
			own = append(own, other.wildcards...)
		case "anyAttribute":
			own = append(own, wildcard{n})
		default:
			p, err := s.particle(n)
			if err != nil {
				return err
			}
			if g.content != nil {
				p = &particle{kind: "sequence", min: 1, max: 1, parts: []*particle{g.content, p}}
			}
			g.content = p
		}
	}
	if len(own) > 1 {
		return own[1].unsupported("the intersection of attribute wildcards")
	}
	g.wildcards = append(own, g.wildcards...)
	return nil
}

func (g *group) addAttributes(uses ...attributeUse) {
	for _, a := range uses {
		g.attributes = slices.DeleteFunc(g.attributes, func(b attributeUse) bool { return a.name == b.name })
		if a.use.attr("use") != "prohibited" {
			g.attributes = append(g.attributes, a)
		}
	}
}

func (s *Set) dereference(n node) (node, error) {
	if !n.has("ref") {
		return n, nil
	}
	return s.resolve(Kind(n.tag()), n.qname(n.attr("ref")), n)
}

func (s *Set) group(reference node) (*group, error) {
	n, err := s.dereference(reference)
	if err != nil {
		return nil, err
	}
	g := s.groups[n]
	if g == nil {
		g = &group{broken: n.malformed("the group contains itself")}
		s.groups[n] = g
		g.broken = cmp.Or(s.addContent(g, n.children()), n.outsideSubset())
	}
	return g, g.broken
}

func (s *Set) particle(n node) (*particle, error) {
	p := &particle{kind: n.tag(), max: math.MaxInt}
	var err, maxErr error
	p.min, err = strconv.Atoi(cmp.Or(n.attr("minOccurs"), "1"))
	if n.attr("maxOccurs") != "unbounded" {
		p.max, maxErr = strconv.Atoi(cmp.Or(n.attr("maxOccurs"), "1"))
	}
	if err != nil || maxErr != nil || p.min < 0 || p.max < p.min {
		return nil, n.malformed("minOccurs and maxOccurs do not form a range")
	}
	switch p.kind {
	case "element":
		if p.declaration, err = s.dereference(n); err == nil {
			p.name, p.global = p.declaration.declaredName(), n.has("ref")
		}
	case "any":
		p.wildcard = wildcard{n}
	case "group":
		var g *group
		if g, err = s.group(n); err == nil && g.content != nil {
			p.parts = []*particle{g.content}
		}
		p.kind = "sequence"
	case "sequence", "choice", "all":
		for _, child := range n.children() {
			part, err := s.particle(child)
			if err != nil {
				return nil, err
			}
			if p.kind == "all" && (part.kind != "element" || part.max > 1) {
				return nil, child.unknown()
			}
			p.parts = append(p.parts, part)
		}
	default:
		err = n.unknown()
	}
	return p, err
}
