package construct

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/distinct"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/petri"
)

const nested = " in "

// Parts returns the inner and the outer construct of a pair, or else the name alone.
func Parts(name string) []string { return strings.SplitN(name, nested, 2) }

// A Shape counts the constructs of a process, pairs included.
type Shape map[string]int

// ShapeOf counts the [Uses].
func ShapeOf(root *etree.Element) Shape {
	shape := Shape{}
	for name, elements := range Uses(root) {
		shape[name] = len(elements)
	}
	return shape
}

// Contains reports whether a process has all that another has, and as often.
// Only an empty shape contains an empty one, which says nothing of what a process is like.
func (s Shape) Contains(other Shape) bool {
	for name, count := range other {
		if s[name] < count {
			return false
		}
	}
	return len(other) > 0 || len(s) == 0
}

// Constructs returns the names of the single constructs, in order.
func (s Shape) Constructs() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(name string) bool { return strings.Contains(name, nested) })
}

// Uses returns the elements that stand for each construct of a file, in document order.
// Beside an executable BPMN process the others do not count, since no engine runs them.
func Uses(root *etree.Element) map[string][]*etree.Element {
	f := finder{Standard: StandardOf(petri.BPEL), space: xmltree.Name(root).Space, uses: map[string][]*etree.Element{}}
	if root.Tag == "process" {
		f.visit(root, nil)
		return f.uses
	}
	f.Standard, f.byID, f.flows = StandardOf(petri.BPMN), map[string]*etree.Element{}, map[[2]string]int{}
	f.index(root)
	someRuns := slices.ContainsFunc(root.ChildElements(), IsExecutable)
	for e := range root.ChildElementsSeq() {
		if xmltree.InParentSpace(e) && (e.Tag != "process" || IsExecutable(e) || !someRuns) {
			f.visit(e, nil)
		}
	}
	return f.uses
}

// IsExecutable reports whether an element is a BPMN process that says so.
func IsExecutable(e *etree.Element) bool {
	return e.Tag == "process" && slices.Contains([]string{"true", "1"}, xmltree.Attr(e, "isExecutable"))
}

type finder struct {
	Standard
	// space is the namespace that the file has for its language.
	space string
	uses  map[string][]*etree.Element
	byID  map[string]*etree.Element
	// flows counts the sequence flows by the name and the value of their sourceRef or targetRef.
	flows map[[2]string]int
}

func (f finder) index(e *etree.Element) {
	if id := xmltree.Attr(e, "id"); id != "" && f.byID[id] == nil {
		f.byID[id] = e
	}
	if e.Tag == "sequenceFlow" {
		f.flows[[2]string{"sourceRef", xmltree.Attr(e, "sourceRef")}]++
		f.flows[[2]string{"targetRef", xmltree.Attr(e, "targetRef")}]++
	}
	for child := range e.ChildElementsSeq() {
		f.index(child)
	}
}

// referent returns the BPMN element that a qualified name leads to, or nil.
func (f finder) referent(at *etree.Element, reference string) *etree.Element {
	name, _ := xmltree.QName(at, reference)
	return f.byID[name.Local]
}

func (f finder) add(name string, e *etree.Element) {
	if known := f.uses[name]; len(known) == 0 || known[len(known)-1] != e {
		f.uses[name] = append(known, e)
	}
}

func (f finder) addNamespace(space string, e *etree.Element) {
	if !slices.Contains([]string{"", f.namespace, xmltree.XMLNamespace, "http://www.w3.org/2001/XMLSchema-instance"}, space) {
		f.add("namespace "+xmltree.Collapse(space), e)
	}
}

func (f finder) visit(e *etree.Element, around []string) {
	space := xmltree.Name(e).Space
	if space != f.space || e.Tag == "process" {
		f.addNamespace(space, e)
	}
	if space != f.space || e.Tag == "documentation" {
		return
	}
	for _, a := range e.Attr {
		if a.Space != "" && a.Space != "xmlns" {
			uri, _ := xmltree.Namespace(e, a.Space)
			f.addNamespace(uri, e)
		}
	}
	if host := f.referent(e, xmltree.Attr(e, "attachedToRef")); host != nil {
		around = slices.Concat(around, enclosing(f.constructs(host)))
	}
	own := f.constructs(e)
	for i, name := range own {
		// Alone, these two mean a node that is no gateway.
		if name != "merge" && name != "split" || !strings.HasSuffix(e.Tag, "Gateway") {
			f.add(name, e)
		}
		for _, outer := range slices.Concat(around, enclosing(own[:min(i, 1)])) {
			f.add(name+nested+outer, e)
		}
	}
	// A literal is data, as is what the first version of BPEL has in a from.
	if e.Tag == "literal" || e.Tag == "from" && f.space != f.namespace {
		return
	}
	if len(own) > 0 {
		around = distinct.Of(slices.Concat(around, enclosing(own)))
	}
	for child := range e.ChildElementsSeq() {
		f.visit(child, around)
	}
}

// enclosing leaves out the constructs that concern the flows of a node, and not what is in it.
func enclosing(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.Contains([]string{"merge", "split", "@default", "startless"}, name)
	})
}

var call = regexp.MustCompile(`:(\w+)\s*\(`)

// constructs returns those that an element stands for, its own name first.
func (f finder) constructs(e *etree.Element) []string {
	var definitions int
	for child := range e.ChildElementsSeq() {
		if strings.HasSuffix(child.Tag, "EventDefinition") || child.Tag == "eventDefinitionRef" {
			definitions++
		}
	}
	names := []string{cmp.Or(successor(e.Tag), e.Tag)}
	switch text := strings.TrimSpace(xmltree.Text(e)); e.Tag {
	case "startEvent", "endEvent":
		if definitions == 0 {
			names = nil
		}
	case "process", "subProcess", "transaction":
		if xmltree.Child(e, f.space, "sequenceFlow") != nil && xmltree.Child(e, f.space, "startEvent") == nil {
			names = append(names, "startless")
		}
	case "conditionExpression", "completionCondition":
		if text == "" && len(e.ChildElements()) == 0 { // as modellers leave them
			return nil
		}
	case "eventDefinitionRef":
		if definition := f.referent(e, text); definition != nil {
			names = append(names, definition.Tag)
		}
	default:
		for _, match := range call.FindAllStringSubmatch(text, -1) {
			names = append(names, match[1]+"()")
		}
	}
	for _, a := range e.Attr {
		value := xmltree.Collapse(a.Value)
		switch {
		case a.Space != "" || value == "" || strings.HasSuffix(a.Key, "Quantity") && value == "1":
		case e.Tag == "receive" && a.Key == "createInstance" && value == "yes":
			if e.Parent().Tag != "flow" { // the start that most processes have
				names = names[1:]
			}
		default:
			names = append(names, "@"+a.Key, a.Key+"="+cmp.Or(map[string]string{"0": "false", "1": "true"}[value], value))
		}
	}
	if definitions > 1 {
		names = append(names, "multiple")
	}
	if id := xmltree.Attr(e, "id"); id != "" {
		if f.flows[[2]string{"targetRef", id}] > 1 {
			names = append(names, "merge")
		}
		if f.flows[[2]string{"sourceRef", id}] > 1 {
			names = append(names, "split")
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return f.Sections[name] == "" })
}

// successor returns the name that WS-BPEL 2.0 has given to an element of BPEL4WS 1.1, or "".
func successor(tag string) string {
	switch tag {
	case "switch":
		return "if"
	case "otherwise":
		return "else"
	case "terminate":
		return "exit"
	}
	return ""
}
