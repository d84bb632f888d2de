package check

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/petrel/petrel/internal/check/budget"
	"github.com/petrel/petrel/internal/check/schedule"
	"github.com/petrel/petrel/internal/check/search"
	"github.com/petrel/petrel/petri"
)

// A question adds a property to a query, and returns the function that reads
// its result off the findings.
type question func(*search.Query) func(*search.Findings) Result

// question may first spend time on the structure of the net, if it is to be thorough.
func (c *checker) question(p Property, thorough bool) question {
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
		return c.safe(thorough)
	}
	return c.hazards(p)
}

// A query holds the questions of several properties.
type query struct {
	search.Query
	readers map[Property]func(*search.Findings) Result
	// goalsFor and groupsFor tell which property asks for each.
	goalsFor, groupsFor []Property
}

func (c *checker) query(properties []Property, thorough bool) *query {
	q := &query{readers: map[Property]func(*search.Findings) Result{}}
	for _, p := range properties {
		q.readers[p] = c.question(p, thorough)(&q.Query)
		q.goalsFor = append(q.goalsFor, slices.Repeat([]Property{p}, len(q.Goals)-len(q.goalsFor))...)
		q.groupsFor = append(q.groupsFor, slices.Repeat([]Property{p}, len(q.Groups)-len(q.groupsFor))...)
	}
	return q
}

// read returns the result for a property, given what a technique has found.
func (q *query) read(p Property, f *search.Findings, technique string) Result {
	result := q.readers[p](f)
	if result.Technique == "" {
		result.Technique, result.States = technique, f.States
	}
	return result
}

// Properties share a search of up to so many states, plus some for each
// transition. Stubborn sets that preserve them all are larger than those for
// each, so beyond that they part.
const (
	probeStates         = 2_000
	sharedStates        = 30_000
	statesPerTransition = 12
)

func (c *checker) probeBudget() *budget.Budget {
	return c.budget.Capped(probeStates + int64(c.net.NumTransitions()))
}

func (c *checker) sharedBudget() *budget.Budget {
	return c.budget.Capped(sharedStates + statesPerTransition*int64(c.net.NumTransitions()))
}

// search decides properties by exploring the state space.
func (c *checker) search(properties []Property) []Result {
	results := make([]Result, len(properties))
	// A later attempt may be cut short before it has covered as much as an earlier one.
	record := func(p Property, result Result) {
		earlier := &results[slices.Index(properties, p)]
		if result.Verdict == Unknown {
			result.States = max(result.States, earlier.States)
		}
		*earlier = result
	}
	// ask returns the properties that too many states have left open.
	ask := func(b *budget.Budget, thorough bool, asked ...Property) (open []Property) {
		q := c.query(asked, thorough)
		findings, technique := c.explore(b, q.Query)
		for _, p := range asked {
			result := q.read(p, findings, technique)
			if result.Verdict == Unknown && (budget.IsExceeded(findings.Err, budget.States) || findings.Pump != nil) {
				open = append(open, p)
			}
			record(p, result)
		}
		return open
	}
	open, alone := slices.Clone(properties), []Property(nil)
	part := func(p Property) {
		if i := slices.Index(open, p); i >= 0 {
			open, alone = slices.Delete(open, i, i+1), append(alone, p)
		}
	}
	if c.opts.Reduce&Structural != 0 {
		part(Terminates)
	}
	if slices.Contains(open, Terminates) { // the two disagree on which terminal markings are bad
		part(DeadlockFree)
	}
	if c.opts.Reduce == Auto && slices.Contains(open, Safe) { // most searches are over before invariants would be known
		if open = ask(c.probeBudget(), false, open...); slices.Contains(open, NoDeadActivities) {
			c.walk()
		}
	}
	try := func(technique func([]Property) map[Property]Result) {
		if len(open) == 0 {
			return
		}
		for p, result := range technique(open) {
			record(p, result)
			open = slices.DeleteFunc(open, func(other Property) bool { return other == p })
		}
	}
	diagrams := c.opts.Reduce == Auto && c.model.Language == petri.BPEL
	if diagrams && c.stopsMuch() {
		probe := func() {
			if len(open) > 0 {
				open = ask(c.probeBudget(), false, open...)
			}
		}
		if c.net.NumTransitions() < largeNet {
			probe()
			try(c.bySplit)
		} else {
			try(c.bySplit)
			probe()
		}
		try(c.byDiagrams)
		diagrams = false
	}
	if len(open) > 1 && c.method().Stubborn || c.opts.Reduce == Auto && slices.Contains(open, Terminates) {
		if open = ask(c.sharedBudget(), true, open...); diagrams {
			try(c.byDiagrams)
		}
	} else if len(open) > 1 {
		ask(c.budget, true, open...)
		open = nil
	}
	// Each gets a goroutine however few the threads, lest one use up the time of all.
	var group sync.WaitGroup
	for _, p := range append(alone, open...) {
		if p == Terminates && (c.opts.Reduce == Auto || c.opts.Reduce&Structural != 0) {
			group.Go(func() { record(p, c.terminatesReduced()) })
		} else {
			group.Go(func() { ask(c.budget, true, p) })
		}
	}
	group.Wait()
	return results
}

func (c *checker) method() search.Method {
	r := c.opts.Reduce
	return search.Method{Stubborn: r == Auto || r&Stubborn != 0, Sweep: r&Sweep != 0}
}

// ranks orders the steps of a process for a search. A schedule takes longer to
// make than a probe takes, and only BPEL's links need one so early.
func (c *checker) ranks(b *budget.Budget) []int32 {
	if c.model.Language == petri.BPMN && b.MaxStates() <= c.probeBudget().MaxStates() {
		return schedule.AsNumbered(c.net)
	}
	return schedule.Ranks(c.net)
}

// depthFirst answers a query and names the technique. The sweep line costs time, so
// unless it is asked for it is kept for when memory runs out.
func (c *checker) depthFirst(b *budget.Budget, query search.Query) (*search.Findings, string) {
	method := c.method()
	if method.Stubborn && c.model.Process != nil {
		method.Ranks = c.ranks(b)
	}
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
