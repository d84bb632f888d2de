package symbolic

import (
	"cmp"
	"errors"
	"slices"

	"github.com/petrel/petrel/petri"
)

var errUnsuited = errors.New("decision diagrams are for safe nets with plain arcs")

// An action is what a transition needs of the place of one level, and leaves there.
// A transition is a list of actions from the top down. Lists share equal tails, and
// with them the work: a hundred aborts that read one place look for it once.
type action struct {
	level    int32
	from, to uint8
	// free is set if from is no guard, but only says that a new token needs room.
	free bool
	// next is an index of forest.actions, or 0 at the end.
	next int32
}

// An event is a transition with its first action.
type event struct {
	action
	transition petri.Transition
}

// A relation fires some transitions, forwards or backwards.
type relation struct {
	*forest
	// id tells its results from those of other relations.
	id     int32
	events [][]event // by level
	fired  []bool    // by transition
}

// A direction says whether transitions are fired or taken back.
type direction bool

const (
	forwards  direction = false
	backwards direction = true
)

// newRelation needs a net whose arcs have weight 1. It ignores those on the constant
// places, which may be nil, and leaves out a transition that has no other.
func (f *forest) newRelation(n *petri.Net, d direction, transitions []petri.Transition, constant []bool) *relation {
	f.relations++
	r := &relation{forest: f, id: f.relations, events: make([][]event, len(f.places)+1), fired: make([]bool, n.NumTransitions())}
	index := map[action]int32{}
	var list []action
	for _, t := range transitions {
		var possible bool
		if list, possible = f.appendActions(list[:0], n, t); !possible {
			continue
		}
		list = slices.DeleteFunc(list, func(a action) bool { return a.level == 0 || constant != nil && constant[f.places[a.level-1]] })
		var next int32
		for i, a := range list {
			if a.next = next; d == backwards {
				a.from, a.to, a.free = a.to, a.from, false
			}
			if i == len(list)-1 {
				r.events[a.level] = append(r.events[a.level], event{a, t})
			} else if next = index[a]; next == 0 {
				next, f.actions = int32(len(f.actions)), append(f.actions, a)
				index[a] = next
			}
		}
	}
	return r
}

// appendActions lists the actions of t from the bottom up, unless t is inhibited by its own input.
func (f *forest) appendActions(list []action, n *petri.Net, t petri.Transition) (_ []action, possible bool) {
	for _, a := range n.Pre(t) {
		list = append(list, action{level: f.levels[a.Place], from: 1, to: uint8(1 + n.EffectOn(t, a.Place))})
	}
	for _, a := range n.Inhibitors(t) {
		list = append(list, action{level: f.levels[a.Place], to: uint8(n.EffectOn(t, a.Place))})
	}
	for _, a := range n.Effect(t) {
		if a.Weight > 0 {
			list = append(list, action{level: f.levels[a.Place], to: 1, free: true})
		}
	}
	slices.SortStableFunc(list, func(a, b action) int { return cmp.Compare(a.level, b.level) })
	for i := 1; i < len(list); i++ {
		if list[i].level > 0 && list[i].level == list[i-1].level && list[i].from != list[i-1].from {
			return list, false
		}
	}
	return slices.CompactFunc(list, func(a, b action) bool { return a.level == b.level }), true
}

// closure returns what the relation reaches from the markings of s that are within
// a constraint, without leaving it.
//
// It is constrained saturation (Zhao and Ciardo): the levels below are closed before
// an event fires, so the diagrams on the way are about as small as the result.
func (r *relation) closure(s, within set) set {
	if s == empty || within == empty {
		return empty
	} else if s == unit {
		return unit
	}
	k := keyOf(opSaturate, r.id, s, within)
	if found, known := r.get(k); known {
		return found
	}
	n, allowed := r.nodes[s], r.nodes[within].children
	var closed [2]set
	for fresh := n.children; r.err == nil; {
		before := closed
		for i, child := range fresh {
			closed[i] = r.closure(r.union(closed[i], child), allowed[i])
		}
		if closed == before {
			break
		}
		// All events of the level fire before anything is closed. Or else each case of
		// a choice would be followed through the levels below on its own.
		fresh = r.fire(n.level, closed, [2]set{})
	}
	found := r.make(n.level, closed)
	r.put(keyOf(opSaturate, r.id, found, within), found)
	return r.put(k, found)
}

// step returns what one event leads to from s.
func (r *relation) step(s set) set {
	if s <= unit {
		return empty
	}
	k := keyOf(opStep, r.id, s, empty)
	if found, known := r.get(k); known {
		return found
	}
	n := r.nodes[s]
	return r.put(k, r.make(n.level, r.fire(n.level, n.children, [2]set{r.step(n.children[0]), r.step(n.children[1])})))
}

// fire returns sum and what the events of a level make of the children of a node there.
func (r *relation) fire(level int32, children, sum [2]set) [2]set {
	for _, e := range r.events[level] {
		if reached := r.act(e.action, children); reached != empty {
			r.fired[e.transition], sum[e.to] = true, r.union(sum[e.to], reached)
		}
	}
	return sum
}

// act returns what a list of actions leads to below the level of the first.
func (f *forest) act(a action, children [2]set) set {
	if a.free && f.image(children[1], a.next) != empty {
		f.fail(errUnsuited)
	}
	return f.image(children[a.from], a.next)
}

// image returns what a list of actions makes of s.
func (f *forest) image(s set, list int32) set {
	if s == empty || list == 0 {
		return s
	}
	n, k := f.nodes[s], keyOf(opImage, list, s, empty)
	if found, known := f.recall(n, k); known {
		return found
	}
	var children [2]set
	if a := f.actions[list]; a.level == n.level {
		children[a.to] = f.act(a, n.children)
	} else {
		children = [2]set{f.image(n.children[0], list), f.image(n.children[1], list)}
	}
	return f.rebuild(n, k, children)
}

// terminal returns the markings of s that enable no event.
func (r *relation) terminal(s set) set {
	if s <= unit {
		return s
	}
	k := keyOf(opTerminal, r.id, s, empty)
	if found, known := r.get(k); known {
		return found
	}
	n := r.nodes[s]
	children := [2]set{r.terminal(n.children[0]), r.terminal(n.children[1])}
	for _, e := range r.events[n.level] {
		children[e.from] = r.disabling(children[e.from], e.next)
	}
	return r.put(k, r.make(n.level, children))
}

// disabling returns the markings of s that do not meet a list of actions.
func (r *relation) disabling(s set, list int32) set {
	if s == empty || list == 0 {
		return empty
	}
	n, k := r.nodes[s], keyOf(opDisabling, list, s, empty)
	if found, known := r.recall(n, k); known {
		return found
	}
	children := n.children
	if a := r.actions[list]; a.level == n.level {
		children[a.from] = r.disabling(children[a.from], a.next)
	} else {
		children = [2]set{r.disabling(children[0], list), r.disabling(children[1], list)}
	}
	return r.rebuild(n, k, children)
}
