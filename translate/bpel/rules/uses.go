package rules

import (
	"fmt"

	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/wsdl"
)

// A use is a receive, reply, invoke, onMessage or onEvent: a use of an operation.
type use struct {
	bpel.Node
	bpel.Endpoint
	// activity is the use itself, its pick, or the body of its event handler.
	activity     bpel.Activity
	correlations []*bpel.Correlation
	transfers    []transfer
	// One of inbound, reply and invoke is set, and event as well for an onEvent.
	inbound *bpel.Inbound
	reply   *bpel.Reply
	invoke  *bpel.Invoke
	event   *bpel.OnEvent
}

// A transfer is one message of a use.
type transfer struct {
	bpel.Payload
	// attribute names the variable, and parts is "toParts" or "fromParts".
	attribute, parts string
	// message is nil if it is unknown.
	message *wsdl.Message
	// response marks the second message of an invoke.
	response bool
}

func usesOf(p *bpel.Process) []*use {
	var uses []*use
	inbound := func(n bpel.Node, in *bpel.Inbound, a bpel.Activity) *use {
		u := &use{Node: n, Endpoint: in.Endpoint, activity: a, correlations: in.Correlations, inbound: in}
		u.transfers = []transfer{{in.Payload, "variable", "fromParts", in.Request(), false}}
		uses = append(uses, u)
		return u
	}
	for _, activity := range p.Activities {
		switch a := activity.(type) {
		case *bpel.Receive:
			inbound(a.Node, &a.Inbound, a)
		case *bpel.Pick:
			for _, on := range a.Messages {
				inbound(on.Node, &on.Inbound, a)
			}
		case *bpel.Scope:
			for _, on := range a.Events {
				if u := inbound(on.Node, &on.Inbound, on.Body); on.XML.Tag == "onEvent" {
					u.event = on
				}
			}
		case *bpel.Reply:
			uses = append(uses, &use{Node: a.Node, Endpoint: a.Endpoint, activity: a, correlations: a.Correlations, reply: a,
				transfers: []transfer{{a.Payload, "variable", "toParts", replyMessage(a), false}}})
		case *bpel.Invoke:
			uses = append(uses, &use{Node: a.Node, Endpoint: a.Endpoint, activity: a, correlations: a.Correlations, invoke: a,
				transfers: []transfer{{a.Input, "inputVariable", "toParts", a.Request(), false}, {a.Output, "outputVariable", "fromParts", a.Response(), true}}})
		}
	}
	return uses
}

func replyMessage(a *bpel.Reply) *wsdl.Message {
	if !has(a.Node, "faultName") {
		return a.Response()
	}
	if a.Operation == nil || a.Operation.Fault(a.FaultName) == nil {
		return nil
	}
	return a.Operation.Fault(a.FaultName).Message
}

func (s *subject) events(yield func(*use) bool) {
	for _, u := range s.uses {
		if u.event != nil && !yield(u) {
			return
		}
	}
}

func (s *subject) transfers(yield func(*use, transfer) bool) {
	for _, u := range s.uses {
		for _, t := range u.transfers {
			if !yield(u, t) {
				return
			}
		}
	}
}

// role returns the side of the partner link that u uses.
func (u *use) role() (attribute, name string, portType *wsdl.PortType) {
	if u.invoke != nil {
		return "partnerRole", u.PartnerLink.PartnerRole, u.PartnerLink.PartnerPortType
	}
	return "myRole", u.PartnerLink.MyRole, u.PartnerLink.MyPortType
}

// unusable says why the partner link does not offer the operation, or returns "".
func (u *use) unusable() string {
	attribute, role, portType := u.role()
	switch {
	case role == "" && !roleless(u.PartnerLink):
		return fmt.Sprintf("%s needs a partner link with %s, which %q lacks; add the role or use another link", u.Element, attribute, u.PartnerLink.Name)
	case portType != nil && u.Operation == nil && u.OperationName != "" && u.OperationName != bpel.OpaqueName:
		return fmt.Sprintf("the port type %s has no operation %q; its operations are %s", portType.Name.Local, u.OperationName,
			list(portType.Operations, func(o *wsdl.Operation) string { return o.Name }))
	}
	return ""
}

// resolvesAmiss reports whether an onEvent's trouble lies in which partner link
// it gets: one without myRole, or one of its own scope.
func (u *use) resolvesAmiss() bool {
	return u.event != nil && (u.PartnerLink.MyRole == "" || u.PartnerLink.Scope == u.event.Body)
}
