package structure

import (
	"fmt"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/petrel/petrel/translate/bpmn"
)

// A Count is an upper bound on a number of tokens or instances.
type Count int

// Many is the count for which no useful bound is known.
const Many Count = 1 << 10

// Plus returns the bound on a sum.
func (c Count) Plus(d Count) Count { return min(c+d, Many) }

// Times returns the bound on a product.
func (c Count) Times(d Count) Count { return min(min(c, Many)*min(d, Many), Many) }

// Tokens bounds the tokens in one instance of a scope.
type Tokens struct {
	*Graph
	firings func(boundary *bpmn.Node) Count
	afford  func(bytes int64) bool
	bytes   int64
	// reaches holds, for each input of a join that looks upstream, the vertices that lead to it.
	reaches map[*bpmn.Flow]*bitset.BitSet
	class   []int
	// beside is the concurrency relation on classes, or nil if it was too large to compute.
	beside []bitset.BitSet
	passes []Count
	// origin and pump hold, by vertex, what [Tokens.SecondTokenOrigin] and [Tokens.Pump] have found.
	origin []*bpmn.Node
	pump   []*Loop
}

// NewTokens analyses g. The function firings bounds how often a non-interrupting
// boundary event occurs while its activity runs once. Once afford denies the
// memory in use or the time, the answers are void.
func NewTokens(g *Graph, firings func(boundary *bpmn.Node) Count, afford func(bytes int64) bool) *Tokens {
	t := &Tokens{Graph: g, firings: firings, afford: afford, reaches: map[*bpmn.Flow]*bitset.BitSet{}}
	for v, n := range g.scope.Nodes {
		if looksUpstream(n) {
			for _, f := range n.In {
				if !t.charge(int64(len(g.succ) / 8)) {
					break
				}
				t.reaches[f] = closure(g.pred, []int{f.Vertex}, v)
			}
		}
	}
	t.findConcurrency()
	t.countPasses()
	return t
}

func (t *Tokens) charge(bytes int64) bool {
	t.bytes += bytes
	return t.afford(t.bytes)
}

// leadingTo returns the vertices from which an input of the join can be reached.
func (g *Graph) leadingTo(join *bpmn.Node) *bitset.BitSet {
	return closure(g.pred, g.pred[join.Vertex], join.Vertex)
}

func looksUpstream(n *bpmn.Node) bool {
	return len(n.In) > 1 && (n.Type == bpmn.InclusiveGateway || n.Type == bpmn.ComplexGateway)
}

// Concurrent reports whether two vertices may hold a token each, or one vertex two.
func (t *Tokens) Concurrent(v, w int) bool {
	return t.beside == nil || t.beside[t.class[v]].Test(uint(t.class[w]))
}

// Passes bounds the tokens that ever pass the vertex of a node or flow.
func (t *Tokens) Passes(v int) Count { return t.passes[v] }

// Load bounds the tokens that the vertex of a node or flow holds at one time.
func (t *Tokens) Load(v int) Count {
	if t.Concurrent(v, v) {
		return t.passes[v]
	}
	return 1
}

// countPasses rests on this: off a cycle, nothing stops a first token from
// waiting for a second, so what never holds two tokens is passed only once.
func (t *Tokens) countPasses() {
	t.passes = make([]Count, len(t.succ))
	for _, v := range t.roots() {
		t.passes[v] = 1
	}
	for _, v := range t.order {
		switch {
		case t.cyclic[v]:
			t.passes[v] = Many
		case t.Concurrent(v, v):
			t.passes[v] = max(t.passes[v].Plus(t.arrivals(v)), 1)
		default:
			t.passes[v] = 1
		}
	}
}

func (t *Tokens) arrivals(v int) Count {
	n := t.node(v)
	if n == nil {
		return t.passes[t.pred[v][0]].Times(Count(t.flow(v).Source.CompletionQuantity))
	}
	sum, least := Count(0), Many
	for _, p := range t.pred[v] {
		sum, least = sum.Plus(t.passes[p]), min(least, t.passes[p])
	}
	switch {
	case n.Type == bpmn.ParallelGateway:
		return min(sum, least)
	case n.Type == bpmn.ComplexGateway && looksUpstream(n):
		return sum.Times(2) // it may send tokens on again when it resets
	case n.Host != nil && !n.Interrupting:
		return sum.Times(t.firings(n))
	}
	return sum
}

// An Upstream is a part of the graph from which the same inputs of a join can be reached.
type Upstream struct {
	// Inputs are indices into the join's incoming flows.
	Inputs []int
	Part
}

// Upstream returns what an inclusive or complex join has to look at: the nodes
// and flows that lead to it and may hold a token while it is deciding. It also
// returns the nodes that may then be in the middle of a split.
func (t *Tokens) Upstream(join *bpmn.Node) (parts []Upstream, splitting []*bpmn.Node) {
	inputsOf, classes := map[uint][]int{}, &bitset.BitSet{}
	for i, f := range join.In {
		for v := range t.reaches[f].EachSet() {
			inputsOf[v] = append(inputsOf[v], i)
		}
		if classes.Set(uint(t.class[f.Vertex])); !t.afford(t.bytes + 8*int64(i+1)*int64(t.reaches[f].Count())) {
			return nil, nil
		}
	}
	matters := func(v int) bool { return t.beside == nil || t.beside[t.class[v]].IntersectionCardinality(classes) > 0 }
	partOf := map[string]int{}
	for member := range t.leadingTo(join).EachSet() {
		v := int(member)
		n := t.node(v)
		if n != nil && slices.ContainsFunc(t.succ[v], matters) {
			splitting = append(splitting, n)
		}
		if n == nil && t.flow(v).Target == join || !matters(v) {
			continue
		}
		inputs := inputsOf[member]
		key := fmt.Sprint(inputs)
		if _, known := partOf[key]; !known {
			partOf[key], parts = len(parts), append(parts, Upstream{Inputs: inputs})
		}
		t.add(&parts[partOf[key]].Part, v)
	}
	return parts, splitting
}
