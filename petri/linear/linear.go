// Package linear rewrites predicates as positive combinations of linear
// inequalities, the form that solvers and goal-directed searches work on.
package linear

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/internal/sparse"
)

// Normal returns a predicate equivalent to p that is a constant or else
// consists of And, Or, AtMost and Deadlock. Its sums are sorted by place and in
// lowest terms, and no And or Or is directly inside one of its own kind.
func Normal(n *petri.Net, p petri.Predicate) petri.Predicate { return normal(n, p, true) }

func normal(n *petri.Net, p petri.Predicate, positive bool) petri.Predicate {
	switch p := p.(type) {
	case petri.Const:
		return petri.Const(bool(p) == positive)
	case petri.AtMost:
		if !positive {
			p = Negate(p)
		}
		return Inequality(p.Sum, p.Bound)
	case petri.Fireable:
		return normal(n, enabling(n, petri.Transition(p)), positive)
	case petri.Not:
		return normal(n, p.Operand, !positive)
	case petri.And:
		return join(positive, each(p, func(q petri.Predicate) petri.Predicate { return normal(n, q, positive) }))
	case petri.Or:
		return join(!positive, each(p, func(q petri.Predicate) petri.Predicate { return normal(n, q, positive) }))
	}
	if positive {
		return p
	}
	return normal(n, someEnabled(n), true)
}

// Dead returns what [petri.Deadlock] means in n, in normal form.
func Dead(n *petri.Net) petri.Predicate { return normal(n, someEnabled(n), false) }

// Expand replaces Deadlock by its meaning in p, which is in normal form.
func Expand(n *petri.Net, p petri.Predicate) petri.Predicate {
	return Map(p, func(atom petri.Predicate) petri.Predicate {
		if _, ok := atom.(petri.Deadlock); ok {
			return Dead(n)
		}
		return atom
	})
}

func someEnabled(n *petri.Net) petri.Predicate {
	some := make(petri.Or, n.NumTransitions())
	for t := range some {
		some[t] = petri.Fireable(t)
	}
	return some
}

func enabling(n *petri.Net, t petri.Transition) petri.Predicate {
	var all petri.And
	for _, a := range n.Pre(t) {
		all = append(all, AtLeast([]petri.Arc{{Place: a.Place, Weight: 1}}, a.Weight))
	}
	for _, a := range n.Inhibitors(t) {
		all = append(all, petri.AtMost{Sum: []petri.Arc{{Place: a.Place, Weight: 1}}, Bound: a.Weight - 1})
	}
	return all
}

// AtLeast returns the predicate that sum is no less than bound.
func AtLeast(sum []petri.Arc, bound int) petri.AtMost {
	negated := slices.Clone(sum)
	for i := range negated {
		negated[i].Weight = -negated[i].Weight
	}
	return petri.AtMost{Sum: negated, Bound: -bound}
}

// Negate returns the inequality that holds where a does not.
func Negate(a petri.AtMost) petri.AtMost { return AtLeast(a.Sum, a.Bound+1) }

// Weigh returns the value of sum in m.
func Weigh(sum []petri.Arc, m petri.Marking) int {
	total := 0
	for _, a := range sum {
		total += a.Weight * m[a.Place]
	}
	return total
}

// Shift adds a multiple of an effect to m.
func Shift(m petri.Marking, effect []petri.Arc, times int) {
	for _, a := range effect {
		m[a.Place] += times * a.Weight
	}
}

// Replay fires path in m, and returns m or, if path is no run from there, nil.
func Replay(n *petri.Net, m petri.Marking, path ...petri.Transition) petri.Marking {
	for _, t := range path {
		if !n.Enabled(m, t) {
			return nil
		}
		Shift(m, n.Effect(t), 1)
	}
	return m
}

// Collect returns sum sorted by place, with one term a place and no zeros.
func Collect(sum []petri.Arc) []petri.Arc {
	terms := slices.Clone(sum)
	slices.SortFunc(terms, func(a, b petri.Arc) int { return cmp.Compare(a.Place, b.Place) })
	for i := 1; i < len(terms); i++ {
		if terms[i].Place == terms[i-1].Place {
			terms[i].Weight, terms[i-1].Weight = terms[i].Weight+terms[i-1].Weight, 0
		}
	}
	return slices.DeleteFunc(terms, func(a petri.Arc) bool { return a.Weight == 0 })
}

// Inequality returns the normal form of the statement that sum is at most bound.
func Inequality(sum []petri.Arc, bound int) petri.Predicate {
	terms := Collect(sum)
	divisor, positive, negative := 0, false, false
	for _, a := range terms {
		positive, negative = positive || a.Weight > 0, negative || a.Weight < 0
		divisor = sparse.GCD(divisor, a.Weight)
	}
	if bound >= 0 && !positive || bound < 0 && !negative {
		return petri.Const(bound >= 0)
	}
	for i := range terms {
		terms[i].Weight /= divisor
	}
	if bound%divisor < 0 {
		return petri.AtMost{Sum: terms, Bound: bound/divisor - 1}
	}
	return petri.AtMost{Sum: terms, Bound: bound / divisor}
}

// Key returns a string that two sorted sums share only if they are equal.
func Key(sum []petri.Arc) string {
	key := make([]byte, 0, 4*len(sum))
	for _, a := range sum {
		key = binary.AppendVarint(binary.AppendUvarint(key, uint64(a.Place)), int64(a.Weight))
	}
	return string(key)
}

// All returns the normal form of the conjunction of predicates in normal form.
func All(operands ...petri.Predicate) petri.Predicate { return join(true, operands) }

// Any returns the normal form of the disjunction of predicates in normal form.
func Any(operands ...petri.Predicate) petri.Predicate { return join(false, operands) }

func join(all bool, operands []petri.Predicate) petri.Predicate {
	var flat []petri.Predicate
	for _, p := range operands {
		and, isAnd := p.(petri.And)
		or, isOr := p.(petri.Or)
		switch c, isConst := p.(petri.Const); {
		case isConst && bool(c) != all:
			return c
		case isAnd && all:
			flat = append(flat, and...)
		case isOr && !all:
			flat = append(flat, or...)
		case !isConst:
			flat = append(flat, p)
		}
	}
	switch {
	case len(flat) == 0:
		return petri.Const(all)
	case len(flat) == 1:
		return flat[0]
	case all:
		return petri.And(flat)
	}
	return petri.Or(flat)
}

// Map replaces each atom of p, which is in normal form, and keeps that form.
func Map(p petri.Predicate, replace func(atom petri.Predicate) petri.Predicate) petri.Predicate {
	inside := func(q petri.Predicate) petri.Predicate { return Map(q, replace) }
	switch p := p.(type) {
	case petri.And:
		return join(true, each(p, inside))
	case petri.Or:
		return join(false, each(p, inside))
	}
	return replace(p)
}

func each(operands []petri.Predicate, f func(petri.Predicate) petri.Predicate) []petri.Predicate {
	mapped := make([]petri.Predicate, len(operands))
	for i, p := range operands {
		mapped[i] = f(p)
	}
	return mapped
}

// Inequalities returns the inequalities in p, which is in normal form, and
// whether it also mentions Deadlock.
func Inequalities(p petri.Predicate) (atoms []petri.AtMost, deadlock bool) {
	Map(p, func(atom petri.Predicate) petri.Predicate {
		switch atom := atom.(type) {
		case petri.AtMost:
			atoms = append(atoms, atom)
		case petri.Deadlock:
			deadlock = true
		}
		return atom
	})
	return atoms, deadlock
}
