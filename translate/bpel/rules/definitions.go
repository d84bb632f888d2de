package rules

import (
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/internal/xml/xsd"
	"github.com/petrel/petrel/translate/wsdl"
)

// relevant reports whether the process has to do with a port type: it imports
// the file itself, or one of its partner links has the port type.
func (s *subject) relevant() func(*wsdl.PortType) bool {
	used, direct := s.linkedPortTypes(), s.directImports()
	return func(p *wsdl.PortType) bool { return used[p] || direct[p.Document.File] }
}

func (s *subject) linkedPortTypes() map[*wsdl.PortType]bool {
	used := map[*wsdl.PortType]bool{}
	for l := range s.partnerLinks {
		used[l.MyPortType], used[l.PartnerPortType] = true, true
	}
	return used
}

func (s *subject) directImports() map[string]bool {
	files := map[string]bool{}
	for _, i := range s.Imports {
		if i.File != nil {
			files[i.File.Document.File] = true
		}
	}
	return files
}

func noOutboundOperations(s *subject, r *reporter) {
	for _, portType := range filter(s.Definitions.PortTypes, s.relevant()) {
		for _, o := range portType.Operations {
			if o.Outbound {
				r.Report(o.Position(), "the operation %q of %s begins with an output; give it an input first, or remove it", o.Name, portType.Name.Local)
			}
		}
	}
}

func noOverloading(s *subject, r *reporter) {
	for _, portType := range filter(s.Definitions.PortTypes, s.relevant()) {
		for again, first := range repeats(portType.Operations, func(o *wsdl.Operation) string { return o.Name }) {
			r.Report(again.Position(), "%s already has an operation %q, at line %d; rename one", portType.Name.Local, again.Name, first.Position().Line)
		}
	}
}

// A definition is a top-level definition of WSDL, with its content in a form that can be compared.
type definition struct {
	wsdl.Source
	kind    string
	name    xml.Name
	content string
}

func (s *subject) definitions() []definition {
	var all []definition
	for _, m := range s.Definitions.Messages {
		all = append(all, definition{m.Source, "message", m.Name, digest(m.Parts, func(p *wsdl.Part) string { return fmt.Sprint(p.Name, p.Type) })})
	}
	for _, p := range s.Definitions.PortTypes {
		all = append(all, definition{p.Source, "port type", p.Name, digest(p.Operations, signature)})
	}
	for _, t := range s.Definitions.PartnerLinkTypes {
		all = append(all, definition{t.Source, "partner link type", t.Name, digest(t.Roles, func(r *wsdl.Role) string { return fmt.Sprint(r.Name, r.PortTypeName) })})
	}
	for _, p := range s.Definitions.Properties {
		all = append(all, definition{p.Source, "property", p.Name, fmt.Sprint(p.Type)})
	}
	return all
}

func digest[T any](items []T, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	slices.Sort(texts)
	return strings.Join(texts, "\n")
}

func signature(o *wsdl.Operation) string {
	return o.Name + digest(o.Parameters(), func(p *wsdl.Parameter) string { return fmt.Sprint(p.XML.Tag, p.MessageName) })
}

func noConflictingDefinitions(s *subject, r *reporter) {
	direct, repeating := s.directImports(), map[string]bool{}
	const conflict = "the %s %q is defined differently at %s; keep one definition"
	type key struct {
		kind string
		name xml.Name
	}
	for again, first := range repeats(s.definitions(), func(d definition) key { return key{d.kind, d.name} }) {
		if again.content != first.content {
			r.Report(again.Position(), conflict, again.kind, again.name.Local, first.Position())
		} else if file := again.Document.File; direct[file] && direct[first.Document.File] && !repeating[file] {
			r.Report(again.Position(), "the %s %q is defined a second time, after %s; keep one definition and import it", again.kind, again.name.Local, first.Position())
			repeating[file] = true
		}
	}
	for _, c := range s.schemas.Components {
		if c.Redefines != nil {
			r.Report(c.Position(), "the %s %q redefines the one at %s; derive a %[1]s with a new name instead", c.Kind, c.Name.Local, c.Redefines.Position())
			continue
		}
		first := s.schemas.Lookup(c.Kind, c.Name)
		if first == nil || first.Redefines != nil || s.schemas.Conflict(c.Kind, c.Name) != c {
			continue
		}
		// Deep in the imports, the process may well use neither.
		if direct[c.Position().File] && direct[first.Position().File] {
			r.Report(c.Position(), conflict, c.Kind, c.Name.Local, first.Position())
		} else {
			r.Warn(c.Position(), conflict, c.Kind, c.Name.Local, first.Position())
		}
	}
	noRivalSchemas(s, r)
	noConflictingOperations(s, r)
}

