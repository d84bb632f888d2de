// Package simplex decides systems of linear inequalities over the rationals,
// in exact arithmetic.
//
// It is the general simplex of Dutertre and de Moura, "A Fast Linear-Arithmetic
// Solver for DPLL(T)" (2006): fixed equations tie variables together, and
// bounds on the variables come and go. Each check starts from the basis of the
// last one, so a series of similar questions costs a few pivots each. Rows are
// sparse and hold machine integers, or big ones where those would overflow.
package simplex

import (
	"cmp"
	"slices"

	"github.com/petrel/petrel/petri/internal/sparse"
)

// Infinity is the absence of an upper bound, and its negation that of a lower
// one. Finite bounds lie strictly between the two.
const Infinity = 1 << 61

// A Var is a variable. Variables are numbered from 0 in the order of creation.
type Var = int32

// A Term is a multiple of a variable.
type Term = sparse.Term

// A Value is a rational number as far as whole bounds can tell it from others.
type Value struct {
	// Floor is the number rounded down, and clamped to ±Infinity.
	Floor      int64
	Fractional bool
}

// Ceiling returns the number rounded up.
func (v Value) Ceiling() int64 {
	if v.Fractional {
		return v.Floor + 1
	}
	return v.Floor
}

// A Status is the outcome of a check.
type Status uint8

// The outcomes of a check.
const (
	Undecided Status = iota
	Feasible
	Infeasible
)

// A Reason is the caller's label for a bound.
type Reason int32

// A bound limits a variable from one side.
type bound struct {
	value  int64
	reason Reason
}

type variable struct {
	lower, upper bound
	// row is the row in which the variable is basic, or nil.
	row *row
	// rows counts the rows that mention the variable.
	rows int
}

// A change records the bounds that a variable had before.
type change struct {
	v            Var
	lower, upper bound
}

// A Tableau is a system of equations and bounds. The zero value is empty.
type Tableau struct {
	// Work counts the entries touched so far.
	Work int64
	// Entries counts those that the rows hold.
	Entries int

	vars []variable
	// values of variables that are not basic are whole, and within their
	// bounds unless the variable is among those changed since the last check.
	values   []Value
	rows     []*row
	trail    []change
	checked  int // the length of the trail's prefix that values respect
	pivots   int // since a check last came to an end
	conflict []Reason
	scratch  []Term
}

// NewVar returns a variable without bounds.
func (t *Tableau) NewVar() Var {
	t.vars = append(t.vars, variable{lower: bound{value: -Infinity}, upper: bound{value: Infinity}})
	t.values = append(t.values, Value{})
	return Var(len(t.vars) - 1)
}

// Define returns a variable without bounds that equals the sum, whose
// variables must be distinct and whose coefficients must not be zero.
func (t *Tableau) Define(sum []Term) Var {
	v := t.NewVar()
	r := &row{terms: append(slices.Clone(sum), Term{Var: v, Coefficient: -1}), basic: v}
	slices.SortFunc(r.terms, func(a, b Term) int { return cmp.Compare(a.Var, b.Var) })
	r.widen()
	t.count(r, 1)
	for _, term := range sum {
		if pivot := t.vars[term.Var].row; pivot != nil {
			t.cancel(r, pivot)
		}
	}
	t.rows, t.vars[v].row, t.values[v] = append(t.rows, r), r, r.evaluate(t.values)
	return v
}

// AtLeast bounds v from below, unless it has a bound as tight.
func (t *Tableau) AtLeast(v Var, value int64, why Reason) {
	if x := &t.vars[v]; value > x.lower.value {
		t.trail, x.lower = append(t.trail, change{v, x.lower, x.upper}), bound{value, why}
	}
}

// AtMost bounds v from above, unless it has a bound as tight.
func (t *Tableau) AtMost(v Var, value int64, why Reason) {
	if x := &t.vars[v]; value < x.upper.value {
		t.trail, x.upper = append(t.trail, change{v, x.lower, x.upper}), bound{value, why}
	}
}

// Range returns the bounds of v.
func (t *Tableau) Range(v Var) (lower, upper int64) {
	return t.vars[v].lower.value, t.vars[v].upper.value
}

// Mark returns a position for [Tableau.Undo].
func (t *Tableau) Mark() int { return len(t.trail) }

// Undo takes back the bounds set since the mark.
func (t *Tableau) Undo(mark int) {
	for _, c := range slices.Backward(t.trail[mark:]) {
		t.vars[c.v].lower, t.vars[c.v].upper = c.lower, c.upper
	}
	t.trail, t.checked = t.trail[:mark], min(t.checked, mark)
}

