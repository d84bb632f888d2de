package nettest

import (
	"strconv"

	"github.com/petrel/petrel/petri"
)

// Forks returns a workflow of stages that each run branches of the given length
// in parallel. Its first place is marked, and its last one ends it.
func Forks(stages, branches, length int) *petri.Net {
	var b petri.Builder
	place := func() petri.Place { return b.AddPlace("p"+strconv.Itoa(b.NumPlaces()), petri.Origin{}) }
	transition := func() petri.Transition { return b.AddTransition("t"+strconv.Itoa(b.NumTransitions()), petri.Origin{}) }
	start := place()
	b.Mark(start, 1)
	for range stages {
		fork, join := transition(), transition()
		b.Consume(fork, start, 1)
		for range branches {
			last := fork
			for range length {
				p, next := place(), transition()
				b.Produce(last, p, 1)
				b.Consume(next, p, 1)
				last = next
			}
			end := place()
			b.Produce(last, end, 1)
			b.Consume(join, end, 1)
		}
		start = place()
		b.Produce(join, start, 1)
	}
	return b.Build()
}
