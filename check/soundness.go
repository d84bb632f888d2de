package check

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/reach"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
)

// sound decides classical soundness (van der Aalst, "Verification of Workflow
// Nets", 1997). A process has properties of its own for the three conditions.
func (c *checker) sound() Result {
	switch {
	case c.model.Process != nil && c.model.Language == petri.BPMN:
		return conjunction(c.search([]Property{Terminates, ProperCompletion, NoDeadActivities}))
	case c.model.Process != nil:
		return conjunction(c.search([]Property{Terminates, NoDeadActivities}))
	}
	initial, finals, err := c.workflowEnds()
	if err != nil {
		return c.unknown(err)
	}
	if slices.Equal(initial, c.net.Initial()) {
		return c.soundFor(finals)
	}
	model, marked := *c.model, *c
	model.Net = reach.StartingAt(c.model.Net, initial)
	marked.model, marked.net = &model, packed.Compile(model.Net)
	result := marked.soundFor(finals)
	result.Witness = nil // It would be no run of the net as it was given.
	source := c.placeElement(petri.Place(slices.Index(initial, 1)))
	result.Assumptions = append(result.Assumptions, remark(source, "the net, which has no tokens, starts with one on %v"))
	return result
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
	var completed, covered petri.Or
	for _, final := range finals {
		var covers petri.And
		for p, tokens := range final {
			covers = append(covers, linear.AtLeast([]petri.Arc{{Place: petri.Place(p), Weight: 1}}, tokens))
		}
		completed, covered = append(completed, reach.Exactly(final)), append(covered, covers)
	}
	improper := petri.And{covered, petri.Not{Operand: completed}}
	results := []Result{c.canComplete(completed, improper)}
	if results[0].Verdict != Violated && !c.completesProperlyIfAtAll(finals) {
		results = append(results, c.completesProperly(improper, finals))
	}
	if conjunction(results).Verdict != Violated {
		results = append(results, c.search([]Property{NoDeadTransitions})...)
	}
	return conjunction(results)
}

// canComplete decides the option to complete. An unbounded net is unsound
// either way: if it can complete before a pump, it leaves tokens behind after
// one, provided that those inhibit nothing.
func (c *checker) canComplete(completed, improper petri.Predicate) Result {
	result := c.recurrent(completed)
	if result.Verdict == Unknown {
		inhibits := func(p petri.Place) bool { return len(c.net.Inhibited(p)) > 0 }
		if pumping := c.bounded(); pumping.Verdict == Violated && !slices.ContainsFunc(c.pumped(pumping.Witness), inhibits) {
			return pumping
		}
	}
	if result.Verdict == Violated {
		end, text := c.after(result.Witness.Path), "the net cannot complete after this run"
		if improper.Holds(c.model.Net, end) {
			text = "the net completes with tokens left behind"
		}
		result.Culprits = append([]petri.Remark{{Text: text}}, c.tokensBeyond(end, make(petri.Marking, len(end)))...)
	}
	return result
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

func (c *checker) completesProperly(improper petri.Predicate, finals []petri.Marking) Result {
	answer := reach.FindAll(c.budget.Context(), c.model.Net, []petri.Predicate{improper}, c.reachOptions())[0]
	result := c.resultOf(answer.Negated())
	if result.Verdict == Violated {
		left := c.tokensBeyond(c.after(answer.Path), finals[0])
		result.Culprits = append([]petri.Remark{{Text: "the net completes with tokens left behind"}}, left...)
	}
	return result
}

// tokensBeyond names the places that have more tokens in m than in base.
func (c *checker) tokensBeyond(m, base petri.Marking) []petri.Remark {
	var remarks []petri.Remark
	for p, tokens := range m {
		if tokens > base[p] {
			remarks = append(remarks, remark(c.placeElement(petri.Place(p)), "%v holds "+english.Plural(tokens, "token", "")))
		}
	}
	return remarks
}

// conjunction returns the first violated result, or else the first unknown one,
// or else the first.
func conjunction(results []Result) Result {
	for _, verdict := range []Verdict{Violated, Unknown} {
		if i := slices.IndexFunc(results, func(r Result) bool { return r.Verdict == verdict }); i >= 0 {
			return results[i]
		}
	}
	return results[0]
}
