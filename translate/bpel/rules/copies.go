package rules

import (
	"encoding/xml"
	"slices"
	"strings"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/internal/xml/xpath"
	"github.com/petrel/petrel/internal/xml/xsd"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/wsdl"
)

// A spec is a from-spec or to-spec that the source spells out.
type spec struct {
	*bpel.Spec
	from bool
}

func copiesOf(p *bpel.Process) []*bpel.Copy {
	var all []*bpel.Copy
	for assign := range bpel.All[*bpel.Assign](p) {
		all = append(all, filter(assign.Copies, func(c *bpel.Copy) bool { return c.Vendor.Local == "" })...)
	}
	return all
}

func specsOf(p *bpel.Process) []spec {
	var all []spec
	for _, v := range p.Variables {
		if v.Initial != nil {
			all = append(all, spec{v.Initial, true})
		}
	}
	for _, c := range copiesOf(p) {
		all = append(all, spec{c.From, true}, spec{c.To, false})
	}
	return filter(all, func(s spec) bool { return s.Form != bpel.FormOpaque })
}

// features lists the attributes and content by which the variants of a spec differ.
func (s *subject) features(spec spec) []string {
	found := given(spec.Node, "variable", "part", "property", "partnerLink", "endpointReference", "expressionLanguage", "expression", "query")
	if s.Dialect == bpel.BPEL11 {
		return found
	}
	for _, child := range []string{"query", "literal"} {
		if xmltree.Child(spec.XML, s.Namespace, child) != nil {
			found = append(found, child)
		}
	}
	if strings.TrimSpace(xmltree.Text(spec.XML)) != "" {
		found = append(found, "expression")
	}
	return found
}

func (s *subject) malformed(spec spec) bool {
	variants := []string{"", "variable", "variable part", "variable query", "variable part query", "variable property", "expression", "expressionLanguage expression"}
	if spec.from {
		variants = append(variants, "partnerLink endpointReference", "literal")
	} else {
		variants = append(variants, "partnerLink")
	}
	return !slices.Contains(variants, strings.Join(s.features(spec), " "))
}

func (s *subject) wellFormedSpecs() []spec {
	return filter(s.specs, func(spec spec) bool { return !s.malformed(spec) })
}

func specVariants(s *subject, r *reporter) {
	for _, spec := range filter(s.specs, s.malformed) {
		forms := "variable with part and query, variable with property, partnerLink, or an expression"
		if spec.from {
			forms = "variable with part and query, variable with property, partnerLink with endpointReference, an expression, or a literal"
		}
		r.Report(at(spec.Node), "no variant of <%s> consists of %s; use %s", spec.XML.Tag, strings.Join(s.features(spec), " and "), forms)
	}
}

func partOnlyOfMessage(s *subject, r *reporter) {
	const problem = "the variable %q has the %s, which has no parts; remove the part %q"
	partless := func(v *bpel.Variable) bool { return v != nil && kinds(v.Type) == 1 && v.Type.Message.Local == "" }
	for _, spec := range s.wellFormedSpecs() {
		if spec.Part != "" && partless(spec.Variable) {
			r.Report(at(spec.Node), problem, spec.Variable.Name, describe(spec.Variable.Type), spec.Part)
		}
	}
	for _, x := range s.expressions {
		for _, ref := range x.variableReferences() {
			if v := x.Variable(ref.name); ref.part != "" && partless(v) {
				r.Report(x.Position, problem, v.Name, describe(v.Type), ref.part)
			}
		}
	}
}

// copiedRoleExists checks the from-specs or to-specs that copy one role of a partner link.
func copiedRoleExists(from bool, role string) check {
	return func(s *subject, r *reporter) {
		for _, spec := range s.wellFormedSpecs() {
			l := spec.PartnerLink
			if l != nil && !roleless(l) && spec.from == from && spec.MyRole == (role == "myRole") && !has(l.Node, role) {
				r.Report(at(spec.Node), "the partner link %q has no %s to copy; add the role or use another link", l.Name, role)
			}
		}
	}
}

func targetStartsWithVariable(s *subject, r *reporter) {
	for _, x := range s.expressions {
		if x.Use == bpel.UseTo && !strings.HasPrefix(strings.TrimSpace(x.Text), "$") {
			r.Report(x.Position, "the expression in <to> does not say which variable it changes; begin it with one, as in $order.part/item")
		}
	}
}

