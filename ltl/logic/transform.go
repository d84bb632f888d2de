package logic

import (
	"slices"

	"github.com/petrel/petrel/petri"
)

// rebuild passes each part of f, from the leaves up, to build together with its
// rebuilt operands. The formula may be of another pool.
func rebuild(f *Formula, build func(g *Formula, operands []*Formula) *Formula) *Formula {
	rebuilt := map[*Formula]*Formula{}
	for _, g := range f.Subformulas() {
		operands := make([]*Formula, len(g.Operands))
		for i, operand := range g.Operands {
			operands[i] = rebuilt[operand]
		}
		rebuilt[g] = build(g, operands)
	}
	return rebuilt[f]
}

// like returns a formula with the operator of g and other operands.
func (p *Pool) like(g *Formula, operands []*Formula) *Formula {
	if len(operands) == 0 {
		return p.Predicate(g.Predicate())
	}
	return p.apply(g.Op, g.Quantifier, operands)
}

// Import copies a formula of another pool.
func (p *Pool) Import(f *Formula) *Formula { return rebuild(f, p.like) }

// Rewrite rebuilds f from the leaves up, and passes each rebuilt part through replace.
func (p *Pool) Rewrite(f *Formula, replace func(*Formula) *Formula) *Formula {
	return rebuild(f, func(g *Formula, operands []*Formula) *Formula { return replace(p.like(g, operands)) })
}

// Substitute replaces the atoms of f, in the order of [Formula.Atoms].
func (p *Pool) Substitute(f *Formula, replace func(atom petri.Predicate) petri.Predicate) *Formula {
	return rebuild(f, func(g *Formula, operands []*Formula) *Formula {
		switch {
		case g.Op != Literal:
			return p.like(g, operands)
		case g.Negated:
			return p.Predicate(replace(g.Atom)).Not()
		}
		return p.Predicate(replace(g.Atom))
	})
}

// Stationary returns the predicate that f amounts to in a marking that only
// repeats itself, as a dead marking does.
func (p *Pool) Stationary(f *Formula) *Formula {
	return rebuild(f, func(g *Formula, operands []*Formula) *Formula {
		if g.Op >= Next {
			return operands[len(operands)-1]
		}
		return p.like(g, operands)
	})
}

// Necessary returns a predicate that holds in the first marking wherever f holds.
func (p *Pool) Necessary(f *Formula) *Formula {
	return p.NecessaryAhead(f, func(Quantifier, *Formula) *Formula { return p.truth })
}

// NecessaryAhead is like [Pool.Necessary], and asks before for a predicate that
// holds wherever X of another does.
func (p *Pool) NecessaryAhead(f *Formula, before func(Quantifier, *Formula) *Formula) *Formula {
	return rebuild(f, func(g *Formula, operands []*Formula) *Formula {
		switch g.Op {
		case Next:
			return before(g.Quantifier, operands[0])
		case Until:
			return p.Or(operands...)
		case Release, Path:
			return operands[len(operands)-1]
		}
		return p.like(g, operands)
	})
}

// Weakened returns a weaker form of f, in which a marking where cutoff holds
// meets all that f expects of the future.
func (p *Pool) Weakened(f, cutoff *Formula) *Formula {
	return rebuild(f, func(g *Formula, operands []*Formula) *Formula {
		switch g.Op {
		case Next:
			return p.Or(cutoff, p.like(g, operands))
		case Until:
			operands[1] = p.Or(operands[1], p.And(operands[0], cutoff))
		}
		return p.like(g, operands)
	})
}

// EndingIn returns the CTL formula f for the runs that reach a marking in which
// end holds, and stay there. One must be in reach from every marking.
func (p *Pool) EndingIn(f, end *Formula) *Formula {
	return rebuild(f, func(g *Formula, operands []*Formula) *Formula {
		release := func(a, b *Formula) *Formula { return p.Until(Exists, b, p.And(b, p.Or(a, end))) }
		switch {
		case g.Op == Release && g.Quantifier == Exists:
			return release(operands[0], operands[1])
		case g.Op == Until && g.Quantifier == All:
			return release(operands[0].Not(), operands[1].Not()).Not()
		}
		return p.like(g, operands)
	})
}

// WhenDead is for a predicate, final, that holds in dead markings only. It says
// so wherever f awaits final, where that spares stubborn sets from watching the
// places of final: see [Formula.IsReorderable].
func (p *Pool) WhenDead(f, final *Formula) *Formula {
	awaited := func(q Quantifier, goal *Formula) *Formula {
		options := slices.Clone(goal.Parts(Or))
		for i, option := range options {
			has := func(part *Formula) bool {
				return slices.Contains(option.Parts(And), part) || slices.Contains(final.Parts(Or), option)
			}
			if !slices.ContainsFunc(final.Parts(And), func(part *Formula) bool { return !has(part) }) {
				options[i] = p.And(option, p.Predicate(petri.Deadlock{}))
			}
		}
		return p.Finally(q, p.Or(options...))
	}
	return rebuild(f, func(g *Formula, operands []*Formula) *Formula {
		switch {
		case g.IsFinally(Linear), g.IsFinally(All):
			return awaited(g.Quantifier, operands[1])
		case g.Not().IsFinally(Linear), g.Not().IsFinally(All):
			return awaited(-g.Quantifier, operands[1].Not()).Not()
		}
		return p.like(g, operands)
	})
}

// AsRun returns the LTL formula that some run satisfies exactly if the state
// formula f holds, or nil. It covers the existential formulas that branch
// nowhere (after Maidl, "The common fragment of CTL and LTL").
func (p *Pool) AsRun(f *Formula) *Formula {
	switch {
	case f.IsPredicate():
		return f
	case f.Quantifier == All:
		return nil
	case f.Op == Path:
		return f.Last()
	case f.Op == Until && !f.Operands[0].IsPredicate(), f.Op == Release && !f.Last().IsPredicate():
		return nil
	case f.Op == And:
		if _, temporal := f.Split((*Formula).IsPredicate); len(temporal) > 1 {
			return nil
		}
	}
	operands := make([]*Formula, len(f.Operands))
	for i, operand := range f.Operands {
		if operands[i] = p.AsRun(operand); operands[i] == nil {
			return nil
		}
	}
	return p.apply(f.Op, Linear, operands)
}
