package invariant

import (
	"cmp"
	"container/heap"
	"context"
	"math"
	"slices"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/internal/sparse"
)

// The effort allowed, in vector entries touched.
const (
	baseEffort   = 4_000_000
	effortPerArc = 100
)

type term = sparse.Term

func abs(a int64) int64 { return max(a, -a) }

// A system holds one equation for each transition, over the unknown weights of
// the places, while Gaussian elimination brings it into triangular form.
type system struct {
	ctx     context.Context
	initial petri.Marking
	// effort is what the current stage has left of its allowance.
	effort, allowance int

	// equations are empty once they are solved.
	equations [][]term
	// oversized marks the equations with a coefficient too large to compute with.
	oversized []bool
	// mentions lists for each unknown at least the equations that contain it.
	mentions [][]int32

	definitions []definition
	defined     []bool
	// users lists for each unknown the definitions that contain it.
	users [][]int32
	// weights is scratch space for solve, and zero between its calls.
	weights []int64
}

// A definition expresses its pivot by unknowns that are defined later or never.
type definition struct {
	pivot    term
	equation []term
}

func newSystem(ctx context.Context, n *petri.Net) *system {
	s := &system{
		ctx:       ctx,
		initial:   n.Initial(),
		allowance: baseEffort,
		equations: make([][]term, n.NumTransitions()),
		oversized: make([]bool, n.NumTransitions()),
		mentions:  make([][]int32, n.NumPlaces()),
		defined:   make([]bool, n.NumPlaces()),
		users:     make([][]int32, n.NumPlaces()),
		weights:   make([]int64, n.NumPlaces()),
	}
	for e := range s.equations {
		effect := n.Effect(petri.Transition(e))
		equation := make([]term, len(effect))
		for i, a := range effect {
			equation[i] = term{Var: int32(a.Place), Coefficient: int64(a.Weight)}
			s.mentions[a.Place] = append(s.mentions[a.Place], int32(e))
		}
		s.equations[e], s.oversized[e] = equation, !sparse.Normalise(equation)
		s.allowance += effortPerArc * len(effect)
	}
	return s
}

func (s *system) exhausted() bool { return s.effort <= 0 || s.ctx.Err() != nil }

// eliminate solves every equation that it can with step. It takes short
// equations first, which keeps the others sparse.
func (s *system) eliminate(step func(e int32) bool) {
	s.effort = s.allowance
	pending := make([]int32, len(s.equations))
	for e := range pending {
		pending[e] = int32(e)
	}
	for longest := 2; len(pending) > 0 && !s.exhausted(); {
		before, tooLong := len(pending), false
		pending = slices.DeleteFunc(pending, func(e int32) bool {
			equation := s.equations[e]
			if len(equation) > longest {
				tooLong = true
				return false
			}
			if len(equation) == 0 || s.oversized[e] || s.exhausted() {
				return true
			}
			return step(e)
		})
		s.effort -= before
		if len(pending) == before {
			if !tooLong {
				break
			}
			longest += (longest + 1) / 2
		}
	}
	s.effort = s.allowance
}

// cheapest returns the unknown that takes the least work to substitute.
func (s *system) cheapest(candidates []term) term {
	return slices.MinFunc(candidates, func(a, b term) int {
		return cmp.Or(cmp.Compare(abs(a.Coefficient), abs(b.Coefficient)),
			cmp.Compare(len(s.mentions[a.Var]), len(s.mentions[b.Var])))
	})
}

// solveNonNegative solves equation e for an unknown that alone has its sign,
// and so is not negative unless another one is.
func (s *system) solveNonNegative(e int32) bool {
	equation := s.equations[e]
	var lone []term
	for _, positive := range []bool{true, false} {
		hasSign := func(t term) bool { return t.Coefficient > 0 == positive }
		switch i := slices.IndexFunc(equation, hasSign); {
		case i < 0:
			return s.defineZero(e)
		case !slices.ContainsFunc(equation[i+1:], hasSign):
			lone = append(lone, equation[i])
		}
	}
	return len(lone) > 0 && s.define(equation, s.cheapest(lone))
}

// solveInPairs splits equation e into equations that each have one unknown on
// one side, and solves them. This loses solutions, but it threads the
// branches of successive forks together without trying every combination.
func (s *system) solveInPairs(e int32) bool {
	if s.solveNonNegative(e) {
		return true
	}
	equation := s.equations[e]
	i := slices.IndexFunc(equation, func(t term) bool { return t.Coefficient > 0 })
	j := slices.IndexFunc(equation, func(t term) bool { return t.Coefficient < 0 })
	if i < 0 || j < 0 || s.exhausted() {
		return false
	}
	pair := []term{equation[min(i, j)], equation[max(i, j)]}
	return s.define(pair, s.cheapest(pair)) && s.solveInPairs(e)
}

