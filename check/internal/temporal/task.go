package temporal

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/stubborn"
	"github.com/petrel/petrel/ltl/logic"
	"github.com/petrel/petrel/petri/stateeq"
)

// The schedule. The first round settles most formulas about processes, and most
// that are false, so everything that needs preparation comes later.
const (
	firstFuel = 1 << 14
	growth    = 3
	// shortSearch is the least fuel of one search of a swarm.
	shortSearch = 256
	// preparedRound is the first with a shared graph, simplification and structural reduction.
	preparedRound = 2
	// thoroughRound simplifies again, with more effort.
	thoroughRound = 4
	// sharedEdges is the size up to which several formulas share the whole graph.
	sharedEdges = 1 << 21
)

// A task is the work on one formula.
type task struct {
	*solver
	index int
	pool  *logic.Pool
	// formula is a Boolean combination of the goals that are still open.
	formula *logic.Formula
	goals   map[*logic.Formula]*goal
	random  *rand.Rand
	round   int
	fuel    int64
	spent   time.Duration

	used   techniques
	states int64
	// runs has a witness for each value that the formula may turn out to have.
	runs map[bool]*Run
}

func newTask(s *solver, index int, f *logic.Formula) *task {
	t := &task{solver: s, index: index, pool: logic.NewPool(), goals: map[*logic.Formula]*goal{},
		random: rand.New(rand.NewPCG(1, 2)), fuel: firstFuel, runs: map[bool]*Run{}}
	t.formula = t.pool.Import(f)
	t.used.note(t.formula.IsConstant(), "rewriting")
	return t
}

// turn plays one round, and reports whether the task is done.
func (t *task) turn() (answer Answer, done bool) {
	defer func() {
		// The task runs in a goroutine of its own, where nobody else could recover.
		if cause := recover(); cause != nil {
			answer, done = Answer{Err: fmt.Errorf("internal error, please report it: %v", cause)}, true
		}
	}()
	if t.Shortcuts && (t.round == preparedRound || t.round == thoroughRound) && t.sharedGraph() == nil {
		t.simplify()
	}
	t.formula = t.substitute(t.formula, nil, maybe)
	var stopped error
	stuck := true
	for _, f := range leaves(t.formula) {
		if !slices.Contains(leaves(t.formula), f) {
			continue
		}
		g := t.goal(f)
		if g.err == nil {
			t.attempt(f, g)
		}
		if stuck = stuck && g.err != nil; g.err != nil {
			stopped = g.err
		}
	}
	t.round, t.fuel = t.round+1, min(t.fuel*growth, 1<<56)
	answer = Answer{Technique: t.used.String(), States: t.states}
	if !t.formula.IsConstant() {
		answer.Err = stopped
		return answer, stuck
	}
	answer.Holds = t.formula.Op == logic.True
	if answer.Run = t.runs[answer.Holds]; t.used == nil && !answer.Holds {
		answer.Run = &Run{} // the initial marking shows it
	}
	return answer, true
}

// attempt spends the fuel of a round on one leaf of the formula.
func (t *task) attempt(leaf *logic.Formula, g *goal) {
	result := t.pursue(g)
	t.states = max(t.states, result.states)
	if result.value == maybe {
		// A limit on states or memory leaves hope as long as simplification is to come.
		if t.round >= preparedRound || !t.Shortcuts || t.Budget.Context().Err() != nil {
			g.err = result.err
		}
		if g.err == nil {
			g.err = t.endless(g, result.states)
		}
		return
	}
	for _, name := range result.used {
		t.used.note(true, name)
	}
	if leaf.Quantifier == logic.All {
		result.value = -result.value
	}
	// The formula is monotone in its leaves, so a leaf can only help it to its own value.
	if result.run != nil {
		t.runs[result.value == yes] = result.run
	}
	t.formula = t.substitute(t.formula, leaf, result.value)
}

// leaves lists the quantified formulas of a Boolean combination.
func leaves(f *logic.Formula) []*logic.Formula {
	switch {
	case f.IsPredicate():
		return nil
	case f.Quantifier != logic.Linear:
		return []*logic.Formula{f}
	}
	var all []*logic.Formula
	for _, operand := range f.Operands {
		all = append(all, leaves(operand)...)
	}
	return all
}

// substitute gives a leaf its value, and evaluates what the initial marking decides.
func (t *task) substitute(f, leaf *logic.Formula, value truth) *logic.Formula {
	initially := func(g *logic.Formula) *logic.Formula {
		if !g.IsPredicate() {
			return g
		}
		return t.pool.Constant(g.Predicate().Holds(t.net.Net, t.net.Initial()))
	}
	switch {
	case f == leaf:
		return t.pool.Constant(value == yes)
	case f.Op == logic.Until && initially(f.Operands[0]).Op == logic.False && !f.Last().IsPredicate(),
		f.Op == logic.Release && initially(f.Operands[0]).Op == logic.True && !f.Last().IsPredicate():
		return t.substitute(f.Last(), leaf, value)
	case f.IsPredicate() || f.Quantifier != logic.Linear:
		return initially(f)
	}
	operands := make([]*logic.Formula, len(f.Operands))
	for i, operand := range f.Operands {
		operands[i] = t.substitute(operand, leaf, value)
	}
	if f.Op == logic.And {
		return t.pool.And(operands...)
	}
	return t.pool.Or(operands...)
}

// sharedGraph returns the whole graph once it pays, and otherwise nil.
func (t *task) sharedGraph() *wholeGraph {
	if !t.sharing || t.round < preparedRound {
		return nil
	}
	whole, _, _ := t.wholeGraph(sharedEdges) // the searches report a limit, if they meet it too
	return whole
}

func (t *task) newSimplifier(net *packed.Net) *simplifier {
	const effortPerStep = 16
	return &simplifier{ctx: t.Budget.Context(), net: net, pool: t.pool, equation: stateeq.New(net.Net),
		effort: effortPerStep * t.fuel, fuel: t.fuel / 4, regions: 4 << min(t.round, thoroughRound), refuted: map[*logic.Formula]bool{}}
}

func (t *task) simplify() {
	s := t.newSimplifier(t.net)
	if s.outlook = t.firstOutlook(); t.round >= thoroughRound {
		s.outlook, s.lookAhead = t.secondOutlook(), true
	}
	if t.fair == nil {
		meter := t.Budget.Open()
		defer meter.Close()
		s.local = newLocal(newGraph(t.net, meter), t.pool, stubborn.New(t.net), t.random)
	}
	t.formula = s.simplify(t.formula)
	for _, name := range s.used {
		t.used.note(true, name)
	}
}
