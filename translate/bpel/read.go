package bpel

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/wsdl"
)

// OpaqueName is the value of an attribute that an abstract process leaves open.
const OpaqueName = "##opaque"

// Options say where imports come from.
type Options struct {
	// ImportPaths are directories to search after that of the importing file.
	ImportPaths []string
}

// Read resolves the process in doc, and reads the files that it imports. It
// fails only if doc is no process.
func Read(doc *xmltree.Document, options Options) (*Process, error) {
	root := xmltree.Name(doc.Root)
	dialect, known := dialectOf(root.Space)
	if root.Local != "process" || !known {
		return nil, doc.Errorf(doc.Root, "not a BPEL process: the root element is <%s> in the namespace %q", root.Local, root.Space)
	}
	r := &reader{reflected: map[*etree.Element]bool{}, linked: map[*etree.Element]bool{}, literals: map[*etree.Element]bool{}, unbound: map[string]bool{}, Process: &Process{
		Document:  doc,
		Dialect:   dialect,
		Abstract:  root.Space == NamespaceAbstract || yes(doc.Root, "abstractProcess"),
		Name:      xml.Name{Space: attr(doc.Root, "targetNamespace"), Local: attr(doc.Root, "name")},
		Namespace: root.Space,
		Scope:     &Scope{},

		EnableInstanceCompensation: yes(doc.Root, "enableInstanceCompensation"),
	}}
	r.imports(options)
	env := r.enter(r.Scope, r.construct(doc.Root, environment{}), environment{})
	r.scope(r.Scope, env, r.ownExchange)
	for _, e := range r.grouped(doc.Root, "extensions", "extension") {
		r.Extensions = append(r.Extensions, &Extension{r.node(e, env), attr(e, "namespace"), yes(e, "mustUnderstand")})
	}
	r.finish()
	return r.Process, nil
}

func dialectOf(namespace string) (Dialect, bool) {
	switch namespace {
	case Namespace20, NamespaceAbstract, "":
		return BPEL20, true
	case NamespaceDraft:
		return Draft, true
	case Namespace11:
		return BPEL11, true
	}
	return 0, false
}

// The reader takes the syntax of every dialect in every dialect, as files mix
// them. Telling the user so is left to the grammar.
type reader struct {
	*Process
	undeclared struct {
		variables       names[Variable]
		partnerLinks    names[PartnerLink]
		correlationSets names[CorrelationSet]
		exchanges       names[MessageExchange]
		links           names[Link]
	}
	undeclaredLinks []*Link
	inbounds        []*Inbound
	// reflected has the elements that a node or an expression was made of.
	reflected map[*etree.Element]bool
	// linked has the elements whose links an activity has taken: the outermost, where one element gives several.
	linked map[*etree.Element]bool
	// literals has the from-specs whose content is their value.
	literals map[*etree.Element]bool
	// unbound has the undeclared prefixes that have been reported.
	unbound map[string]bool
	// hasOutdated is set once an attribute of BPEL 1.0 has been reported.
	hasOutdated bool
}

func (r *reader) imports(options Options) {
	loader := wsdl.NewLoader(r.Document.FS, options.ImportPaths)
	for _, e := range r.children(r.Document.Root, "import") {
		r.reflected[e] = true
		i := &Import{Type: attr(e, "importType")}
		i.Import = wsdl.Import{Source: wsdl.Source{Document: r.Document, XML: e}, Namespace: attr(e, "namespace"), Location: attr(e, "location")}
		loader.Import(&i.Import, i.Type)
		r.Imports = append(r.Imports, i)
	}
	if r.SearchesWSDL() {
		wanted := map[xml.Name]bool{}
		wsdlNames(r.Document.Root, wanted)
		// Another file with the process's own namespace is then that of a variant, whose operations may differ.
		if err := loader.BrokenTwin(r.Document.File); err != nil {
			r.Warnings = append(r.Warnings, petri.Remark{Text: "the WSDL of the process is left out: " + err.Error()})
			maps.DeleteFunc(wanted, func(name xml.Name, _ bool) bool { return name.Space == attr(r.Document.Root, "targetNamespace") })
		}
		loader.Discover(r.Document.File, wanted)
	}
	r.Definitions = loader.Definitions()
}

// wsdlNames gathers the names of the WSDL definitions that e and its descendants refer to.
func wsdlNames(e *etree.Element, found map[xml.Name]bool) {
	for _, attribute := range []string{"partnerLinkType", "serviceLinkType", "portType", "messageType", "properties", "property"} {
		for _, name := range qnames(e, attribute) {
			found[name] = true
		}
	}
	for child := range e.ChildElementsSeq() {
		wsdlNames(child, found)
	}
}

// finish settles what needs the whole tree.
func (r *reader) finish() {
	r.Links = append(r.Links, r.undeclaredLinks...)
	slices.SortStableFunc(r.Elements, func(a, b *petri.Element) int {
		return cmp.Or(cmp.Compare(a.Position.Line, b.Position.Line), cmp.Compare(a.Position.Column, b.Position.Column))
	})
	r.inferRequests()
	r.resolveTargets()
	r.checkStructure(r.Document.Root)
	if r.Namespace == "" {
		r.slip(r.Document.Root, false, "<process> is in no namespace, and is read as %s; add xmlns=%q", r.Dialect, Namespace20)
	}
	for _, slip := range r.Definitions.Slips {
		r.Slips = append(r.Slips, Slip{Position: slip.Position, Text: slip.Text, Harmless: !slip.Fatal, Fatal: slip.Fatal})
	}
	r.warn()
}

