package values

import (
	"encoding/xml"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/internal/xml/xpath"
	"github.com/petrel/petrel/internal/xml/xsd"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/classes"
	"github.com/petrel/petrel/translate/wsdl"
)

// Count is the last step of a location that holds how many elements the steps before it name.
const Count = "count()"

// Steps returns the way from the variable of l down to l: the part if the variable is
// a message, then the local names of elements, and perhaps "@attribute" or [Count].
// The element that is the value of the part or variable itself has no step.
func Steps(l classes.Location) []string {
	return strings.Split(strings.ReplaceAll(l.Path, homonym, ""), "/")[1:]
}

// homonym marks the second and each further namespace in which a local name is met.
const homonym = "'"

// A context is what the names in an expression refer to.
type context struct {
	variable func(name string) *bpel.Variable
	// prefixes is the element that binds them.
	prefixes *etree.Element
	language bpel.Language
	// loose lets a name without a prefix stand for the one that the schema has.
	loose bool
}

func contextOf(e *bpel.Expression) context {
	return context{variable: e.Variable, prefixes: e.XML, language: e.Language}
}

// A kind is the type that a value has in XPath (WS-BPEL 2.0, section 8.2.2).
type kind uint8

const (
	unknownKind kind = iota
	nodeKind
	stringKind
	numberKind
	booleanKind
)

// A selection is what a path selects in a variable.
type selection struct {
	variable *bpel.Variable
	// base is the path of the part, and path that of the selection.
	base, path string
	// holder is the local name of the element that is the value of the part, if that is known.
	holder string
	typ    *xsd.Type
	kind   kind
	// optional nodes may be absent, and of those that repeat there may be several.
	optional, repeats bool
	// text selects the text node, which an empty element does not have.
	text bool
	// inexact selections lie somewhere at or below path.
	inexact bool
	// void selections ask for a child of an element whose type is simple.
	void bool
}

// single reports whether s has at most one value, which is that of its location.
func (s selection) single() bool { return !s.inexact && !s.repeats }

func (s selection) primitive() string {
	if s.typ == nil {
		return ""
	}
	return s.typ.Primitive()
}

func (s selection) numeric() bool {
	return slices.Contains([]string{"decimal", "float", "double"}, s.primitive())
}

func isMessage(v *bpel.Variable) bool { return v.Type.Message.Local != "" || v.Type == wsdl.Type{} }

func (p *process) schemas() *xsd.Set {
	if p.schemaSet == nil {
		p.schemaSet = p.source.Definitions.SchemaSet()
	}
	return p.schemaSet
}

func derives(t *xsd.Type, builtin string) bool {
	return t.DerivesFrom(xml.Name{Space: xsd.Namespace, Local: builtin})
}

// root selects a variable or, unless that is empty, a part.
func (p *process) root(v *bpel.Variable, part string) selection {
	s, declared := selection{variable: v}, v.Type
	if part != "" && !isMessage(v) {
		return selection{variable: v, inexact: true}
	}
	if part != "" {
		if s.base, s.path, declared = "/"+part, "/"+part, (wsdl.Type{}); v.Message != nil && v.Message.Part(part) != nil {
			declared = v.Message.Part(part).Type
		}
	}
	switch {
	case declared.Element.Local != "":
		s.holder, s.typ, s.kind = declared.Element.Local, p.schemas().ElementType(declared.Element), nodeKind
	case declared.Schema.Local != "":
		if s.holder, s.typ = part, p.schemas().Type(declared.Schema); part == "" {
			s.holder = v.Name
		}
		switch {
		case s.typ == nil:
		case !s.typ.Simple:
			s.kind = nodeKind
		case derives(s.typ, "boolean"):
			s.kind = booleanKind
		case derives(s.typ, "float") || derives(s.typ, "int") || derives(s.typ, "unsignedInt"):
			s.kind = numberKind
		default:
			s.kind = stringKind
		}
	}
	return s
}

// spell returns the step of a path for a name.
func (p *process) spell(name xml.Name, attribute bool) string {
	if attribute {
		name.Local = "@" + name.Local
	}
	i := slices.Index(p.spaces[name.Local], name.Space)
	if i < 0 {
		i, p.spaces[name.Local] = len(p.spaces[name.Local]), append(p.spaces[name.Local], name.Space)
	}
	return "/" + name.Local + strings.Repeat(homonym, i)
}

