package check

import (
	"github.com/petrel/petrel/internal/check/symbolic"
	"github.com/petrel/petrel/petri"
)

// Diagrams may store so many entries, plus some for each transition. Those that need
// more have rarely escaped the product of the branches.
const (
	diagramEntries       = 5_000_000
	entriesPerTransition = 1_000
)

// stopsMuch reports whether a large part of the net reads a token that a fault can
// take. A translator adds such arcs only where the fault is concurrent.
func (c *checker) stopsMuch() bool {
	for p := range petri.Place(c.net.NumPlaces()) {
		takers := len(c.net.Decreasers(p))
		if takers > 0 && 8*(len(c.net.Postset(p))-takers) > c.net.NumTransitions() {
			return true
		}
	}
	return false
}

// searchDiagrams returns the results of those properties that decision diagrams can settle.
func (c *checker) searchDiagrams(properties []Property) map[Property]Result {
	if len(properties) == 0 {
		return nil
	}
	q, read := c.query(properties, false)
	f, err := symbolic.Explore(c.budget.Capped(diagramEntries+entriesPerTransition*int64(c.net.NumTransitions())), c.net, q)
	if err != nil {
		return nil
	}
	results := map[Property]Result{}
	for _, p := range properties {
		results[p] = read(p, f, "decision diagrams")
	}
	return results
}
