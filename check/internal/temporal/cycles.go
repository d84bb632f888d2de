package temporal

import (
	"iter"
	"slices"
	"unsafe"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/internal/scc"
	"github.com/petrel/petrel/ltl/buchi"
	"github.com/petrel/petrel/petri"
)

// An arc is an edge of a product or of a subgraph.
type arc struct {
	to         node
	transition petri.Transition
	marks      buchi.Marks
}

// An adjacency appends the arcs that leave a node to a list.
type adjacency func(node, []arc) []arc

func transitions(path []arc) []petri.Transition {
	var fired []petri.Transition
	for _, a := range path {
		if a.transition != stutter {
			fired = append(fired, a.transition)
		}
	}
	return fired
}

// shortestPath returns the arcs from start to the nearest goal, and that goal or
// else [unexplored]. Nodes are numbered below size.
func shortestPath(size int, start node, arcs adjacency, goal func(node) bool) ([]arc, node) {
	parent := make([]node, size) // plus one
	parent[start] = start + 1
	var list []arc
	queue := []node{start}
	for ; len(queue) > 0 && !goal(queue[0]); queue = queue[1:] {
		list = arcs(queue[0], list[:0])
		for _, a := range list {
			if parent[a.to] == 0 {
				parent[a.to], queue = queue[0]+1, append(queue, a.to)
			}
		}
	}
	if len(queue) == 0 {
		return nil, unexplored
	}
	var path []arc
	for n := queue[0]; n != start; n = parent[n] - 1 {
		list = arcs(parent[n]-1, list[:0])
		path = append(path, list[slices.IndexFunc(list, func(a arc) bool { return a.to == n })])
	}
	slices.Reverse(path)
	return path, queue[0]
}

// A subgraph is a copy of some nodes with the arcs among them, numbered anew.
type subgraph struct {
	graph *graph
	meter *budget.Meter
	// members has the number that each node has outside, in ascending order.
	members []node
	states  []state
	arcs    [][]arc
	bytes   int64
	err     error
}

func newSubgraph(g *graph, meter *budget.Meter, members []node, arcs adjacency, stateOf func(node) state) (*subgraph, error) {
	sub := &subgraph{graph: g, meter: meter, members: members}
	var list []arc
	for i, n := range members {
		list = arcs(n, list[:0])
		inside := list[:0]
		for _, a := range list {
			if to := sub.index(a.to); to >= 0 {
				inside = append(inside, arc{node(to), a.transition, a.marks})
			}
		}
		const perNode = 96 // with what the search for components needs
		bytes := perNode + int64(len(inside))*int64(unsafe.Sizeof(arc{}))
		err := meter.Tick(int64(i))
		if err == nil {
			err = meter.Charge(bytes)
		}
		if err != nil {
			sub.free()
			return nil, err
		}
		sub.states, sub.arcs, sub.bytes = append(sub.states, stateOf(n)), append(sub.arcs, slices.Clone(inside)), sub.bytes+bytes
	}
	return sub, nil
}

func (sub *subgraph) free() { sub.meter.Refund(sub.bytes) }

// index returns the number that an outside node has in sub, or -1.
func (sub *subgraph) index(n node) int {
	if i, found := slices.BinarySearch(sub.members, n); found {
		return i
	}
	return -1
}

// part returns the subgraph of some of the nodes of sub, or nil with sub.err set.
func (sub *subgraph) part(nodes []node) *subgraph {
	slices.Sort(nodes)
	part, err := newSubgraph(sub.graph, sub.meter, nodes, sub.adjacent, func(n node) state { return sub.states[n] })
	if err != nil {
		sub.err = err
		return nil
	}
	for i, n := range nodes {
		part.members[i] = sub.members[n]
	}
	return part
}

func (sub *subgraph) adjacent(n node, list []arc) []arc { return append(list, sub.arcs[n]...) }

// enabled returns the edges of the unreduced net at a node, which under
// fairness must have been listed.
func (sub *subgraph) enabled(n node) []edge { return sub.graph.edgesIn(sub.graph.spans[sub.states[n]]) }

// cores yields the strongly connected parts of sub in which a cycle through all
// arcs has all the marks and is fair. Every cycle of that kind lies
// in one of them. If the budget runs out, sub.err is set.
//
// A part that enables a strongly fair transition and never fires it may still
// hold a fair cycle among its other nodes (Emerson and Lei, "Modalities for
// model checking").
func (sub *subgraph) cores(marks buchi.Marks, fair *fairness) iter.Seq[*subgraph] {
	return func(yield func(*subgraph) bool) { sub.refine(marks, fair, yield) }
}

func (sub *subgraph) refine(marks buchi.Marks, fair *fairness, yield func(*subgraph) bool) bool {
	for members := range scc.Components(len(sub.arcs), func(n int) []arc { return sub.arcs[n] }, func(a arc) int { return int(a.to) }) {
		if len(members) == 1 && !slices.ContainsFunc(sub.arcs[members[0]], func(a arc) bool { return int(a.to) == members[0] }) {
			continue
		}
		nodes := make([]node, len(members))
		for i, n := range members {
			nodes[i] = node(n)
		}
		if !sub.within(nodes, func(part *subgraph) bool { return part.refineComponent(marks, fair, yield) }) {
			return false
		}
	}
	return true
}

