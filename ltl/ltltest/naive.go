package ltltest

import (
	"slices"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
)

// A Naive checker follows the textbook: a tableau that guesses the value of
// each temporal subformula in the next state (Lichtenstein and Pnueli), and a
// greatest fixed point for fair runs (Kesten, Pnueli and Raviv).
type Naive struct {
	graph *nettest.Graph
	memo  map[*Expr][]bool
	pairs [][2][]petri.Transition
}

// NewNaive returns a checker for the runs of g that are fair to its net.
func NewNaive(g *nettest.Graph) *Naive { return &Naive{g, map[*Expr][]bool{}, nil} }

// Demand leaves out the runs that fire requests infinitely often, and responses not.
func (n *Naive) Demand(requests, responses []petri.Transition) *Naive {
	n.pairs = append(n.pairs, [2][]petri.Transition{requests, responses})
	return n
}

// Holds evaluates a state formula in the first state.
func (n *Naive) Holds(e *Expr) bool { return n.eval(e, 0, nil, 0) }

// eval evaluates e in state s. Bit i of guess is the value, in the next state,
// of temporal[i] or, for X, of its operand.
func (n *Naive) eval(e *Expr, s int, temporal []*Expr, guess int) bool {
	operand := func(i int) bool { return n.eval(e.operands[i], s, temporal, guess) }
	later := func() bool { return guess>>slices.Index(temporal, e)&1 == 1 }
	switch e.op {
	case 'p':
		return e.predicate.Holds(n.graph.Net, n.graph.Markings[s])
	case '!':
		return !operand(0)
	case '&':
		return operand(0) && operand(1)
	case '|':
		return operand(0) || operand(1)
	case 'X':
		return later()
	case 'F':
		return operand(0) || later()
	case 'G':
		return operand(0) && later()
	case 'U':
		return operand(1) || operand(0) && later()
	case 'R':
		return operand(1) && (operand(0) || later())
	}
	if n.memo[e] == nil {
		n.memo[e] = n.someRun(e.operands[0], e.op == 'E')
	}
	return n.memo[e][s] == (e.op == 'E')
}

func (e *Expr) temporal() (found []*Expr) {
	if e.op == 'A' || e.op == 'E' {
		return nil
	}
	if e.op > 'A' && e.op <= 'Z' {
		found = append(found, e)
	}
	for _, operand := range e.operands {
		found = append(found, operand.temporal()...)
	}
	return found
}

// A step is an edge of the tableau, whose nodes are state*guesses + guess.
type step struct {
	from, to   int
	transition petri.Transition
}

// someRun reports for each state whether a fair run gives e the wanted value.
func (n *Naive) someRun(e *Expr, wanted bool) []bool {
	temporal := e.temporal()
	guesses := 1 << len(temporal)
	value := func(f *Expr, node int) bool { return n.eval(f, node/guesses, temporal, node%guesses) }
	before := make([]int, len(n.graph.Markings)*guesses) // the guess that a predecessor must have made
	for node := range before {
		for i, f := range temporal {
			if f.op == 'X' {
				f = f.operands[0]
			}
			if value(f, node) {
				before[node] |= 1 << i
			}
		}
	}
	var all []step
	for s, edges := range n.graph.Edges {
		if len(edges) == 0 {
			edges = []nettest.Edge{{Transition: -1, To: s}}
		}
		for _, edge := range edges {
			for to := edge.To * guesses; to < (edge.To+1)*guesses; to++ {
				all = append(all, step{s*guesses + before[to], to, edge.Transition})
			}
		}
	}
	// Whenever a step is a request, a response must come.
	type duty struct{ request, response func(step) bool }
	always := func(step) bool { return true }
	duties := []duty{{always, always}}
	for _, f := range temporal {
		if f.op != 'X' {
			promise, goal := f.op == 'F' || f.op == 'U', f.operands[len(f.operands)-1]
			duties = append(duties, duty{always, func(s step) bool { return value(f, s.from) != promise || value(goal, s.from) == promise }})
		}
	}
	for t := range petri.Transition(n.graph.Net.NumTransitions()) {
		enabled := func(s step) bool { return n.graph.Net.Enabled(n.graph.Markings[s.from/guesses], t) }
		switch n.graph.Net.Fairness(t) {
		case petri.WeakFair:
			duties = append(duties, duty{always, func(s step) bool { return s.transition == t || !enabled(s) }})
		case petri.StrongFair:
			duties = append(duties, duty{enabled, func(s step) bool { return s.transition == t }})
		}
	}
	for _, pair := range n.pairs {
		duties = append(duties, duty{
			func(s step) bool { return slices.Contains(pair[0], s.transition) },
			func(s step) bool { return slices.Contains(pair[1], s.transition) },
		})
	}
	fair := slices.Clone(all)
	for size := -1; size != len(fair); {
		size = len(fair)
		for _, d := range duties {
			answered := reaching(fair, fair, d.response, len(before))
			fair = slices.DeleteFunc(fair, func(s step) bool { return d.request(s) && !answered[s.to] })
		}
	}
	starts, result := reaching(all, fair, always, len(before)), make([]bool, len(n.graph.Markings))
	for node, ok := range starts {
		result[node/guesses] = result[node/guesses] || ok && value(e, node) == wanted
	}
	return result
}

// reaching marks the nodes from which steps lead to one of the candidates that is a goal.
func reaching(steps, candidates []step, goal func(step) bool, nodes int) []bool {
	marked := make([]bool, nodes)
	for _, s := range candidates {
		marked[s.from] = marked[s.from] || goal(s)
	}
	for changed := true; changed; {
		changed = false
		for _, s := range slices.Backward(steps) {
			if marked[s.to] && !marked[s.from] {
				marked[s.from], changed = true, true
			}
		}
	}
	return marked
}
