package petri

import (
	"cmp"
	"slices"
	"strconv"
)

// A Builder assembles a [Net]. The zero value is an empty net.
//
// Arcs between the same two nodes add up, and a weight of zero adds no arc.
// Passing a negative number or a node of another builder is a programming
// error and panics.
type Builder struct {
	// Name becomes the name of the net.
	Name string

	places      []place
	transitions []transition
}

// AddPlace adds an empty place. If the name is taken, [Builder.Build] appends
// a number to it.
func (b *Builder) AddPlace(name string, origin Origin) Place {
	b.places = append(roomy(b.places), place{name: name, origin: origin})
	return Place(len(b.places) - 1)
}

// AddTransition adds a transition without arcs. If the name is taken,
// [Builder.Build] appends a number to it.
func (b *Builder) AddTransition(name string, origin Origin) Transition {
	b.transitions = append(roomy(b.transitions), transition{name: name, origin: origin})
	return Transition(len(b.transitions) - 1)
}

// roomy doubles a full list. Nodes are large, and append alone would copy each about four times.
func roomy[E any](list []E) []E {
	if len(list) < cap(list) {
		return list
	}
	return slices.Grow(list, len(list))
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
	n := &Net{name: b.Name, places: slices.Clone(b.places), transitions: slices.Clone(b.transitions)}
	distinguish(len(n.places), func(i int) *string { return &n.places[i].name })
	distinguish(len(n.transitions), func(i int) *string { return &n.transitions[i].name })
	sum := func(a, b int) int { return a + b }
	for i := range n.transitions {
		t := &n.transitions[i]
		t.pre = merge(slices.Clone(t.pre), sum)
		t.post = merge(slices.Clone(t.post), sum)
		t.inhibitors = merge(slices.Clone(t.inhibitors), func(a, b int) int { return min(a, b) })
		t.effect = append(make([]Arc, 0, len(t.pre)+len(t.post)), t.post...)
		for _, a := range t.pre {
			t.effect = append(t.effect, Arc{a.Place, -a.Weight})
		}
		t.effect = merge(t.effect, sum)
		n.index(Transition(i))
	}
	return n
}

// index enters t into the adjacency lists of its places.
func (n *Net) index(t Transition) {
	for _, a := range n.Pre(t) {
		n.places[a.Place].postset = append(n.places[a.Place].postset, t)
	}
	for _, a := range n.Inhibitors(t) {
		n.places[a.Place].inhibited = append(n.places[a.Place].inhibited, t)
	}
	for _, a := range n.Effect(t) {
		if p := &n.places[a.Place]; a.Weight > 0 {
			p.increasers = append(p.increasers, t)
		} else {
			p.decreasers = append(p.decreasers, t)
		}
	}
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
	return slices.Clip(slices.DeleteFunc(merged, func(a Arc) bool { return a.Weight == 0 }))
}

// distinguish makes n names unique. The first bearer of a name keeps it.
func distinguish(n int, name func(int) *string) {
	bearers := make(map[string]int, n)
	var repeated []int
	for i := range n {
		if bearers[*name(i)] > 0 {
			repeated = append(repeated, i)
		}
		bearers[*name(i)] = 1
	}
	for _, i := range repeated {
		base := *name(i)
		for bearers[*name(i)] > 0 {
			bearers[base]++
			*name(i) = base + "_" + strconv.Itoa(bearers[base])
		}
		bearers[*name(i)] = 1
	}
}

// Edit returns a builder that holds a copy of n under the same node numbers.
func (n *Net) Edit() *Builder {
	b := &Builder{Name: n.name, transitions: slices.Clone(n.transitions)}
	for _, p := range n.places {
		b.Mark(b.AddPlace(p.name, p.origin), p.initial)
	}
	return b
}
