package check

import (
	"context"

	"github.com/petrel/petrel/petri"
)

// ByDiagrams is like [Properties] with decision diagrams alone, however small the net.
func ByDiagrams(ctx context.Context, m *petri.Model, properties []Property, opts Options) map[Property]Result {
	return newChecker(ctx, m, opts).byDiagrams(properties)
}

// BySplit is like [ByDiagrams] for the split at the first fault.
func BySplit(ctx context.Context, m *petri.Model, properties []Property, opts Options) map[Property]Result {
	return newChecker(ctx, m, opts).bySplit(properties)
}
