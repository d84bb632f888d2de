// Package enumerate counts full reachability graphs with [search.Explore].
package enumerate

import (
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// Options say what to count besides states and edges, and how.
type Options struct {
	Threads  int
	Maxima   bool
	Classify func(petri.Marking) string
}

// Counts describe a reachability graph, or the part of it that was covered.
type Counts = search.Findings

// Count enumerates the reachable markings of n.
func Count(b *budget.Budget, n *packed.Net, opts Options) (Counts, error) {
	f := search.Explore(b, n, search.Query{Exhaustive: true, Maxima: opts.Maxima, Classify: opts.Classify}, search.Method{Threads: opts.Threads})
	return *f, f.Err
}
