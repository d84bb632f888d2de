package xsd

import (
	"encoding/xml"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xmltree"
)

// Limits on a sample instance.
const (
	MaxSampleDepth    = 100
	MaxSampleElements = 100_000
	maxSampleLength   = 10_000
)

// A Leaf is a place for text in a sample instance.
type Leaf struct {
	// Path holds the local names below the sample's root, as in "item/@id".
	// It is empty for the root's own text.
	Path string
	Type *Type
	// Values are valid texts, among them the enumeration and the bounds.
	Values []string
}

// SampleOptions shapes a sample. The zero value gives only what is required.
type SampleOptions struct {
	// Optional adds optional elements and attributes, except where they recur.
	Optional bool
	// Value chooses the text of a leaf, which is used unchecked. If it is nil
	// or reports false, the first of the leaf's Values is taken.
	Value func(Leaf) (string, bool)
}

// SampleElement builds an instance of a top-level element. It takes the first
// branch of a choice that can be built.
func (s *Set) SampleElement(name xml.Name, options SampleOptions) (*etree.Element, error) {
	declaration, err := s.resolve(KindElement, name, node{})
	if err != nil {
		return nil, err
	}
	return (&sampler{Set: s, SampleOptions: options}).element(declaration, "", "")
}

// SampleType builds an element with the given name whose content has a type.
func (s *Set) SampleType(typeName, element xml.Name, options SampleOptions) (*etree.Element, error) {
	t, err := s.namedType(typeName, node{})
	if err != nil {
		return nil, err
	}
	e := newElement(element, "")
	return e, (&sampler{Set: s, SampleOptions: options}).fill(e, element.Space, t, t.node, "")
}

type sampler struct {
	*Set
	SampleOptions
	open []*Type
	work int
}

func newElement(name xml.Name, outerSpace string) *etree.Element {
	e := etree.NewElement(name.Local)
	if name.Space != outerSpace {
		e.CreateAttr("xmlns", name.Space)
	}
	return e
}

func below(path, step string) string { return strings.TrimPrefix(path+"/"+step, "/") }

func (b *sampler) element(declaration node, outerSpace, path string) (*etree.Element, error) {
	if declaration.flag("abstract") {
		i := slices.IndexFunc(b.Components, func(c *Component) bool {
			return c.Kind == KindElement && !c.node.flag("abstract") && b.Substitutes(c.Name, declaration.declaredName())
		})
		if i < 0 {
			return nil, declaration.unsupported("a sample of an abstract element without substitutes")
		}
		declaration = b.Components[i].node
	}
	t, err := b.declaredType(declaration)
	if err != nil {
		return nil, err
	}
	name := declaration.declaredName()
	if len(b.open) > 0 {
		path = below(path, name.Local)
	}
	e := newElement(name, outerSpace)
	return e, b.fill(e, name.Space, t, declaration, path)
}

func (b *sampler) fill(e *etree.Element, space string, t *Type, declaration node, path string) error {
	if slices.Contains(b.open, t) || len(b.open) == MaxSampleDepth || t.node.e != nil && t.node.flag("abstract") {
		return t.node.unsupported("a sample of a type that is abstract, recursive or nested deeper than %d", MaxSampleDepth)
	}
	b.open = append(b.open, t)
	defer func() { b.open = b.open[:len(b.open)-1] }()
	for i, a := range t.attributes {
		if !b.Optional && a.use.attr("use") != "required" {
			continue
		}
		declared, err := b.declaredType(a.declaration)
		if err != nil {
			return err
		}
		text, err := b.leaf(below(path, "@"+a.name.Local), declared, a.use, a.declaration)
		if err != nil {
			return err
		}
		key := a.name.Local
		if a.name.Space == xmltree.XMLNamespace {
			key = "xml:" + key
		} else if prefix := "a" + strconv.Itoa(i); a.name.Space != "" {
			e.CreateAttr("xmlns:"+prefix, a.name.Space)
			key = prefix + ":" + key
		}
		e.CreateAttr(key, text)
	}
	if t.text != nil {
		text, err := b.leaf(path, t, declaration)
		e.SetText(text)
		return err
	}
	if t.content == nil {
		return nil
	}
	children, err := b.repeat(t.content, space, path)
	for _, child := range children {
		e.AddChild(child)
	}
	return err
}

