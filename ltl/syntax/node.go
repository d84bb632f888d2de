// Package syntax reads temporal formulas, in LoLA's syntax and in the XML of
// the Model Checking Contest. It resolves no names.
package syntax

import (
	"slices"

	"github.com/petrel/petrel/petri"
)

// MaxDepth is the deepest nesting of operators that is read.
const MaxDepth = 1000

// MaxNumber is the largest constant that is read.
const MaxNumber = 1 << 53

// A Kind is an operator or a kind of leaf.
type Kind uint8

// The kinds of node. Those from Place on are terms, the others are formulas.
const (
	True Kind = iota
	False
	Deadlock
	Initial
	Ended

	// These apply to Node.Name.
	Fireable
	Started
	Done
	Running
	Faulted

	// These compare two terms.
	Less
	AtMost
	Equal
	Unequal
	AtLeast
	Greater

	Not
	And // of any number of operands
	Or  // of any number of operands
	Xor
	Implies
	Iff

	All
	Exists
	Next
	Finally
	Globally
	Until
	Release

	// Max asks for the upper bound of a term. It is only found at the root.
	Max

	Place
	Number
	Omega
	Sum // of any number of operands
	Product
	Minus // the negative of its operand
)

// A Node is an operator with its operands.
type Node struct {
	Kind     Kind
	Position petri.Position
	Name     string
	Value    int // of a Number
	Operands []*Node

	depth int
}

func (n *Node) isTerm() bool { return n.Kind >= Place }

func newNode(kind Kind, at petri.Position, operands ...*Node) *Node {
	n := &Node{Kind: kind, Position: at}
	for _, operand := range operands {
		n.add(operand)
	}
	return n
}

func (n *Node) add(operand *Node) {
	n.Operands = append(n.Operands, operand)
	n.depth = max(n.depth, operand.depth+1)
}

// A Formula is one formula as the user wrote it.
type Formula struct {
	name, text string
	at         petri.Position
	tree       *Node // nil for LoLA's syntax, whose reading depends on the net
}

// Name returns the name given to f, or else its text.
func (f *Formula) Name() string {
	if f.name != "" {
		return f.name
	}
	return f.String()
}

// String returns the text of f on one line; for XML, its id.
func (f *Formula) String() string {
	if f.tree != nil {
		return f.name
	}
	return oneLine(f.text)
}

// Tree returns the syntax tree. LoLA allows operators in names, so that a-b is
// one name if isPlace says so and otherwise a difference.
func (f *Formula) Tree(isPlace func(name string) bool) (*Node, error) {
	if f.tree != nil {
		return f.tree, nil
	}
	p := newParser(f.text, f.at, isPlace)
	tree := p.query()
	if p.token.kind != end {
		p.failInFormula()
	}
	return tree, p.err
}

// Activities lists the names that f gives to activities.
func (f *Formula) Activities() []string {
	tree, err := f.Tree(noPlace)
	if err != nil {
		tree, _ = f.Tree(anyPlace) // one of the two readings has been checked
	}
	var names []string
	for work := []*Node{tree}; len(work) > 0; work = work[1:] {
		if n := work[0]; n.Kind >= Started && n.Kind <= Faulted {
			names = append(names, n.Name)
		}
		work = append(work, work[0].Operands...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
