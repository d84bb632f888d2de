package check

import (
	"context"

	"github.com/petrel/petrel/petri"
)

// ByDiagrams is like [Properties] with decision diagrams alone, however small the net.
func ByDiagrams(ctx context.Context, m *petri.Model, properties []Property, opts Options) map[Property]Result {
	return newChecker(ctx, m, opts).byDiagrams(properties)
}

// Unprobed is like [Properties], but gives up the first search at once, as a large model makes it do.
func Unprobed(ctx context.Context, m *petri.Model, properties []Property, opts Options) []Result {
	c := newChecker(ctx, m, opts)
	c.probe = c.budget.Capped(1)
	return c.search(properties)
}

// BySplit is like [ByDiagrams] for the split at the first fault.
func BySplit(ctx context.Context, m *petri.Model, properties []Property, opts Options) map[Property]Result {
	return newChecker(ctx, m, opts).bySplit(properties)
}
