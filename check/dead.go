package check

import (
	"math/rand/v2"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/invariant"
)

// A suspect is dead unless one of its transitions can fire.
type suspect struct {
	transitions []petri.Transition
	culprit     func() petri.Remark
}

// noDeadActivities is about the process and not about its net, so an instance bound must not be to blame.
func (c *checker) noDeadActivities(q *search.Query, e effort) func(*search.Findings) Result {
	suspects := make([]suspect, 0, len(c.model.Process.Activities))
	for i := range c.model.Process.Activities {
		a := &c.model.Process.Activities[i]
		suspects = append(suspects, suspect{a.Starts, func() petri.Remark { return remark(a.Element, "%v can never start") }})
	}
	// What a walk has not cleared is likely dead. But a search without a cap must end once all have started.
	suspects = c.uncleared(suspects)
	return c.noneDead(q, suspects, c.doubtLimits(q, c.fired != nil && len(suspects) > 0 && e < utmost))
}

func (c *checker) noDeadTransitions(q *search.Query) func(*search.Findings) Result {
	var suspects []suspect
	for t := range petri.Transition(c.net.NumTransitions()) {
		suspects = append(suspects, suspect{[]petri.Transition{t}, func() petri.Remark {
			return remark(c.nodeElement("transition", c.model.TransitionLabel(t), c.net.TransitionOrigin(t)), "%v can never fire")
		}})
	}
	return c.noneDead(q, c.uncleared(suspects), nil)
}

func (c *checker) noDeadPlaces(q *search.Query) func(*search.Findings) Result {
	var suspects []suspect
	for i, tokens := range c.net.Initial() {
		if p := petri.Place(i); tokens == 0 {
			suspects = append(suspects, suspect{c.net.Increasers(p), func() petri.Remark {
				return remark(c.nodeElement("place", c.model.PlaceLabel(p), c.net.PlaceOrigin(p)), "%v never holds a token")
			}})
		}
	}
	return c.noneDead(q, c.uncleared(suspects), nil)
}

// nodeElement returns an element by which a result can name a node of the net.
func (c *checker) nodeElement(kind, label string, origin petri.Origin) *petri.Element {
	e := &petri.Element{Kind: kind, Name: label}
	if origin.Element != nil {
		e.Position = origin.Element.Position
	}
	return e
}

// placeElement returns the construct of the process that p belongs to, or else p itself.
func (c *checker) placeElement(p petri.Place) *petri.Element {
	origin := c.net.PlaceOrigin(p)
	if c.model.Process != nil && origin.Element != nil {
		return origin.Element
	}
	return c.nodeElement("place", c.model.PlaceLabel(p), origin)
}

// walkSteps limits all the runs of [checker.walk] together.
const walkSteps = 50_000

// walk clears the suspects that fire in some random run. A depth-first search
// may be long in coming back to the other branches of an early choice.
func (c *checker) walk() {
	random, length := rand.New(rand.NewPCG(1, 1)), c.net.NumTransitions()
	c.fired = bitset.New(uint(length))
	cursor := packed.NewCursor(c.net)
	var run []petri.Transition
	for range walkSteps {
		if t, ok := cursor.Pick(random); ok && len(run) < length {
			cursor.Fire(t)
			c.fired.Set(uint(t))
			run = append(run, t)
			continue
		}
		for _, t := range slices.Backward(run) {
			cursor.Undo(t)
		}
		run = run[:0]
	}
}

// uncleared returns the suspects that no walk has seen fire.
func (c *checker) uncleared(suspects []suspect) []suspect {
	return slices.DeleteFunc(suspects, func(s suspect) bool {
		return c.fired != nil && slices.ContainsFunc(s.transitions, func(t petri.Transition) bool { return c.fired.Test(uint(t)) })
	})
}

// A doubt returns a reason why suspects that a complete search has not seen fire may not be dead, or nil.
type doubt func(f *search.Findings, unseen []petri.Remark) error

// noneDead asks that no suspect is dead. The doubt may be nil.
func (c *checker) noneDead(q *search.Query, suspects []suspect, doubt doubt) func(*search.Findings) Result {
	if c.fired != nil && len(suspects) == 0 {
		return func(*search.Findings) Result { return Result{Verdict: Holds, Technique: "random walk"} }
	}
	empty, first := invariant.NeverMarked(c.model.Net, func(petri.Transition) bool { return true }), len(q.Groups)
	starved := func(t petri.Transition) bool {
		return slices.ContainsFunc(c.net.Pre(t), func(a petri.Arc) bool { return empty[a.Place] })
	}
	for _, s := range suspects {
		q.Groups = append(q.Groups, slices.DeleteFunc(slices.Clone(s.transitions), starved))
	}
	return func(f *search.Findings) Result {
		var cutOff, unseen []petri.Remark
		for i, s := range suspects {
			if f.Groups[first+i] {
				continue
			}
			if unseen = append(unseen, s.culprit()); len(q.Groups[first+i]) == 0 {
				cutOff = append(cutOff, unseen[len(unseen)-1])
			}
		}
		err := f.Err
		if err == nil && doubt != nil && len(unseen) > len(cutOff) {
			err = doubt(f, unseen)
		}
		switch {
		case len(unseen) == 0:
			return Result{Verdict: Holds}
		case err == nil:
			return Result{Verdict: Violated, Culprits: unseen}
		case len(cutOff) > 0:
			return Result{Verdict: Violated, Culprits: cutOff}
		}
		result := c.unknown(err)
		if f.Err == nil {
			result.Assumptions = c.withinLimits()
		}
		return result
	}
}
