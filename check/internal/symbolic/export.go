package symbolic

import (
	"github.com/petrel/petrel/check/internal/ask"
)

// Export returns the reachable markings in a form that outlives s, for [Race.Known].
func (s *Space) Export() *ask.Diagram {
	d, numbers := &ask.Diagram{Units: s.layout}, map[set]int32{unit: 0}
	for _, layer := range s.layers[1:] {
		var branches []ask.Branch
		for i, node := range layer {
			numbers[node] = int32(i)
			for _, e := range s.edgesOf(node) {
				branches = append(branches, ask.Branch{Node: int32(i), Tokens: e.tokens, Child: numbers[e.child]})
			}
		}
		d.Levels = append(d.Levels, branches)
	}
	return d
}

// restore is the inverse of [Space.Export], in a forest of the same order.
func (f *forest) restore(d *ask.Diagram) set {
	nodes := []set{unit}
	for level, branches := range d.Levels {
		below, mark := nodes, len(f.stack)
		nodes = nil
		for i, b := range branches {
			if f.push(b.Tokens, below[b.Child]); i+1 == len(branches) || branches[i+1].Node != b.Node {
				nodes = append(nodes, f.pop(int32(level+1), mark))
			}
		}
	}
	return nodes[0]
}