func singleLiteral(s *subject, r *reporter) {
	for _, spec := range s.specs {
		if spec.Literal == nil {
			continue
		}
		n := len(spec.Literal.ChildElements())
		if n > 1 || n == 1 && strings.TrimSpace(xmltree.Text(spec.Literal)) != "" {
			r.Report(s.Document.Position(spec.Literal), "a literal is one element or text, but this has more; wrap it in one element")
		}
	}
}

// A shape is what a spec is known to select.
type shape int

const (
	unknownShape shape = iota
	messageShape
	elementShape
	textShape
	// partShape is any value that is no whole message.
	partShape
)

// selected returns the shape of what a spec selects, with the name of the message or element if that is known.
func (s *subject) selected(sp spec) (shape, xml.Name) {
	if sp.Form == bpel.FormOpaque || s.malformed(sp) || has(sp.Node, "header") { // ODE selects a SOAP header so.
		return unknownShape, xml.Name{}
	}
	switch sp.Form {
	case bpel.FormVariable:
		return s.selectedVariable(sp)
	case bpel.FormLiteral:
		if children := sp.Literal.ChildElements(); len(children) > 0 {
			return elementShape, xmltree.Name(children[0])
		}
		return textShape, xml.Name{}
	case bpel.FormProperty, bpel.FormPartnerLink:
		return partShape, xml.Name{}
	case bpel.FormExpression:
		if value, constant := constantValue(sp.Expression); constant && value != nil {
			return textShape, xml.Name{}
		}
	}
	return unknownShape, xml.Name{}
}

func (s *subject) selectedVariable(sp spec) (shape, xml.Name) {
	var t wsdl.Type
	switch v := sp.Variable; {
	case !s.typed(v):
		return unknownShape, xml.Name{}
	case sp.Query != nil:
	case sp.Part == "":
		t = v.Type
	case v.Message != nil && v.Message.Part(sp.Part) != nil:
		t = v.Message.Part(sp.Part).Type
	}
	switch definition := s.schemas.Type(t.Schema); {
	case t.Message.Local != "":
		return messageShape, t.Message
	case t.Element.Local != "":
		return elementShape, t.Element
	case definition != nil && definition.Simple:
		return textShape, xml.Name{}
	}
	return partShape, xml.Name{}
}

// A typedCopy is a copy with what its two sides select.
type typedCopy struct {
	*bpel.Copy
	from, to         shape
	fromName, toName xml.Name
}

func (s *subject) typedCopies() []typedCopy {
	var all []typedCopy
	for _, c := range copiesOf(s.Process) {
		t := typedCopy{Copy: c}
		t.from, t.fromName = s.selected(spec{c.From, true})
		t.to, t.toName = s.selected(spec{c.To, false})
		all = append(all, t)
	}
	return all
}

func keepsNameOfElements(s *subject, r *reporter) {
	other := func(s shape) bool { return s == textShape || s == messageShape }
	for _, c := range s.typedCopies() {
		if has(c.Node, "keepSrcElementName") && (other(c.from) || other(c.to)) {
			r.Report(at(c.Node), "this copy is not from an element to an element; remove keepSrcElementName")
		}
	}
}

func compatibleCopies(s *subject, r *reporter) {
	for _, c := range s.typedCopies() {
		switch {
		case c.from == unknownShape || c.to == unknownShape:
		case c.from == messageShape && c.to == messageShape && c.fromName != c.toName:
			from, to := contrast(wsdl.Type{Message: c.fromName}, wsdl.Type{Message: c.toName})
			r.Report(at(c.Node), "copying the %s to the %s raises mismatchedAssignmentFailure; copy part by part", from, to)
		case (c.from == messageShape) != (c.to == messageShape):
			r.Report(at(c.Node), "only one side of this copy is a whole message, which raises mismatchedAssignmentFailure; name a part")
		}
	}
}

func keptNameSubstitutes(s *subject, r *reporter) {
	for _, c := range s.typedCopies() {
		if c.KeepSrcElementName && c.from == elementShape && c.to == elementShape && c.fromName != c.toName &&
			s.imports.exhaustive && s.schemas.Lookup(xsd.KindElement, c.toName) != nil && !s.schemas.Substitutes(c.fromName, c.toName) {
			r.Report(at(c.Node), "the element %s cannot stand for %s, which raises mismatchedAssignmentFailure; remove keepSrcElementName", c.fromName.Local, c.toName.Local)
		}
	}
}

// constantValue evaluates an expression that needs no variable, context or extension.
func constantValue(x *bpel.Expression) (xpath.Value, bool) {
	parsed, err := x.Parse()
	if parsed == nil || err != nil {
		return nil, false
	}
	value, err := parsed.Eval(&xpath.Env{})
	return value, err == nil
}
