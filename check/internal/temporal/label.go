package temporal

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/ltl/logic"
)

// A wholeGraph is a complete graph that can also be walked backwards.
type wholeGraph struct {
	*graph
	// sources[into[s]:into[s+1]] are the states with an edge to s.
	into    []uint32
	sources []state
}

// exploreWhole returns the reachability graph, or nil if it has more than
// maxEdges edges or with an error.
func exploreWhole(g *graph, maxEdges int64) (*wholeGraph, error) {
	if !g.explore(maxEdges) {
		return nil, g.err
	}
	if err := g.meter.Charge(4 * int64(g.size()+len(g.edges))); err != nil {
		return nil, err
	}
	w := &wholeGraph{g, make([]uint32, g.size()+1), make([]state, len(g.edges))}
	for _, e := range g.edges {
		w.into[e.to]++
	}
	for s := range g.size() {
		w.into[s+1] += w.into[s]
	}
	for s, edges := range g.spans {
		for _, e := range g.edgesIn(edges) {
			w.into[e.to]--
			w.sources[w.into[e.to]] = state(s)
		}
	}
	return w, nil
}

// A labelling holds, for each part of a CTL formula, the states that satisfy it
// (Clarke, Emerson and Sistla, "Automatic verification of finite-state
// concurrent systems using temporal logic specifications").
//
// Every finite run can be continued fairly, so fairness only matters to EG.
type labelling struct {
	*wholeGraph
	meter *budget.Meter
	fair  *fairness
	sets  map[*logic.Formula]*bitset.BitSet
	err   error
}

func (w *wholeGraph) label(f *logic.Formula, fair *fairness, meter *budget.Meter) (*labelling, error) {
	l := &labelling{wholeGraph: w, meter: meter, fair: fair, sets: map[*logic.Formula]*bitset.BitSet{}}
	parts := f.Subformulas()
	var predicates []*logic.Formula
	for _, part := range parts {
		if found, _ := part.Split((*logic.Formula).IsPredicate); !part.IsPredicate() {
			predicates = append(predicates, found...)
		}
	}
	parts = slices.DeleteFunc(parts, (*logic.Formula).IsPredicate)
	if err := meter.Charge(int64(w.size()) * int64(8+(len(parts)+len(predicates))/4)); err != nil {
		return nil, err
	}
	for i, set := range w.where(predicates) {
		l.sets[predicates[i]] = set
	}
	for _, part := range parts {
		if err := meter.Poll(int64(w.size())); err != nil {
			return nil, err
		}
		l.of(part)
	}
	return l, l.err
}

func (l *labelling) of(f *logic.Formula) *bitset.BitSet {
	if l.sets[f] == nil {
		l.sets[f] = l.compute(f)
	}
	return l.sets[f]
}

func (l *labelling) compute(f *logic.Formula) *bitset.BitSet {
	switch {
	case l.sets[f.Not()] != nil, f.Quantifier == logic.All, f.Op == logic.Or:
		return l.of(f.Not()).Complement()
	case f.Op == logic.And:
		set := l.of(f.Operands[0]).Clone()
		for _, operand := range f.Operands[1:] {
			set.InPlaceIntersection(l.of(operand))
		}
		return set
	case f.Op == logic.Next:
		set := bitset.New(uint(l.size()))
		for s := range l.of(f.Last()).EachSet() {
			for _, source := range l.predecessors(state(s)) {
				set.Set(uint(source))
			}
		}
		return set
	case f.Op == logic.Until:
		return l.until(l.of(f.Operands[0]), l.of(f.Last()), nil)
	case l.fair != nil:
		a, b := l.of(f.Operands[0]), l.of(f.Last())
		return l.until(b, a.Intersection(b).Union(l.onFairCycles(b)), nil)
	}
	degrees := make([]uint32, l.size())
	for s, edges := range l.spans {
		degrees[s] = edges.count
	}
	return l.until(l.of(f.Operands[0].Not()), l.of(f.Last().Not()), degrees).Complement()
}

func (w *wholeGraph) predecessors(s state) []state { return w.sources[w.into[s]:w.into[s+1]] }

// until returns the states that satisfy E(a U b), or A(a U b) if it is given the
// number of edges of each state to count down.
func (l *labelling) until(a, b *bitset.BitSet, pending []uint32) *bitset.BitSet {
	set := b.Clone()
	work := members(b)
	for len(work) > 0 {
		s := work[len(work)-1]
		work = work[:len(work)-1]
		for _, source := range l.predecessors(s) {
			if set.Test(uint(source)) || !a.Test(uint(source)) {
				continue
			}
			if pending != nil {
				if pending[source]--; pending[source] > 0 {
					continue
				}
			}
			set.Set(uint(source))
			work = append(work, source)
		}
	}
	return set
}

func members(set *bitset.BitSet) []state {
	states := make([]state, 0, set.Count())
	for s := range set.EachSet() {
		states = append(states, state(s))
	}
	return states
}

// adjacent is the adjacency of the edges that searches have followed.
func (g *graph) adjacent(s state, list []arc) []arc {
	for _, e := range g.edgesIn(g.spans[s]) {
		if e.to != unexplored {
			list = append(list, arc{to: e.to, transition: e.transition})
		}
	}
	return list
}

// onFairCycles returns the states on fair cycles that stay within a set.
func (l *labelling) onFairCycles(within *bitset.BitSet) *bitset.BitSet {
	set := bitset.New(uint(l.size()))
	sub, err := newSubgraph(l.graph, l.meter, members(within), l.adjacent, func(s state) state { return s })
	if err == nil {
		defer sub.free()
		for core := range sub.cores(0, l.fair) {
			for _, s := range core.members {
				set.Set(uint(s))
			}
		}
		err = sub.err
	}
	if err != nil {
		l.err = err
	}
	return set
}

// value implements [valuation].
func (l *labelling) value(f *logic.Formula, s state) ask.Verdict {
	return ask.VerdictOf(l.of(f).Test(uint(s)))
}
