package check

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/reach"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// reachOptions selects the techniques of the portfolio that the user allows.
func (c *checker) reachOptions() reach.Options {
	r := c.opts.Reduce
	o := reach.Options{Stubborn: r&Stubborn != 0, Symmetry: r&Symmetry != 0, Structural: r&Structural != 0}
	if r == Auto {
		o = reach.All()
	}
	o.Budget, o.Threads = c.budget, c.opts.Threads
	return o
}

// resultOf words an answer to a question whose No is a violation.
func (c *checker) resultOf(a reach.Answer) Result {
	result := Result{Verdict: Holds}
	switch a.Verdict {
	case reach.Unknown:
		result = c.unknown(a.Limit)
	case reach.No:
		result = Result{Verdict: Violated, Witness: &Witness{Path: a.Path, Cycle: a.Cycle}}
	}
	result.Technique, result.States = a.Technique, a.States
	return result
}

const (
	// handOver, plus some for each transition, is the number of states after
	// which the search of a net makes way for the portfolio.
	handOver = 20_000
	// unboundedStates limits the portfolio's searches where none may ever end.
	unboundedStates = 30_000
)

// explore answers a query and names the technique. The depth-first search is
// quick on most models. The portfolio takes over the last
// attempt on a large one, and whatever unboundedness leaves open.
func (c *checker) explore(b *budget.Budget, q search.Query) (*search.Findings, string) {
	if c.opts.Reduce&(Symmetry|Structural) != 0 {
		f := &search.Findings{Goals: make([]*search.Run, len(q.Goals)), Groups: make([]bool, len(q.Groups))}
		return f, c.complete(b, q, f)
	}
	if c.opts.Reduce != Auto || b != c.budget || q.Livelock {
		return c.depthFirst(b, q)
	}
	if limit := handOver + statesPerTransition*int64(c.net.NumTransitions()); limit < b.MaxStates() {
		f, technique := c.depthFirst(b.Capped(limit), q)
		if f.Err == nil {
			return f, technique
		} else if f.Pump == nil {
			return f, c.complete(b, q, f)
		}
	}
	f, technique := c.depthFirst(b, q)
	if unbounded, ok := errors.AsType[*search.Unbounded](f.Err); ok {
		if other := c.complete(b.Capped(unboundedStates), q, f); f.Err == nil {
			return f, other
		}
		f.Err = unbounded
	}
	return f, technique
}

// complete adds what the portfolio finds to f, and names the techniques.
func (c *checker) complete(b *budget.Budget, q search.Query, f *search.Findings) string {
	// Groups need no witnesses, and can be too many to afford them.
	batches := [][]queryGoal{c.openGoals(q, f), openGroups(q, f)}
	answers := make([][]reach.Answer, len(batches))
	var group sync.WaitGroup
	for i, goals := range batches {
		var predicates []petri.Predicate
		for _, g := range goals {
			predicates = append(predicates, g.predicate)
		}
		o := c.reachOptions()
		o.Budget, o.SkipPaths = b, i > 0
		group.Go(func() { answers[i] = reach.FindAll(b.Context(), c.model.Net, predicates, o) })
	}
	group.Wait()

	var techniques []string
	f.Err = nil
	goals := slices.Concat(batches...)
	for i, a := range slices.Concat(answers...) {
		f.States, f.Peak = max(f.States, a.States), max(f.Peak, a.States)
		if a.Verdict == reach.Unknown {
			f.Err = a.Limit
			continue
		}
		if a.Verdict == reach.Yes {
			goals[i].reached(&search.Run{Path: a.Path})
		}
		for name := range strings.SplitSeq(a.Technique, ", ") {
			if !slices.Contains(techniques, name) {
				techniques = append(techniques, name)
			}
		}
	}
	return strings.Join(techniques, ", ")
}

// A queryGoal is a question of a query, put as a predicate to be reached.
type queryGoal struct {
	predicate petri.Predicate
	reached   func(*search.Run)
}

// openGoals returns the goals that f does not answer, with one for each family,
// and the deadlock if that is asked for.
func (c *checker) openGoals(q search.Query, f *search.Findings) []queryGoal {
	var alternatives [][]int
	position := map[int]int{}
	for i, g := range q.Goals {
		if _, known := position[g.Family]; !known || g.Family == 0 {
			position[g.Family], alternatives = len(alternatives), append(alternatives, nil)
		}
		alternatives[position[g.Family]] = append(alternatives[position[g.Family]], i)
	}
	var goals []queryGoal
	for _, members := range alternatives {
		if slices.ContainsFunc(members, func(i int) bool { return f.Goals[i] != nil }) {
			continue
		}
		var some petri.Or
		for _, i := range members {
			some = append(some, unpack(q.Goals[i].Predicate))
		}
		goals = append(goals, queryGoal{some, func(run *search.Run) {
			end := c.after(run.Path)
			f.Goals[members[slices.IndexFunc(members, func(i int) bool { return q.Goals[i].Holds(end) })]] = run
		}})
	}
	if q.Bad != nil && f.Stuck == nil {
		stuck := petri.And{petri.Deadlock{}, petri.Not{Operand: unpack(c.atLimit(anyLimit))}}
		goals = append(goals, queryGoal{stuck, func(run *search.Run) { f.Stuck = run }})
	}
	return goals
}

// openGroups returns a goal for each group that f has not seen fire.
func openGroups(q search.Query, f *search.Findings) []queryGoal {
	var goals []queryGoal
	for i, group := range q.Groups {
		if f.Groups[i] || len(group) == 0 {
			continue
		}
		var some petri.Or
		for _, t := range group {
			some = append(some, petri.Fireable(t))
		}
		goals = append(goals, queryGoal{some, func(*search.Run) { f.Groups[i] = true }})
	}
	return goals
}

func unpack(p *packed.Predicate) petri.Predicate {
	operands := make([]petri.Predicate, len(p.Operands))
	for i := range operands {
		operands[i] = unpack(&p.Operands[i])
	}
	switch p.Operator {
	case packed.All:
		return petri.And(operands)
	case packed.Any:
		return petri.Or(operands)
	}
	return petri.AtMost{Sum: p.Sum, Bound: p.Bound}
}
