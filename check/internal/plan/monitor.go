package plan

import (
	"math/rand/v2"

	"github.com/petrel/petrel/petri"
)

// A monitor keeps track of goals while a marking changes, in time proportional
// to the atoms that a change touches.
type monitor struct {
	nodes []monitored
	// roots holds the node of each goal.
	roots []int32
	// readers lists the atoms of each place. One more place, after those of the
	// net, holds a token in dead markings.
	readers [][]reader
	// risen lists goals that have become true, perhaps only in passing.
	risen []int32
	work  int64
}

// A monitored node holds if its slack is not negative. The slack of an atom is
// in tokens, and that of an operator in operands.
type monitored struct {
	slack int
	// parent is a node or, for a root, the complement of the goal's position.
	parent   int32
	operands []int32
	any      bool
	// aim is the number of the last walk that aimed at the atom.
	aim uint32
}

type reader struct {
	node   int32
	weight int
}

// newMonitor watches predicates in normal form, from a marking taken not to be dead.
func newMonitor(goals []petri.Predicate, m petri.Marking) *monitor {
	w := &monitor{readers: make([][]reader, len(m)+1)}
	for i, p := range goals {
		w.roots = append(w.roots, w.add(p, ^int32(i), m))
		w.risen = append(w.risen, int32(i))
	}
	return w
}

func (w *monitor) add(p petri.Predicate, parent int32, m petri.Marking) int32 {
	self := int32(len(w.nodes))
	w.nodes = append(w.nodes, monitored{})
	node := monitored{slack: -1, parent: parent}
	var operands []petri.Predicate
	switch p := p.(type) {
	case petri.Const:
		if p {
			node.slack = 0
		}
	case petri.Deadlock:
		w.readers[len(m)] = append(w.readers[len(m)], reader{self, -1})
	case petri.AtMost:
		node.slack = p.Bound
		for _, a := range p.Sum {
			node.slack -= a.Weight * m[a.Place]
			w.readers[a.Place] = append(w.readers[a.Place], reader{self, a.Weight})
		}
	case petri.And:
		operands, node.slack = p, -len(p)
	case petri.Or:
		operands, node.any = p, true
	}
	for _, q := range operands {
		operand := w.add(q, self, m)
		if node.operands = append(node.operands, operand); w.nodes[operand].slack >= 0 {
			node.slack++
		}
	}
	w.nodes[self] = node
	return self
}

func (w *monitor) holds(goal int32) bool { return w.nodes[w.roots[goal]].slack >= 0 }

// deadPlace returns the place that stands for Deadlock.
func (w *monitor) deadPlace() petri.Place { return petri.Place(len(w.readers) - 1) }

// change notes that p has gained tokens, or lost some.
func (w *monitor) change(p petri.Place, tokens int) {
	w.work += int64(len(w.readers[p]))
	for _, r := range w.readers[p] {
		for at, delta := r.node, -r.weight*tokens; ; {
			node := &w.nodes[at]
			held := node.slack >= 0
			if node.slack += delta; held == (node.slack >= 0) {
				break
			}
			if at, delta = node.parent, 1; held {
				delta = -1
			}
			if at < 0 {
				w.risen = append(w.risen, ^at)
				break
			}
		}
	}
}

// aimAt marks atoms that together make the node true, choosing at random.
func (w *monitor) aimAt(at int32, walk uint32, random *rand.Rand) {
	node := &w.nodes[at]
	node.aim = walk
	w.work++
	if node.any {
		w.aimAt(node.operands[random.IntN(len(node.operands))], walk, random)
		return
	}
	for _, operand := range node.operands {
		w.aimAt(operand, walk, random)
	}
}

// progress estimates how many tokens nearer an effect takes the atoms aimed at.
func (w *monitor) progress(effect []petri.Arc, walk uint32) int {
	total := 0
	for _, a := range effect {
		w.work += int64(len(w.readers[a.Place]))
		for _, r := range w.readers[a.Place] {
			if node := &w.nodes[r.node]; node.aim == walk {
				total += min(0, node.slack-r.weight*a.Weight) - min(0, node.slack)
			}
		}
	}
	return total
}
