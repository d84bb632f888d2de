package pnml

import (
	"cmp"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/petri"
)

func (r *reader) arc(e *etree.Element) {
	source, target := r.resolve(e, "source"), r.resolve(e, "target")
	if source == nil || target == nil || source.kind == refinedNode || target.kind == refinedNode {
		return
	}
	if source.kind == target.kind {
		r.fail(e, "the arc joins two %ss", source.source.Tag)
		return
	}
	outgoing := source.kind == transitionNode
	if outgoing {
		source, target = target, source
	}
	p, t, weight := petri.Place(source.index), petri.Transition(target.index), r.weight(e)
	switch kind := arcKind(e); kind {
	case "normal", "regular", "timed":
		if outgoing {
			r.net.Produce(t, p, weight)
		} else {
			r.net.Consume(t, p, weight)
		}
	case "read", "test":
		r.net.Read(t, p, weight)
	case "inhibitor", "inhibition", "tapninhibitor":
		if weight == 0 {
			r.fail(e, "an inhibitor arc needs a weight of at least 1")
			return
		}
		r.net.Inhibit(t, p, weight)
	default:
		r.refuse(e, "a net with "+kind+" arcs", "this is one")
	}
}

func arcKind(e *etree.Element) string {
	if e.Tag == "inhibitorArc" {
		return "inhibitor"
	}
	standard, _ := label(e, "type")
	prom, _ := label(e, "arctype")
	return strings.ToLower(cmp.Or(standard, prom, "normal"))
}

// weight allows for TAPAAL, whose inscription on an input arc is a time interval.
func (r *reader) weight(e *etree.Element) int {
	if _, ok := label(e, "weight"); ok || interval(e) != "" {
		return r.count(e, "weight", 1)
	}
	return r.count(e, "inscription", 1)
}

func interval(e *etree.Element) string {
	if text, _ := label(e, "inscription"); strings.IndexAny(text, "[(") == 0 {
		return strings.ReplaceAll(text, " ", "")
	}
	return ""
}

// withCapacities disables each transition where it would overfill a place.
// Inhibitor arcs do that without adding places that properties would see.
func withCapacities(n *petri.Net, capacities []petri.Arc) *petri.Net {
	if len(capacities) == 0 {
		return n
	}
	capacity := make([]int, n.NumPlaces())
	for _, c := range capacities {
		capacity[c.Place] = c.Weight
	}
	b := n.Edit()
	for t := range petri.Transition(n.NumTransitions()) {
		for _, a := range n.Effect(t) {
			switch room := capacity[a.Place] - a.Weight; {
			case capacity[a.Place] == 0 || a.Weight < 0:
			case room >= 0:
				b.Inhibit(t, a.Place, room+1)
			default: // no marking has room, so make t's conditions contradict each other
				b.Inhibit(t, a.Place, 1)
				b.Read(t, a.Place, 1)
			}
		}
	}
	return b.Build()
}
