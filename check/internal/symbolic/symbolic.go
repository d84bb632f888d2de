// Package symbolic answers the queries of package search with binary decision
// diagrams, for safe nets that were built block by block.
//
// It serves processes in which a fault stops many concurrent branches. The fault
// can catch them in any combination of positions, and each combination is a state
// that stubborn sets have to keep. A diagram holds that product in the space of the sum.
//
// [Explore] is exact. It computes the set of all reachable markings, and reads each
// answer off that set: a goal is reached if the set meets it, and there is no
// livelock if going backwards from the terminal markings covers the set. The order of the
// levels affects only the cost. A net that puts a second token on a place is refused
// when that happens, and whatever was computed after a limit was hit is discarded.
package symbolic

import (
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

const (
	// maxPlaces bounds the depth of the recursion.
	maxPlaces = 200_000
	// maxEntries keeps the numbers in a [key] within their bits.
	maxEntries = 1 << 28
)

// An explorer has the reachable markings of a net.
type explorer struct {
	*forest
	net                 *packed.Net
	forwards, backwards *relation
	reachable           set
	// undoing is nil until a path is needed.
	undoing []petri.Transition
}

// Explore answers q, apart from Bottom and Halt, in full or with an error. It counts as a
// state each node and each result that it stores.
func Explore(b *budget.Budget, n *packed.Net, q search.Query) (*search.Findings, error) {
	meter := b.Capped(maxEntries).Open()
	defer meter.Close()
	e, err := newExplorer(meter, n)
	if err != nil {
		return nil, err
	}
	f := &search.Findings{Goals: make([]*search.Run, len(q.Goals)), Classes: map[string]int64{}, Complete: true}
	for _, group := range q.Groups {
		f.Groups = append(f.Groups, slices.ContainsFunc(group, func(t petri.Transition) bool { return e.forwards.fired[t] }))
	}
	e.findGoals(q, f)
	if q.Bad != nil || q.Classify != nil || q.Livelock {
		terminal := e.forwards.terminal(e.reachable)
		if e.judgeTerminal(terminal, q, f); q.Livelock && f.Stuck == nil {
			e.findLivelock(terminal, q.Tolerance, f)
		}
	}
	if e.err != nil {
		return nil, e.err
	}
	f.States = e.size
	return f, nil
}

func newExplorer(meter *budget.Meter, n *packed.Net) (*explorer, error) {
	if !isPlain(n.Net) {
		return nil, errUnsuited
	}
	e := &explorer{forest: newForest(meter, n.NumPlaces(), order(n.Net)), net: n}
	all := transitionsWhere(n.Net, func(petri.Transition) bool { return true })
	e.forwards, e.backwards = e.newRelation(n.Net, forwards, all, nil), e.newRelation(n.Net, backwards, all, nil)
	e.reachable = e.forwards.closure(e.singleton(n.Initial()), everything)
	return e, e.err
}

func transitionsWhere(n *petri.Net, wanted func(petri.Transition) bool) (transitions []petri.Transition) {
	for t := range petri.Transition(n.NumTransitions()) {
		if wanted(t) {
			transitions = append(transitions, t)
		}
	}
	return transitions
}

// isPlain reports whether n starts safe, and each transition has arcs and all weigh 1.
func isPlain(n *petri.Net) bool {
	for t := range petri.Transition(n.NumTransitions()) {
		arcs := slices.Concat(n.Pre(t), n.Post(t), n.Inhibitors(t))
		if len(arcs) == 0 || slices.ContainsFunc(arcs, func(a petri.Arc) bool { return a.Weight != 1 }) {
			return false
		}
	}
	return n.NumPlaces() <= maxPlaces && !slices.ContainsFunc(n.Initial(), func(tokens int) bool { return tokens > 1 })
}

func (e *explorer) findGoals(q search.Query, f *search.Findings) {
	reached, shown := map[int]bool{}, map[int]bool{} // by family and by group
	for g, goal := range q.Goals {
		if goal.Family > 0 && reached[goal.Family] {
			continue
		}
		if m := e.pick(e.where(e.reachable, goal.Predicate)); m != nil {
			if reached[goal.Family], f.Goals[g] = true, new(search.Run); !q.SkipPaths && !shown[goal.Group] {
				f.Goals[g].Path, shown[goal.Group] = e.path(e.net.Initial(), m, e.reachable), goal.Group > 0
			}
		}
	}
}

// judgeTerminal looks at the terminal markings one by one, until one is bad.
func (e *explorer) judgeTerminal(terminal set, q search.Query, f *search.Findings) {
	for m := range e.markings(terminal) {
		if q.Classify != nil {
			f.Classes[q.Classify(m)]++
		}
		if q.Bad != nil && q.Bad(m) {
			f.Stuck, f.Complete = &search.Run{Path: e.path(e.net.Initial(), m, e.reachable)}, false
			return
		}
	}
}

// findLivelock looks for a terminal component with a cycle and no tolerance.
func (e *explorer) findLivelock(terminal set, tolerance *search.Tolerance, f *search.Findings) {
	for endless := e.without(e.reachable, terminal); endless != empty && e.err == nil; {
		m, component := e.bottom(endless)
		if e.err != nil {
			return
		}
		if tolerance == nil || e.where(component, tolerance.Throughout) != component && e.where(component, tolerance.Somewhere) == empty {
			f.Stuck = &search.Run{Path: e.path(e.net.Initial(), m, e.reachable), Cycle: e.cycle(m, component)}
			return
		}
		f.Tolerated, endless = true, e.without(endless, component)
	}
}

// without returns the markings of s that cannot reach a part of it. Nothing may lead out of s.
func (e *explorer) without(s, part set) set { return e.minus(s, e.backwards.closure(part, s)) }

// bottom returns a terminal component within s, out of which nothing may lead, and one of its markings.
func (e *explorer) bottom(s set) (m petri.Marking, component set) {
	for s != empty && e.err == nil {
		if m = e.pick(s); m == nil {
			break
		}
		start := e.singleton(m)
		component = e.forwards.closure(start, everything)
		s = e.without(component, start)
	}
	return m, component
}
