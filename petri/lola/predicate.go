package lola

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/ident"
)

// Predicate returns p in LoLA's formula syntax, fully parenthesised.
func Predicate(names *ident.Table, p petri.Predicate) string {
	switch p := p.(type) {
	case petri.Const:
		return strings.ToUpper(strconv.FormatBool(bool(p)))
	case petri.AtMost:
		return inequality(names, p)
	case petri.Fireable:
		return "FIREABLE(" + names.Transitions[p] + ")"
	case petri.Deadlock:
		return "DEADLOCK"
	case petri.Not:
		return "(NOT " + Predicate(names, p.Operand) + ")"
	case petri.And:
		return junction(names, p, " AND ", "TRUE")
	case petri.Or:
		return junction(names, p, " OR ", "FALSE")
	}
	panic(fmt.Sprintf("lola: unknown predicate %T", p))
}

func junction(names *ident.Table, operands []petri.Predicate, operator, neutral string) string {
	switch len(operands) {
	case 0:
		return neutral
	case 1:
		return Predicate(names, operands[0])
	}
	texts := make([]string, len(operands))
	for i, p := range operands {
		texts[i] = Predicate(names, p)
	}
	return "(" + strings.Join(texts, operator) + ")"
}

// inequality moves negative terms to the other side, so that no number has a sign.
func inequality(names *ident.Table, p petri.AtMost) string {
	var less, more []string
	add := func(sign int, term string) {
		if sign > 0 {
			less = append(less, term)
		} else if sign < 0 {
			more = append(more, term)
		}
	}
	for _, a := range p.Sum {
		term := names.Places[a.Place]
		if weight := max(a.Weight, -a.Weight); weight != 1 {
			term = fmt.Sprintf("%d * %s", weight, term)
		}
		add(a.Weight, term)
	}
	add(-p.Bound, strconv.Itoa(max(p.Bound, -p.Bound)))
	return "(" + sum(less) + " <= " + sum(more) + ")"
}

func sum(terms []string) string {
	if len(terms) == 0 {
		return "0"
	}
	return strings.Join(terms, " + ")
}
