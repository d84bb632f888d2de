package ltl

import (
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
)

// parseContest reads a property set of the Model Checking Contest, with the
// further comparisons that TAPAAL writes.
func parseContest(path string, data []byte) ([]*Formula, error) {
	doc, err := xmltree.Parse(path, data)
	if err != nil {
		return nil, err
	}
	if doc.Root.Tag != "property-set" {
		return nil, doc.Errorf(doc.Root, "expected formulas in a <property-set>, found <%s>", doc.Root.Tag)
	}
	var formulas []*Formula
	for property := range doc.Root.ChildElementsSeq() {
		f, err := readProperty(doc, property)
		if err != nil {
			return nil, err
		}
		formulas = append(formulas, f)
	}
	if len(formulas) == 0 {
		return nil, doc.Errorf(doc.Root, "there is no formula")
	}
	return formulas, nil
}

func readProperty(doc *xmltree.Document, property *etree.Element) (*Formula, error) {
	space := xmltree.Name(property).Space
	id, formulas := xmltree.Child(property, space, "id"), xmltree.Children(property, space, "formula")
	if property.Tag != "property" || id == nil || len(formulas) != 1 || len(formulas[0].ChildElements()) != 1 {
		return nil, doc.Errorf(property, "expected a <property> with an <id> and one formula inside <formula>")
	}
	for part := range property.ChildElementsSeq() {
		if part != id && part != formulas[0] && !slices.Contains([]string{"description", "tags", "expected-result"}, part.Tag) {
			return nil, doc.Errorf(part, "<%s> is not understood in this place of a <property>", part.FullTag())
		}
	}
	if err := refuseExtras(doc, formulas[0]); err != nil {
		return nil, err
	}
	f := &Formula{name: xmltree.Collapse(xmltree.Text(id))}
	root := formulas[0].ChildElements()[0]
	r := contestReader{doc: doc}
	if root.Tag == "place-bound" {
		f.tree = newNode(Max, doc.Position(root), r.names(root, Sum, Place, "place"))
	} else {
		f.tree = r.formula(root)
	}
	if r.err != nil {
		return nil, r.err
	}
	if f.tree.depth > MaxDepth {
		return nil, doc.Errorf(root, "the formula nests deeper than the limit of %d", MaxDepth)
	}
	// A formula such as AX p is in both logics, and only its id tells which is meant.
	if f.tree.Kind != All || r.quantifiers > 1 || strings.Contains(f.name, "CTL") {
		f.tree = stopAtDeadlock(f.tree)
	}
	return f, nil
}

// refuseExtras finds what the reader would pass over: attributes, text between
// operands, and elements inside a name or number.
func refuseExtras(doc *xmltree.Document, e *etree.Element) error {
	for _, a := range e.Attr {
		if a.Space != "xmlns" && a.FullKey() != "xmlns" {
			return doc.Errorf(e, "the attribute %s of <%s> is not understood", a.FullKey(), e.Tag)
		}
	}
	isLeaf := e.Tag == "place" || e.Tag == "transition" || e.Tag == "integer-constant"
	if text := xmltree.Collapse(xmltree.Text(e)); text != "" && !isLeaf {
		return doc.Errorf(e, "the text %q in <%s> is not understood", Abbreviate(text), e.Tag)
	}
	for child := range e.ChildElementsSeq() {
		if isLeaf {
			return doc.Errorf(child, "<%s> in <%s> is not understood", child.Tag, e.Tag)
		}
		if err := refuseExtras(doc, child); err != nil {
			return err
		}
	}
	return nil
}

// stopAtDeadlock applies the contest's convention for CTL, by which a dead
// marking has no successor: EX is false there and AX is true.
func stopAtDeadlock(n *Node) *Node {
	for i, operand := range n.Operands {
		n.Operands[i] = stopAtDeadlock(operand)
	}
	if n.Kind != All && n.Kind != Exists || n.Operands[0].Kind != Next {
		return n
	}
	dead := newNode(Deadlock, n.Position)
	if n.Kind == All {
		return newNode(Or, n.Position, dead, n)
	}
	return newNode(And, n.Position, newNode(Not, n.Position, dead), n)
}

