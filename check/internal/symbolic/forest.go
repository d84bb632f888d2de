package symbolic

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// A set is a node of a quasi-reduced multi-valued decision diagram. At level k it holds
// markings of the places of the levels 1 to k. Equal sets are the same node.
type set uint32

const (
	empty set = iota
	// unit is the set at level 0 that is not empty.
	unit
	// everything stands for all markings at any level. It serves only as a constraint.
	everything
)

// An edge leads to the markings below a level that go with one of its values, which are called tokens.
type edge struct {
	tokens int32
	child  set
}

// maxTokens leaves room for adding the weight of an arc.
const maxTokens = math.MaxInt32 / 2

type node struct {
	level int32
	// Its edges are forest.edges[first:end]. They are sorted by tokens, and none leads to empty.
	first, end uint32
	// closed is a relation that is known to lead nowhere out of it.
	closed relation
}

// A forest holds sets of markings, and relations between them.
type forest struct {
	cache
	nodes []node
	edges []edge
	// unique finds a node by its edges. A slot has half of their hash above the node.
	unique []uint64
	// stack has the edges of the nodes that are being built.
	stack []edge
	// levels has, of the units of layout, that of level k at k-1. Locations is by place.
	layout, levels layout
	locations      []location
	// most has for each level the most tokens that a node has seen there, which must not exceed mostTokens.
	most       []int32
	mostTokens int32

	rules     []rule
	relations map[rule]relation
	// growing has for each level the node that is being saturated.
	growing []growth
	// sums numbers the weighted sums, so that each can tell its results from the others'.
	sums map[string]int32
}

func newForest(meter *budget.Meter, n *petri.Net, units layout) *forest {
	levels, locations := locate(n, units)
	f := &forest{
		cache: cache{meter: meter}, nodes: make([]node, everything+1), layout: units, levels: levels, locations: locations, most: make([]int32, len(levels)+1),
		rules: make([]rule, identity+1), relations: map[rule]relation{}, growing: make([]growth, len(levels)+1), sums: map[string]int32{},
		mostTokens: maxTokens,
	}
	f.resize(firstCacheWords)
	f.rehash(firstCacheWords)
	return f
}

func (f *forest) edgesOf(s set) []edge {
	n := &f.nodes[s]
	return f.edges[n.first:n.end]
}

