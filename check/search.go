package check

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/petrel/petrel/check/internal/schedule"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// A question adds a property to a query, and returns the function that reads
// its result off the findings.
type question func(*search.Query) func(*search.Findings) Result

// An effort says how much a search may cost.
type effort uint8

const (
	// quick searches spend no time on the structure of the net.
	quick effort = iota
	// capped ones give up after some states, as quick ones do.
	capped
	utmost
)

func (c *checker) question(p Property, e effort) question {
	switch p {
	case Terminates:
		return c.terminates
	case DeadlockFree:
		return c.deadlockFree
	case NoDeadActivities:
		return func(q *search.Query) func(*search.Findings) Result { return c.noDeadActivities(q, e) }
	case NoDeadTransitions:
		return c.noDeadTransitions
	case NoDeadPlaces:
		return c.noDeadPlaces
	case Safe:
		return c.safe(e > quick)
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

func (c *checker) query(properties []Property, e effort) *query {
	q := &query{readers: map[Property]func(*search.Findings) Result{}}
	for _, p := range properties {
		q.readers[p] = c.question(p, e)(&q.Query)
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

func (c *checker) method() search.Method {
	r := c.opts.Reduce
	return search.Method{Stubborn: r == Auto || r&Stubborn != 0, Sweep: r&Sweep != 0}
}

// ranks orders the steps of a process for a search. A schedule takes longer to
// make than a probe takes, and only BPEL's links need one so early.
func (c *checker) ranks(b *budget.Budget) []int32 {
	if c.model.Language == petri.BPMN && b == c.probe {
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
