package search

import (
	"errors"
	"math"
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/stubborn"
	"github.com/petrel/petrel/internal/budget"
)

const (
	// unboundedAllowance is the number of states worth searching in a net that is
	// known to be unbounded, where no search can be complete unless stubborn sets
	// happen to avoid the pump.
	unboundedAllowance = 200_000
	// maxCeiling ends the doubling for nets that have few states below any ceiling.
	maxCeiling = 1 << 10
	// smallGraph is the number of states up to which a [packed.Layout] does not pay.
	smallGraph = 1_000
	// probeStates is the number of states in which to look for deep answers and
	// for pumps, before a breadth-first search uses up the memory to no purpose.
	probeStates = 20_000
)

// Explore answers q. On an unbounded net it searches the markings with few
// tokens, and doubles their number for as long as that is cheap.
func Explore(b *budget.Budget, n *packed.Net, q Query, method Method) *Findings {
	if method.Symmetry != nil {
		interest := packed.Interest{Successor: method.Symmetry.Successor}
		if method.Stubborn {
			interest.Choose = stubborn.New(n).Reduce
		}
		return reduced(b, n, q, interest)
	}
	f, ceiling := newFindings(q), lowestCeiling(n)
	if q.Exhaustive && b.LimitsStates() {
		ceiling = math.MaxInt
	}
	depthFirst := func(b *budget.Budget) {
		for ceiling := ceiling; ; {
			e := newExplorer(b, newQuestions(n, q, f), method, ceiling)
			e.run()
			if _, cut := errors.AsType[*Unbounded](f.Err); !cut || f.States >= unboundedAllowance/4 || e.ceiling >= maxCeiling {
				return
			}
			ceiling = 2 * e.ceiling
		}
	}
	// settles reports whether a probe of so many states is all that is needed or allowed.
	settles := func(states int64) bool {
		depthFirst(b.Capped(states))
		// The stack of a probe can need more memory than the breadth-first search.
		return !budget.IsExceeded(f.Err, budget.Memory) && (!budget.IsExceeded(f.Err, budget.States) || b.MaxStates() <= states)
	}
	// Whoever asks for components but not for livelocks expects most states to lie in one.
	if !method.Stubborn && !method.Sweep && q.Halt == nil && (q.Bottom == nil || q.Livelock) {
		// A count gains nothing from the longer probe unless the net may be unbounded.
		probed := !q.Exhaustive
		if probed && settles(probeStates) || !probed && settles(smallGraph) {
			return f
		}
		for layout, widened := packed.NewLayout(n, f.Pump == nil), false; f.Pump == nil; widened = true {
			if !probed && (widened || !layout.Short()) {
				if probed = true; settles(probeStates) {
					return f
				}
				continue
			}
			if !breadthFirst(b, layout, newQuestions(n, q, f), method.Threads, packed.Interest{}) && f.Pump == nil {
				return f
			}
		}
	}
	depthFirst(b)
	return f
}

func lowestCeiling(n *packed.Net) int { return slices.Max(append(n.Initial(), 2)) }
