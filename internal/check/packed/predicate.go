package packed

import "github.com/petrel/petrel/petri"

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
	compiled := n.normalise(p, false)
	return &compiled
}

func (n *Net) normalise(p petri.Predicate, negated bool) Predicate {
	switch p := p.(type) {
	case petri.Const:
		return junction(bool(p) != negated, 0, nil)
	case petri.Not:
		return n.normalise(p.Operand, !negated)
	case petri.And:
		return junction(!negated, len(p), func(i int) Predicate { return n.normalise(p[i], negated) })
	case petri.Or:
		return junction(negated, len(p), func(i int) Predicate { return n.normalise(p[i], negated) })
	case petri.AtMost:
		return comparison(p.Sum, p.Bound, negated)
	case petri.Fireable:
		guards := n.Guards(petri.Transition(p))
		return junction(!negated, len(guards), func(i int) Predicate {
			g := guards[i]
			return comparison([]petri.Arc{{Place: g.Place, Weight: 1}}, g.Tokens-1, g.Inhibitor == negated)
		})
	case petri.Deadlock:
		return junction(!negated, n.NumTransitions(), func(t int) Predicate { return n.normalise(petri.Fireable(t), !negated) })
	}
	panic("packed: nil predicate")
}

// comparison returns sum <= bound, or its negation.
func comparison(sum []petri.Arc, bound int, negated bool) Predicate {
	if !negated {
		return Predicate{Sum: sum, Bound: bound}
	}
	p := Predicate{Sum: make([]petri.Arc, len(sum)), Bound: -bound - 1}
	for i, term := range sum {
		p.Sum[i] = petri.Arc{Place: term.Place, Weight: -term.Weight}
	}
	return p
}

// junction returns a flat conjunction or disjunction, with constants folded.
func junction(conjunction bool, count int, operand func(int) Predicate) Predicate {
	p := Predicate{Operator: Any}
	if conjunction {
		p.Operator = All
	}
	for i := range count {
		switch o := operand(i); {
		case o.Operator == p.Operator:
			p.Operands = append(p.Operands, o.Operands...)
		case o.Operator != AtMost && len(o.Operands) == 0:
			return o
		default:
			p.Operands = append(p.Operands, o)
		}
	}
	if len(p.Operands) == 1 {
		return p.Operands[0]
	}
	return p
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
