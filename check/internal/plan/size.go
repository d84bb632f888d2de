package plan

import (
	"math/big"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/check/internal/symbolic"
	"github.com/petrel/petrel/check/internal/tuning"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri/polyhedral"
)

const byReducedDiagrams = byDiagrams + " after structural reduction"

// Size measures the whole reachability graph, and names the technique. Searches and
// decision diagrams take turns, since each can do at once what defeats the other.
// With an error, all but the edges may be known.
func Size(n *packed.Net, o ask.Options) (size symbolic.Size, technique string, err error) {
	var reduction *polyhedral.Reduction
	var counting bool
	race := symbolic.Race{Budget: o.Budget, Threads: o.Threads, Use: func(space *symbolic.Space) {
		counting = true
		size, _ = space.Size(n.Net, reduction)
	}}
	defer race.Close()
	var stopped error
	for states := tuning.ShortStates(0); ; states *= tuning.RecurGrowth {
		brief := o
		if stopped == nil {
			brief.Budget = o.Budget.Capped(states)
		}
		f := Count(n, search.Query{Maxima: true}, nil, brief)
		if f.Err == nil {
			return symbolic.Size{States: big.NewInt(f.States), Edges: big.NewInt(f.Edges), InPlace: f.MaxInPlace, InMarking: f.MaxInMarking}, "search", nil
		} else if stopped != nil || f.Pump != nil {
			return size, byReducedDiagrams, f.Err
		} else if states == tuning.ShortStates(0) && soonPumps(n, o.Budget) {
			return size, "", infinite(f.States)
		}
		if reduction == nil {
			reduction = polyhedral.Reduce(o.Budget.Context(), n.Net)
			race.Net = packed.Compile(reduction.Net)
		}
		work := tuning.SizeShares * states
		if !budget.IsExceeded(f.Err, budget.States) {
			work = o.Budget.MaxStates() / 2 // No search will do better.
		}
		// Once the markings are there, no search is quicker than counting them.
		for stopped = race.Advance(work); stopped == nil && counting; {
			stopped = race.Advance(work)
		}
		if stopped == symbolic.ErrFinished {
			return size, byReducedDiagrams, nil
		} else if stopped != nil && !budget.IsExceeded(f.Err, budget.States) {
			return size, byReducedDiagrams, f.Err
		}
	}
}
