package reduce

import (
	"slices"
	"strconv"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
)

// An edit collects the changes that one rule makes to a net.
type edit struct {
	*Reduction
	initial petri.Marking
	// observed marks the places that a predicate reads and a transition changes.
	observed []bool

	droppedPlaces, droppedTransitions []bool
	// fused are sequences that become one transition each.
	fused [][]petri.Transition
	// early fires before the new initial marking.
	early []petri.Transition
}

// apply reports whether the rule changed the net.
func (r *Reduction) apply(rule rule) bool {
	e := &edit{
		Reduction:          r,
		initial:            r.Net.Initial(),
		observed:           make([]bool, r.Net.NumPlaces()),
		droppedPlaces:      make([]bool, r.Net.NumPlaces()),
		droppedTransitions: make([]bool, r.Net.NumTransitions()),
	}
	for _, p := range r.Predicates {
		atoms, _ := linear.Inequalities(p)
		for _, atom := range atoms {
			for _, a := range atom.Sum {
				e.observed[a.Place] = len(r.Net.Increasers(a.Place))+len(r.Net.Decreasers(a.Place)) > 0
			}
		}
	}
	rule.plan(e)
	changed := slices.Contains(e.droppedPlaces, true) || slices.Contains(e.droppedTransitions, true)
	if changed {
		e.commit()
	}
	return changed
}

// gone stands for a place that the new net does not have.
const gone petri.Place = -1

func (e *edit) commit() {
	var b petri.Builder
	start := after(e.Net, e.early)
	places := make([]petri.Place, len(start))
	for p, tokens := range start {
		if places[p] = gone; !e.droppedPlaces[p] {
			places[p] = b.AddPlace(e.Net.PlaceName(petri.Place(p)), petri.Origin{})
			b.Mark(places[p], tokens)
		}
	}
	var recipes []*recipe
	add := func(sequence ...petri.Transition) {
		e.addSequence(&b, places, sequence)
		recipes = append(recipes, e.recipe(sequence))
	}
	for t, dropped := range e.droppedTransitions {
		if !dropped {
			add(petri.Transition(t))
		}
	}
	for _, sequence := range e.fused {
		add(sequence...)
	}
	for i, p := range e.Predicates {
		e.Predicates[i] = linear.Map(p, func(atom petri.Predicate) petri.Predicate { return e.translate(atom, places) })
	}
	early := e.recipe(e.early)
	e.prefix = &recipe{parts: []*recipe{e.prefix, early}, length: e.prefix.length + early.length}
	e.Net, e.recipes = b.Build(), recipes
}

// addSequence adds a transition that needs and does what the sequence does.
// No step of it may change a place that inhibits a later one.
func (e *edit) addSequence(b *petri.Builder, places []petri.Place, sequence []petri.Transition) {
	pre, post := e.Net.Pre(sequence[0]), e.Net.Post(sequence[0])
	for _, t := range sequence[1:] {
		pre = slices.Clip(pre)
		left := linear.Collect(slices.Concat(post, linear.AtLeast(e.Net.Pre(t), 0).Sum))
		post = slices.Clone(e.Net.Post(t))
		for _, a := range left {
			if a.Weight > 0 {
				post = append(post, a)
			} else {
				pre = append(pre, petri.Arc{Place: a.Place, Weight: -a.Weight})
			}
		}
	}
	fused := b.AddTransition("t"+strconv.Itoa(b.NumTransitions()), petri.Origin{})
	connect := func(arcs []petri.Arc, add func(petri.Transition, petri.Place, int)) {
		for _, a := range arcs {
			if places[a.Place] != gone {
				add(fused, places[a.Place], a.Weight)
			}
		}
	}
	connect(pre, b.Consume)
	connect(post, b.Produce)
	for _, t := range sequence {
		connect(e.Net.Inhibitors(t), b.Inhibit)
	}
}

// translate renumbers an atom. A dropped place that it reads is constant.
func (e *edit) translate(atom petri.Predicate, places []petri.Place) petri.Predicate {
	a, ok := atom.(petri.AtMost)
	if !ok {
		return atom
	}
	var sum []petri.Arc
	for _, term := range a.Sum {
		if places[term.Place] == gone {
			a.Bound -= term.Weight * e.initial[term.Place]
		} else {
			sum = append(sum, petri.Arc{Place: places[term.Place], Weight: term.Weight})
		}
	}
	return linear.Inequality(sum, a.Bound)
}

func weight(arcs []petri.Arc, p petri.Place) int {
	i, ok := slices.BinarySearchFunc(arcs, p, func(a petri.Arc, p petri.Place) int { return int(a.Place - p) })
	if !ok {
		return 0
	}
	return arcs[i].Weight
}
