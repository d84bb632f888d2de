// Package progress computes progress measures for the sweep-line method.
package progress

import (
	"slices"

	"github.com/petrel/petrel/internal/scc"
	"github.com/petrel/petrel/petri"
)

// maxWeight limits the weights of places and arcs, so that no sum overflows.
const maxWeight = 1 << 24

// Offsets returns by how much each transition changes a weighted sum of the
// tokens. Any weights would make a sound measure (Schmidt, "Automated generation
// of a progress measure for the sweep-line method"). These are chosen in the
// order of the flow, each just large enough for the transitions into its place
// to make progress. So in a net without cycles every transition with an output
// does. Short loops make no progress, and so stay within one layer. Negative
// offsets, which make regress edges, are left to close the long ones.
func Offsets(n *petri.Net) []int64 { return weigh(n, wantedSteps(n)) }

// Steep is like [Offsets], but makes progress within short loops too.
func Steep(n *petri.Net) []int64 { return weigh(n, slices.Repeat([]int64{1}, n.NumTransitions())) }

// weigh tries to give each transition at least its step as an offset.
func weigh(n *petri.Net, steps []int64) []int64 {
	offsets := make([]int64, n.NumTransitions())
	open := make([]int, n.NumTransitions()) // places of the effect that have no weight yet
	for t := range petri.Transition(n.NumTransitions()) {
		open[t] = len(n.Effect(t))
		if slices.ContainsFunc(n.Effect(t), func(a petri.Arc) bool { return max(a.Weight, -a.Weight) > maxWeight }) {
			return offsets
		}
	}
	for _, p := range FlowOrder(n) {
		var weight int64
		for _, t := range n.Increasers(p) {
			if gain := int64(n.EffectOn(t, p)); open[t] == 1 {
				weight = max(weight, min((steps[t]-offsets[t]+gain-1)/gain, maxWeight))
			}
		}
		for _, t := range slices.Concat(n.Increasers(p), n.Decreasers(p)) {
			offsets[t] += weight * int64(n.EffectOn(t, p))
			open[t]--
		}
	}
	return offsets
}

// shortLoop is the number of nodes up to which exploring a loop as one layer is
// cheaper than sweeping again from its start.
const shortLoop = 64

// wantedSteps returns 0 for the transitions on short loops and 1 for the others.
// Marked places do not close a loop: mostly they are resources that are put back.
func wantedSteps(n *petri.Net) []int64 {
	places, initial := n.NumPlaces(), n.Initial()
	next := make([][]int, places+n.NumTransitions())
	for t := range n.NumTransitions() {
		for _, a := range n.Effect(petri.Transition(t)) {
			if p := int(a.Place); a.Weight < 0 {
				next[p] = append(next[p], places+t)
			} else if initial[p] == 0 {
				next[places+t] = append(next[places+t], p)
			}
		}
	}
	steps := slices.Repeat([]int64{1}, n.NumTransitions())
	for component := range scc.Components(len(next), func(node int) []int { return next[node] }, func(node int) int { return node }) {
		for _, node := range component {
			if node >= places && 1 < len(component) && len(component) <= shortLoop {
				steps[node-places] = 0
			}
		}
	}
	return steps
}

// FlowOrder returns the marked places, and then in reverse postorder those that
// tokens can flow to from them.
func FlowOrder(n *petri.Net) []petri.Place {
	// Nodes are the places and then the transitions. The complement of a node on
	// the stack stands for leaving it.
	places := n.NumPlaces()
	seen := make([]bool, places+n.NumTransitions())
	var marked, finished []petri.Place
	var stack []int
	for p, tokens := range n.Initial() {
		if tokens > 0 {
			seen[p], marked = true, append(marked, petri.Place(p))
		}
	}
	follow := func(p petri.Place) {
		for _, t := range n.Postset(p) {
			stack = append(stack, places+int(t))
		}
	}
	for _, p := range marked {
		follow(p)
	}
	for len(stack) > 0 {
		node := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		switch {
		case node < 0:
			finished = append(finished, petri.Place(^node))
		case seen[node]:
		case node < places:
			seen[node], stack = true, append(stack, ^node)
			follow(petri.Place(node))
		default:
			seen[node] = true
			for _, a := range n.Effect(petri.Transition(node - places)) {
				if a.Weight > 0 {
					stack = append(stack, int(a.Place))
				}
			}
		}
	}
	slices.Reverse(finished)
	return append(marked, finished...)
}
