package patterns

import (
	"strconv"

	"github.com/petrel/petrel/petri"
)

// A Parallel describes a parallel forEach.
type Parallel struct {
	// Starts has an entry for each number of branches that it may run.
	Starts   []Start
	Failures []Failure
	// Body draws branch i. The branch's scope leaves through handled instead
	// of the final port if it has handled a fault.
	Body func(f Fragment, i int, handled Place)
	// Completion is nil without a completion condition.
	Completion *Completion
	// Overflow, if set, is told of the markings in which more branches might be wanted.
	Overflow func(petri.Predicate)
}

// A Start starts a number of branches.
type Start struct {
	Label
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
	Met, Unmet, Uncounted Label
	Failures              []Failure
}

// ForEach is the pattern of the parallel forEach (WS-BPEL 2.0, section 11.7).
// Every branch has its own copy of the body and ends with a token on its done
// place; a branch that is not wanted starts there. A fulfilled completion
// condition stops a region around the branches.
func ForEach(f Fragment, p Parallel) {
	copies := 0
	for _, start := range p.Starts {
		copies = max(copies, start.Branches)
	}
	fork, early := f.Fork(), f.NewRegion(f.Region)
	var ended counter
	if p.Completion != nil && p.Completion.Needed > 0 && p.Completion.Needed <= maxCounted {
		ended = newCounter(f, "ended", p.Completion.Needed)
	}
	var initial, done []Place
	for i := range f.draft.copies(copies) {
		branch := f.Part("branch" + strconv.Itoa(i+1)).Branch(fork).In(early)
		branch = branch.Between(branch.Place("initial"), branch.Place("done"))
		branch.Stopped = branch.Alias(branch.Final)
		initial, done = append(initial, branch.Initial), append(done, branch.Final)
		p.branch(branch, i, ended)
	}
	if f.draft.TooLarge() {
		return
	}
	f.mayFail(f.Initial, p.Failures)
	if copies == 0 {
		done = []Place{f.Place("done")}
	}
	for _, start := range p.Starts {
		f.Step("start").From(f.Initial).To(initial[:start.Branches]...).To(done[start.Branches:]...).Label(start.Label)
	}
	if p.Overflow != nil {
		p.Overflow(Marked(f.Initial))
	}
	join := f.Branch(fork)
	if len(ended) > 1 {
		joined := f.Place("joined")
		join.Transition("gather").From(done...).To(f.before(joined, "gathered", ended.reset))
		done = []Place{joined}
	}
	join.Step("join").From(done...).Reads(early.Alive).To(f.Final)
	join.Step("join").From(done...).Resumes(early).To(f.Final)
	join.Abort(done...).Reads(early.Alive)
	join.Abort(done...).Resumes(early)
}

func (p Parallel) branch(f Fragment, i int, ended counter) {
	c := p.Completion
	if c == nil {
		p.Body(f, i, f.Final)
		return
	}
	counted := f.Place("counted")
	handled := counted
	if c.SuccessfulOnly {
		handled = f.Place("uncounted")
		Basic(f.Between(handled, f.Final), "unmet", Action{c.Uncounted, c.Failures})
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
