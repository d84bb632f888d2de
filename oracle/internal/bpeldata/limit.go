package bpeldata

import (
	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/dataerr"
)

// Limits on data. Past them a case is unknown.
const (
	// MaxValueNodes is the largest number of elements in one value, and MaxValueDepth their deepest nesting.
	MaxValueNodes, MaxValueDepth = 200_000, 200
	// MaxWrittenNodes is the total of the elements in the values that a case assigns.
	// It ends a loop that lets a value grow, whose steps get ever slower.
	MaxWrittenNodes = 50_000_000
)

// checkSize accounts for a value that is about to be assigned.
func (t *txn) checkSize(e *etree.Element) error {
	count, depth := measure(e)
	if !t.world.Telling() {
		t.data.written += count
	}
	switch {
	case count > MaxValueNodes || depth > MaxValueDepth:
		return dataerr.Unsupportedf("a value of more than %d elements or %d levels", MaxValueNodes, MaxValueDepth)
	case t.data.written > MaxWrittenNodes && !t.world.Telling():
		return dataerr.Unsupportedf("assignments of more than %d elements in all", MaxWrittenNodes)
	}
	return nil
}

func measure(e *etree.Element) (count, depth int) {
	for _, child := range e.Child {
		if child, ok := child.(*etree.Element); ok {
			inner, levels := measure(child)
			count, depth = count+inner, max(depth, levels)
		}
	}
	return count + 1, depth + 1
}
