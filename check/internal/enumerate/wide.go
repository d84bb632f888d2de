package enumerate

import (
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// countWide searches any net, on one goroutine. The space is its own queue.
func countWide(b *budget.Budget, n *packed.Net, opts Options) (counts Counts, err error) {
	meter := b.Open()
	defer meter.Close()
	space, commute := packed.NewSpace(n, meter), newCommutation(n)
	defer func() { counts.States = min(int64(space.Len()), b.MaxStates()) }()
	// via is the queue of the transitions that discovered the states still to
	// be expanded.
	via := []petri.Transition{commute.first}
	for state := packed.State(0); len(via) > 0; state, via = state+1, via[1:] {
		space.Goto(state)
		enabled := space.Enabled()
		counts.Edges += int64(len(enabled))
		if opts.Maxima {
			counts.noteTokens(space.Marking())
		}
		if len(enabled) == 0 {
			if counts.Terminal++; opts.Classify != nil {
				counts.noteTerminal(opts.Classify(space.Marking()))
			}
			continue
		}
		commute.after(via[0])
		for _, t := range enabled {
			if commute.skips(t) {
				continue
			}
			_, fresh, err := space.Successor(t)
			if err == nil && fresh {
				err = meter.Charge(4)
				via = append(via, t)
			}
			if err != nil {
				return counts, err
			}
		}
	}
	return counts, nil
}

func (c *Counts) noteTokens(m petri.Marking) {
	sum := 0
	for _, tokens := range m {
		c.MaxInPlace, sum = max(c.MaxInPlace, tokens), sum+tokens
	}
	c.MaxInMarking = max(c.MaxInMarking, sum)
}
