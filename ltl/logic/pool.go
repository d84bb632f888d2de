package logic

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
)

// A Pool builds formulas. It is safe for concurrent use, but orders operands
// by their age, so only a pool used in a fixed order gives fixed results.
type Pool struct {
	mutex    sync.Mutex
	formulas map[string]*Formula
	truth    *Formula
}

// NewPool returns a pool that holds the two constants.
func NewPool() *Pool {
	p := &Pool{formulas: map[string]*Formula{}}
	p.truth = p.intern(&Formula{Op: True})
	return p
}

// intern returns the pool's copy of f, whose operator is True, Literal, And,
// Next, Until or Path. The others come into being as negations.
func (p *Pool) intern(f *Formula) *Formula {
	key := f.key()
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if known := p.formulas[key]; known != nil {
		return known
	}
	dual := &Formula{Op: f.Op, Quantifier: -f.Quantifier, Operands: negations(f.Operands), Atom: f.Atom, Negated: f.Op == Literal}
	if f.Op == True || f.Op == And || f.Op == Until {
		dual.Op++
	}
	f.id, dual.id = len(p.formulas), len(p.formulas)+1
	f.negation, dual.negation = dual, f
	f.summarise()
	dual.summarise()
	p.formulas[key], p.formulas[dual.key()] = f, dual
	return f
}

func (f *Formula) key() string {
	key := []byte{byte(f.Op), byte(f.Quantifier)}
	add := func(n int) { key = binary.AppendVarint(key, int64(n)) }
	for _, operand := range f.Operands {
		add(operand.id)
	}
	if f.Negated {
		key[1] = 1
	}
	switch atom := f.Atom.(type) {
	case petri.Fireable:
		add(int(atom))
	case petri.AtMost:
		add(atom.Bound)
		for _, a := range atom.Sum {
			add(int(a.Place))
			add(a.Weight)
		}
	}
	return string(key)
}

// summarise derives the attributes of f from its operands.
func (f *Formula) summarise() {
	f.size, f.eventual = 1, true
	for _, operand := range f.Operands {
		f.size = min(f.size+operand.size, maxSize)
		f.contains |= operand.contains
		f.eventual = f.eventual && operand.eventual
	}
	switch f.Op {
	case Literal:
		f.eventual = false
		if _, ok := f.Atom.(petri.Deadlock); ok && f.Negated {
			f.contains = whenAlive
		} else if ok {
			f.contains = whenDead
		}
	case Path:
		f.contains, f.eventual = f.contains&^freeLinear|hasPath|quantified, false
	case Next, Until, Release:
		if f.Quantifier == Linear {
			f.contains |= freeLinear
		} else {
			f.contains |= quantified
		}
		if f.Op == Next {
			f.contains |= hasNext
		}
		if f.Last().IsPredicate() && f.Op == Until && f.Operands[0].Op == True {
			f.contains &^= whenDead
		} else if f.Last().IsPredicate() && f.Op == Release && f.Operands[0].Op == False {
			f.contains &^= whenAlive
		}
		f.eventual = f.Quantifier != All && (f.Last().eventual || f.IsFinally(f.Quantifier))
	}
}

func negations(formulas []*Formula) []*Formula {
	negated := make([]*Formula, len(formulas))
	for i, f := range formulas {
		negated[i] = f.negation
	}
	return negated
}

// Constant returns true or false.
func (p *Pool) Constant(value bool) *Formula {
	if value {
		return p.truth
	}
	return p.truth.negation
}

// Predicate returns the formula that holds where a state predicate does.
func (p *Pool) Predicate(predicate petri.Predicate) *Formula {
	each := func(predicates []petri.Predicate) []*Formula {
		formulas := make([]*Formula, len(predicates))
		for i, operand := range predicates {
			formulas[i] = p.Predicate(operand)
		}
		return formulas
	}
	switch q := predicate.(type) {
	case petri.Const:
		return p.Constant(bool(q))
	case petri.Not:
		return p.Predicate(q.Operand).Not()
	case petri.And:
		return p.And(each(q)...)
	case petri.Or:
		return p.Or(each(q)...)
	case petri.AtMost:
		return p.atMost(petri.AtMost{Sum: linear.Collect(q.Sum), Bound: q.Bound})
	}
	return p.intern(&Formula{Op: Literal, Atom: predicate})
}

// atMost makes the first weight positive, so that a comparison and its
// complement share an atom.
func (p *Pool) atMost(a petri.AtMost) *Formula {
	switch {
	case len(a.Sum) == 0:
		return p.Constant(a.Bound >= 0)
	case a.Sum[0].Weight < 0:
		return p.atMost(linear.Negate(a)).Not()
	case a.Bound < 0 && !slices.ContainsFunc(a.Sum, func(a petri.Arc) bool { return a.Weight < 0 }):
		return p.Constant(false)
	}
	return p.intern(&Formula{Op: Literal, Atom: a})
}

// Or returns the disjunction of its operands.
func (p *Pool) Or(operands ...*Formula) *Formula { return p.And(negations(operands)...).Not() }

// And returns the conjunction of its operands.
func (p *Pool) And(operands ...*Formula) *Formula {
	var flat []*Formula
	for _, f := range operands {
		switch f.Op {
		case False:
			return f
		case And:
			flat = append(flat, f.Operands...)
		case True:
		default:
			flat = append(flat, f)
		}
	}
	slices.SortFunc(flat, byID)
	flat = slices.Compact(flat)
	given := func(f *Formula) bool {
		_, found := slices.BinarySearchFunc(flat, f, byID)
		return found
	}
	simpler, changed := slices.Clone(flat), false
	for i, f := range flat {
		simpler[i] = p.assuming(f, given)
		changed = changed || simpler[i] != f
	}
	switch {
	case changed:
		return p.And(simpler...)
	case len(flat) == 0:
		return p.truth
	case len(flat) == 1:
		return flat[0]
	}
	return p.intern(&Formula{Op: And, Operands: flat})
}

func byID(a, b *Formula) int { return cmp.Compare(a.id, b.id) }

// assuming simplifies a conjunct by the smaller conjuncts beside it.
func (p *Pool) assuming(f *Formula, given func(*Formula) bool) *Formula {
	refuted := func(g *Formula) bool { return given(g.negation) }
	switch {
	case refuted(f), f.Op == Release && refuted(f.Last()):
		return p.Constant(false)
	case f.Op == Or && slices.ContainsFunc(f.Operands, given), f.Op == Until && given(f.Last()):
		return p.truth
	case f.Op == Or && slices.ContainsFunc(f.Operands, refuted):
		return p.Or(slices.DeleteFunc(slices.Clone(f.Operands), refuted)...)
	}
	return f
}