// noRivalSchemas rejects two directly imported schemas that share a definition
// while each also has others. Whole copies of a schema are common and harmless.
func noRivalSchemas(s *subject, r *reporter) {
	type key struct {
		kind xsd.Kind
		name xml.Name
	}
	keyOf := func(c *xsd.Component) key { return key{c.Kind, c.Name} }
	direct, content := s.directImports(), map[*etree.Element]map[key]bool{}
	components := filter(s.schemas.Components, func(c *xsd.Component) bool { return c.Redefines == nil && direct[c.Position().File] })
	for _, c := range components {
		schema := c.Element().Parent()
		if content[schema] == nil {
			content[schema] = map[key]bool{}
		}
		content[schema][keyOf(c)] = true
	}
	exceeds := func(a, b *etree.Element) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(content[a])), func(k key) bool { return !content[b][k] })
	}
	compared := map[[2]*etree.Element]bool{}
	for again, first := range repeats(components, keyOf) {
		pair := [2]*etree.Element{first.Element().Parent(), again.Element().Parent()}
		if !compared[pair] && s.schemas.Conflict(again.Kind, again.Name) == nil && exceeds(pair[0], pair[1]) && exceeds(pair[1], pair[0]) {
			r.Report(again.Position(), "the %s %q is also defined by another schema, at %s; keep one definition and import it", again.Kind, again.Name.Local, first.Position())
		}
		compared[pair] = true
	}
}

// noConflictingOperations takes an operation for a component of its namespace,
// as the published cases for SA00014 do, but only across two direct imports.
func noConflictingOperations(s *subject, r *reporter) {
	direct, used := s.directImports(), map[xml.Name]*wsdl.Operation{}
	for _, u := range s.uses {
		if o := u.Operation; o != nil && direct[o.Document.File] {
			used[xml.Name{Space: o.PortType.Name.Space, Local: o.Name}] = o
		}
	}
	linked := s.linkedPortTypes()
	for _, portType := range s.Definitions.PortTypes {
		for _, o := range portType.Operations {
			mine := used[xml.Name{Space: portType.Name.Space, Local: o.Name}]
			if mine != nil && !linked[portType] && direct[o.Document.File] && mine.Document != o.Document && mine.PortType.Name != portType.Name && signature(mine) != signature(o) {
				r.Report(o.Position(), "the operation %q has other messages at %s, in the same namespace; rename one", o.Name, mine.Position())
			}
		}
	}
}

func propertyHasOneType(s *subject, r *reporter) {
	for _, p := range s.Definitions.Properties {
		if (p.Type.Element.Local == "") == (p.Type.Schema.Local == "") {
			r.Report(p.Position(), "the property %q needs exactly one of type and element", p.Name.Local)
		}
	}
}

func wellFormedAlias(a *wsdl.Alias) bool {
	return kinds(a.Type) == 1 && (a.Part != "") == (a.Type.Message.Local != "")
}

func aliasHasOneType(s *subject, r *reporter) {
	for _, a := range s.Definitions.Aliases {
		if !wellFormedAlias(a) {
			r.Report(a.Position(), "the alias of %q needs messageType with part, or type, or element, and nothing else of these", a.Property.Local)
		}
	}
}

func uniqueAliases(s *subject, r *reporter) {
	type key struct {
		property xml.Name
		in       wsdl.Type
	}
	for again, first := range repeats(filter(s.Definitions.Aliases, wellFormedAlias), func(a *wsdl.Alias) key { return key{a.Property, a.Type} }) {
		r.Report(again.Position(), "the property %q already has an alias for the %s, at %s; remove one", again.Property.Local, describe(again.Type), first.Position())
	}
}

// consistentWSDL checks the references within the WSDL. Engines resolve them
// lazily, so they are warnings.
func consistentWSDL(s *subject, r *reporter) {
	var all []reference
	for _, m := range s.Definitions.Messages {
		for _, part := range m.Parts {
			all = append(all, s.typeReferences(part.Position(), part.Type)...)
			if kinds(part.Type) != 1 {
				r.Report(part.Position(), "the part %q of %s needs exactly one of type and element", part.Name, m.Name.Local)
			}
		}
	}
	for _, portType := range s.Definitions.PortTypes {
		for _, o := range portType.Operations {
			for _, p := range o.Parameters() {
				all = append(all, reference{p.Position(), "message", p.MessageName, p.Message != nil})
			}
		}
	}
	for _, linkType := range s.Definitions.PartnerLinkTypes {
		for _, role := range linkType.Roles {
			all = append(all, reference{role.Position(), "port type", role.PortTypeName, role.PortType != nil})
		}
	}
	for _, p := range s.Definitions.Properties {
		all = append(all, s.typeReferences(p.Position(), p.Type)...)
	}
	for _, a := range filter(s.Definitions.Aliases, wellFormedAlias) {
		all = append(all, reference{a.Position(), "property", a.Property, s.Definitions.Property(a.Property) != nil})
		if m := s.Definitions.Message(a.Type.Message); m != nil && m.Part(a.Part) == nil {
			r.Report(a.Position(), "%s", noSuchPart(m, a.Part))
		}
	}
	for _, c := range s.schemas.Components {
		if text := xmltree.Attr(c.Element(), "type"); c.Kind == xsd.KindElement && strings.Contains(text, ":") {
			all = append(all, s.typeReferences(c.Position(), wsdl.TypeOf(c.Element()))...)
		}
	}
	reported := map[xml.Name]bool{}
	for _, ref := range s.unresolved(all) {
		if !reported[ref.name] && s.imports.complete(ref.name.Space) {
			r.Report(ref.at, "no file that was read defines the %s %q in %q; correct the name or import its definition", ref.kind, ref.name.Local, ref.name.Space)
		}
		reported[ref.name] = true
	}
}

func noSuchPart(m *wsdl.Message, part string) string {
	return fmt.Sprintf("the message %s has no part %q; its parts are %s", m.Name.Local, part, list(m.Parts, func(p *wsdl.Part) string { return p.Name }))
}
