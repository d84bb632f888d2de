// Package reach decides whether markings can be reached, and what follows from
// that: upper bounds, boundedness, liveness and home states.
//
// It runs a portfolio of techniques in rounds of growing effort. Effort is
// counted in work and not in time, and findings are accepted in a fixed order,
// so answers, witnesses and techniques do not depend on the number of threads.
package reach

import (
	"context"
	"runtime"

	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// Options select the techniques. The zero value is a plain search.
type Options struct {
	// Stubborn, Symmetry and Structural switch those reductions on.
	Stubborn, Symmetry, Structural bool
	// Shortcuts adds walks, guided searches, invariants and the state
	// equation, and leaves it to the portfolio when a reduction pays.
	Shortcuts bool
	// SkipPaths leaves the witnesses out of the answers.
	SkipPaths bool
	// Budget limits states and memory. If it is nil, only the machine does.
	Budget *budget.Budget
	// Threads limits the goroutines; 0 means one for each core.
	Threads int

	// maxEffort, if not zero, gives up after about so much effort on a goal.
	maxEffort int64
}

// All returns the options that allow every technique.
func All() Options { return Options{Stubborn: true, Symmetry: true, Structural: true, Shortcuts: true} }

// within fills in the defaults, and makes the budget end with ctx.
func (o Options) within(ctx context.Context) Options {
	if o.Budget == nil {
		o.Budget = budget.New(ctx, budget.Limits{})
	}
	if o.Threads <= 0 {
		o.Threads = runtime.GOMAXPROCS(0)
	}
	o.Budget = o.Budget.With(ctx)
	return o
}

// A Verdict is the answer to a question.
type Verdict uint8

// The verdicts. A limit only ever yields Unknown.
const (
	Unknown Verdict = iota
	Yes
	No
)

// An Answer is a verdict with its evidence.
type Answer struct {
	Verdict Verdict
	// Path is a run of the given net that shows the verdict, if one can.
	Path []petri.Transition
	// Cycle, in an answer of [Bounded], adds tokens for ever after Path.
	Cycle []petri.Transition
	// Value is the maximum, in an answer of [Maxima].
	Value int
	// Technique names what decided, and Reason why nothing did.
	Technique, Reason string
	// Limit is the error that Reason is the text of.
	Limit error
	// States is the number that the deciding search stored.
	States int64
}

func unknown(limit error, states int64) Answer {
	return Answer{Reason: limit.Error(), Limit: limit, States: states}
}

// Find decides for each goal whether a marking is reachable in which it holds.
// It calls report once for each, as soon as the answer is known and never
// concurrently. A Yes comes with a path to such a marking.
func Find(ctx context.Context, n *petri.Net, goals []petri.Predicate, o Options, report func(goal int, a Answer)) {
	if len(goals) == 0 {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	newPortfolio(n, goals, o.within(ctx), report, cancel).run()
}

// FindAll returns the answers of [Find].
func FindAll(ctx context.Context, n *petri.Net, goals []petri.Predicate, o Options) []Answer {
	answers := make([]Answer, len(goals))
	Find(ctx, n, goals, o, func(goal int, a Answer) { answers[goal] = a })
	return answers
}
