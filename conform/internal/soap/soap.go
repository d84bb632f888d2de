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
	allRPC := !HasElementParts(portType) && slices.ContainsFunc(portType.Operations, needsWrapper)
	for _, operation := range portType.Operations {
		bound := &wsdl.BoundOperation{Name: operation.Name, Action: operation.Name, Style: "document", Input: wsdl.Body{Use: "literal"}}
		if allRPC || needsWrapper(operation) {
			bound.Style, bound.Input.Namespace = "rpc", portType.Name.Space
		}
		bound.Output = bound.Input
		b.Operations = append(b.Operations, bound)
	}
	return b
}

// HasElementParts reports whether an input or output of the port type has a part that is an element.
func HasElementParts(portType *wsdl.PortType) bool {
	return slices.ContainsFunc(portType.Operations, func(o *wsdl.Operation) bool {
		return slices.ContainsFunc(slices.Concat(partsOf(o.Input), partsOf(o.Output)), func(p *wsdl.Part) bool { return p.Type.Element.Local != "" })
	})
}

func needsWrapper(o *wsdl.Operation) bool {
	isDocument := func(parts []*wsdl.Part) bool {
		return len(parts) == 0 || len(parts) == 1 && parts[0].Type.Element.Local != ""
	}
	return !isDocument(partsOf(o.Input)) || !isDocument(partsOf(o.Output))
}

func partsOf(p *wsdl.Parameter) []*wsdl.Part {
	if p == nil || p.Message == nil {
		return nil
	}
	return p.Message.Parts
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

// Envelope returns an envelope whose body holds copies of the elements.
func Envelope(content ...*etree.Element) *etree.Element { return envelope(nil, content) }

func envelope(header, body []*etree.Element) *etree.Element {
	root := etree.NewElement("soapenv:Envelope")
	root.CreateAttr("xmlns:soapenv", Namespace)
	if len(header) > 0 {
		addCopies(root.CreateElement("soapenv:Header"), header...)
	}
	addCopies(root.CreateElement("soapenv:Body"), body...)
	return root
}

func addCopies(parent *etree.Element, children ...*etree.Element) {
	for _, e := range children {
		parent.AddChild(e.Copy())
	}
}

// ServerFault returns the envelope for a fault of the receiver.
func ServerFault(text string, detail ...*etree.Element) *etree.Element {
	fault := etree.NewElement("soapenv:Fault")
	fault.CreateElement("faultcode").SetText("soapenv:Server")
	fault.CreateElement("faultstring").SetText(text)
	if len(detail) > 0 {
		addCopies(fault.CreateElement("detail"), detail...)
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

// Content is what an envelope holds.
type Content struct {
	Header, Body []*etree.Element
	// Fault is nil unless the body is one.
	Fault *Fault
}

// Parse reads an envelope.
func Parse(data []byte) (Content, error) {
	doc, err := xmltree.Parse("message", data)
	if err != nil {
		return Content{}, err
	}
	body := xmltree.Child(doc.Root, Namespace, "Body")
	if body == nil || xmltree.Name(doc.Root) != (xml.Name{Space: Namespace, Local: "Envelope"}) {
		return Content{}, errors.New("the message is no SOAP 1.1 envelope with a body")
	}
	c := Content{Body: body.ChildElements()}
	if header := xmltree.Child(doc.Root, Namespace, "Header"); header != nil {
		c.Header = header.ChildElements()
	}
	if e := xmltree.Child(body, Namespace, "Fault"); e != nil {
		c.Fault = parseFault(e)
	}
	return c, nil
}

func parseFault(e *etree.Element) *Fault {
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
	return fault
}
