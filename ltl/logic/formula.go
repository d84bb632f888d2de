// Package logic represents LTL and CTL formulas over the markings of one net,
// in negation normal form, and simplifies them as they are built.
//
// Every run is infinite, because a dead marking repeats for ever.
package logic

import (
	"math"
	"slices"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
)

// An Op is the outermost operator of a formula.
type Op uint8

// The operators. F a is (true U a), and G a is (false R a).
const (
	True Op = iota
	False
	Literal
	And
	Or
	Next
	Until
	Release
	// Path quantifies an LTL formula that CTL cannot express as it stands.
	Path
)

// A Quantifier says over which runs a temporal operator ranges.
type Quantifier int8

// The quantifiers. Negating a quantifier gives its dual.
const (
	Exists Quantifier = -1
	// Linear operators, as in LTL, speak of the run at hand.
	Linear Quantifier = 0
	All    Quantifier = 1
)

// A Formula is a node of a [Pool]. It never changes, and two formulas of one
// pool that are built alike are the same pointer.
type Formula struct {
	Op         Op
	Quantifier Quantifier
	Operands   []*Formula
	// Atom is set for a Literal. It is an AtMost, a Fireable or a Deadlock,
	// and the literal is its negation if Negated is set.
	Atom    petri.Predicate
	Negated bool

	id       int
	size     int
	negation *Formula
	contains features
	// eventual formulas hold now if they hold later. Their negations are
	// universal: they hold later if they hold now (Etessami and Holzmann).
	eventual bool
}

type features uint8

const (
	freeLinear features = 1 << iota // a linear operator outside every Path
	quantified
	hasNext
	hasPath
	// These are for DEADLOCK and its negation, unless it is merely awaited.
	whenDead
	whenAlive
)

// ID returns a number that no other formula of the pool has.
func (f *Formula) ID() int { return f.id }

const maxSize = min(1<<40, math.MaxInt>>7)

// Size returns the number of nodes that f has when written out, up to a large limit.
func (f *Formula) Size() int { return f.size }

// Not returns the negation of f.
func (f *Formula) Not() *Formula { return f.negation }

// IsConstant reports whether f is true or false.
func (f *Formula) IsConstant() bool { return f.Op == True || f.Op == False }

// IsPredicate reports whether f speaks of the current marking alone.
func (f *Formula) IsPredicate() bool { return f.contains&(freeLinear|quantified) == 0 }

// IsState reports whether every temporal operator of f is quantified.
func (f *Formula) IsState() bool { return f.contains&freeLinear == 0 }

// IsLTL reports whether f has no quantifier.
func (f *Formula) IsLTL() bool { return f.contains&quantified == 0 }

// IsCTL reports whether every temporal operator of f has its own quantifier.
func (f *Formula) IsCTL() bool { return f.contains&(freeLinear|hasPath) == 0 }

// HasNext reports whether f has a next operator, and so can count steps.
func (f *Formula) HasNext() bool { return f.contains&hasNext != 0 }

// IsReorderable reports whether f cannot tell in what order a run takes the
// steps that change none of its atoms other than DEADLOCK. That rules out X. It
// also rules out DEADLOCK, which could tell which step is the last, except in
// F p where p is a predicate that it can only help to make true.
func (f *Formula) IsReorderable() bool { return f.contains&(hasNext|whenDead|whenAlive) == 0 }

// DependsOnFairness reports whether f may need a run without end to be shown
// true or false. The others only speak of finite runs, all of which can be
// continued fairly.
func (f *Formula) DependsOnFairness() bool {
	return slices.ContainsFunc(f.Subformulas(), func(g *Formula) bool {
		return g.Op == Path || g.Op == Release && g.Quantifier == Exists || g.Op == Until && g.Quantifier == All
	})
}

// IsFinally reports whether f is F a under the given quantifier.
func (f *Formula) IsFinally(q Quantifier) bool {
	return f.Op == Until && f.Quantifier == q && f.Operands[0].Op == True
}

// Last returns the last operand: the only one of X, F and G.
func (f *Formula) Last() *Formula { return f.Operands[len(f.Operands)-1] }

// Parts returns f as a list of conjuncts, for And, or of disjuncts, for Or.
func (f *Formula) Parts(op Op) []*Formula {
	switch {
	case f.Op == op:
		return f.Operands
	case f.Op == True && op == And, f.Op == False && op == Or:
		return nil
	}
	return []*Formula{f}
}

// Predicate converts a formula for which [Formula.IsPredicate] holds.
func (f *Formula) Predicate() petri.Predicate {
	switch {
	case f.IsConstant():
		return petri.Const(f.Op == True)
	case f.Op == Literal && !f.Negated:
		return f.Atom
	case f.Op == Literal:
		if a, ok := f.Atom.(petri.AtMost); ok {
			return linear.Negate(a)
		}
		return petri.Not{Operand: f.Atom}
	}
	operands := make([]petri.Predicate, len(f.Operands))
	for i, operand := range f.Operands {
		operands[i] = operand.Predicate()
	}
	if f.Op == And {
		return petri.And(operands)
	}
	return petri.Or(operands)
}

// Subformulas lists f and all its parts, each once, operands first.
func (f *Formula) Subformulas() []*Formula {
	var list []*Formula
	seen := map[*Formula]bool{}
	var visit func(*Formula)
	visit = func(g *Formula) {
		if !seen[g] {
			seen[g] = true
			for _, operand := range g.Operands {
				visit(operand)
			}
			list = append(list, g)
		}
	}
	visit(f)
	return list
}

// Atoms lists the atoms of the literals of f.
func (f *Formula) Atoms() []petri.Predicate {
	var atoms []petri.Predicate
	for _, g := range f.Subformulas() {
		if g.Op == Literal {
			atoms = append(atoms, g.Atom)
		}
	}
	return atoms
}
