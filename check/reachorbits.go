package check

import (
	"github.com/petrel/petrel/check/internal/enumerate"
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/stubborn"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/symmetry"
)

// countOrbits counts the graph of representatives under the automorphisms that
// keep the ways in which a process ends apart.
func (c *checker) countOrbits() (enumerate.Counts, error) {
	var endings []petri.Predicate
	if process := c.model.Process; process != nil {
		endings = append(endings, process.Ended)
		for _, outcome := range process.Outcomes {
			endings = append(endings, outcome.When)
		}
	}
	group := symmetry.Find(c.budget.Context(), c.model.Net, endings...)
	meter := c.budget.Open()
	defer meter.Close()
	space, sets, classify := packed.NewSpace(c.net, meter), stubborn.New(c.net), c.classifier()
	counts := enumerate.Counts{States: 1, Classes: map[string]int64{}}
	for state := 0; state < space.Len(); state++ {
		space.Goto(packed.State(state))
		fired := space.Enabled()
		if len(fired) == 0 {
			counts.Terminal++
			counts.Classes[classify(space.Marking())]++
		} else if c.opts.Reduce&Stubborn != 0 {
			fired = sets.Reduce(space.Marking(), fired)
		}
		for _, t := range fired {
			if _, _, err := space.Add(group.Successor(space.Marking(), t)); err != nil {
				return counts, err
			}
			counts.States, counts.Edges = int64(space.Len()), counts.Edges+1
		}
	}
	return counts, nil
}