// follow takes the steps of a path.
func (p *process) follow(s selection, steps []xpath.Step, c context) selection {
	for _, step := range steps {
		plain := len(step.Predicates) == 0
		switch {
		case step.Axis == xpath.Self && step.Test == xpath.AnyNodeTest && plain:
			continue
		case step.Axis > xpath.DescendantOrSelf: // it may lead anywhere in the part
			s.path, s.inexact = s.base, true
		case !s.single() || s.text:
			s.inexact = true
		case step.Axis == xpath.Child && step.Test == xpath.TextTest && plain:
			s.text = true
		case step.Axis > xpath.Attribute || step.Test != xpath.NameTest || step.Name.Local == "*":
			s.inexact = true
		default:
			s = p.member(s, step, c)
		}
		s.kind = nodeKind
	}
	return s
}

func (p *process) member(s selection, step xpath.Step, c context) selection {
	name, attribute := xml.Name{Local: step.Name.Local}, step.Axis == xpath.Attribute
	if step.Name.Prefix != "" {
		name.Space, _ = xmltree.Namespace(c.prefixes, step.Name.Prefix)
	}
	m, declared := xsd.Member{Min: 1, Max: 1}, false
	if !s.typ.Untyped() {
		if m, declared = p.schemas().Member(s.typ, name.Local, attribute); declared && c.loose && step.Name.Prefix == "" {
			name = m.Name
		}
		if m.Name != name { // a wildcard, a derived type or a lenient engine may still find it
			m.Min = 0
		}
	}
	s.void = s.void || !attribute && s.kind == nodeKind && s.path == s.base && !s.typ.Untyped() && s.typ.Simple && name.Local != s.holder
	s.path, s.typ = s.path+p.spell(name, attribute), m.Type
	s.optional, s.repeats = s.optional || m.Min == 0 || !p.assumes(validMessages), m.Max > 1
	first := len(step.Predicates) == 1 && step.Predicates[0] == xpath.Term(xpath.Literal{Value: xpath.Number(1)})
	s.inexact = len(step.Predicates) > 0 && !(first && declared && !s.repeats)
	return s
}

// query applies one to the root of a variable or part. An absolute path may begin with
// the element that is the value or, as in BPEL4WS 1.1 for a schema type, below it.
func (p *process) query(s selection, syntax *xpath.Expr, c context) selection {
	var path *xpath.Path
	if syntax != nil {
		path, _ = syntax.Root.(*xpath.Path)
	}
	if path == nil || path.Start != nil {
		s.inexact = true
		return s
	}
	steps := path.Steps
	if s.kind = nodeKind; !path.Absolute || len(steps) == 0 || steps[0].Axis != xpath.Child {
		return p.follow(s, steps, c)
	}
	if s.holder == "" {
		// Without the WSDL, the first name that is met is taken for that of the value.
		key := slot{&s.variable.Declaration, s.base}
		if p.holders[key] == "" {
			p.holders[key] = steps[0].Name.Local
		}
		s.holder, s.inexact = p.holders[key], s.inexact || p.holders[key] != steps[0].Name.Local
	}
	if steps[0].Name.Local == s.holder {
		steps, s.inexact = steps[1:], s.inexact || len(steps[0].Predicates) > 0
	}
	return p.follow(s, steps, c)
}

func (p *process) queryText(s selection, text string, c context) selection {
	if strings.TrimSpace(text) == "" {
		return s
	}
	syntax, _ := xpath.Parse(text) // without it the selection is inexact
	return p.query(s, syntax, c)
}

func (p *process) property(v *bpel.Variable, name xml.Name) selection {
	alias := p.source.Definitions.Alias(name, v.Type)
	if alias == nil {
		return selection{variable: v, inexact: true}
	}
	s := p.root(v, alias.Part)
	if s.kind != nodeKind {
		s.kind = unknownKind // engines give a node or the value
	}
	if alias.Query != nil {
		s = p.queryText(s, alias.Query.Text, context{prefixes: alias.Query.XML})
	}
	return s
}

