package ask

import (
	"iter"
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/petri"
)

// An End says how the runs of a net should end. A terminal component of the
// reachability graph, which is a deadlock or a livelock, is bad unless Ended or
// Overflow holds somewhere in it, or Limit throughout.
type End struct {
	Ended petri.Predicate
	// Limit holds where the net cuts off what it models, and Overflow where what it
	// cuts off may be infinite. Overflow implies Limit.
	Limit, Overflow petri.Predicate
	// Outcomes tell ended markings apart.
	Outcomes []petri.Predicate
	Causes   []Cause
	// Upstream, if not nil, reports whether the second cause merely waits for the first.
	Upstream func(first, second int) bool
}

// A Cause applies to a terminal component if Throughout holds in all its markings and
// Somewhere in one. It explains a bad one unless a cause upstream of it applies too.
type Cause struct{ Throughout, Somewhere petri.Predicate }

// Map returns e with each predicate replaced, always in the same order.
func (e End) Map(replace func(petri.Predicate) petri.Predicate) *End {
	e.Ended, e.Limit, e.Overflow = replace(e.Ended), replace(e.Limit), replace(e.Overflow)
	e.Outcomes, e.Causes = slices.Clone(e.Outcomes), slices.Clone(e.Causes)
	for i, outcome := range e.Outcomes {
		e.Outcomes[i] = replace(outcome)
	}
	for i, c := range e.Causes {
		e.Causes[i] = Cause{replace(c.Throughout), replace(c.Somewhere)}
	}
	return &e
}

// Stuck holds in the bad deadlocks.
func (e *End) Stuck() petri.Predicate {
	return petri.And{petri.Deadlock{}, petri.Not{Operand: petri.Or{e.Ended, e.Limit}}}
}

// NotEnded is the class of a marking in which Ended does not hold.
const NotEnded = "-"

// firstOutcome starts a run of a million valid runes. A class has one for each of its outcomes.
const firstOutcome = 0xe000

// Classifier returns a function that gives ended markings the same class if they have the same outcomes.
func (e *End) Classifier(n *packed.Net) func(petri.Marking) string {
	ended, outcomes := n.Predicate(e.Ended), make([]*packed.Predicate, len(e.Outcomes))
	for i, outcome := range e.Outcomes {
		outcomes[i] = n.Predicate(outcome)
	}
	return func(m petri.Marking) string {
		if !ended.Holds(m) {
			return NotEnded
		}
		var class []rune
		for i, outcome := range outcomes {
			if outcome.Holds(m) {
				class = append(class, firstOutcome+rune(i))
			}
		}
		return string(class)
	}
}

// OutcomesOf returns the positions of the outcomes that a class of ended markings has.
func OutcomesOf(class string) (positions []int) {
	for _, r := range class {
		positions = append(positions, int(r-firstOutcome))
	}
	return positions
}

// EndsIn holds in the terminal markings of a class of ended ones.
func (e *End) EndsIn(class string) petri.Predicate {
	all, positions := petri.And{petri.Deadlock{}, e.Ended}, OutcomesOf(class)
	for i, outcome := range e.Outcomes {
		if !slices.Contains(positions, i) {
			outcome = petri.Not{Operand: outcome}
		}
		all = append(all, outcome)
	}
	return all
}

// A Judge is an [End] compiled for a net.
type Judge struct {
	Good, Limit           *packed.Predicate
	Throughout, Somewhere []*packed.Predicate // by cause
	upstream              func(first, second int) bool
}

// Judge compiles e.
func (e *End) Judge(n *packed.Net) *Judge {
	j := &Judge{Good: n.Predicate(petri.Or{e.Ended, e.Overflow}), Limit: n.Predicate(e.Limit), upstream: e.Upstream}
	for _, c := range e.Causes {
		j.Throughout, j.Somewhere = append(j.Throughout, n.Predicate(c.Throughout)), append(j.Somewhere, n.Predicate(c.Somewhere))
	}
	return j
}

// Upstream is [End.Upstream].
func (j *Judge) Upstream(first, second int) bool {
	return j.upstream != nil && j.upstream(first, second)
}

// Blame returns the causes that explain a terminal component, or nil unless it is
// bad. If none applies, it returns the position after the last.
func (j *Judge) Blame(component iter.Seq[petri.Marking]) []int {
	var applying []int
	seen, first, free := map[int]bool{}, true, false
	for m := range component {
		if j.Good.Holds(m) {
			return nil
		}
		for c := 0; first && c < len(j.Throughout); c++ {
			applying = append(applying, c)
		}
		applying = slices.DeleteFunc(applying, func(c int) bool { return !j.Throughout[c].Holds(m) })
		for _, c := range applying {
			seen[c] = seen[c] || j.Somewhere[c].Holds(m)
		}
		first, free = false, free || !j.Limit.Holds(m)
	}
	applying = slices.DeleteFunc(applying, func(c int) bool { return !seen[c] })
	switch {
	case !free:
		return nil
	case len(applying) == 0:
		return []int{len(j.Throughout)}
	}
	return slices.DeleteFunc(slices.Clone(applying), func(c int) bool {
		return slices.ContainsFunc(applying, func(other int) bool { return j.Upstream(other, c) })
	})
}
