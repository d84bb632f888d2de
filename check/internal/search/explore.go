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

// An inquiry is a query with the findings that its searches add to.
type inquiry struct {
	net    *packed.Net
	query  Query
	method Method
	found  *Findings
	// ceiling is where [explorer.ceiling] starts.
	ceiling int
}

func newInquiry(n *packed.Net, q Query, method Method) *inquiry {
	found := &Findings{Goals: make([]*Run, len(q.Goals)), Groups: make([]bool, len(q.Groups)), witnessed: map[int]bool{}}
	return &inquiry{n, q, method, found, lowestCeiling(n)}
}

// Explore answers q. On an unbounded net it searches the markings with few
// tokens, and doubles their number for as long as that is cheap.
func Explore(b *budget.Budget, n *packed.Net, q Query, method Method) *Findings {
	in := newInquiry(n, q, method)
	if q.Exhaustive && b.LimitsStates() {
		in.ceiling = math.MaxInt
	}
	switch {
	case method.Symmetry != nil:
		interest := packed.Interest{Successor: method.Symmetry.Successor}
		if method.Stubborn {
			interest.Choose = stubborn.New(n).Reduce
		}
		for layout := packed.NewLayout(b.Context(), n, false); in.breadthFirst(b, layout, 1, interest); {
		}
	// Whoever asks for components but not for livelocks expects most states to lie in one.
	case method.Stubborn || method.Sweep || q.Halt != nil || q.Bottom != nil && !q.Livelock:
		in.depthFirst(b)
	default:
		in.unreduced(b)
	}
	return in.found
}

func (in *inquiry) depthFirst(b *budget.Budget) {
	for f, ceiling := in.found, in.ceiling; ; {
		e := newExplorer(b, newQuestions(in.net, in.query, f), in.method, ceiling)
		e.run()
		if _, cut := errors.AsType[*Unbounded](f.Err); !cut || f.States >= unboundedAllowance/4 || e.ceiling >= maxCeiling {
			return
		}
		ceiling = 2 * e.ceiling
	}
}

// unreduced searches breadth first, unless the graph is small or infinite.
func (in *inquiry) unreduced(b *budget.Budget) {
	probed := int64(probeStates)
	if in.query.Exhaustive { // only a sign that the net is unbounded justifies more
		probed = smallGraph
	}
	if in.settles(b, probed) {
		return
	}
	layout := packed.NewLayout(b.Context(), in.net, true)
	for suspect := !layout.Short(); in.found.Pump == nil; suspect = true {
		if suspect && probed < probeStates {
			if probed = probeStates; in.settles(b, probed) {
				return
			}
		} else if !in.breadthFirst(b, layout, in.method.Threads, packed.Interest{}) && in.found.Pump == nil {
			return
		}
	}
	in.depthFirst(b)
}

// settles reports whether a depth-first search of so many states is all that is
// needed or allowed. Its stack can take more memory than a breadth-first search.
func (in *inquiry) settles(b *budget.Budget, states int64) bool {
	in.depthFirst(b.Capped(states))
	err := in.found.Err
	return !budget.IsExceeded(err, budget.Memory) && (!budget.IsExceeded(err, budget.States) || b.MaxStates() <= states)
}

func lowestCeiling(n *packed.Net) int { return slices.Max(append(n.Initial(), 2)) }
