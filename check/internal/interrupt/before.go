package interrupt

import (
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/invariant"
	"github.com/petrel/petrel/petri/linear"
)

// before answers q for the runs without a fault, and returns a run that ends with a
// fault of each kind that it meets. All that it finds is true of the whole net, but it
// may miss goals and groups.
//
// The search halts after a fault, which therefore need not take the flags from anyone and
// conflicts only with the steps of its own branch.
//
// Unless the search fails, is stuck or tolerated, each of its states has a way to a terminal
// marking or a fault. So has the end of any run σ without a fault from such a state. For if σ has
// a member of the state's stubborn set, the first can be moved to the front, which leaves a
// shorter run from another state. If not, the first step of the way is enabled after σ too
// and commutes with it, which leaves a shorter way. A run to a terminal marking allows only
// the former, so the search sees all of those.
func (s *split) before(b *budget.Budget, q search.Query) (_ *search.Findings, faults [][]petri.Transition) {
	n, originals := s.untilFault()
	restore := func(run []petri.Transition) []petri.Transition {
		for i, t := range run {
			run[i] = originals[t]
		}
		return run
	}
	groups := make([][]petri.Transition, len(q.Groups))
	for g, group := range q.Groups {
		for _, t := range group {
			if u, copied := slices.BinarySearch(originals, t); copied {
				groups[g] = append(groups[g], petri.Transition(u))
			}
		}
	}
	met := map[int]bool{}
	q.Groups, q.Halt = groups, func(m petri.Marking, path func() []petri.Transition) bool {
		kind := slices.Index(m[len(s.flag):], 1)
		if kind >= 0 && !met[kind] {
			met[kind], faults = true, append(faults, restore(path()))
		}
		return kind >= 0
	}
	if q.Tolerance == nil { // With one, a livelock is searched in full, and so for a fault that leads out of it.
		never := n.Predicate(petri.Const(false))
		q.Tolerance = &search.Tolerance{Throughout: never, Somewhere: never}
	}
	f := search.Explore(b, n, q, search.Method{Stubborn: true, Ranks: s.ranks(b.Context(), n)})
	for _, run := range append(slices.Clone(f.Goals), f.Stuck) {
		if run != nil {
			restore(run.Path)
			restore(run.Cycle)
		}
	}
	f.Pump = nil
	return f, faults
}

// untilFault returns the net without arcs on the flags, and the originals of its
// transitions. Its places are the same, and one more for each kind of fault: all that
// a fault does is to take its other tokens and mark that.
func (s *split) untilFault() (_ *packed.Net, originals []petri.Transition) {
	n, b := s.net, withPlacesOf(s.net)
	allowed := func(t petri.Transition) bool {
		return !slices.ContainsFunc(n.Guards(t), func(g packed.Guard) bool { return s.flag[g.Place] && !g.Met(s.initial) })
	}
	empty := invariant.NeverMarked(n.Net, func(t petri.Transition) bool { return allowed(t) && !slices.ContainsFunc(n.Effect(t), s.onFlag) })
	kinds := map[string]petri.Place{}
	for t := range petri.Transition(n.NumTransitions()) {
		if !allowed(t) || starves(n, t, empty) {
			continue
		}
		outputs := n.Post(t)
		if slices.ContainsFunc(n.Effect(t), s.onFlag) {
			kind := linear.Key(slices.DeleteFunc(slices.Clone(n.Effect(t)), func(a petri.Arc) bool { return !s.onFlag(a) }))
			if _, known := kinds[kind]; !known {
				kinds[kind] = b.AddPlace("fault", petri.Origin{})
			}
			outputs = []petri.Arc{{Place: kinds[kind], Weight: 1}}
		}
		s.copy(b, n, t, outputs)
		originals = append(originals, t)
	}
	return packed.Compile(b.Build()), originals
}

func (s *split) onFlag(a petri.Arc) bool { return int(a.Place) < len(s.flag) && s.flag[a.Place] }

func starves(n *packed.Net, t petri.Transition, empty []bool) bool {
	return slices.ContainsFunc(n.Pre(t), func(a petri.Arc) bool { return empty[a.Place] })
}

func withPlacesOf(n *packed.Net) *petri.Builder {
	b := new(petri.Builder)
	for p, tokens := range n.Initial() {
		b.Mark(b.AddPlace(n.PlaceName(petri.Place(p)), petri.Origin{}), tokens)
	}
	return b
}

// copy adds a transition with the guards of t and the given outputs, but no arcs on the flags.
func (s *split) copy(b *petri.Builder, n *packed.Net, t petri.Transition, outputs []petri.Arc) {
	u := b.AddTransition(n.TransitionName(t), petri.Origin{})
	connect := func(arcs []petri.Arc, add func(petri.Transition, petri.Place, int)) {
		for _, a := range arcs {
			if !s.onFlag(a) {
				add(u, a.Place, a.Weight)
			}
		}
	}
	connect(n.Pre(t), b.Consume)
	connect(n.Inhibitors(t), b.Inhibit)
	connect(outputs, b.Produce)
}
