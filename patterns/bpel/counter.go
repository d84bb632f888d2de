package bpel

import (
	"strconv"

	"github.com/petrel/petrel/patterns"
)

// MaxCounted is the greatest stated number that a net counts up to: the rounds
// of a loop with one body, or the branches that complete a forEach. Counting
// multiplies states, so beyond it the test is left to the data.
const MaxCounted = 16

// A counter has one status place for each of its values, and starts at zero.
// Exactly one of them is marked.
type counter []patterns.Place

func newCounter(f patterns.Fragment, role string, values int) counter {
	c := make(counter, values)
	for i := range c {
		c[i] = f.Status(role+strconv.Itoa(i), i == 0)
	}
	return c
}

func (c counter) reset(f patterns.Fragment) { patterns.AnyOne("reset", c, c[0])(f) }
