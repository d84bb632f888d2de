package structure

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/petrel/petrel/translate/bpmn"
)

// maxClasses bounds the square matrix of the concurrency relation, at about
// 110 MB. Beyond it everything is taken to be concurrent, and the checker has more to do.
const maxClasses = 30_000

// A move is a transition of the scope's skeleton: the net in which conditions
// are free, every trigger comes, and a sub-process is one step.
type move struct {
	from, to []int
	// excludes holds the classes that an inclusive join has waited to be empty.
	excludes *bitset.BitSet
}

// findConcurrency computes which places of the skeleton may be marked together,
// by the fixed point of Kovalyov and Esparza, "A polynomial algorithm to compute
// the concurrency relation of free-choice signal transition graphs". It is
// exact for live free-choice nets and too large for others. A place that is
// not concurrent with itself is safe.
func (t *Tokens) findConcurrency() {
	classes := t.contract()
	if classes > maxClasses || !t.charge(int64(classes)*int64(classes)/8) {
		return
	}
	t.beside = make([]bitset.BitSet, classes)
	r := relation{beside: t.beside, moves: t.moves(), consumers: make([][]int, classes), markable: make([]bool, classes)}
	r.queued = make([]bool, len(r.moves))
	for i, m := range r.moves {
		for _, c := range m.from {
			r.consumers[c] = append(r.consumers[c], i)
		}
		if len(m.from) == 0 {
			r.enqueue(i)
		}
	}
	for round := 0; len(r.queue) > 0; round++ {
		if round%16 == 0 && !t.charge(0) {
			t.beside = nil
			return
		}
		i := r.queue[0]
		r.queue, r.queued[i] = r.queue[1:], false
		r.fire(r.moves[i])
	}
}

// contract gives each chain of vertices one class, and returns their number.
func (t *Tokens) contract() int {
	t.class = slices.Repeat([]int{-1}, len(t.succ))
	entry := make([]bool, len(t.succ))
	for _, v := range t.roots() {
		entry[v] = true
	}
	continues := func(v int) bool { return !entry[v] && len(t.pred[v]) == 1 && t.passesOn(t.pred[v][0], v) }
	classes := 0
	for _, heads := range []bool{true, false} { // a ring has no head
		for _, head := range t.order {
			if t.class[head] >= 0 || heads && continues(head) {
				continue
			}
			t.class[head] = classes
			for v := head; len(t.succ[v]) == 1 && t.class[t.succ[v][0]] < 0 && continues(t.succ[v][0]); v = t.succ[v][0] {
				t.class[t.succ[v][0]] = classes
			}
			classes++
		}
	}
	return classes
}

// passesOn reports whether each token at v becomes exactly one at its successor w, and nothing else.
func (t *Tokens) passesOn(v, w int) bool {
	from, to := t.node(v), t.node(w)
	return len(t.succ[v]) == 1 && (to == nil || len(to.Boundaries) == 0 && to.Host == nil) &&
		(from == nil || from.CompletionQuantity == 1 && !(from.Type == bpmn.ComplexGateway && looksUpstream(from)))
}

func (t *Tokens) moves() []move {
	s := &skeleton{Tokens: t}
	if t.together {
		s.add(nil, t.entries, nil)
	} else {
		strays := t.roots()[len(t.entries):]
		for _, v := range t.entries {
			s.add(nil, append([]int{v}, strays...), nil)
		}
	}
	for v, n := range t.scope.Nodes {
		s.enter(v, n)
		s.leave(v, n)
	}
	return s.found
}

// A skeleton collects the moves.
type skeleton struct {
	*Tokens
	found []move
}

func (s *skeleton) add(from, to []int, excludes *bitset.BitSet) {
	m := move{excludes: excludes}
	for _, v := range from {
		m.from = append(m.from, s.class[v])
	}
	for _, w := range to {
		m.to = s.arrive(m.to, w)
	}
	if len(m.to) > 0 && !slices.Equal(m.from, m.to) {
		s.found = append(s.found, m)
	}
}

