package compare

import (
	"cmp"
	"fmt"

	"github.com/petrel/petrel/conform/results"
)

// A figure is a row with a value for each engine. Text and HTML show the same.
type figure struct {
	Label  string
	Values []string
}

// figures leaves out the rows that are 0 for every engine.
func (c *Comparison) figures() []figure {
	var rows []figure
	add := func(label string, count func(*Engine) int) {
		row, sum := figure{Label: label}, 0
		for _, e := range c.Engines {
			row.Values, sum = append(row.Values, fmt.Sprint(count(e))), sum+count(e)
		}
		if sum > 0 {
			rows = append(rows, row)
		}
	}
	for _, s := range []Support{Full, Partial, None, Untested} {
		add("Constructs "+s.describe(), func(e *Engine) int { return e.Constructs[s] })
	}
	outcome := func(label string, o results.Outcome) { add(label, func(e *Engine) int { return e.Outcomes[o] }) }
	outcome("Cases passed", results.Passed)
	outcome("Cases allowed, but unexpected", results.Allowed)
	outcome("Cases with a violation", results.Violation)
	outcome("Cases not deployed", results.NotDeployed)
	outcome("Cases unknown", results.Unknown)
	add("Cases not run", func(e *Engine) int { return e.Planned - e.Cases })
	rules := func(e *Engine) *Rules { return cmp.Or(e.Rules, new(Rules)) }
	add("Rules tested", func(e *Engine) int { return rules(e).Total })
	add("Rules detected, pairwise", func(e *Engine) int { return rules(e).Pairwise })
	add("Rules detected, classic", func(e *Engine) int { return rules(e).Classic })
	return rows
}

func (s Support) describe() string {
	switch s {
	case None:
		return "with no support"
	case Untested:
		return "not fully tested"
	}
	return "with " + string(s) + " support"
}

// Sign is the mark for s in the papers' tables.
func (s Support) Sign() string {
	return map[Support]string{Full: "+", Partial: "±", None: "-", Untested: "?"}[s]
}

const legend = "+ full support, ± partial, - none, ? not fully tested. A test is passed if all its cases meet their expectations."
