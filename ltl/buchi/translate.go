// Package buchi translates LTL into generalised Büchi automata with acceptance
// on edges (Couvreur, "On-the-fly verification of linear temporal logic").
package buchi

import (
	"context"
	"fmt"
	"slices"

	"github.com/petrel/petrel/ltl/logic"
)

// MaxEdges is the size at which a translation is given up.
const MaxEdges = 1 << 16

// maxChoices limits the edges of one state, which are compared in pairs.
const maxChoices = 1 << 10

// Marks is a set of acceptance conditions.
type Marks uint64

const maxMarks = 64

// An Automaton accepts the runs on which it can take edges that carry each of
// its marks infinitely often. State 0 is the initial one.
type Automaton struct {
	States []State
	Marks  Marks
}

// A State stands for what the rest of a run has to satisfy.
type State struct {
	// Edges are sorted with the most promising first.
	Edges []Edge
	// Universal is set if the state accepts every run.
	Universal bool
	// Reorderable is set if [logic.Formula.IsReorderable] holds for this state,
	// and so for all after it.
	Reorderable bool
	// Distance estimates how many edges away acceptance is.
	Distance int
}

// An Edge can be taken from a marking in which its guard holds.
type Edge struct {
	Guard *logic.Formula
	To    int
	Marks Marks
}

// A choice is one way to satisfy a formula: something now and something next.
type choice struct {
	now, next *logic.Formula
	// postponed has the mark of each until whose goal is put off.
	postponed Marks
}

type translator struct {
	ctx     context.Context
	pool    *logic.Pool
	choices map[*logic.Formula][]choice
	untils  int
	err     error
}

// Translate returns an automaton for the runs that satisfy f. Guards are passed
// through simplify, which may use what it knows of the reachable markings.
func Translate(ctx context.Context, pool *logic.Pool, f *logic.Formula, simplify func(*logic.Formula) *logic.Formula) (*Automaton, error) {
	t := &translator{ctx: ctx, pool: pool, choices: map[*logic.Formula][]choice{}}
	a := &Automaton{}
	formulas, numbers := []*logic.Formula{f}, map[*logic.Formula]int{f: 0}
	for edges := 0; len(a.States) < len(formulas) && t.err == nil; {
		g := formulas[len(a.States)]
		state := State{Universal: g.Op == logic.True, Reorderable: g.IsReorderable()}
		for _, c := range t.expand(g) {
			guard, next := simplify(c.now), t.withoutImplied(c.next)
			if guard.Op == logic.False {
				continue
			}
			if _, known := numbers[next]; !known {
				numbers[next], formulas = len(formulas), append(formulas, next)
			}
			state.Edges = append(state.Edges, Edge{guard, numbers[next], ^c.postponed})
		}
		a.States, edges = append(a.States, state), edges+len(state.Edges)
		t.check(edges, MaxEdges, "edges")
	}
	if t.err != nil {
		return nil, t.err
	}
	a.Marks = 1<<t.untils - 1
	a.simplify(pool)
	return a, nil
}

func (t *translator) check(size, limit int, what string) bool {
	if t.err == nil {
		t.err = t.ctx.Err()
	}
	if t.err == nil && size > limit {
		t.err = fmt.Errorf("the automaton for the formula has more than %d %s", limit, what)
	}
	return t.err == nil
}

// withoutImplied drops b beside (a R b), which expands b anyway. Otherwise n
// conjuncts of the form G F p would make 2^n states.
func (t *translator) withoutImplied(f *logic.Formula) *logic.Formula {
	kept := slices.Clone(f.Parts(logic.And))
	for _, g := range f.Parts(logic.And) {
		if g.Op == logic.Release {
			kept = slices.DeleteFunc(kept, func(h *logic.Formula) bool { return slices.Contains(g.Last().Parts(logic.And), h) })
		}
	}
	return t.pool.And(kept...)
}

func (t *translator) expand(f *logic.Formula) []choice {
	choices, known := t.choices[f]
	if !known {
		choices = t.unfold(f)
		t.choices[f] = choices
	}
	return choices
}

func (t *translator) unfold(f *logic.Formula) []choice {
	truth := t.pool.Constant(true)
	switch {
	case f.Op == logic.False:
		return nil
	case f.IsPredicate():
		return []choice{{now: f, next: truth}}
	case f.Op == logic.Next:
		return []choice{{now: truth, next: f.Last()}}
	case f.Op == logic.Until:
		later := choice{truth, f, 1 << t.untils}
		t.untils++
		t.check(t.untils, maxMarks, "acceptance conditions")
		return t.either(f.Last(), t.both(t.expand(f.Operands[0]), []choice{later}))
	case f.Op == logic.Release:
		return t.both(t.expand(f.Last()), t.either(f.Operands[0], []choice{{now: truth, next: f}}))
	}
	predicates, temporal := f.Split((*logic.Formula).IsPredicate)
	if f.Op == logic.And {
		choices := t.expand(t.pool.And(predicates...))
		for _, g := range temporal {
			choices = t.both(choices, t.expand(g))
		}
		return choices
	}
	var choices []choice
	for _, g := range temporal {
		choices = append(choices, t.expand(g)...)
	}
	return t.either(t.pool.Or(predicates...), choices)
}

// either returns the choices for f and the others. If f is a predicate, the
// others are only taken where it fails, which keeps the product small.
func (t *translator) either(f *logic.Formula, others []choice) []choice {
	if f.IsPredicate() {
		others = t.both(t.expand(f.Not()), others)
	}
	var choices []choice
	for _, c := range slices.Concat(t.expand(f), others) {
		choices = t.add(choices, c)
	}
	return choices
}

func (t *translator) both(left, right []choice) []choice {
	var choices []choice
	for _, l := range left {
		for _, r := range right {
			choices = t.add(choices, choice{t.pool.And(l.now, r.now), t.pool.And(l.next, r.next), l.postponed | r.postponed})
			if t.err != nil {
				return nil
			}
		}
	}
	return choices
}

// add keeps only choices that ask for less than each of the others in some respect.
func (t *translator) add(choices []choice, c choice) []choice {
	if c.now.Op == logic.False || c.next.Op == logic.False || !t.check(len(choices), maxChoices, "edges from one state") {
		return choices
	}
	if slices.ContainsFunc(choices, func(d choice) bool { return d.subsumes(c) }) {
		return choices
	}
	return append(slices.DeleteFunc(choices, c.subsumes), c)
}

func (c choice) subsumes(d choice) bool {
	return c.postponed&^d.postponed == 0 && hasConjuncts(d.now, c.now) && hasConjuncts(d.next, c.next)
}

// hasConjuncts reports whether f has every conjunct of g.
func hasConjuncts(f, g *logic.Formula) bool {
	have := f.Parts(logic.And)
	return !slices.ContainsFunc(g.Parts(logic.And), func(h *logic.Formula) bool { return !slices.Contains(have, h) })
}
