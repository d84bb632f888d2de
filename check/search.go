package check

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/petrel/petrel/internal/check/budget"
	"github.com/petrel/petrel/internal/check/search"
)

// A question adds a property to a query, and returns the function that reads
// its result off the findings.
type question func(*search.Query) func(*search.Findings) Result

func (c *checker) question(p Property) question {
	switch p {
	case Terminates:
		return c.terminates
	case DeadlockFree:
		return c.deadlockFree
	case NoDeadActivities:
		return c.noDeadActivities
	case NoDeadTransitions:
		return c.noDeadTransitions
	case NoDeadPlaces:
		return c.noDeadPlaces
	case Safe:
		return c.safe()
	}
	return c.hazards(p)
}

// sharedStates is the size up to which properties share a search. Stubborn sets
// that preserve them all are larger than those for each, so beyond it they part.
const sharedStates = 300_000

// search decides properties by exploring the state space.
func (c *checker) search(properties []Property) []Result {
	results := make([]Result, len(properties))
	questions := make([]question, len(properties))
	var shared, alone []int
	for i, p := range properties {
		questions[i] = c.question(p)
		// These two disagree on which terminal markings are bad.
		if p == DeadlockFree && slices.Contains(properties, Terminates) {
			alone = append(alone, i)
		} else {
			shared = append(shared, i)
		}
	}
	ask := func(b *budget.Budget, indices ...int) error {
		var query search.Query
		var readers []func(*search.Findings) Result
		for _, i := range indices {
			readers = append(readers, questions[i](&query))
		}
		findings, technique := c.explore(b, query)
		for k, i := range indices {
			results[i] = readers[k](findings)
			if results[i].Technique == "" {
				results[i].Technique, results[i].States = technique, findings.States
			}
		}
		return findings.Err
	}
	if len(shared) > 1 && c.method().Stubborn {
		if budget.IsExceeded(ask(c.budget.Capped(sharedStates), shared...), budget.States) {
			alone = append(alone, slices.DeleteFunc(shared, func(i int) bool { return results[i].Verdict != Unknown })...)
		}
	} else if len(shared) > 0 {
		_ = ask(c.budget, shared...) // the results name the limit
	}
	// Each gets a goroutine however few the threads, lest one use up the time of all.
	var group sync.WaitGroup
	for _, i := range alone {
		group.Go(func() { _ = ask(c.budget, i) })
	}
	group.Wait()
	return results
}

func (c *checker) method() search.Method {
	r := c.opts.Reduce
	return search.Method{Stubborn: r == Auto || r&Stubborn != 0, Sweep: r&Sweep != 0}
}

// explore answers a query and names the technique. The sweep line costs time, so
// unless it is asked for it is kept for when memory runs out.
func (c *checker) explore(b *budget.Budget, query search.Query) (*search.Findings, string) {
	if findings, technique := c.avoidStates(b, query); findings != nil {
		return findings, technique
	}
	method := c.method()
	findings := search.Explore(b, c.net, query, method)
	if c.opts.Reduce == Auto && budget.IsExceeded(findings.Err, budget.Memory) {
		method.Sweep = true
		findings = search.Explore(b, c.net, query, method)
	}
	technique := "depth-first search"
	if method.Sweep {
		technique = fmt.Sprintf("sweep line (%s states at once)", humanize.Comma(findings.Peak))
	}
	if method.Stubborn {
		technique += " with stubborn sets"
	}
	return findings, technique
}

// unknown returns the result of a search that ended with an error.
func (c *checker) unknown(err error) Result {
	if unbounded, ok := errors.AsType[*search.Unbounded](err); ok {
		return Result{Verdict: Unknown, Reason: fmt.Sprintf("tokens pile up on %v, so %v", c.placeElement(unbounded.Place), err)}
	}
	return Result{Verdict: Unknown, Reason: err.Error()}
}
