// Package bind looks up the names in a formula, in a net or in the process
// behind it, and adds the places that observe the history of activities.
package bind

import (
	"slices"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/ltl"
	"github.com/petrel/petrel/ltl/logic"
	"github.com/petrel/petrel/petri"
)

// MaxSize is the most nodes that a formula may have once XOR and <-> are
// written out, which doubles their operands.
const MaxSize = 1 << 22

// A Query is a formula over the places of a net.
type Query struct {
	Name string
	Pool *logic.Pool
	// Formula is a Boolean combination of CTL formulas and quantified LTL
	// formulas. It is nil if the query asks for the bound of Max.
	Formula *logic.Formula
	Max     Term
	// Omega lists the comparisons with oo. Formula reads them as in a reachable
	// marking, where every term is finite.
	Omega []Term
	// AsksReachability is set if a formula with oo was written as EF or AG of a
	// statement about one marking.
	AsksReachability bool
	// AsksBoundedness is set if Formula is true exactly if Omega[0] is bounded,
	// or false exactly then.
	AsksBoundedness bool

	mentions []mention
}

// A Binder binds formulas to one model. The queries that it returns speak of
// the net that [Binder.Observed] returns afterwards.
type Binder struct {
	*Scope
	observers []observer
}

// NewBinder returns a binder that has no observers yet.
func (s *Scope) NewBinder() *Binder { return &Binder{Scope: s} }

// Bind resolves the names in f. Its errors are [*diag.Error].
func (b *Binder) Bind(f *ltl.Formula) (*Query, error) {
	tree, err := f.Tree(b.isPlace)
	if err != nil {
		return nil, err
	}
	w := &walk{Binder: b, pool: logic.NewPool()}
	query := &Query{Name: f.Name(), Pool: w.pool}
	if tree.Kind == ltl.Max {
		query.Max = w.exactTerm(tree.Operands[0])
		return query, w.err
	}
	query.Formula = w.quantify(logic.All, tree, w.formula(tree))
	query.mentions = w.mentions
	if query.Omega = w.omega; w.omega != nil {
		operand, invariant := reachabilityOperand(tree)
		query.AsksReachability = operand != nil && !isTemporal(operand)
		query.AsksBoundedness = query.AsksReachability && len(w.omega) == 1 && asksBoundedness(operand, invariant)
	}
	if query.Formula.Size() > MaxSize {
		w.fail(tree, "the formula is larger than the limit of %d operators once XOR and <-> are written out", MaxSize)
	}
	return query, w.err
}

// A walk converts one syntax tree. It goes on after an error and keeps the first.
type walk struct {
	*Binder
	pool     *logic.Pool
	omega    []Term
	mentions []mention
	err      error
}

func (w *walk) fail(n *ltl.Node, format string, args ...any) *logic.Formula {
	if w.err == nil {
		w.err = diag.Errorf(n.Position, format, args...)
	}
	return w.pool.Constant(false)
}

func (w *walk) formula(n *ltl.Node) *logic.Formula {
	switch {
	case w.err != nil:
		return w.pool.Constant(false)
	case n.Kind < ltl.Less:
		return w.atom(n)
	case n.Kind < ltl.Not:
		return w.comparison(n)
	}
	p, operands := w.pool, make([]*logic.Formula, len(n.Operands))
	for i, operand := range n.Operands {
		operands[i] = w.formula(operand)
	}
	a, b := operands[0], operands[len(operands)-1]
	switch n.Kind {
	case ltl.Not:
		return a.Not()
	case ltl.And:
		return p.And(operands...)
	case ltl.Or:
		return p.Or(operands...)
	case ltl.Implies:
		return p.Or(a.Not(), b)
	case ltl.Iff:
		return p.And(p.Or(a.Not(), b), p.Or(a, b.Not()))
	case ltl.Xor:
		return p.And(p.Or(a, b), p.Or(a.Not(), b.Not()))
	case ltl.All:
		return w.quantify(logic.All, n, a)
	case ltl.Exists:
		return w.quantify(logic.Exists, n, a)
	case ltl.Next:
		return p.Next(logic.Linear, a)
	case ltl.Finally:
		return p.Finally(logic.Linear, a)
	case ltl.Globally:
		return p.Globally(logic.Linear, a)
	case ltl.Until:
		return p.Until(logic.Linear, a, b)
	}
	return p.Release(logic.Linear, a, b)
}

func (w *walk) quantify(q logic.Quantifier, n *ltl.Node, f *logic.Formula) *logic.Formula {
	if f.Size() > MaxSize {
		return f // refused at the root
	}
	if f = w.pool.Quantify(q, f); !checkable(f) {
		return w.fail(n, "this formula is CTL*, which is not supported: "+
			"put A or E before every temporal operator (CTL), or before the first only (LTL)")
	}
	return f
}

