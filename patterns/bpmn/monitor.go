package bpmn

import "github.com/petrel/petrel/petri"

// A Monitor tells whether an activity starts twice out of one firing of a split. Tokens have
// no identity, so it may watch a firing that finds the way to the activity empty, and must stop before
// another token comes that way. It can stop at any time, so it disables no step for good,
// and it adds no state to a net in which the split sends one token at a time.
type Monitor struct {
	// Offer goes with a firing that is about to send several tokens. Watch is in its place where the way must be empty.
	Offer, Watch Arcs
	// Idle goes with each firing of the split and each other token. A start of the activity has Idle or Count.
	Idle, Count Arcs
	// Twice is the predicate, over the draft, that it has happened.
	Twice petri.Predicate
}

// NewMonitor draws a monitor for the places of way.
func NewMonitor(f Frame, way *Group) *Monitor {
	offered, watching, starts := f.Status("offered", AtMost(1)), f.Status("watching", AtMost(1)), f.Status("starts", AtMost(2))
	m := &Monitor{
		Offer: Put(offered), Watch: Join(Put(watching), Empty(starts)),
		Idle: Empty(watching), Count: Join(Read(watching), Put(starts)), Twice: starts.AtLeast(2),
	}
	f.Step("watch", Take(offered), Clear(way), m.Watch)
	f.Step("decline", Take(offered))
	f.Step("stop-watching", Take(watching))
	f.Step("forget-start", Take(starts), m.Idle)
	return m
}

// A Meeting remembers that two tokens have been at a merge at once, after a firing of a split.
type Meeting struct {
	// Offer and Idle are as for a [Monitor], but the split has no Idle.
	Offer, Idle Arcs
	Met         petri.Predicate
}

// NewMeeting draws a meeting on any of the pairs of places.
func NewMeeting(f Frame, pairs [][2]*Place) Meeting {
	offered, met := f.Status("offered", AtMost(1)), f.Status("met", AtMost(1))
	for _, pair := range pairs {
		f.Step("meet", Take(offered), Read(pair[:]...), Put(met))
	}
	f.Step("decline", Take(offered))
	f.Step("stop-watching", Take(met))
	return Meeting{Offer: Put(offered), Idle: Empty(met), Met: Marked(met)}
}

// Watched returns the alternatives that a start of an activity has under its monitors. It
// counts for one at a time, which loses nothing, since each can watch alone.
func Watched(monitors []*Monitor) []Arcs {
	alternatives := []Arcs{{}}
	for _, m := range monitors {
		alternatives = append(alternatives, m.Count)
		alternatives[0] = Join(alternatives[0], m.Idle)
	}
	return alternatives
}
