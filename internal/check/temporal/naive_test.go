package temporal

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/petrel/petrel/internal/ltl/logic"
	"github.com/petrel/petrel/internal/petri/nettest"
	"github.com/petrel/petrel/petri"
)

// An expr is a CTL* formula that has not been rewritten. Its operator is one of
// p ! & | X F G U R A E.
type expr struct {
	op        byte
	operands  []*expr
	predicate petri.Predicate
}

func apply(op byte, operands ...*expr) *expr { return &expr{op: op, operands: operands} }

func (e *expr) String() string {
	if e.op == 'p' {
		return fmt.Sprintf("%T%[1]v", e.predicate)
	}
	return fmt.Sprintf("%c%v", e.op, e.operands)
}

func (e *expr) build(p *logic.Pool) *logic.Formula {
	if e.op == 'p' {
		return p.Predicate(e.predicate)
	}
	a, b := e.operands[0].build(p), (*logic.Formula)(nil)
	if len(e.operands) > 1 {
		b = e.operands[1].build(p)
	}
	return map[byte]func() *logic.Formula{
		'!': a.Not,
		'&': func() *logic.Formula { return p.And(a, b) },
		'|': func() *logic.Formula { return p.Or(a, b) },
		'X': func() *logic.Formula { return p.Next(logic.Linear, a) },
		'F': func() *logic.Formula { return p.Finally(logic.Linear, a) },
		'G': func() *logic.Formula { return p.Globally(logic.Linear, a) },
		'U': func() *logic.Formula { return p.Until(logic.Linear, a, b) },
		'R': func() *logic.Formula { return p.Release(logic.Linear, a, b) },
		'A': func() *logic.Formula { return p.Quantify(logic.All, a) },
		'E': func() *logic.Formula { return p.Quantify(logic.Exists, a) },
	}[e.op]()
}

// A generator draws on few atoms, so that rewriting rules find something to match.
type generator struct {
	*rand.Rand
	atoms     []*expr
	operators string
	branching bool
	// temporal is how many more temporal operators an LTL formula may have.
	temporal int
}

func randomFormula(r *rand.Rand, net *petri.Net, branching bool) *expr {
	g := &generator{Rand: r, operators: "!&|FFGGURX", branching: branching, temporal: 5}
	if r.IntN(3) > 0 {
		g.operators = g.operators[:len(g.operators)-1]
	}
	for range 1 + r.IntN(3) {
		atom := nettest.Predicate(r, net, r.IntN(2))
		if r.IntN(2) == 0 {
			atom = petri.Marked(petri.Place(r.IntN(net.NumPlaces())))
		}
		if r.IntN(6) == 0 {
			atom = petri.And{petri.Deadlock{}, atom}
		}
		g.atoms = append(g.atoms, &expr{op: 'p', predicate: atom})
	}
	if branching {
		return g.formula(1 + r.IntN(4))
	}
	return apply('A', g.formula(2+r.IntN(3)))
}

func (g *generator) formula(depth int) *expr {
	op := g.operators[g.IntN(len(g.operators))]
	isTemporal := op >= 'A' && op <= 'Z'
	if depth == 0 || g.IntN(8) == 0 || isTemporal && g.temporal == 0 {
		atom := g.atoms[g.IntN(len(g.atoms))]
		if g.IntN(2) == 0 {
			return apply('!', atom)
		}
		return atom
	}
	if isTemporal && !g.branching {
		g.temporal--
	}
	e := apply(op, g.formula(depth-1))
	if slices.Contains([]byte("&|UR"), op) {
		e.operands = append(e.operands, g.formula(depth-1))
	}
	if isTemporal && g.branching {
		return apply("AE"[g.IntN(2)], e)
	}
	return e
}

// A naive checker follows the textbook: a tableau that guesses the value of
// each temporal subformula in the next state (Lichtenstein and Pnueli), and a
// greatest fixed point for fair runs (Kesten, Pnueli and Raviv).
type naive struct {
	*nettest.Graph
	memo map[*expr][]bool
}

