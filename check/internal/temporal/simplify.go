package temporal

import (
	"context"
	"slices"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/ltl/logic"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
	"github.com/petrel/petrel/petri/stateeq"
)

// A simplifier replaces the parts of a formula that have the same value in
// every reachable marking.
type simplifier struct {
	ctx      context.Context
	net      *packed.Net
	pool     *logic.Pool
	equation *stateeq.Solver
	// effort is for each system of inequalities.
	effort int64
	home   *homeSpace // nil if unknown
	// local, if not nil, evaluates formulas in other markings, with fuel for each.
	local *local
	fuel  int64
	// regions limits the steps of a proof by [simplifier.isCovered].
	regions int
	// lookAhead spells out X, which makes predicates as large as the net.
	lookAhead bool
	// used names what has helped.
	used    ask.Techniques
	refuted map[*logic.Formula]bool
}

func (s *simplifier) simplify(f *logic.Formula) *logic.Formula { return s.pool.Rewrite(f, s.outermost) }

// outermost simplifies a formula whose operands are simple.
func (s *simplifier) outermost(f *logic.Formula) *logic.Formula {
	switch {
	case f.IsConstant():
		return f
	case s.isValid(f):
		return s.pool.Constant(true)
	case s.isValid(f.Not()):
		return s.pool.Constant(false)
	case f.Op == logic.Release:
		return s.until(f.Not()).Not()
	case f.Op == logic.Until:
		return s.until(f)
	}
	return f
}

// until simplifies (a U b) if b cannot become true, or if a holds wherever b does not.
func (s *simplifier) until(f *logic.Formula) *logic.Formula {
	a, b := f.Operands[0], f.Last()
	switch {
	case s.isStable(b.Not()):
		return b
	case a.Op != logic.True && s.isValid(s.pool.Or(a, b)):
		return s.outermost(s.pool.Finally(f.Quantifier, b))
	}
	return f
}

func (s *simplifier) isValid(f *logic.Formula) bool {
	switch {
	case s.ctx.Err() != nil:
		return false
	case s.isUnreachable(s.pool.Necessary(f.Not())):
		return true
	case s.lookAhead && f.HasNext() && s.isUnreachable(s.necessary(f.Not())):
		return s.used.Note(true, "preimages")
	case !f.IsFinally(f.Quantifier):
		return false
	}
	goal := f.Last()
	if f.Quantifier != logic.Exists {
		return s.isInevitable(goal)
	}
	sufficient := s.pool.Necessary(goal.Not()).Not()
	return s.canBeDrained(goal.Not()) || s.isAlwaysPossible(f) || s.isInevitable(goal) || s.isCovered(sufficient) ||
		s.lookAhead && goal.HasNext() && s.used.Note(s.isCovered(s.necessary(goal.Not()).Not()), "preimages")
}

// isStable reports whether f is a predicate that no transition can make false.
func (s *simplifier) isStable(f *logic.Formula) bool {
	stable := f.IsPredicate()
	if stable {
		s.net.Predicate(f.Predicate()).Terms(func(a petri.Arc) {
			harmful := s.net.Increasers(a.Place)
			if a.Weight < 0 {
				harmful = s.net.Decreasers(a.Place)
			}
			stable = stable && len(harmful) == 0
		})
	}
	return s.used.Note(stable, "termination")
}

// canBeDrained reports whether f can always be made false, because it needs one
// of some transitions to be enabled and those cannot fire for ever on their own.
func (s *simplifier) canBeDrained(f *logic.Formula) bool {
	f = s.pool.Necessary(f)
	for _, conjunct := range f.Parts(logic.And) {
		needed := map[petri.Transition]bool{}
		for _, option := range conjunct.Parts(logic.Or) {
			// An option that is a conjunction needs any of its transitions.
			i := slices.IndexFunc(option.Parts(logic.And), isFireable)
			if i < 0 {
				needed = nil
				break
			}
			needed[petri.Transition(option.Parts(logic.And)[i].Atom.(petri.Fireable))] = true
		}
		if needed != nil && !s.mayRepeat(func(t petri.Transition) bool { return !needed[t] }) {
			return s.used.Note(true, "termination")
		}
	}
	return false
}

func isFireable(f *logic.Formula) bool {
	_, ok := f.Atom.(petri.Fireable)
	return ok && !f.Negated
}

// isUnreachable reports whether the state equation refutes a predicate.
func (s *simplifier) isUnreachable(f *logic.Formula) bool {
	refuted, known := s.refuted[f]
	if !known {
		p := f.Predicate()
		refuted = !p.Holds(s.net.Net, s.net.Initial()) && s.equation.Solve(s.ctx, linear.Normal(s.net.Net, p), s.effort).Refuted
		s.refuted[f] = refuted
	}
	return s.used.Note(refuted, "state equation")
}

// holdsWhenDead reports whether f holds in every reachable dead marking.
func (s *simplifier) holdsWhenDead(f *logic.Formula) bool {
	f = s.pool.Substitute(s.pool.Stationary(f), func(atom petri.Predicate) petri.Predicate {
		switch atom.(type) {
		case petri.Fireable:
			return petri.Const(false)
		case petri.Deadlock:
			return petri.Const(true)
		}
		return atom
	})
	switch {
	case f.Op == logic.True:
		return true
	case s.home != nil && s.home.markings != nil:
		p := f.Predicate()
		fails := func(m petri.Marking) bool { return !p.Holds(s.net.Net, m) && isDead(s.net, m) }
		return s.used.Note(!slices.ContainsFunc(s.home.markings, fails), "home space")
	}
	return s.isUnreachable(s.pool.And(f.Not(), s.pool.Predicate(petri.Deadlock{})))
}

// isInevitable reports whether every run from every reachable marking meets the
// goal, because one that avoided it could neither die nor go on for ever.
func (s *simplifier) isInevitable(goal *logic.Formula) bool {
	if !s.holdsWhenDead(goal) {
		return false
	}
	if s.home != nil && s.home.mustTerminate {
		return s.used.Note(true, "termination")
	}
	avoiding := s.pool.Necessary(goal.Not())
	barred := func(t petri.Transition) bool {
		return s.pool.And(avoiding, s.pool.Predicate(petri.Fireable(t))).Op == logic.False
	}
	return s.used.Note(!s.mayRepeat(barred), "termination")
}

// mayRepeat reports whether a run without end could do without the barred transitions.
func (s *simplifier) mayRepeat(barred func(petri.Transition) bool) bool {
	r := newRepetition(s.net.Net, barred)
	return len(r.counts) > 0 && !r.excludes(s.ctx, r.length, s.effort)
}

// isAlwaysPossible reports whether f, which is EF of a goal, holds throughout
// the home space, and so everywhere.
func (s *simplifier) isAlwaysPossible(f *logic.Formula) bool {
	switch {
	case s.home == nil:
		return false
	case s.home.mayTerminate:
		return s.holdsWhenDead(f.Last()) && s.used.Note(true, "home space")
	case s.local == nil || s.home.markings == nil:
		return false
	}
	limit := s.local.spent + s.fuel
	for _, m := range s.home.markings {
		at := s.local.admit(s.local.space.Add(m))
		if s.local.swarm(f, at, limit-s.local.spent, ask.Yes) != ask.Yes {
			return false
		}
	}
	return s.used.Note(true, "home space")
}
