// Package stateeq proves markings unreachable by the state equation.
//
// Every reachable marking is m0 + C·x for a vector x of firing counts, where C
// is the incidence matrix. A goal that no such marking meets is unreachable. A
// solution proves nothing, but its counts often lead a walk to the goal. The
// equation is strengthened by whole numbers, traps and siphons. Inhibitor arcs
// only remove runs, and are ignored unless they give a place a capacity.
package stateeq

import (
	"context"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/invariant"
	"github.com/petrel/petrel/petri/linear"
	"github.com/petrel/petrel/petri/simplex"
)

const (
	// maxExtraRows is how many rows earlier goals may leave in the tableau. They
	// slow down every pivot, whereas the basis that they leave saves pivots.
	maxExtraRows = 64
	// maxFillIn limits the entries that pivots add to the tableau, and so its memory.
	maxFillIn = 4_000_000
)

// A Solver answers questions about one net. It is not safe for concurrent use.
type Solver struct {
	net     *petri.Net
	initial petri.Marking

	// The tableau has a variable for the count of each transition, under its
	// number, and then one for each place.
	tableau *simplex.Tableau
	// maxEntries is the size at which the tableau is given up.
	maxEntries int
	sums       map[string]simplex.Var
	// lemmas are disjunctions that every run meets.
	lemmas []*clause

	simplifier
}

// New returns a solver for n. The work starts with the first question.
func New(n *petri.Net) *Solver { return &Solver{net: n, initial: n.Initial()} }

// Bytes returns about the memory that the solver holds.
func (s *Solver) Bytes() int64 {
	const perEntry = 40 // with its place in the index of columns, and room to grow
	if s.tableau == nil {
		return 0
	}
	return perEntry * int64(s.tableau.Entries)
}

// An Outcome is what the state equation says about a goal.
type Outcome struct {
	// Refuted reports that no reachable marking meets the goal.
	Refuted bool
	// Exhausted reports that more effort may tell more.
	Exhausted bool
	// Counts, if not nil, says how often each transition fires in a candidate
	// for a run to the goal.
	Counts []int
	// Effort is what it took.
	Effort int64
}

// Solve looks for a solution that meets goal, which is in the normal form of
// package linear. Effort is in entries of the tableau touched, of which some
// hundred million take a second.
func (s *Solver) Solve(ctx context.Context, goal petri.Predicate, effort int64) Outcome {
	if s.tableau == nil || len(s.sums) > maxExtraRows || s.tableau.Entries > s.maxEntries {
		s.reset()
	}
	before := s.tableau.Work
	q := query{Solver: s, ctx: ctx, limit: before + effort}
	root := &clause{options: []formula{s.compile(linear.Expand(s.net, goal))}}
	status, _ := q.branch(root, 1)
	return Outcome{
		Refuted:   status == simplex.Infeasible,
		Exhausted: status == simplex.Undecided,
		Counts:    q.counts,
		Effort:    s.tableau.Work - before,
	}
}

// MaxBound is the greatest bound that [Solver.Bound] can find.
const MaxBound = 1 << 30

// Bound returns a number that sum never exceeds, if it finds one. The sum is
// known to reach low. Effort is for each of the goals that it solves.
func (s *Solver) Bound(ctx context.Context, sum []petri.Arc, low int, effort int64) (int, bool) {
	never := func(above int) bool {
		goal := linear.Normal(s.net, linear.AtLeast(sum, above+1))
		return s.Solve(ctx, goal, effort).Refuted
	}
	if never(low) {
		return low, true
	}
	if low >= MaxBound || !never(MaxBound) {
		return 0, false
	}
	high := MaxBound
	for step := 1; low+1 < high; step = min(2*step, MaxBound) {
		if probe := low + min(step, (high-low)/2); never(probe) {
			high = probe
		} else {
			low = probe
		}
	}
	return high, true
}

// reset builds the tableau. The variable of a place is its tokens less its
// initial ones, so that the initial marking is the origin.
func (s *Solver) reset() {
	s.tableau, s.sums, s.lemmas = new(simplex.Tableau), map[string]simplex.Var{}, nil
	rows := make([][]simplex.Term, s.net.NumPlaces())
	for t := range petri.Transition(s.net.NumTransitions()) {
		count := s.tableau.NewVar()
		s.tableau.AtLeast(count, 0, 0)
		for _, a := range s.net.Effect(t) {
			rows[a.Place] = append(rows[a.Place], simplex.Term{Var: count, Coefficient: int64(a.Weight)})
		}
	}
	capacities := invariant.Bounds(s.net, nil)
	for p, row := range rows {
		change := s.tableau.Define(row)
		s.tableau.AtLeast(change, int64(-s.initial[p]), 0)
		if capacities[p] != invariant.NoBound {
			s.tableau.AtMost(change, int64(capacities[p]-s.initial[p]), 0)
		}
	}
	s.maxEntries = s.tableau.Entries + maxFillIn
}

func (s *Solver) placeVar(p petri.Place) simplex.Var {
	return simplex.Var(s.net.NumTransitions() + int(p))
}

// A formula is a conjunction of bounds and clauses.
type formula struct {
	bounds  []bound
	clauses [][]formula
}

// A bound says that a variable is at most, or else at least, a value.
type bound struct {
	v      simplex.Var
	value  int64
	atMost bool
}

// negated relies on the variable being whole in every run.
func (b bound) negated() bound {
	if b.atMost {
		return bound{b.v, b.value + 1, false}
	}
	return bound{b.v, b.value - 1, true}
}

func only(b bound) formula { return formula{bounds: []bound{b}} }

func (s *Solver) compile(p petri.Predicate) formula {
	var f formula
	switch p := p.(type) {
	case petri.Const:
		if !p {
			f.clauses = [][]formula{nil}
		}
	case petri.AtMost:
		f = only(s.inequality(p))
	case petri.And:
		for _, q := range p {
			part := s.compile(q)
			f.bounds, f.clauses = append(f.bounds, part.bounds...), append(f.clauses, part.clauses...)
		}
	case petri.Or:
		options := make([]formula, len(p))
		for i, q := range p {
			options[i] = s.compile(q)
		}
		f.clauses = [][]formula{options}
	}
	return f
}

// inequality gives a sum and its negation the same variable.
func (s *Solver) inequality(a petri.AtMost) bound {
	if a.Sum[0].Weight < 0 {
		return s.inequality(linear.Negate(a)).negated()
	}
	return bound{s.sum(a.Sum, s.placeVar(0)), int64(a.Bound - linear.Weigh(a.Sum, s.initial)), true}
}

// sum returns a variable for a sum whose places are offsets from the variable first.
func (s *Solver) sum(sum []petri.Arc, first simplex.Var) simplex.Var {
	if len(sum) == 1 && sum[0].Weight == 1 {
		return first + simplex.Var(sum[0].Place)
	}
	key := linear.Key(append([]petri.Arc{{Place: petri.Place(first)}}, sum...))
	v, ok := s.sums[key]
	if !ok {
		terms := make([]simplex.Term, len(sum))
		for i, a := range sum {
			terms[i] = simplex.Term{Var: first + simplex.Var(a.Place), Coefficient: int64(a.Weight)}
		}
		v = s.tableau.Define(terms)
		s.sums[key] = v
	}
	return v
}
