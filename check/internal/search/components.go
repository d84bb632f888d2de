package search

import (
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/store"
	"github.com/petrel/petrel/petri"
)

// A component is a run of unfinished states that all reach each other.
type component struct {
	// start is the position of its root in explorer.unfinished.
	start uint32
	// closer is the first edge found back to the root, if any.
	closer store.Step
	// exits is set if an edge leaves the component, which is then not terminal.
	exits bool
	// expandedUpTo counts the states from the root on that are known to be expanded.
	expandedUpTo uint32
}

func (e *explorer) top() *component { return &e.components[len(e.components)-1] }

// merge joins the components through which an edge back to an unfinished state
// closes a cycle.
func (e *explorer) merge(position uint32, edge store.Step) {
	e.found.Cyclic = true
	for e.top().start > position {
		exits := e.top().exits
		e.components = e.components[:len(e.components)-1]
		e.top().exits = e.top().exits || exits
	}
	if c := e.top(); c.start == position && c.closer.Via == noTransition {
		c.closer = edge
	}
}

// exit notes an edge to a finished state.
func (e *explorer) exit() {
	if !e.escaping {
		e.top().exits = true
		return
	}
	// Every unfinished state reaches this edge, so all of them have escaped.
	if e.sets != nil {
		e.sets.Backtrack(0)
	}
	e.finish(0)
	e.frames, e.todo, e.components = e.frames[:0], e.todo[:0], e.components[:0]
}

func (e *explorer) finish(start uint32) {
	for _, state := range e.unfinished[start:] {
		e.nodes[state].order = finished
	}
	e.unfinished = e.unfinished[:start]
}

// leave pops a state whose transitions have all been fired.
func (e *explorer) leave() error {
	f, c := e.frames[len(e.frames)-1], e.top()
	// A root is on the path twice while it is being expanded, the second time on top.
	again := len(e.frames) > 1 && e.frames[len(e.frames)-2].state == f.state
	completes := e.unfinished[c.start] == f.state && !again
	if completes && !c.exits && c.closer.Via != noTransition {
		if state, ok := e.toExpand(c); ok {
			return e.push(state, false)
		}
		if e.noteLivelock(c); e.answered() {
			return errAnswered
		}
	}
	// Deadlocks are left to the search for which the explorer escapes.
	if completes && !c.exits && e.Bottom != nil && (!e.escaping || c.closer.Via != noTransition) && e.showBottom(e.unfinished[c.start:]) {
		return errAnswered
	}
	e.frames = e.frames[:len(e.frames)-1]
	if e.sets != nil {
		e.sets.Backtrack(int(f.mark))
	}
	if completes {
		e.finish(c.start)
		if e.components = e.components[:len(e.components)-1]; len(e.components) > 0 {
			e.exit()
		}
	}
	return nil
}

// showBottom passes a terminal component to [Query.Bottom].
func (e *explorer) showBottom(members []packed.State) (stop bool) {
	markings := func(yield func(petri.Marking) bool) {
		for _, state := range members {
			if e.space.Goto(state); !yield(e.space.Marking()) {
				return
			}
		}
	}
	whole := !slices.ContainsFunc(members, func(state packed.State) bool { return !e.nodes[state].expanded })
	return e.Bottom(func() []petri.Transition { return e.pathTo(members[0]) }, markings, whole)
}

// toExpand returns a state of a terminal component in which every enabled
// transition must still be fired.
//
// One expanded state in each terminal component keeps transitions from being
// ignored. A search whose terminal components are all deadlocks needs none
// (Valmari, "Stop it, and be stubborn!"). To judge a tolerance, the component has
// to be one of the full graph.
func (e *explorer) toExpand(c *component) (packed.State, bool) {
	members := e.unfinished[c.start:]
	expanded := func(state packed.State) bool { return e.nodes[state].expanded }
	if e.seeksLivelock() && e.Tolerance != nil {
		for ; int(c.expandedUpTo) < len(members); c.expandedUpTo++ {
			if state := members[c.expandedUpTo]; !expanded(state) {
				return state, true
			}
		}
		return 0, false
	}
	e.noteLivelock(c) // which may be the last open question
	return members[0], e.needsProviso() && !slices.ContainsFunc(members, expanded)
}

// noteLivelock records a terminal component with a cycle. Stubborn sets keep all
// deadlocks that can be reached from each state, so in the full graph there are
// none either.
func (e *explorer) noteLivelock(c *component) {
	if !e.seeksLivelock() {
		return
	}
	members := e.unfinished[c.start:]
	some := func(p *packed.Predicate, value bool) bool {
		return slices.ContainsFunc(members, func(state packed.State) bool {
			e.space.Goto(state)
			return p.Holds(e.space.Marking()) == value
		})
	}
	if e.Tolerance != nil && (!some(e.Tolerance.Throughout, false) || some(e.Tolerance.Somewhere, true)) {
		e.found.Tolerated = true
		return
	}
	cycle := append(e.trail.path(e.nodes[members[0]].step, c.closer.Parent), c.closer.Via)
	e.found.Stuck = &Run{e.pathTo(members[0]), cycle}
}
