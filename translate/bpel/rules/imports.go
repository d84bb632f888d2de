package rules

import (
	"encoding/xml"
	"errors"
	"slices"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/internal/xml/xsd"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/wsdl"
)

// coverage says for which namespaces the files that were read tell the whole story.
type coverage struct {
	read, unread map[string]bool
	// failed marks that a file was not read, which may have imported any other.
	failed bool
	// searched marks a process whose WSDL had to be looked for.
	searched bool
	// exhaustive marks that all imports were read, and that a search found every name.
	exhaustive bool
}

func coverageOf(p *bpel.Process) coverage {
	c := coverage{read: map[string]bool{wsdl.SchemaNamespace: true}, unread: map[string]bool{}, searched: p.SearchesWSDL()}
	for _, file := range p.Definitions.Files {
		c.read[file.TargetNamespace] = true
	}
	for _, schema := range p.Definitions.Schemas {
		c.read[schema.TargetNamespace] = true
	}
	for _, i := range p.AllImports() {
		if i.Err != nil || i.File != nil && i.File.Kind == "" {
			c.unread[i.Namespace], c.failed = true, true
		} else if i.File == nil && (!c.read[i.Namespace] || i.Document == p.Document) {
			c.unread[i.Namespace] = true
		}
	}
	return c
}

// complete reports whether a definition that was not found in a namespace does not exist.
func (c coverage) complete(namespace string) bool {
	return !c.searched && !c.unread[namespace] && (c.read[namespace] || !c.failed)
}

// A reference is a use of a WSDL or schema definition.
type reference struct {
	at      petri.Position
	kind    string
	name    xml.Name
	defined bool
}

func (s *subject) typeReferences(at petri.Position, t wsdl.Type) []reference {
	return []reference{
		{at, "message", t.Message, s.Definitions.Message(t.Message) != nil},
		{at, "element", t.Element, s.schemas.Lookup(xsd.KindElement, t.Element) != nil},
		{at, "type", t.Schema, s.schemas.Type(t.Schema) != nil},
	}
}

// dangling returns the references of the process that resolve to nothing.
func (s *subject) dangling() []reference {
	var all []reference
	property := func(at petri.Position, name xml.Name) {
		all = append(all, reference{at, "property", name, s.Definitions.Property(name) != nil})
	}
	for scope := range bpel.All[*bpel.Scope](s.Process) {
		for _, l := range scope.PartnerLinks {
			all = append(all, reference{at(l.Node), "partner link type", l.TypeName, l.Type != nil})
		}
		for _, set := range scope.CorrelationSets {
			for _, name := range set.Properties {
				property(at(set.Node), name)
			}
		}
	}
	for _, v := range s.Variables {
		if kinds(v.Type) == 1 && v.XML.Tag != "fromPart" {
			all = append(all, s.typeReferences(at(v.Node), v.Type)...)
		}
	}
	for _, u := range s.uses {
		all = append(all, reference{at(u.Node), "port type", u.PortTypeName, s.Definitions.PortType(u.PortTypeName) != nil})
	}
	for _, read := range s.propertyUses() {
		property(read.at, read.property)
	}
	return s.unresolved(all)
}

// unresolved leaves out names with an undeclared prefix, which are slips of structure.
func (s *subject) unresolved(all []reference) []reference {
	explained := slices.ContainsFunc(s.Slips, func(slip bpel.Slip) bool { return slip.UnboundPrefix })
	return filter(all, func(ref reference) bool {
		return !ref.defined && ref.name.Local != "" && !(ref.name.Space == "" && explained)
	})
}

func definitionsImported(s *subject, r *reporter) {
	reported := map[reference]bool{}
	for _, ref := range s.dangling() {
		key, imported := reference{name: xml.Name{Space: ref.name.Space}}, s.imports.read[ref.name.Space]
		if imported {
			key = reference{kind: ref.kind, name: ref.name}
		} else if len(s.Imports) == 0 { // Having no imports is one mistake.
			key = reference{}
		}
		switch {
		case reported[key] || !s.imports.complete(ref.name.Space):
			continue
		case imported:
			r.Report(ref.at, "no import defines the %s %q in %q; correct the name or import its definition", ref.kind, ref.name.Local, ref.name.Space)
		default:
			r.Report(ref.at, "the %s %q is in the namespace %q, which is not imported; add an import or correct the prefix", ref.kind, ref.name.Local, ref.name.Space)
		}
		reported[key] = true
	}
	definedRoles(s, r)
	definedOperations(s, r)
}

