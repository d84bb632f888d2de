package draw

import (
	"math/rand/v2"
	"testing"

	"github.com/petrel/petrel/internal/budget"
)

func contains(outer, inner Box) bool {
	grown := outer.Grow(0.01)
	return grown.X <= inner.X && grown.Y <= inner.Y && inner.X+inner.W <= grown.X+grown.W && inner.Y+inner.H <= grown.Y+grown.H
}

func overlap(a, b Box) bool { return a.X < b.X+b.W && b.X < a.X+a.W && a.Y < b.Y+b.H && b.Y < a.Y+a.H }

// The two sizes lie on either side of maxCompoundSize.
func TestNodesLieInTheirParentsAndApart(t *testing.T) {
	for _, groups := range []int{6, 120} {
		random := rand.New(rand.NewPCG(1, uint64(groups)))
		g := Graph{NodeGap: 10, LayerGap: 20}
		parents, leaves := []*Node{nil}, []*Node{}
		for range groups {
			parent := g.AddNode(parents[random.IntN(len(parents))], 0, 0)
			parents, leaves = append(parents, parent), append(leaves, g.AddNode(parent, 40, 20), g.AddNode(parent, 20, 20))
		}
		for i := 1; i < len(leaves); i++ {
			g.AddEdge(leaves[random.IntN(i)], leaves[i])
		}
		bounds, err := g.Arrange(budget.New(t.Context(), budget.Limits{}))
		if err != nil {
			t.Fatal(err)
		}
		for i, n := range g.Nodes {
			if !contains(bounds, n.Box) || n.Parent != nil && !contains(n.Parent.Box, n.Box) {
				t.Errorf("%d groups: node %d lies outside its parent or the picture", groups, i)
			}
		}
		for i, a := range leaves {
			for _, b := range leaves[:i] {
				if overlap(a.Box, b.Box) {
					t.Errorf("%d groups: %v overlaps %v", groups, a.Box, b.Box)
				}
			}
		}
	}
}
