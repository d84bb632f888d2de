package bpel

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/lint"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/internal/xml/xpath"
	"github.com/petrel/petrel/petri"
)

// A Slip is a departure from the grammar of the process's dialect.
type Slip struct {
	Position petri.Position
	Text     string
	// Harmless marks a slip whose meaning is plain, such as elements out of order.
	Harmless bool
	// Fatal marks a slip that would lose what the source plainly asks for: a
	// misspelling, an unreadable keyword, or an element that the tree has no place for.
	Fatal bool
	// UnboundPrefix marks the first use of an undeclared prefix. Names with it are in no namespace.
	UnboundPrefix bool
}

func (d Dialect) String() string {
	return [...]string{BPEL20: "WS-BPEL 2.0", Draft: "the 2004 draft", BPEL11: "BPEL 1.1"}[d]
}

func (r *reader) slip(e *etree.Element, harmless bool, format string, args ...any) {
	r.Slips = append(r.Slips, Slip{Position: r.Document.Position(e), Text: fmt.Sprintf(format, args...), Harmless: harmless})
}

// fatal marks the latest slip.
func (r *reader) fatal() {
	slip := &r.Slips[len(r.Slips)-1]
	slip.Fatal, slip.Harmless = true, false
}

func productionIn(d Dialect, e *etree.Element) *production {
	g := grammars()[d]
	return cmp.Or(g[e.Parent().Tag+"/"+e.Tag], g[e.Tag])
}

// production falls back on the dialect that e is borrowed from.
func (r *reader) production(e *etree.Element) *production {
	return cmp.Or(productionIn(r.Dialect, e), productionIn(BPEL20, e), productionIn(BPEL11, e), productionIn(Draft, e))
}

func (r *reader) isBorrowed(e *etree.Element) bool { return productionIn(r.Dialect, e) == nil }

// checkStructure compares e and its content with the grammar.
func (r *reader) checkStructure(e *etree.Element) {
	p := r.production(e)
	if p == nil {
		return
	}
	r.checkAttributes(e, p)
	r.checkVendorAttributes(e)
	if p.open {
		r.checkContent(e)
	} else {
		r.checkChildren(e, p)
	}
}

func (r *reader) checkAttributes(e *etree.Element, p *production) {
	var missing []string
	for _, use := range p.attributes {
		switch value, present := xmltree.LookupAttr(e, use.name); {
		case !present && formerName(use.name) != "" && attr(e, formerName(use.name)) != "":
			r.outdated(e, use.name)
		case strings.TrimSpace(value) == "" && use.required && !r.Abstract:
			missing = append(missing, use.name)
		case present && !(r.Abstract && value == OpaqueName):
			r.checkValue(e, use, xmltree.Collapse(value))
		}
	}
	vendors := slices.IndexFunc(e.Attr, func(a etree.Attr) bool { return a.Space != "" && a.Space != "xmlns" })
	if vendors >= 0 && slices.Contains(missing, "partnerLink") && slices.Contains(missing, "operation") {
		// Oracle names an event instead, and ODE a resource.
		r.slip(e, true, "<%s> has %s instead of a partner link and an operation, which only its vendor's engine takes", e.Tag, e.Attr[vendors].FullKey())
	} else if len(missing) > 0 {
		r.slip(e, false, "<%s> needs a value for %s", e.Tag, strings.Join(missing, ", "))
	}
	for _, a := range e.Attr {
		if a.Space == "" && a.Key != "xmlns" && !slices.ContainsFunc(p.attributes, func(u attributeUse) bool { return u.name == a.Key || formerName(u.name) == a.Key }) {
			r.strayAttribute(e, p, a.Key)
		}
	}
}

func (r *reader) strayAttribute(e *etree.Element, p *production, name string) {
	var names []string
	for _, use := range p.attributes {
		names = append(names, use.name)
	}
	if meant := lint.Meant(name, names); meant != "" && !isRead(e.Tag, name) {
		r.slip(e, false, "<%s> has no attribute %s; did you mean %s?", e.Tag, name, meant)
		r.fatal()
		return
	}
	r.slip(e, true, "<%s> has no attribute %s in %s; check the spelling, or give a vendor's attribute its prefix", e.Tag, name, r.Dialect)
	if !isRead(e.Tag, name) {
		r.unknown(e, e, "the attribute "+name)
	}
}

// isRead reports whether an attribute that e's dialect lacks has a plain meaning: that of another dialect, or none.
func isRead(tag, attribute string) bool {
	for _, g := range grammars() {
		if p := g[tag]; p != nil && slices.ContainsFunc(p.attributes, func(u attributeUse) bool { return u.name == attribute }) {
			return true
		}
	}
	return attribute == "name" || attribute == "id" || attribute == "countCompletedBranchesOnly" || tag == "partner"
}

// formerName returns what BPEL 1.0 called an attribute, or "".
func formerName(attribute string) string {
	switch attribute {
	case "partnerLink":
		return "partner"
	case "partnerLinkType":
		return "serviceLinkType"
	}
	return ""
}

// outdated notes the first attribute that has its former name. A process has them throughout.
func (r *reader) outdated(e *etree.Element, attribute string) {
	if !r.hasOutdated {
		r.slip(e, false, "%s is the attribute of BPEL 1.0; write %s, here and in the rest of the process", formerName(attribute), attribute)
	}
	r.hasOutdated = true
}

