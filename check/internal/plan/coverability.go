package plan

import (
	"slices"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/cover"
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/tuning"
	"github.com/petrel/petrel/internal/budget"
)

// coverability refutes goals on unbounded nets, where a search does not end.
type coverability struct {
	*view
	meter *budget.Meter
	graph *cover.Graph
	// unmet are the goals that no node so far admits.
	unmet []coverGoal
}

type coverGoal struct {
	goal
	compiled *packed.Predicate
}

func newCoverability(_ *team, v *view, o ask.Options) worker {
	c := &coverability{view: v, meter: o.Budget.Open()}
	c.graph = cover.New(v.net, c.meter)
	for _, g := range v.goals {
		c.unmet = append(c.unmet, coverGoal{g, v.net.Predicate(g.predicate)})
	}
	return c
}

func (c *coverability) close() { c.meter.Close() }

func (c *coverability) advance(open []bool, effort int64) (findings []finding, err error) {
	for limit := c.graph.Work + effort; !c.graph.Complete(); {
		if len(c.unmet) == 0 || !c.graph.Unbounded && c.graph.Len() > tuning.PumpWithin {
			return nil, errSpent
		}
		if limit -= 4 * int64(len(c.unmet)); c.graph.Work > limit {
			return nil, nil
		}
		m, err := c.graph.Expand()
		if err != nil {
			return nil, err
		}
		c.unmet = slices.DeleteFunc(c.unmet, func(g coverGoal) bool { return !open[g.number] || cover.Admits(g.compiled, m) })
	}
	for _, g := range c.unmet {
		findings = append(findings, c.found(g.goal, ask.No, c.graph.Len(), "coverability graph"))
	}
	return findings, errSpent
}
