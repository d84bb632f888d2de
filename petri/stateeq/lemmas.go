package stateeq

import (
	"maps"
	"slices"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/invariant"
	"github.com/petrel/petrel/petri/linear"
	"github.com/petrel/petrel/petri/simplex"
)

// emptiedTrap looks for a trap that is marked initially and empty in the
// solution. Whatever takes from a trap puts a token back, so it stays marked
// (Esparza and Melzer, 2000). The result says so, or is nil.
func (s *Solver) emptiedTrap() []formula {
	inTrap := make([]bool, s.net.NumPlaces())
	for p := range petri.Place(len(inTrap)) {
		inTrap[p] = s.tableau.Value(s.placeVar(p)) == simplex.Value{Floor: int64(-s.initial[p])}
	}
	invariant.ShrinkToTrap(s.net, inTrap)
	for p, tokens := range s.initial {
		if inTrap[p] && tokens > 0 {
			return []formula{only(s.inequality(linear.AtLeast(s.subtrap(petri.Place(p), inTrap), 1)))}
		}
	}
	return nil
}

// appendMembers appends the places of the arcs that are in the set.
func appendMembers(places []petri.Place, arcs []petri.Arc, set []bool) []petri.Place {
	for _, a := range arcs {
		if set[a.Place] {
			places = append(places, a.Place)
		}
	}
	return places
}

// subtrap returns the sum of a small trap around p, inside a larger one.
func (s *Solver) subtrap(p petri.Place, within []bool) []petri.Arc {
	return unitSum(grow(p, s.net.Decreasers, func(t petri.Transition) []petri.Place {
		return appendMembers(nil, s.net.Post(t), within)
	}))
}

// grow returns a set of places around first that includes, for each neighbour
// of a member, one of its candidates if it has any.
func grow(first petri.Place, neighbours func(petri.Place) []petri.Transition,
	candidates func(petri.Transition) []petri.Place) map[petri.Place]bool {
	set := map[petri.Place]bool{first: true}
	for todo := []petri.Place{first}; len(todo) > 0; todo = todo[1:] {
		for _, t := range neighbours(todo[0]) {
			places := candidates(t)
			if len(places) > 0 && !slices.ContainsFunc(places, func(p petri.Place) bool { return set[p] }) {
				set[places[0]], todo = true, append(todo, places[0])
			}
		}
	}
	return set
}

func unitSum[Node ~int32](set map[Node]bool) []petri.Arc {
	var sum []petri.Arc
	for _, node := range slices.Sorted(maps.Keys(set)) {
		sum = append(sum, petri.Arc{Place: petri.Place(node), Weight: 1})
	}
	return sum
}

// unfedSiphon looks for initially empty places that the counted transitions
// need, but only fill from within, as read arcs and cycles let them do in the
// equation. The result says that either nothing needs these places or
// something fills them from outside, or is nil.
func (s *Solver) unfedSiphon(counts []int) []formula {
	empty := invariant.NeverMarked(s.net, func(t petri.Transition) bool { return counts[t] > 0 })
	lacking := func(t petri.Transition) []petri.Place {
		if counts[t] == 0 {
			return nil
		}
		return appendMembers(nil, s.net.Pre(t), empty)
	}
	for t := range petri.Transition(len(counts)) {
		if places := lacking(t); len(places) > 0 {
			return s.siphonLemma(grow(places[0], s.net.Increasers, lacking))
		}
	}
	return nil
}

func (s *Solver) siphonLemma(places map[petri.Place]bool) []formula {
	users, feeders := map[petri.Transition]bool{}, map[petri.Transition]bool{}
	for p := range places {
		for _, t := range s.net.Postset(p) {
			users[t] = true
		}
	}
	for p := range places {
		for _, t := range s.net.Increasers(p) {
			if !users[t] {
				feeders[t] = true
			}
		}
	}
	lemma := []formula{only(bound{s.sum(unitSum(users), 0), 0, true})}
	if len(feeders) > 0 {
		lemma = append(lemma, only(bound{s.sum(unitSum(feeders), 0), 1, false}))
	}
	return lemma
}