func definedRoles(s *subject, r *reporter) {
	for l := range s.partnerLinks {
		if l.Undeclared && l.Name != "" && l.Name != bpel.OpaqueName {
			r.Report(at(l.Node), "no enclosing scope declares the partner link %q; declare it or correct the name", l.Name)
		}
		for _, role := range []string{l.MyRole, l.PartnerRole} {
			if l.Type != nil && role != "" && role != bpel.OpaqueName && l.Type.Role(role) == nil {
				r.Report(at(l.Node), "the partner link type %s has no role %q; its roles are %s", l.TypeName.Local, role, list(l.Type.Roles, func(r *wsdl.Role) string { return r.Name }))
			}
		}
	}
}

func definedOperations(s *subject, r *reporter) {
	reported := map[offer]bool{}
	for _, u := range s.uses {
		key := u.offer()
		if _, role, _ := u.role(); role == "" {
			key.operation = ""
		}
		if problem := u.unusable(); problem != "" && !reported[key] {
			if !u.resolvesAmiss() {
				r.Report(at(u.Node), "%s", problem)
			}
			reported[key] = true
		}
	}
}

func skipped(s *subject, r *reporter) {
	const consequence = "so the rules that need its definitions were skipped; put its file beside the process, or name its directory with -I"
	for _, ref := range s.dangling() {
		if !s.imports.complete(ref.name.Space) {
			r.Report(at(s.Scope.Node), "the namespace %q was not found in full, %s", ref.name.Space, consequence)
			return
		}
	}
	if missing := s.MissingImports(); len(missing) > 0 {
		r.Report(at(s.Scope.Node), "%q was not read, %s", missing[0].Location, consequence)
	}
}

func readableImports(s *subject, r *reporter) {
	for _, i := range s.AllImports() {
		switch {
		case errors.Is(i.Err, wsdl.ErrNotFound):
			r.Warn(i.Position(), "%q was not found (URLs are never fetched); correct the location, or name its directory with -I", i.Location)
		case i.Err != nil:
			r.Report(i.Position(), "%q cannot be used: %v", i.Location, i.Err)
		case i.File != nil && i.File.Kind == "" && (i.Document != s.Document || slices.Contains([]string{wsdl.Namespace, wsdl.SchemaNamespace}, xmltree.Attr(i.XML, "importType"))):
			r.Report(i.Position(), "%q is neither WSDL 1.1 nor an XML schema; correct the location", i.Location)
		case i.File != nil && i.Document != s.Document && i.File.TargetNamespace != "" && i.File.TargetNamespace != i.Namespace:
			r.Warn(i.Position(), "%q has the target namespace %q, not %q; make the two agree", i.Location, i.File.TargetNamespace, i.Namespace)
		}
	}
}

func importNamespace(s *subject, r *reporter) {
	for _, i := range s.Imports {
		if i.File != nil && i.File.Kind != "" && i.Namespace != "" && i.Namespace != i.File.TargetNamespace {
			r.Report(i.Position(), "%q has the target namespace %q, not %q; make the two agree", i.Location, i.File.TargetNamespace, i.Namespace)
		}
	}
}

func importWithoutNamespace(s *subject, r *reporter) {
	for _, i := range s.Imports {
		if i.File != nil && i.Namespace == "" && i.File.TargetNamespace != "" {
			r.Report(i.Position(), "%q has a target namespace; add namespace=%q to the import", i.Location, i.File.TargetNamespace)
		}
	}
}

func importType(s *subject, r *reporter) {
	for _, i := range s.Imports {
		if i.File != nil && i.File.Kind != "" && i.Type != "" && i.Type != i.File.Kind {
			r.Report(i.Position(), "the importType of %q is %q; change it to %q", i.Location, i.Type, i.File.Kind)
		}
	}
}

func supportedExtensions(s *subject, r *reporter) {
	for _, e := range s.Extensions {
		if e.MustUnderstand {
			r.Report(at(e.Node), "an engine without the extension %q must reject this process, and Petrel treats its constructs as opaque; set mustUnderstand=\"no\" if it is optional", e.Namespace)
		}
	}
}

func structure(s *subject, r *reporter) {
	for _, slip := range s.Slips {
		if slip.Harmless {
			r.Warn(slip.Position, "%s", slip.Text)
		} else {
			r.Report(slip.Position, "%s", slip.Text)
		}
	}
}
