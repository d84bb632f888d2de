package bpel

import (
	"cmp"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
)

// LanguageOf returns the language that a URI names. The empty one is the default, XPath 1.0.
func LanguageOf(uri string) Language {
	switch strings.TrimSuffix(uri, "/") {
	case "", "urn:oasis:names:tc:wsbpel:2.0:sublang:xpath1.0", "http://www.w3.org/TR/1999/REC-xpath-19991116", "http://www.w3.org/TR/xpath":
		return XPath1
	case "urn:oasis:names:tc:wsbpel:2.0:sublang:xpath2.0", "http://www.w3.org/TR/xpath20":
		return XPath2
	}
	return OtherLanguage
}

func (r *reader) expression(e *etree.Element, text string, use Use, env environment) *Expression {
	language := "expressionLanguage"
	if use == UseQuery {
		language = "queryLanguage"
	}
	x := &Expression{
		Text:        text,
		Use:         use,
		LanguageURI: cmp.Or(attr(e, language), attr(r.Document.Root, language)),
		Opaque:      yes(e, "opaque") || strings.TrimSpace(text) == OpaqueName,
		Position:    r.Document.Position(e),
		XML:         e,
		Activity:    env.parent,
		visible:     env.variables,
	}
	r.reflected[e] = true
	x.Language = LanguageOf(x.LanguageURI)
	r.Expressions = append(r.Expressions, x)
	return x
}

// optional reads the expression in a child of e or, as 1.1 has it, in an attribute.
func (r *reader) optional(e *etree.Element, name string, use Use, env environment) *Expression {
	if child := xmltree.Child(e, xmltree.Name(e).Space, name); child != nil {
		return r.expression(child, xmltree.Text(child), use, env)
	}
	if text, _ := xmltree.LookupAttr(e, name); strings.TrimSpace(text) != "" {
		return r.expression(e, text, use, env)
	}
	return nil
}

func (r *reader) required(e *etree.Element, name string, use Use, env environment) *Expression {
	x := r.optional(e, name, use, env)
	if x == nil {
		x = r.expression(e, "", use, env)
		x.Opaque = true
	}
	return x
}

func (r *reader) assign(e *etree.Element, env environment) Activity {
	a := &Assign{Validate: yes(e, "validate")}
	env = r.begin(a, e, env)
	for child := range e.ChildElementsSeq() {
		switch own := r.own(child); {
		case own && child.Tag == "copy":
			a.Copies = append(a.Copies, r.copy(child, env))
		case own && child.Tag == "extensionAssignOperation":
			for operation := range child.ChildElementsSeq() {
				if !r.own(operation) {
					a.Copies = append(a.Copies, r.vendorCopy(operation, env))
				}
			}
		case !own && !isAnnotation(child):
			a.Copies = append(a.Copies, r.vendorCopy(child, env))
		}
	}
	return a
}

func (r *reader) copy(e *etree.Element, env environment) *Copy {
	c := &Copy{Node: r.node(e, env), KeepSrcElementName: yes(e, "keepSrcElementName"), IgnoreMissingFromData: yes(e, "ignoreMissingFromData")}
	side := func(name string, use Use) *Spec {
		if child := xmltree.Child(e, xmltree.Name(e).Space, name); child != nil {
			return r.spec(child, use, env)
		}
		return &Spec{Node: c.Node}
	}
	c.From, c.To = side("from", UseFrom), side("to", UseTo)
	return c
}

func (r *reader) spec(e *etree.Element, use Use, env environment) *Spec {
	s := &Spec{Node: r.node(e, env), Variable: r.variable(e, attr(e, "variable"), env)}
	text := xmltree.Text(e)
	hasText := strings.TrimSpace(text) != ""
	expression, hasExpression := xmltree.LookupAttr(e, "expression")
	literal := xmltree.Child(e, xmltree.Name(e).Space, "literal")
	variants := []bool{s.Variable != nil, attr(e, "partnerLink") != "", hasExpression, literal != nil, hasText}
	if i := slices.Index(variants, true); slices.Contains(variants[i+1:], true) || attr(e, "property") != "" && attr(e, "part") != "" {
		r.unknown(e, e, "the mixture of variants in <"+e.Tag+">")
	}
	switch {
	case yes(e, "opaque") || attr(e, "variable") == OpaqueName:
	case s.Variable != nil && attr(e, "property") != "":
		s.Form, s.Property = FormProperty, qname(e, "property")
	case s.Variable != nil:
		s.Form, s.Part, s.Query = FormVariable, attr(e, "part"), r.optional(e, "query", UseQuery, env)
	case attr(e, "partnerLink") != "":
		s.Form, s.PartnerLink = FormPartnerLink, r.partnerLink(e, attr(e, "partnerLink"), env)
		s.MyRole = use == UseFrom && attr(e, "endpointReference") == "myRole"
	case hasExpression:
		s.Form, s.Expression = FormExpression, r.expression(e, expression, use, env)
	case use == UseFrom && literal != nil:
		s.Form, s.Literal = FormLiteral, literal
	case use == UseFrom && (r.Dialect == BPEL11 || !hasText && hasContent(e)):
		s.Form, s.Literal, r.literals[e] = FormLiteral, e, true
	case hasText:
		s.Form, s.Expression = FormExpression, r.expression(e, text, use, env)
	default:
		s.Form = FormEmpty
	}
	return s
}

func hasContent(e *etree.Element) bool {
	for child := range e.ChildElementsSeq() {
		if !isAnnotation(child) {
			return true
		}
	}
	return false
}
