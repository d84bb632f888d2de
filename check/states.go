package check

import (
	"context"

	"github.com/petrel/petrel/internal/check/search"
	"github.com/petrel/petrel/petri"
)

// States counts the reachability graph of m, which is unreduced unless the
// options name reductions. Stubborn sets keep all terminal states. The sweep
// line counts a state again each time that a loop leads back to it.
func States(ctx context.Context, m *petri.Model, opts Options) (StateCount, error) {
	if err := opts.Reduce.within(Stubborn|Sweep, "counting states"); err != nil {
		return StateCount{}, err
	}
	if opts.Reduce == Auto {
		opts.Reduce = NoReduction
	}
	c := newChecker(ctx, m, opts)
	f, _ := c.explore(c.budget, search.Query{Classify: c.classifier(), Exhaustive: true})
	return c.stateCount(f.States, f.Edges, f.Classes, f.Err), nil
}

func (c *checker) stateCount(states, edges int64, terminal map[string]int64, err error) StateCount {
	count := StateCount{States: states, Edges: edges, Complete: err == nil, Endings: c.endings(terminal)}
	for _, n := range terminal {
		count.TerminalStates += n
	}
	if err != nil {
		count.Reason = c.unknown(err).Reason
	}
	return count
}
