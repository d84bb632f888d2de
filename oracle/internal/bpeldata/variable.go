package bpeldata

import (
	"encoding/xml"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xpath"
	"github.com/petrel/petrel/oracle/wire"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/wsdl"
)

// A variable is a declaration with the slot that it has in some frame.
type variable struct {
	*bpel.Variable
	slot slot
}

// A location is a variable that is no message, or one part of one that is.
type location struct {
	variable
	index int
	label string
	kind  wsdl.Type
	// name is that of the element which holds the value.
	name xml.Name
	// simple is the XPath type of a value with a simple schema type.
	simple simpleKind
}

// fail returns a plan that gives up with err when it is run. Whatever cannot be
// planned only matters to the runs that get there.
func fail(err error) func(*txn) error { return func(*txn) error { return err } }

func failing[T any](err error) func(*txn) (T, error) {
	return func(*txn) (none T, _ error) { return none, err }
}

// understood returns an error if n has an attribute or element whose effect is not known.
func (p *program) understood(n bpel.Node) error {
	if u := p.Source.UnknownOf(n); u != nil {
		return dataerr.At(u.Position, dataerr.Unsupportedf("%s of %s, whose meaning the standard does not give", u.What, n.Element))
	}
	return nil
}

// variable resolves v for the given use, which is p.reads or p.writes.
func (p *planner) variable(v *bpel.Variable, use func(slot) slot) (variable, error) {
	switch {
	case v.Undeclared:
		return variable{}, dataerr.Unsupportedf("the variable %q, which is not declared", v.Name)
	case v.Type == wsdl.Type{} || v.Type.Message.Local != "" && v.Message == nil:
		return variable{}, dataerr.At(v.Element.Position, dataerr.Unsupportedf("the variable %q, whose type is not defined", v.Name))
	}
	if err := p.understood(v.Node); err != nil {
		return variable{}, err
	}
	return variable{v, use(p.declared(p.frame, &v.Declaration, v.Catch))}, nil
}

func (p *planner) location(declared *bpel.Variable, part string, use func(slot) slot) (location, error) {
	v, err := p.variable(declared, use)
	if err != nil {
		return location{}, err
	}
	return p.schemas.locate(v, part)
}

func (s *schemas) locate(v variable, part string) (location, error) {
	l := location{variable: v, label: v.Name, kind: v.Type, name: v.Type.Element}
	switch {
	case v.Message == nil && part != "":
		return l, dataerr.Unsupportedf("part %q of the variable %q, which is no message", part, v.Name)
	case v.Message != nil:
		if l.index = slices.IndexFunc(v.Message.Parts, func(p *wsdl.Part) bool { return p.Name == part }); l.index < 0 {
			if part == "" {
				return l, dataerr.Unsupportedf("the message variable %q without a part", v.Name)
			}
			return l, dataerr.Unsupportedf("part %q, which the variable %q does not have", part, v.Name)
		}
		l.label, l.kind, l.name = v.Name+"."+part, v.Message.Parts[l.index].Type, wire.PartName(v.Message.Parts[l.index])
	case l.name.Local == "":
		l.name.Local = v.Name
	}
	l.simple = s.simpleKind(l.kind)
	return l, nil
}

// all returns the parts of v, which are nil where it is not initialised.
func (v variable) all(t *txn) wire.Message {
	if held := load[*value](t, v.slot); held != nil {
		return held.parts
	}
	if v.Message != nil {
		return make(wire.Message, len(v.Message.Parts))
	}
	return wire.Message{nil}
}

// whole returns the parts of v, which must all be initialised.
func (v variable) whole(t *txn) (wire.Message, error) {
	parts := v.all(t)
	if k := slices.Index(parts, nil); k >= 0 {
		if v.Message != nil {
			return nil, uninitialised(v.Name + "." + v.Message.Parts[k].Name)
		}
		return nil, uninitialised(v.Name)
	}
	return parts, nil
}

func (v variable) store(t *txn, parts wire.Message) { t.set(v.slot, &value{v.Variable, parts}) }

func uninitialised(label string) error {
	return standardFault("uninitializedVariable", "%s has no value", label)
}

func (l location) read(t *txn) (*etree.Element, error) {
	if e := l.all(t)[l.index]; e != nil {
		return e, nil
	}
	return nil, uninitialised(l.label)
}

// edit returns a copy of the value to change and write. If there is none yet,
// that is an empty element (section 8.4.2).
func (l location) edit(t *txn) *etree.Element {
	if e := l.all(t)[l.index]; e != nil {
		return e.Copy()
	}
	return wire.NewElement(l.name)
}

func (l location) write(t *txn, e *etree.Element) error {
	parts := slices.Clone(l.all(t))
	parts[l.index] = e
	l.store(t, parts)
	return t.checkSize(e)
}

// manifest returns the value e of l as XPath sees it (section 8.2.2).
func (l location) manifest(e *etree.Element) xpath.Value {
	node := xpath.NodeOf(e)
	switch l.simple {
	case notSimple:
		return xpath.NodeSet{node}
	case booleanKind:
		text := strings.TrimSpace(node.String())
		return xpath.Boolean(text == "true" || text == "1")
	case numberKind:
		return xpath.Number(schemaNumber(node.String()))
	}
	return xpath.String(node.String())
}
