// Package interrupt answers queries on processes in which a fault stops many
// concurrent branches, and links tie these together. Stubborn sets cope with the links
// but not with the fault, and decision diagrams the other way round. So each gets a part.
//
// Some places are chosen as flags, and the first transition of a run that changes one is
// its fault. All that follows holds for any net and any such choice.
//
//   - Up to the fault the flags are constant, and a search with stubborn sets shows that
//     each run can go on to a terminal marking or a fault. See [split.before].
//   - [symbolic.Foresee] gives an upper bound on all runs, without the links. It shows what
//     is never reached, and that each run can go on from its fault to a terminal marking.
//   - Whatever the bound admits, be it a goal, a group or a class of terminal markings,
//     counts only when a run of the net itself has reached it. Otherwise it is in doubt.
package interrupt

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/check/internal/symbolic"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// Findings are as good as those of a search without an error, except where they are in doubt.
// A class may count fewer terminal markings than there are.
type Findings struct {
	search.Findings
	outlook *symbolic.Outlook
	// settled is set if the search was complete, and no run gets stuck after its fault.
	settled bool
}

// DoubtsGoal reports whether a goal was neither reached nor ruled out.
func (f *Findings) DoubtsGoal(g int) bool { return f.Goals[g] == nil && f.outlook.Goals[g] }

// DoubtsGroup reports whether a group was neither seen enabled nor ruled out.
func (f *Findings) DoubtsGroup(g int) bool { return !f.Groups[g] && f.outlook.Groups[g] }

// DoubtsEnds reports whether it is open if the net can get stuck, or else in which classes it ends.
func (f *Findings) DoubtsEnds() bool {
	unseen := func(class string) bool { return f.Classes[class] == 0 }
	return f.Stuck == nil && (!f.settled || slices.ContainsFunc(slices.Collect(maps.Keys(f.outlook.Classes)), unseen))
}

// Budgets limit the two parts.
type Budgets struct{ Search, Diagrams *budget.Budget }

// Explore answers q, which must have all or none of Livelock, Bad and Classify. Observed
// must mark the places that those look at. It returns nil if it has no upper bound.
func Explore(b Budgets, n *packed.Net, q search.Query, observed []bool) *Findings {
	s := newSplit(n)
	if s == nil {
		return nil
	}
	ctx, cancel := context.WithCancel(b.Search.Context())
	defer cancel()
	f := new(Findings)
	var group sync.WaitGroup
	group.Go(func() {
		var err error
		if f.outlook, err = symbolic.Foresee(b.Diagrams, n, q, s.flag, observed); err != nil {
			cancel()
		}
	})
	before, faults := s.before(b.Search.With(ctx), q)
	if group.Wait(); f.outlook == nil {
		return nil
	}
	f.Findings, f.settled = *before, before.Err == nil && f.outlook.Ends
	f.Err, f.Complete, f.States = nil, false, before.States+f.outlook.States
	f.confirm(ctx, n, q, faults)
	return f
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