func newNaive(g *nettest.Graph) *naive { return &naive{g, map[*expr][]bool{}} }

func (n *naive) holds(e *expr) bool { return n.eval(e, 0, nil, 0) }

// eval evaluates e in state s. Bit i of guess is the value, in the next state,
// of temporal[i] or, for X, of its operand.
func (n *naive) eval(e *expr, s int, temporal []*expr, guess int) bool {
	operand := func(i int) bool { return n.eval(e.operands[i], s, temporal, guess) }
	later := func() bool { return guess>>slices.Index(temporal, e)&1 == 1 }
	switch e.op {
	case 'p':
		return e.predicate.Holds(n.Net, n.Markings[s])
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

func (e *expr) temporal() (found []*expr) {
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
func (n *naive) someRun(e *expr, wanted bool) []bool {
	temporal := e.temporal()
	guesses := 1 << len(temporal)
	value := func(f *expr, node int) bool { return n.eval(f, node/guesses, temporal, node%guesses) }
	before := make([]int, len(n.Markings)*guesses) // the guess that a predecessor must have made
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
	for s, edges := range n.Edges {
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
	for t := range petri.Transition(n.Net.NumTransitions()) {
		enabled := func(s step) bool { return n.Net.Enabled(n.Markings[s.from/guesses], t) }
		switch n.Net.Fairness(t) {
		case petri.WeakFair:
			duties = append(duties, duty{always, func(s step) bool { return s.transition == t || !enabled(s) }})
		case petri.StrongFair:
			duties = append(duties, duty{enabled, func(s step) bool { return s.transition == t }})
		}
	}
	fair := slices.Clone(all)
	for size := -1; size != len(fair); {
		size = len(fair)
		for _, d := range duties {
			answered := reaching(fair, fair, d.response, len(before))
			fair = slices.DeleteFunc(fair, func(s step) bool { return d.request(s) && !answered[s.to] })
		}
	}
	starts, result := reaching(all, fair, always, len(before)), make([]bool, len(n.Markings))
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

// asGraph returns the graph whose only run is r. A run without a cycle is
// continued by random steps, on a copy of the net without fairness.
func asGraph(net *petri.Net, r *Run, random *rand.Rand) *nettest.Graph {
	g := &nettest.Graph{Net: net, Markings: []petri.Marking{net.Initial()}}
	advance := func(t petri.Transition) {
		g.Edges = append(g.Edges, []nettest.Edge{{Transition: t, To: len(g.Markings)}})
		g.Markings = append(g.Markings, net.Fire(g.Markings[len(g.Markings)-1], t))
	}
	for _, t := range slices.Concat(r.Path, r.Cycle) {
		advance(t)
	}
	loop := len(r.Path)
	for closed := len(r.Cycle) > 0; !closed; {
		g.Net = withFairness(net, func() petri.Fairness { return petri.Unfair })
		m := g.Markings[len(g.Markings)-1]
		order := random.Perm(net.NumTransitions())
		i := slices.IndexFunc(order, func(t int) bool { return net.Enabled(m, petri.Transition(t)) })
		if i < 0 {
			g.Edges = append(g.Edges, nil)
			return g
		}
		advance(petri.Transition(order[i]))
		last := len(g.Markings) - 1
		loop = len(r.Path) + slices.IndexFunc(g.Markings[len(r.Path):], func(m petri.Marking) bool { return slices.Equal(m, g.Markings[last]) })
		closed = loop < last
	}
	g.Markings = g.Markings[:len(g.Markings)-1]
	g.Edges[len(g.Edges)-1][0].To = loop
	return g
}

func withFairness(net *petri.Net, choose func() petri.Fairness) *petri.Net {
	b := net.Edit()
	for t := range petri.Transition(net.NumTransitions()) {
		b.SetFairness(t, choose())
	}
	return b.Build()
}