// Value returns the value of v in the solution that the last check found.
func (t *Tableau) Value(v Var) Value { return t.values[v] }

// Conflict returns the reasons of bounds that contradict each other, after a
// check that ended in [Infeasible].
func (t *Tableau) Conflict() []Reason { return t.conflict }

// Check looks for a solution. It gives up once Work exceeds the limit, and
// the next check carries on from there.
func (t *Tableau) Check(limit int64) Status {
	if !t.applyBounds() {
		return Infeasible
	}
	for ; t.Work <= limit; t.pivots++ {
		// Sparse pivots are quick but may cycle; Bland's rule cannot.
		bland := t.pivots > 4*len(t.rows)
		r := t.violatedRow(bland)
		if r == nil {
			t.pivots = 0
			return Feasible
		}
		target, raise := t.vars[r.basic].upper, false
		if lower := t.vars[r.basic].lower; t.values[r.basic].Floor < lower.value {
			target, raise = lower, true
		}
		entering, ok := t.entering(r, raise, bland)
		if !ok {
			t.conflict, t.pivots = append(t.conflict, target.reason), 0
			return Infeasible
		}
		t.pivot(r, entering, target.value)
	}
	return Undecided
}

// applyBounds moves the variables that are not basic into their new bounds.
func (t *Tableau) applyBounds() bool {
	moved := false
	for _, c := range t.trail[t.checked:] {
		if x := &t.vars[c.v]; x.lower.value > x.upper.value {
			t.conflict = append(t.conflict[:0], x.lower.reason, x.upper.reason)
			return false
		}
	}
	for _, c := range t.trail[t.checked:] {
		x, value := &t.vars[c.v], t.values[c.v].Floor
		if within := min(max(value, x.lower.value), x.upper.value); x.row == nil && within != value {
			t.values[c.v], moved = Value{Floor: within}, true
		}
	}
	t.checked = len(t.trail)
	if moved {
		for _, r := range t.rows {
			t.values[r.basic] = r.evaluate(t.values)
			t.Work += int64(len(r.terms))
		}
	}
	return true
}

// violatedRow returns a row whose basic variable is out of bounds, or nil.
func (t *Tableau) violatedRow(bland bool) *row {
	var best *row
	t.Work += int64(len(t.rows))
	for _, r := range t.rows {
		x, value := &t.vars[r.basic], t.values[r.basic]
		if value.Floor >= x.lower.value && value.Ceiling() <= x.upper.value {
			continue
		}
		if best == nil || bland && r.basic < best.basic || !bland && len(r.terms) < len(best.terms) {
			best = r
		}
	}
	return best
}

// entering returns a variable of r that has room to raise or lower the basic
// one. If there is none, the conflict holds the bounds that are in the way.
func (t *Tableau) entering(r *row, raise, bland bool) (Var, bool) {
	own, _ := r.find(r.basic)
	best := Var(-1)
	t.conflict = t.conflict[:0]
	for _, term := range r.terms {
		if term.Var == r.basic {
			continue
		}
		x := &t.vars[term.Var]
		obstacle := x.lower
		if opposite := term.Coefficient > 0 != (r.terms[own].Coefficient > 0); opposite == raise {
			obstacle = x.upper
		}
		switch {
		case t.values[term.Var].Floor == obstacle.value:
			t.conflict = append(t.conflict, obstacle.reason)
		case bland:
			return term.Var, true
		case best < 0 || x.rows < t.vars[best].rows:
			best = term.Var
		}
	}
	return best, best >= 0
}

// pivot sets the basic variable of r to a value, and makes another one basic.
func (t *Tableau) pivot(r *row, entering Var, value int64) {
	t.vars[r.basic].row, t.values[r.basic] = nil, Value{Floor: value}
	r.basic, t.vars[entering].row = entering, r
	t.Work += 2 * int64(len(t.rows))
	for _, other := range t.rows {
		if other == r || t.cancel(other, r) {
			t.values[other.basic] = other.evaluate(t.values)
		}
	}
}

// wideCost is how much longer an entry takes in big integers.
const wideCost = 30

// cancel removes the basic variable of pivot from r, and reports whether it was there.
func (t *Tableau) cancel(r, pivot *row) bool {
	i, ok := r.find(pivot.basic)
	if ok {
		t.count(r, -1)
		t.scratch = r.cancel(i, pivot, t.scratch)
		t.count(r, 1)
		t.Work += int64(len(r.terms) + len(pivot.terms) + wideCost*(len(r.wide)+len(pivot.wide)))
	}
	return ok
}

func (t *Tableau) count(r *row, change int) {
	t.Entries += change * len(r.terms)
	for _, term := range r.terms {
		t.vars[term.Var].rows += change
	}
}
