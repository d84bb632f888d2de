package temporal

import (
	"math/bits"
	"math/rand/v2"

	"github.com/bits-and-blooms/bitset"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/stubborn"
	"github.com/petrel/petrel/check/internal/tuning"
	"github.com/petrel/petrel/ltl/logic"
)

// A local checker evaluates CTL on the fly, from the states that matter
// (Vergauwen and Lewi, "A linear local model checking algorithm for CTL").
//
// Each search has only so much fuel, and may answer maybe. So a subformula that
// cannot be settled in one state does not keep the search from others, where it
// can. An evaluation therefore wants one answer: it reads maybe as the other,
// and by monotonicity it is right whenever it gets the one it wants.
type local struct {
	*graph
	pool   *logic.Pool
	agenda *agenda
	random *rand.Rand
	sets   *stubborn.Sets // nil for no reduction
	// reduced is set once an edge has been left out.
	reduced bool
	parts   map[*logic.Formula]*part

	// spent counts steps, and the innermost search must stop when it reaches limit.
	spent, limit int64
	// unit is the least fuel of a nested search; 0 lets it have all there is.
	unit int64
	// maxDepth, if not 0, cuts the paths of searches for a witness.
	maxDepth int
	searches int // how many are running
}

// A part is a subformula with what is known about it.
type part struct {
	*logic.Formula
	operands []*part
	test     *test // for a predicate

	// The rest is for temporal formulas under E, to which those under A refer.
	dual   *part
	values []ask.Verdict // by state
	// order has, by state, its position in the running search if that is
	// above base, and finished once its component is complete.
	order       []uint32
	base, clock uint32
	calls       uint64
	// guide must hold where the search meets its goal.
	guide *test
	// hints are likely to hold there.
	hints []*test
	// visible is set if stubborn sets of invisible transitions preserve the formula.
	visible *bitset.BitSet
}

func newLocal(g *graph, pool *logic.Pool, sets *stubborn.Sets, random *rand.Rand) *local {
	return &local{graph: g, pool: pool, agenda: newAgenda(g.net, random), random: random, sets: sets, parts: map[*logic.Formula]*part{}}
}

func (l *local) part(f *logic.Formula) *part {
	p := l.parts[f]
	if p != nil {
		return p
	}
	p = &part{Formula: f}
	l.parts[f] = p
	switch {
	case f.IsPredicate():
		p.test = newTest(l.net, f)
	case f.Quantifier == logic.All:
		p.dual = l.part(f.Not())
	case f.Op == logic.And || f.Op == logic.Or:
		predicates, temporal := f.Split((*logic.Formula).IsPredicate)
		for _, operand := range append(predicates, temporal...) {
			p.operands = append(p.operands, l.part(operand))
		}
	default:
		for _, operand := range f.Operands {
			p.operands = append(p.operands, l.part(operand))
		}
		if f.Op == logic.Until {
			p.guide = l.part(l.pool.Necessary(f.Last())).test
			p.hints = l.hints(f.Last())
		}
		if a, b := p.operands[0].test, p.operands[len(p.operands)-1].test; f.IsReorderable() && a != nil && b != nil && l.sets != nil {
			p.visible = visible(l.net, a, b)
		}
	}
	return p
}

// hints returns predicates worth making true on the way to a temporal goal.
func (l *local) hints(goal *logic.Formula) []*test {
	var hints []*test
	for _, f := range goal.Subformulas() {
		if f.IsPredicate() {
			continue
		}
		if hint := l.part(l.pool.Stationary(f)); !hint.IsConstant() {
			hints = append(hints, hint.test)
		}
	}
	return hints
}

// decide evaluates f in s with so much fuel.
func (l *local) decide(f *logic.Formula, s state, want ask.Verdict, fuel int64) ask.Verdict {
	l.limit = l.spent + fuel
	value := l.evaluate(l.part(f), s, want)
	if l.err != nil {
		return ask.Unknown
	}
	return value
}

