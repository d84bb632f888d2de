package bpel

import (
	"cmp"
	"strings"

	"github.com/beevik/etree"
)

// enter puts a into the tree, and returns the environment of its content.
func (r *reader) enter(a Activity, node Node, env environment) environment {
	c := a.Base()
	c.Node, c.Parent, c.Handler, c.Enclosing = node, env.parent, env.handler, env.scope
	c.SuppressJoinFailure = inherit(node.XML, "suppressJoinFailure", env.suppressJoinFailure)
	if env.parent != nil {
		env.parent.Base().Children = append(env.parent.Base().Children, a)
	}
	r.Activities = append(r.Activities, a)
	env.element, env.parent, env.handler, env.suppressJoinFailure = node.Element, a, nil, c.SuppressJoinFailure
	return env
}

// begin enters a as the activity that e spells out, with its links.
func (r *reader) begin(a Activity, e *etree.Element, env environment) environment {
	env = r.enter(a, r.construct(e, env), env)
	r.linkEnds(a, e, env)
	return env
}

func (r *reader) linkEnds(a Activity, e *etree.Element, env environment) {
	if r.linked[e] {
		return
	}
	r.linked[e] = true
	c := a.Base()
	c.JoinCondition = r.optional(e, "joinCondition", UseJoinCondition, env)
	if targets := r.child(e, "targets"); targets != nil && c.JoinCondition == nil {
		c.JoinCondition = r.optional(targets, "joinCondition", UseJoinCondition, env)
	}
	for _, target := range r.grouped(e, "targets", "target") {
		end := &LinkEnd{Node: r.node(target, env), Link: r.link(target, env), Activity: a}
		c.Targets, end.Link.Targets = append(c.Targets, end), append(end.Link.Targets, end)
	}
	for _, source := range r.grouped(e, "sources", "source") {
		end := &LinkEnd{Node: r.node(source, env), Link: r.link(source, env), Activity: a}
		end.Condition = r.optional(source, "transitionCondition", UseCondition, env)
		c.Sources, end.Link.Sources = append(c.Sources, end), append(end.Link.Sources, end)
	}
}

// body reads the one activity in holder. Several become a sequence, so that none is lost.
func (r *reader) body(holder Node, env environment) Activity {
	found := r.activityElements(holder.XML, false)
	switch len(found) {
	case 0:
		missing := &Empty{Missing: true}
		r.enter(missing, holder, env)
		return missing
	case 1:
		return r.activity(found[0], env)
	}
	sequence := &Sequence{}
	env = r.enter(sequence, r.implied("sequence", found[0], holder, env), env)
	for _, e := range found {
		r.activity(e, env)
	}
	return sequence
}

// implied makes the node of a construct that the source leaves out of holder, in front of at.
func (r *reader) implied(kind string, at *etree.Element, holder Node, env environment) Node {
	node := r.construct(at, env)
	node.Element.Kind, node.Element.Name, node.XML = kind, "", holder.XML
	return node
}

func (r *reader) activity(e *etree.Element, env environment) Activity {
	if condition := r.skipCondition(e); condition != nil {
		return r.skippable(e, condition, env)
	}
	return r.unconditional(e, env)
}

func (r *reader) unconditional(e *etree.Element, env environment) Activity {
	if !r.own(e) {
		return r.vendorActivity(e, env)
	}
	switch e.Tag {
	case "receive":
		a := &Receive{CreateInstance: yes(e, "createInstance")}
		r.inbound(&a.Inbound, e, r.begin(a, e, env))
		return a
	case "reply":
		return r.reply(e, env)
	case "invoke":
		return r.invoke(e, env)
	case "assign":
		return r.assign(e, env)
	case "validate":
		return r.validate(e, env)
	case "wait":
		a := &Wait{}
		a.Timer = r.timer(e, false, r.begin(a, e, env))
		return a
	case "empty":
		return r.plain(&Empty{}, e, env)
	case "throw":
		a := &Throw{FaultName: faultName(e)}
		a.Variable = r.variable(e, attr(e, "faultVariable"), r.begin(a, e, env))
		return a
	case "rethrow":
		return r.plain(&Rethrow{Catch: env.catch}, e, env)
	case "exit", "terminate":
		return r.plain(&Exit{}, e, env)
	case "compensate", "compensateScope":
		return r.plain(&Compensate{Within: env.within, TargetName: cmp.Or(attr(e, "target"), attr(e, "scope"))}, e, env)
	case "sequence":
		a := &Sequence{}
		r.members(e, r.begin(a, e, env))
		return a
	case "flow":
		return r.flow(e, env)
	case "if", "switch":
		return r.conditional(e, env)
	case "while":
		a := &While{}
		env = r.begin(a, e, env)
		a.Condition, a.Body = r.required(e, "condition", UseCondition, env), r.body(a.Node, env)
		return a
	case "repeatUntil":
		a := &RepeatUntil{}
		env = r.begin(a, e, env)
		a.Body, a.Condition = r.body(a.Node, env), r.required(e, "condition", UseCondition, env)
		return a
	case "pick":
		return r.pick(e, env)
	case "forEach":
		return r.forEach(e, env)
	case "scope":
		a := &Scope{}
		r.scope(a, r.begin(a, e, env), nil)
		return a
	case "extensionActivity":
		return r.extensionActivity(e, env)
	}
	return r.opaque(e, env)
}