// arrive appends the classes that a token marks when it comes to v. A
// non-interrupting boundary event is a fork at the start of its activity.
func (t *Tokens) arrive(classes []int, v int) []int {
	classes = append(classes, t.class[v])
	if n := t.node(v); n != nil {
		for _, b := range n.Boundaries {
			if !b.Interrupting && !b.Has(bpmn.Compensate) {
				classes = append(classes, slices.Repeat([]int{t.class[b.Vertex]}, int(min(t.firings(b), 2)))...)
			}
		}
	}
	return classes
}

func (s *skeleton) enter(v int, n *bpmn.Node) {
	if n.Type == bpmn.ParallelGateway && len(n.In) > 0 {
		s.add(s.pred[v], []int{v}, nil)
		return
	}
	var upstream *bitset.BitSet
	if n.Type == bpmn.InclusiveGateway && looksUpstream(n) {
		upstream = &bitset.BitSet{}
		for w := range s.leadingTo(n).EachSet() {
			upstream.Set(uint(s.class[w]))
		}
	}
	for _, f := range n.In {
		s.add([]int{f.Vertex}, []int{v}, s.awaited(upstream, f))
	}
}

// awaited returns those of the classes upstream of an inclusive join that cannot
// be marked after it has fired, unless another of its marked inputs accounts for them.
func (t *Tokens) awaited(upstream *bitset.BitSet, input *bpmn.Flow) *bitset.BitSet {
	if upstream == nil || !t.charge(int64(upstream.Len()/8)) {
		return nil
	}
	classes, own := upstream.Clone(), t.reaches[input]
	for v := range own.EachSet() {
		// The boundary events of an activity on the way stay armed.
		for _, c := range t.arrive(nil, int(v)) {
			classes.Clear(uint(c))
		}
	}
	return classes.Clear(uint(t.class[input.Target.Vertex]))
}

func (s *skeleton) leave(v int, n *bpmn.Node) {
	var flows []int
	for _, w := range s.succ[v] {
		if to := s.node(w); to == nil || to.Host == nil {
			flows = append(flows, w)
		} else if to.Interrupting {
			s.add([]int{v}, []int{w}, nil)
		}
	}
	switch {
	case n.Type == bpmn.ExclusiveGateway, n.Type == bpmn.EventBasedGateway && !n.Parallel:
		for _, w := range flows {
			s.add([]int{v}, []int{w}, nil)
		}
	case n.CompletionQuantity > 1, n.Type == bpmn.ComplexGateway && looksUpstream(n):
		s.add([]int{v}, slices.Repeat(flows, 2), nil)
	default:
		s.add([]int{v}, flows, nil)
	}
}

type relation struct {
	beside    []bitset.BitSet
	moves     []move
	consumers [][]int
	markable  []bool
	queue     []int
	queued    []bool
	// common and fresh are for [relation.fire].
	common, fresh bitset.BitSet
}

func (r *relation) enqueue(moves ...int) {
	for _, i := range moves {
		if !r.queued[i] {
			r.queued[i], r.queue = true, append(r.queue, i)
		}
	}
}

// fire makes the outputs of m concurrent with each other, and with whatever is concurrent with all its inputs.
func (r *relation) fire(m move) {
	common := r.common.ClearAll()
	for i, c := range m.from {
		switch {
		case !r.markable[c]:
			return
		case i == 0:
			common.InPlaceUnion(&r.beside[c])
		default:
			common.InPlaceIntersection(&r.beside[c])
		}
	}
	if m.excludes != nil {
		common.InPlaceDifference(m.excludes)
	}
	for _, c := range m.to {
		if !r.markable[c] {
			r.markable[c] = true
			r.enqueue(r.consumers[c]...)
		}
		common.CopyFull(&r.fresh)
		r.fresh.InPlaceDifference(&r.beside[c])
		if r.fresh.Any() {
			r.beside[c].InPlaceUnion(&r.fresh)
			r.enqueue(r.consumers[c]...)
		}
		for d := range r.fresh.EachSet() {
			r.beside[d].Set(uint(c))
			r.enqueue(r.consumers[d]...)
		}
		common.Set(uint(c))
	}
}
