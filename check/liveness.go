package check

import (
	"github.com/petrel/petrel/check/internal/reach"
	"github.com/petrel/petrel/petri"
)

func (c *checker) live() Result {
	answer := reach.Live(c.budget.Context(), c.model.Net, c.reachOptions())
	result := c.resultOf(answer)
	if result.Verdict == Violated {
		t := petri.Transition(answer.Value)
		who := c.nodeElement("transition", c.model.TransitionLabel(t), c.net.TransitionOrigin(t))
		result.Culprits = []petri.Remark{remark(who, "%v can never fire after this run")}
	}
	return result
}

func (c *checker) reversible() Result {
	result := c.recurrent(reach.Exactly(c.net.Initial()))
	if result.Verdict == Violated {
		result.Culprits = []petri.Remark{{Text: "the initial marking cannot be reached after this run"}}
	}
	return result
}

// recurrent decides whether goal can be reached from every reachable marking.
func (c *checker) recurrent(goal petri.Predicate) (result Result) {
	reach.Recurrent(c.budget.Context(), c.model.Net, []petri.Predicate{goal}, c.reachOptions(),
		func(_ int, a reach.Answer) { result = c.resultOf(a) })
	return result
}