// defineZero sets every unknown of equation e to zero.
func (s *system) defineZero(e int32) bool {
	equation := s.equations[e]
	for i, t := range equation {
		if !s.define(equation[i:i+1], t) {
			return false
		}
	}
	return true
}

// define solves an equation for the pivot and substitutes that everywhere. It
// fails if the pivot occurs in an oversized equation.
func (s *system) define(equation []term, pivot term) bool {
	mentions := s.mentions[pivot.Var]
	s.effort -= len(mentions)
	if slices.ContainsFunc(mentions, func(f int32) bool { return s.oversized[f] }) {
		return false
	}
	s.mentions[pivot.Var] = nil
	for _, f := range mentions {
		old := s.equations[f]
		c := sparse.At(old, pivot.Var)
		if c == 0 {
			continue
		}
		for _, t := range equation {
			if sparse.At(old, t.Var) == 0 {
				s.mentions[t.Var] = append(s.mentions[t.Var], f)
			}
		}
		substituted, ok := sparse.Combine(nil, pivot.Coefficient, old, -c, equation)
		s.equations[f], s.oversized[f] = substituted, !ok
		s.effort -= len(old) + len(equation)
	}
	for _, t := range equation {
		if t.Var != pivot.Var {
			s.users[t.Var] = append(s.users[t.Var], int32(len(s.definitions)))
		}
	}
	s.definitions = append(s.definitions, definition{pivot, equation})
	s.defined[pivot.Var] = true
	return true
}

// free returns the unknowns that no definition or unsolved equation constrains.
func (s *system) free() []int32 {
	constrained := slices.Clone(s.defined)
	for _, equation := range s.equations {
		for _, t := range equation {
			constrained[t.Var] = true
		}
	}
	var free []int32
	for p, is := range constrained {
		if !is {
			free = append(free, int32(p))
		}
	}
	return free
}

// solve extends values of undefined unknowns to an invariant, by back
// substitution through just the definitions that they reach.
func (s *system) solve(values []term) (Invariant, bool) {
	var support []int32
	var todo latestFirst
	set := func(p int32, weight int64) {
		s.weights[p], support = weight, append(support, p)
		for _, d := range s.users[p] {
			heap.Push(&todo, d)
		}
	}
	defer func() {
		for _, p := range support {
			s.weights[p] = 0
		}
	}()
	for _, t := range values {
		set(t.Var, t.Coefficient)
	}
	for previous := int32(-1); len(todo) > 0; {
		d := heap.Pop(&todo).(int32)
		if d == previous {
			continue
		}
		previous = d
		weight, ok := s.evaluate(s.definitions[d], support)
		if !ok || s.exhausted() {
			return Invariant{}, false
		}
		if weight != 0 {
			set(s.definitions[d].pivot.Var, weight)
		}
	}
	return s.invariant(support)
}

// evaluate returns the weight of the pivot of d, after scaling the weights of
// the support so that it is whole.
func (s *system) evaluate(d definition, support []int32) (int64, bool) {
	s.effort -= len(d.equation)
	var rest int64
	for _, t := range d.equation {
		if rest += t.Coefficient * s.weights[t.Var]; abs(rest) > math.MaxInt64/2 {
			return 0, false
		}
	}
	divisor := sparse.GCD(rest, d.pivot.Coefficient)
	if scale := abs(d.pivot.Coefficient) / divisor; scale > 1 {
		s.effort -= len(support)
		for _, p := range support {
			if s.weights[p] *= scale; abs(s.weights[p]) > sparse.MaxSmall {
				return 0, false
			}
		}
	}
	if d.pivot.Coefficient > 0 {
		rest = -rest
	}
	return rest / divisor, abs(rest/divisor) <= sparse.MaxSmall
}

func (s *system) invariant(support []int32) (Invariant, bool) {
	slices.Sort(support)
	inv := Invariant{Sum: make([]petri.Arc, len(support))}
	var value int64
	for i, p := range support {
		inv.Sum[i] = petri.Arc{Place: petri.Place(p), Weight: int(s.weights[p])}
		value += s.weights[p] * int64(s.initial[p])
		if s.initial[p] > sparse.MaxSmall || abs(value) > math.MaxInt/2 {
			return Invariant{}, false
		}
	}
	inv.Value = int(value)
	return inv, true
}

// latestFirst is a heap of the numbers of definitions.
type latestFirst []int32

func (h latestFirst) Len() int           { return len(h) }
func (h latestFirst) Less(i, j int) bool { return h[i] > h[j] }
func (h latestFirst) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *latestFirst) Push(x any)        { *h = append(*h, x.(int32)) }

func (h *latestFirst) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
