package symbolic

import (
	"errors"
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
)

// maxModes is the most markings of the flags that are followed.
const maxModes = 64

var errManyModes = errors.New("the flags have too many markings")

// A mode has the markings with the same tokens on the flags, after these have first changed.
// Within it the flags are constant, which spares most events the way down to them.
type mode struct {
	flags petri.Marking
	// inside lists the transitions that it allows and that change no flag.
	inside   []petri.Transition
	forwards *relation
	exits    []exit
	// ending is the part of reached that is known to reach a terminal marking.
	reached, ending set
}

// A change is the transitions that have one effect on the flags.
type change struct {
	effect              []petri.Arc
	transitions         []petri.Transition
	forwards, backwards *relation
}

type exit struct {
	*change
	to *mode
}

type approximation struct {
	*forest
	*abstraction
	flag    []bool
	changes []*change
	modes   []*mode
}

// Overapproximate answers q on the net without its links, which errs only towards more
// behaviour. Its runs are empty. Stuck is nil only if every run that has changed a flag can
// go on to a terminal marking and none of those is bad, and Classes then includes theirs.
// Observed must mark the places that q.Bad and q.Classify look at. Flag may mark any.
//
// Leaving out places only takes guards away, so each run of the net is one of the
// abstraction. The way back from the terminal markings uses only transitions
// that the net is [abstraction.sure] to match, so the net can follow it. At its end only
// silent transitions are left, which stop. And a terminal marking of the net can follow
// no step, so it is itself at the end of such a way.
func Overapproximate(b *budget.Budget, n *packed.Net, q search.Query, flag, observed []bool) (*search.Findings, error) {
	if !isPlain(n.Net) {
		return nil, errUnsuited
	}
	meter := b.Capped(maxEntries).Open()
	defer meter.Close()
	kept := slices.Clone(observed)
	for _, goal := range q.Goals {
		goal.Terms(func(term petri.Arc) { kept[term.Place] = true })
	}
	for p := range kept {
		kept[p] = kept[p] || flag[p]
	}
	a := hideLinks(n, kept)
	f := &approximation{forest: newForest(meter, n.NumPlaces(), slices.DeleteFunc(order(n.Net), a.hides)), abstraction: a, flag: flag}
	f.groupChanges()
	reached := f.explore()

	o := &search.Findings{Goals: make([]*search.Run, len(q.Goals)), Classes: map[string]int64{}}
	for g, goal := range q.Goals {
		if slices.ContainsFunc(reached, func(s set) bool { return f.where(s, goal.Predicate) != empty }) {
			o.Goals[g] = new(search.Run)
		}
	}
	for _, group := range q.Groups {
		o.Groups = append(o.Groups, slices.ContainsFunc(group, f.mayFire))
	}
	if !q.Livelock || !f.judgeEnds(q, o.Classes) || !f.alwaysEnds() {
		o.Stuck = new(search.Run)
	}
	if o.States = f.size; f.err != nil {
		return nil, f.err
	}
	return o, nil
}

func (f *approximation) onFlags(t petri.Transition) (effect []petri.Arc) {
	for _, a := range f.net.Effect(t) {
		if f.flag[a.Place] {
			effect = append(effect, a)
		}
	}
	return effect
}

func (f *approximation) groupChanges() {
	byEffect := map[string]*change{}
	for t := range petri.Transition(f.net.NumTransitions()) {
		if effect := f.onFlags(t); effect != nil {
			key := linear.Key(effect)
			if byEffect[key] == nil {
				byEffect[key] = &change{effect: effect}
				f.changes = append(f.changes, byEffect[key])
			}
			byEffect[key].transitions = append(byEffect[key].transitions, t)
		}
	}
}

func (f *approximation) allows(flags petri.Marking, t petri.Transition) bool {
	return !slices.ContainsFunc(f.net.Guards(t), func(g packed.Guard) bool { return f.flag[g.Place] && !g.Met(flags) })
}

