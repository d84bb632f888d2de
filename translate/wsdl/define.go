package wsdl

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
)

// Attr returns the qualified name in an attribute of e, or zero if there is none.
func Attr(e *etree.Element, attribute string) xml.Name {
	text := xmltree.Attr(e, attribute)
	if text == "" {
		return xml.Name{}
	}
	name, _ := xmltree.QName(e, text)
	return name
}

// TypeOf returns the type that the attributes messageType, element and type of e give.
func TypeOf(e *etree.Element) Type {
	return Type{Message: Attr(e, "messageType"), Element: Attr(e, "element"), Schema: Attr(e, "type")}
}

// Parameters returns the input, output and faults that o has.
func (o *Operation) Parameters() []*Parameter {
	all := append([]*Parameter{o.Input, o.Output}, o.Faults...)
	return slices.DeleteFunc(all, func(p *Parameter) bool { return p == nil })
}

func targetNamespace(e *etree.Element) string { return xmltree.Attr(e, "targetNamespace") }

func definedName(e *etree.Element) xml.Name {
	return xml.Name{Space: targetNamespace(e.Parent()), Local: xmltree.Attr(e, "name")}
}

func (s Source) attr(name string) string { return xmltree.Attr(s.XML, name) }

// children returns the children of that name in the namespace of s itself.
func (s Source) children(local string) []Source {
	var found []Source
	for _, e := range xmltree.Children(s.XML, xmltree.Name(s.XML).Space, local) {
		found = append(found, Source{s.Document, e})
	}
	return found
}

// define adds a child of wsdl:definitions. BPEL's extensions have another
// namespace in each version, and files mix them, so their local names decide.
func (d *Definitions) define(s Source) {
	name := definedName(s.XML)
	if space := xmltree.Name(s.XML).Space; space != Namespace && (strings.Contains(space, "wsbpel") || strings.Contains(space, "schemas.xmlsoap.org/ws/200")) {
		d.checkVocabulary(s)
	}
	d.checkNames(s, "part")
	d.checkNames(s, "role")
	switch element := xmltree.Name(s.XML); {
	case element.Space == Namespace && element.Local == "message":
		d.Messages = append(d.Messages, message(s, name))
	case element.Space == Namespace && element.Local == "portType":
		d.PortTypes = append(d.PortTypes, portType(s, name))
	case element.Space == Namespace && element.Local == "binding":
		d.Bindings = append(d.Bindings, binding(s, name))
	case element.Space == Namespace && element.Local == "service":
		d.Services = append(d.Services, service(s, name))
	case element.Local == "partnerLinkType" || element.Local == "serviceLinkType":
		d.PartnerLinkTypes = append(d.PartnerLinkTypes, partnerLinkType(s, name))
	case element.Local == "property":
		d.Properties = append(d.Properties, &Property{s, name, TypeOf(s.XML)})
	case element.Local == "propertyAlias":
		d.Aliases = append(d.Aliases, alias(s))
	}
}

func message(s Source, name xml.Name) *Message {
	m := &Message{Source: s, Name: name}
	for _, part := range s.children("part") {
		m.Parts = append(m.Parts, &Part{part, part.attr("name"), TypeOf(part.XML)})
	}
	return m
}

func portType(s Source, name xml.Name) *PortType {
	p := &PortType{Source: s, Name: name}
	for _, source := range s.children("operation") {
		o := &Operation{Source: source, Name: source.attr("name"), PortType: p}
		for e := range source.XML.ChildElementsSeq() {
			parameter := &Parameter{
				Source:      Source{s.Document, e},
				Name:        xml.Name{Space: name.Space, Local: xmltree.Attr(e, "name")},
				MessageName: Attr(e, "message"),
			}
			switch e.Tag {
			case "input":
				o.Input = parameter
			case "output":
				o.Output, o.Outbound = parameter, o.Input == nil
			case "fault":
				o.Faults = append(o.Faults, parameter)
			}
		}
		p.Operations = append(p.Operations, o)
	}
	return p
}

func partnerLinkType(s Source, name xml.Name) *PartnerLinkType {
	t := &PartnerLinkType{Source: s, Name: name}
	for _, source := range s.children("role") {
		role := &Role{Source: source, Name: source.attr("name"), PortTypeName: Attr(source.XML, "portType")}
		for _, child := range source.children("portType") { // BPEL 1.1
			role.PortTypeName = Attr(child.XML, "name")
		}
		t.Roles = append(t.Roles, role)
	}
	return t
}

func alias(s Source) *Alias {
	a := &Alias{Source: s, Property: Attr(s.XML, "propertyName"), Type: TypeOf(s.XML), Part: s.attr("part")}
	if text, _ := xmltree.LookupAttr(s.XML, "query"); strings.TrimSpace(text) != "" {
		a.Query = &Query{Source: s, Text: text, Attribute: true}
	}
	if query := s.XML.SelectElement("query"); query != nil {
		a.Query = &Query{Source: Source{s.Document, query}, Text: xmltree.Text(query), Language: xmltree.Attr(query, "queryLanguage")}
	}
	return a
}

// soap returns the SOAP extension element of that name in e, with its version.
func soap(e *etree.Element, local string) (*etree.Element, string) {
	if child := xmltree.Child(e, Namespace+"soap/", local); child != nil {
		return child, "1.1"
	}
	if child := xmltree.Child(e, Namespace+"soap12/", local); child != nil {
		return child, "1.2"
	}
	return nil, ""
}

func soapAttr(e *etree.Element, local, attribute string) string {
	if child, _ := soap(e, local); child != nil {
		return xmltree.Attr(child, attribute)
	}
	return ""
}

func binding(s Source, name xml.Name) *Binding {
	b := &Binding{Source: s, Name: name, PortTypeName: Attr(s.XML, "type")}
	_, b.SOAP = soap(s.XML, "binding")
	style := cmp.Or(soapAttr(s.XML, "binding", "style"), "document")
	for _, o := range s.children("operation") {
		b.Operations = append(b.Operations, &BoundOperation{
			Source: o,
			Name:   o.attr("name"),
			Action: soapAttr(o.XML, "operation", "soapAction"),
			Style:  cmp.Or(soapAttr(o.XML, "operation", "style"), style),
			Input:  body(o, "input"),
			Output: body(o, "output"),
		})
	}
	return b
}

func body(operation Source, direction string) Body {
	b := Body{Use: "literal"}
	for _, s := range operation.children(direction) {
		if e, _ := soap(s.XML, "body"); e != nil {
			b.Use, b.Namespace = cmp.Or(xmltree.Attr(e, "use"), b.Use), xmltree.Attr(e, "namespace")
			if parts, listed := xmltree.LookupAttr(e, "parts"); listed {
				b.Parts = append([]string{}, strings.Fields(parts)...)
			}
		}
		for _, space := range []string{Namespace + "soap/", Namespace + "soap12/"} {
			for _, e := range xmltree.Children(s.XML, space, "header") {
				h := Source{s.Document, e}
				b.Headers = append(b.Headers, Header{h, Attr(e, "message"), h.attr("part"), cmp.Or(h.attr("use"), "literal"), h.attr("namespace")})
			}
		}
	}
	return b
}

func service(s Source, name xml.Name) *Service {
	service := &Service{Source: s, Name: name}
	for _, port := range s.children("port") {
		service.Ports = append(service.Ports, &Port{
			Source: port, Name: port.attr("name"), BindingName: Attr(port.XML, "binding"),
			Address: soapAttr(port.XML, "address", "location"),
		})
	}
	return service
}
