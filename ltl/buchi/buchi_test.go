package buchi

import (
	"strings"
	"testing"

	"github.com/petrel/petrel/ltl/logic"
	"github.com/petrel/petrel/petri"
)

// Package temporal tests the languages of automata, against a naive checker.

func unchanged(guard *logic.Formula) *logic.Formula { return guard }

func TestAutomataAreSmall(t *testing.T) {
	p := logic.NewPool()
	atom := func(i int) *logic.Formula { return p.Predicate(petri.Marked(petri.Place(i))) }
	finally := func(f *logic.Formula) *logic.Formula { return p.Finally(logic.Linear, f) }
	globally := func(f *logic.Formula) *logic.Formula { return p.Globally(logic.Linear, f) }
	a, b := atom(0), atom(1)
	var often []*logic.Formula
	for i := range 6 {
		often = append(often, globally(finally(atom(i))))
	}
	for name, c := range map[string]struct {
		formula *logic.Formula
		states  int
	}{
		"G a":            {globally(a), 1},
		"F F a":          {finally(finally(a)), 2},
		"X G F a":        {p.Next(logic.Linear, often[0]), 1},
		"F G a":          {finally(globally(a)), 2},
		"G (a -> F b)":   {globally(p.Or(a.Not(), finally(b))), 2},
		"F (a AND G !b)": {finally(p.And(a, globally(b.Not()))), 2},
		"six times G F":  {p.And(often...), 1},
	} {
		if automaton, err := Translate(t.Context(), p, c.formula, unchanged); err != nil || len(automaton.States) != c.states {
			t.Errorf("%s: got %+v, %v, want %d states", name, automaton, err, c.states)
		}
	}
	contradiction, err := Translate(t.Context(), p, p.And(globally(p.And(a, b)), finally(a.Not())), unchanged)
	if err != nil || len(contradiction.States[0].Edges) > 0 {
		t.Errorf("G (a AND b) AND F !a: got %+v, %v", contradiction, err)
	}
}

func TestHugeAutomataAreRefused(t *testing.T) {
	p := logic.NewPool()
	var goals []*logic.Formula
	for i := range petri.Place(30) {
		goals = append(goals, p.Finally(logic.Linear, p.Predicate(petri.Marked(i))))
	}
	if _, err := Translate(t.Context(), p, p.And(goals...), unchanged); err == nil || !strings.Contains(err.Error(), "more than") {
		t.Errorf("got %v", err)
	}
}