func (r *reader) plain(a Activity, e *etree.Element, env environment) Activity {
	r.begin(a, e, env)
	return a
}

// members reads the children of a sequence or flow, which get at least one.
func (r *reader) members(e *etree.Element, env environment) {
	found := r.activityElements(e, true)
	for _, child := range found {
		r.activity(child, env)
	}
	if len(found) == 0 {
		r.enter(&Empty{Missing: true}, env.parent.Base().Node, env)
	}
}

func (r *reader) validate(e *etree.Element, env environment) Activity {
	a := &Validate{}
	env = r.begin(a, e, env)
	for name := range strings.FieldsSeq(attr(e, "variables")) {
		if v := r.variable(e, name, env); v != nil {
			a.Variables = append(a.Variables, v)
		}
	}
	return a
}

func (r *reader) flow(e *etree.Element, env environment) Activity {
	a := &Flow{}
	env = r.begin(a, e, env)
	env.links = env.links.nested()
	for _, declaration := range r.grouped(e, "links", "link") {
		link := &Link{Node: r.construct(declaration, env), Name: attr(declaration, "name"), Flow: a}
		env.links.declare(link.Name, link)
		a.Links, r.Links = append(a.Links, link), append(r.Links, link)
	}
	r.members(e, env)
	return a
}

func (r *reader) conditional(e *etree.Element, env environment) Activity {
	a := &If{}
	env = r.begin(a, e, env)
	if e.Tag == "if" {
		a.Branches = append(a.Branches, r.branch(a.Node, true, env))
	}
	for child := range e.ChildElementsSeq() {
		switch {
		case !r.own(child):
		case child.Tag == "elseif" || child.Tag == "case":
			a.Branches = append(a.Branches, r.branch(r.construct(child, env), true, env))
		case (child.Tag == "else" || child.Tag == "otherwise") && a.Else == nil:
			a.Else = r.branch(r.construct(child, env), false, env)
		}
	}
	return a
}

func (r *reader) branch(node Node, conditional bool, env environment) *Branch {
	b := &Branch{Node: node}
	env.element = node.Element
	if conditional {
		b.Condition = r.required(node.XML, "condition", UseCondition, env)
	}
	if then := r.child(node.XML, "then"); then != nil { // the draft
		node.XML = then
	}
	b.Body = r.body(node, env)
	return b
}

func (r *reader) pick(e *etree.Element, env environment) Activity {
	a := &Pick{CreateInstance: yes(e, "createInstance")}
	env = r.begin(a, e, env)
	for child := range e.ChildElementsSeq() {
		inner := env
		switch {
		case !r.own(child):
		case child.Tag == "onMessage":
			on := &OnMessage{Node: r.construct(child, env)}
			inner.element = on.Element
			r.inbound(&on.Inbound, child, inner)
			on.Body, a.Messages = r.body(on.Node, inner), append(a.Messages, on)
		case child.Tag == "onAlarm":
			on := &OnAlarm{Node: r.construct(child, env)}
			inner.element = on.Element
			on.Timer = r.timer(child, false, inner)
			on.Body, a.Alarms = r.body(on.Node, inner), append(a.Alarms, on)
		}
	}
	return a
}

func (r *reader) timer(e *etree.Element, mayRepeat bool, env environment) Timer {
	t := Timer{For: r.optional(e, "for", UseDuration, env), Until: r.optional(e, "until", UseDeadline, env)}
	if mayRepeat {
		t.RepeatEvery = r.optional(e, "repeatEvery", UseDuration, env)
	}
	if t == (Timer{}) {
		t.For = r.required(e, "for", UseDuration, env)
	}
	return t
}

func (r *reader) forEach(e *etree.Element, env environment) Activity {
	a := &ForEach{Parallel: yes(e, "parallel")}
	env = r.begin(a, e, env)
	a.Start = r.required(e, "startCounterValue", UseUnsigned, env)
	a.Final = r.required(e, "finalCounterValue", UseUnsigned, env)
	if completion := r.child(e, "completionCondition"); completion != nil {
		if a.Branches = r.optional(completion, "branches", UseUnsigned, env); a.Branches != nil {
			a.SuccessfulBranchesOnly = yes(a.Branches.XML, "successfulBranchesOnly") || yes(a.Branches.XML, "countCompletedBranchesOnly")
		}
	}
	r.iteration(a, attr(e, "counterName"), env)
	return a
}
