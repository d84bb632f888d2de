package reach

import (
	"slices"

	"github.com/petrel/petrel/check/internal/cover"
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/internal/budget"
)

// pumpWithin is the number of nodes in which a net must show a pump. Without
// one, the coverability graph only repeats the work of a search.
const pumpWithin = 5000

// A coverer refutes goals on unbounded nets, where a search does not end.
type coverer struct {
	*view
	meter *budget.Meter
	graph *cover.Graph
	// unmet are the goals that no node so far admits.
	unmet []coverGoal
}

type coverGoal struct {
	number    int
	predicate *packed.Predicate
}

func newCoverer(v *view, b *budget.Budget) *coverer {
	c := &coverer{view: v, meter: b.Open()}
	c.graph = cover.New(v.net, c.meter)
	for _, g := range v.goals {
		c.unmet = append(c.unmet, coverGoal{g.number, v.net.Predicate(g.predicate)})
	}
	return c
}

func (c *coverer) close() { c.meter.Close() }

func (c *coverer) advance(open []bool, effort int64) (findings []finding, err error) {
	for limit := c.graph.Work + effort; !c.graph.Complete(); {
		if len(c.unmet) == 0 || !c.graph.Unbounded && c.graph.Len() > pumpWithin {
			return nil, errSpent
		}
		if limit -= 4 * int64(len(c.unmet)); c.graph.Work > limit {
			return nil, nil
		}
		m, err := c.graph.Expand()
		if err != nil {
			return nil, err
		}
		c.unmet = slices.DeleteFunc(c.unmet, func(g coverGoal) bool { return !open[g.number] || cover.Admits(g.predicate, m) })
	}
	for _, g := range c.unmet {
		answer := Answer{Verdict: No, Technique: c.name("coverability graph"), States: int64(c.graph.Len())}
		findings = append(findings, finding{g.number, answer})
	}
	return findings, errSpent
}
