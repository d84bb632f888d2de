package packed

import (
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
)

// An Operator says what a [Predicate] does with its operands.
type Operator uint8

// The operators.
const (
	AtMost Operator = iota // the weighted Sum is no greater than Bound
	All                    // every operand holds
	Any                    // some operand holds
)

// A Predicate is a [petri.Predicate] without negation, in which enabledness is
// spelt out as token counts. It is safe for concurrent use.
type Predicate struct {
	Operator Operator
	Operands []Predicate
	Sum      []petri.Arc
	Bound    int
}

// Predicate compiles p.
func (n *Net) Predicate(p petri.Predicate) *Predicate {
	compiled := compile(linear.Expand(n.Net, linear.Normal(n.Net, p)))
	return &compiled
}

func compile(p petri.Predicate) Predicate {
	compiled := Predicate{Operator: Any}
	var operands []petri.Predicate
	switch p := p.(type) {
	case petri.AtMost:
		return Predicate{Sum: p.Sum, Bound: p.Bound}
	case petri.Const:
		if p {
			compiled.Operator = All
		}
	case petri.And:
		compiled.Operator, operands = All, p
	case petri.Or:
		operands = p
	}
	for _, operand := range operands {
		compiled.Operands = append(compiled.Operands, compile(operand))
	}
	return compiled
}

// Holds evaluates p in m.
func (p *Predicate) Holds(m petri.Marking) bool {
	if p.Operator == AtMost {
		sum := 0
		for _, term := range p.Sum {
			sum += term.Weight * m[term.Place]
		}
		return sum <= p.Bound
	}
	decisive := p.Operator == Any
	for i := range p.Operands {
		if p.Operands[i].Holds(m) == decisive {
			return decisive
		}
	}
	return !decisive
}

// Terms calls visit for each term of each sum in p. Tokens on the place of a
// term can only make p true if its weight is negative, and only false if it is
// positive.
func (p *Predicate) Terms(visit func(petri.Arc)) {
	for _, term := range p.Sum {
		if term.Weight != 0 {
			visit(term)
		}
	}
	for i := range p.Operands {
		p.Operands[i].Terms(visit)
	}
}