// within calls do on a part of sub, and reports whether to go on.
func (sub *subgraph) within(nodes []node, do func(*subgraph) bool) bool {
	part := sub.part(nodes)
	if part == nil {
		return false
	}
	defer part.free()
	proceed := do(part)
	sub.err = part.err
	return proceed
}

func (sub *subgraph) refineComponent(marks buchi.Marks, fair *fairness, yield func(*subgraph) bool) bool {
	t := newTally(sub, fair)
	for n, arcs := range sub.arcs {
		t.visit(node(n))
		t.take(arcs...)
	}
	if t.marks != marks {
		return true
	}
	if broken := t.broken(); broken != nil {
		// No cycle here has a response, so a fair one has no request.
		for n, arcs := range sub.arcs {
			sub.arcs[n] = slices.DeleteFunc(arcs, func(a arc) bool { return broken.Always || slices.Contains(broken.Requests, a.transition) })
		}
		return sub.refine(marks, fair, yield)
	}
	if _, owed := t.owed(); !owed {
		return yield(sub)
	}
	var kept []node
	for n := range node(len(sub.arcs)) {
		if !slices.ContainsFunc(sub.enabled(n), func(e edge) bool { return t.owes(e.transition) }) {
			kept = append(kept, n)
		}
	}
	return sub.within(kept, func(part *subgraph) bool { return part.refine(marks, fair, yield) })
}

// A tally records what a cycle passes.
type tally struct {
	sub     *subgraph
	fair    *fairness
	marks   buchi.Marks
	visits  int
	enabled map[petri.Transition]int
	fired   map[petri.Transition]bool
}

func newTally(sub *subgraph, fair *fairness) *tally {
	return &tally{sub: sub, fair: fair, enabled: map[petri.Transition]int{}, fired: map[petri.Transition]bool{}}
}

func (t *tally) visit(n node) {
	if t.visits++; t.fair == nil {
		return
	}
	for _, e := range t.sub.enabled(n) {
		if t.fair.of(e.transition) != petri.Unfair {
			t.enabled[e.transition]++
		}
	}
}

func (t *tally) take(arcs ...arc) {
	for _, a := range arcs {
		if t.marks |= a.marks; t.fair != nil {
			t.fired[a.transition] = true
		}
	}
}

// owes reports whether the cycle is unfair to a transition.
func (t *tally) owes(transition petri.Transition) bool {
	times := t.enabled[transition]
	return times > 0 && !t.fired[transition] && (times == t.visits || t.fair.of(transition) == petri.StrongFair)
}

// owed returns the first transition to which the cycle is unfair.
func (t *tally) owed() (first petri.Transition, found bool) {
	for transition := range t.enabled {
		if t.owes(transition) && (!found || transition < first) {
			first, found = transition, true
		}
	}
	return first, found
}

// broken returns a pair that the cycle breaks, or nil.
func (t *tally) broken() *ask.Pair {
	for i := 0; t.fair != nil && i < len(t.fair.pairs); i++ {
		if t.fair.pairs[i].BrokenBy(t.fired) {
			return &t.fair.pairs[i]
		}
	}
	return nil
}

// cycle returns a short cycle through an outside node of a core that has all
// the marks and is fair. It adds detours until nothing is missing.
func (sub *subgraph) cycle(through node, marks buchi.Marks, fair *fairness) []arc {
	start := node(sub.index(through))
	var cycle []arc
	for t, at := newTally(sub, fair), start; ; {
		var wanted func(arc) bool
		owed, unfair := t.owed()
		switch broken := t.broken(); {
		case broken != nil:
			wanted = func(a arc) bool { return slices.Contains(broken.Responses, a.transition) }
		case t.marks != marks:
			wanted = func(a arc) bool { return a.marks&^t.marks != 0 }
		case unfair:
			wanted = func(a arc) bool {
				return a.transition == owed || fair.of(owed) == petri.WeakFair && !sub.enables(a.to, owed)
			}
		case at != start || cycle == nil:
			wanted = func(a arc) bool { return a.to == start }
		default:
			return cycle
		}
		path, end := shortestPath(len(sub.arcs), at, sub.adjacent, func(n node) bool { return slices.ContainsFunc(sub.arcs[n], wanted) })
		for _, a := range append(path, sub.arcs[end][slices.IndexFunc(sub.arcs[end], wanted)]) {
			t.take(a)
			t.visit(a.to)
			cycle, at = append(cycle, a), a.to
		}
	}
}

func (sub *subgraph) enables(n node, t petri.Transition) bool {
	return slices.ContainsFunc(sub.enabled(n), func(e edge) bool { return e.transition == t })
}
