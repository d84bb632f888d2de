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
	ways := make([]pattern.Group, len(reruns))
	for i, r := range reruns {
		if s.net.Spend(len(r.Way.Flows) / 16); s.net.TooLarge() {
			return func() {}
		}
		if r.Around {
			s.net.Draft.Hazard(noDoubleRuns, r.Activity.Element, s.describeRerun(r), s.meetAround(r))
			continue
		}
		m := pattern.NewMonitor(s.pattern.Body.For(r.Activity.Element), &ways[i])
		watched := &s.nodes[r.Activity.Vertex]
		watched.monitors = append(watched.monitors, m)
		if s.whenLeft(r.Entries, m.Idle); r.Split == nil || isStartGateway(r.Split) {
			s.onOpen = pattern.Join(s.onOpen, m.Watch)
		} else {
			s.whenLeft(structure.Part{Nodes: []*bpmn.Node{r.Split}}, m.Idle)
			s.onSeveral[r.Split.Vertex] = pattern.Join(s.onSeveral[r.Split.Vertex], m.Offer)
		}
		s.net.Draft.Hazard(noDoubleRuns, r.Activity.Element, s.describeRerun(r), m.Twice)
	}
	return func() {
		for i, r := range reruns {
			ways[i].Places = slices.Concat(s.placesOf(r.Way), s.placesOf(r.Entries))
			if early := s.nodes[r.Activity.Vertex].early; early != nil {
				ways[i].Places = append(ways[i].Places, early)
			}
		}
	}
}

// meetAround returns the predicate that two branches have both come back to a merge before
// their own split. The activity is behind the next firing then, which a monitor does not watch.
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
