package bpel

import (
	"encoding/xml"

	"github.com/petrel/petrel/translate/wsdl"
)

// A Scope is a scope activity or the process itself. Handlers that the source
// omits are nil, and their defaults are left to the translation.
type Scope struct {
	Common
	// Implicit marks a scope that the source does not spell out, such as the one
	// around an invoke with inline handlers. Around an invoke it shares the
	// invoke's node and takes over its links.
	Implicit bool
	// Isolated is also 1.1's variableAccessSerializable.
	Isolated bool
	// ExitOnStandardFault has inheritance applied.
	ExitOnStandardFault bool

	PartnerLinks []*PartnerLink
	// Variables begins with those that an onEvent or forEach declares for this scope.
	Variables        []*Variable
	CorrelationSets  []*CorrelationSet
	MessageExchanges []*MessageExchange
	// DefaultExchange is set for the process and for the scope of an onEvent or
	// a parallel forEach.
	DefaultExchange *MessageExchange

	Catches             []*Catch
	CatchAll            *Catch
	CompensationHandler *Handler
	TerminationHandler  *Handler
	Events              []*OnEvent
	Alarms              []*AlarmHandler

	Body Activity
}

// A HandlerKind tells the handlers of a scope apart.
type HandlerKind int

// The kinds of handler.
const (
	FaultHandler HandlerKind = iota
	CompensationHandler
	TerminationHandler
	EventHandler
)

// A Handler is an activity that its scope runs on some occasion.
type Handler struct {
	Node
	Kind  HandlerKind
	Scope *Scope
	Body  Activity
}

// A Catch is a catch or a catchAll.
type Catch struct {
	Handler
	// FaultName is zero if the handler takes faults of any name.
	FaultName xml.Name
	// Variable receives the fault's data, and its type selects the faults. In
	// 2.0 the handler declares it; in 1.1 it is an ordinary variable.
	Variable *Variable
}

// OnEvent is a message event handler, which 1.1 calls onMessage. In 2.0 its Body
// is a [*Scope], which declares the variables that receive the message and may
// declare the partner link, correlation sets and message exchange.
type OnEvent struct {
	Handler
	Inbound
}

// An AlarmHandler is an onAlarm event handler.
type AlarmHandler struct {
	Handler
	Timer
}

// A Declaration is what variables, partner links, correlation sets and message
// exchanges have in common. They are compared by address.
type Declaration struct {
	Node
	Name string
	// Scope is the declaring scope, or for a fault variable the handler's scope.
	Scope *Scope
	// Undeclared marks the stand-in for a name that has no declaration. There is
	// one for each name, with the node of its first use; the process's scope lists it.
	Undeclared bool
}

// A Variable holds a message, an element or a value of a schema type.
type Variable struct {
	Declaration
	// Type is zero if it is unknown.
	Type wsdl.Type
	// Message is the definition of Type.Message.
	Message *wsdl.Message
	// Initial is the in-line initialiser, or nil.
	Initial *Spec
	// Implicit marks a variable that a catch, onEvent or forEach declares.
	Implicit bool
	// Catch is the handler that declares a fault variable, which Scope does not list.
	Catch *Catch
}

// A PartnerLink is a conversation with one partner.
type PartnerLink struct {
	Declaration
	TypeName xml.Name
	Type     *wsdl.PartnerLinkType
	// MyRole and PartnerRole are empty if the link lacks the role.
	MyRole, PartnerRole         string
	MyPortType, PartnerPortType *wsdl.PortType
	// InitializePartnerRole is "yes", "no", or empty if the source does not say.
	InitializePartnerRole string
}

// A CorrelationSet is a list of properties that identifies a conversation.
type CorrelationSet struct {
	Declaration
	Properties []xml.Name
}

// A MessageExchange pairs requests with replies. A default exchange has no name.
type MessageExchange struct{ Declaration }
