// Package wire binds the messages that a suite gives to the WSDL of a BPEL
// process. The oracle and a driver of real engines share it, so that both send
// the same messages and play the same partners.
package wire

import (
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/translate/wsdl"
)

// A Message has an element for each part of its WSDL message, in that order. A
// part with a schema type is wrapped in an element that has the part's name.
type Message []*etree.Element

// PartName returns the name of the element that holds a part.
func PartName(p *wsdl.Part) xml.Name {
	if p.Type.Element.Local != "" {
		return p.Type.Element
	}
	return xml.Name{Local: p.Name}
}

// Bind returns the message of type m with the given content. Content without a
// part name is the only part, an RPC wrapper around the parts, or a SOAP
// envelope around either. Without any content, every part is empty.
func Bind(m *wsdl.Message, content suite.Content) (Message, error) {
	if len(content) == 1 && content[0].Name == "" && content[0].XML != "" {
		root, err := content[0].Element()
		if err != nil {
			return nil, err
		}
		if body := suite.Body(root); body != nil {
			return bindEnvelope(m, root, body)
		}
		return BindBody(m, []*etree.Element{root})
	}
	if len(content) == 1 && content[0].Name == "" {
		if len(m.Parts) != 1 {
			return nil, fmt.Errorf(`%s, so give them under "parts" and not as one value`, describe(m))
		}
		return Filled(m, content[0].Text), nil
	}
	message := Filled(m, "")
	for _, given := range content {
		k := slices.IndexFunc(m.Parts, func(p *wsdl.Part) bool { return p.Name == given.Name })
		if k < 0 {
			return nil, fmt.Errorf("there is no part %q: %s", given.Name, describe(m))
		}
		if given.XML == "" {
			message[k].SetText(given.Text)
			continue
		}
		root, err := given.Element()
		if err != nil {
			return nil, err
		}
		if message[k], err = bindPart(m.Parts[k], root); err != nil {
			return nil, err
		}
	}
	if len(content) > 0 && len(content) < len(m.Parts) {
		return nil, fmt.Errorf("a part is missing: %s", describe(m))
	}
	return message, nil
}

// bindEnvelope takes from the header the parts that are there, as with
// soap:header, and the others from the body.
func bindEnvelope(m *wsdl.Message, envelope, body *etree.Element) (Message, error) {
	rest := *m
	rest.Parts = slices.DeleteFunc(slices.Clone(m.Parts), func(p *wsdl.Part) bool { return InHeader(envelope, p) != nil })
	message, err := BindBody(&rest, body.ChildElements())
	if err != nil {
		return nil, err
	}
	for k, p := range m.Parts {
		if e := InHeader(envelope, p); e != nil {
			message = slices.Insert(message, k, Renamed(e, PartName(p)))
		}
	}
	return message, nil
}

// InHeader returns the element for p in the header of a SOAP envelope, or nil.
func InHeader(envelope *etree.Element, p *wsdl.Part) *etree.Element {
	if header := xmltree.Child(envelope, xmltree.Name(envelope).Space, "Header"); header != nil {
		return accessor(header, p)
	}
	return nil
}

// Filled returns the message of type m whose parts all have the given text.
func Filled(m *wsdl.Message, text string) Message {
	message := make(Message, len(m.Parts))
	for k, p := range m.Parts {
		if message[k] = NewElement(PartName(p)); text != "" {
			message[k].SetText(text)
		}
	}
	return message
}

// BindBody returns the message of type m that the elements of a SOAP body hold,
// in document or RPC style.
func BindBody(m *wsdl.Message, body []*etree.Element) (Message, error) {
	if len(body) == 1 && isWrapper(m, body[0]) {
		wrapper := body[0]
		body = nil
		for _, p := range m.Parts {
			e := accessor(wrapper, p)
			if inner := e.ChildElements(); p.Type.Element.Local != "" && xmltree.Name(e) != p.Type.Element && len(inner) == 1 {
				e = inner[0]
			}
			body = append(body, e)
		}
	}
	if len(body) != len(m.Parts) {
		return nil, errors.New("the body does not fit: " + describe(m))
	}
	message := make(Message, len(body))
	for k, e := range body {
		var err error
		if message[k], err = bindPart(m.Parts[k], e); err != nil {
			return nil, err
		}
	}
	return message, nil
}

func isWrapper(m *wsdl.Message, e *etree.Element) bool {
	if len(m.Parts) == 1 && e.Tag == PartName(m.Parts[0]).Local && (m.Parts[0].Type.Element.Local != "" || xmltree.Name(e).Space == "") {
		return false
	}
	return len(e.ChildElements()) == len(m.Parts) && !slices.ContainsFunc(m.Parts, func(p *wsdl.Part) bool { return accessor(e, p) == nil })
}

// accessor returns the child of an RPC wrapper that stands for p, or nil.
func accessor(wrapper *etree.Element, p *wsdl.Part) *etree.Element {
	for child := range wrapper.ChildElementsSeq() {
		if child.Tag == p.Name || xmltree.Name(child) == p.Type.Element {
			return child
		}
	}
	return nil
}

func bindPart(p *wsdl.Part, e *etree.Element) (*etree.Element, error) {
	if name := xmltree.Name(e); p.Type.Element.Local != "" && name != p.Type.Element {
		return nil, fmt.Errorf("part %q must be the element %s, but is %s", p.Name, tag(p.Type.Element), tag(name))
	}
	return Renamed(e, PartName(p)), nil
}

func tag(name xml.Name) string {
	if name.Space == "" {
		return "<" + name.Local + "> in no namespace"
	}
	return fmt.Sprintf("<%s xmlns=%q>", name.Local, name.Space)
}

func describe(m *wsdl.Message) string {
	if len(m.Parts) == 0 {
		return fmt.Sprintf("message %q has no parts", m.Name.Local)
	}
	names := make([]string, len(m.Parts))
	for k, p := range m.Parts {
		names[k] = p.Name
	}
	return fmt.Sprintf("the parts of message %q are %s", m.Name.Local, strings.Join(names, ", "))
}
