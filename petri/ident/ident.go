// Package ident gives the nodes of a net identifiers that are legal in every
// export format: they match [a-z_][A-Za-z0-9_.]*, so they are XML names and are
// neither a number nor a keyword in LoLA's nets and formulas.
package ident

import (
	"strconv"
	"strings"

	"github.com/petrel/petrel/petri"
)

// A Table holds one identifier for each node. No two are equal.
type Table struct {
	Places, Transitions []string

	taken map[string]int // to the last suffix tried
}

// For returns the identifiers of n's nodes. A name that is legal already is kept.
func For(n *petri.Net) *Table {
	names := make([]string, 0, n.NumPlaces()+n.NumTransitions())
	for p := range petri.Place(n.NumPlaces()) {
		names = append(names, n.PlaceName(p))
	}
	for t := range petri.Transition(n.NumTransitions()) {
		names = append(names, n.TransitionName(t))
	}
	table := &Table{
		Places:      names[:n.NumPlaces()],
		Transitions: names[n.NumPlaces():],
		taken:       map[string]int{"oo": 1}, // omega in LoLA's formulas
	}
	var changed []int
	for i, name := range names {
		if legal(name) == name && table.taken[name] == 0 {
			table.taken[name] = 1
		} else {
			changed = append(changed, i)
		}
	}
	for _, i := range changed {
		names[i] = table.Fresh(names[i])
	}
	return table
}

// Fresh returns an identifier like name that the table has not given out yet.
func (t *Table) Fresh(name string) string {
	base := legal(name)
	id := base
	for t.taken[id] > 0 {
		t.taken[base]++
		id = base + "_" + strconv.Itoa(t.taken[base])
	}
	t.taken[id] = 1
	return id
}

func legal(name string) string {
	id := strings.Map(func(r rune) rune {
		switch {
		case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z', '0' <= r && r <= '9':
			return r
		case r == '.' || r == '/':
			return '.'
		}
		return '_'
	}, name)
	if id == "" || id[0] != '_' && id[0] < 'a' {
		return "_" + id
	}
	return id
}
