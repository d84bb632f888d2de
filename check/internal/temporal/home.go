package temporal

import (
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/stubborn"
	"github.com/petrel/petrel/petri"
)

// An outlook says where the runs of a net can end up.
type outlook struct {
	// home is a home space: from every reachable marking, one of these can be
	// reached. It is nil if there are too many to keep.
	home []petri.Marking
	// mortal is set if a dead marking can always be reached, and terminates if
	// every run reaches one.
	mortal, terminates bool
}

// maxHomeTokens limits the size of a home space, in markings times places.
const maxHomeTokens = 1 << 20

// A survey explores the graph that basic stubborn sets leave, which is often
// tiny, and expands a state of each terminal component that ignores a transition.
// Every run of the net can then be continued into one of those components, and
// the graph has a cycle if the net has an infinite run (Valmari and Hansen,
// "Stubborn set intuition explained").
type survey struct {
	*graph
	sets    *stubborn.Sets
	outlook outlook
	crowded bool
	// position is, by state, the index in live plus one, or finished.
	position []uint32
	live     []state
	roots    []surveyRoot
	frames   []surveyFrame
}

type surveyRoot struct {
	position uint32
	leaves   bool // an edge leads out of the component
}

type surveyFrame struct {
	state state
	rest  span
}

// surveyNet returns nil if the reduced graph has more than maxEdges edges or
// the budget runs out.
func surveyNet(g *graph, maxEdges int64) *outlook {
	s := &survey{graph: g, sets: stubborn.New(g.net), outlook: outlook{mortal: true, terminates: true}}
	for s.visit(0); len(s.frames) > 0 && s.err == nil; {
		if int64(len(s.edges)) > maxEdges {
			return nil
		}
		f := &s.frames[len(s.frames)-1]
		if f.rest.count == 0 {
			s.leave(f)
			continue
		}
		e := f.rest.first
		f.rest = span{e + 1, f.rest.count - 1}
		if s.edges[e].transition != stutter {
			s.visit(s.follow(f.state, e))
		}
	}
	if s.err != nil {
		return nil
	}
	if s.crowded {
		s.outlook.home = nil
	}
	return &s.outlook
}

func (s *survey) visit(to state) {
	if s.err != nil || !cover(s.meter, &s.position, to, &s.err) {
		return
	}
	switch position := s.position[to]; position {
	case 0:
		s.spans[to] = s.newSpan(to, s.sets.Reduce(s.marking(to), s.enabled(to)))
		push(s.meter, &s.live, to, &s.err)
		s.position[to] = uint32(len(s.live))
		push(s.meter, &s.roots, surveyRoot{position: s.position[to]}, &s.err)
		push(s.meter, &s.frames, surveyFrame{to, s.spans[to]}, &s.err)
	case finished:
		s.roots[len(s.roots)-1].leaves = true
	default:
		s.outlook.terminates = false
		for top := len(s.roots) - 1; s.roots[top].position > position; top-- {
			s.roots[top-1].leaves = s.roots[top-1].leaves || s.roots[top].leaves
			s.roots = s.roots[:top]
		}
	}
}

func (s *survey) leave(f *surveyFrame) {
	root := s.roots[len(s.roots)-1]
	if root.position != s.position[f.state] {
		s.frames = s.frames[:len(s.frames)-1]
		return
	}
	members := s.live[root.position-1:]
	if !root.leaves {
		if s.ignores(members) {
			s.spans[f.state] = s.newSpan(f.state, s.enabled(f.state))
			f.rest = s.spans[f.state]
			return
		}
		s.settle(f.state)
	}
	for _, member := range members {
		s.position[member] = finished
	}
	s.frames, s.live, s.roots = s.frames[:len(s.frames)-1], s.live[:root.position-1], s.roots[:len(s.roots)-1]
	if len(s.roots) > 0 {
		s.roots[len(s.roots)-1].leaves = true
	}
}

// ignores reports whether a transition that the first member enables fires in
// none. One that a stubborn set leaves out stays enabled, so one member tells.
func (s *survey) ignores(members []state) bool {
	waiting := slices.Clone(s.enabled(members[0]))
	for _, member := range members {
		for _, e := range s.edgesIn(s.spans[member]) {
			if i, found := slices.BinarySearch(waiting, e.transition); found {
				waiting = slices.Delete(waiting, i, i+1)
			}
		}
	}
	return len(waiting) > 0
}

// settle records a state of a terminal component.
func (s *survey) settle(at state) {
	s.outlook.mortal = s.outlook.mortal && len(s.enabled(at)) == 0
	if s.crowded = len(s.outlook.home)*s.net.NumPlaces() > maxHomeTokens; !s.crowded {
		s.outlook.home = append(s.outlook.home, slices.Clone(s.marking(at)))
	}
}

func isDead(net *packed.Net, m petri.Marking) bool { return petri.Deadlock{}.Holds(net.Net, m) }
