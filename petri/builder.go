package petri

import (
	"cmp"
	"slices"
)

// A Builder assembles a [Net]. The zero value is an empty net.
//
// Arcs between the same two nodes add up, and a weight of zero adds no arc.
// Passing a negative number or a node of another builder is a programming
// error and panics.
type Builder struct {
	// Name becomes the name of the net.
	Name string

	places                      []place
	transitions                 []*transition
	placeNames, transitionNames []string
}

// AddPlace adds an empty place. If the name is taken, [Builder.Build] appends
// a number to it.
func (b *Builder) AddPlace(name string, origin Origin) Place {
	b.places, b.placeNames = append(b.places, place{origin: origin}), append(b.placeNames, name)
	return Place(len(b.places) - 1)
}

// AddTransition adds a transition without arcs. If the name is taken,
// [Builder.Build] appends a number to it.
func (b *Builder) AddTransition(name string, origin Origin) Transition {
	b.transitions = append(b.transitions, new(transition{origin: origin}))
	b.transitionNames = append(b.transitionNames, name)
	return Transition(len(b.transitions) - 1)
}

// AddTransitionLike adds a transition with the origin and the arcs that t has in n,
// whose places the builder must have under the same numbers.
func (b *Builder) AddTransitionLike(name string, n *Net, t Transition) Transition {
	return b.AddTransitionMapped(name, n, t, func(a Arc) Arc { return a })
}

// AddTransitionMapped is [Builder.AddTransitionLike] with the image of each arc, which is left out if its weight is zero.
func (b *Builder) AddTransitionMapped(name string, n *Net, t Transition, image func(Arc) Arc) Transition {
	mapped := b.AddTransition(name, n.TransitionOrigin(t))
	connect := func(arcs []Arc, add func(Transition, Place, int)) {
		for _, a := range arcs {
			if a = image(a); a.Weight != 0 {
				add(mapped, a.Place, a.Weight)
			}
		}
	}
	connect(n.Pre(t), b.Consume)
	connect(n.Post(t), b.Produce)
	connect(n.Inhibitors(t), b.Inhibit)
	return mapped
}

// NumPlaces returns the number of places added so far.
func (b *Builder) NumPlaces() int { return len(b.places) }

// NumTransitions returns the number of transitions added so far.
func (b *Builder) NumTransitions() int { return len(b.transitions) }

// Mark adds tokens to the initial marking of p.
func (b *Builder) Mark(p Place, tokens int) {
	b.places[p].initial += b.arc(p, tokens).Weight
}

// Consume makes t take tokens from p.
func (b *Builder) Consume(t Transition, p Place, tokens int) {
	b.transitions[t].pre = append(b.transitions[t].pre, b.arc(p, tokens))
}

// Produce makes t put tokens on p.
func (b *Builder) Produce(t Transition, p Place, tokens int) {
	b.transitions[t].post = append(b.transitions[t].post, b.arc(p, tokens))
}

// Read makes t need tokens on p without taking them.
func (b *Builder) Read(t Transition, p Place, tokens int) {
	b.Consume(t, p, tokens)
	b.Produce(t, p, tokens)
}

// Inhibit disables t while p holds at least the given number of tokens, which
// must be positive. Of several such arcs from one place, the lightest counts.
func (b *Builder) Inhibit(t Transition, p Place, tokens int) {
	if tokens == 0 {
		panic("petri: inhibitor arc of weight zero")
	}
	b.transitions[t].inhibitors = append(b.transitions[t].inhibitors, b.arc(p, tokens))
}

// SetFairness declares the fairness of t.
func (b *Builder) SetFairness(t Transition, f Fairness) { b.transitions[t].fairness = f }

// Inscribe attaches an inscription to t.
func (b *Builder) Inscribe(t Transition, i Inscription) { b.transitions[t].inscription = i }

func (b *Builder) arc(p Place, weight int) Arc {
	if weight < 0 || p < 0 || int(p) >= len(b.places) {
		panic("petri: negative number of tokens, or unknown place")
	}
	return Arc{p, weight}
}

// Build returns the net. The builder stays usable and shares nothing with it.
func (b *Builder) Build() *Net {
	n := &Net{
		name: b.Name, placeNames: distinguished(b.placeNames), transitionNames: distinguished(b.transitionNames),
		places: slices.Clone(b.places), neighbours: make([]neighbours, len(b.places)), transitions: make([]transition, len(b.transitions)),
	}
	var buffer []Arc
	merged := func(list []Arc, combine func(a, b int) int) []Arc {
		buffer = append(buffer[:0], list...)
		return slices.Clone(merge(buffer, combine))
	}
	sum := func(a, b int) int { return a + b }
	var effect []Arc
	for i := range n.transitions {
		t := &n.transitions[i]
		*t = *b.transitions[i]
		t.pre, t.post = merged(t.pre, sum), merged(t.post, sum)
		t.inhibitors = merged(t.inhibitors, func(a, b int) int { return min(a, b) })
		effect = difference(effect[:0], t.post, t.pre)
		t.effect = slices.Clone(effect)
		n.index(Transition(i))
	}
	return n
}

// index enters t into the adjacency lists of its places.
func (n *Net) index(t Transition) {
	for _, a := range n.Pre(t) {
		n.neighbours[a.Place].postset = append(n.neighbours[a.Place].postset, t)
	}
	for _, a := range n.Inhibitors(t) {
		n.neighbours[a.Place].inhibited = append(n.neighbours[a.Place].inhibited, t)
	}
	for _, a := range n.Effect(t) {
		if p := &n.neighbours[a.Place]; a.Weight > 0 {
			p.increasers = append(p.increasers, t)
		} else {
			p.decreasers = append(p.decreasers, t)
		}
	}
}

// difference appends to arcs what post has more or less than pre. Both are merged.
func difference(arcs, post, pre []Arc) []Arc {
	for _, a := range pre {
		for ; len(post) > 0 && post[0].Place < a.Place; post = post[1:] {
			arcs = append(arcs, post[0])
		}
		gain := -a.Weight
		if len(post) > 0 && post[0].Place == a.Place {
			gain, post = gain+post[0].Weight, post[1:]
		}
		if gain != 0 {
			arcs = append(arcs, Arc{a.Place, gain})
		}
	}
	return append(arcs, post...)
}

// merge sorts arcs in place, combines those of one place and drops zero weights.
func merge(arcs []Arc, combine func(a, b int) int) []Arc {
	slices.SortFunc(arcs, func(a, b Arc) int { return cmp.Compare(a.Place, b.Place) })
	merged := arcs[:0]
	for _, a := range arcs {
		if last := len(merged) - 1; last >= 0 && merged[last].Place == a.Place {
			merged[last].Weight = combine(merged[last].Weight, a.Weight)
		} else {
			merged = append(merged, a)
		}
	}
	return slices.DeleteFunc(merged, func(a Arc) bool { return a.Weight == 0 })
}

// Edit returns a builder that holds a copy of n under the same node numbers.
func (n *Net) Edit() *Builder {
	b := &Builder{Name: n.name}
	for i, t := range n.transitions {
		b.AddTransition(n.transitionNames[i], t.origin)
		*b.transitions[i] = t
	}
	for i, p := range n.places {
		b.Mark(b.AddPlace(n.placeNames[i], p.origin), p.initial)
	}
	return b
}
