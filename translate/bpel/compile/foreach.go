package compile

import (
	"fmt"

	"github.com/petrel/petrel/patterns"
	bpelnet "github.com/petrel/petrel/patterns/bpel"
	"github.com/petrel/petrel/translate/bpel"
)

// An extent is what the text of a forEach says about its branches.
type extent struct {
	// count is the number of counter values, or [bpelnet.Unbounded].
	count int
	// needed is the number of branches that complete it early, or 0.
	needed int
	// successfulOnly is set if a branch can end without counting for the completion condition.
	successfulOnly bool
	// faults may come of evaluating its expressions, and certain names one that must.
	faults  faultSet
	certain string
}

func (s *analysis) extent(a *bpel.ForEach) extent {
	e := extent{count: bpelnet.Unbounded, faults: s.faultsOf(a.Start, a.Final, a.Branches)}
	start, knownStart := s.expression(a.Start).unsigned()
	final, knownFinal := s.expression(a.Final).unsigned()
	if knownStart && knownFinal {
		e.count = max(final-start+1, 0)
	}
	if s.surelyInvalid(a.Start, a.Final) || e.count > 0 && s.surelyInvalid(a.Branches) {
		e.certain = "invalidExpressionValue"
	}
	if a.Branches == nil {
		return e
	}
	needed, known := s.expression(a.Branches).unsigned()
	if !known || needed > e.count {
		e.faults |= invalidBranchCondition
	}
	switch {
	case !known, e.count == 0:
	case e.count == bpelnet.Unbounded || needed <= e.count:
		e.needed = needed
	default:
		e.certain = "invalidBranchCondition"
	}
	e.successfulOnly = a.SuccessfulBranchesOnly && len(a.Body.FaultHandlers()) > 0
	return e
}

// uncounted returns what the net leaves open although the text of a forEach states it, or "".
func (s *analysis) uncounted(a *bpel.ForEach) string {
	switch e := s.extent(a); {
	case e.certain != "":
	case e.needed > 0 && e.successfulOnly && !a.Parallel:
		return "does not count its successful rounds, so its completion condition may be met or fail at any time"
	case e.needed > bpelnet.MaxCounted && (a.Parallel || !s.recording[a]):
		return fmt.Sprintf("needs %d branches, more than the net counts, so any number may complete it", e.needed)
	case e.needed > 0 && e.successfulOnly && e.count-e.needed > bpelnet.MaxCounted:
		return "may lose more branches than the net counts, so any number may make its completion condition fail"
	case e.needed == 0 && e.count > bpelnet.MaxCounted && !a.Parallel && !s.recording[a]:
		return fmt.Sprintf("has %d rounds, more than the net counts, so it may make any number", e.count)
	}
	return ""
}

// shortfall returns how a forEach fails for want of successful branches. That
// comes of control flow, so every fault model has it.
func (c *compiler) shortfall(e extent, x context, ins Inscription) []patterns.Failure {
	if !e.successfulOnly {
		return nil
	}
	return c.failures(x, ins, &faultSite{faults: completionConditionFailure.list()})
}

func (c *compiler) forEach(f patterns.Fragment, a *bpel.ForEach, x context) {
	e := c.extent(a)
	if e.certain != "" {
		bpelnet.Throw(f, *c.force(x.catcher, e.certain, x.does(None, a)))
		return
	}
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
		p := c.parallel(a, e, x)
		p.Body = body
		bpelnet.ForEach(f, p)
		return
	}
	loop := c.sequential(a, e, x)
	loop.Body = func(f patterns.Fragment) { body(f, -1, 0) }
	begin := c.action(x, x.does(Begin, a), "", e.faults)
	patterns.Sequence(f,
		func(f patterns.Fragment) { patterns.Basic(f, "begin", begin) },
		func(f patterns.Fragment) { bpelnet.Repeat(f, loop) })
}

func (c *compiler) sequential(a *bpel.ForEach, e extent, x context) bpelnet.Loop {
	next := x.does(Next, a)
	loop := bpelnet.Loop{
		Again: c.choice(next, 1, "begins a round"), Leave: c.choice(next, 0, "has no more rounds"),
		Failures: c.shortfall(e, x, next), Max: e.count, Unrolled: c.recording[a], Finite: true,
	}
	switch {
	case e.count == bpelnet.Unbounded:
	case a.Branches == nil:
		loop.Min = e.count
	default:
		loop.Min = e.needed
	}
	if e.needed > 0 && !e.successfulOnly {
		loop.Max = e.needed
	}
	next.Choice = 1
	loop.Overflow = c.overflow(a.Element, next)
	return loop
}

// tooManyBranches are sure to outgrow the draft, so there is no need to list more.
const tooManyBranches = patterns.MaxSize / 20

func (c *compiler) parallel(a *bpel.ForEach, e extent, x context) bpelnet.Parallel {
	begin := x.does(Begin, a)
	p := bpelnet.Parallel{Failures: c.mayRaise(x, begin, e.faults)}
	start := func(n int) {
		label := c.choice(begin, n, fmt.Sprintf("starts %d branches", n))
		if label.Decision = e.count == bpelnet.Unbounded; n == 1 {
			label.Step = "starts 1 branch"
		}
		p.Starts = append(p.Starts, bpelnet.Start{Label: label, Branches: n})
	}
	if e.count != bpelnet.Unbounded {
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
		p.Completion = &bpelnet.Completion{
			Needed: e.needed, SuccessfulOnly: e.successfulOnly,
			Met: c.choice(count, 1, "has met its completion condition"), Unmet: c.choice(count, 0, "needs more branches to complete"),
			Uncounted: c.label(discount, "does not count a branch that has faulted"), Failures: c.shortfall(e, x, discount),
		}
	}
	return p
}
