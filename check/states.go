package check

import (
	"context"

	"github.com/petrel/petrel/check/internal/enumerate"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/petri"
)

// States counts the reachability graph of m, which is unreduced unless the
// options name reductions. Stubborn sets keep all terminal states. The sweep
// line counts a state again each time that a loop leads back to it. Symmetry
// counts representatives, of which an orbit may have more than one.
func States(ctx context.Context, m *petri.Model, opts Options) (StateCount, error) {
	if err := opts.Reduce.within(Stubborn|Sweep|Symmetry, "counting states"); err != nil {
		return StateCount{}, err
	}
	c := newChecker(ctx, m, opts)
	counts, err := c.count()
	count := StateCount{
		States: counts.States, Edges: counts.Edges, TerminalStates: counts.Terminal,
		Complete: err == nil, Endings: c.endings(counts.Classes),
	}
	if err != nil {
		count.Reason = c.unknown(err).Reason
	}
	return count, nil
}

func (c *checker) count() (enumerate.Counts, error) {
	if c.opts.Reduce&Symmetry != 0 {
		return c.countOrbits()
	}
	if c.opts.Reduce&(Stubborn|Sweep) == 0 {
		opts := enumerate.Options{Threads: c.opts.Threads}
		if c.model.Process != nil {
			opts.Classify = c.classifier()
		}
		return enumerate.Count(c.budget, c.net, opts)
	}
	f, _ := c.explore(c.budget, search.Query{Classify: c.classifier(), Exhaustive: true})
	counts := enumerate.Counts{States: f.States, Edges: f.Edges, Classes: f.Classes}
	for _, states := range f.Classes {
		counts.Terminal += states
	}
	return counts, f.Err
}
