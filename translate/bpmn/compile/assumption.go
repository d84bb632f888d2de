package compile

import "slices"

// The assumptions that shape the net. Each settles something in which engines
// differ, or that the standard leaves open. Where the options drop one, the net
// also has the steps that it rules out, with its name in [Inscription.Unless].
const (
	FlowsInOrder       = "flows-in-order"
	PromptEscalations  = "prompt-escalations"
	PromptSignals      = "prompt-signals"
	UncaughtErrorsFail = "uncaught-errors-fail"
	PerformersAct      = "performers-act"
)

// Assumptions returns their names.
func Assumptions() []string {
	return []string{FlowsInOrder, PromptEscalations, PromptSignals, UncaughtErrorsFail, PerformersAct}
}

func (c *census) without(assumption string) bool {
	return slices.Contains(c.options.Without, assumption)
}

// unless returns l for a step that only the assumption rules out.
func (c *compiler) unless(assumption string, l label) label {
	return c.inscribe(l, Inscription{Unless: assumption})
}
