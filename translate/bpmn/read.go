package bpmn

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/petri"
)

// MaxNesting is the deepest nesting of sub-processes that is read.
const MaxNesting = 100

// Options configure [Read].
type Options struct {
	// ImportPaths are folders below which to search for called processes and callers, after the file's own.
	ImportPaths []string
	// Others are the files and folders of the run, which are searched last.
	Others []string
	// Calls may be shared by the files of one run, or be nil.
	Calls *CallIndex
}

// Read builds the graph of a file and of the processes that it calls.
func Read(doc *xmltree.Document, options Options) (*Definitions, error) {
	d, err := readFile(doc)
	if err != nil {
		return nil, err
	}
	return d.resolved(options), nil
}

// A reader reads one file. References may point forward, so it collects first
// and connects afterwards.
type reader struct {
	*Definitions
	space, language string
	err             error

	byID         map[string]*etree.Element
	ofFile       []Extension
	strays       map[*etree.Element][]Extension
	namesakes    map[string][]*Node
	written      []writtenNode
	flows        []writtenFlow
	associations []*etree.Element
	messageFlows []writtenMessageFlow
	// later holds the references that need all nodes to be known.
	later []func()
}

type writtenNode struct {
	*Node
	xml *etree.Element
}

type writtenFlow struct {
	*Flow
	scope                *Scope
	xml                  *etree.Element
	sourceRef, targetRef string
}

type writtenMessageFlow struct {
	*MessageFlow
	xml *etree.Element
}

func readFile(doc *xmltree.Document) (*Definitions, error) {
	r := &reader{
		Definitions: &Definitions{
			Engine: engineWithin(doc.Root), doc: doc, nodes: map[string]*Node{}, globalTasks: map[string]*Node{}, subjects: map[string]*Subject{},
		},
		space:     xmltree.Name(doc.Root).Space,
		language:  xmltree.Attr(doc.Root, "expressionLanguage"),
		byID:      map[string]*etree.Element{},
		strays:    map[*etree.Element][]Extension{},
		namesakes: map[string][]*Node{},
	}
	r.index(doc.Root)
	r.checkVocabulary()
	r.ofFile = r.fileExtensions()
	for e := range r.children(doc.Root) {
		r.rootElement(e)
	}
	if r.err != nil {
		return nil, r.err
	}
	r.connect()
	r.locate()
	return r.Definitions, nil
}

// children yields the child elements in the namespace of BPMN, which parent is in.
func (r *reader) children(parent *etree.Element) iter.Seq[*etree.Element] {
	return func(yield func(*etree.Element) bool) {
		for _, child := range parent.Child {
			if e, ok := child.(*etree.Element); ok && xmltree.InParentSpace(e) && !yield(e) {
				return
			}
		}
	}
}

func (r *reader) child(parent *etree.Element, local string) *etree.Element {
	return xmltree.Child(parent, r.space, local)
}

// index enters the ids below parent. Flow nodes report their own repetitions,
// whose weight depends on their scopes.
func (r *reader) index(parent *etree.Element) {
	for e := range r.children(parent) {
		if e.Tag == "extensionElements" {
			continue
		}
		if id := xmltree.Attr(e, "id"); id != "" {
			first := r.byID[id]
			switch {
			case first == nil:
				r.byID[id] = e
			case !isNode(first) || !isNode(e):
				r.problem(DuplicateID, e, "the id %q is already that of the %s at line %d", id, words(first.Tag), r.doc.Position(first).Line)
			}
		}
		r.index(e)
	}
}

func (r *reader) rootElement(e *etree.Element) {
	switch e.Tag {
	case "process":
		p := &Process{Element: r.element(e, nil), Definitions: r.Definitions, Executable: r.flag(e, "isExecutable", false)}
		p.Scope.Process, p.Extensions = p, slices.Concat(r.ofFile, r.extensions(e))
		r.Processes = append(r.Processes, p)
		r.content(e, &p.Scope, 0)
	case "collaboration":
		r.collaboration(e)
	case "choreography":
		r.problem(Choreography, e, "a choreography describes no process, and is not analysed")
	case "import":
		if location := xmltree.Attr(e, "location"); location != "" && strings.Contains(strings.ToLower(xmltree.Attr(e, "importType")), "bpmn") {
			r.imports = append(r.imports, location)
		}
	default:
		if isGlobalTask(e.Tag) {
			r.globalTasks[xmltree.Attr(e, "id")] = &Node{Script: r.text(e, "script")}
		}
	}
}

func (r *reader) collaboration(parent *etree.Element) {
	for e := range r.children(parent) {
		switch e.Tag {
		case "participant":
			pool := r.element(e, nil)
			pool.Kind = "pool"
			r.later = append(r.later, func() { r.participant(e, pool) })
		case "messageFlow":
			flow := &MessageFlow{Element: r.element(e, nil), Message: r.subject(e, "messageRef")}
			r.messageFlows = append(r.messageFlows, writtenMessageFlow{flow, e})
		default:
			r.artifact(e, nil)
		}
	}
}

