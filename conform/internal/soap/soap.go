// Package soap puts the messages of a WSDL operation into SOAP 1.1 envelopes
// and takes them out again.
package soap

import (
	"encoding/xml"
	"errors"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/oracle/wire"
	"github.com/petrel/petrel/translate/wsdl"
)

// Names that SOAP 1.1 defines.
const (
	Namespace   = "http://schemas.xmlsoap.org/soap/envelope/"
	ContentType = "text/xml; charset=utf-8"
)

// BindingOf returns the SOAP 1.1 binding of a port type. If the WSDL has none,
// it makes up a literal one, which has no source.
func BindingOf(definitions *wsdl.Definitions, portType *wsdl.PortType) *wsdl.Binding {
	for _, b := range definitions.Bindings {
		if b.PortTypeName == portType.Name && b.SOAP == "1.1" {
			return b
		}
	}
	b := &wsdl.Binding{PortTypeName: portType.Name, SOAP: "1.1"}
	for _, operation := range portType.Operations {
		bound := &wsdl.BoundOperation{Name: operation.Name, Action: operation.Name, Style: "document", Input: wsdl.Body{Use: "literal"}}
		if needsWrapper(operation.Input) || needsWrapper(operation.Output) {
			bound.Style, bound.Input.Namespace = "rpc", portType.Name.Space
		}
		bound.Output = bound.Input
		b.Operations = append(b.Operations, bound)
	}
	return b
}

func needsWrapper(p *wsdl.Parameter) bool {
	if p == nil || p.Message == nil {
		return false
	}
	_, sole := p.Message.SoleElement()
	return !sole && len(p.Message.Parts) > 0
}

// An Operation is one of a port type with its binding.
type Operation struct {
	*wsdl.Operation
	Bound wsdl.BoundOperation
}

// Bind returns an operation as [BindingOf] binds it.
func Bind(definitions *wsdl.Definitions, operation *wsdl.Operation) Operation {
	bound := BindingOf(definitions, operation.PortType).Operations
	if k := slices.IndexFunc(bound, func(b *wsdl.BoundOperation) bool { return b.Name == operation.Name }); k >= 0 {
		return Operation{operation, *bound[k]}
	}
	return Operation{Operation: operation}
}

// Request returns the envelope for a message of the operation's input.
func (o Operation) Request(message wire.Message) *etree.Element {
	return o.envelope(o.Input.Message, message, xml.Name{Space: o.Bound.Input.Namespace, Local: o.Name})
}

// Response returns the envelope for a message of the operation's output.
func (o Operation) Response(message wire.Message) *etree.Element {
	return o.envelope(o.Output.Message, message, xml.Name{Space: o.Bound.Output.Namespace, Local: o.Name + "Response"})
}

func (o Operation) envelope(m *wsdl.Message, message wire.Message, wrapperName xml.Name) *etree.Element {
	if o.Bound.Style != "rpc" {
		return Envelope(message...)
	}
	wrapper := etree.NewElement(wrapperName.Local)
	if wrapperName.Space != "" { // by a prefix, as the accessors are in no namespace
		wrapper.Space = "rpc"
		wrapper.CreateAttr("xmlns:rpc", wrapperName.Space)
	}
	for k, part := range m.Parts {
		parent := wrapper
		if part.Type.Element.Local != "" {
			parent = wrapper.CreateElement(part.Name)
		}
		parent.AddChild(message[k].Copy())
	}
	return Envelope(wrapper)
}

// Accepts returns the input message that a body holds, if it is one of this operation.
func (o Operation) Accepts(body []*etree.Element) (wire.Message, bool) {
	if o.Input == nil || o.Input.Message == nil || o.Bound.Style == "rpc" && (len(body) != 1 || body[0].Tag != o.Name) {
		return nil, false
	}
	message, err := wire.BindBody(o.Input.Message, body)
	return message, err == nil
}

// Envelope returns an envelope whose body holds copies of the elements.
func Envelope(content ...*etree.Element) *etree.Element {
	envelope := etree.NewElement("soapenv:Envelope")
	envelope.CreateAttr("xmlns:soapenv", Namespace)
	body := envelope.CreateElement("soapenv:Body")
	for _, e := range content {
		body.AddChild(e.Copy())
	}
	return envelope
}

// ServerFault returns the envelope for a fault of the receiver.
func ServerFault(text string, detail ...*etree.Element) *etree.Element {
	fault := etree.NewElement("soapenv:Fault")
	fault.CreateElement("faultcode").SetText("soapenv:Server")
	fault.CreateElement("faultstring").SetText(text)
	if len(detail) > 0 {
		holder := fault.CreateElement("detail")
		for _, e := range detail {
			holder.AddChild(e.Copy())
		}
	}
	return Envelope(fault)
}

// A Fault is a SOAP fault as it was received.
type Fault struct {
	Text string
	// Name is set if the text is a qualified name with a declared prefix.
	Name   xml.Name
	Detail []*etree.Element
}

// Parse returns the content of an envelope's body, or the fault in it.
func Parse(data []byte) ([]*etree.Element, *Fault, error) {
	doc, err := xmltree.Parse("message", data)
	if err != nil {
		return nil, nil, err
	}
	body := wire.Body(doc.Root)
	if body == nil {
		return nil, nil, errors.New("the message is no SOAP envelope with a body")
	}
	e := xmltree.Child(body, Namespace, "Fault")
	if e == nil {
		return body.ChildElements(), nil, nil
	}
	fault := &Fault{}
	for child := range e.ChildElementsSeq() {
		switch child.Tag {
		case "faultstring":
			fault.Text = xmltree.Collapse(xmltree.Text(child))
			if name, bound := xmltree.QName(child, fault.Text); bound && name.Space != "" && !strings.Contains(fault.Text, " ") {
				fault.Name = name
			}
		case "detail":
			fault.Detail = child.ChildElements()
		}
	}
	return nil, fault, nil
}
