package temporal

import (
	"slices"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/ltl/logic"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
)

// isCovered tries to prove that a predicate can be reached from every marking
// that the state equation allows. It asks for such a marking outside the regions
// known to lead to the goal, finds a run from there, and adds the region from
// which that run works, until no marking is left.
func (s *simplifier) isCovered(goal *logic.Formula) bool {
	if s.local == nil || goal.IsConstant() {
		return false
	}
	reachable := s.pool.Finally(logic.Exists, goal)
	test := s.local.part(goal).test
	if test.dead != nil {
		return false
	}
	limit := s.local.spent + s.fuel
	outside := linear.Normal(s.net.Net, goal.Not().Predicate())
	for range s.regions {
		outcome := s.equation.Solve(s.ctx, outside, s.effort)
		if outcome.Refuted {
			return s.used.Note(true, "state equation")
		}
		m := s.candidate(outcome.Counts)
		if m == nil || !outside.Holds(s.net.Net, m) {
			return false
		}
		from := s.local.admit(s.local.space.Add(m))
		if s.local.swarm(reachable, from, limit-s.local.spent, ask.Yes, ask.No) != ask.Yes {
			return false
		}
		run := explain(s.local, s.local.graph, s.local.meter, reachable, from, nil)
		if run == nil {
			return false
		}
		region := s.region(m, run.Path, test.live)
		outside = linear.All(outside, linear.Normal(s.net.Net, petri.Not{Operand: region}))
	}
	return false
}

// candidate returns the marking that firing counts lead to, or nil if that is none.
func (s *simplifier) candidate(counts []int) petri.Marking {
	m := s.net.Initial()
	for t, count := range counts {
		linear.Shift(m, s.net.Effect(petri.Transition(t)), count)
	}
	if slices.ContainsFunc(m, func(tokens int) bool { return tokens < 0 }) {
		return nil
	}
	return m
}

// region returns a conjunction that holds in m, and wherever it holds the path
// can fire and leads to the goal.
func (s *simplifier) region(m petri.Marking, path []petri.Transition, goal *packed.Predicate) petri.Predicate {
	var conditions []petri.Predicate
	now := slices.Clone(m)
	// need translates a condition on the current marking into one on the first.
	need := func(a petri.AtMost) {
		conditions = append(conditions, linear.Inequality(a.Sum, a.Bound-linear.Weigh(a.Sum, now)+linear.Weigh(a.Sum, m)))
	}
	for _, t := range path {
		for _, a := range s.net.Pre(t) {
			need(linear.AtLeast([]petri.Arc{{Place: a.Place, Weight: 1}}, a.Weight))
		}
		for _, a := range s.net.Inhibitors(t) {
			need(petri.AtMost{Sum: []petri.Arc{{Place: a.Place, Weight: 1}}, Bound: a.Weight - 1})
		}
		linear.Shift(now, s.net.Effect(t), 1)
	}
	for work := []packed.Predicate{*goal}; len(work) > 0; work = work[1:] {
		switch p := work[0]; p.Operator {
		case packed.AtMost:
			need(petri.AtMost{Sum: p.Sum, Bound: p.Bound})
		case packed.All:
			work = append(work, p.Operands...)
		case packed.Any:
			work = append(work, p.Operands[slices.IndexFunc(p.Operands, func(o packed.Predicate) bool { return o.Holds(now) })])
		}
	}
	return linear.All(conditions...)
}