// swarm evaluates f in s by many short searches, which want each of the given
// answers in turn and share what they find out.
func (l *local) swarm(f *logic.Formula, s state, fuel int64, wants ...ask.Verdict) ask.Verdict {
	end := l.spent + fuel
	for i := uint64(1); l.spent < end && l.err == nil; i++ {
		allowance := min(end-l.spent, max(tuning.SwarmFuel, fuel/64)*luby(i))
		l.unit = 2 << l.random.IntN(bits.Len64(uint64(allowance))*2/3+1)
		if l.maxDepth = 0; l.random.IntN(4) == 0 {
			l.maxDepth = 2 << l.random.IntN(6)
		}
		for _, want := range wants {
			l.spent++
			if value := l.decide(f, s, want, allowance); value != ask.Unknown {
				return value
			}
		}
	}
	return ask.Unknown
}

// exhaust evaluates f in s by one search, in which no part is cut short.
func (l *local) exhaust(f *logic.Formula, s state, fuel int64) ask.Verdict {
	l.unit, l.maxDepth = 0, 0
	return l.decide(f, s, ask.Yes, fuel)
}

// value implements [valuation].
func (l *local) value(f *logic.Formula, s state) ask.Verdict { return l.decide(f, s, ask.Yes, 0) }

func (l *local) exhausted() bool { return l.spent >= l.limit || l.err != nil }

func (l *local) evaluate(p *part, s state, want ask.Verdict) ask.Verdict {
	switch {
	case p.test != nil:
		return ask.VerdictOf(l.holds(p.test, s))
	case p.dual != nil:
		return -l.evaluate(p.dual, s, -want)
	case p.Op == logic.And:
		return l.junction(p, s, want, ask.No)
	case p.Op == logic.Or:
		return l.junction(p, s, want, ask.Yes)
	case p.known(s) != ask.Unknown || l.exhausted():
		return p.known(s)
	}
	outer := l.limit
	if p.calls++; l.searches > 0 && l.unit > 0 {
		l.limit = min(outer, l.spent+l.unit*luby(p.calls))
	}
	l.searches++
	if p.Op == logic.Next {
		l.record(p, s, l.next(p, s, want))
	} else {
		l.search(p, s, want)
	}
	l.searches--
	l.limit = outer
	return p.known(s)
}

func (p *part) known(s state) ask.Verdict {
	if int(s) < len(p.values) {
		return p.values[s]
	}
	return ask.Unknown
}

func (l *local) record(p *part, s state, value ask.Verdict) {
	if value != ask.Unknown && l.err == nil && cover(l.meter, &p.values, s, &l.err) {
		p.values[s] = value
	}
}

// luby returns the i-th number of 1 1 2 1 1 2 4 ..., the allowances that lose
// least when the right one is unknown (Luby, Sinclair and Zuckerman, "Optimal
// speedup of Las Vegas algorithms").
func luby(i uint64) int64 {
	for i&(i+1) != 0 {
		i -= 1<<(bits.Len64(i)-1) - 1
	}
	return int64(i+1) / 2
}

// junction evaluates a conjunction or disjunction, which one decisive operand settles.
func (l *local) junction(p *part, s state, want, decisive ask.Verdict) ask.Verdict {
	result := -decisive
	for _, operand := range p.operands {
		switch value := l.evaluate(operand, s, want); {
		case value == decisive:
			return value
		case value == ask.Unknown && want != decisive:
			return ask.Unknown
		case value == ask.Unknown:
			result = ask.Unknown
		}
	}
	return result
}

func (l *local) style() style {
	if l.unit == 0 {
		return style{guided: true}
	}
	return randomStyle(l.random)
}

func (l *local) next(p *part, s state, want ask.Verdict) ask.Verdict {
	a, first, result := l.agenda, len(l.agenda.edges), ask.No
	defer func() { a.edges = a.edges[:first] }()
	l.fail(a.add(l.meter, l.all(s)))
	a.arrange(l.graph, first, l.style(), stutter, nil)
	for len(a.edges) > first {
		if l.step(); l.exhausted() {
			return ask.Unknown
		}
		switch value := l.evaluate(p.operands[0], l.follow(s, a.take()), want); {
		case value == ask.Yes, value == ask.Unknown && want == ask.No:
			return value
		case value == ask.Unknown:
			result = ask.Unknown
		}
	}
	return result
}

func (l *local) step() {
	l.spent++
	l.fail(l.meter.Tick(int64(l.size())))
}