func (f *approximation) modeOf(flags petri.Marking) *mode {
	if i := slices.IndexFunc(f.modes, func(m *mode) bool { return slices.Equal(m.flags, flags) }); i >= 0 {
		return f.modes[i]
	}
	m := &mode{flags: flags}
	m.inside = transitionsWhere(f.net.Net, func(t petri.Transition) bool { return f.allows(flags, t) && !f.isSilent(t) && f.onFlags(t) == nil })
	m.forwards = f.newRelation(f.net.Net, forwards, m.inside, f.flag)
	if f.modes = append(f.modes, m); len(f.modes) > maxModes {
		f.fail(errManyModes)
	}
	return m
}

// explore fills the modes, and returns their markings and those before the first change.
func (f *approximation) explore() []set {
	var todo []*mode
	leave := func(m *mode, from set) (exits []exit) {
		for _, c := range f.changes {
			if !slices.ContainsFunc(c.transitions, func(t petri.Transition) bool { return f.allows(m.flags, t) }) {
				continue
			}
			if c.forwards == nil {
				c.forwards = f.newRelation(f.net.Net, forwards, c.transitions, nil)
			}
			entered := c.forwards.step(from)
			if entered == empty {
				continue
			}
			flags := slices.Clone(m.flags)
			linear.Shift(flags, c.effect, 1)
			to := f.modeOf(flags)
			if exits, entered = append(exits, exit{c, to}), f.union(to.reached, entered); entered != to.reached {
				if to.reached = entered; !slices.Contains(todo, to) {
					todo = append(todo, to)
				}
			}
		}
		return exits
	}
	first := f.modeOf(f.initial)
	reached := []set{first.forwards.closure(f.singleton(f.initial), everything)}
	for leave(first, reached[0]); len(todo) > 0 && f.err == nil; {
		m := todo[0]
		todo, m.reached = todo[1:], m.forwards.closure(m.reached, everything)
		m.exits = leave(m, m.reached)
	}
	for _, m := range f.modes {
		reached = append(reached, m.reached)
	}
	return reached
}

// isIdle reports whether t changes nothing that the diagrams have. They may not show it firing.
func (f *approximation) isIdle(t petri.Transition) bool {
	return len(f.net.Effect(t)) == 0 || f.isSilent(t)
}

func (f *approximation) mayFire(t petri.Transition) bool {
	return f.isIdle(t) || slices.ContainsFunc(f.modes, func(m *mode) bool { return m.forwards.fired[t] }) ||
		slices.ContainsFunc(f.changes, func(c *change) bool { return c.forwards != nil && c.forwards.fired[t] })
}

// judgeEnds starts the ending of each mode with its terminal markings, adds their
// classes, and reports whether none is bad.
func (f *approximation) judgeEnds(q search.Query, classes map[string]int64) bool {
	for _, m := range f.modes {
		m.ending = m.forwards.terminal(m.reached)
		for _, e := range m.exits {
			m.ending = e.forwards.terminal(m.ending)
		}
		for end := range f.markings(m.ending) {
			if q.Bad(end) {
				return false
			}
			classes[q.Classify(end)]++
		}
	}
	return true
}

func (f *approximation) alwaysEnds() bool {
	if !f.fallsSilent() || transitionsWhere(f.net.Net, func(t petri.Transition) bool { return len(f.net.Effect(t)) == 0 }) != nil {
		return false
	}
	sure := f.sure()
	back := func(transitions []petri.Transition, constant []bool) *relation {
		return f.newRelation(f.net.Net, backwards, slices.DeleteFunc(slices.Clone(transitions), func(t petri.Transition) bool { return !sure[t] }), constant)
	}
	inside := map[*mode]*relation{}
	for _, m := range f.modes {
		inside[m] = back(m.inside, f.flag)
	}
	for grown := true; grown && f.err == nil; {
		grown = false
		for _, m := range slices.Backward(f.modes) {
			ending := m.ending
			for _, e := range m.exits {
				if e.backwards == nil {
					e.backwards = back(e.transitions, nil)
				}
				ending = f.union(ending, e.backwards.step(e.to.ending))
			}
			ending = inside[m].closure(ending, m.reached)
			grown, m.ending = grown || ending != m.ending, ending
		}
	}
	return !slices.ContainsFunc(f.modes, func(m *mode) bool { return m.ending != m.reached })
}
