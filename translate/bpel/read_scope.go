package bpel

import (
	"cmp"
	"encoding/xml"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/translate/wsdl"
)

// A prelude lets the construct around a scope declare things in it. It runs once
// the scope has its partner links, correlation sets and message exchanges, and
// before it has its variables.
type prelude func(*Scope, *environment)

// open returns the environment inside s, given the one that entering s gave.
func (r *reader) open(s *Scope, env environment) environment {
	s.ExitOnStandardFault = inherit(s.XML, "exitOnStandardFault", env.exitOnStandardFault)
	env.scope, env.exitOnStandardFault = s, s.ExitOnStandardFault
	env.variables, env.partnerLinks = env.variables.nested(), env.partnerLinks.nested()
	env.correlationSets, env.exchanges = env.correlationSets.nested(), env.exchanges.nested()
	return env
}

func (r *reader) scope(s *Scope, env environment, before prelude) {
	// Some 1.1 tools put the attribute on the process too, which has nothing to be isolated from.
	s.Isolated = s != r.Scope && (yes(s.XML, "isolated") || yes(s.XML, "variableAccessSerializable"))
	env = r.open(s, env)
	r.conversations(s, env)
	if before != nil {
		before(s, &env)
	}
	r.variables(s, env)
	r.handlers(s, s.XML, env)
	s.Body = r.body(s.Node, env)
}

// scopedBody reads the scope that holder must contain, and implies one if it does not.
func (r *reader) scopedBody(holder Node, env environment, before prelude) *Scope {
	s := &Scope{}
	if found := r.activityElements(holder.XML, false); len(found) == 1 && found[0].Tag == "scope" && r.own(found[0]) && r.skipCondition(found[0]) == nil {
		r.scope(s, r.begin(s, found[0], env), before)
		return s
	}
	s.Implicit = true
	env = r.open(s, r.enter(s, r.implied("scope", holder.XML, holder, env), env))
	if before != nil {
		before(s, &env)
	}
	s.Body = r.body(s.Node, env)
	return s
}

func (r *reader) ownExchange(s *Scope, env *environment) {
	s.DefaultExchange = &MessageExchange{Declaration{Node: s.Node, Scope: s}}
	env.defaultExchange = s.DefaultExchange
}

func (r *reader) declaration(e *etree.Element, env environment) Declaration {
	return Declaration{Node: r.node(e, env), Name: attr(e, "name"), Scope: env.scope}
}

func (r *reader) conversations(s *Scope, env environment) {
	links := r.grouped(s.XML, "partnerLinks", "partnerLink")
	for _, e := range r.grouped(s.XML, "partners", "partner") {
		if attr(e, "serviceLinkType") != "" { // the partner link of BPEL 1.0
			links = append(links, e)
		}
	}
	for _, e := range links {
		link := r.declarePartnerLink(e, env)
		env.partnerLinks.declare(link.Name, link)
		s.PartnerLinks = append(s.PartnerLinks, link)
	}
	for _, e := range r.grouped(s.XML, "messageExchanges", "messageExchange") {
		exchange := &MessageExchange{r.declaration(e, env)}
		env.exchanges.declare(exchange.Name, exchange)
		s.MessageExchanges = append(s.MessageExchanges, exchange)
	}
	for _, e := range r.grouped(s.XML, "correlationSets", "correlationSet") {
		set := &CorrelationSet{r.declaration(e, env), qnames(e, "properties")}
		env.correlationSets.declare(set.Name, set)
		s.CorrelationSets = append(s.CorrelationSets, set)
	}
}

func (r *reader) declarePartnerLink(e *etree.Element, env environment) *PartnerLink {
	l := &PartnerLink{
		Declaration: r.declaration(e, env),
		TypeName:    cmp.Or(qname(e, "partnerLinkType"), qname(e, formerName("partnerLinkType"))),
		MyRole:      attr(e, "myRole"),
		PartnerRole: attr(e, "partnerRole"),
	}
	if yes(e, "initializePartnerRole") {
		l.InitializePartnerRole = "yes"
	} else if !inherit(e, "initializePartnerRole", true) {
		l.InitializePartnerRole = "no"
	}
	if l.Type = r.Definitions.PartnerLinkType(l.TypeName); l.Type != nil {
		if role := l.Type.Role(l.MyRole); role != nil {
			l.MyPortType = role.PortType
		}
		if role := l.Type.Role(l.PartnerRole); role != nil {
			l.PartnerPortType = role.PortType
		}
	}
	return l
}

func (r *reader) variables(s *Scope, env environment) {
	var declared []*Variable
	for _, e := range r.grouped(s.XML, "variables", "variable") {
		t := wsdl.Type{Message: qname(e, "messageType"), Element: qname(e, "element"), Schema: qname(e, "type")}
		declared = append(declared, r.declareVariable(r.declaration(e, env), t, env))
	}
	s.Variables = append(s.Variables, declared...)
	for _, v := range declared {
		if from := r.child(v.XML, "from"); from != nil {
			v.Initial = r.spec(from, UseFrom, env)
		}
	}
}