// participant lends a pool's name to its process, which is what the diagram shows.
func (r *reader) participant(e *etree.Element, pool *petri.Element) {
	ref := xmltree.Attr(e, "processRef")
	if ref == "" {
		return
	}
	if p := r.Process(r.local(ref)); p != nil {
		p.Name = cmp.Or(p.Name, pool.Name)
	} else if len(r.imports) == 0 {
		r.problem(Unresolved, e, "%s refers to the process %q, which is not in the file", pool, ref)
	}
}

func (r *reader) content(parent *etree.Element, s *Scope, depth int) {
	if depth > MaxNesting {
		r.err = cmp.Or(r.err, r.doc.Errorf(parent, "sub-processes nest deeper than the limit of %d", MaxNesting))
		return
	}
	for e := range r.children(parent) {
		switch {
		case isNode(e):
			r.node(e, s, depth)
		case e.Tag == "sequenceFlow":
			flow := &Flow{Element: r.element(e, s.Container()), Condition: r.expression(e, "conditionExpression"), Extensions: r.extensions(e)}
			r.flows = append(r.flows, writtenFlow{flow, s, e, xmltree.Attr(e, "sourceRef"), xmltree.Attr(e, "targetRef")})
		default:
			r.artifact(e, s.Container())
		}
	}
}

// artifact reads what is drawn but carries no token.
func (r *reader) artifact(e *etree.Element, parent *petri.Element) {
	switch e.Tag {
	case "association":
		r.element(e, parent)
		r.associations = append(r.associations, e)
	case "textAnnotation":
		r.element(e, parent).Name = xmltree.Collapse(r.text(e, "text"))
	case "dataObject", "dataObjectReference", "dataStoreReference", "group",
		"dataInput", "dataOutput", "dataInputAssociation", "dataOutputAssociation":
		r.element(e, parent)
	case "lane":
		r.element(e, parent)
		fallthrough
	case "laneSet", "childLaneSet", "ioSpecification":
		for inner := range r.children(e) {
			r.artifact(inner, parent)
		}
	}
}

func (r *reader) element(e *etree.Element, parent *petri.Element) *petri.Element {
	element := &petri.Element{
		Kind: words(e.Tag), Name: xmltree.Attr(e, "name"), ID: xmltree.Attr(e, "id"), Position: r.doc.Position(e), Parent: parent,
	}
	r.Elements = append(r.Elements, element)
	return element
}

// words turns the name of an element into the standard's prose: "user task".
func words(tag string) string {
	if known, ok := nodeType(tag); ok && known.IsActivity() && strings.HasSuffix(tag, "Process") {
		return strings.Replace(strings.Replace(tag, "adHocS", "ad-hoc s", 1), "Process", "-process", 1)
	}
	var text strings.Builder
	for _, c := range strings.Replace(tag, "eventBased", "event-based", 1) {
		if unicode.IsUpper(c) {
			text.WriteByte(' ')
		}
		text.WriteRune(unicode.ToLower(c))
	}
	return text.String()
}

// local strips the prefix of a reference, unless an id contains it.
func (r *reader) local(ref string) string {
	if !strings.Contains(ref, ":") || r.byID[ref] != nil {
		return ref
	}
	return unprefixed(ref)
}

func unprefixed(ref string) string { return ref[strings.LastIndex(ref, ":")+1:] }

func (r *reader) problem(kind ProblemKind, e *etree.Element, format string, args ...any) {
	r.Problems = append(r.Problems, Problem{kind, r.doc.Position(e), fmt.Sprintf(format, args...)})
}

func (r *reader) text(parent *etree.Element, local string) string {
	if e := r.child(parent, local); e != nil {
		return strings.TrimSpace(xmltree.Text(e))
	}
	return ""
}

func (r *reader) expression(parent *etree.Element, local string) *Expression {
	var x *Expression
	for _, e := range xmltree.Children(parent, r.space, local) {
		if x.Blank() {
			x = &Expression{strings.TrimSpace(xmltree.Text(e)), cmp.Or(xmltree.Attr(e, "language"), r.language), r.doc.Position(e)}
		}
	}
	return x
}

func (r *reader) flag(e *etree.Element, name string, otherwise bool) bool {
	return r.truth(e, name, xmltree.Attr(e, name), otherwise)
}

func (r *reader) vendorFlag(e *etree.Element, name string) bool {
	return r.truth(e, name, vendorValue(e, name), false)
}

func (r *reader) truth(e *etree.Element, name, text string, otherwise bool) bool {
	if text == "" {
		return otherwise
	}
	value, err := strconv.ParseBool(text)
	if err != nil {
		r.problem(BadValue, e, "%s is %q, which is neither true nor false", name, text)
		return otherwise
	}
	return value
}

// keyword returns the one of the values that an attribute has, in any case. The first is the default.
func (r *reader) keyword(e *etree.Element, name string, values ...string) string {
	text := cmp.Or(xmltree.Attr(e, name), values[0])
	for _, value := range values {
		if strings.EqualFold(text, value) {
			return value
		}
	}
	r.problem(BadValue, e, "%s is %q, which is none of %s", name, text, strings.Join(values, ", "))
	return values[0]
}

// number returns nil where the attribute is absent or unreadable.
func (r *reader) number(e *etree.Element, name string) *int {
	text := xmltree.Attr(e, name)
	if text == "" {
		return nil
	}
	value, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		r.problem(BadValue, e, "%s is %q, which is not a whole number of at most 32 bits", name, text)
		return nil
	}
	return new(int(value))
}
