package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/invariant"
)

// A suspect is dead unless one of its transitions can fire.
type suspect struct {
	transitions []petri.Transition
	element     *petri.Element
}

// noDeadActivities is about the process and not about its net, so an instance bound must not be to blame.
func (c *checker) noDeadActivities() inquiry {
	var suspects []suspect
	for _, a := range c.model.Process.Activities {
		suspects = append(suspects, suspect{a.Starts, a.Element})
	}
	own := c.noneDead(suspects, "%v can never start", c.limits(anyLimit))
	return inquiry{own.questions, func(answers []ask.Answer) Result {
		// The relaxed net has more runs, so it is only needed if some activity has not started.
		if c.model.Relaxed == nil || !slices.ContainsFunc(answers, func(a ask.Answer) bool { return a.Verdict != ask.Yes }) {
			return own.read(answers)
		}
		relaxed := c.on(c.model.Relaxed)
		return relaxed.decide(relaxed.noDeadActivities())[0]
	}}
}

func (c *checker) noDeadTransitions() inquiry {
	var suspects []suspect
	for t := range petri.Transition(c.net.NumTransitions()) {
		suspects = append(suspects, suspect{[]petri.Transition{t}, c.transitionElement(t)})
	}
	return c.noneDead(suspects, "%v can never fire", nil)
}

func (c *checker) noDeadPlaces() inquiry {
	var suspects []suspect
	for i, tokens := range c.net.Initial() {
		if p := petri.Place(i); tokens == 0 {
			suspects = append(suspects, suspect{c.net.Increasers(p), nodeElement("place", c.model.PlaceLabel(p), c.net.PlaceOrigin(p))})
		}
	}
	return c.noneDead(suspects, "%v never holds a token", nil)
}

// noneDead asks for each suspect whether it can fire. One that cannot is a culprit if
// no chain of arcs leads to it, or if none of the limits can be reached.
func (c *checker) noneDead(suspects []suspect, format string, limits []petri.Limit) inquiry {
	empty := invariant.NeverMarked(c.model.Net, func(petri.Transition) bool { return true })
	questions, connected := make([]ask.Question, len(suspects)), make([]bool, len(suspects))
	for i, s := range suspects {
		fed := slices.DeleteFunc(slices.Clone(s.transitions), func(t petri.Transition) bool {
			return slices.ContainsFunc(c.net.Pre(t), func(a petri.Arc) bool { return empty[a.Place] })
		})
		questions[i], connected[i] = ask.Question{Kind: ask.Reach, Goal: fireable(fed), Runs: ask.NoRun, Decisive: ask.No}, len(fed) > 0
	}
	return inquiry{questions, func(answers []ask.Answer) Result {
		var dead, cutOff []petri.Remark
		var doubtful []*petri.Element
		for i, s := range suspects {
			if answers[i].Verdict != ask.No && connected[i] {
				continue
			}
			if dead = append(dead, remark(s.element, format)); connected[i] {
				doubtful = append(doubtful, s.element)
			} else {
				cutOff = append(cutOff, dead[len(dead)-1])
			}
		}
		limit := limitOf(answers)
		if doubt := c.doubt(doubtful, limits, cutOff != nil); doubt != nil {
			dead, limit = cutOff, cmp.Or(limit, doubt)
		}
		switch {
		case dead != nil:
			return c.cut(Result{Verdict: Violated, Culprits: dead}, limit)
		case limit == nil:
			return Result{Verdict: Holds}
		}
		result := c.unknown(limit)
		if limitOf(answers) == nil {
			result.Assumptions = c.withinLimits()
		}
		return result
	}}
}

// doubt returns an error unless no limit can be reached, which might be what keeps the dead from starting.
func (c *checker) doubt(dead []*petri.Element, limits []petri.Limit, violated bool) error {
	if dead == nil || len(limits) == 0 {
		return nil
	}
	questions := []ask.Question{{Kind: ask.Reach, Goal: reachesAny(limits), Runs: ask.NoRun}}
	if violated {
		questions = append(questions, settled())
	}
	if a := c.answers(questions...)[0]; a.Verdict != ask.Yes {
		return a.Limit
	}
	who := dead[0].String()
	if len(dead) > 1 {
		who += fmt.Sprintf(" and %d more", len(dead)-1)
	}
	return fmt.Errorf("%s cannot start within the bound on instances, which the process reaches", who)
}

// settled returns a question that tells the planner that those beside it only add culprits.
func settled() ask.Question {
	return ask.Question{Kind: ask.Reach, Goal: petri.Const(false), Runs: ask.NoRun, Decisive: ask.No}
}

func fireable(transitions []petri.Transition) petri.Or {
	some := make(petri.Or, len(transitions))
	for i, t := range transitions {
		some[i] = petri.Fireable(t)
	}
	return some
}
