package xpath

import "iter"

// Axis is one of the thirteen axes.
type Axis uint8

// The forward axes, then the reverse ones.
const (
	Child Axis = iota
	Attribute
	Namespace
	Self
	Descendant
	DescendantOrSelf
	Following
	FollowingSibling
	Parent
	Ancestor
	AncestorOrSelf
	Preceding
	PrecedingSibling
)

var axisNames = [...]string{
	"child", "attribute", "namespace", "self", "descendant", "descendant-or-self", "following", "following-sibling",
	"parent", "ancestor", "ancestor-or-self", "preceding", "preceding-sibling",
}

func (a Axis) String() string { return axisNames[a] }

func (a Axis) isReverse() bool { return a >= Parent }

func (a Axis) principalKind() Kind {
	switch a {
	case Attribute:
		return AttributeNode
	case Namespace:
		return NamespaceNode
	}
	return ElementNode
}

// Along yields the nodes on an axis of n, the nearest first.
func (n Node) Along(axis Axis) iter.Seq[Node] {
	return func(yield func(Node) bool) { n.along(axis, yield) }
}

// Like the walks below, along reports false once yield has.
func (n Node) along(axis Axis, yield func(Node) bool) bool {
	switch axis {
	case Child:
		return n.children(forward, yield)
	case Attribute:
		return n.attributes(yield)
	case Namespace:
		return n.namespaces(yield)
	case Self:
		return yield(n)
	case Descendant:
		return n.children(forward, func(c Node) bool { return c.subtree(forward, yield) })
	case DescendantOrSelf:
		return n.subtree(forward, yield)
	case Following:
		return n.following(yield)
	case FollowingSibling:
		return n.siblings(forward, yield)
	case Preceding:
		return n.beside(backward, yield)
	case PrecedingSibling:
		return n.siblings(backward, yield)
	case AncestorOrSelf:
		return yield(n) && n.along(Ancestor, yield)
	}
	parent, ok := n.Parent()
	return !ok || yield(parent) && (axis == Parent || parent.along(Ancestor, yield))
}

// A direction is what to add to an index.
type direction int

const (
	forward  direction = 1
	backward direction = -1
)

func (n Node) children(d direction, yield func(Node) bool) bool {
	switch {
	case n.Kind == RootNode && n.Element.Tag != "":
		return yield(NodeOf(n.Element))
	case n.Kind > ElementNode:
		return true
	case d == backward:
		return n.childrenFrom(len(n.Element.Child)-1, d, yield)
	}
	return n.childrenFrom(0, d, yield)
}

func (n Node) childrenFrom(i int, d direction, yield func(Node) bool) bool {
	for ; 0 <= i && i < len(n.Element.Child); i += int(d) {
		if child, ok := childAt(n.Element, i); ok && !yield(child) {
			return false
		}
	}
	return true
}

func (n Node) siblings(d direction, yield func(Node) bool) bool {
	switch {
	case n.Kind >= TextNode:
		return n.childrenFrom(n.Index+int(d), d, yield)
	case n.Kind == ElementNode && n.Element.Parent() != nil:
		return NodeOf(n.Element.Parent()).childrenFrom(n.Element.Index()+int(d), d, yield)
	}
	return true
}

func (n Node) subtree(d direction, yield func(Node) bool) bool {
	return (d == backward || yield(n)) &&
		n.children(d, func(c Node) bool { return c.subtree(d, yield) }) &&
		(d == forward || yield(n))
}

// beside yields the subtrees on one side of n and of its ancestors.
func (n Node) beside(d direction, yield func(Node) bool) bool {
	return n.along(AncestorOrSelf, func(a Node) bool {
		return a.siblings(d, func(s Node) bool { return s.subtree(d, yield) })
	})
}

func (n Node) following(yield func(Node) bool) bool {
	// The content of an element follows its attributes.
	if (n.Kind == AttributeNode || n.Kind == NamespaceNode) && !NodeOf(n.Element).along(Descendant, yield) {
		return false
	}
	return n.beside(forward, yield)
}

func (n Node) attributes(yield func(Node) bool) bool {
	if n.Kind != ElementNode {
		return true
	}
	for i := range n.Element.Attr {
		a := &n.Element.Attr[i]
		declaration := a.Space == "xmlns" || a.Space == "" && a.Key == "xmlns"
		if !declaration && !yield(Node{AttributeNode, n.Element, i}) {
			return false
		}
	}
	return true
}

func (n Node) namespaces(yield func(Node) bool) bool {
	if n.Kind != ElementNode {
		return true
	}
	for i := range prefixesInScope(n.Element) {
		if !yield(Node{NamespaceNode, n.Element, i}) {
			return false
		}
	}
	return true
}
