package bpmn

import (
	"slices"

	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
)

// A Group is a set of places that may grow until the net is built.
type Group struct{ Places []*Place }

// A Tag collects the steps whose arcs carry it.
type Tag struct {
	// Inscription, if set, goes to those that have none of their own.
	Inscription petri.Inscription
	transitions []*patterns.Transition
}

// Arcs are a part of a step. A place that is listed twice has weight two.
type Arcs struct {
	Take, Put, Read []*Place
	// Empty and Clear name places that must hold nothing but what the step takes.
	Empty []*Place
	Clear []*Group
	Tags  []*Tag
}

// Take returns arcs that take a token from each place.
func Take(places ...*Place) Arcs { return Arcs{Take: places} }

// Put returns arcs that put a token on each place.
func Put(places ...*Place) Arcs { return Arcs{Put: places} }

// Read returns arcs that need a token on each place.
func Read(places ...*Place) Arcs { return Arcs{Read: places} }

// Empty returns arcs that need each place empty.
func Empty(places ...*Place) Arcs { return Arcs{Empty: places} }

// Clear returns arcs that need all places of the groups empty.
func Clear(groups ...*Group) Arcs { return Arcs{Clear: groups} }

// Tagged returns arcs that only enter their step under the tags.
func Tagged(tags ...*Tag) Arcs { return Arcs{Tags: tags} }

// Join returns all the arcs together.
func Join(parts ...Arcs) Arcs {
	var all Arcs
	for _, part := range parts {
		all.Take, all.Put, all.Read = append(all.Take, part.Take...), append(all.Put, part.Put...), append(all.Read, part.Read...)
		all.Empty, all.Clear, all.Tags = append(all.Empty, part.Empty...), append(all.Clear, part.Clear...), append(all.Tags, part.Tags...)
	}
	return all
}

// disarming splits off from a the arcs that disarm boundary events. A pattern
// that reaches a only after some tidying fires these at once, so that no event
// occurs after the step that completes its activity.
func (a Arcs) disarming() (now, later Arcs) {
	later = a
	later.Take = slices.DeleteFunc(slices.Clone(a.Take), func(p *Place) bool {
		if p.arms {
			now.Take = append(now.Take, p)
		}
		return p.arms
	})
	return now, later
}

// Times returns n copies of a together.
func (a Arcs) Times(n int) Arcs { return Join(slices.Repeat([]Arcs{a}, n)...) }
