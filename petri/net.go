// Package petri defines place/transition nets, predicates over their markings,
// and the annotations that tie a net to the process it was translated from.
//
// A [Net] is made by a [Builder] and never changes afterwards, so it is safe
// for concurrent use. Slices returned by its methods belong to the net and
// must not be modified.
package petri

import (
	"slices"
)

// A Place identifies a place of one net. Places are numbered from 0.
type Place int32

// A Transition identifies a transition of one net. Transitions are numbered from 0.
type Transition int32

// An Arc connects a transition with a place.
type Arc struct {
	Place  Place
	Weight int
}

// A Marking holds the number of tokens on each place.
type Marking []int

// Fairness restricts the infinite runs that temporal formulas range over.
type Fairness uint8

const (
	// Unfair transitions may be passed over for ever.
	Unfair Fairness = iota
	// WeakFair transitions fire if they stay enabled.
	WeakFair
	// StrongFair transitions fire if they are enabled infinitely often.
	StrongFair
)

// An Inscription refers to the guard or effect that a transition stands for.
// Only the translator that issued it knows its meaning; zero means none.
type Inscription uint32

// A Net is a place/transition net with read arcs and inhibitor arcs.
//
// A read arc and a loop have the same interleaving semantics, so the net does
// not tell them apart: [Net.Pre] and [Net.Post] include both, and [Net.Effect]
// neither. Two transitions conflict only if one decreases a place that the
// other needs, or increases a place that inhibits it.
type Net struct {
	name                        string
	placeNames, transitionNames []string
	places                      []place
	neighbours                  []neighbours // by place
	transitions                 []transition
}

type place struct {
	origin  Origin
	initial int
}

type neighbours struct {
	increasers, decreasers, postset, inhibited []Transition
}

type transition struct {
	origin      Origin
	fairness    Fairness
	inscription Inscription

	pre, post, effect, inhibitors []Arc // sorted by place, one arc a place
}

// Name returns the name of the net, which may be empty.
func (n *Net) Name() string { return n.name }

// NumPlaces returns the number of places.
func (n *Net) NumPlaces() int { return len(n.places) }

// NumTransitions returns the number of transitions.
func (n *Net) NumTransitions() int { return len(n.transitions) }

// PlaceName returns the name of p, which no other place has.
func (n *Net) PlaceName(p Place) string { return n.placeNames[p] }

// TransitionName returns the name of t, which no other transition has.
func (n *Net) TransitionName(t Transition) string { return n.transitionNames[t] }

// PlaceOrigin returns what p stands for in the source.
func (n *Net) PlaceOrigin(p Place) Origin { return n.places[p].origin }

// TransitionOrigin returns what t stands for in the source.
func (n *Net) TransitionOrigin(t Transition) Origin { return n.transitions[t].origin }

// Fairness returns the fairness that the source declares for t.
func (n *Net) Fairness(t Transition) Fairness { return n.transitions[t].fairness }

// Inscription returns the inscription of t.
func (n *Net) Inscription(t Transition) Inscription { return n.transitions[t].inscription }

// Pre returns the tokens that t needs, whether it consumes or only reads them.
func (n *Net) Pre(t Transition) []Arc { return n.transitions[t].pre }

// Post returns the tokens that t leaves behind, including those it read.
func (n *Net) Post(t Transition) []Arc { return n.transitions[t].post }

// Effect returns Post minus Pre, without zero weights: the column of t in the
// incidence matrix.
func (n *Net) Effect(t Transition) []Arc { return n.transitions[t].effect }

// EffectOn returns the weight of p in [Net.Effect], which may be zero.
func (n *Net) EffectOn(t Transition, p Place) int {
	effect := n.transitions[t].effect
	if i, found := slices.BinarySearchFunc(effect, p, func(a Arc, p Place) int { return int(a.Place - p) }); found {
		return effect[i].Weight
	}
	return 0
}

// Inhibitors returns the inhibitor arcs of t. Each disables t while its place
// holds at least Weight tokens.
func (n *Net) Inhibitors(t Transition) []Arc { return n.transitions[t].inhibitors }

// Increasers returns the transitions whose effect on p is positive.
func (n *Net) Increasers(p Place) []Transition { return n.neighbours[p].increasers }

// Decreasers returns the transitions whose effect on p is negative.
func (n *Net) Decreasers(p Place) []Transition { return n.neighbours[p].decreasers }

// Postset returns the transitions that need tokens on p, readers included.
func (n *Net) Postset(p Place) []Transition { return n.neighbours[p].postset }

// Inhibited returns the transitions that have an inhibitor arc from p.
func (n *Net) Inhibited(p Place) []Transition { return n.neighbours[p].inhibited }

// HasInhibitors reports whether the net has an inhibitor arc.
func (n *Net) HasInhibitors() bool {
	for t := range n.transitions {
		if len(n.transitions[t].inhibitors) > 0 {
			return true
		}
	}
	return false
}

// Initial returns a fresh copy of the initial marking.
func (n *Net) Initial() Marking {
	m := make(Marking, len(n.places))
	for p := range n.places {
		m[p] = n.places[p].initial
	}
	return m
}

// Enabled reports whether t can fire in m.
func (n *Net) Enabled(m Marking, t Transition) bool {
	for _, a := range n.transitions[t].pre {
		if m[a.Place] < a.Weight {
			return false
		}
	}
	for _, a := range n.transitions[t].inhibitors {
		if m[a.Place] >= a.Weight {
			return false
		}
	}
	return true
}

// Fire returns the marking that follows m when t fires, which must be enabled.
func (n *Net) Fire(m Marking, t Transition) Marking {
	next := slices.Clone(m)
	for _, a := range n.transitions[t].effect {
		next[a.Place] += a.Weight
	}
	return next
}
