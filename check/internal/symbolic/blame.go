package symbolic

import (
	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/internal/budget"
)

// Blame returns what [ask.Judge.Blame] does for all terminal components together,
// and the entries that it has stored.
//
// Concurrent deadlocks multiply, so it does not list components. It works with sets
// out of which nothing leads, and each stands for the terminal components within it.
func Blame(b *budget.Budget, n *packed.Net, j *ask.Judge) (causes []int, entries int64, err error) {
	meter := b.Capped(maxEntries).Open()
	defer meter.Close()
	e, err := newExplorer(meter, n)
	if err != nil {
		return nil, 0, err
	}
	always := func(s set, p *packed.Predicate) set { return e.without(s, e.minus(s, e.where(s, p))) }
	never := func(s set, p *packed.Predicate) set { return e.without(s, e.where(s, p)) }

	terminal := e.forwards.terminal(e.reachable)
	bad := never(e.union(terminal, e.without(e.reachable, terminal)), j.Good)
	bad = e.without(bad, always(bad, j.Limit))
	applies, explained := make([]set, len(j.Throughout)), empty
	for c := range applies {
		if e.where(bad, j.Throughout[c]) != empty {
			s := always(bad, j.Throughout[c])
			applies[c] = e.without(s, never(s, j.Somewhere[c]))
			explained = e.union(explained, applies[c])
		}
	}
	for c, s := range applies {
		upstream := empty
		for other := 0; s != empty && e.err == nil && other < len(applies); other++ {
			if applies[other] != empty && j.Upstream(other, c) {
				upstream = e.union(upstream, applies[other])
			}
		}
		if e.without(s, upstream) != empty {
			causes = append(causes, c)
		}
	}
	if e.without(bad, explained) != empty {
		causes = append(causes, len(applies))
	}
	return causes, e.size, e.err
}
