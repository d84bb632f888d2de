package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/plan"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/petri"
)

// sound decides classical soundness (van der Aalst, "Verification of Workflow
// Nets", 1997). A process has properties of its own for the three conditions.
func (c *checker) sound() inquiry {
	return inquiry{read: func([]ask.Answer) Result {
		switch {
		case declares(c.model, ProperCompletion):
			return conjunction(c.decide(c.terminates(), declared(ProperCompletion)(c), c.noDeadActivities()))
		case c.model.Process != nil:
			return conjunction(c.decide(c.terminates(), c.noDeadActivities()))
		}
		return c.soundNet()
	}}
}

func (c *checker) soundNet() Result {
	initial, finals, err := c.workflowEnds()
	if err != nil {
		return c.unknown(err)
	}
	if slices.Equal(initial, c.net.Initial()) {
		return c.soundFor(finals)
	}
	model, marked := *c.model, *c
	marked.model, marked.net = &model, plan.StartingAt(c.model.Net, initial)
	model.Net = marked.net.Net
	result := marked.soundFor(finals)
	result.Witness = nil // It would be no run of the net as it was given.
	source := c.placeElement(petri.Place(slices.Index(initial, 1)))
	result.Assumptions = append(result.Assumptions, remark(source, "the net, which has no tokens, starts with one on %v"))
	return result
}

// isWorkflowNet reports whether n has one source place and one sink place, and no
// token but one on the source, if any.
func isWorkflowNet(n *petri.Net) bool {
	sources, sinks := 0, 0
	for i, tokens := range n.Initial() {
		p := petri.Place(i)
		isSource, isSink := len(n.Increasers(p)) == 0, len(n.Postset(p)) == 0
		if isSource && isSink || tokens > 1 || tokens > 0 && !isSource {
			return false
		} else if isSource {
			sources++
		} else if isSink {
			sinks++
		}
	}
	return sources == 1 && sinks == 1
}

// workflowEnds returns the markings in which the net starts and completes: those
// that it declares, or else a token on its only source and on its only sink.
func (c *checker) workflowEnds() (initial petri.Marking, finals []petri.Marking, err error) {
	isEmpty := func(m petri.Marking) bool {
		return !slices.ContainsFunc(m, func(tokens int) bool { return tokens > 0 })
	}
	initial = c.net.Initial()
	if isEmpty(initial) {
		if initial, err = c.onlyPlaceWithout(c.net.Increasers, "incoming", "an initial"); err != nil {
			return nil, nil, err
		}
	}
	// Tools write an empty final marking where the user has set none.
	if finals = slices.DeleteFunc(slices.Clone(c.model.Final), isEmpty); len(finals) > 0 {
		return initial, finals, nil
	}
	sink, err := c.onlyPlaceWithout(c.net.Postset, "outgoing", "a final")
	return initial, []petri.Marking{sink}, err
}

// onlyPlaceWithout returns a token on the one place that has no such neighbours.
func (c *checker) onlyPlaceWithout(neighbours func(petri.Place) []petri.Transition, arcs, marking string) (petri.Marking, error) {
	m, count := make(petri.Marking, c.net.NumPlaces()), 0
	for p := range m {
		if len(neighbours(petri.Place(p))) == 0 {
			m[p], count = 1, count+1
		}
	}
	if count != 1 {
		return nil, fmt.Errorf("this is no workflow net: it lacks %s marking, and %d places rather than one have no %s arc", marking, count, arcs)
	}
	return m, nil
}

func (c *checker) soundFor(finals []petri.Marking) Result {
	var completed petri.Or
	for _, final := range finals {
		completed = append(completed, plan.Exactly(final))
	}
	// A place has a surplus where a final marking is covered, with more tokens on it.
	surplus := make([]petri.Condition, c.net.NumPlaces())
	options := make([]petri.Or, len(surplus))
	for _, final := range finals {
		var covers petri.And
		for p, tokens := range final {
			if tokens > 0 {
				covers = append(covers, atLeast(petri.Place(p), tokens))
			}
		}
		if len(finals) > 1 {
			covers = append(covers, petri.Not{Operand: completed})
		}
		for p, tokens := range final {
			options[p] = append(options[p], petri.And{covers, atLeast(petri.Place(p), tokens+1)})
		}
	}
	for p := range surplus {
		surplus[p] = petri.Condition{Remark: remark(c.placeElement(petri.Place(p)), "%v can have a token too many when the net completes"), When: options[p]}
	}
	inquiries := []inquiry{c.canComplete(completed, surplus)}
	if !c.completesProperlyIfAtAll(finals) {
		inquiries = append(inquiries, c.avoid(surplus, false))
	}
	results := c.decide(append(inquiries, c.noDeadTransitions())...)
	result := conjunction(results)
	if len(results) > 2 && results[0].Verdict != Violated && results[1].Verdict == Violated {
		result.Culprits = slices.Insert(result.Culprits, 0, petri.Remark{Text: leftBehind})
	}
	// A place may be to blame for two conditions.
	named := map[petri.Element]bool{}
	result.Culprits = slices.DeleteFunc(result.Culprits, func(r petri.Remark) (repeated bool) {
		if r.Element != nil && r.Element.Kind == "place" {
			repeated, named[*r.Element] = named[*r.Element], true
		}
		return repeated
	})
	return result
}

