package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/petrel/petrel/ltl/logic"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/ident"
	"github.com/petrel/petrel/petri/linear"
	"github.com/petrel/petrel/petri/lola"
)

// LoLA returns q in LoLA's syntax, for the net as [lola.Write] writes it. If
// LoLA may answer differently, the caveat says why.
func (o *Observed) LoLA(q *Query) (text, caveat string, err error) {
	names := ident.For(o.Net)
	switch {
	case len(q.Omega) > 0:
		return "", "", fmt.Errorf("%s: a comparison with oo cannot be exported", q.Name)
	case q.Formula == nil:
		terms := []string{fmt.Sprint(q.Max.Constant)}
		for _, a := range q.Max.Sum {
			terms = append(terms, fmt.Sprintf("%d * %s", a.Weight, names.Places[a.Place]))
		}
		return "MAX(" + strings.Join(terms, " + ") + ")", "", nil
	}
	f := o.Formula(q)
	has := func(op logic.Op, quantifier logic.Quantifier) bool {
		return slices.ContainsFunc(f.Subformulas(), func(g *logic.Formula) bool { return g.Op == op && g.Quantifier == quantifier })
	}
	if has(logic.Path, logic.Exists) {
		return "", "", fmt.Errorf("%s: LoLA cannot check E before an LTL formula; export the negation, with A", q.Name)
	}
	if has(logic.Next, logic.Linear) {
		caveat = "LoLA does not let X in an LTL formula look past a dead marking"
	}
	if process := o.binder.model.Process; process != nil && f.DependsOnFairness() {
		if i := slices.IndexFunc(process.Loops, func(l petri.Loop) bool { return l.Proved }); i >= 0 {
			caveat = strings.TrimPrefix(fmt.Sprintf("%s, and LoLA does not know that %v is proved to exit", caveat, process.Loops[i].Element), ", and ")
		}
	}
	// Inside LTL, LoLA refuses DEADLOCK and crashes on FIREABLE, so both are spelt out.
	p := printer{names: names, pool: q.Pool, dead: q.Pool.Predicate(linear.Dead(o.Net))}
	p.print(q.Pool.Substitute(f, func(atom petri.Predicate) petri.Predicate {
		return linear.Expand(o.Net, linear.Normal(o.Net, atom))
	}))
	return p.String(), caveat, nil
}

type printer struct {
	strings.Builder
	names *ident.Table
	pool  *logic.Pool
	dead  *logic.Formula
}

func (p *printer) print(f *logic.Formula) {
	quantifier := [...]string{"E ", "", "A "}[f.Quantifier+1]
	switch {
	case f.IsPredicate():
		p.WriteString(lola.Predicate(p.names, f.Predicate()))
	case f.Op == logic.And:
		p.join("(", " AND ", f.Operands...)
	case f.Op == logic.Or:
		p.join("(", " OR ", f.Operands...)
	case f.Op == logic.Path:
		p.join(quantifier+"(", "", f.Last())
	case f.Op == logic.Next && f.Quantifier != logic.Linear:
		// LoLA's conventions for a dead marking vary, so X is only asked of others.
		p.join("((", " AND ", p.dead, p.pool.Stationary(f))
		p.WriteString(" OR (")
		p.print(p.dead.Not())
		p.join(" AND "+quantifier+"X (", "", f.Last())
		p.WriteString("))")
	case f.Op == logic.Next:
		p.join("X (", "", f.Last())
	case f.IsFinally(f.Quantifier):
		p.join(quantifier+"F (", "", f.Last())
	case f.Not().IsFinally(-f.Quantifier):
		p.join(quantifier+"G (", "", f.Last())
	case f.Op == logic.Until:
		p.join(quantifier+"(", " U ", f.Operands...)
	default:
		p.join(quantifier+"(", " R ", f.Operands...)
	}
}

func (p *printer) join(open, separator string, operands ...*logic.Formula) {
	p.WriteString(open)
	for i, operand := range operands {
		if i > 0 {
			p.WriteString(separator)
		}
		p.print(operand)
	}
	p.WriteString(")")
}
