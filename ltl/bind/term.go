package bind

import (
	"math"
	"slices"

	"github.com/petrel/petrel/ltl"
	"github.com/petrel/petrel/ltl/logic"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
)

// MaxWeight is the largest factor of a place. It keeps sums of tokens far from overflow.
const MaxWeight = min(1<<24, math.MaxInt>>16)

// A Term is a weighted sum of the tokens on places, plus a constant.
type Term struct {
	Sum      []petri.Arc
	Constant int
}

func (t Term) times(factor int) Term {
	scaled := Term{make([]petri.Arc, len(t.Sum)), t.Constant * factor}
	for i, a := range t.Sum {
		scaled.Sum[i] = petri.Arc{Place: a.Place, Weight: a.Weight * factor}
	}
	return scaled
}

// fits reports whether t, multiplied by factor, is within the limits.
func (t Term) fits(factor int) bool {
	within := func(n, limit int) bool { return factor == 0 || max(n, -n) <= limit/max(factor, -factor) }
	for _, a := range t.Sum {
		if !within(a.Weight, MaxWeight) {
			return false
		}
	}
	return within(t.Constant, ltl.MaxNumber)
}

// compare returns the predicate that compares t with zero.
func (t Term) compare(kind ltl.Kind) petri.Predicate {
	switch kind {
	case ltl.Less:
		return petri.AtMost{Sum: t.Sum, Bound: -t.Constant - 1}
	case ltl.AtMost:
		return petri.AtMost{Sum: t.Sum, Bound: -t.Constant}
	case ltl.AtLeast:
		return t.times(-1).compare(ltl.AtMost)
	case ltl.Greater:
		return t.times(-1).compare(ltl.Less)
	case ltl.Equal:
		return petri.And{t.compare(ltl.AtMost), t.compare(ltl.AtLeast)}
	}
	return petri.Not{Operand: t.compare(ltl.Equal)}
}

func (w *walk) term(n *ltl.Node) Term {
	var t Term
	switch n.Kind {
	case ltl.Number:
		t.Constant = n.Value
	case ltl.Count:
		t = w.count(n)
	case ltl.Omega:
		w.fail(n, "oo can only stand alone on one side of a comparison")
	case ltl.Minus:
		t = w.term(n.Operands[0]).times(-1)
	case ltl.Product:
		t = w.product(n)
	case ltl.Place:
		places := lookUp(w, n, w.places)
		if len(places) > 1 {
			w.fail(n, "%d places have the label %q; use the id of one, such as %q", len(places), n.Name, w.model.Net.PlaceName(places[0]))
		}
		for _, p := range places {
			t.Sum = append(t.Sum, petri.Arc{Place: p, Weight: 1})
		}
	case ltl.Sum:
		for _, operand := range n.Operands {
			part := w.term(operand)
			t.Sum, t.Constant = append(t.Sum, part.Sum...), t.Constant+part.Constant
			w.limit(n, Term{Constant: t.Constant}, 1)
		}
		t.Sum = linear.Collect(t.Sum)
		w.limit(n, t, 1)
	}
	return t
}

// exactTerm returns a term whose counters never saturate.
func (w *walk) exactTerm(n *ltl.Node) Term {
	t := w.term(n)
	for _, a := range t.Sum {
		w.countUpTo(a.Place, unlimited)
	}
	return t
}

// countFarEnough lets the counters in t saturate where more can no longer change
// its sign. If one weighs against another part of t, there is no such point.
func (w *walk) countFarEnough(t Term) {
	isNegative := func(a petri.Arc) bool { return a.Weight < 0 }
	if slices.ContainsFunc(t.Sum, isNegative) {
		t = t.times(-1)
	}
	mixed := slices.ContainsFunc(t.Sum, isNegative)
	for _, a := range t.Sum {
		if mixed {
			w.countUpTo(a.Place, unlimited)
		} else if a.Weight > 0 {
			w.countUpTo(a.Place, -t.Constant/a.Weight+1)
		}
	}
}

func (w *walk) product(n *ltl.Node) Term {
	factor, t := w.term(n.Operands[0]), w.term(n.Operands[1])
	if len(factor.Sum) > 0 {
		factor, t = t, factor
	}
	if len(factor.Sum) > 0 {
		w.fail(n, "places cannot be multiplied with each other")
	}
	w.limit(n, t, factor.Constant)
	return t.times(factor.Constant)
}

func (w *walk) limit(n *ltl.Node, t Term, factor int) {
	if !t.fits(factor) {
		w.fail(n, "this term exceeds the limits of %d for the factor of a place and %d for a constant", MaxWeight, ltl.MaxNumber)
	}
}

func (w *walk) comparison(n *ltl.Node) *logic.Formula {
	left, right := n.Operands[0], n.Operands[1]
	var difference Term
	switch {
	case right.Kind == ltl.Omega:
		w.omega, difference.Constant = append(w.omega, w.exactTerm(left)), -1
	case left.Kind == ltl.Omega:
		w.omega, difference.Constant = append(w.omega, w.exactTerm(right)), 1
	default:
		l, r := w.term(left), w.term(right).times(-1)
		difference = Term{append(l.Sum, r.Sum...), l.Constant + r.Constant}
		w.countFarEnough(Term{linear.Collect(slices.Clone(difference.Sum)), difference.Constant})
	}
	return w.pool.Predicate(difference.compare(n.Kind))
}

func withoutNegations(n *ltl.Node) (_ *ltl.Node, negated bool) {
	for ; n.Kind == ltl.Not; n = n.Operands[0] {
		negated = !negated
	}
	return n, negated
}

// reachabilityOperand returns p if n is EF p or AG p or their negation, and else nil.
func reachabilityOperand(n *ltl.Node) (operand *ltl.Node, invariant bool) {
	n, negated := withoutNegations(n)
	switch {
	case n.Kind == ltl.Globally && !negated:
		return n.Operands[0], true
	case n.Kind == ltl.All && n.Operands[0].Kind == ltl.Globally, n.Kind == ltl.Exists && n.Operands[0].Kind == ltl.Finally:
		return n.Operands[0].Operands[0], n.Kind == ltl.All
	}
	return nil, false
}

func isTemporal(n *ltl.Node) bool {
	return n.Kind >= ltl.All && n.Kind <= ltl.Release || slices.ContainsFunc(n.Operands, isTemporal)
}

// asksBoundedness recognises the operands of AG term < oo, EF term = oo and
// their other spellings.
func asksBoundedness(n *ltl.Node, invariant bool) bool {
	n, negated := withoutNegations(n)
	if n.Kind < ltl.Less || n.Kind > ltl.Greater {
		return false
	}
	below, reaching := ltl.Less, ltl.AtLeast
	if n.Operands[0].Kind == ltl.Omega {
		below, reaching = ltl.Greater, ltl.AtMost
	}
	if invariant != negated {
		return n.Kind == below || n.Kind == ltl.Unequal
	}
	return n.Kind == reaching || n.Kind == ltl.Equal
}
