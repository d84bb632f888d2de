package symbolic

import (
	"math"
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/petri"
)

// layers lists the nodes of a set by level. A question about low levels can start there.
type layers [][]set

func (f *forest) layersOf(s set) layers {
	l := make(layers, len(f.levels)+1)
	if s != empty {
		l[len(f.levels)] = []set{s}
	}
	for level := len(f.levels); level > 0; level-- {
		l[level-1] = f.children(l[level], anyTokens)
	}
	return l
}

var anyTokens = action{below: math.MaxInt32}

// children returns the nodes that the edges of some lead to, as far as an action allows them.
func (f *forest) children(parents []set, a action) (children []set) {
	for _, parent := range parents {
		for _, e := range f.edgesOf(parent) {
			if a.allows(e.tokens) {
				children = append(children, e.child)
			}
		}
	}
	f.spend(len(children) / 4)
	slices.Sort(children)
	return slices.Clone(slices.Compact(children))
}

// meets reports whether p holds in some marking.
func (f *forest) meets(l layers, p *packed.Predicate) bool {
	if p.Operator == packed.Any {
		return slices.ContainsFunc(p.Operands, func(option packed.Predicate) bool { return f.meets(l, &option) })
	}
	var top int32
	p.Terms(func(term petri.Arc) { top = max(top, f.locations[term.Place].level) })
	return slices.ContainsFunc(l[top], func(s set) bool { return f.spend(1) && f.where(s, p) != empty })
}

// A guard is what a transition still needs, from the highest level down.
type guard struct {
	transition petri.Transition
	needs      []action
}

// firing reports for each group whether some marking enables one of its transitions.
// Guards that begin alike, as those do that read the status of one scope, share the way down.
func (f *forest) firing(l layers, n *petri.Net, groups [][]petri.Transition) (fires []bool) {
	var guards []guard
	for _, t := range slices.Concat(groups...) {
		guards = append(guards, guard{t, f.needsOf(n, t)})
	}
	slices.SortFunc(guards, func(a, b guard) int { return slices.CompareFunc(a.needs, b.needs, action.compare) })
	enabled := make([]bool, n.NumTransitions())
	var visit func(nodes []set, guards []guard, met int)
	visit = func(nodes []set, guards []guard, met int) {
		for len(guards) > 0 && len(nodes) > 0 && f.err == nil {
			if len(guards[0].needs) == met {
				enabled[guards[0].transition], guards = true, guards[1:]
				continue
			}
			need, alike := guards[0].needs[met], 1
			for alike < len(guards) && guards[alike].needs[met] == need {
				alike++
			}
			for f.nodes[nodes[0]].level > need.level {
				nodes = f.children(nodes, anyTokens)
			}
			visit(f.children(nodes, need), guards[:alike], met+1)
			guards = guards[alike:]
		}
	}
	visit(l[len(f.levels)], guards, 0)
	for _, group := range groups {
		fires = append(fires, slices.ContainsFunc(group, func(t petri.Transition) bool { return enabled[t] }))
	}
	return fires
}

// maximum returns the greatest value of a sum.
func (f *forest) maximum(l layers, sum []petri.Arc) int {
	byLevel, greatest := make([]term, len(l)), map[set]int{}
	terms, constant := f.termsOf(sum)
	for _, t := range terms {
		byLevel[t.level] = t
	}
	for level := 1; level < len(l) && f.spend(len(l[level])); level++ {
		below := greatest
		greatest = make(map[set]int, len(l[level]))
		for _, s := range l[level] {
			best := math.MinInt
			for _, e := range f.edgesOf(s) {
				best = max(best, int(byLevel[level].at(e.tokens))+below[e.child])
			}
			greatest[s] = best
		}
	}
	return greatest[l[len(l)-1][0]] + int(constant)
}
