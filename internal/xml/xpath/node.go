package xpath

import (
	"cmp"
	"encoding/xml"
	"maps"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/xml/xmltree"
)

// Kind is the type of a node. The zero Kind stands for no node.
type Kind uint8

// The kinds. Those that share an Element come in document order.
const (
	RootNode Kind = iota + 1
	ElementNode
	NamespaceNode
	AttributeNode
	TextNode
	CommentNode
	ProcessingInstructionNode
)

// A Node points into an etree, and is equal to every other Node that points to
// the same place. An element without a parent counts as the only child of a root.
type Node struct {
	Kind Kind
	// Element is the element itself, or else the element that holds the node.
	// For a root it is the top of the tree.
	Element *etree.Element
	// Index is the place in Element.Attr of an attribute, and in Element.Child
	// of a comment, a processing instruction or the first piece of a text.
	Index int
}

// NodeOf returns the node of e: the root if e is that of an [etree.Document].
func NodeOf(e *etree.Element) Node {
	if e.Tag == "" {
		return Node{Kind: RootNode, Element: e}
	}
	return Node{Kind: ElementNode, Element: e}
}

// Root returns the root of the tree that holds n.
func (n Node) Root() Node {
	top := n.Element
	for top.Parent() != nil {
		top = top.Parent()
	}
	return Node{Kind: RootNode, Element: top}
}

// Parent returns the parent of n; only a root has none.
func (n Node) Parent() (Node, bool) {
	switch {
	case n.Kind == RootNode:
		return Node{}, false
	case n.Kind != ElementNode:
		return NodeOf(n.Element), true
	case n.Element.Parent() == nil:
		return n.Root(), true
	}
	return NodeOf(n.Element.Parent()), true
}

// QName returns the name of n as it is written, if it has one.
func (n Node) QName() QName {
	switch n.Kind {
	case ElementNode:
		return QName{n.Element.Space, n.Element.Tag}
	case AttributeNode:
		a := &n.Element.Attr[n.Index]
		return QName{a.Space, a.Key}
	case NamespaceNode:
		return QName{Local: prefixesInScope(n.Element)[n.Index]}
	case ProcessingInstructionNode:
		return QName{Local: n.Element.Child[n.Index].(*etree.ProcInst).Target}
	}
	return QName{}
}

// Name returns the expanded name of n, if it has one.
func (n Node) Name() xml.Name {
	written := n.QName()
	name := xml.Name{Local: written.Local}
	if n.Kind == ElementNode || written.Prefix != "" {
		name.Space, _ = xmltree.Namespace(n.Element, written.Prefix)
	}
	return name
}

func prefixesInScope(e *etree.Element) []string {
	scope := xmltree.Namespaces(e)
	scope["xml"] = xmltree.XMLNamespace
	if scope[""] == "" {
		delete(scope, "")
	}
	return slices.Sorted(maps.Keys(scope))
}

// String returns the string-value of n.
func (n Node) String() string {
	switch n.Kind {
	case AttributeNode:
		return n.Element.Attr[n.Index].Value
	case NamespaceNode:
		uri, _ := xmltree.Namespace(n.Element, n.QName().Local)
		return uri
	case CommentNode:
		return n.Element.Child[n.Index].(*etree.Comment).Data
	case ProcessingInstructionNode:
		return n.Element.Child[n.Index].(*etree.ProcInst).Inst
	case TextNode:
		return textOf(n.Element.Child[n.Index:n.textEnd()])
	}
	return textOf(n.Element.Child)
}

func textOf(tokens []etree.Token) string {
	if len(tokens) == 1 {
		if data, ok := tokens[0].(*etree.CharData); ok {
			return data.Data
		}
	}
	var text strings.Builder
	writeText(&text, tokens)
	return text.String()
}

func writeText(text *strings.Builder, tokens []etree.Token) {
	for _, t := range tokens {
		switch t := t.(type) {
		case *etree.CharData:
			text.WriteString(t.Data)
		case *etree.Element:
			writeText(text, t.Child)
		}
	}
}

// textEnd returns the index after the adjacent pieces that make up a text node.
func (n Node) textEnd() int {
	end := n.Index
	for end < len(n.Element.Child) && isText(n.Element.Child[end]) {
		end++
	}
	return end
}

func isText(t etree.Token) bool {
	_, ok := t.(*etree.CharData)
	return ok
}

// childAt returns the node that begins at e.Child[i], if one does.
func childAt(e *etree.Element, i int) (Node, bool) {
	switch t := e.Child[i].(type) {
	case *etree.Element:
		return NodeOf(t), true
	case *etree.CharData:
		n := Node{TextNode, e, i}
		return n, (i == 0 || !isText(e.Child[i-1])) && (t.Data != "" || n.String() != "")
	case *etree.Comment:
		return Node{CommentNode, e, i}, true
	case *etree.ProcInst:
		return Node{ProcessingInstructionNode, e, i}, t.Target != "xml"
	}
	return Node{}, false
}

// SetText replaces, in the tree, the value of an attribute or text node, or
// all children of an element.
func (n Node) SetText(text string) error {
	e, from, to := n.Element, n.Index, 0
	switch n.Kind {
	case AttributeNode:
		e.Attr[n.Index].Value = text
		return nil
	case ElementNode:
		to = len(e.Child)
	case TextNode:
		to = n.textEnd()
	default:
		return dataerr.Dynamicf("only an element, an attribute or a text node can be given a value")
	}
	for i := to - 1; i >= from; i-- {
		e.RemoveChildAt(i)
	}
	if text != "" {
		e.InsertChildAt(from, etree.NewText(text))
	}
	return nil
}

// place returns numbers whose lexical order is the document order within a tree.
func (n Node) place() []int {
	var place []int
	switch n.Kind {
	case RootNode:
		return nil
	case NamespaceNode, AttributeNode:
		place = []int{n.Index, int(n.Kind) - int(TextNode)} // negative: before every child
	case TextNode, CommentNode, ProcessingInstructionNode:
		place = []int{n.Index}
	}
	for e := n.Element; e != nil; e = e.Parent() {
		place = append(place, e.Index())
	}
	slices.Reverse(place)
	return place
}

// inDocumentOrder sorts nodes in place and drops duplicates. Trees come in the
// order in which the evaluation first sorted them, so that it is repeatable.
func (ev *evaluator) inDocumentOrder(nodes NodeSet) NodeSet {
	if len(nodes) < 2 {
		return nodes
	}
	type keyed struct {
		node  Node
		tree  int
		place []int
	}
	keys := make([]keyed, 0, len(nodes))
	seen := make(map[Node]bool, len(nodes))
	for _, n := range nodes {
		if seen[n] {
			continue
		}
		seen[n] = true
		top := n.Root().Element
		if !slices.Contains(ev.trees, top) {
			ev.trees = append(ev.trees, top)
		}
		keys = append(keys, keyed{n, slices.Index(ev.trees, top), n.place()})
	}
	slices.SortFunc(keys, func(a, b keyed) int {
		return cmp.Or(cmp.Compare(a.tree, b.tree), slices.Compare(a.place, b.place))
	})
	for i, k := range keys {
		nodes[i] = k.node
	}
	return nodes[:len(keys)]
}
