package check

import (
	"context"

	"github.com/petrel/petrel/check/internal/plan"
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
	end, outcomes := c.end()
	f := plan.Count(c.net, search.Query{Classify: end.Classifier(c.net)}, append(end.Outcomes, end.Ended), c.Options)
	return StateCount{
		States: f.States, Edges: f.Edges, TerminalStates: f.Terminal,
		Complete: f.Err == nil, Reason: c.reason(f.Err), Endings: endings(f.Classes, outcomes),
	}, nil
}
