package symbolic

import (
	"cmp"
	"math"
	"slices"

	"github.com/petrel/petrel/petri"
)

// An action is what a transition needs of the place of one level, and does to it.
type action struct {
	level int32
	// The place must have at least least tokens, and fewer than below.
	least, below, change int32
}

func (a action) allows(tokens int32) bool { return a.least <= tokens && tokens < a.below }

func clamp(tokens int64) int32 { return int32(min(max(tokens, 0), math.MaxInt32)) }

// compare puts higher levels first.
func (a action) compare(b action) int {
	return cmp.Or(cmp.Compare(b.level, a.level), cmp.Compare(a.change, b.change), cmp.Compare(a.least, b.least), cmp.Compare(a.below, b.below))
}

// A relation is a family of transitions, each a set of actions. It is a node of a zero-suppressed
// diagram, so transitions that begin or end alike share the work.
type relation int32

const (
	none relation = iota
	// identity is the transition that has no action left.
	identity
)

// A rule is the transitions that have an action and then those of next, with the others.
type rule struct {
	action
	next, others relation
}

// bytesPerRule includes its entry in the map.
const bytesPerRule = 96

func (f *forest) relate(r rule) relation {
	known, exists := f.relations[r]
	if exists {
		return known
	}
	if len(f.rules) == maxNumber {
		f.fail(errTooLarge)
	}
	if f.fail(f.meter.Charge(bytesPerRule)) || !f.spend(2) {
		return none
	}
	f.relations[r], f.rules = relation(len(f.rules)), append(f.rules, r)
	return f.relations[r]
}

// either returns the union of two relations.
func (f *forest) either(a, b relation) relation {
	if a == none || b == none || a == b {
		return max(a, b)
	}
	k := keyOf(opEither, 0, set(a), set(b))
	if r, known := f.get(k); known {
		return relation(r)
	}
	x, y := f.rules[a], f.rules[b]
	switch order := x.compare(y.action); {
	case order < 0:
		x.others = f.either(x.others, b)
	case order > 0:
		x = rule{y.action, y.next, f.either(a, y.others)}
	default:
		x.next, x.others = f.either(x.next, y.next), f.either(x.others, y.others)
	}
	return relation(f.put(k, set(f.relate(x))))
}

// A direction says whether transitions are fired or taken back.
type direction bool

const (
	forwards  direction = false
	backwards direction = true
)

// relationOf returns the relation of some transitions.
func (f *forest) relationOf(n *petri.Net, d direction, transitions ...petri.Transition) relation {
	if half := len(transitions) / 2; half > 0 {
		return f.either(f.relationOf(n, d, transitions[:half]...), f.relationOf(n, d, transitions[half:]...))
	} else if len(transitions) == 0 {
		return none
	}
	r := identity
	for _, a := range f.actionsOf(n, transitions[0]) {
		if d == backwards {
			a = action{a.level, clamp(int64(a.least) + int64(a.change)), clamp(int64(a.below) + int64(a.change)), -a.change}
		}
		r = f.relate(rule{action: a, next: r})
	}
	return r
}

// needsOf returns what enables t, as actions that change nothing, from the highest level down.
func (f *forest) needsOf(n *petri.Net, t petri.Transition) (needs []action) {
	for _, a := range slices.Backward(f.actionsOf(n, t)) {
		if a.change = 0; a.least > 0 || a.below < math.MaxInt32 {
			needs = append(needs, a)
		}
	}
	return needs
}

// actionsOf returns those of t from the lowest level up.
func (f *forest) actionsOf(n *petri.Net, t petri.Transition) (actions []action) {
	const unlimited = 1 << 40
	// need adds that the place of an arc has from least to most tokens.
	need := func(arc petri.Arc, least, most int64) {
		l := f.locations[arc.Place]
		if arc.Weight > maxTokens {
			f.fail(errTooLarge)
		} else if l.state > 0 {
			actions = append(actions, f.stepOf(n, t, l.level))
		} else if l.level > 0 {
			low, high := l.sign*(least-l.offset), l.sign*(most-l.offset)
			actions = append(actions, action{l.level, clamp(min(low, high)), clamp(max(low, high) + 1), int32(l.sign) * int32(n.EffectOn(t, arc.Place))})
		}
	}
	for _, arc := range n.Pre(t) {
		need(arc, int64(arc.Weight), unlimited)
	}
	for _, arc := range n.Inhibitors(t) {
		need(arc, -unlimited, int64(arc.Weight)-1)
	}
	for _, arc := range n.Effect(t) {
		need(arc, -unlimited, unlimited)
	}
	slices.SortFunc(actions, func(a, b action) int { return cmp.Compare(a.level, b.level) })
	merged := actions[:0]
	for _, a := range actions {
		if last := len(merged) - 1; last >= 0 && merged[last].level == a.level {
			merged[last].least, merged[last].below = max(merged[last].least, a.least), min(merged[last].below, a.below)
		} else {
			merged = append(merged, a)
		}
	}
	return merged
}

// stepOf returns what t does to the unit of a level, with which it has an arc. It can put a token there only if that is the only one.
func (f *forest) stepOf(n *petri.Net, t petri.Transition, level int32) action {
	state := func(arcs []petri.Arc) (state int32, tokens int) {
		for _, a := range arcs {
			if l := f.locations[a.Place]; l.level == level {
				state, tokens = l.state, tokens+a.Weight
			}
		}
		return state, tokens
	}
	from, taken := state(n.Pre(t))
	to, _ := state(n.Post(t))
	if taken > 1 {
		return action{level: level} // which allows nothing
	}
	return action{level, from, from + 1, to - from}
}

// passing returns the transitions of r that have no action at a level.
func (f *forest) passing(r relation, level int32) relation {
	for f.rules[r].level == level {
		r = f.rules[r].others
	}
	return r
}

// image returns what one transition of r leads to from s.
func (f *forest) image(s set, r relation) set {
	if s == empty || r == none {
		return empty
	} else if r == identity {
		return s
	}
	level, k := f.nodes[s].level, keyOf(opImage, int32(r), s, empty)
	if f.rules[r].level < level {
		return f.edgewise(k, s, func(e edge) set { return f.image(e.child, r) })
	}
	if found, known := f.get(k); known {
		return found
	}
	edges, mark := f.edgesOf(s), len(f.stack)
	for ; f.rules[r].level == level; r = f.rules[r].others {
		for _, e := range edges {
			if a := f.rules[r]; a.allows(e.tokens) {
				f.push(e.tokens+a.change, f.image(e.child, a.next))
			}
		}
	}
	for _, e := range edges {
		f.push(e.tokens, f.image(e.child, r))
	}
	return f.put(k, f.popUnsorted(level, mark))
}

// disabling returns the markings of s that enable no transition of r.
func (f *forest) disabling(s set, r relation) set {
	if s == empty || r == identity {
		return empty
	} else if r == none {
		return s
	}
	level := f.nodes[s].level
	return f.edgewise(keyOf(opDisabling, int32(r), s, empty), s, func(e edge) set {
		rest := r
		for ; f.rules[rest].level == level; rest = f.rules[rest].others {
			if a := f.rules[rest]; a.allows(e.tokens) {
				e.child = f.disabling(e.child, a.next)
			}
		}
		return f.disabling(e.child, rest)
	})
}
