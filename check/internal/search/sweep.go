package search

import (
	"container/heap"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/progress"
)

// A sweep explores states layer by layer in the order of their progress, and
// drops those that it has passed (Kristensen and Mailund, "A generalised
// sweep-line method for safety properties"). The target of a regress edge
// persists and is a root of the next round. This saves memory, not time.
type sweep struct {
	offsets []int64
	at      layer
	waiting queue
	// regressed is set once a regress edge has been seen.
	regressed bool
	// collectAt is the number of stored states at which to drop the passed ones.
	collectAt int
}

type layer struct {
	round    int32
	progress int64
}

// minCollection is the number of states below which dropping is not worth a
// rebuild. Wide nets add to it, since each rebuild also costs their width.
const minCollection = 16

func newSweep(n *packed.Net) *sweep {
	return &sweep{offsets: progress.Offsets(n.Net), waiting: queue{{}}, collectAt: minCollection}
}

// offset returns the progress that t makes, as far as the search is layered.
func (e *explorer) offset(t petri.Transition) int64 {
	if e.sweep == nil || e.escaping {
		return 0
	}
	return e.sweep.offsets[t]
}

// postpone notes an edge into another layer.
func (e *explorer) postpone(to packed.State, fresh bool, offset int64) error {
	s := e.sweep
	target := layer{s.at.round, s.at.progress + offset}
	if offset < 0 {
		target.round++
		e.nodes[to].persistent, s.regressed, e.found.Cyclic = true, true, true
	}
	if !fresh {
		return nil
	}
	if err := budget.Reserve(e.meter, &s.waiting, 1); err != nil {
		return err
	}
	s.waiting = append(s.waiting, entry{target, to})
	heap.Fix(&s.waiting, len(s.waiting)-1)
	return nil
}

// sweepAll explores all layers, and then looks for the livelocks that span layers. Each has a regress edge,
// and so a persistent state from which no terminal state can be reached.
func (e *explorer) sweepAll() error {
	s := e.sweep
	if err := e.drain(); err != nil || !s.regressed || !e.seeksLivelock() {
		return err
	}
	// States that the sweep finished are not known to escape, so they have to go at once.
	e.escaping, s.collectAt = true, 0
	for state := range e.nodes {
		if e.nodes[state].persistent {
			e.nodes[state].order = unvisited
			s.waiting = append(s.waiting, entry{state: packed.State(state)})
		}
	}
	return e.drain()
}

// drain explores from the waiting states, and collects between layers.
func (e *explorer) drain() error {
	for s := e.sweep; len(s.waiting) > 0 && (!e.escaping || e.seeksLivelock()); {
		if next := s.waiting[0]; next.layer != s.at || e.escaping {
			e.space.Goto(next.state)
			if err := e.collect(); err != nil {
				return err
			}
			s.at = next.layer
		}
		if state := s.waiting.take(); e.nodes[state].order == unvisited {
			if err := e.descend(state); err != nil {
				return err
			}
		}
	}
	return nil
}

// collect drops the finished states that do not persist, if there are enough of
// them to pay for it. The cursor must be on a state that stays.
func (e *explorer) collect() error {
	s := e.sweep
	if len(e.nodes) < s.collectAt {
		return nil
	}
	keep := func(state packed.State) bool { return e.nodes[state].persistent || e.nodes[state].order != finished }
	if err := e.space.Retain(keep); err != nil {
		return err
	}
	renumbered, kept := make([]packed.State, len(e.nodes)), e.nodes[:0]
	for state, n := range e.nodes {
		if keep(packed.State(state)) {
			renumbered[state] = packed.State(len(kept))
			kept = append(kept, n)
		}
	}
	for i := range s.waiting {
		s.waiting[i].state = renumbered[s.waiting[i].state]
	}
	e.nodes, e.trail = kept, e.trail.prune(kept)
	s.collectAt = len(kept) + max(len(kept), len(e.trail)/8, minCollection+e.net.NumPlaces()/4)
	return nil
}

// A queue is a heap of the states that wait for their layer.
type queue []entry

type entry struct {
	layer
	state packed.State
}

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }

func (q queue) Less(i, j int) bool {
	a, b := q[i], q[j]
	switch {
	case a.round != b.round:
		return a.round < b.round
	case a.progress != b.progress:
		return a.progress < b.progress
	}
	return a.state < b.state
}

// Push and Pop complete [heap.Interface]. Passing an entry through either would
// allocate, so callers append and read in place.
func (q *queue) Push(x any) { *q = append(*q, x.(entry)) }
func (q *queue) Pop() any   { *q = (*q)[:len(*q)-1]; return nil }

// take removes the first state.
func (q *queue) take() packed.State {
	state := (*q)[0].state
	heap.Pop(q)
	return state
}
