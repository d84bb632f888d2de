package stubborn

import (
	"slices"

	"github.com/petrel/petrel/petri"
)

// maxDeletionEdges is the size of the dependency graph up to which sets are
// minimised, since that takes time in proportion to it for every marking.
const maxDeletionEdges = 8192

// A deletion minimises stubborn sets by Valmari's deletion algorithm. It starts
// from all nodes, and takes out an enabled transition with all that then breaks
// a rule. Unlike a closure it never has to guess a scapegoat.
type deletion struct {
	// dependents lists the roles that a transition is a member of, and the
	// transitions that may bring in a role.
	dependents [][]node
	state      []status
	removed    []node
	// Of the sets offered, some were tried, and some of those shrunk.
	offered, tried, shrunk int
}

type status uint8

const (
	isRemoved status = 1 << iota
	isEnabled
	// isEssential marks an enabled transition that took all others out with it.
	isEssential
)

func newDeletion(s *Sets) *deletion {
	d := &deletion{dependents: make([][]node, len(s.order)), state: make([]status, len(s.order))}
	for n := range node(len(s.order)) {
		needs := slices.Clone(s.static(n))
		if n < s.firstGoal {
			for _, g := range s.net.Guards(n) {
				needs = append(needs, s.enablers(g))
			}
		}
		slices.Sort(needs)
		for _, needed := range slices.Compact(needs) {
			d.dependents[needed] = append(d.dependents[needed], n)
		}
	}
	return d
}

// One set in this many is tried whatever the record, and one of those tried
// must shrink for all to be.
const deletionOdds = 16

func (s *Sets) worthMinimising() bool {
	if len(s.goals) > 0 || s.visible != nil || s.ranks != nil || len(s.edges) > maxDeletionEdges {
		return false
	}
	if s.deletion == nil {
		s.deletion = newDeletion(s)
	}
	d := s.deletion
	d.offered++
	return d.tried <= deletionOdds*(d.shrunk+deletionOdds) || d.offered%deletionOdds == 0
}

// minimise returns a subset of the enabled transitions of a stubborn set that
// no other stubborn set has a proper subset of.
func (s *Sets) minimise(enabled, set []petri.Transition) []petri.Transition {
	d := s.deletion
	clear(d.state)
	d.removed = d.removed[:0]
	for _, t := range enabled {
		d.state[t] = isEnabled
	}
	left := len(enabled)
	for _, t := range enabled {
		if !slices.Contains(set, t) {
			left = s.delete(t, left)
		}
	}
	for _, t := range set {
		if left > 1 {
			left = s.delete(t, left)
		}
	}
	if d.tried++; left < len(set) {
		d.shrunk++
	}
	s.result = slices.DeleteFunc(append(s.result[:0], set...), func(t petri.Transition) bool { return d.state[t]&isRemoved != 0 })
	return s.result
}

// delete takes out t unless that would take out all of the enabled transitions
// that are left, and returns how many are left then.
func (s *Sets) delete(t petri.Transition, left int) int {
	d := s.deletion
	if d.state[t]&isRemoved != 0 {
		return left
	}
	start, remaining := len(d.removed), left-1
	d.state[t] |= isRemoved
	d.removed = append(d.removed, t)
	for i := start; i < len(d.removed) && remaining > 0; i++ {
		for _, n := range d.dependents[d.removed[i]] {
			if d.state[n]&isRemoved != 0 || n < s.firstGoal && !s.breaks(n, d.removed[i]) {
				continue
			}
			if d.state[n]&isEssential != 0 {
				remaining = 0
			} else if d.state[n]&isEnabled != 0 {
				remaining--
			}
			d.state[n] |= isRemoved
			d.removed = append(d.removed, n)
		}
	}
	if remaining > 0 {
		return remaining
	}
	for _, n := range d.removed[start:] {
		d.state[n] &^= isRemoved
	}
	d.removed = d.removed[:start]
	d.state[t] |= isEssential
	return left
}

// breaks reports whether t cannot stay now that a role is out.
func (s *Sets) breaks(t petri.Transition, role node) bool {
	if s.deletion.state[t]&isEnabled != 0 {
		return slices.Contains(s.static(t), role)
	}
	for _, g := range s.net.Guards(t) {
		if !g.Met(s.marking) && s.deletion.state[s.enablers(g)]&isRemoved == 0 {
			return false
		}
	}
	return true
}