func (r *reader) inferRequests() {
	type operation struct {
		link *PartnerLink
		name string
	}
	answered := map[operation]bool{}
	for reply := range All[*Reply](r.Process) {
		answered[operation{reply.PartnerLink, reply.OperationName}] = true
	}
	for _, in := range r.inbounds {
		in.RequestResponse = answered[operation{in.PartnerLink, in.OperationName}]
		if in.Operation != nil {
			in.RequestResponse = in.Operation.Output != nil
		}
	}
}

func (r *reader) resolveTargets() {
	type child struct {
		of   *Scope
		name string
	}
	scopes := map[child]*Scope{}
	for s := range All[*Scope](r.Process) {
		if key := (child{s.Enclosing, s.Element.Name}); s.Element.Name != "" && scopes[key] == nil && Compensable(s) {
			scopes[key] = s
		}
	}
	for c := range All[*Compensate](r.Process) {
		if c.Within != nil {
			c.Target = scopes[child{c.Within.Scope, c.TargetName}]
		}
	}
}

func (r *reader) warn() {
	warn := func(format string, args ...any) {
		r.Warnings = append(r.Warnings, petri.Remark{Text: fmt.Sprintf(format, args...)})
	}
	for _, slip := range r.Slips {
		if slip.Position.File == r.Document.File {
			warn("line %d: %s", slip.Position.Line, slip.Text)
		} else {
			warn("%s: %s", slip.Position, slip.Text)
		}
	}
	for _, i := range r.MissingImports() {
		warn("the import of %q at %s was not read (%v)", i.Location, i.Position(), i.Err)
	}
	if slices.ContainsFunc(r.Scope.PartnerLinks, func(l *PartnerLink) bool { return l.Type == nil && l.TypeName.Local != "" }) {
		warn("not all of the WSDL was found, so some operations are taken to have no declared faults, and to need a reply only if the process has one")
	}
	if !slices.ContainsFunc(r.Activities, CreatesInstance) {
		warn("the process has no start activity, and is taken to start by itself")
	}
}

func (r *reader) abstract(element *petri.Element, format string, args ...any) {
	r.Abstractions = append(r.Abstractions, petri.Remark{Element: element, Text: fmt.Sprintf(format, args...)})
}

// node makes the node of e.
func (r *reader) node(e *etree.Element, env environment) Node {
	r.reflected[e] = true
	return Node{&petri.Element{Kind: e.Tag, Name: name(e), Position: r.Document.Position(e), Parent: env.element}, e}
}

// construct makes a node that the process lists among its elements.
func (r *reader) construct(e *etree.Element, env environment) Node {
	n := r.node(e, env)
	r.Elements = append(r.Elements, n.Element)
	return n
}

func (r *reader) own(e *etree.Element) bool { return xmltree.Name(e).Space == r.Namespace }

func (r *reader) child(e *etree.Element, local string) *etree.Element {
	return xmltree.Child(e, r.Namespace, local)
}

func (r *reader) children(e *etree.Element, local string) []*etree.Element {
	return xmltree.Children(e, r.Namespace, local)
}

// grouped returns the items in the groups of e, and those that stand in e
// itself, as the link ends of 1.1 do.
func (r *reader) grouped(e *etree.Element, group, item string) []*etree.Element {
	var items []*etree.Element
	for child := range e.ChildElementsSeq() {
		switch {
		case child.Tag == group && r.own(child):
			items = append(items, r.children(child, item)...)
		case child.Tag == item && r.own(child):
			items = append(items, child)
		}
	}
	return items
}

func attr(e *etree.Element, name string) string { return xmltree.Attr(e, name) }

func name(e *etree.Element) string {
	if name := attr(e, "name"); name != OpaqueName {
		return name
	}
	return ""
}

func yes(e *etree.Element, name string) bool { return inherit(e, name, false) }

// inherit also takes the spellings of xsd:boolean, which are a common slip.
func inherit(e *etree.Element, name string, inherited bool) bool {
	switch strings.ToLower(attr(e, name)) {
	case "yes", "true", "1":
		return true
	case "no", "false", "0":
		return false
	}
	return inherited
}

func qnames(e *etree.Element, attribute string) []xml.Name {
	var names []xml.Name
	for text := range strings.FieldsSeq(attr(e, attribute)) {
		if name, _ := xmltree.QName(e, text); text != OpaqueName {
			names = append(names, name)
		}
	}
	return names
}

// qname returns zero for an absent or opaque attribute.
func qname(e *etree.Element, attribute string) xml.Name {
	if attr(e, attribute) == OpaqueName {
		return xml.Name{}
	}
	return wsdl.Attr(e, attribute)
}

func faultName(e *etree.Element) xml.Name {
	name := qname(e, "faultName")
	if _, standard := dialectOf(name.Space); standard && name.Space != "" {
		return StandardFault(name.Local)
	}
	return name
}
