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
	switch kind := r.arcKind(e); kind {
	case "normal", "regular", "timed":
		if outgoing {
			r.net.Produce(t, p, weight)
		} else {
			r.net.Consume(t, p, weight)
			r.consumed[link{t, p}] += weight
		}
	case "read", "test":
		r.tested[link{t, p}] = max(r.tested[link{t, p}], weight)
	case "inhibitor", "inhibition", "tapninhibitor":
		if weight == 0 || outgoing {
			r.fail(e, "an inhibitor arc leads from a place to a transition, with a weight of at least 1")
			return
		}
		r.net.Inhibit(t, p, weight)
	default:
		r.refuse(e, "a net with "+kind+" arcs", "this is one")
	}
}

// A link is the pair of nodes that an arc joins.
type link struct {
	transition petri.Transition
	place      petri.Place
}

// addReadArcs comes last, because the tokens that a transition takes also satisfy its tests.
func (r *reader) addReadArcs() {
	for l, weight := range r.tested {
		r.net.Read(l.transition, l.place, max(0, weight-r.consumed[l]))
	}
}

func (r *reader) arcKind(e *etree.Element) string {
	if e.Tag == "inhibitorArc" {
		return "inhibitor"
	}
	standard, prom := strings.ToLower(r.value(e, "type")), strings.ToLower(r.value(e, "arctype"))
	if standard != "" && prom != "" && standard != prom {
		r.fail(e, "the arc has two types, %.40q and %.40q", standard, prom)
	}
	return cmp.Or(standard, prom, "normal")
}

// weight allows for TAPAAL, whose inscription beside a weight is a time interval, or 1.
func (r *reader) weight(e *etree.Element) int {
	inscribed := 1
	if r.interval(e) == "" {
		inscribed = r.count(e, "inscription", 1)
	}
	weight := r.count(e, "weight", inscribed)
	if inscribed != 1 && inscribed != weight {
		r.fail(e, "the arc has the inscription %d, but the weight %d", inscribed, weight)
	}
	return weight
}

func (r *reader) interval(e *etree.Element) string {
	if text := r.value(e, "inscription"); strings.IndexAny(text, "[(") == 0 {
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
