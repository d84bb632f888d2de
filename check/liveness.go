package check

import (
	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/plan"
	"github.com/petrel/petrel/petri"
)

func (c *checker) live() inquiry {
	questions := make([]ask.Question, c.net.NumTransitions())
	for t := range questions {
		questions[t] = ask.Question{Kind: ask.Recur, Goal: petri.Fireable(t), Runs: ask.OneRun, Decisive: ask.No}
	}
	return inquiry{questions, func(answers []ask.Answer) Result {
		result := c.cut(Result{Verdict: Violated}, limitOf(answers))
		var others []petri.Remark
		for t, a := range answers {
			if who := c.transitionElement(petri.Transition(t)); a.Run != nil {
				result.Witness, result.Culprits = (*Witness)(a.Run), append(result.Culprits, remark(who, "%v can never fire after this run"))
			} else if a.Verdict == ask.No {
				others = append(others, remark(who, "%v can never fire after some other run"))
			}
		}
		if result.Culprits = append(result.Culprits, others...); result.Culprits != nil {
			return result
		} else if limit := limitOf(answers); limit != nil {
			return c.unknown(limit)
		}
		return Result{Verdict: Holds}
	}}
}

func (c *checker) reversible() inquiry {
	return inquiry{[]ask.Question{{Kind: ask.Recur, Goal: plan.Exactly(c.net.Initial())}}, func(answers []ask.Answer) Result {
		result := c.resultOf(answers[0])
		if result.Verdict == Violated {
			result.Culprits = []petri.Remark{{Text: "the initial marking cannot be reached after this run"}}
		}
		return result
	}}
}
