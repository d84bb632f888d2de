package bpel

import (
	"slices"

	"github.com/petrel/petrel/patterns"
)

// An Ordered is a part of a partial order.
type Ordered struct {
	Run patterns.Pattern
	// After lists the parts that must end before this one starts. They come earlier in the list.
	After []int
}

// IsTotal reports whether each part follows the one before it.
func IsTotal(parts []Ordered) bool {
	for i := 1; i < len(parts); i++ {
		if !slices.Contains(parts[i].After, i-1) {
			return false
		}
	}
	return true
}

// PartialOrder runs each part as soon as those before it have ended. It is a
// [patterns.Sequence] if the order is total, and otherwise a flow with a place for each
// edge of the order.
func PartialOrder(f patterns.Fragment, parts []Ordered) {
	runs := make([]patterns.Pattern, len(parts))
	for i, part := range parts {
		runs[i] = part.Run
	}
	if IsTotal(parts) {
		patterns.Sequence(f, runs...)
		return
	}
	ends := make([]*patterns.Transition, len(parts))
	for i, part := range parts {
		runs[i] = func(f patterns.Fragment) {
			// Edges carry their tokens after a stop too, and the parts behind them abort.
			inner := f.Between(f.Place("ready"), f.Place("ended"))
			start := f.Transition("await").Moves(f.Initial, inner.Initial)
			for _, j := range part.After {
				edge := f.Place("edge")
				ends[j].To(edge)
				start.From(edge)
			}
			part.Run(inner.StoppedAt(f.Alias(inner.Final)))
			ends[i] = f.Transition("release").Moves(inner.Final, f.Final)
		}
	}
	Flow(f, nil, runs...)
}
