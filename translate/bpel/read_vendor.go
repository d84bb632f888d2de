package bpel

import (
	"slices"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
)

const oracleNamespace = "http://schemas.oracle.com/bpel/extension"

// isAnnotation reports whether e, wherever it stands, is no step of the process.
func isAnnotation(e *etree.Element) bool {
	switch e.Tag {
	case "annotation", "annotations", "documentation", "description", "skipCondition":
		return true
	}
	return isDescriptive(xmltree.Name(e).Space)
}

// isVendorActivity reports whether e is known to be a step, even beside a standard activity.
func isVendorActivity(e *etree.Element) bool {
	switch e.Tag {
	case "exec", "flowN", "signal", "receiveSignal", "peopleActivity", "checkpoint", "dehydrate":
		return true
	}
	return false
}

// isStandardActivity reports whether tag names an activity in some dialect.
func isStandardActivity(tag string) bool {
	switch tag {
	case "receive", "reply", "invoke", "assign", "validate", "wait", "empty", "throw", "rethrow", "exit", "terminate",
		"compensate", "compensateScope", "sequence", "flow", "if", "switch", "while", "repeatUntil", "pick", "forEach",
		"scope", "extensionActivity", "opaqueActivity":
		return true
	}
	return false
}

// activityElements returns the children of e that are activities. Vendors put
// both steps and settings among them. Where there is room for an activity, an
// unknown element is taken for one, so that no behaviour is lost.
func (r *reader) activityElements(e *etree.Element, several bool) []*etree.Element {
	certain := func(child *etree.Element) bool {
		if r.own(child) {
			return isStandardActivity(child.Tag)
		}
		return isVendorActivity(child)
	}
	children := e.ChildElements()
	room := several || !slices.ContainsFunc(children, certain)
	return slices.DeleteFunc(children, func(child *etree.Element) bool {
		unknown := !isAnnotation(child) && !(r.own(child) && isStandardElement(child.Tag))
		return !certain(child) && !(room && unknown)
	})
}

func (r *reader) extensionActivity(e *etree.Element, env environment) Activity {
	for child := range e.ChildElementsSeq() {
		if !r.own(child) && !isAnnotation(child) {
			a := r.vendorActivity(child, env)
			if len(a.Base().Sources)+len(a.Base().Targets) == 0 { // Some tools put the links on the wrapper.
				env.parent = a
				r.linkEnds(a, e, env)
			}
			return a
		}
	}
	return r.opaque(e, env)
}

func (r *reader) vendorActivity(e *etree.Element, env environment) Activity {
	if e.Tag != "flowN" || xmltree.Name(e).Space != oracleNamespace {
		return r.opaque(e, env)
	}
	a := &ForEach{Parallel: true}
	env = r.begin(a, e, env)
	a.Start, a.Final = r.expression(e, "1", UseUnsigned, env), r.required(e, "N", UseUnsigned, env)
	r.iteration(a, attr(e, "indexVariable"), env)
	return a
}

func (r *reader) opaque(e *etree.Element, env environment) Activity {
	a := &Opaque{Name: xmltree.Name(e)}
	for _, attribute := range e.Attr {
		a.CreateInstance = a.CreateInstance || attribute.Key == "createInstance" && attribute.Value == "yes"
	}
	r.begin(a, e, env)
	if r.containsActivity(e) {
		r.abstract(a.Element, "%s is an opaque step, and the activities inside it are not modelled", a.Element)
	} else {
		r.abstract(a.Element, "%s is an opaque step", a.Element)
	}
	return a
}

func (r *reader) containsActivity(e *etree.Element) bool {
	return slices.ContainsFunc(e.ChildElements(), func(child *etree.Element) bool {
		return isStandardActivity(child.Tag) && r.own(child) || r.containsActivity(child)
	})
}

func (r *reader) vendorCopy(e *etree.Element, env environment) *Copy {
	c := r.copy(e, env)
	c.Vendor = xmltree.Name(e)
	r.abstract(env.element, "%s has the vendor operation %s, whose effect on data is not modelled", env.element, e.FullTag())
	return c
}

// skipCondition returns the element that has Oracle's condition for skipping e, or nil.
func (r *reader) skipCondition(e *etree.Element) *etree.Element {
	if skipAttribute(e) != "" {
		return e
	}
	return xmltree.Child(e, oracleNamespace, "skipCondition")
}

func skipAttribute(e *etree.Element) string {
	for _, a := range e.Attr {
		if a.Key != "skipCondition" {
			continue
		}
		if space, _ := xmltree.Namespace(e, a.Space); space == oracleNamespace {
			return a.Value
		}
	}
	return ""
}

// skippable reads e as the else branch of an if, which takes over its links.
func (r *reader) skippable(e, condition *etree.Element, env environment) Activity {
	a := &If{}
	env = r.enter(a, r.implied("skipCondition", e, Node{XML: e}, env), env)
	r.linkEnds(a, e, env)
	text := skipAttribute(e)
	if condition != e {
		text = xmltree.Text(condition)
	}
	skip := &Empty{Missing: true}
	r.enter(skip, a.Node, env)
	a.Branches = []*Branch{{Node: a.Node, Condition: r.expression(condition, text, UseCondition, env), Body: skip}}
	a.Else = &Branch{Node: a.Node, Body: r.unconditional(e, env)}
	return a
}
