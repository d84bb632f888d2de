package symbolic

import "slices"

// A growth is a node during its saturation.
type growth struct {
	edges []edge
	// pending lists the tokens whose child has grown since transitions last fired from it.
	pending []int32
}

// closure returns what r reaches from the markings of s that are within a constraint,
// without leaving it.
//
// It is saturation (Ciardo, Lüttgen and Siminiceanu, 2001): the levels below are closed
// before a transition fires, so the diagrams on the way are about as small as the result.
// A transition that only reads a place counts as one of the levels below (Molnár and Majzik,
// "Saturation enhanced with conditional locality", 2019). That is what keeps the steps of a
// scope local although they all read its status.
func (f *forest) closure(s set, r relation, within set) set {
	if s == empty || r <= identity || within == empty {
		return f.intersect(s, within)
	} else if f.nodes[s].closed == r && within == everything {
		return s
	}
	level, k := f.nodes[s].level, keyOf(opSaturate, int32(r), s, within)
	var result set
	if f.rules[r].level < level {
		result = f.edgewise(k, s, func(e edge) set { return f.closure(e.child, r, f.child(within, e.tokens)) })
	} else if found, known := f.get(k); known {
		return found
	} else {
		result = f.put(k, f.saturate(s, r, within))
	}
	if within == everything && f.err == nil {
		f.nodes[result].closed = r
	}
	return result
}

// saturate is closure for a relation that acts at the level of s.
func (f *forest) saturate(s set, r relation, within set) set {
	level := f.nodes[s].level
	g := &f.growing[level]
	g.edges, g.pending = g.edges[:0], g.pending[:0]
	add := func(tokens int32, fresh, allowed set) {
		i, found := find(g.edges, tokens)
		if found && allowed == everything {
			// By themselves the new markings would spread, by many thin sets, over what is there already.
			fresh = f.union(g.edges[i].child, fresh)
		}
		if fresh = f.closure(fresh, f.local(r, level, tokens), allowed); fresh == empty {
			return
		}
		if !found {
			g.edges = slices.Insert(g.edges, i, edge{tokens, fresh})
			f.spend(1 + (len(g.edges)-i)/128)
		} else if fresh = f.union(g.edges[i].child, fresh); fresh != g.edges[i].child {
			g.edges[i].child = fresh
		} else {
			return
		}
		if tokens > f.mostTokens {
			f.fail(errTooLarge)
		} else if !slices.Contains(g.pending, tokens) {
			g.pending = append(g.pending, tokens)
		}
	}
	for _, e := range f.edgesOf(s) {
		add(e.tokens, e.child, f.child(within, e.tokens))
	}
	for len(g.pending) > 0 && f.spend(len(g.pending)/64) {
		from := g.pending[len(g.pending)-1]
		g.pending = g.pending[:len(g.pending)-1]
		for a := f.rules[r]; a.level == level; a = f.rules[a.others] {
			if a.change == 0 || !a.allows(from) {
				continue
			}
			if allowed := f.child(within, from+a.change); allowed != empty {
				i, _ := find(g.edges, from)
				add(from+a.change, f.image(g.edges[i].child, a.next), allowed)
			}
		}
	}
	return f.make(level, g.edges)
}

// local returns what r can do below a level while its place keeps so many tokens.
func (f *forest) local(r relation, level, tokens int32) relation {
	below := f.passing(r, level)
	for a := f.rules[r]; a.level == level; a = f.rules[a.others] {
		if a.change == 0 && a.allows(tokens) {
			below = f.either(below, a.next)
		}
	}
	return below
}
