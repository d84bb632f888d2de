package reach

import (
	"context"
	"slices"
	"strings"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
	"github.com/petrel/petrel/petri/reduce"
)

// A view is a net on which some of the goals can be decided: the given one, or
// a reduction of it.
type view struct {
	net   *packed.Net
	goals []goal
	// reduction is nil for the given net.
	reduction *reduce.Reduction
	// preparation names what led to the view, for the end of a technique's name.
	preparation string
}

type goal struct {
	// number is the position among the goals of the call.
	number int
	// predicate is in normal form.
	predicate petri.Predicate
}

func newView(n *petri.Net, goals []petri.Predicate) *view {
	v := &view{net: packed.Compile(n)}
	for i, g := range goals {
		v.goals = append(v.goals, goal{i, linear.Normal(n, g)})
	}
	return v
}

func predicates(goals []goal) []petri.Predicate {
	all := make([]petri.Predicate, len(goals))
	for i, g := range goals {
		all[i] = g.predicate
	}
	return all
}

// reduced applies the structural rules that keep the goals, or those of a
// stronger level.
func (v *view) reduced(ctx context.Context, preserve reduce.Preserve) *view {
	if _, deadlock := linear.Inequalities(petri.Or(predicates(v.goals))); deadlock {
		preserve = max(preserve, reduce.Deadlocks)
	}
	r := reduce.Net(ctx, v.net.Net, preserve, predicates(v.goals))
	if r.Net == v.net.Net {
		return v
	}
	smaller := &view{net: packed.Compile(r.Net), reduction: r, preparation: v.preparation + ", structural reduction"}
	for i, g := range v.goals {
		smaller.goals = append(smaller.goals, goal{g.number, r.Predicates[i]})
	}
	return smaller
}

// lift returns the run of the given net that a run of the view stands for.
func (v *view) lift(path []petri.Transition) []petri.Transition {
	if v.reduction == nil {
		return path
	}
	return v.reduction.Path(path)
}

// name completes the name of a technique that ran on the view.
func (v *view) name(technique string) string {
	return strings.TrimSuffix(technique, v.preparation) + v.preparation
}

// needsDeadlock reports whether g can only hold in a dead marking.
func (g goal) needsDeadlock() bool {
	conjuncts, ok := g.predicate.(petri.And)
	if !ok {
		conjuncts = petri.And{g.predicate}
	}
	return slices.ContainsFunc(conjuncts, func(p petri.Predicate) bool { return p == petri.Deadlock{} })
}

// StartingAt returns n with another initial marking.
func StartingAt(n *petri.Net, m petri.Marking) *petri.Net {
	var b petri.Builder
	for p, tokens := range m {
		b.Mark(b.AddPlace(n.PlaceName(petri.Place(p)), n.PlaceOrigin(petri.Place(p))), tokens)
	}
	for t := range petri.Transition(n.NumTransitions()) {
		b.AddTransition(n.TransitionName(t), n.TransitionOrigin(t))
		for _, a := range n.Pre(t) {
			b.Consume(t, a.Place, a.Weight)
		}
		for _, a := range n.Post(t) {
			b.Produce(t, a.Place, a.Weight)
		}
		for _, a := range n.Inhibitors(t) {
			b.Inhibit(t, a.Place, a.Weight)
		}
	}
	return b.Build()
}

// size returns the number of nodes and arcs of n.
func size(n *petri.Net) int64 {
	total := n.NumPlaces()
	for t := range petri.Transition(n.NumTransitions()) {
		total += 1 + len(n.Pre(t)) + len(n.Post(t)) + len(n.Inhibitors(t))
	}
	return int64(total)
}
