package plan

import (
	"slices"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
	"github.com/petrel/petrel/petri/reduce"
)

// A goal is a question as the techniques see it.
type goal struct {
	ask.Question
	// number is its position among the questions of the call.
	number int
	// predicate is Goal in normal form.
	predicate petri.Predicate
	// negated is set if the caller has asked the opposite.
	negated bool
}

func newGoal(n *petri.Net, number int, q ask.Question) goal {
	g := goal{Question: q, number: number}
	if q.Kind == ask.Formula {
		g.Kind, g.Goal, g.negated = classify(q.Formula)
	}
	if g.Goal != nil {
		g.predicate = linear.Normal(n, g.Goal)
	}
	return g
}

// needsDeadlock reports whether g can only hold in a dead marking.
func (g goal) needsDeadlock() bool {
	conjuncts, ok := g.predicate.(petri.And)
	if !ok {
		conjuncts = petri.And{g.predicate}
	}
	return slices.ContainsFunc(conjuncts, func(p petri.Predicate) bool { return p == petri.Deadlock{} })
}

// whenDead returns what g asks of a dead marking. Spelt out, deadness is as large as the net.
func (g goal) whenDead() petri.Predicate {
	return linear.Map(g.predicate, func(atom petri.Predicate) petri.Predicate {
		if _, ok := atom.(petri.Deadlock); ok {
			return petri.Const(true)
		}
		return atom
	})
}

// replace returns g with each predicate replaced, always in the same order.
func (g goal) replace(by func(petri.Predicate) petri.Predicate) goal {
	if g.End != nil {
		g.End = g.End.Map(by)
	} else {
		g.predicate = by(g.predicate)
		g.Goal = g.predicate
	}
	return g
}

// predicates lists what the goals look at.
func predicates(goals []goal) (all []petri.Predicate) {
	for _, g := range goals {
		g.replace(func(p petri.Predicate) petri.Predicate { all = append(all, p); return p })
	}
	return all
}

// A view is a net on which some of the goals can be decided: the given one, or
// a reduction of it.
type view struct {
	net   *packed.Net
	goals []goal
	// reduction is nil for the given net.
	reduction *reduce.Reduction
	// preparation names what led to the view.
	preparation ask.Techniques
}

// reduced applies the structural rules that keep the goals, if the options allow.
func (v *view) reduced(o ask.Options) *view {
	if !o.Structural {
		return v
	}
	preserve := reduce.Markings
	for _, g := range v.goals {
		if g.Kind != ask.Reach {
			preserve = reduce.Deadlocks
		} else if _, deadlock := linear.Inequalities(g.predicate); deadlock {
			preserve = reduce.Deadlocks
		}
	}
	r := reduce.Net(o.Budget.Context(), v.net.Net, preserve, predicates(v.goals))
	if r.Net == v.net.Net {
		return v
	}
	smaller := &view{net: packed.Compile(r.Net), reduction: r, preparation: append(slices.Clip(v.preparation), "structural reduction")}
	rest := r.Predicates
	for _, g := range v.goals {
		smaller.goals = append(smaller.goals, g.replace(func(petri.Predicate) (p petri.Predicate) {
			p, rest = rest[0], rest[1:]
			return p
		}))
	}
	return smaller
}

// lift returns the run of the given net that a run of the view stands for.
func (v *view) lift(path, cycle []petri.Transition) *search.Run {
	if v.reduction != nil {
		path, cycle = v.reduction.Lasso(path, cycle)
	}
	return &search.Run{Path: path, Cycle: cycle}
}

// found returns the finding of techniques that ran on the view.
func (v *view) found(g goal, verdict ask.Verdict, states int, techniques ...string) finding {
	f := finding{goal: g.number, Answer: ask.Answer{Verdict: verdict, States: int64(states)}}
	f.Techniques.Add(techniques...)
	f.Techniques.Add(v.preparation...)
	return f
}

// shown has the groups for which a worker has given a run.
type shown map[int]bool

// wants reports whether the finding on g that a worker is about to make needs a run.
func (s shown) wants(g goal) bool {
	if g.Runs != ask.OneRun {
		return g.Runs == ask.WithRun
	}
	first := !s[g.Group]
	s[g.Group] = true
	return first
}

// StartingAt returns n with another initial marking.
func StartingAt(n *petri.Net, m petri.Marking) *packed.Net {
	var b petri.Builder
	for p, tokens := range m {
		b.Mark(b.AddPlace(n.PlaceName(petri.Place(p)), n.PlaceOrigin(petri.Place(p))), tokens)
	}
	for t := range petri.Transition(n.NumTransitions()) {
		b.AddTransitionLike(n.TransitionName(t), n, t)
	}
	return packed.Compile(b.Build())
}

// size returns the number of nodes and arcs of n.
func size(n *petri.Net) int64 {
	total := n.NumPlaces()
	for t := range petri.Transition(n.NumTransitions()) {
		total += 1 + len(n.Pre(t)) + len(n.Post(t)) + len(n.Inhibitors(t))
	}
	return int64(total)
}
