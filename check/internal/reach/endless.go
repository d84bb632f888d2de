package reach

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

const (
	// EndlessAfter is the number of states from which a search that has no
	// deadline ends if there are infinitely many.
	EndlessAfter = 500_000
	// pumpStates limits each search of [Endless] for a pump.
	pumpStates = 20_000
)

// Endless returns an error if a search of n, which has stored so many states,
// has no deadline and would most likely go on until it has filled the memory.
func Endless(n *petri.Net, states int64, b *budget.Budget) error {
	o := All()
	o.Budget, o.Threads = b.Capped(pumpStates), 1
	if hasDeadline(b) || Bounded(b.Context(), n, o).Verdict != No {
		return nil
	}
	return infinite(states)
}

// endless is like [Endless], but looks for the pump on the path to the cursor.
func (s *search) endless() error {
	if hasDeadline(s.Budget) || s.space.Len() < max(EndlessAfter, 2*s.watched) {
		return nil
	}
	s.watched = s.space.Len()
	if _, cycle := firstPump(s.net, s.path()); cycle == nil {
		return nil
	}
	return infinite(int64(s.watched))
}

func hasDeadline(b *budget.Budget) bool {
	_, has := b.Context().Deadline()
	return has
}

func infinite(searched int64) error {
	return fmt.Errorf("the state space is infinite; %s states were searched", humanize.Comma(searched))
}
