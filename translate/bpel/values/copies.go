package values

import (
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/compile"
	"github.com/petrel/petrel/translate/classes"
)

// copy returns what one operation of an activity does to the values that matter (WS-BPEL 2.0, section 8.4).
func (n *net) copy(a bpel.Activity, c *bpel.Copy, f *compile.Frame) (all []classes.Write) {
	v, part, _ := n.named(c.To)
	unknown := classes.Computed{Text: "what " + a.Base().Element.String() + " writes"}
	if v == nil {
		for _, v := range n.targets(a, c) {
			if n.relevant[v] {
				all = append(all, n.forget(f, v, unknown.Text))
			}
		}
		return all
	}
	if !n.relevant[v] {
		return nil
	}
	to, ok := n.spec(c.To)
	if !ok {
		to = n.root(v, part)
	}
	if !ok || c.Vendor.Local != "" || c.KeepSrcElementName && to.path != to.base { // they may change what lies beside
		to.path, to.inexact = to.base, true
	}
	target := classes.Location{Variable: n.value(f, v), Path: to.path}
	switch {
	case !to.single() || skippable(c) || n.source.UnknownOf(a.Base().Node) != nil && a != n.source.Scope:
	case c.From.Form == bpel.FormLiteral && (to.path != "" || !isMessage(v)):
		if children := c.From.Literal.ChildElements(); len(children) == 0 {
			return n.literal(nil, target, c.From.Literal, unknown)
		} else if len(children) == 1 && to.kind <= nodeKind && !to.text {
			return n.literal(nil, target, children[0], unknown)
		}
	case c.From.Form == bpel.FormExpression:
		return append(all, classes.Write{To: target, From: n.result(c.From.Expression, f)})
	default:
		if from, ok := n.spec(c.From); ok && from.single() && !n.external[from.variable] {
			return append(all, classes.Write{To: target, From: classes.Copy{From: classes.Location{Variable: n.value(f, from.variable), Path: from.path}}})
		}
	}
	return append(all, classes.Write{To: target, From: unknown})
}

// skippable reports whether a copy may do nothing. One that ignores missing data does
// so, on Apache ODE and Oracle's engine, also if its variable has no value.
func skippable(c *bpel.Copy) bool {
	return c.IgnoreMissingFromData || c.XML.SelectAttr("ignoreUninitializedFromVariable") != nil
}

// result returns the value of an expression.
func (n *net) result(x *bpel.Expression, f *compile.Frame) classes.Source {
	unknown, syntax := classes.Computed{Text: oneLine(x.Text)}, syntaxOf(x)
	if x.Opaque {
		unknown.Text = "a value that the process leaves open"
	}
	if syntax == nil {
		return unknown
	}
	e := n.evaluator(x, f)
	switch o := e.operand(syntax.Root); {
	case o.constant != nil:
		return value(o.constant.String())
	case isCondition(syntax.Root):
		return classes.Truth{Of: e.truth(syntax.Root)}
	case o.located() && !o.padded:
		return classes.Copy{From: e.location(o.selection), Add: o.add}
	}
	return unknown
}

// maxLiteral bounds the writes that stand for one literal. What lies beyond stays unknown.
const maxLiteral = 256

// literal appends the writes that give a location the content of an element.
func (n *net) literal(all []classes.Write, to classes.Location, e *etree.Element, unknown classes.Source) []classes.Write {
	children := e.ChildElements()
	if len(children) == 0 {
		// Engines differ in whether they trim.
		if text := xmltree.Text(e); strings.TrimSpace(text) == text || classes.Word(text).Rat() != nil {
			return append(all, classes.Write{To: to, From: value(strings.TrimSpace(text))})
		}
	}
	all = append(all, classes.Write{To: to, From: unknown})
	count := map[string]int{}
	for _, child := range children {
		count[child.Tag]++
	}
	for _, child := range children {
		if count[child.Tag] == 1 && len(all) < maxLiteral {
			all = n.literal(all, classes.Location{Variable: to.Variable, Path: to.Path + n.spell(xmltree.Name(child), false)}, child, unknown)
		}
	}
	return all
}
