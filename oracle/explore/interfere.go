package explore

import (
	"slices"

	"github.com/petrel/petrel/petri"
)

// interferes reports whether the order of u and some chosen transition can matter.
func (r *reducer) interferes(u move) bool {
	for _, c := range r.chosen {
		if r.disturbs(c, u) || r.awake[u.transition] && r.disturbs(u, c) {
			return true
		}
	}
	return false
}

// disturbs reports whether a can disable b or change what b does.
func (r *reducer) disturbs(a, b move) bool {
	if a.instance == b.instance {
		for _, arc := range r.net.Effect(a.transition) {
			needs := r.net.Pre(b.transition)
			if arc.Weight > 0 {
				needs = r.net.Inhibitors(b.transition)
			}
			if weight(needs, arc.Place) > 0 {
				return true
			}
		}
	}
	return r.changesData(a, b)
}

// changesData reports whether a can change something that the inscription of b
// touches, by itself or through an instance that it creates.
func (r *reducer) changesData(a, b move) bool {
	actor, subject := &r.access[a.transition], &r.access[b.transition]
	if actor.Spawns && r.exposed[b.transition] {
		return true
	}
	for _, p := range subject.Watches {
		if weight(r.net.Effect(a.transition), p) != 0 {
			return true
		}
	}
	meet := func(x, y []Resource) bool {
		return slices.ContainsFunc(x, func(resource Resource) bool {
			return (resource < 0 || a.instance == b.instance) && slices.Contains(y, resource)
		})
	}
	return meet(actor.Writes, subject.Reads) || meet(actor.Writes, subject.Writes) || meet(actor.Writes, subject.Adds) ||
		meet(actor.Adds, subject.Reads) || meet(actor.Adds, subject.Writes)
}

// weight returns that of the arc with p, or 0. Arcs are sorted by place.
func weight(arcs []petri.Arc, p petri.Place) int {
	if k, found := slices.BinarySearchFunc(arcs, p, func(a petri.Arc, p petri.Place) int { return int(a.Place - p) }); found {
		return arcs[k].Weight
	}
	return 0
}
