package compile

import (
	"github.com/petrel/petrel/patterns"
	bpelnet "github.com/petrel/petrel/patterns/bpel"
	"github.com/petrel/petrel/translate/bpel"
)

// conditionalLoop draws a while or a repeatUntil.
func (c *compiler) conditionalLoop(f patterns.Fragment, a bpel.Activity, condition *bpel.Expression, body bpel.Activity, x context) {
	ins := x.does(Test, a)
	yes, no := c.choice(ins, 1, "finds "+quote(condition)+" true"), c.choice(ins, 0, "finds "+quote(condition)+" false")
	loop := bpelnet.Loop{Again: yes, Leave: no, Max: bpelnet.Unbounded, Failures: c.mayRaise(x, ins, c.faultsOf(condition))}
	repeats, constant := c.expression(condition).boolean()
	ins.Choice = 1
	if _, until := a.(*bpel.RepeatUntil); until {
		loop.Again, loop.Leave, loop.Entry, loop.Min = no, yes, &patterns.Label{}, 1
		repeats, ins.Choice = !repeats, 0
	}
	switch {
	case constant && repeats:
		loop.Min = bpelnet.Unbounded
	case constant:
		loop.Max = loop.Min
	}
	loop.Unrolled, loop.Overflow = c.recording[a], c.overflow(a.Base().Element, ins)
	round := c.rounds(a, x, true)
	loop.Body = func(f patterns.Fragment) { c.activity(body, round())(f) }
	bpelnet.Repeat(f, loop)
}
