package check

import (
	"context"
	"maps"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/petri"
)

// Using is like [Properties] with the rows of the planner's table that a function selects.
// It leaves out the properties that those do not get to.
func Using(ctx context.Context, m *petri.Model, properties []Property, opts Options, rows func(name string, suits bool) bool) map[Property]Result {
	c := newChecker(ctx, m, opts)
	c.Select = rows
	var inquiries []inquiry
	for _, p := range properties {
		row, _ := admit(m, p, Auto)
		inquiries = append(inquiries, row.ask(c))
	}
	results := map[Property]Result{}
	for i, r := range c.decide(inquiries...) {
		results[properties[i]] = r
	}
	maps.DeleteFunc(results, func(p Property, r Result) bool {
		return r.Reason == ask.ErrEffort.Error() || p != Terminates && r.CulpritsCut == ask.ErrEffort.Error()
	})
	return results
}

// ByDiagrams is like [Properties] with decision diagrams alone, however small the net.
func ByDiagrams(ctx context.Context, m *petri.Model, properties []Property, opts Options) map[Property]Result {
	return Using(ctx, m, properties, opts, func(name string, _ bool) bool { return name == "diagrams" })
}

// BySplit is like [ByDiagrams] for the split at the first fault.
func BySplit(ctx context.Context, m *petri.Model, properties []Property, opts Options) map[Property]Result {
	return Using(ctx, m, properties, opts, func(name string, _ bool) bool { return name == "split" })
}