func (b *sampler) repeat(p *particle, space, path string) (all []*etree.Element, err error) {
	count := p.min
	if b.Optional && count == 0 && p.max > 0 {
		count = 1
	}
	for range count {
		if b.work++; b.work > MaxSampleElements {
			return nil, dataerr.Unsupportedf("a sample of more than %d elements", MaxSampleElements)
		}
		some, err := b.once(p, space, path)
		if err != nil && p.min > 0 {
			return nil, err
		}
		all = append(all, some...)
	}
	return all, nil
}

func (b *sampler) once(p *particle, space, path string) (all []*etree.Element, err error) {
	switch p.kind {
	case "element":
		e, err := b.element(p.declaration, space, path)
		if err != nil {
			return nil, err
		}
		return []*etree.Element{e}, nil
	case "any":
		process := p.wildcard.attr("processContents")
		for _, candidate := range []string{"", space, "urn:sample"} {
			if p.min > 0 && (process == "lax" || process == "skip") && p.wildcard.admits(candidate) {
				return []*etree.Element{newElement(xml.Name{Space: candidate, Local: "any"}, space)}, nil
			}
		}
		return nil, p.wildcard.unsupported("a sample for this wildcard")
	}
	for _, part := range p.parts {
		var some []*etree.Element
		some, err = b.repeat(part, space, path)
		// A choice ends at its first success, a sequence at its first failure.
		if (err == nil) == (p.kind == "choice") {
			return some, err
		}
		all = append(all, some...)
	}
	return all, err
}

func (b *sampler) leaf(path string, t *Type, declarations ...node) (string, error) {
	leaf := Leaf{path, t, t.Samples()}
	for _, d := range declarations {
		if d.e != nil && d.has("fixed") {
			fixed, _ := xmltree.LookupAttr(d.e, "fixed")
			leaf.Values = []string{fixed}
		}
	}
	if b.Value != nil {
		if text, ok := b.Value(leaf); ok {
			return text, nil
		}
	}
	if len(leaf.Values) == 0 {
		return "", t.node.unsupported("a sample value that meets all these facets")
	}
	return leaf.Values[0], nil
}

// Samples returns some valid texts of a type with simple content.
func (t *Type) Samples() (valid []string) {
	if t.text == nil {
		return nil
	}
	for _, text := range t.text.samples {
		if t.Admits(text) && !slices.Contains(valid, text) {
			valid = append(valid, text)
		}
	}
	return valid
}

func (t *textType) sampleOfLength(length int) string {
	unit := "a"
	if t.item != nil && len(t.item.samples) > 0 {
		unit = t.item.samples[0] + " "
	} else if t.primitive == "hexBinary" {
		unit = "00"
	}
	return strings.TrimSpace(strings.Repeat(unit, min(length, maxSampleLength)))
}

// neighbours returns a bound and, for numbers, values just beside it.
func neighbours(bound value) []string {
	texts := []string{bound.text}
	x := bound.number()
	for _, hundredths := range []int64{100, -100, 1, -1} {
		if x != nil {
			texts = append(texts, strings.TrimSuffix(new(big.Rat).Add(x, big.NewRat(hundredths, 100)).FloatString(2), ".00"))
		}
	}
	return texts
}

// Admits reports whether text is valid content for a type with simple content.
func (t *Type) Admits(text string) bool {
	if t.text == nil {
		return t.isAny()
	}
	_, err := t.text.parse(text, resolver{})
	return err == nil
}