// literals returns the arguments of a call as far as they are literals.
func literals(call *xpath.Call) (texts []string) {
	for _, argument := range call.Args {
		literal, ok := argument.(xpath.Literal)
		if !ok {
			break
		}
		texts = append(texts, literal.Value.String())
	}
	return texts
}

// head returns the variable and the part that a term names, if it is a reference or an access function.
func (p *process) head(term xpath.Term, c context) (v *bpel.Variable, part string) {
	switch term := term.(type) {
	case *xpath.Variable:
		if term.Name.Prefix != "" {
			return nil, ""
		}
		if v := c.variable(term.Name.Local); v != nil { // names with dots are invalid but occur
			return v, ""
		}
		name, part, _ := strings.Cut(term.Name.Local, ".")
		return c.variable(name), part
	case *xpath.Path: // the draft of 2004 writes $message/part
		if start, ok := term.Start.(*xpath.Variable); ok && len(term.Steps) > 0 {
			if v, part := p.head(start, c); v != nil && part == "" && v.Message != nil && v.Message.Part(term.Steps[0].Name.Local) != nil {
				return v, term.Steps[0].Name.Local
			}
		}
	case *xpath.Call:
		args := literals(term)
		if term.IsCore() || len(args) == 0 || c.variable(args[0]) == nil {
			return nil, ""
		}
		switch v := c.variable(args[0]); term.Name.Local {
		case "getVariableData", "countNodes":
			if isMessage(v) && len(args) > 1 && xpath.IsNCName(args[1]) {
				return v, args[1]
			}
			if v.Message != nil && len(v.Message.Parts) == 1 {
				return v, v.Message.Parts[0].Name
			}
			return v, ""
		case "getVariableProperty":
			name, _ := xmltree.QName(c.prefixes, args[len(args)-1])
			return v, p.aliasedPart(v, name)
		}
	}
	return nil, ""
}

func (p *process) aliasedPart(v *bpel.Variable, property xml.Name) string {
	if alias := p.source.Definitions.Alias(property, v.Type); alias != nil {
		return alias.Part
	}
	return ""
}

// selection returns what a term selects, if it is a path from a variable.
func (p *process) selection(term xpath.Term, c context) (s selection, ok bool) {
	v, part := p.head(term, c)
	switch term := term.(type) {
	case *xpath.Filter:
		s, ok = p.selection(term.Operand, c)
		s.inexact = s.inexact || len(term.Predicates) > 0
		return s, ok
	case *xpath.Path:
		if v == nil {
			s, ok = p.selection(term.Start, c)
			if ok && s.base == "" && isMessage(s.variable) {
				s.inexact = true
			}
			return p.follow(s, term.Steps, c), ok
		}
		s = p.root(v, part)
		s.inexact = len(term.Steps[0].Predicates) > 0
		if v.Message.Part(part).Type.Element.Local == "" {
			return p.follow(s, term.Steps[1:], c), true
		}
		return p.query(s, &xpath.Expr{Root: &xpath.Path{Absolute: true, Steps: term.Steps[1:]}}, c), true
	case *xpath.Call:
		if v == nil || term.Name.Local == "countNodes" {
			return s, false
		}
		return p.called(term, v, part, c), true
	}
	if v == nil {
		return s, false
	}
	return p.root(v, part), true
}

// called returns what an access function selects.
func (p *process) called(call *xpath.Call, v *bpel.Variable, part string, c context) selection {
	args, s := literals(call), p.root(v, part)
	last := args[len(args)-1]
	switch {
	case len(args) < len(call.Args):
		s.inexact = true
		if len(args) == 1 {
			s.base, s.path = "", ""
		}
	case call.Name.Local == "getVariableProperty":
		name, _ := xmltree.QName(c.prefixes, last)
		return p.property(v, name)
	case len(args) > 2 || len(args) == 2 && last != part:
		// The function faults unless it finds one node.
		s = p.queryText(s, last, c)
		s.optional = s.optional && call.Name.Local == "countNodes"
	case s.kind != nodeKind && part != "":
		s.kind = unknownKind // engines give a node or the value
	}
	return s
}