const leftBehind = "the net completes with tokens left behind"

// canComplete asks for the option to complete. An unbounded net is unsound
// either way: if it can complete before a pump, it leaves tokens behind after
// one, provided that those inhibit nothing.
func (c *checker) canComplete(completed petri.Predicate, surplus []petri.Condition) inquiry {
	return inquiry{[]ask.Question{{Kind: ask.Recur, Goal: completed}}, func(answers []ask.Answer) Result {
		result := c.resultOf(answers[0])
		if result.Verdict == Unknown {
			inhibits := func(p petri.Place) bool { return len(c.net.Inhibited(p)) > 0 }
			if pumping := c.decide(c.bounded())[0]; pumping.Verdict == Violated && !slices.ContainsFunc(plan.Pumped(c.net, (*search.Run)(pumping.Witness)), inhibits) {
				pumping.CulpritsCut, pumping.Exhausted = result.Reason, result.Exhausted
				return pumping
			}
		}
		if result.Verdict != Violated {
			return result
		}
		m := c.after(result.Witness.Path)
		result.Culprits = []petri.Remark{{Text: "the net cannot complete after this run"}}
		if slices.ContainsFunc(surplus, func(s petri.Condition) bool { return s.When.Holds(c.model.Net, m) }) {
			result.Culprits[0].Text = leftBehind
		}
		end := &ask.End{Ended: completed, Limit: petri.Const(false), Overflow: petri.Const(false)}
		for p, tokens := range m {
			end.Causes = append(end.Causes, ask.Cause{Throughout: petri.Const(true), Somewhere: petri.Marked(petri.Place(p))})
			if tokens > 0 {
				result.Culprits = append(result.Culprits, remark(c.placeElement(petri.Place(p)), "%v holds "+english.Plural(tokens, "token", "")))
			}
		}
		blamed := c.answers(ask.Question{Kind: ask.Blame, End: end})[0]
		for _, p := range blamed.Causes {
			if p < len(m) && m[p] == 0 {
				result.Culprits = append(result.Culprits, remark(c.placeElement(petri.Place(p)), "%v holds a token after another run that cannot complete"))
			}
		}
		return c.cut(result, blamed.Limit)
	}}
}

// completesProperlyIfAtAll reports whether the only final marking is one token
// that nothing takes, while every transition leaves some. Tokens beside it
// could then only go by adding to it.
func (c *checker) completesProperlyIfAtAll(finals []petri.Marking) bool {
	for t := range petri.Transition(c.net.NumTransitions()) {
		if len(c.net.Post(t)) == 0 {
			return false
		}
	}
	sink, err := c.onlyPlaceWithout(c.net.Postset, "", "")
	return err == nil && len(finals) == 1 && slices.Equal(finals[0], sink)
}

// conjunction returns the first violated result with the culprits of all, or else the
// first unknown one, or else the first.
func conjunction(results []Result) Result {
	first := slices.IndexFunc(results, func(r Result) bool { return r.Verdict == Violated })
	if first < 0 {
		return results[max(0, slices.IndexFunc(results, func(r Result) bool { return r.Verdict == Unknown }))]
	}
	result := results[first]
	hasRuns := slices.ContainsFunc(results, func(r Result) bool { return r.Runs != nil })
	result.Culprits, result.Runs = nil, nil
	for _, r := range results {
		if hasRuns {
			result.Runs = slices.Concat(result.Runs, r.Runs, make([]*Witness, len(r.Culprits)-len(r.Runs)))
		}
		result.Culprits, result.CulpritsCut = append(result.Culprits, r.Culprits...), cmp.Or(result.CulpritsCut, r.CulpritsCut, r.Reason)
		result.Exhausted = result.Exhausted || r.Exhausted
	}
	return result
}
