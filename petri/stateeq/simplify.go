package stateeq

import (
	"context"
	"strconv"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/invariant"
	"github.com/petrel/petrel/petri/linear"
)

// minAttempts is how many parts of a predicate get a share of the effort, however hard they are.
const minAttempts = 8

// A simplifier is what a solver remembers from one predicate to the next.
type simplifier struct {
	bounds []int
	// constant tells, by key, whether an inequality keeps its initial value.
	constant map[string]bool
	// effort is what the current predicate has left, and share what a part gets.
	effort, share int64
	// unfinished is set once a part has run out of effort.
	unfinished bool
}

// Simplify returns a predicate, in the normal form of package linear, that
// agrees with p on every reachable marking. It replaces the parts that it can
// prove constant with the given effort, and reports whether more would be of no use.
func (s *Solver) Simplify(ctx context.Context, p petri.Predicate, effort int64) (simpler petri.Predicate, final bool) {
	s.effort, s.share, s.unfinished = effort, effort/minAttempts, false
	simpler = s.simplify(ctx, s.Fold(ctx, linear.Normal(s.net, p)))
	return simpler, !s.unfinished
}

func (s *Solver) simplify(ctx context.Context, p petri.Predicate) petri.Predicate {
	each := func(operands []petri.Predicate) (simplified []petri.Predicate) {
		for _, q := range operands {
			simplified = append(simplified, s.simplify(ctx, q))
		}
		return simplified
	}
	switch q := p.(type) {
	case petri.And:
		p = linear.All(each(q)...)
	case petri.Or:
		p = linear.Any(each(q)...)
	}
	if s.isConstant(ctx, p) {
		return petri.Const(p.Holds(s.net, s.initial))
	}
	return p
}

func (s *Solver) isConstant(ctx context.Context, p petri.Predicate) bool {
	if _, ok := p.(petri.Const); ok {
		return true
	}
	if p.Holds(s.net, s.initial) {
		p = linear.Normal(s.net, petri.Not{Operand: p})
	}
	key := ""
	if a, ok := p.(petri.AtMost); ok {
		key = strconv.Itoa(a.Bound) + " " + linear.Key(a.Sum)
	}
	if constant, known := s.constant[key]; known {
		return constant
	}
	outcome := Outcome{Exhausted: true}
	if s.effort > 0 {
		outcome = s.Solve(ctx, p, s.share)
	}
	s.effort, s.unfinished = s.effort-outcome.Effort, s.unfinished || outcome.Exhausted
	if key != "" && !outcome.Exhausted {
		s.constant[key] = outcome.Refuted
	}
	return outcome.Refuted
}

// Bounds returns the bounds of the places that invariants and empty siphons
// give, as [invariant.Bounds] does.
func (s *Solver) Bounds(ctx context.Context) []int {
	if s.bounds == nil {
		s.bounds, s.constant = invariant.Bounds(s.net, invariant.Semiflows(ctx, s.net)), map[string]bool{}
		for p, empty := range invariant.NeverMarked(s.net, func(petri.Transition) bool { return true }) {
			if empty {
				s.bounds[p] = 0
			}
		}
	}
	return s.bounds
}

// Fold replaces the inequalities that the bounds of their places decide in p,
// which is in normal form. It solves no equation, so it suits any number of goals.
func (s *Solver) Fold(ctx context.Context, p petri.Predicate) petri.Predicate {
	s.Bounds(ctx)
	return linear.Map(p, func(atom petri.Predicate) petri.Predicate {
		if a, ok := atom.(petri.AtMost); ok {
			if always := s.alwaysHolds(a); always || s.alwaysHolds(linear.Negate(a)) {
				return petri.Const(always)
			}
		}
		return atom
	})
}

func (s *Solver) alwaysHolds(a petri.AtMost) bool {
	highest := 0
	for _, term := range a.Sum {
		tokens := s.bounds[term.Place]
		if term.Weight < 0 {
			if tokens = s.initial[term.Place]; len(s.net.Decreasers(term.Place)) > 0 {
				continue
			}
		}
		if tokens == invariant.NoBound || max(tokens, term.Weight, -term.Weight, highest, -highest) > MaxBound {
			return false
		}
		highest += term.Weight * tokens
	}
	return highest <= a.Bound
}
