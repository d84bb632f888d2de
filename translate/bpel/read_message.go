package bpel

import (
	"cmp"
	"slices"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/translate/wsdl"
)

// endpoint resolves the operation of e, which the process offers if mine is set.
func (r *reader) endpoint(e *etree.Element, mine bool, env environment) Endpoint {
	end := Endpoint{
		PartnerLink:   r.partnerLink(e, cmp.Or(attr(e, "partnerLink"), attr(e, formerName("partnerLink"))), env),
		PortTypeName:  qname(e, "portType"),
		OperationName: attr(e, "operation"),
	}
	role := end.PartnerLink.PartnerPortType
	if mine {
		role = end.PartnerLink.MyPortType
	}
	for _, portType := range []*wsdl.PortType{role, r.Definitions.PortType(end.PortTypeName)} {
		if portType != nil && end.Operation == nil {
			end.Operation = portType.Operation(end.OperationName)
		}
	}
	return end
}

func (r *reader) inbound(in *Inbound, e *etree.Element, env environment) {
	*in = Inbound{
		Endpoint:     r.endpoint(e, true, env),
		Payload:      r.incoming(e, "variable", env),
		Correlations: r.correlations(e, env),
		Exchange:     r.exchange(e, env),
	}
	r.inbounds = append(r.inbounds, in)
}

func (r *reader) reply(e *etree.Element, env environment) Activity {
	a := &Reply{FaultName: faultName(e)}
	env = r.begin(a, e, env)
	a.Endpoint, a.Payload = r.endpoint(e, true, env), r.outgoing(e, "variable", env)
	a.Correlations, a.Exchange = r.correlations(e, env), r.exchange(e, env)
	return a
}

func (r *reader) invoke(e *etree.Element, env environment) Activity {
	a := &Invoke{}
	if !slices.ContainsFunc(e.ChildElements(), r.isInlineHandler) {
		r.call(a, r.begin(a, e, env))
		return a
	}
	s := &Scope{Implicit: true, Body: a}
	env = r.open(s, r.begin(s, e, env))
	r.call(a, r.enter(a, s.Node, env))
	r.handlers(s, e, env)
	return s
}

func (r *reader) isInlineHandler(e *etree.Element) bool {
	return slices.Contains([]string{"catch", "catchAll", "faultHandlers", "compensationHandler"}, e.Tag) && r.own(e)
}

func (r *reader) call(a *Invoke, env environment) {
	a.Endpoint, a.Correlations = r.endpoint(a.XML, false, env), r.correlations(a.XML, env)
	a.Input, a.Output = r.outgoing(a.XML, "inputVariable", env), r.incoming(a.XML, "outputVariable", env)
	if a.Operation != nil {
		a.RequestResponse = a.Operation.Output != nil
		return
	}
	a.RequestResponse = attr(a.XML, "outputVariable") != "" || len(a.Output.Parts) > 0 ||
		slices.ContainsFunc(a.Correlations, func(c *Correlation) bool { return c.Response })
}

func (r *reader) incoming(e *etree.Element, attribute string, env environment) Payload {
	return Payload{r.variable(e, attr(e, attribute), env), r.parts(r.grouped(e, "fromParts", "fromPart"), "toVariable", env)}
}

func (r *reader) outgoing(e *etree.Element, attribute string, env environment) Payload {
	return Payload{r.variable(e, attr(e, attribute), env), r.parts(r.grouped(e, "toParts", "toPart"), "fromVariable", env)}
}

func (r *reader) parts(elements []*etree.Element, attribute string, env environment) []*PartCopy {
	var parts []*PartCopy
	for _, e := range elements {
		if v := r.variable(e, attr(e, attribute), env); v != nil {
			parts = append(parts, &PartCopy{r.node(e, env), attr(e, "part"), v})
		}
	}
	return parts
}

func (r *reader) correlations(e *etree.Element, env environment) []*Correlation {
	var all []*Correlation
	for _, child := range r.grouped(e, "correlations", "correlation") {
		c := &Correlation{Node: r.node(child, env), Set: r.correlationSet(child, attr(child, "set"), env), Request: true}
		if initiate := attr(child, "initiate"); initiate == "join" || initiate == "rendezvous" {
			c.Initiate = InitiateJoin
		} else if yes(child, "initiate") {
			c.Initiate = InitiateYes
		}
		switch pattern := attr(child, "pattern"); {
		case e.Tag != "invoke":
		case pattern == "response" || pattern == "in":
			c.Request, c.Response = false, true
		case pattern == "request-response" || pattern == "out-in":
			c.Response = true
		}
		all = append(all, c)
	}
	return all
}
