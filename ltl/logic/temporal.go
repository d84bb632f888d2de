package logic

import "slices"

// Next returns X f. Under a quantifier, f must be a state formula; the same
// goes for the operands of the other temporal operators.
func (p *Pool) Next(q Quantifier, f *Formula) *Formula {
	if f.eventual && f.negation.eventual {
		return f
	}
	return p.intern(&Formula{Op: Next, Quantifier: q, Operands: []*Formula{f}})
}

// Finally returns F f.
func (p *Pool) Finally(q Quantifier, f *Formula) *Formula { return p.Until(q, p.truth, f) }

// Globally returns G f.
func (p *Pool) Globally(q Quantifier, f *Formula) *Formula { return p.Finally(-q, f.Not()).Not() }

// Release returns (a R b): b holds up to and including the first a, or for ever.
func (p *Pool) Release(q Quantifier, a, b *Formula) *Formula {
	return p.Until(-q, a.Not(), b.Not()).Not()
}

// Until returns (a U b). The rules hold under fairness too, since weak and
// strong fairness rule out no finite prefix.
func (p *Pool) Until(q Quantifier, a, b *Formula) *Formula {
	nested := b.Op == Until && (b.Quantifier == q || q == Exists)
	switch {
	case b.eventual, a.Op == False, a == b:
		return b
	case a == b.Not():
		return p.Finally(q, b)
	case nested && (a.Op == True || a == b.Operands[0]):
		return p.Until(q, a, b.Last())
	case b.Op == Until && b.Quantifier == q && b.Operands[0].Op == True && q != Exists:
		return b
	case q == Linear && b.Op == Next && b.Quantifier == Linear && a.Op == True:
		return p.Next(q, p.Finally(q, b.Last()))
	case q == Linear && b.Op == Next && b.Quantifier == Linear && a.Op == Next && a.Quantifier == Linear:
		return p.Next(q, p.Until(q, a.Last(), b.Last()))
	case a.Op != True && a.negation.eventual && q != Linear:
		return p.Or(b, p.And(a, p.Finally(q, b)))
	}
	if split := p.splitGoal(q, a, b); split != nil {
		return split
	}
	return p.intern(&Formula{Op: Until, Quantifier: q, Operands: []*Formula{a, b}})
}

// splitGoal moves parts of b out of (a U b), or returns nil.
func (p *Pool) splitGoal(q Quantifier, a, b *Formula) *Formula {
	switch {
	case b.Op == Or:
		if out, rest := b.Split(func(f *Formula) bool { return f.eventual }); out != nil {
			return p.Or(append(out, p.Until(q, a, p.Or(rest...)))...)
		}
		// EF of a predicate has faster searches than EF of a temporal formula.
		if predicates, rest := b.Split((*Formula).IsPredicate); q == Exists && a.Op == True && rest != nil {
			goals := append(rest, p.Or(predicates...))
			for i, goal := range goals {
				goals[i] = p.Finally(q, goal)
			}
			return p.Or(goals...)
		}
	case b.Op == And:
		if out, rest := b.Split(func(f *Formula) bool { return f.eventual && f.negation.eventual }); out != nil {
			return p.And(append(out, p.Until(q, a, p.And(rest...)))...)
		}
	}
	return nil
}

// Split divides the operands of f by a test.
func (f *Formula) Split(test func(*Formula) bool) (passed, failed []*Formula) {
	for _, operand := range f.Operands {
		if test(operand) {
			passed = append(passed, operand)
		} else {
			failed = append(failed, operand)
		}
	}
	return passed, failed
}

// Quantify returns A f or E f, as far as possible in CTL.
func (p *Pool) Quantify(q Quantifier, f *Formula) *Formula {
	switch {
	case f.IsState():
		return f
	case q == Exists:
		return p.Quantify(All, f.Not()).Not()
	case f.Op == And:
		parts := make([]*Formula, len(f.Operands))
		for i, operand := range f.Operands {
			parts[i] = p.Quantify(q, operand)
		}
		return p.And(parts...)
	case f.Op == Or:
		if states, paths := f.Split((*Formula).IsState); states != nil {
			return p.Or(append(states, p.Quantify(q, p.Or(paths...)))...)
		}
	case !slices.ContainsFunc(f.Operands, func(g *Formula) bool { return !g.IsState() }):
		return p.apply(f.Op, q, f.Operands)
	}
	return p.intern(&Formula{Op: Path, Quantifier: q, Operands: []*Formula{f}})
}

// apply builds a formula that is no leaf.
func (p *Pool) apply(op Op, q Quantifier, operands []*Formula) *Formula {
	switch op {
	case And:
		return p.And(operands...)
	case Or:
		return p.Or(operands...)
	case Next:
		return p.Next(q, operands[0])
	case Until:
		return p.Until(q, operands[0], operands[1])
	case Release:
		return p.Release(q, operands[0], operands[1])
	}
	return p.Quantify(q, operands[0])
}
