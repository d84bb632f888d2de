package stateeq

import (
	"context"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/simplex"
)

const (
	// maxSplits limits nested splits on fractional values, which need not end
	// where firing counts are unbounded.
	maxSplits = 40
	// workBetweenPolls is the effort between two looks at the context.
	workBetweenPolls = 1 << 20
)

// A clause is a disjunction. Its depth is that of the case that assumed it, or
// zero if it needs no assumption.
type clause struct {
	options []formula
	depth   simplex.Reason
	// split is set while one of the options is assumed.
	split bool
}

// A query is a search by cases for a solution. It splits only on clauses that
// the current solution violates, and skips the cases that a conflict does not
// depend on.
type query struct {
	*Solver
	ctx     context.Context
	limit   int64
	clauses []*clause
	splits  int
	counts  []int
}

// branch tries the options of c in turn. If all are infeasible, it also returns
// the depths of the assumptions that make them so.
func (q *query) branch(c *clause, depth simplex.Reason) (simplex.Status, *bitset.BitSet) {
	defer q.tableau.Undo(q.tableau.Mark())
	c.split = true
	defer func() { c.split = false }()
	causes := new(bitset.BitSet).Set(uint(c.depth))
	for _, option := range c.options {
		status, conflict := q.assume(option, depth)
		if status != simplex.Infeasible || !conflict.Test(uint(depth)) {
			return status, conflict
		}
		causes.InPlaceUnion(conflict.Clear(uint(depth)))
		if len(option.bounds) == 1 && len(option.clauses) == 0 {
			q.impose(option.bounds[0].negated(), depth)
		}
	}
	return simplex.Infeasible, causes
}

func (q *query) assume(f formula, depth simplex.Reason) (simplex.Status, *bitset.BitSet) {
	defer func(mark, clauses int) {
		q.tableau.Undo(mark)
		q.clauses = q.clauses[:clauses]
	}(q.tableau.Mark(), len(q.clauses))
	for _, b := range f.bounds {
		q.impose(b, depth)
	}
	for _, options := range f.clauses {
		q.clauses = append(q.clauses, &clause{options: options, depth: depth})
	}
	switch q.check() {
	case simplex.Undecided:
		return simplex.Undecided, nil
	case simplex.Infeasible:
		conflict := new(bitset.BitSet)
		for _, why := range q.tableau.Conflict() {
			conflict.Set(uint(why))
		}
		return simplex.Infeasible, conflict
	}
	if c := q.violatedClause(); c != nil {
		return q.branch(c, depth+1)
	}
	return q.refine(depth + 1)
}

// refine excludes a solution that meets the goal but that no run can match.
func (q *query) refine(depth simplex.Reason) (simplex.Status, *bitset.BitSet) {
	q.counts = make([]int, q.net.NumTransitions())
	for t := range q.counts {
		q.counts[t] = int(q.tableau.Value(simplex.Var(t)).Ceiling())
	}
	q.tableau.Work += 8 * int64(q.net.NumPlaces()+q.net.NumTransitions())
	lemma := q.emptiedTrap()
	if lemma == nil {
		lemma = q.unfedSiphon(q.counts)
	}
	if lemma != nil {
		q.lemmas = append(q.lemmas, &clause{options: lemma})
		return q.branch(q.lemmas[len(q.lemmas)-1], depth)
	}
	// Places come last among the variables, and are the better ones to split on.
	for v := q.placeVar(petri.Place(q.net.NumPlaces() - 1)); v >= 0 && q.splits < maxSplits; v-- {
		if value := q.tableau.Value(v); value.Fractional {
			q.splits++
			defer func() { q.splits-- }()
			below := bound{v, value.Floor, true}
			return q.branch(&clause{options: []formula{only(below), only(below.negated())}}, depth)
		}
	}
	return simplex.Feasible, nil
}

func (q *query) check() simplex.Status {
	for q.tableau.Work <= q.limit && q.tableau.Entries <= q.maxEntries && q.ctx.Err() == nil {
		q.tableau.Work++
		if status := q.tableau.Check(min(q.limit, q.tableau.Work+workBetweenPolls)); status != simplex.Undecided {
			return status
		}
	}
	return simplex.Undecided
}

func (q *query) impose(b bound, depth simplex.Reason) {
	if b.atMost {
		q.tableau.AtMost(b.v, b.value, depth)
	} else {
		q.tableau.AtLeast(b.v, b.value, depth)
	}
}

// violatedClause returns, of the clauses that the solution violates, one with
// the fewest options that the bounds leave open, or nil.
func (q *query) violatedClause() (best *clause) {
	fewest := 0
	for _, clauses := range [][]*clause{q.clauses, q.lemmas} {
		for _, c := range clauses {
			if c.split || slices.ContainsFunc(c.options, q.holds) {
				continue
			}
			open := 0
			for _, option := range c.options {
				if !slices.ContainsFunc(option.bounds, q.excluded) {
					open++
				}
			}
			if best == nil || open < fewest {
				best, fewest = c, open
			}
		}
	}
	return best
}

func (q *query) holds(f formula) bool {
	q.tableau.Work += 3
	for _, b := range f.bounds {
		if value := q.tableau.Value(b.v); b.atMost && value.Ceiling() > b.value || !b.atMost && value.Floor < b.value {
			return false
		}
	}
	for _, options := range f.clauses {
		if !slices.ContainsFunc(options, q.holds) {
			return false
		}
	}
	return true
}

func (q *query) excluded(b bound) bool {
	lower, upper := q.tableau.Range(b.v)
	return b.atMost && b.value < lower || !b.atMost && b.value > upper
}
