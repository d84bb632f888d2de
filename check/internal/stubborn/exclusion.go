package stubborn

import (
	"cmp"
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/petri"
)

// Two transitions that are never enabled together do not conflict.
// An enabled member of a set stays enabled while only others fire, so no transition
// that excludes it is among those. Above all, this parts the steps of a region from the
// many that tidy it once it has been stopped.
//
// A switch is a pair of places that share one token in every reachable marking. The
// sides of a transition have a bit for each switch of which it needs the first place, and
// one for each of which it needs the second.
type sides [2]uint64

func (s sides) excludes(other sides) bool { return s[0]&other[1]|s[1]&other[0] != 0 }

const (
	maxSwitches = 64
	// maxSifted is the size of a role beyond which it is not searched for excluded members.
	maxSifted = 256
	// maxListed is how many of its members a transition may bring in directly instead.
	maxListed = 8
)

// findSides returns those of each transition, for the switches that part the most pairs.
func findSides(n *packed.Net) []sides {
	var switches [][2]petri.Place
	initial := n.Initial()
	for p := range petri.Place(n.NumPlaces()) {
		if initial[p] != 1 || len(n.Decreasers(p)) == 0 {
			continue
		}
		effect := n.Effect(n.Decreasers(p)[0])
		for _, a := range effect[:min(len(effect), maxSifted)] {
			if initial[a.Place] == 0 && opposite(n, p, a.Place) {
				switches = append(switches, [2]petri.Place{p, a.Place})
				break
			}
		}
	}
	parted := func(s [2]petri.Place) int64 { return int64(len(n.Postset(s[0]))) * int64(len(n.Postset(s[1]))) }
	slices.SortStableFunc(switches, func(a, b [2]petri.Place) int { return cmp.Compare(parted(b), parted(a)) })
	all := make([]sides, n.NumTransitions())
	for bit, places := range switches[:min(len(switches), maxSwitches)] {
		for side, p := range places {
			for _, t := range n.Postset(p) {
				all[t][side] |= 1 << bit
			}
		}
	}
	return all
}

// opposite reports whether q gains just what p loses, and the other way round.
func opposite(n *packed.Net, p, q petri.Place) bool {
	cancel := func(t, u petri.Transition) bool { return t == u && n.EffectOn(t, p)+n.EffectOn(t, q) == 0 }
	return slices.EqualFunc(n.Decreasers(p), n.Increasers(q), cancel) && slices.EqualFunc(n.Increasers(p), n.Decreasers(q), cancel)
}

// sift appends to edges the members that t does not exclude. It fails
// if that spares none of them or leaves too many.
func sift(edges []node, all []sides, t petri.Transition, members []petri.Transition) (_ []node, ok bool) {
	if all[t] == (sides{}) || len(members) > maxSifted {
		return edges, false
	}
	longer := edges
	for _, u := range members {
		if all[t].excludes(all[u]) {
			ok = true
		} else if u != t {
			if longer = append(longer, u); len(longer) > len(edges)+maxListed {
				return longer[:len(edges)], false
			}
		}
	}
	if !ok {
		return longer[:len(edges)], false
	}
	return longer, true
}
