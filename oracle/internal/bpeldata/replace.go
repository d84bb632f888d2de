package bpeldata

import (
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/internal/xml/xpath"
	"github.com/petrel/petrel/internal/xml/xsd"
	"github.com/petrel/petrel/oracle/wire"
)

// replace applies the replacement logic of section 8.4.2 to a target within root,
// which is an editable value of l, and returns the new root. A source that is a
// node-set has one node.
func (p *program) replace(l location, root *etree.Element, target xpath.Node, source xpath.Value, keepName bool) (*etree.Element, error) {
	from := elementOf(source)
	toElement := target.Kind == xpath.ElementNode && (target.Element != root || l.simple == notSimple)
	if from == nil || !toElement {
		if keepName {
			return nil, mismatch("keepSrcElementName needs an element on both sides")
		}
		return root, replaceContent(target, source)
	}
	name := target.Name()
	if keepName && (target.Element != root || l.kind.Element.Local != "") {
		name = xmltree.Name(from)
	}
	if target.Element == root && l.kind.Element.Local != "" && keepName && !p.schemas.Substitutes(name, l.kind.Element) {
		return nil, mismatch("<%s> cannot stand for <%s> in %s", name.Local, l.kind.Element.Local, l.label)
	}
	replacement := wire.Renamed(from, name)
	if parent := target.Element.Parent(); parent != nil {
		at := target.Element.Index()
		parent.RemoveChildAt(at)
		parent.InsertChildAt(at, replacement)
		replacement = root
	}
	return replacement, nil
}

// elementOf returns the element that a source is, or nil. A document stands for its element.
func elementOf(source xpath.Value) *etree.Element {
	nodes, _ := source.(xpath.NodeSet)
	if len(nodes) != 1 {
		return nil
	}
	if nodes[0].Kind == xpath.RootNode {
		for child := range nodes[0].Along(xpath.Child) {
			if child.Kind == xpath.ElementNode {
				return child.Element
			}
		}
	}
	if nodes[0].Kind == xpath.ElementNode {
		return nodes[0].Element
	}
	return nil
}

func replaceContent(target xpath.Node, source xpath.Value) error {
	isNil := func(e *etree.Element) func(etree.Attr) bool {
		return func(a etree.Attr) bool {
			if a.Key != "nil" || a.Space == "" {
				return false
			}
			uri, _ := xmltree.Namespace(e, a.Space)
			return uri == xsd.InstanceNamespace && slices.Contains([]string{"true", "1"}, strings.TrimSpace(a.Value))
		}
	}
	if from := elementOf(source); from != nil && slices.ContainsFunc(from.Attr, isNil(from)) {
		return standardFault("selectionFailure", "the source <%s> is nil", from.Tag)
	}
	text := source.String()
	if target.Kind == xpath.AttributeNode {
		text = xsd.ReplaceSpace(text)
	}
	if err := target.SetText(text); err != nil {
		return standardFault("selectionFailure", "%v", err)
	}
	if e := target.Element; target.Kind == xpath.ElementNode {
		if k := slices.IndexFunc(e.Attr, isNil(e)); k >= 0 {
			e.Attr = slices.Delete(e.Attr, k, k+1)
		}
	}
	return nil
}

// valueOf returns what copying a source onto the whole of l gives if l has no value.
func (p *program) valueOf(l location, source xpath.Value) (*etree.Element, error) {
	root := wire.NewElement(l.name)
	return p.replace(l, root, xpath.NodeOf(root), source, false)
}
