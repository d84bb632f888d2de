package bpel

import (
	"github.com/beevik/etree"

	"github.com/petrel/petrel/petri"
)

// names is one level of nested declarations of one kind.
type names[T any] struct {
	outer    *names[T]
	declared map[string]*T
}

func (n *names[T]) nested() *names[T] { return &names[T]{outer: n} }

// declare keeps the first of two declarations of a name.
func (n *names[T]) declare(name string, declaration *T) {
	if n.declared == nil {
		n.declared = map[string]*T{}
	}
	if n.declared[name] == nil {
		n.declared[name] = declaration
	}
}

func (n *names[T]) lookup(name string) *T {
	for ; n != nil; n = n.outer {
		if found := n.declared[name]; found != nil {
			return found
		}
	}
	return nil
}

// An environment is what a point of the process inherits. It is passed down by value.
type environment struct {
	variables       *names[Variable]
	partnerLinks    *names[PartnerLink]
	correlationSets *names[CorrelationSet]
	exchanges       *names[MessageExchange]
	links           *names[Link]
	defaultExchange *MessageExchange

	element *petri.Element
	parent  Activity
	scope   *Scope
	// handler is set only until its body has been entered.
	handler *Handler
	// within is the nearest fault, compensation or termination handler.
	within *Handler
	catch  *Catch

	suppressJoinFailure, exitOnStandardFault bool
}

// resolve looks a name up, and else returns the one stand-in for it.
func resolve[T any](visible, undeclared *names[T], name string, standIn func() *T) *T {
	if found := visible.lookup(name); found != nil {
		return found
	}
	if undeclared.lookup(name) == nil {
		undeclared.declare(name, standIn())
	}
	return undeclared.lookup(name)
}

func (r *reader) standIn(e *etree.Element, name string, env environment) Declaration {
	return Declaration{Node: r.node(e, env), Name: name, Scope: r.Scope, Undeclared: true}
}

// variable returns nil for an absent or opaque name.
func (r *reader) variable(e *etree.Element, name string, env environment) *Variable {
	if name == "" || name == OpaqueName {
		return nil
	}
	return resolve(env.variables, &r.undeclared.variables, name, func() *Variable {
		v := &Variable{Declaration: r.standIn(e, name, env)}
		r.Scope.Variables, r.Variables = append(r.Scope.Variables, v), append(r.Variables, v)
		return v
	})
}

func (r *reader) partnerLink(e *etree.Element, name string, env environment) *PartnerLink {
	return resolve(env.partnerLinks, &r.undeclared.partnerLinks, name, func() *PartnerLink {
		l := &PartnerLink{Declaration: r.standIn(e, name, env)}
		r.Scope.PartnerLinks = append(r.Scope.PartnerLinks, l)
		return l
	})
}

func (r *reader) correlationSet(e *etree.Element, name string, env environment) *CorrelationSet {
	return resolve(env.correlationSets, &r.undeclared.correlationSets, name, func() *CorrelationSet {
		s := &CorrelationSet{Declaration: r.standIn(e, name, env)}
		r.Scope.CorrelationSets = append(r.Scope.CorrelationSets, s)
		return s
	})
}

func (r *reader) exchange(e *etree.Element, env environment) *MessageExchange {
	name := attr(e, "messageExchange")
	if name == "" {
		return env.defaultExchange
	}
	return resolve(env.exchanges, &r.undeclared.exchanges, name, func() *MessageExchange {
		x := &MessageExchange{r.standIn(e, name, env)}
		r.Scope.MessageExchanges = append(r.Scope.MessageExchanges, x)
		return x
	})
}

func (r *reader) link(e *etree.Element, env environment) *Link {
	name := attr(e, "linkName")
	return resolve(env.links, &r.undeclared.links, name, func() *Link {
		l := &Link{Node: r.node(e, env), Name: name}
		r.undeclaredLinks = append(r.undeclaredLinks, l)
		return l
	})
}