// spec returns what a from-spec or to-spec selects, if it names a variable.
func (p *process) spec(spec *bpel.Spec) (selection, bool) {
	switch spec.Form {
	case bpel.FormVariable:
		s := p.root(spec.Variable, spec.Part)
		if spec.Query != nil {
			s = p.query(s, syntaxOf(spec.Query), contextOf(spec.Query))
		}
		return s, true
	case bpel.FormProperty:
		return p.property(spec.Variable, spec.Property), true
	case bpel.FormExpression:
		if syntax := syntaxOf(spec.Expression); syntax != nil {
			return p.selection(syntax.Root, contextOf(spec.Expression))
		}
	}
	return selection{}, false
}

// syntaxOf returns nil for what is absent, malformed or not XPath.
func syntaxOf(e *bpel.Expression) *xpath.Expr {
	if syntax, err := e.Parse(); err == nil {
		return syntax
	}
	return nil
}

// typeAt returns the values that a message can bring to a location of v.
func (p *process) typeAt(v *bpel.Variable, path string) classes.Type {
	steps, part := Steps(classes.Location{Path: path}), ""
	if isMessage(v) && len(steps) > 0 {
		part, steps = steps[0], steps[1:]
	}
	m, optional := xsd.Member{Type: p.root(v, part).typ, Min: 1, Max: 1}, false
	for _, step := range steps {
		if step == Count {
			t := classes.Type{Numbers: classes.Integers, Min: new(big.Rat)}
			if !optional {
				t.Min.SetInt64(int64(m.Min))
			}
			if m.Max > 0 && m.Max < math.MaxInt32 {
				t.Max = big.NewRat(int64(m.Max), 1)
			}
			if p.narrows = p.narrows || t.Min.Sign() > 0 || t.Max != nil; p.relaxed {
				t.Min, t.Max = new(big.Rat), nil
			}
			return t
		}
		local, attribute := strings.CutPrefix(step, "@")
		outer := m.Type
		if m = (xsd.Member{}); !outer.Untyped() {
			m, _ = p.schemas().Member(outer, local, attribute)
		}
		optional = optional || m.Min == 0
	}
	if m.Type == nil {
		return classes.Type{}
	}
	t := domain(m.Type)
	tight := func(bound *big.Rat) bool {
		return bound != nil && new(big.Rat).Abs(bound).Cmp(big.NewRat(math.MaxInt32, 1)) < 0
	}
	listed := t.Enumeration != nil && m.Type.Primitive() != "boolean"
	// A branch for invalid input is not dead, although one for a misspelt value is.
	if p.narrows = p.narrows || listed || tight(t.Min) || tight(t.Max); p.relaxed {
		if t.Min, t.Max = nil, nil; listed {
			t.Enumeration = append(t.Enumeration, classes.Word("\x00"))
		}
	}
	if optional && t.Enumeration != nil {
		t.Enumeration = append(t.Enumeration, classes.Null)
	}
	return t
}

func domain(t *xsd.Type) (d classes.Type) {
	facets := t.Facets()
	for _, text := range facets.Enumeration {
		d.Enumeration = append(d.Enumeration, value(text))
	}
	// Classes know only inclusive bounds, so an exclusive one is moved by this much.
	step := big.NewRat(1, 1_000_000_000)
	switch t.Primitive() {
	case "boolean":
		return classes.Type{Enumeration: []classes.Value{value("true"), value("false")}}
	case "decimal", "float", "double":
		if d.Numbers = classes.Reals; derives(t, "integer") {
			d.Numbers, step = classes.Integers, big.NewRat(1, 1)
		}
	}
	if d.Min, d.Max = facets.Min, facets.Max; d.Min != nil && facets.AboveMin {
		d.Min = new(big.Rat).Add(d.Min, step)
	}
	if d.Max != nil && facets.BelowMax {
		d.Max = new(big.Rat).Sub(d.Max, step)
	}
	return d
}

// value returns a text as a value. One that is the usual spelling of a number is that number.
func value(text string) classes.Value {
	if n, ok := classes.Number(text); ok && n.Text == text {
		return n
	}
	return classes.Word(text)
}