func checkable(f *logic.Formula) bool {
	switch {
	case f.IsCTL():
		return true
	case f.Op == logic.And || f.Op == logic.Or:
		return !slices.ContainsFunc(f.Operands, func(g *logic.Formula) bool { return !checkable(g) })
	}
	return f.Op == logic.Path && f.Last().IsLTL()
}

func (w *walk) atom(n *ltl.Node) *logic.Formula {
	switch n.Kind {
	case ltl.True, ltl.False:
		return w.pool.Constant(n.Kind == ltl.True)
	case ltl.Deadlock:
		return w.pool.Predicate(petri.And{petri.Deadlock{}, petri.Not{Operand: AtLimit(w.model)}})
	case ltl.Initial:
		var same petri.And
		for p, tokens := range w.model.Net.Initial() {
			same = append(same, Term{[]petri.Arc{{Place: petri.Place(p), Weight: 1}}, -tokens}.compare(ltl.Equal))
		}
		return w.pool.Predicate(same)
	case ltl.Fireable:
		var enabled petri.Or
		for _, t := range lookUp(w, n, w.transitions) {
			enabled = append(enabled, petri.Fireable(t))
		}
		return w.pool.Predicate(enabled)
	}
	return w.processAtom(n)
}

// AtLimit returns the predicate that a process has run into an instance bound
// and has not ended. If it is stuck there, that is no deadlock of the process.
func AtLimit(model *petri.Model) petri.Predicate {
	if model.Process == nil || len(model.Process.Limits) == 0 {
		return petri.Const(false)
	}
	var reached petri.Or
	for _, limit := range model.Process.Limits {
		reached = append(reached, limit.Reached)
	}
	return petri.And{reached, petri.Not{Operand: model.Process.Ended}}
}

// needsProcess reports whether the model is a process, and fails otherwise.
func (w *walk) needsProcess(n *ltl.Node) bool {
	if w.model.Process == nil {
		w.fail(n, "started, done, running, faulted, count, data and ended speak of a process, and this input is a net; "+
			"compare its places, as in p > 0")
	}
	return w.model.Process != nil
}

func (w *walk) processAtom(n *ltl.Node) *logic.Formula {
	switch {
	case !w.needsProcess(n):
		return w.pool.Constant(false)
	case n.Kind == ltl.Ended:
		return w.pool.Predicate(w.model.Process.Ended)
	case n.Kind == ltl.Data && w.model.Process.Tests[n.Name] == nil:
		return w.fail(n, "this net does not track the condition %q: it needs --data track, or in a program translate.Options.Tests", ltl.Abbreviate(n.Name))
	case n.Kind == ltl.Data:
		return w.pool.Predicate(w.model.Process.Tests[n.Name])
	}
	var running petri.Or
	var events []petri.Transition
	activities := lookUp(w, n, w.activities)
	for _, a := range activities {
		switch n.Kind {
		case ltl.Started:
			events = append(events, a.Starts...)
		case ltl.Done:
			events = append(events, a.Completions...)
		case ltl.Faulted:
			events = append(events, a.Faults...)
		case ltl.Running:
			if a.Running == nil && slices.ContainsFunc(w.model.Process.Events, func(e petri.Activity) bool { return e.Element == a.Element }) {
				return w.fail(n, "%s takes no time, so it is never running; ask about done(%s)", a.Element, ltl.Abbreviate(n.Name))
			} else if a.Running == nil {
				return w.fail(n, "%s starts and ends in one step of this net; to see it running, name it in translate.Options.Observe", a.Element)
			}
			running = append(running, a.Running)
		}
	}
	f := w.pool.Predicate(running) // false for the other atoms, unless they have events
	if len(events) > 0 {
		f = w.pool.Predicate(petri.Marked(w.observe(n, events)))
	}
	if len(activities) == 1 {
		w.mention(mention{element: activities[0].Element, kind: n.Kind, formula: f})
	}
	return f
}

// count returns the number of times that what n names has started.
func (w *walk) count(n *ltl.Node) Term {
	if !w.needsProcess(n) {
		return Term{}
	}
	var starts []petri.Transition
	activities := lookUp(w, n, w.activities)
	for _, a := range activities {
		starts = append(starts, a.Starts...)
	}
	counter := w.observe(n, starts)
	if len(activities) == 1 {
		w.mention(mention{element: activities[0].Element, kind: n.Kind, counter: counter})
	}
	return Term{Sum: []petri.Arc{{Place: counter, Weight: 1}}}
}
