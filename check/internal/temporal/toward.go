package temporal

import (
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/petri"
)

// A regression works backwards from a goal to the transitions that can fire now.
type regression struct {
	// seen is indexed by transition, and then by place and direction.
	seen         []uint32
	round        uint32
	queue, found []petri.Transition
}

// toward returns the enabled transitions from which the fewest steps lead to a
// change in favour of the goal, which is false in m. If there are none, the goal
// is unreachable: it needs a transition that waits, like all that could help it,
// for others among them.
func (a *agenda) toward(m petri.Marking, goal *packed.Predicate) []petri.Transition {
	a.round++
	a.queue, a.found = a.queue[:0], a.found[:0]
	a.wantPredicate(m, goal)
	for done := 0; done < len(a.queue) && len(a.found) == 0; {
		for level := len(a.queue); done < level; done++ {
			t, enabled := a.queue[done], true
			for _, guard := range a.net.Guards(t) {
				if !guard.Met(m) {
					enabled = false
					a.want(guard.Place, !guard.Inhibitor)
				}
			}
			if enabled {
				a.found = append(a.found, t)
			}
		}
	}
	return a.found
}

func (a *agenda) wantPredicate(m petri.Marking, p *packed.Predicate) {
	for _, term := range p.Sum {
		a.want(term.Place, term.Weight < 0)
	}
	for i := range p.Operands {
		if operand := &p.Operands[i]; p.Operator == packed.Any || !operand.Holds(m) {
			a.wantPredicate(m, operand)
		}
	}
}

func (a *agenda) want(p petri.Place, more bool) {
	index, transitions := a.net.NumTransitions()+2*int(p), a.net.Decreasers(p)
	if more {
		index, transitions = index+1, a.net.Increasers(p)
	}
	if a.seen[index] == a.round {
		return
	}
	a.seen[index] = a.round
	for _, t := range transitions {
		if a.seen[t] != a.round {
			a.seen[t], a.queue = a.round, append(a.queue, t)
		}
	}
}
