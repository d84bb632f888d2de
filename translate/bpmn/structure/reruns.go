package structure

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/petrel/petrel/translate/bpmn"
)

// A Rerun is an activity that may run twice, since branches of one split merge before it without a join.
type Rerun struct {
	// Activity is the first after the merges. Split is nil for the start of a scope without start event.
	Activity, Split *bpmn.Node
	Merges          []*bpmn.Node
	// Around is set if the way from the merges to the activity leads through the split again.
	// Way then ends at the split.
	Around bool
	// Way lies between the split and the activity.
	Way Part
	// Entries are the flows and link throw events by which other tokens come on the way.
	Entries Part
}

// Reruns returns those that the graph does not rule out.
func (t *Tokens) Reruns() []Rerun {
	type key struct {
		activity, split *bpmn.Node
		around          bool
	}
	var reruns []Rerun
	index := map[key]int{}
	for v, merge := range t.scope.Nodes {
		if len(t.pred[v]) < 2 || joins(merge) || len(t.succ[v]) == 0 && !merge.Type.IsActivity() || !t.Concurrent(v, v) || !t.charge(0) {
			continue
		}
		for _, split := range t.splitsMeetingAt(v) {
			direct := t.firstActivities(merge, split)
			for _, activity := range t.firstActivities(merge, nil) {
				k := key{activity, split, !slices.Contains(direct, activity)}
				if _, known := index[k]; !known {
					if !t.charge(int64(len(t.succ))) {
						return nil
					}
					index[k], reruns = len(reruns), append(reruns, t.rerun(Rerun{Activity: activity, Split: split, Around: k.around}))
				}
				reruns[index[k]].Merges = append(reruns[index[k]].Merges, merge)
			}
		}
	}
	return reruns
}

func joins(n *bpmn.Node) bool {
	return n.StartQuantity > 1 || n.Type == bpmn.ParallelGateway || n.Type == bpmn.InclusiveGateway || n.Type == bpmn.ComplexGateway
}

// splits reports whether one token at n can leave by several flows.
func splits(n *bpmn.Node) bool {
	if n.Type == bpmn.ExclusiveGateway || n.Type == bpmn.EventBasedGateway {
		return n.Parallel
	}
	alternatives := len(n.Out) == 2 && n.Default != nil && n.Type != bpmn.ParallelGateway &&
		!slices.ContainsFunc(n.Out, func(f *bpmn.Flow) bool { return f != n.Default && f.Condition == nil })
	return len(n.Out) > 1 && !alternatives
}

// spawns reports whether v is an event whose tokens are meant to run beside those of its activity.
func (g *Graph) spawns(v int) bool {
	n := g.node(v)
	return n != nil && n.Host != nil && !n.Interrupting
}

// splitsMeetingAt returns the splits from which two paths first meet at the merge: those
// whose immediate post-dominator it is, in the block that it closes.
func (g *Graph) splitsMeetingAt(merge int) []*bpmn.Node {
	// The block's vertex 0 is the merge as the end of all paths, and 1 the start of the scope.
	const end, start = 0, 1
	vertices, local := []int{merge, -1}, map[int]int{-1: start}
	before, after := make([][]int, 2), make([][]int, 2)
	together := g.together && (g.scope.Owner == nil || g.scope.Owner.Type != bpmn.AdHocSubProcess) || len(g.Strays) > 0
	for i := 0; i < len(vertices); i++ {
		v := vertices[i]
		if i != end && (i == start || v == merge || v == g.dominator(merge) || g.spawns(v)) {
			continue
		}
		sources := g.pred[v]
		if together && len(sources) == 0 && g.Reachable().Has(v) {
			sources = []int{-1}
		}
		for _, u := range sources {
			if _, known := local[u]; !known {
				local[u], vertices, before, after = len(vertices), append(vertices, u), append(before, nil), append(after, nil)
			}
			before[i], after[local[u]] = append(before[i], local[u]), append(after[local[u]], i)
		}
	}
	var found []*bpmn.Node
	for i, dominator := range dominators(before, after, []int{end}) {
		if dominator != end || len(after[i]) < 2 {
			continue
		}
		if i == start {
			found = append(found, nil)
			continue
		}
		flows := slices.DeleteFunc(slices.Clone(after[i]), func(j int) bool { return g.node(vertices[j]) != nil })
		if n := g.node(vertices[i]); len(flows) > 1 && splits(n) {
			found = append(found, n)
		}
	}
	return found
}

// firstActivities returns those that a token at n can reach before any other, without leaving avoid.
func (g *Graph) firstActivities(n, avoid *bpmn.Node) []*bpmn.Node {
	var first []*bpmn.Node
	walk(g.succ, []int{n.Vertex}, func(v int) bool {
		n := g.node(v)
		if n != nil && n.Type.IsActivity() {
			first = append(first, n)
		}
		return n == nil || !n.Type.IsActivity() && n != avoid
	})
	return first
}

// rerun fills in the way of r.
func (g *Graph) rerun(r Rerun) Rerun {
	goal, split, seeds := r.Activity.Vertex, -1, g.roots()
	if r.Split != nil {
		split, seeds = r.Split.Vertex, nil
		for _, f := range r.Split.Out {
			seeds = append(seeds, f.Vertex)
		}
	}
	if r.Around {
		goal = split
	}
	within := func(v int) bool { return v != goal && v != split && !g.spawns(v) }
	way := walk(g.succ, seeds, within).Intersection(walk(g.pred, g.pred[goal], within))
	enter := func(v int) {
		for _, u := range g.pred[v] {
			if !way.Test(uint(u)) && u != split {
				g.add(&r.Entries, u)
			}
		}
	}
	for member := range way.EachSet() {
		g.add(&r.Way, int(member))
		enter(int(member))
	}
	enter(goal)
	return r
}

// walk returns the vertices that the edges lead to from seeds, by way of those that pass. It asks once for each.
func walk(edges [][]int, seeds []int, passes func(v int) bool) *bitset.BitSet {
	seen, passed := &bitset.BitSet{}, &bitset.BitSet{}
	for queue := slices.Clone(seeds); len(queue) > 0; queue = queue[1:] {
		if v := queue[0]; !seen.Test(uint(v)) {
			if seen.Set(uint(v)); passes(v) {
				passed.Set(uint(v))
				queue = append(queue, edges[v]...)
			}
		}
	}
	return passed
}
