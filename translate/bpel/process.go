// Package bpel reads BPEL4WS 1.1, the draft of 2004 and WS-BPEL 2.0, executable
// or abstract, into one tree with every name resolved.
//
// The tree has 2.0's shape: switch is an [If], terminate an [Exit]. Where the
// versions mean different things, users of the tree consult [Process.Dialect].
//
// Invalid processes have a tree too, since static analysis works on it. A name
// without a declaration resolves to a stand-in marked Undeclared, and a missing
// body is an [Empty] marked Missing. What comes from WSDL is nil if the WSDL was
// not found.
package bpel

import (
	"encoding/xml"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/wsdl"
)

// The namespaces of a process element.
const (
	Namespace11       = "http://schemas.xmlsoap.org/ws/2003/03/business-process/"
	NamespaceDraft    = "http://schemas.xmlsoap.org/ws/2004/03/business-process/"
	Namespace20       = "http://docs.oasis-open.org/wsbpel/2.0/process/executable"
	NamespaceAbstract = "http://docs.oasis-open.org/wsbpel/2.0/process/abstract"
)

// A Dialect is a version of the language.
type Dialect int

// The dialects. The draft has the semantics of 2.0 and a syntax between the two.
const (
	BPEL20 Dialect = iota
	Draft
	BPEL11
)

// A Node is a construct of the source.
type Node struct {
	// Element has the kind as written, such as "switch", the name and the position.
	Element *petri.Element
	XML     *etree.Element
}

// A Process is a resolved process definition.
type Process struct {
	Document *xmltree.Document
	Dialect  Dialect
	Abstract bool
	Name     xml.Name
	// Namespace is that of the process element.
	Namespace string
	// Scope is the process as the outermost scope. Its element's kind is "process".
	Scope *Scope
	// EnableInstanceCompensation lets a 1.1 process be compensated after its end.
	EnableInstanceCompensation bool

	Imports    []*Import
	Extensions []*Extension
	// Definitions is never nil, but may be empty.
	Definitions *wsdl.Definitions

	// Elements lists the process, its activities, handlers, branches and links
	// in document order. Declarations and copies have elements too, but are not listed.
	Elements []*petri.Element
	// Activities lists all activities in document order, Scope first.
	Activities []Activity
	// Links lists the links of all flows, then the undeclared ones.
	Links []*Link
	// Variables lists all variables, implicit and undeclared ones included.
	Variables []*Variable
	// Expressions lists all expressions and queries.
	Expressions []*Expression

	// Unknowns lists what the tree does not reflect. No result may rest on their owners' data.
	Unknowns []Unknown
	// Slips lists where the source departs from the grammar. Warnings repeats them.
	Slips []Slip
	// Warnings and Abstractions are ready for the fields of [petri.Model].
	Warnings, Abstractions []petri.Remark
}

// An Import names a WSDL or schema file.
type Import struct {
	wsdl.Import
	Type string
}

// An Extension declares a namespace of vendor constructs.
type Extension struct {
	Node
	Namespace      string
	MustUnderstand bool
}
