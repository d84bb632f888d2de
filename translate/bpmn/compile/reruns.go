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
	ways, met := make([]pattern.Group, len(reruns)), make([]petri.Predicate, len(reruns))
	for i, r := range reruns {
		if s.net.Spend(len(r.Way.Flows) / 16); s.net.TooLarge() {
			return func() {}
		}
		if r.Around {
			met[i] = s.meetAround(r)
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
			if r.Around {
				s.net.Draft.Hazard(noDoubleRuns, r.Activity.Element, s.describeRerun(r), petri.And{met[i], s.dueTwice(r.Activity)})
				continue
			}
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
	var pairs [][2]*pattern.Place
	for _, merge := range r.Merges {
		var inputs []*pattern.Place
		for _, f := range r.Way.Flows {
			if f.Target != merge {
				continue
			}
			for _, other := range inputs {
				pairs = append(pairs, [2]*pattern.Place{other, s.flow(f)})
			}
			inputs = append(inputs, s.flow(f))
		}
	}
	m := pattern.NewMeeting(s.pattern.Body.For(r.Activity.Element), pairs)
	s.whenLeft(r.Entries, m.Idle)
	s.onSeveral[r.Split.Vertex] = pattern.Join(s.onSeveral[r.Split.Vertex], m.Offer)
	return m.Met
}

// dueTwice returns the predicate that n has the tokens for two starts.
func (s *scope) dueTwice(n *bpmn.Node) petri.Predicate {
	inputs := s.inputs(n)
	if early := s.nodes[n.Vertex].early; early != nil {
		inputs = append(inputs, early)
	}
	var some petri.Or
	for i, p := range inputs {
		quantity := max(n.StartQuantity, 1)
		some = append(some, p.AtLeast(2*quantity))
		if i > 0 && quantity == 1 {
			some = append(some, petri.And{pattern.Marked(inputs[:i]...), pattern.Marked(p)})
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
