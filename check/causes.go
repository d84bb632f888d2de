package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/internal/distinct"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
)

// explain returns the violation that w shows, with the causes of every deadlock and
// livelock of a process as its culprits. The search for the verdict has stopped at
// the first, so this takes another.
//
// An element is one culprit in however many ways it gets stuck. Those of the witness come first.
func (c *checker) explain(end *ask.End, w *Witness) Result {
	result := Result{Verdict: Violated, Witness: w}
	if c.model.Process == nil {
		return result
	}
	causes := c.causes()
	blamed := &ask.End{Ended: end.Ended, Limit: end.Limit, Overflow: end.Overflow, Causes: causes.all, Upstream: causes.upstream}
	answers := c.answers(slices.Concat([]ask.Question{{Kind: ask.Blame, End: blamed}, settled()}, c.watchOverflow())...)
	all := answers[0].Causes

	shown := blamed.Judge(c.net).Blame(func(yield func(petri.Marking) bool) {
		m := c.after(w.Path)
		for i := 0; yield(m) && i < len(w.Cycle); i++ {
			linear.Shift(m, c.net.Effect(w.Cycle[i]), 1)
		}
	})
	// A cycle is only a part of its component, so what holds along it may not last.
	if len(w.Cycle) > 0 && all != nil {
		shown = slices.DeleteFunc(shown, func(cause int) bool { return !slices.Contains(all, cause) })
	}
	result = c.cut(result, cmp.Or(c.overflowed(answers[2:]), limitOf(answers), budget.Expired(causes.ctx)))
	positions := map[*petri.Element]int{}
	var unshown []int
	for i, cause := range distinct.Of(slices.Concat(shown, all)) {
		r := causes.remarks[cause]
		if at, named := positions[r.Element]; !named {
			positions[r.Element], result.Culprits = len(result.Culprits), append(result.Culprits, r)
			if i < len(shown) {
				result.Runs = append(result.Runs, w)
			} else {
				unshown = append(unshown, cause)
			}
		} else if i < len(shown) && result.Culprits[at].Text != r.Text {
			result.Culprits[at].Text += "; " + r.Text
		}
	}
	if len(result.Culprits) == 1 && result.Culprits[0].Element == nil && slices.Contains(all, len(causes.all)) {
		result.Culprits, result.Runs = nil, nil // The verdict says as much.
	} else if unshown != nil {
		runs := c.runsInto(blamed, unshown, answers[0].Deadlocks)
		for _, cause := range unshown {
			result.Runs = append(result.Runs, runs[cause])
		}
	}
	return result
}

// causes holds the reasons for which a process may fail to end: its loops and then its waits.
type causes struct {
	ctx context.Context
	net *packed.Net
	all []ask.Cause
	// remarks has one more, for a failure that none of them explains.
	remarks []petri.Remark
	// awaited lists for each the transitions that could bring it what it lacks.
	awaited [][]petri.Transition
	// steps has the transitions of each element, and downstream those that could follow them.
	steps      map[*petri.Element][]petri.Transition
	downstream map[*petri.Element]*bitset.BitSet
}

func (c *checker) causes() *causes {
	s := &causes{ctx: c.Budget.Context(), net: c.net, steps: map[*petri.Element][]petri.Transition{}, downstream: map[*petri.Element]*bitset.BitSet{}}
	for t := range petri.Transition(c.net.NumTransitions()) {
		if e := c.net.TransitionOrigin(t).Element; e != nil {
			s.steps[e] = append(s.steps[e], t)
		}
	}
	add := func(cause ask.Cause, r petri.Remark, awaited []petri.Transition) {
		s.all, s.remarks, s.awaited = append(s.all, cause), append(s.remarks, r), append(s.awaited, awaited)
	}
	for _, loop := range c.model.Process.Loops {
		repeats := ask.Cause{Throughout: petri.Not{Operand: fireable(loop.Exits)}, Somewhere: fireable(s.steps[loop.Element])}
		add(repeats, remark(loop.Element, "%v repeats for ever"), loop.Exits)
	}
	initial := c.net.Initial()
	for _, wait := range c.model.Process.Waits {
		// A wait is for a place to be filled, or for one to leave its initial state.
		var awaited []petri.Transition
		c.net.Predicate(wait.When).Terms(func(term petri.Arc) {
			if term.Weight > 0 {
				awaited = append(awaited, c.net.Increasers(term.Place)...)
			} else if initial[term.Place] > 0 {
				awaited = append(awaited, c.net.Decreasers(term.Place)...)
			}
		})
		add(ask.Cause{Throughout: wait.When, Somewhere: petri.Const(true)}, wait.Remark, awaited)
	}
	s.remarks = append(s.remarks, petri.Remark{Text: "the process can also get stuck where no element is known to wait"})
	return s
}

// upstream reports whether the second cause merely waits for the first: the first could
// bring it what it lacks, and not the other way round. Of a circular wait, all are causes.
func (s *causes) upstream(first, second int) bool {
	return s.ctx.Err() == nil && s.remarks[first].Element != s.remarks[second].Element && s.feeds(first, second) && !s.feeds(second, first)
}

func (s *causes) feeds(first, second int) bool {
	element := s.remarks[first].Element
	follows := s.downstream[element]
	if follows == nil {
		follows = bitset.New(uint(s.net.NumTransitions()))
		filled := map[petri.Place]bool{}
		for todo := slices.Clone(s.steps[element]); len(todo) > 0; todo = todo[1:] {
			if follows.Test(uint(todo[0])) {
				continue
			}
			follows.Set(uint(todo[0]))
			for _, a := range s.net.Effect(todo[0]) {
				if a.Weight > 0 && !filled[a.Place] {
					filled[a.Place], todo = true, append(todo, s.net.Decreasers(a.Place)...)
				}
			}
		}
		s.downstream[element] = follows
	}
	return slices.ContainsFunc(s.awaited[second], func(t petri.Transition) bool { return follows.Test(uint(t)) })
}
