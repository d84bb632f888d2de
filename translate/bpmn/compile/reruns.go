package compile

import (
	"fmt"
	"slices"

	pattern "github.com/petrel/petrel/patterns/bpmn"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/structure"
)

// monitorReruns draws a monitor for each activity that the graph suspects of running twice,
// so a scope with matching gateways gets none. Call the result once all places are drawn.
func (s *scope) monitorReruns() (finish func()) {
	if !s.isChecked() {
		return func() {}
	}
	reruns := s.reruns()
	monitors := make([]*pattern.Monitor, len(reruns))
	for i, r := range reruns {
		if s.net.Spend(len(r.Way.Flows) / 16); s.net.TooLarge() {
			return func() {}
		}
		if r.Around {
			s.net.Draft.Hazard(noDoubleRuns, r.Activity.Element, s.describeRerun(r), s.meetAround(r))
			continue
		}
		branches := 0
		if slices.ContainsFunc(r.Branches, structure.Chooses) {
			branches = len(r.Branches)
		}
		m := pattern.NewMonitor(s.pattern.Body.For(r.Activity.Element), branches, burst(r.Entries))
		monitors[i], s.onStart[r.Activity.Vertex] = m, pattern.Join(s.onStart[r.Activity.Vertex], m.Start)
		if r.Split != nil {
			s.whenLeft(structure.Part{Nodes: []*bpmn.Node{r.Split}}, m.Fire)
		}
		s.whenLeft(structure.Part{Flows: r.Branches}, m.Branch)
		s.whenLeft(r.Entries, m.Enter)
		s.net.Draft.Hazard(noDoubleRuns, r.Activity.Element, s.describeRerun(r), m.Twice)
	}
	return func() {
		for i, r := range reruns {
			if monitors[i] == nil || r.Split == nil || s.Passes(r.Split.Vertex) == 1 {
				continue
			}
			way := slices.Concat(s.placesOf(r.Way), s.placesOf(r.Entries))
			if early := s.nodes[r.Activity.Vertex].early; early != nil {
				way = append(way, early)
			}
			monitors[i].Rearm(&pattern.Group{Places: way}, &s.nodes[r.Split.Vertex].deciding)
		}
	}
}

// burst bounds how many of the entries one step takes. It leaves at most
// two nodes: a throw, and the boundary event that catches it.
func burst(entries structure.Part) int {
	most, from := 1, map[*bpmn.Node]int{}
	for _, f := range entries.Flows {
		from[f.Source]++
		most = max(most, from[f.Source])
	}
	return min(2*most, len(entries.Flows)+len(entries.Nodes))
}

// meetAround returns the predicate that two branches have both come back to a merge before
// their own split. The way is never empty then, so a monitor would not see one firing alone.
func (s *scope) meetAround(r structure.Rerun) petri.Predicate {
	var some petri.Or
	for _, merge := range r.Merges {
		var inputs []*pattern.Place
		for _, f := range r.Way.Flows {
			if f.Target == merge {
				some, inputs = append(some, petri.And{pattern.Marked(inputs...), pattern.Marked(s.flow(f))}), append(inputs, s.flow(f))
			}
		}
	}
	return some
}

func (s *scope) describeRerun(r structure.Rerun) string {
	merge, split := structure.Part{Nodes: r.Merges}.Names()+" merge", "that start together in "+s.model.Container().String()
	if len(r.Merges) == 1 && r.Merges[0] == r.Activity {
		merge = "it merges"
	} else if len(r.Merges) == 1 {
		merge = "the " + r.Merges[0].String() + " merges"
	}
	if r.Split != nil {
		split = "of the " + r.Split.String()
	}
	return fmt.Sprintf("%s can run twice, since %s branches %s without waiting for them", r.Activity, merge, split)
}
