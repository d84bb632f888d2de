package check

import (
	"cmp"
	"maps"
	"slices"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/invariant"
	"github.com/petrel/petrel/petri/linear"
)

// end says how the model should end, and returns the remark of each of its outcomes.
func (c *checker) end() (*ask.End, []petri.Remark) {
	end := &ask.End{Ended: petri.Const(false), Limit: reachesAny(c.limits(anyLimit)), Overflow: reachesAny(c.limits(isOverflow))}
	if c.model.Process == nil {
		return end, nil
	}
	end.Ended = c.model.Process.Ended
	var remarks []petri.Remark
	positions := map[petri.Remark]int{}
	for _, outcome := range c.model.Process.Outcomes {
		if i, seen := positions[outcome.Remark]; seen {
			end.Outcomes[i] = petri.Or{end.Outcomes[i], outcome.When}
		} else {
			positions[outcome.Remark] = len(remarks)
			remarks, end.Outcomes = append(remarks, outcome.Remark), append(end.Outcomes, outcome.When)
		}
	}
	return end, remarks
}

// endings turns the classes of terminal markings into groups, in the order of their outcomes.
func endings(classes map[string]int64, outcomes []petri.Remark) (endings []Ending) {
	for _, class := range slices.Sorted(maps.Keys(classes)) {
		if class == ask.NotEnded {
			continue
		}
		ending := Ending{States: classes[class]}
		for _, position := range ask.OutcomesOf(class) {
			ending.Outcomes = append(ending.Outcomes, outcomes[position])
		}
		endings = append(endings, ending)
	}
	return endings
}

func (c *checker) terminates() inquiry {
	end, outcomes := c.end()
	return inquiry{[]ask.Question{{Kind: ask.Terminate, End: end}}, func(answers []ask.Answer) Result {
		switch a := answers[0]; {
		case a.Verdict == ask.Yes:
			return Result{Verdict: Holds, Endings: endings(a.Classes, outcomes), Assumptions: append(c.assumedExits(), c.withinLimits()...)}
		case a.Verdict == ask.No:
			informed := *c
			informed.Reachable = a.Reachable
			return informed.stuck(end, c.trimmed(a.Run, nil))
		case a.Limit == ask.ErrOverflow:
			return c.despiteOverflow(*end, c.overflowAfter(a.Run.Path))
		case a.Limit == ask.ErrAtLimit:
			return Result{Verdict: Unknown, Reason: a.Limit.Error(), Assumptions: c.withinLimits()}
		default:
			return c.unknown(a.Limit)
		}
	}}
}

// despiteOverflow looks for a livelock in which tokens pile up, and from which no number of them would
// lead out, since one is in a trap of places that are empty at the end.
func (c *checker) despiteOverflow(end ask.End, overflow error) Result {
	n, inTrap := c.model.Net, make([]bool, c.net.NumPlaces())
	ended := linear.Normal(n, end.Ended)
	conjuncts, isAnd := ended.(petri.And)
	if !isAnd {
		conjuncts = petri.And{ended}
	}
	for _, conjunct := range conjuncts {
		if empty, ok := conjunct.(petri.AtMost); ok && empty.Bound == 0 && !slices.ContainsFunc(empty.Sum, func(a petri.Arc) bool { return a.Weight < 0 }) {
			for _, a := range empty.Sum {
				inTrap[a.Place] = true
			}
		}
	}
	invariant.ShrinkToTrap(n, inTrap)
	var free petri.AtMost
	for p, trapped := range inTrap {
		if trapped {
			free.Sum = append(free.Sum, petri.Arc{Place: petri.Place(p), Weight: 1})
		}
	}
	if end.Overflow = (petri.And{end.Overflow, free}); free.Sum != nil {
		if a := c.answers(ask.Question{Kind: ask.Terminate, End: &end})[0]; a.Verdict == ask.No {
			return c.stuck(&end, c.trimmed(a.Run, nil))
		}
	}
	return c.unknown(overflow)
}

func (c *checker) deadlockFree() inquiry {
	end, _ := c.end()
	end.Ended, end.Outcomes = petri.Const(false), nil
	questions := append([]ask.Question{{Kind: ask.Reach, Goal: end.Stuck(), Decisive: ask.Yes}}, c.watchOverflow()...)
	return inquiry{questions, func(answers []ask.Answer) Result {
		if answers[0].Verdict != ask.Yes {
			return c.holdsUnless(cmp.Or(c.overflowed(answers[1:]), limitOf(answers)))
		}
		witness := cmp.Or(c.shortest(end.Stuck()), (*Witness)(answers[0].Run))
		end.Ended = petri.Not{Operand: petri.Deadlock{}} // so that no livelock is blamed
		return c.explain(end, witness)
	}}
}

// stuck words a run into a deadlock or a livelock.
func (c *checker) stuck(end *ask.End, w *Witness) Result {
	if len(w.Cycle) == 0 {
		return c.explain(end, cmp.Or(c.shortest(end.Stuck()), w))
	}
	result := c.explain(end, w)
	result.Assumptions = c.withinLimits() // one more instance might break the cycle
	return result
}
