// Package ltltest supplies what differential tests of formulas need: seeded
// random formulas, and a checker that shares no code with the real ones.
package ltltest

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/petrel/petrel/ltl/logic"
	"github.com/petrel/petrel/petri"
)

// An Expr is a CTL* formula that has not been rewritten.
type Expr struct {
	op       byte
	operands []*Expr
	// An atom has the operator p.
	predicate petri.Predicate
	text      string
}

// Atom returns the formula for a predicate.
func Atom(p petri.Predicate) *Expr { return NamedAtom(fmt.Sprintf("%T%[1]v", p), p) }

// NamedAtom is [Atom] for a predicate that has a text in the syntax of formulas.
func NamedAtom(text string, p petri.Predicate) *Expr { return &Expr{op: 'p', predicate: p, text: text} }

// Apply puts operators before formulas, as in "AG" or "EU". They are ! & | X F G U R A E.
func Apply(operators string, operands ...*Expr) *Expr {
	if len(operators) > 1 {
		operands = []*Expr{Apply(operators[1:], operands...)}
	}
	return &Expr{op: operators[0], operands: operands}
}

// String returns e in the syntax of formulas, if its atoms are named.
func (e *Expr) String() string {
	operator := strings.NewReplacer("&", "&&", "|", "||").Replace(string(e.op))
	switch len(e.operands) {
	case 0:
		return "(" + e.text + ")"
	case 1:
		return fmt.Sprintf("(%s %v)", operator, e.operands[0])
	}
	return fmt.Sprintf("(%v %s %v)", e.operands[0], operator, e.operands[1])
}

// Build returns e as a formula of a pool.
func (e *Expr) Build(p *logic.Pool) *logic.Formula {
	if e.op == 'p' {
		return p.Predicate(e.predicate)
	}
	a, b := e.operands[0].Build(p), (*logic.Formula)(nil)
	if len(e.operands) > 1 {
		b = e.operands[1].Build(p)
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

type generator struct {
	*rand.Rand
	atoms     []*Expr
	operators string
	branching bool
	// temporal is how many more temporal operators an LTL formula may have.
	temporal int
}

// Random returns a formula of CTL if branching is set, and else A before one of
// LTL. With few atoms, rewriting rules find something to match.
func Random(r *rand.Rand, atoms []*Expr, branching bool) *Expr {
	g := &generator{Rand: r, atoms: atoms, operators: "!&|FFGGURX", branching: branching, temporal: 5}
	if r.IntN(3) > 0 {
		g.operators = strings.TrimSuffix(g.operators, "X")
	}
	if branching {
		return g.formula(1 + r.IntN(4))
	}
	return Apply("A", g.formula(2+r.IntN(3)))
}

func (g *generator) formula(depth int) *Expr {
	op := g.operators[g.IntN(len(g.operators))]
	isTemporal := op >= 'A' && op <= 'Z'
	if depth == 0 || g.IntN(8) == 0 || isTemporal && g.temporal == 0 {
		atom := g.atoms[g.IntN(len(g.atoms))]
		if g.IntN(2) == 0 {
			return Apply("!", atom)
		}
		return atom
	}
	if isTemporal && !g.branching {
		g.temporal--
	}
	e := Apply(string(op), g.formula(depth-1))
	if strings.IndexByte("&|UR", op) >= 0 {
		e.operands = append(e.operands, g.formula(depth-1))
	}
	if isTemporal && g.branching {
		return Apply(string("AE"[g.IntN(2)]), e)
	}
	return e
}
