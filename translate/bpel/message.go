package bpel

import (
	"encoding/xml"

	"github.com/petrel/petrel/translate/wsdl"
)

// An Endpoint is an operation on a partner link.
type Endpoint struct {
	// PartnerLink is never nil.
	PartnerLink *PartnerLink
	// PortTypeName is zero if the source omits it.
	PortTypeName  xml.Name
	OperationName string
	// Operation is nil if no WSDL defines it.
	Operation *wsdl.Operation
}

// Inbound is what receive, onMessage and onEvent have in common.
type Inbound struct {
	Endpoint
	Payload      Payload
	Correlations []*Correlation
	// Exchange is the named exchange or else the nearest default one; never nil.
	Exchange *MessageExchange
	// RequestResponse comes from the WSDL or, without one, from whether the
	// process has a reply for this partner link and operation.
	RequestResponse bool
}

// A Payload says where a message comes from or goes to. A valid process has a
// variable or parts, or neither.
type Payload struct {
	Variable *Variable
	// Parts are the toParts or fromParts.
	Parts []*PartCopy
}

// A PartCopy is a toPart or fromPart.
type PartCopy struct {
	Node
	Part     string
	Variable *Variable
}

// Initiate says whether a message sets the values of a correlation set.
type Initiate int

// The values of the attribute initiate. The draft's "rendezvous" is InitiateJoin.
const (
	InitiateNo Initiate = iota
	InitiateYes
	InitiateJoin
)

// A Correlation ties the messages of an activity to a correlation set.
type Correlation struct {
	Node
	Set      *CorrelationSet
	Initiate Initiate
	// Request and Response say which messages of an invoke it applies to, in any
	// dialect's words. Without a pattern only Request is set.
	Request, Response bool
}

// Request returns the operation's input message, or nil if it is unknown.
func (e Endpoint) Request() *wsdl.Message {
	if e.Operation == nil || e.Operation.Input == nil {
		return nil
	}
	return e.Operation.Input.Message
}

// Response returns the operation's output message, or nil if it has none or it is unknown.
func (e Endpoint) Response() *wsdl.Message {
	if e.Operation == nil || e.Operation.Output == nil {
		return nil
	}
	return e.Operation.Output.Message
}
