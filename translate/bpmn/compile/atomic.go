package compile

import (
	"slices"
	"sync"

	pattern "github.com/petrel/petrel/patterns/bpmn"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/structure"
)

// A split tests its conditions in turn, where an engine tests them all at once. So whoever
// may write their variables waits meanwhile, or opposite conditions could both hold.

// groups lists groups of places, each for a copy of a node.
type groups []nodeGroup

type nodeGroup struct {
	node   *bpmn.Node
	places *pattern.Group
}

func (g *groups) add(n *bpmn.Node) *pattern.Group {
	*g = append(*g, nodeGroup{n, &pattern.Group{}})
	return (*g)[len(*g)-1].places
}

// writing returns the arcs for the step in which the results of n come in.
func (c *compiler) writing(n *bpmn.Node) arcs {
	if !c.tracksData() {
		return arcs{}
	}
	return pattern.Clear(c.writers.add(n))
}

// keepWritersOut tells each writer which splits to wait for. Every needless one would weaken stubborn sets.
func (c *compiler) keepWritersOut() {
	for _, split := range c.testers {
		reads, _ := uses(split.node)
		precedes := c.precedence(split.node)
		for _, w := range c.writers {
			if !c.net.Draft.Spend(1) {
				return
			}
			if w.node.Scope.Process != split.node.Scope.Process || !c.mayOverlap(w.node, split.node) {
				continue
			}
			// What no task declares is written by one that leads to the test.
			_, writes := uses(w.node)
			if slices.ContainsFunc(writes, func(v string) bool { return slices.Contains(reads, v) }) || precedes(w.node) {
				w.places.Places = append(w.places.Places, split.places.Places...)
			}
		}
	}
}

// precedence returns a test for the nodes from which a token may come to n, if only in a later round of a loop around both.
func (c *analysis) precedence(n *bpmn.Node) func(*bpmn.Node) bool {
	before := sync.OnceValue(func() map[*bpmn.Scope]structure.Set {
		sets := map[*bpmn.Scope]structure.Set{}
		for around := n; around != nil; around = around.Scope.Owner {
			// A sub-process precedes its own content only if it runs again.
			sets[around.Scope] = c.layout(around.Scope).Before(func(m *bpmn.Node) bool {
				if around == n || c.runs(around) > 1 {
					return m == around
				}
				return slices.ContainsFunc(around.In, func(f *bpmn.Flow) bool { return f.Source == m })
			})
		}
		return sets
	})
	return func(m *bpmn.Node) bool {
		for ; m != nil; m = m.Scope.Owner {
			if set, around := before()[m.Scope]; around && set.Has(m.Vertex) {
				return true
			}
		}
		return false
	}
}
