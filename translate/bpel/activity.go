package bpel

import "encoding/xml"

// An Activity is a pointer to one of the structs that embed [Common].
type Activity interface {
	Base() *Common
}

// Common is what all activities have.
type Common struct {
	Node
	// Parent is the enclosing activity, or for the body of a handler the
	// handler's scope. It is nil for the process.
	Parent Activity
	// Handler is set if this activity is the body of a handler of Parent.
	Handler *Handler
	// Enclosing is the nearest scope among the ancestors.
	Enclosing *Scope
	// Children are the activities whose Parent this is, in document order.
	Children []Activity

	// Targets are the incoming links and Sources the outgoing, in document order.
	Targets, Sources []*LinkEnd
	// JoinCondition is nil for the default, the disjunction of the incoming links.
	JoinCondition *Expression
	// SuppressJoinFailure has inheritance applied.
	SuppressJoinFailure bool
}

// Base returns c.
func (c *Common) Base() *Common { return c }

// A Link orders two activities of a flow.
type Link struct {
	Node
	Name string
	// Flow declares the link. It is nil for an undeclared link.
	Flow *Flow
	// Sources and Targets have one entry each in a valid process.
	Sources, Targets []*LinkEnd
}

// Source returns the activity that the link leaves. There must be one.
func (l *Link) Source() Activity { return l.Sources[0].Activity }

// Target returns the activity that the link enters. There must be one.
func (l *Link) Target() Activity { return l.Targets[0].Activity }

// A LinkEnd is a source or target element.
type LinkEnd struct {
	Node
	Link     *Link
	Activity Activity
	// Condition is the transition condition of a source, or nil for true.
	Condition *Expression
}

// Empty does nothing.
type Empty struct {
	Common
	// Missing marks a stand-in for a body that the source lacks. It shares the
	// node of the construct that lacks it.
	Missing bool
}

// Opaque is a step whose meaning is unknown: a vendor's activity, or an
// opaqueActivity of an abstract process.
type Opaque struct {
	Common
	Name xml.Name
	// CreateInstance is set if the element says that it starts the process.
	CreateInstance bool
}

// Receive waits for a message.
type Receive struct {
	Common
	Inbound
	CreateInstance bool
}

// Reply answers a request.
type Reply struct {
	Common
	Endpoint
	Payload      Payload
	Correlations []*Correlation
	Exchange     *MessageExchange
	// FaultName is zero for a normal response.
	FaultName xml.Name
}

// Invoke calls a partner. One with inline handlers is the body of an implicit [Scope].
type Invoke struct {
	Common
	Endpoint
	Input, Output Payload
	Correlations  []*Correlation
	// RequestResponse comes from the WSDL or, without one, from whether the
	// invoke stores or correlates a response.
	RequestResponse bool
}

// Assign performs its copies as one atomic step.
type Assign struct {
	Common
	Copies   []*Copy
	Validate bool
}

// Validate checks variables against their types.
type Validate struct {
	Common
	Variables []*Variable
}

// Wait waits for a duration or until a deadline.
type Wait struct {
	Common
	Timer
}

// A Timer has For or Until, unless it is an event handler's with only RepeatEvery.
type Timer struct {
	For, Until, RepeatEvery *Expression
}

// Throw raises a fault.
type Throw struct {
	Common
	FaultName xml.Name
	// Variable is nil for a fault without data.
	Variable *Variable
}

// Rethrow raises the fault that Catch caught again.
type Rethrow struct {
	Common
	// Catch is the nearest enclosing fault handler, or nil in an invalid process.
	Catch *Catch
}

// Exit ends the instance at once. 1.1 calls it terminate.
type Exit struct{ Common }

// Compensate is compensate, compensateScope, or 1.1's compensate with a scope.
type Compensate struct {
	Common
	// Within is the nearest enclosing fault, compensation or termination
	// handler, or nil in an invalid process. The children of its scope are compensated.
	Within *Handler
	// TargetName is empty if all children are compensated.
	TargetName string
	// Target is the scope of that name. It is nil if there is none, or if the
	// name is that of an invoke without handlers, which has nothing to undo.
	Target *Scope
}

// Sequence runs its Children in order.
type Sequence struct{ Common }

// Flow runs its Children concurrently.
type Flow struct {
	Common
	Links []*Link
}

// If runs the first branch whose condition holds. It is also 1.1's switch.
type If struct {
	Common
	Branches []*Branch
	// Else is nil if the source has none.
	Else *Branch
}

// A Branch is an alternative of an [If]. In 2.0 the first shares the node of the If.
type Branch struct {
	Node
	// Condition is nil only for the else branch.
	Condition *Expression
	Body      Activity
}

// While tests its condition before each iteration.
type While struct {
	Common
	Condition *Expression
	Body      Activity
}

// RepeatUntil tests its condition after each iteration.
type RepeatUntil struct {
	Common
	Condition *Expression
	Body      Activity
}

// Pick runs the branch of the first event to occur.
type Pick struct {
	Common
	CreateInstance bool
	Messages       []*OnMessage
	Alarms         []*OnAlarm
}

// OnMessage is a branch of a [Pick].
type OnMessage struct {
	Node
	Inbound
	Body Activity
}

// OnAlarm is a branch of a [Pick].
type OnAlarm struct {
	Node
	Timer
	Body Activity
}

// ForEach runs its body once for each value from Start to Final. Oracle's flowN
// is a parallel one from 1 to N.
type ForEach struct {
	Common
	Parallel bool
	// Counter is declared in Body.
	Counter      *Variable
	Start, Final *Expression
	// Branches is the completion condition, or nil.
	Branches               *Expression
	SuccessfulBranchesOnly bool
	// Body is an implicit scope if the source has some other activity there.
	Body *Scope
}
