package temporal

import (
	"github.com/petrel/petrel/ltl/logic"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
)

// maxPreimage limits the size of a predicate times the transitions that change it.
const maxPreimage = 1 << 13

// necessary returns a predicate that holds wherever f does.
func (s *simplifier) necessary(f *logic.Formula) *logic.Formula {
	if !s.lookAhead {
		return s.pool.Necessary(f)
	}
	return s.pool.NecessaryAhead(f, s.preimage)
}

// preimage returns a predicate that holds wherever X of the predicate f does. It
// says exactly that if f is small and does not mention DEADLOCK.
func (s *simplifier) preimage(q logic.Quantifier, f *logic.Formula) *logic.Formula {
	f = s.pool.Rewrite(f, func(g *logic.Formula) *logic.Formula {
		if _, ok := g.Atom.(petri.Deadlock); ok {
			return s.pool.Constant(true)
		}
		return g
	})
	if f.IsConstant() {
		return f
	}
	changers := visible(s.net, newTest(s.net, f))
	switch {
	case f.Size()*int(changers.Count()) > maxPreimage:
		return s.pool.Constant(true)
	case q == logic.All:
		return s.possiblyNext(f.Not(), changers.Test).Not()
	}
	return s.possiblyNext(f, changers.Test)
}

// possiblyNext spells out EX of a predicate that only some transitions change.
func (s *simplifier) possiblyNext(f *logic.Formula, changes func(transition uint) bool) *logic.Formula {
	normal := linear.Normal(s.net.Net, f.Predicate())
	var changing, idle, options petri.Or
	for t := range petri.Transition(s.net.NumTransitions()) {
		if !changes(uint(t)) {
			idle = append(idle, petri.Fireable(t))
			continue
		}
		afterwards := linear.Map(normal, func(atom petri.Predicate) petri.Predicate {
			a, ok := atom.(petri.AtMost)
			if !ok {
				return atom
			}
			for _, term := range a.Sum {
				a.Bound -= term.Weight * s.net.EffectOn(t, term.Place)
			}
			return a
		})
		changing, options = append(changing, petri.Fireable(t)), append(options, petri.And{petri.Fireable(t), afterwards})
	}
	// Where no transition is enabled, the marking repeats.
	stays := append(idle, petri.Not{Operand: changing})
	return s.pool.Or(s.pool.Predicate(options), s.pool.And(f, s.pool.Predicate(stays)))
}