func find(edges []edge, tokens int32) (int, bool) {
	low, high := 0, len(edges)
	for low < high {
		if middle := (low + high) / 2; edges[middle].tokens < tokens {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, low < len(edges) && edges[low].tokens == tokens
}

func (f *forest) child(s set, tokens int32) set {
	if s == everything {
		return everything
	}
	edges := f.edgesOf(s)
	if i, found := find(edges, tokens); found {
		return edges[i].child
	}
	return empty
}

// push adds an edge to the node that is being built.
func (f *forest) push(tokens int32, child set) {
	if child != empty {
		f.stack = append(f.stack, edge{tokens, child})
	}
}

// pop returns the node with the edges on the stack from a mark on, which must be sorted.
func (f *forest) pop(level int32, mark int) set {
	s := f.make(level, f.stack[mark:])
	f.stack = f.stack[:mark]
	return s
}

// popUnsorted is like pop, and unites the children for the same tokens.
func (f *forest) popUnsorted(level int32, mark int) set {
	slices.SortFunc(f.stack[mark:], func(a, b edge) int { return cmp.Compare(a.tokens, b.tokens) })
	end := mark
	for i := mark; i < len(f.stack); i++ {
		if e := f.stack[i]; end > mark && f.stack[end-1].tokens == e.tokens {
			united := f.union(f.stack[end-1].child, e.child) // which may move the stack
			f.stack[end-1].child = united
		} else {
			f.stack[end], end = e, end+1
		}
	}
	f.stack = f.stack[:end]
	return f.pop(level, mark)
}

func (f *forest) make(level int32, edges []edge) set {
	if len(edges) == 0 || !f.spend(len(edges)/8) {
		return empty
	}
	var hash uint64
	for _, e := range edges {
		hash = (hash>>31 ^ hash + uint64(e.tokens)<<32 + uint64(e.child)) * golden
	}
	hash >>= 32
	mask := uint64(len(f.unique) - 1)
	i := hash & mask
	for ; f.unique[i] != 0; i = (i + 1) & mask {
		if s := set(f.unique[i]); f.unique[i]>>32 == hash && slices.Equal(f.edgesOf(s), edges) {
			return s
		}
	}
	most := edges[len(edges)-1].tokens
	if most > f.mostTokens || len(f.edges) > math.MaxInt32/2 {
		f.fail(errTooLarge)
	}
	if f.fail(budget.Reserve(f.meter, &f.nodes, 1)) || f.fail(budget.Reserve(f.meter, &f.edges, len(edges))) {
		return empty
	}
	s := set(len(f.nodes))
	f.nodes = append(f.nodes, node{level: level, first: uint32(len(f.edges)), end: uint32(len(f.edges) + len(edges))})
	f.edges, f.most[level], f.unique[i] = append(f.edges, edges...), max(f.most[level], most), hash<<32|uint64(s)
	if 2*len(f.nodes) > len(f.unique) {
		f.rehash(2 * len(f.unique))
	}
	return s
}

func (f *forest) rehash(size int) {
	unique, err := f.meter.Words(size)
	if f.fail(err) {
		return
	}
	mask := uint64(size - 1)
	for _, slot := range f.unique {
		if slot != 0 {
			i := slot >> 32 & mask
			for unique[i] != 0 {
				i = (i + 1) & mask
			}
			unique[i] = slot
		}
	}
	f.meter.Free(f.unique)
	f.unique = unique
}

func (f *forest) singleton(m petri.Marking) set {
	s := unit
	for i, places := range f.levels {
		s = f.make(int32(i+1), []edge{{valueOf(places, m), s}})
	}
	return s
}

func (f *forest) contains(s set, m petri.Marking) bool {
	for s > unit {
		s = f.child(s, valueOf(f.levels[f.nodes[s].level-1], m))
	}
	return s == unit
}

// markings yields the members of s, as long as the budget lasts. Each is valid until the next is asked for.
func (f *forest) markings(s set) iter.Seq[petri.Marking] {
	return func(yield func(petri.Marking) bool) {
		m, tokens := make(petri.Marking, len(f.locations)), make([]int32, len(f.levels)+1)
		var visit func(set) bool
		visit = func(s set) bool {
			if s == empty {
				return true
			} else if s == unit {
				for p, l := range f.locations {
					m[p] = l.tokens(tokens[l.level])
				}
				return f.spend(len(m)/64) && yield(m)
			}
			for _, e := range f.edgesOf(s) {
				if tokens[f.nodes[s].level] = e.tokens; !f.spend(1) || !visit(e.child) {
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
	x, y, mark := f.edgesOf(a), f.edgesOf(b), len(f.stack)
	for len(x) > 0 && len(y) > 0 {
		switch {
		case x[0].tokens < y[0].tokens:
			f.stack, x = append(f.stack, x[0]), x[1:]
		case x[0].tokens > y[0].tokens:
			f.stack, y = append(f.stack, y[0]), y[1:]
		default:
			f.push(x[0].tokens, f.union(x[0].child, y[0].child))
			x, y = x[1:], y[1:]
		}
	}
	f.stack = append(append(f.stack, x...), y...)
	s := f.pop(f.nodes[a].level, mark)
	if closed := f.nodes[a].closed; closed == f.nodes[b].closed && closed != none {
		f.nodes[s].closed = closed
	}
	return f.put(k, s)
}

func (f *forest) minus(a, b set) set {
	if a == empty || a == b {
		return empty
	} else if b == empty {
		return a
	}
	return f.edgewise(keyOf(opMinus, 0, a, b), a, func(e edge) set { return f.minus(e.child, f.child(b, e.tokens)) })
}

// intersect allows b to be everything.
func (f *forest) intersect(a, b set) set {
	if a == b || b == everything {
		return a
	} else if a == empty || b == empty {
		return empty
	}
	return f.edgewise(keyOf(opIntersect, 0, a, b), a, func(e edge) set { return f.intersect(e.child, f.child(b, e.tokens)) })
}

// edgewise returns the result of an operation that gives s other children.
func (f *forest) edgewise(k key, s set, child func(edge) set) set {
	if result, known := f.get(k); known {
		return result
	}
	edges, mark := f.edgesOf(s), len(f.stack)
	for _, e := range edges {
		f.push(e.tokens, child(e))
	}
	if slices.Equal(f.stack[mark:], edges) {
		f.stack = f.stack[:mark]
		return f.put(k, s)
	}
	return f.put(k, f.pop(f.nodes[s].level, mark))
}
