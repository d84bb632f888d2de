package generate

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xpath"
	"github.com/petrel/petrel/internal/xml/xsd"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/oracle/wire"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/wsdl"
)

// messages fills messages with values. Knob 0 gives one value to all fields
// that it suits, as correlation needs. Each field name has a knob that overrides it.
type messages struct {
	schemas *xsd.Set
	// constants are the values that the process's expressions mention, and their neighbours.
	constants []string
	knobs     []knob
	knobOf    map[string]int
}

// unset leaves a field to knob 0, and on that knob gives each field a value of
// its own, so that a case notices if the process mixes fields up.
const unset = "\x00"

func newMessages(p *bpel.Process) *messages {
	m := &messages{schemas: p.Definitions.SchemaSet(), constants: constantsOf(p), knobOf: map[string]int{}}
	values := distinct(slices.Concat([]string{unset, "1"}, m.constants, []string{"0", "2", "-1"}), maxValues)
	m.knobs = []knob{{name: "every field", values: values, correlates: true}}
	return m
}

// constantsOf puts those of conditions first. An assigned one may be compared later.
func constantsOf(p *bpel.Process) []string {
	return slices.Concat(constantsIn(p, bpel.UseCondition), constantsIn(p, bpel.UseUnsigned), constantsIn(p, bpel.UseFrom))
}

func constantsIn(p *bpel.Process, use bpel.Use) []string {
	var constants []string
	for _, e := range p.Expressions {
		if e.Use != use {
			continue
		}
		parsed, err := xpath.Parse(e.Text)
		if err != nil {
			continue
		}
		for term := range parsed.Terms() {
			literal, ok := term.(xpath.Literal)
			if !ok {
				continue
			}
			if near := around(literal.Value.String()); near != nil {
				constants = append(constants, near...)
				if magnitude, ok := strings.CutPrefix(near[1], "-"); ok || near[1] == "0" {
					constants = append(constants, magnitude)
				} else {
					constants = append(constants, "-"+near[1])
				}
			} else {
				constants = append(constants, literal.Value.String())
			}
		}
	}
	return constants
}

func (m *messages) addKnobs(message *wsdl.Message) {
	m.build(message, func(name string, leaf xsd.Leaf) string {
		if _, known := m.knobOf[name]; !known {
			values := slices.DeleteFunc(slices.Concat(m.constants, leaf.Values), func(v string) bool { return !suits(leaf, v) })
			m.knobOf[name] = len(m.knobs)
			m.knobs = append(m.knobs, knob{name: name, values: distinct(slices.Concat([]string{unset}, values), maxValues)})
		}
		return ""
	})
}

func suits(leaf xsd.Leaf, text string) bool {
	return text != unset && (leaf.Type == nil || leaf.Type.Admits(text))
}

// content returns a message under the given settings of the knobs.
func (m *messages) content(message *wsdl.Message, settings []int) suite.Content {
	return m.build(message, func(name string, leaf xsd.Leaf) string {
		k := m.knobOf[name]
		own := strconv.Itoa(k + 1)
		for _, text := range slices.Concat([]string{m.knobs[k].values[settings[k]], m.knobs[0].values[settings[0]], own}, leaf.Values) {
			if suits(leaf, text) {
				return text
			}
		}
		return own
	})
}

func (m *messages) build(message *wsdl.Message, value func(field string, leaf xsd.Leaf) string) suite.Content {
	var content suite.Content
	for _, p := range message.Parts {
		part := suite.ElementPart(p.Name, m.sample(p, value))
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

// sample gives plain text to a part whose schema is missing or too hard.
func (m *messages) sample(p *wsdl.Part, value func(field string, leaf xsd.Leaf) string) *etree.Element {
	name := wire.PartName(p)
	options := xsd.SampleOptions{Optional: true, Value: func(leaf xsd.Leaf) (string, bool) {
		return value(strings.TrimPrefix(path.Base(cmp.Or(leaf.Path, name.Local)), "@"), leaf), true
	}}
	e, err := m.schemas.SampleElement(name, options)
	if p.Type.Element.Local == "" {
		e, err = m.schemas.SampleType(p.Type.Schema, name, options)
	}
	if err != nil {
		e = wire.NewElement(name)
		e.SetText(value(name.Local, xsd.Leaf{}))
	}
	return e
}
