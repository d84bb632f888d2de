package wire

import (
	"encoding/xml"
	"slices"
	"strconv"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xpath"
	"github.com/petrel/petrel/internal/xml/xsd"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/values"
	"github.com/petrel/petrel/translate/classes"
	"github.com/petrel/petrel/translate/wsdl"
)

// A Field is a place for text in a message.
type Field struct {
	Part string
	// Path holds the local names below the part's element, as in "item/@id". A last
	// step [values.Count] stands for the number of the elements before it.
	Path string
}

// FieldOf returns the field of m that a receive or invoke stores at l, if there is one.
func FieldOf(l classes.Location, m *wsdl.Message, payload bpel.Payload) (Field, bool) {
	path := strings.Join(values.Steps(l), "/")
	if v := payload.Variable; v != nil && v.Name == l.Variable.Name && len(m.Parts) > 0 {
		if v.Message == nil {
			return Field{m.Parts[0].Name, path}, true
		}
		part, rest, _ := strings.Cut(path, "/")
		return Field{part, rest}, m.Part(part) != nil
	}
	for _, c := range payload.Parts {
		if c.Variable.Name == l.Variable.Name {
			return Field{c.Part, path}, m.Part(c.Part) != nil
		}
	}
	return Field{}, false
}

// PropertyField returns the field of m that holds a property, if its alias is a plain path.
func PropertyField(d *wsdl.Definitions, property xml.Name, m *wsdl.Message) (Field, bool) {
	var part *wsdl.Part
	alias := d.Alias(property, wsdl.Type{Message: m.Name})
	if element, sole := m.SoleElement(); alias != nil {
		part = m.Part(alias.Part)
	} else if sole {
		alias, part = d.Alias(property, wsdl.Type{Element: element}), m.Parts[0]
	}
	if alias == nil || part == nil {
		return Field{}, false
	}
	if alias.Query == nil || strings.TrimSpace(alias.Query.Text) == "" {
		return Field{Part: part.Name}, true
	}
	query, err := xpath.Parse(alias.Query.Text)
	if err != nil {
		return Field{}, false
	}
	path, ok := query.Root.(*xpath.Path)
	if !ok || path.Start != nil {
		return Field{}, false
	}
	var names []string
	for k, step := range path.Steps {
		switch {
		case step.Axis == xpath.Self || step.Test == xpath.TextTest:
		case k == 0 && path.Absolute && step.Name.Local == PartName(part).Local:
		case step.Test != xpath.NameTest || step.Name.Local == "*":
			return Field{}, false
		case step.Axis == xpath.Attribute:
			names = append(names, "@"+step.Name.Local)
		case step.Axis == xpath.Child:
			names = append(names, step.Name.Local)
		default:
			return Field{}, false
		}
	}
	return Field{part.Name, strings.Join(names, "/")}, true
}

// A Setting gives a field its value. [classes.Null] leaves the field out.
type Setting struct {
	Field
	Value classes.Value
}

// A Sampler makes up messages that fit their schemas.
type Sampler struct {
	Schemas *xsd.Set
	// Sparse leaves out what is optional.
	Sparse bool
	// Propose returns texts for a field. It gets the first that its type admits, or
	// else one of the type's own.
	Propose func(Field, xsd.Leaf) []string
}

// Sample returns a message of type m. The settings hold whatever the schema says.
func (s Sampler) Sample(m *wsdl.Message, settings ...Setting) suite.Content {
	var content suite.Content
	for _, p := range m.Parts {
		e := s.part(p)
		for _, setting := range settings {
			if setting.Part == p.Name {
				put(e, setting.Path, setting.Value)
			}
		}
		part := suite.ElementPart(p.Name, e)
		if part.Simple() {
			part.XML = ""
		}
		content = append(content, part)
	}
	if len(content) == 1 {
		content[0].Name = ""
	}
	return content
}

// part gives plain text to a part whose schema is missing or too hard.
func (s Sampler) part(p *wsdl.Part) *etree.Element {
	name := PartName(p)
	options := xsd.SampleOptions{Optional: !s.Sparse, Value: func(leaf xsd.Leaf) (string, bool) {
		texts := slices.Concat(s.Propose(Field{p.Name, leaf.Path}, leaf), leaf.Values)
		if k := slices.IndexFunc(texts, func(text string) bool { return leaf.Type == nil || leaf.Type.Admits(text) }); k >= 0 {
			return texts[k], true
		}
		return "1", true
	}}
	e, err := s.Schemas.SampleElement(name, options)
	if p.Type.Element.Local == "" {
		e, err = s.Schemas.SampleType(p.Type.Schema, name, options)
	}
	if err != nil {
		e = NewElement(name)
		text, _ := options.Value(xsd.Leaf{})
		e.SetText(text)
	}
	return e
}

// maxCount bounds the copies that are made of an element.
const maxCount = 10_000

// put sets the value at a path below e, and adds the elements that are missing on the way.
func put(e *etree.Element, path string, v classes.Value) {
	step, rest, _ := strings.Cut(path, "/")
	if name, isAttribute := strings.CutPrefix(step, "@"); isAttribute {
		if a := e.SelectAttr(name); a != nil {
			name = a.FullKey()
		}
		if e.CreateAttr(name, v.Text); v == classes.Null {
			e.RemoveAttr(name)
		}
		return
	}
	if step == "" || step == values.Count {
		if step == "" && v != classes.Null && len(e.ChildElements()) == 0 {
			e.SetText(v.Text)
		}
		return
	}
	children := e.SelectElements(step)
	count := max(len(children), 1)
	switch {
	case rest == values.Count:
		count, _ = strconv.Atoi(v.Text)
		count = min(max(count, 0), maxCount)
	case v == classes.Null && (rest == "" || len(children) == 0):
		count = 0
	}
	for len(children) < count {
		if len(children) == 0 {
			children = append(children, e.CreateElement(step))
			continue
		}
		last := children[len(children)-1]
		children = append(children, last.Copy())
		e.InsertChildAt(last.Index()+1, children[len(children)-1])
	}
	for k, child := range children {
		if k < count {
			put(child, rest, v)
		} else {
			e.RemoveChild(child)
		}
	}
}
