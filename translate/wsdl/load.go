package wsdl

import (
	"encoding/xml"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/input"
	"github.com/petrel/petrel/internal/xml/xmltree"
)

// MaxImportDepth is the longest chain of files importing each other that is followed.
const MaxImportDepth = 100

// A Loader gathers the definitions of files and of all that they import.
type Loader struct {
	fsys        fs.FS
	searchPaths []string
	definitions *Definitions
	files       map[loaded]*File
	// defined has the names of the top-level WSDL definitions.
	defined map[xml.Name]bool
	depth   int
}

// A schema without a namespace is loaded once for each namespace that includes it.
type loaded struct{ identity, namespace string }

// NewLoader returns a loader that also looks in the search paths.
func NewLoader(fsys fs.FS, searchPaths []string) *Loader {
	return &Loader{fsys: fsys, searchPaths: searchPaths, definitions: &Definitions{}, files: map[loaded]*File{}, defined: map[xml.Name]bool{}}
}

// Import loads the file that i refers to, and sets i.File or i.Err. Without a
// location it looks for a file of the given kind and i's namespace beside the
// importer and in the search paths, and may set neither.
func (l *Loader) Import(i *Import, kind string) {
	if i.Location != "" {
		l.follow(i, "")
		return
	}
	extension := map[string]string{Namespace: ".wsdl", SchemaNamespace: ".xsd"}[kind]
	if extension == "" {
		return
	}
	for _, doc := range l.nearby(i.Document.File, extension) {
		if targetNamespace(doc.Root) == i.Namespace {
			i.File = l.add(doc, "")
			return
		}
	}
}

// Discover loads those WSDL files beside from and in the search paths that
// define one of the wanted names, and then those that add an alias between a
// property and a message of these. BPEL 1.1 has no other way to its WSDL.
func (l *Loader) Discover(from string, wanted map[xml.Name]bool) {
	nearby := l.nearby(from, ".wsdl")
	for _, doc := range nearby {
		if slices.ContainsFunc(doc.Root.ChildElements(), func(e *etree.Element) bool {
			name := definedName(e)
			return wanted[name] && !l.defined[name]
		}) {
			l.add(doc, "")
		}
	}
	for _, doc := range nearby {
		if slices.ContainsFunc(doc.Root.SelectElements("propertyAlias"), l.lacksAlias) {
			l.add(doc, "")
		}
	}
}

// BrokenTwin returns why the WSDL file that is named like a process cannot be read, if there is one.
func (l *Loader) BrokenTwin(process string) error {
	twin := strings.TrimSuffix(process, filepath.Ext(process)) + ".wsdl"
	if input.Regular(l.fsys, twin) == nil {
		return nil
	}
	_, err := l.read(twin)
	return err
}

func (l *Loader) lacksAlias(e *etree.Element) bool {
	property, in := Attr(e, "propertyName"), TypeOf(e)
	return l.defined[property] && l.defined[in.Message] &&
		!slices.ContainsFunc(l.definitions.Aliases, func(a *Alias) bool { return a.Property == property && a.Type == in })
}

func (l *Loader) follow(i *Import, includer string) {
	if l.depth == MaxImportDepth {
		i.Err = fmt.Errorf("imports nest deeper than the limit of %d", MaxImportDepth)
		return
	}
	path, err := Locate(l.fsys, i.Location, i.Document.File, l.searchPaths)
	if err != nil {
		i.Err = err
		return
	}
	doc, err := l.read(path)
	if i.Err = err; err == nil {
		l.depth++
		i.File = l.add(doc, includer)
		l.depth--
	}
}

func (l *Loader) add(doc *xmltree.Document, includer string) *File {
	namespace := targetNamespace(doc.Root)
	key := loaded{input.Identity(l.fsys, doc.File), namespace}
	if namespace == "" {
		key.namespace = includer
	}
	if file := l.files[key]; file != nil {
		return file
	}
	file := &File{Document: doc, TargetNamespace: namespace}
	l.files[key] = file
	l.definitions.Files = append(l.definitions.Files, file)
	switch xmltree.Name(doc.Root) {
	case xml.Name{Space: Namespace, Local: "definitions"}:
		file.Kind = Namespace
		l.wsdl(doc)
	case xml.Name{Space: SchemaNamespace, Local: "schema"}:
		file.Kind = SchemaNamespace
		l.schema(Source{doc, doc.Root}, key.namespace)
	}
	return file
}

func (l *Loader) wsdl(doc *xmltree.Document) {
	l.definitions.checkVocabulary(Source{doc, doc.Root})
	for e := range doc.Root.ChildElementsSeq() {
		source := Source{doc, e}
		switch xmltree.Name(e) {
		case xml.Name{Space: Namespace, Local: "import"}:
			l.nested(source, "location", "")
		case xml.Name{Space: Namespace, Local: "types"}:
			for _, schema := range xmltree.Children(e, SchemaNamespace, "schema") {
				l.schema(Source{doc, schema}, targetNamespace(schema))
			}
		default:
			l.defined[definedName(e)] = true
			l.definitions.define(source)
		}
	}
}

func (l *Loader) schema(s Source, namespace string) {
	l.definitions.Schemas = append(l.definitions.Schemas, &Schema{s, namespace})
	for e := range s.XML.ChildElementsSeq() {
		switch e.Tag {
		case "import":
			l.nested(Source{s.Document, e}, "schemaLocation", "")
		case "include", "redefine":
			l.nested(Source{s.Document, e}, "schemaLocation", namespace)
		}
	}
}

func (l *Loader) nested(s Source, locationAttr, includer string) {
	i := &Import{Source: s, Namespace: s.attr("namespace"), Location: s.attr(locationAttr)}
	if includer != "" {
		i.Namespace = includer
	}
	l.definitions.Imports = append(l.definitions.Imports, i)
	if i.Location != "" {
		l.follow(i, includer)
	}
}

// Definitions resolves the references among all that was loaded. It ends the use of l.
func (l *Loader) Definitions() *Definitions {
	d := l.definitions
	d.messages = index(d.Messages, func(m *Message) xml.Name { return m.Name })
	d.portTypes = index(d.PortTypes, func(p *PortType) xml.Name { return p.Name })
	d.partnerLinkTypes = index(d.PartnerLinkTypes, func(t *PartnerLinkType) xml.Name { return t.Name })
	d.properties = index(d.Properties, func(p *Property) xml.Name { return p.Name })
	d.aliases = map[xml.Name][]*Alias{}
	for _, alias := range d.Aliases {
		d.aliases[alias.Property] = append(d.aliases[alias.Property], alias)
	}
	for _, portType := range d.PortTypes {
		for _, operation := range portType.Operations {
			for _, p := range operation.Parameters() {
				p.Message = d.messages[p.MessageName]
			}
		}
	}
	for _, linkType := range d.PartnerLinkTypes {
		for _, role := range linkType.Roles {
			role.PortType = d.portTypes[role.PortTypeName]
		}
	}
	bindings := index(d.Bindings, func(b *Binding) xml.Name { return b.Name })
	for _, service := range d.Services {
		for _, port := range service.Ports {
			port.Binding = bindings[port.BindingName]
		}
	}
	return d
}

func index[T any](list []*T, name func(*T) xml.Name) map[xml.Name]*T {
	byName := make(map[xml.Name]*T, len(list))
	for _, item := range slices.Backward(list) {
		byName[name(item)] = item
	}
	return byName
}