type contestReader struct {
	doc         *xmltree.Document
	quantifiers int
	err         error // the first
}

func (r *contestReader) fail(e *etree.Element, format string, args ...any) *Node {
	if r.err == nil {
		r.err = r.doc.Errorf(e, format, args...)
	}
	return &Node{}
}

// several is the arity of operators that take one operand or more.
const several = -1

func (r *contestReader) apply(e *etree.Element, kind Kind, arity int, read func(*etree.Element) *Node) *Node {
	n := newNode(kind, r.doc.Position(e))
	for child := range e.ChildElementsSeq() {
		n.add(read(child))
	}
	switch found := len(n.Operands); {
	case arity == several && found == 0:
		return r.fail(e, "<%s> is empty", e.Tag)
	case arity != several && found != arity:
		return r.fail(e, "<%s> has %d operands and needs %d", e.Tag, found, arity)
	}
	return n
}

func (r *contestReader) formula(e *etree.Element) *Node {
	switch e.Tag {
	case "is-fireable":
		return r.names(e, Or, Fireable, "transition")
	case "until":
		return r.until(e)
	case "all-paths", "exists-path":
		r.quantifiers++
	}
	if kind, ok := comparisonElement(e.Tag); ok {
		return r.apply(e, kind, 2, r.term)
	}
	if kind, arity, ok := operatorElement(e.Tag); ok {
		return r.apply(e, kind, arity, r.formula)
	}
	return r.fail(e, "expected a formula, found <%s>", e.Tag)
}

func comparisonElement(tag string) (Kind, bool) {
	i := slices.Index([]string{"integer-lt", "integer-le", "integer-eq", "integer-ne", "integer-ge", "integer-gt"}, tag)
	return Less + Kind(i), i >= 0
}

func operatorElement(tag string) (_ Kind, arity int, ok bool) {
	for _, o := range [...]struct {
		tag   string
		kind  Kind
		arity int
	}{
		{"true", True, 0}, {"false", False, 0}, {"deadlock", Deadlock, 0},
		{"negation", Not, 1}, {"conjunction", And, several}, {"disjunction", Or, several},
		{"all-paths", All, 1}, {"exists-path", Exists, 1},
		{"next", Next, 1}, {"finally", Finally, 1}, {"globally", Globally, 1},
	} {
		if o.tag == tag {
			return o.kind, o.arity, true
		}
	}
	return 0, 0, false
}

func (r *contestReader) until(e *etree.Element) *Node {
	n, space := newNode(Until, r.doc.Position(e)), xmltree.Name(e).Space
	for _, tag := range []string{"before", "reach"} {
		side := xmltree.Child(e, space, tag)
		if side == nil || len(side.ChildElements()) != 1 || len(e.ChildElements()) != 2 {
			return r.fail(e, "<until> needs <before> and <reach>, with one formula in each")
		}
		n.add(r.formula(side.ChildElements()[0]))
	}
	return n
}

func (r *contestReader) term(e *etree.Element) *Node {
	switch e.Tag {
	case "integer-constant":
		n, err := number(r.doc.Position(e), xmltree.Collapse(xmltree.Text(e)))
		if err != nil {
			return r.fail(e, "%s", err.Message)
		}
		return n
	case "tokens-count":
		return r.names(e, Sum, Place, "place")
	case "integer-sum":
		return r.apply(e, Sum, several, r.term)
	case "integer-product":
		return r.apply(e, Product, 2, r.term)
	case "integer-difference":
		n := r.apply(e, Sum, 2, r.term)
		if len(n.Operands) == 2 {
			n.Operands[1] = newNode(Minus, n.Position, n.Operands[1])
		}
		return n
	}
	return r.fail(e, "expected a number, found <%s>", e.Tag)
}

// names joins the places or transitions that e lists.
func (r *contestReader) names(e *etree.Element, join, kind Kind, tag string) *Node {
	return r.apply(e, join, several, func(child *etree.Element) *Node {
		if child.Tag != tag {
			return r.fail(child, "expected <%s>, found <%s>", tag, child.Tag)
		}
		return &Node{Kind: kind, Position: r.doc.Position(child), Name: xmltree.Collapse(xmltree.Text(child))}
	})
}
