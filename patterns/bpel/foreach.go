package bpel

import (
	"strconv"

	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
)

// A Parallel describes a parallel forEach.
type Parallel struct {
	// Starts has an entry for each number of branches that it may run.
	Starts   []Start
	Failures []patterns.Failure
	// Body draws branch i. The branch's scope leaves through handled instead
	// of the final port if it has handled a fault.
	Body func(f patterns.Fragment, i int, handled patterns.Place)
	// Completion is nil without a completion condition.
	Completion *Completion
	// Overflow, if set, is told of the markings in which more branches might be wanted.
	Overflow func(petri.Predicate)
}

// A Start starts a number of branches.
type Start struct {
	patterns.Label
	Branches int
}

// A Completion is a completion condition, which is tested as each branch ends.
type Completion struct {
	// Needed is the number of branches that fulfil it, or 0 if only the data can tell.
	Needed int
	// SuccessfulOnly leaves branches that handled a fault out of the count.
	SuccessfulOnly bool
	// Met and Unmet label the test for a branch that counts, Uncounted that for
	// one that does not. Only after the latter may the Failures follow.
	Met, Unmet, Uncounted patterns.Label
	Failures              []patterns.Failure
}

// ForEach is the pattern of the parallel forEach (WS-BPEL 2.0, section 11.7).
// Every branch has its own copy of the body and ends with a token on its done
// place; a branch that is not wanted starts there. A fulfilled completion
// condition stops a region around the branches.
func ForEach(f patterns.Fragment, p Parallel) {
	copies := 0
	for _, start := range p.Starts {
		copies = max(copies, start.Branches)
	}
	fork, early := f.Fork(), f.NewRegion(f.Region)
	tally := p.Completion.tally(f, copies)
	var initial, done []patterns.Place
	for i := range f.Copies(copies) {
		branch := f.Part("branch" + strconv.Itoa(i+1)).Branch(fork).In(early)
		branch = branch.Between(branch.Place("initial"), branch.Place("done"))
		branch.Stopped = branch.Alias(branch.Final)
		initial, done = append(initial, branch.Initial), append(done, branch.Final)
		p.branch(branch, i, tally)
	}
	if f.Draft().TooLarge() {
		return
	}
	f.MayFail(f.Initial, p.Failures)
	if copies == 0 {
		done = []patterns.Place{f.Place("done")}
	}
	for _, start := range p.Starts {
		t := f.Step("start").From(f.Initial).To(initial[:start.Branches]...).To(done[start.Branches:]...).Label(start.Label)
		if tally.spare != nil && start.Branches > len(tally.ended) {
			t.Moves(tally.spare[0], tally.spare[start.Branches-len(tally.ended)])
		}
	}
	if p.Overflow != nil {
		p.Overflow(patterns.Marked(f.Initial))
	}
	join := f.Branch(fork)
	if resets := tally.resets(); len(resets) > 0 {
		joined := f.Place("joined")
		join.Transition("gather").From(done...).To(f.Before(joined, "gathered", resets...))
		done = []patterns.Place{joined}
	}
	join.Step("join").From(done...).Reads(early.Alive).To(f.Final)
	join.Step("join").From(done...).Resumes(early).To(f.Final)
	join.Abort(done...).Reads(early.Alive)
	join.Abort(done...).Resumes(early)
}

// A tally counts the branches that have ended and count, and how many more may
// end without counting. Where a counter is nil, the data decides instead.
type tally struct{ ended, spare counter }

func (c *Completion) tally(f patterns.Fragment, branches int) (t tally) {
	if c == nil || c.Needed == 0 || c.Needed > MaxCounted {
		return t
	}
	t.ended = newCounter(f, "ended", c.Needed)
	if spare := branches - c.Needed; c.SuccessfulOnly && spare >= 0 && spare <= MaxCounted {
		t.spare = newCounter(f, "spare", spare+1)
	}
	return t
}

func (t tally) resets() (chores []patterns.Pattern) {
	for _, c := range []counter{t.ended, t.spare} {
		if len(c) > 1 {
			chores = append(chores, c.reset)
		}
	}
	return chores
}

// discount draws the test for a branch that does not count.
func (c *Completion) discount(f patterns.Fragment, spare counter) {
	if spare == nil {
		patterns.Basic(f, "unmet", patterns.Action{Label: c.Uncounted, Failures: c.Failures})
		return
	}
	f.Abort(f.Initial)
	for _, failure := range c.Failures {
		failure.Decision = false
		f.Fail(failure).From(f.Initial).Reads(spare[0])
	}
	for n := 1; n < len(spare); n++ {
		f.Step("unmet").Moves(f.Initial, f.Final).Moves(spare[n], spare[n-1]).Label(c.Uncounted)
	}
}

func (p Parallel) branch(f patterns.Fragment, i int, tally tally) {
	c, ended := p.Completion, tally.ended
	if c == nil {
		p.Body(f, i, f.Final)
		return
	}
	counted := f.Place("counted")
	handled := counted
	if c.SuccessfulOnly {
		handled = f.Place("uncounted")
		c.discount(f.Between(handled, f.Final), tally.spare)
	}
	p.Body(f.Between(f.Initial, counted), i, handled)
	f.Abort(counted)
	c.Met.Decision, c.Unmet.Decision = ended == nil, ended == nil
	met := f.Step("met").Moves(counted, f.Final).Stops(f.Region).Label(c.Met)
	if ended == nil {
		f.Step("unmet").Moves(counted, f.Final).Label(c.Unmet)
		return
	}
	met.Reads(ended[len(ended)-1])
	for n := range len(ended) - 1 {
		f.Step("unmet").Moves(counted, f.Final).Moves(ended[n], ended[n+1]).Label(c.Unmet)
	}
}
