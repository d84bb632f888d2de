package compile

import (
	"fmt"

	"github.com/petrel/petrel/internal/patterns"
	"github.com/petrel/petrel/internal/translate/bpel"
)

// conditionalLoop draws a while or a repeatUntil.
func (c *compiler) conditionalLoop(f patterns.Fragment, a bpel.Activity, condition *bpel.Expression, body bpel.Activity, x context) {
	ins := x.does(Test, a)
	yes, no := c.choice(ins, 1, "finds "+quote(condition)+" true"), c.choice(ins, 0, "finds "+quote(condition)+" false")
	loop := patterns.Loop{Again: yes, Leave: no, Max: patterns.Unbounded, Failures: c.mayRaise(x, ins, c.faultsOf(condition))}
	repeats, constant := c.expression(condition).boolean()
	ins.Choice = 1
	if _, until := a.(*bpel.RepeatUntil); until {
		loop.Again, loop.Leave, loop.Entry, loop.Min = no, yes, &patterns.Label{}, 1
		repeats, ins.Choice = !repeats, 0
	}
	switch {
	case constant && repeats:
		loop.Min = patterns.Unbounded
	case constant:
		loop.Max = loop.Min
	}
	loop.Unrolled, loop.Overflow = c.recording[a], c.overflow(a.Base().Element, ins)
	round := c.rounds(a, x, true)
	loop.Body = func(f patterns.Fragment) { c.activity(body, round())(f) }
	patterns.Repeat(f, loop)
}

// An extent is what the text of a forEach says about its branches.
type extent struct {
	// count is the number of counter values, or [patterns.Unbounded].
	count int
	// needed is the number of branches that complete it early, or 0.
	needed int
	// faults may come of evaluating its expressions, and late of its completion condition.
	faults, late faultSet
}

func (s *analysis) extent(a *bpel.ForEach) extent {
	e := extent{count: patterns.Unbounded, faults: s.faultsOf(a.Start, a.Final, a.Branches)}
	start, knownStart := s.expression(a.Start).unsigned()
	final, knownFinal := s.expression(a.Final).unsigned()
	if knownStart && knownFinal {
		e.count = max(final-start+1, 0)
	}
	if a.Branches == nil {
		return e
	}
	needed, known := s.expression(a.Branches).unsigned()
	if !known || needed > e.count {
		e.faults |= invalidBranchCondition
	}
	// A number that cannot be reached is left to the data, like an unknown one.
	if known && (e.count == patterns.Unbounded || needed <= e.count) {
		e.needed = needed
	}
	if a.SuccessfulBranchesOnly {
		e.late = completionConditionFailure
	}
	return e
}

func (c *compiler) forEach(f patterns.Fragment, a *bpel.ForEach, x context) {
	round := c.rounds(a, x, !a.Parallel)
	body := func(f patterns.Fragment, branch int, handled patterns.Place) {
		x := round()
		c.around(a.Body, x, func(f patterns.Fragment) {
			in := c.instantiate(f, a.Body, x)
			in.frame.ForEach, in.frame.Branch = a, branch
			c.scope(f, in, x, handled)
		})(f)
	}
	if a.Parallel {
		p := c.parallel(a, x)
		p.Body = body
		patterns.ForEach(f, p)
		return
	}
	e := c.extent(a)
	loop := c.sequential(a, e, x)
	loop.Body = func(f patterns.Fragment) { body(f, -1, 0) }
	begin := c.action(x, x.does(Begin, a), "", e.faults)
	patterns.Sequence(f,
		func(f patterns.Fragment) { patterns.Basic(f, "begin", begin) },
		func(f patterns.Fragment) { patterns.Repeat(f, loop) })
}

func (c *compiler) sequential(a *bpel.ForEach, e extent, x context) patterns.Loop {
	next := x.does(Next, a)
	loop := patterns.Loop{
		Again: c.choice(next, 1, "begins a round"), Leave: c.choice(next, 0, "has no more rounds"),
		Failures: c.mayRaise(x, next, e.late), Max: e.count, Unrolled: c.recording[a],
	}
	switch {
	case e.count == patterns.Unbounded:
	case a.Branches == nil:
		loop.Min = e.count
	default:
		loop.Min = e.needed
	}
	if e.needed > 0 && !a.SuccessfulBranchesOnly {
		loop.Max = e.needed
	}
	next.Choice = 1
	loop.Overflow = c.overflow(a.Element, next)
	return loop
}

// tooManyBranches are sure to outgrow the draft, so there is no need to list more.
const tooManyBranches = patterns.MaxSize / 20

func (c *compiler) parallel(a *bpel.ForEach, x context) patterns.Parallel {
	e, begin := c.extent(a), x.does(Begin, a)
	p := patterns.Parallel{Failures: c.mayRaise(x, begin, e.faults)}
	start := func(n int) {
		label := c.choice(begin, n, fmt.Sprintf("starts %d branches", n))
		if label.Decision = e.count == patterns.Unbounded; n == 1 {
			label.Step = "starts 1 branch"
		}
		p.Starts = append(p.Starts, patterns.Start{Label: label, Branches: n})
	}
	if e.count != patterns.Unbounded {
		start(e.count)
	} else {
		// Fewer branches than the completion condition needs are a fault, unless there are none.
		most := min(max(c.options.Bound(a.Element), e.needed), tooManyBranches)
		start(0)
		for n := min(max(e.needed, 1), most); n <= most; n++ {
			start(n)
		}
		begin.Choice = most + 1
		p.Overflow = c.overflow(a.Element, begin)
	}
	if a.Branches != nil {
		count, discount := x.does(Count, a), x.does(Discount, a)
		p.Completion = &patterns.Completion{
			Needed: e.needed, SuccessfulOnly: a.SuccessfulBranchesOnly,
			Met: c.choice(count, 1, "has met its completion condition"), Unmet: c.choice(count, 0, "needs more branches to complete"),
			Uncounted: c.label(discount, "does not count a branch that has faulted"), Failures: c.mayRaise(x, discount, e.late),
		}
	}
	return p
}
