package symbolic

import (
	"iter"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// A set is a node of a quasi-reduced binary decision diagram. At level k it holds
// markings of the places of the levels 1 to k. Equal sets are the same node.
type set uint32

const (
	empty set = iota
	// unit is the set at level 0 that is not empty.
	unit
	// everything stands for all markings at any level. It serves only as a constraint.
	everything
)

type node struct {
	level int32
	// children are the markings without and with a token on the place of the level.
	children [2]set
}

// A forest holds sets of safe markings.
type forest struct {
	table
	nodes []node
	// places has the place of level k at k-1, and levels is its inverse. A place
	// without a level is hidden: arcs on it are ignored, and it counts as empty.
	places []petri.Place
	levels []int32
	// actions holds the lists of all relations.
	actions []action
	// sums and relations are counted so that each can tell its results from the others'.
	sums, relations int32
}

func newForest(meter *budget.Meter, places int, order []petri.Place) *forest {
	f := &forest{table: table{meter: meter}, actions: []action{{}}, places: order, levels: make([]int32, places)}
	f.nodes = []node{empty: {}, unit: {}, everything: {children: [2]set{everything, everything}}}
	for i, p := range order {
		f.levels[p] = int32(i + 1)
	}
	f.err = f.grow()
	return f
}

func (f *forest) make(level int32, children [2]set) set {
	if children == [2]set{} {
		return empty
	}
	k := keyOf(opNode, 0, children[0], children[1])
	if s, known := f.get(k); known {
		return s
	}
	if f.fail(budget.Reserve(f.meter, &f.nodes, 1)) {
		return empty
	}
	f.nodes = append(f.nodes, node{level, children})
	return f.put(k, set(len(f.nodes)-1))
}

// isLandmark reports whether a walk that only passes through n should remember its
// result. Most nodes have one child, and are cheaper to pass again.
func (n node) isLandmark() bool { return n.level%8 == 0 || min(n.children[0], n.children[1]) != empty }

// recall is [table.get] for such a walk through n, the first set of k.
func (f *forest) recall(n node, k key) (result set, known bool) {
	if n.isLandmark() {
		return f.get(k)
	}
	return empty, false
}

// rebuild returns the result of the walk, which gives n other children.
func (f *forest) rebuild(n node, k key, children [2]set) set {
	s := set(k.sets >> 32)
	if children != n.children {
		s = f.make(n.level, children)
	}
	if n.isLandmark() {
		return f.put(k, s)
	}
	return s
}

func (f *forest) singleton(m petri.Marking) set {
	s := unit
	for i, p := range f.places {
		var children [2]set
		children[m[p]] = s
		s = f.make(int32(i+1), children)
	}
	return s
}

func (f *forest) contains(s set, m petri.Marking) bool {
	for s > unit {
		n := f.nodes[s]
		s = n.children[m[f.places[n.level-1]]]
	}
	return s == unit
}

// markings yields the members of s, as long as the budget lasts for the nodes on the
// way. Each is valid until the next is asked for.
func (f *forest) markings(s set) iter.Seq[petri.Marking] {
	return func(yield func(petri.Marking) bool) {
		m := make(petri.Marking, len(f.levels))
		work := f.size
		var visit func(set) bool
		visit = func(s set) bool {
			if s <= unit {
				return s == empty || yield(m)
			} else if work++; f.fail(f.meter.Tick(work)) {
				return false
			}
			n := f.nodes[s]
			for tokens, child := range n.children {
				if m[f.places[n.level-1]] = tokens; !visit(child) {
					return false
				}
			}
			return true
		}
		visit(s)
	}
}

// pick returns a member of s, or nil if it is empty.
func (f *forest) pick(s set) petri.Marking {
	for m := range f.markings(s) {
		return m
	}
	return nil
}

func (f *forest) union(a, b set) set {
	if a, b = min(a, b), max(a, b); a == empty || a == b {
		return b
	}
	k := keyOf(opUnion, 0, a, b)
	if s, known := f.get(k); known {
		return s
	}
	x, y := f.nodes[a], f.nodes[b].children
	return f.put(k, f.make(x.level, [2]set{f.union(x.children[0], y[0]), f.union(x.children[1], y[1])}))
}

func (f *forest) minus(a, b set) set {
	if a == empty || a == b {
		return empty
	} else if b == empty {
		return a
	}
	k := keyOf(opMinus, 0, a, b)
	if s, known := f.get(k); known {
		return s
	}
	x, y := f.nodes[a], f.nodes[b].children
	return f.put(k, f.make(x.level, [2]set{f.minus(x.children[0], y[0]), f.minus(x.children[1], y[1])}))
}

// where returns the markings of s in which p holds.
func (f *forest) where(s set, p *packed.Predicate) set {
	switch p.Operator {
	case packed.All:
		for i := range p.Operands {
			s = f.where(s, &p.Operands[i])
		}
		return s
	case packed.Any:
		found := empty
		for i := range p.Operands {
			found = f.union(found, f.where(s, &p.Operands[i]))
		}
		return found
	}
	weights, least, most := map[int32]int{}, 0, 0
	for _, term := range p.Sum {
		weights[f.levels[term.Place]] += term.Weight
	}
	for _, weight := range weights {
		least, most = least+min(0, weight), most+max(0, weight)
	}
	f.sums++
	return f.atMost(s, weights, p.Bound-least, most-least)
}

// atMost returns the markings of s whose weight exceeds the least possible by no
// more than slack. None exceeds it by more than span.
func (f *forest) atMost(s set, weights map[int32]int, slack, span int) set {
	if s == empty || slack < 0 {
		return empty
	} else if slack >= span {
		return s
	}
	k := keyOf(opAtMost, f.sums, s, set(slack))
	if found, known := f.get(k); known {
		return found
	}
	n := f.nodes[s]
	weight := weights[n.level]
	for tokens, child := range n.children {
		n.children[tokens] = f.atMost(child, weights, slack-tokens*weight+min(0, weight), span-max(weight, -weight))
	}
	return f.put(k, f.make(n.level, n.children))
}
