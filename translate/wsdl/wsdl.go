// Package wsdl reads WSDL 1.1 with BPEL's extensions to it, and gathers the
// schemas that such files contain or import.
//
// A reference keeps the name as written beside the definition it resolves to,
// which is nil if no file that was read defines it.
package wsdl

import (
	"encoding/xml"
	"slices"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/petri"
)

// The namespaces of WSDL 1.1 and XML Schema, which are also BPEL's import types.
const (
	Namespace       = "http://schemas.xmlsoap.org/wsdl/"
	SchemaNamespace = "http://www.w3.org/2001/XMLSchema"
)

// A Source is the element that defines something.
type Source struct {
	Document *xmltree.Document
	XML      *etree.Element
}

// Position returns where the definition begins.
func (s Source) Position() petri.Position { return s.Document.Position(s.XML) }

// Definitions holds the content of a set of files, in the order read. Where a
// name is defined twice, the lists have both and look-ups return the first.
type Definitions struct {
	Files            []*File
	Messages         []*Message
	PortTypes        []*PortType
	PartnerLinkTypes []*PartnerLinkType
	Properties       []*Property
	Aliases          []*Alias
	Bindings         []*Binding
	Services         []*Service
	// Schemas has every xsd:schema element, whether inline, imported, included
	// or redefined.
	Schemas []*Schema
	// Imports has the imports, includes and redefinitions within the files.
	Imports []*Import
	Slips   []Slip

	messages         map[xml.Name]*Message
	portTypes        map[xml.Name]*PortType
	partnerLinkTypes map[xml.Name]*PartnerLinkType
	properties       map[xml.Name]*Property
	aliases          map[xml.Name][]*Alias
}

// Message returns the message of that name, or nil.
func (d *Definitions) Message(name xml.Name) *Message { return d.messages[name] }

// PortType returns the port type of that name, or nil.
func (d *Definitions) PortType(name xml.Name) *PortType { return d.portTypes[name] }

// PartnerLinkType returns the partner link type of that name, or nil.
func (d *Definitions) PartnerLinkType(name xml.Name) *PartnerLinkType {
	return d.partnerLinkTypes[name]
}

// Property returns the property of that name, or nil.
func (d *Definitions) Property(name xml.Name) *Property { return d.properties[name] }

// Alias returns the alias that locates a property in values of a type, or nil.
func (d *Definitions) Alias(property xml.Name, in Type) *Alias {
	return find(d.aliases[property], func(a *Alias) bool { return a.Type == in })
}

// A File is one WSDL or schema document.
type File struct {
	Document *xmltree.Document
	// Kind is [Namespace] or [SchemaNamespace], or empty for any other XML.
	Kind            string
	TargetNamespace string
}

// An Import is a reference to another file.
type Import struct {
	Source
	Namespace, Location string
	// File is nil if there is no location or Err says why it was not read.
	File *File
	Err  error
}

// A Schema is an xsd:schema element.
type Schema struct {
	Source
	// TargetNamespace is the includer's if the schema has none of its own.
	TargetNamespace string
}

// A Type is the type of a variable or part. Exactly one name is set in a valid file.
type Type struct {
	Message, Element, Schema xml.Name
}

// A Message is a list of named parts.
type Message struct {
	Source
	Name  xml.Name
	Parts []*Part
}

// Part returns the part of that name, or nil.
func (m *Message) Part(name string) *Part {
	return find(m.Parts, func(p *Part) bool { return p.Name == name })
}

// SoleElement returns the element of a message that is one part defined by an element.
func (m *Message) SoleElement() (xml.Name, bool) {
	if len(m.Parts) != 1 {
		return xml.Name{}, false
	}
	element := m.Parts[0].Type.Element
	return element, element.Local != ""
}

// A Part has an element or a schema type.
type Part struct {
	Source
	Name string
	Type Type
}

// A PortType is an interface.
type PortType struct {
	Source
	Name       xml.Name
	Operations []*Operation
}

// Operation returns the first operation of that name, or nil.
func (p *PortType) Operation(name string) *Operation {
	return find(p.Operations, func(o *Operation) bool { return o.Name == name })
}

// An Operation is one-way if it has no Output.
type Operation struct {
	Source
	Name          string
	PortType      *PortType
	Input, Output *Parameter
	Faults        []*Parameter
	// Outbound marks notification and solicit-response operations, which begin
	// with their output. BPEL forbids them.
	Outbound bool
}

// Fault returns the fault of that name, or nil.
func (o *Operation) Fault(name xml.Name) *Parameter {
	return find(o.Faults, func(f *Parameter) bool { return f.Name == name })
}

// A Parameter is the input, the output or a fault of an operation.
type Parameter struct {
	Source
	// Name is in the namespace of the port type, which is how BPEL names faults.
	Name        xml.Name
	MessageName xml.Name
	Message     *Message
}

// A PartnerLinkType names the one or two roles of a conversation.
type PartnerLinkType struct {
	Source
	Name  xml.Name
	Roles []*Role
}

// Role returns the role of that name, or nil.
func (t *PartnerLinkType) Role(name string) *Role {
	return find(t.Roles, func(r *Role) bool { return r.Name == name })
}

// A Role offers a port type.
type Role struct {
	Source
	Name         string
	PortTypeName xml.Name
	PortType     *PortType
}

// A Property is a named value that messages and variables of several types carry.
type Property struct {
	Source
	Name xml.Name
	Type Type
}

// An Alias says where values of a type carry a property.
type Alias struct {
	Source
	Property xml.Name
	Type     Type
	Part     string
	// Query is nil if the property is the whole value or part.
	Query *Query
}

// A Query selects a node within a value. Its prefixes are those in scope at XML.
type Query struct {
	Source
	Text string
	// Language is empty for the default, XPath 1.0.
	Language string
	// Attribute marks the form of BPEL 1.1, whose paths are absolute.
	Attribute bool
}

// A Binding says how the operations of a port type go on the wire.
type Binding struct {
	Source
	Name, PortTypeName xml.Name
	// SOAP is "1.1" or "1.2", or empty for another protocol.
	SOAP       string
	Operations []*BoundOperation
}

// A BoundOperation is the SOAP binding of one operation.
type BoundOperation struct {
	Source
	Name, Action string
	// Style is "document" or "rpc", with the binding's default applied.
	Style         string
	Input, Output Body
}

// A Body says how a message becomes a SOAP body.
type Body struct {
	// Use is "literal" or "encoded". Namespace is that of an rpc wrapper.
	Use, Namespace string
	// Parts is nil if the body has all parts.
	Parts []string
	// Headers are the parts that go into the SOAP header instead.
	Headers []Header
}

// A Header is a part, of the operation's message or of another, that is bound with soap:header.
type Header struct {
	Source
	MessageName xml.Name
	Part        string
	// Use is "literal" or "encoded". Namespace applies to an encoded part.
	Use, Namespace string
}

// A Service is a set of addresses.
type Service struct {
	Source
	Name  xml.Name
	Ports []*Port
}

// A Port is the address of a binding.
type Port struct {
	Source
	Name        string
	BindingName xml.Name
	Binding     *Binding
	Address     string
}

func find[T any](list []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(list, matches); i >= 0 {
		return list[i]
	}
	return nil
}