func (r *reader) declareVariable(d Declaration, t wsdl.Type, env environment) *Variable {
	v := &Variable{Declaration: d, Type: t, Message: r.Definitions.Message(t.Message)}
	env.variables.declare(v.Name, v)
	r.Variables = append(r.Variables, v)
	return v
}

// implicitVariable declares a variable of the innermost scope on behalf of by.
func (r *reader) implicitVariable(by Node, name string, t wsdl.Type, env environment) *Variable {
	v := r.declareVariable(Declaration{Node: by, Name: name, Scope: env.scope}, t, env)
	v.Implicit, env.scope.Variables = true, append(env.scope.Variables, v)
	return v
}

func (r *reader) iteration(a *ForEach, counter string, env environment) {
	a.Body = r.scopedBody(a.Node, env, func(s *Scope, env *environment) {
		unsignedInt := wsdl.Type{Schema: xml.Name{Space: wsdl.SchemaNamespace, Local: "unsignedInt"}}
		a.Counter = r.implicitVariable(a.Node, counter, unsignedInt, *env)
		if a.Parallel {
			r.ownExchange(s, env)
		}
	})
}

// handlers reads the handlers in e, which is a scope, an invoke or a group of handlers.
func (r *reader) handlers(s *Scope, e *etree.Element, env environment) {
	for child := range e.ChildElementsSeq() {
		switch tag := child.Tag; {
		case !r.own(child):
		case tag == "faultHandlers" || tag == "eventHandlers":
			r.handlers(s, child, env)
		case tag == "catch":
			s.Catches = append(s.Catches, r.catch(child, env))
		case tag == "catchAll" && s.CatchAll == nil:
			s.CatchAll = r.catch(child, env)
		case tag == "compensationHandler" && s.CompensationHandler == nil:
			s.CompensationHandler = r.simpleHandler(CompensationHandler, child, env)
		case tag == "terminationHandler" && s.TerminationHandler == nil:
			s.TerminationHandler = r.simpleHandler(TerminationHandler, child, env)
		case tag == "onEvent" || tag == "onMessage":
			s.Events = append(s.Events, r.onEvent(child, env))
		case tag == "onAlarm":
			s.Alarms = append(s.Alarms, r.alarmHandler(child, env))
		}
	}
}

// handler fills in h, and returns the environment of its body.
func (r *reader) handler(h *Handler, kind HandlerKind, e *etree.Element, env environment) environment {
	*h = Handler{Node: r.construct(e, env), Kind: kind, Scope: env.scope}
	env.element, env.handler = h.Element, h
	if kind != EventHandler {
		env.within = h
	}
	return env
}

func (r *reader) simpleHandler(kind HandlerKind, e *etree.Element, env environment) *Handler {
	h := &Handler{}
	env = r.handler(h, kind, e, env)
	env.catch = nil // The handler runs when no fault of an outer handler is at hand.
	h.Body = r.body(h.Node, env)
	return h
}

func (r *reader) catch(e *etree.Element, env environment) *Catch {
	c := &Catch{FaultName: faultName(e)}
	env = r.handler(&c.Handler, FaultHandler, e, env)
	env.catch = c
	name := attr(e, "faultVariable")
	t := wsdl.Type{Message: qname(e, "faultMessageType"), Element: qname(e, "faultElement")}
	switch outer := env.variables.lookup(name); {
	case name == "" || name == OpaqueName:
	case t == wsdl.Type{} && r.Dialect != BPEL20 && outer != nil:
		c.Variable = outer
	default:
		env.variables = env.variables.nested()
		c.Variable = r.declareVariable(Declaration{Node: c.Node, Name: name, Scope: env.scope}, t, env)
		c.Variable.Implicit, c.Variable.Catch = true, c
	}
	c.Body = r.body(c.Node, env)
	return c
}

func (r *reader) onEvent(e *etree.Element, env environment) *OnEvent {
	on := &OnEvent{}
	env = r.handler(&on.Handler, EventHandler, e, env)
	if e.Tag == "onMessage" {
		r.inbound(&on.Inbound, e, env)
		on.Body = r.body(on.Node, env)
		return on
	}
	on.Body = r.scopedBody(on.Node, env, func(s *Scope, env *environment) {
		r.ownExchange(s, env)
		r.eventVariables(on, *env)
		r.inbound(&on.Inbound, e, *env)
	})
	return on
}

func (r *reader) eventVariables(on *OnEvent, env environment) {
	if name := attr(on.XML, "variable"); name != "" && name != OpaqueName {
		r.implicitVariable(on.Node, name, wsdl.Type{Message: qname(on.XML, "messageType"), Element: qname(on.XML, "element")}, env)
	}
	message := r.endpoint(on.XML, true, env).Request()
	for _, e := range r.grouped(on.XML, "fromParts", "fromPart") {
		var t wsdl.Type
		if message != nil && message.Part(attr(e, "part")) != nil {
			t = message.Part(attr(e, "part")).Type
		}
		r.implicitVariable(r.node(e, env), attr(e, "toVariable"), t, env)
	}
}

func (r *reader) alarmHandler(e *etree.Element, env environment) *AlarmHandler {
	on := &AlarmHandler{}
	env = r.handler(&on.Handler, EventHandler, e, env)
	on.Timer = r.timer(e, true, env)
	on.Body = r.body(on.Node, env)
	return on
}
