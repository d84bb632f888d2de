// Package interrupt answers queries on processes in which a fault stops many
// concurrent branches, and links tie these together. Stubborn sets cope with the links
// but not with the fault, and decision diagrams the other way round. So each gets a part.
//
// Some places are chosen as flags, and the first transition of a run that changes one is
// its fault. All that follows holds for any net and any such choice.
//
//   - Up to the fault the flags are constant, and a search with stubborn sets shows that
//     each run can go on to a terminal marking or a fault. See [split.before].
//   - [symbolic.Overapproximate] gives an upper bound on all runs, without the links. It shows what
//     is never reached, and that each run can go on from its fault to a terminal marking.
//   - Whatever the bound admits, be it a goal, a group or a class of terminal markings,
//     counts only when a run of the net itself has reached it, which is for the caller to show.
package interrupt

import (
	"context"
	"slices"

	"github.com/sourcegraph/conc"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/check/internal/symbolic"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// Budgets limit the two parts.
type Budgets struct{ Search, Diagrams *budget.Budget }

// Explore returns the findings on q up to the fault and their upper bound, which is nil if
// there is none, and a run to each kind of fault. The query must have all or none of
// Livelock, Bad and Classify. Observed must mark the places that those look at.
func Explore(b Budgets, n *packed.Net, q search.Query, observed []bool) (before, bound *search.Findings, faults [][]petri.Transition) {
	s := newSplit(n)
	if s == nil {
		return nil, nil, nil
	}
	ctx, cancel := context.WithCancel(b.Search.Context())
	defer cancel()
	var parts conc.WaitGroup
	parts.Go(func() {
		if bound, _ = symbolic.Overapproximate(b.Diagrams, n, q, s.flag, observed); bound == nil {
			cancel()
		}
	})
	parts.Go(func() { before, faults = s.before(b.Search.With(ctx), q) })
	parts.Wait()
	return before, bound, faults
}

// A split divides the runs of a net at the first transition that changes a flag.
type split struct {
	net     *packed.Net
	initial petri.Marking
	flag    []bool
}

// newSplit takes for flags the place that most transitions read and some can empty,
// those that guard much the same steps, as those of nested scopes do, and the places
// that only their faults fill. It returns nil if there is no such place.
func newSplit(n *packed.Net) *split {
	initial, places := n.Initial(), petri.Place(n.NumPlaces())
	top, most := MostRead(n.Net)
	if most == 0 {
		return nil
	}
	flag, shared, raises := make([]bool, places), make([]int, places), make([]bool, n.NumTransitions())
	for _, t := range n.Postset(top) {
		for _, a := range n.Pre(t) {
			shared[a.Place]++
		}
	}
	for p := range places {
		if flag[p] = initial[p] > 0 && 2*shared[p] > most; flag[p] {
			for _, t := range n.Decreasers(p) {
				raises[t] = true
			}
		}
	}
	for p := range places {
		if fillers := n.Increasers(p); initial[p] == 0 && len(fillers) > 0 {
			flag[p] = !slices.ContainsFunc(fillers, func(t petri.Transition) bool { return !raises[t] })
		}
	}
	return &split{n, initial, flag}
}

// MostRead returns the marked place that most transitions read and some can empty, and
// the number of its readers. A translator adds such arcs only where a fault is concurrent.
func MostRead(n *petri.Net) (top petri.Place, readers int) {
	for i, tokens := range n.Initial() {
		p := petri.Place(i)
		if count := len(n.Postset(p)) - len(n.Decreasers(p)); tokens > 0 && len(n.Decreasers(p)) > 0 && count > readers {
			top, readers = p, count
		}
	}
	return top, readers
}
