package petri

// A Predicate is a statement about one marking. It is one of [Const],
// [AtMost], [Fireable], [Deadlock], [Not], [And] and [Or].
type Predicate interface {
	// Holds evaluates the predicate in marking m of net n.
	Holds(n *Net, m Marking) bool
	predicate()
}

type (
	// Const is true or false in every marking.
	Const bool
	// AtMost holds if the weighted sum of the tokens on the places of Sum is
	// no greater than Bound. Weights may be negative.
	AtMost struct {
		Sum   []Arc
		Bound int
	}
	// Fireable holds if the transition is enabled.
	Fireable Transition
	// Deadlock holds if no transition is enabled.
	Deadlock struct{}
	// Not holds if its operand does not.
	Not struct{ Operand Predicate }
	// And holds if all its operands do.
	And []Predicate
	// Or holds if one of its operands does.
	Or []Predicate
)

// Marked returns the predicate that p holds a token.
func Marked(p Place) Predicate { return AtMost{[]Arc{{p, -1}}, -1} }

// Empty returns the predicate that p holds no token.
func Empty(p Place) Predicate { return AtMost{[]Arc{{p, 1}}, 0} }

// Holds implements [Predicate].
func (c Const) Holds(*Net, Marking) bool { return bool(c) }

// Holds implements [Predicate].
func (a AtMost) Holds(_ *Net, m Marking) bool {
	sum := 0
	for _, term := range a.Sum {
		sum += term.Weight * m[term.Place]
	}
	return sum <= a.Bound
}

// Holds implements [Predicate].
func (f Fireable) Holds(n *Net, m Marking) bool { return n.Enabled(m, Transition(f)) }

// Holds implements [Predicate].
func (Deadlock) Holds(n *Net, m Marking) bool {
	for t := range Transition(n.NumTransitions()) {
		if n.Enabled(m, t) {
			return false
		}
	}
	return true
}

// Holds implements [Predicate].
func (p Not) Holds(n *Net, m Marking) bool { return !p.Operand.Holds(n, m) }

// Holds implements [Predicate].
func (a And) Holds(n *Net, m Marking) bool {
	for _, p := range a {
		if !p.Holds(n, m) {
			return false
		}
	}
	return true
}

// Holds implements [Predicate].
func (o Or) Holds(n *Net, m Marking) bool {
	for _, p := range o {
		if p.Holds(n, m) {
			return true
		}
	}
	return false
}

func (Const) predicate()    {}
func (AtMost) predicate()   {}
func (Fireable) predicate() {}
func (Deadlock) predicate() {}
func (Not) predicate()      {}
func (And) predicate()      {}
func (Or) predicate()       {}
