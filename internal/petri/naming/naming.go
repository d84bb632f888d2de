// Package naming keeps the names of the nodes of a net. They are worked out
// when the first is asked for, which a check that finds nothing never does.
package naming

import (
	"slices"
	"strconv"
	"sync"
)

// A Source returns new lists of names, which may repeat.
type Source interface {
	Names() (places, transitions []string)
}

// Lists is a source of names that are known already.
type Lists struct{ Places, Transitions []string }

// Names implements [Source].
func (l Lists) Names() (places, transitions []string) {
	return slices.Clone(l.Places), slices.Clone(l.Transitions)
}

// A Slot is embedded in petri.Builder. It lets this module replace the
// builder's names by a [Source], without that becoming part of the public API.
type Slot struct{ source Source }

func (s *Slot) slot() *Slot { return s }

// Defer makes a builder take the names of all its nodes from source.
func Defer(builder interface{ slot() *Slot }, source Source) { builder.slot().source = source }

// A Table gives each node a name that no other of its kind has. It is safe for concurrent use.
type Table struct {
	once                sync.Once
	source              Source
	places, transitions []string
}

// NewTable returns the names from the slot or, if that is empty, the given ones.
func NewTable(s Slot, given Lists) *Table {
	if s.source == nil {
		return &Table{source: given}
	}
	return &Table{source: s.source}
}

// Place returns the name of a place.
func (t *Table) Place(i int) string {
	t.once.Do(t.fill)
	return t.places[i]
}

// Transition returns the name of a transition.
func (t *Table) Transition(i int) string {
	t.once.Do(t.fill)
	return t.transitions[i]
}

func (t *Table) fill() {
	t.places, t.transitions = t.source.Names()
	t.source = nil
	distinguish(t.places)
	distinguish(t.transitions)
}

// distinguish makes names unique. The first bearer of a name keeps it.
func distinguish(names []string) {
	bearers := make(map[string]int, len(names))
	var repeated []int
	for i, name := range names {
		if bearers[name] = 1; len(bearers)+len(repeated) == i {
			repeated = append(repeated, i)
		}
	}
	for _, i := range repeated {
		for base := names[i]; bearers[names[i]] > 0; {
			bearers[base]++
			names[i] = base + "_" + strconv.Itoa(bearers[base])
		}
		bearers[names[i]] = 1
	}
}
