package ltl

import (
	"math"

	"github.com/petrel/petrel/petri"
)

// MaxDepth is the deepest nesting of operators that is read.
const MaxDepth = 1000

// MaxNumber is the largest constant that is read. Two of them add up without overflow.
const MaxNumber = min(1<<53, math.MaxInt>>2)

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
	Data // whose name is a condition on the data of a process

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
	Count // of the starts of Node.Name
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
