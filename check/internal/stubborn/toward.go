package stubborn

import (
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/petri"
)

// Toward returns, in ascending order, the enabled transitions of a set that is
// directed at goal, which must be false in m (Schmidt, "Stubborn sets for
// standard properties"). Firing only these preserves whether the goal is
// reachable, and by how few steps, with no proviso. An empty result means that
// it is not. The slice is valid until the next call.
func (s *Sets) Toward(m petri.Marking, enabled []petri.Transition, goal *packed.Predicate) []petri.Transition {
	s.begin(m, enabled)
	s.upSet(goal)
	// A member only has to move to the front of a path to the goal, so it does
	// not matter what can disable it. What it excludes may therefore lie on that path.
	return s.gather(s.scratch, enabled, func(t node) {
		for _, a := range s.net.Effect(t) {
			s.include(s.role(a.Place, harmed(a)))
		}
	})
}

// Around returns, in ascending order, the enabled transitions of a stubborn set
// that contains the seeds. The slice is valid until the next call.
func (s *Sets) Around(m petri.Marking, enabled, seeds []petri.Transition) []petri.Transition {
	s.begin(m, enabled)
	return s.gather(seeds, enabled, func(t node) { s.include(s.static(t)...) })
}

// gather closes the seeds under scapegoats and the conflicts of enabled members.
func (s *Sets) gather(seeds, enabled []petri.Transition, includeConflicts func(node)) []petri.Transition {
	s.stack = s.stack[:0]
	s.include(seeds...)
	for i := 0; i < len(s.stack) && len(s.result) < len(enabled); i++ {
		n := s.stack[i]
		if n >= s.firstGoal {
			s.include(s.static(n)...)
		} else if scapegoat, disabled := s.scapegoat(n); disabled {
			s.include(scapegoat)
		} else {
			s.result = append(s.result, n)
			includeConflicts(n)
		}
	}
	slices.Sort(s.result)
	return s.result
}

func (s *Sets) include(nodes ...node) {
	for _, n := range nodes {
		if s.order[n] < s.base {
			s.order[n] = s.base
			s.stack = append(s.stack, n)
		}
	}
}