func (r *reader) checkValue(e *etree.Element, use attributeUse, value string) {
	wrong := func(harmless bool, expected string) {
		r.slip(e, harmless, "%s=%q on <%s> should be %s", use.name, value, e.Tag, expected)
		if !harmless && !strings.HasPrefix(use.kind, "qname") && value != "" { // A malformed name still differs from all others.
			r.fatal()
		}
	}
	switch use.kind {
	case "":
	case "bool":
		if value != "yes" && value != "no" {
			wrong(inherit(e, use.name, true) == inherit(e, use.name, false) || use.name == "initiate" && (value == "join" || value == "rendezvous"), "yes or no")
		}
	case "name":
		if !xpath.IsNCName(value) {
			wrong(true, "an XML name, without spaces or colons")
		}
	case "qname", "qnames":
		for word := range strings.FieldsSeq(value) {
			name, ok := xpath.ParseQName(word)
			if !ok || use.kind == "qname" && word != value {
				wrong(false, "a qualified name, such as tns:order")
				return
			}
			if _, bound := xmltree.QName(e, word); !bound && !r.unbound[name.Prefix] {
				r.unbound[name.Prefix] = true
				r.slip(e, false, "the prefix of %s=%q is not declared; add an xmlns attribute for it", use.name, word)
				r.Slips[len(r.Slips)-1].UnboundPrefix = true
			}
		}
	default:
		if !slices.Contains(strings.Split(use.kind, ","), value) {
			borrowed := map[string]string{"pattern": "in out out-in request response request-response", "initiate": "rendezvous true false"}[use.name]
			wrong(slices.Contains(strings.Fields(borrowed), value), "one of "+strings.ReplaceAll(use.kind, ",", ", "))
		}
	}
}

func (r *reader) checkChildren(e *etree.Element, p *production) {
	steps := map[*etree.Element]bool{}
	if i := slices.IndexFunc(p.children, func(u childUse) bool { return slices.Contains(u.names, "activity") }); i >= 0 {
		for _, step := range r.activityElements(e, p.children[i].repeated) {
			steps[step] = true
		}
	}
	counts := make([]int, len(p.children))
	var latest *etree.Element // the child that stands last by the grammar
	reached, substituted := 0, false
	for child := range e.ChildElementsSeq() {
		own := r.own(child)
		if !own && !steps[child] {
			substituted = r.checkForeign(e, child) || substituted
			continue
		}
		if child.Tag == "documentation" {
			continue
		}
		i := slices.IndexFunc(p.children, func(u childUse) bool {
			return own && slices.Contains(u.names, child.Tag) || steps[child] && slices.Contains(u.names, "activity")
		})
		switch {
		case own && (i < 0 || r.production(child) == nil || r.isBorrowed(child) && !r.isBorrowed(e)):
			r.misplaced(e, child, steps[child])
			substituted = true
		case counts[i] > 1 && steps[child] && !p.children[i].repeated:
		case counts[i] > 0 && !p.children[i].repeated && steps[child]:
			r.slip(child, false, "<%s> takes one activity, so these are read as a sequence; wrap them in one", e.Tag)
		case counts[i] > 0 && !p.children[i].repeated:
			r.slip(child, false, "<%s> takes only one <%s>; merge or remove this one", e.Tag, strings.Join(p.children[i].names, "> or <"))
			r.fatalIfLost(child)
		case i < reached:
			r.slip(child, true, "<%s> belongs before <%s>", child.Tag, latest.Tag)
		default:
			reached, latest = i, child
		}
		if i >= 0 {
			counts[i]++
		}
		if own {
			r.checkStructure(child)
		}
	}
	for i, use := range p.children {
		if use.required && counts[i] == 0 && !substituted && !r.Abstract {
			// An empty group of declarations, as designers leave behind, says nothing wrong.
			group := len(p.children) == 1 && use.repeated && len(p.attributes) == 0
			r.slip(e, group, "<%s> needs %s", e.Tag, strings.Replace("a <"+strings.Join(use.names, "> or <")+">", "a <activity>", "an activity", 1))
		}
	}
}

// checkForeign notes a vendor's element that is no step, and reports whether it is an operation of an assign.
func (r *reader) checkForeign(parent, e *etree.Element) bool {
	switch {
	case isAnnotation(e):
	case parent.Tag == "assign":
		return true
	default:
		r.unmodelled(e, parent, "the vendor element "+e.FullTag())
	}
	return false
}

func (r *reader) misplaced(parent, e *etree.Element, step bool) {
	switch meant := lint.Meant(e.Tag, slices.Sorted(maps.Keys(grammars()[r.Dialect]))); {
	case !r.isBorrowed(e):
		r.slip(e, false, "<%s> does not belong in <%s> in %s; move or remove it", e.Tag, parent.Tag, r.Dialect)
		r.fatalIfLost(e)
	case isStandardElement(e.Tag):
		r.slip(e, false, "<%s> belongs to another version of BPEL; use the syntax of %s", e.Tag, r.Dialect)
		r.fatalIfLost(e)
	case meant != "":
		r.slip(e, false, "BPEL has no <%s>; did you mean <%s>?", e.Tag, meant)
		r.fatal()
	case step:
		r.slip(e, false, "BPEL has no <%s>, so it is read as an opaque step; check the spelling and the namespace", e.Tag)
	default:
		r.slip(e, false, "BPEL has no <%s>, so it is ignored; check the spelling and the namespace", e.Tag)
		if !isAnnotation(e) {
			r.unknown(e, parent, "the element "+e.Tag)
		}
	}
}

// fatalIfLost marks the latest slip, which is about e, unless the tree has e all the same or e says nothing.
func (r *reader) fatalIfLost(e *etree.Element) {
	isEmpty := len(e.Attr)+len(e.ChildElements()) == 0 && strings.TrimSpace(xmltree.Text(e)) == "" && !isStandardActivity(e.Tag)
	if !isEmpty && !r.reflects(e) && e.Tag != "partners" { // which only groups partner links
		r.fatal()
	}
}
