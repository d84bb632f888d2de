package patterns

import (
	"slices"
)

// A usage over-approximates which parts of a draft a run can use: a transition
// counts as usable once each place that it needs can be marked.
type usage struct {
	draft    *Draft
	markable []bool // by place
	usable   []bool // by transition
	// stoppers holds, for each region, where its usable stopping transitions run.
	stoppers map[*Region]*Crowd

	missing []int32   // by transition, the needs not yet markable
	needers [][]int32 // by place
	ready   []*Transition
	// dormant lists the OnStop transitions that lack nothing but a stop of the
	// region, and stirred the regions whose stoppers have grown since they were looked at.
	dormant map[*Region][]*Transition
	stirred []*Region
}

func analyse(d *Draft) *usage {
	u := &usage{
		draft:    d,
		markable: make([]bool, len(d.places)),
		usable:   make([]bool, len(d.transitions)),
		stoppers: map[*Region]*Crowd{},
		missing:  make([]int32, len(d.transitions)),
		needers:  make([][]int32, len(d.places)),
		dormant:  map[*Region][]*Transition{},
	}
	for i, t := range d.transitions {
		if !d.Spend(t.arcs()) {
			return u
		}
		for _, needs := range [][]Place{t.from, t.reads} {
			for _, p := range needs {
				p = d.resolve(p)
				u.needers[p] = append(u.needers[p], int32(i))
				u.missing[i]++
			}
		}
		if u.missing[i] == 0 {
			u.ready = append(u.ready, t)
		}
	}
	for p := range d.places {
		if d.places[p].tokens > 0 {
			u.mark(Place(p))
		}
	}
	u.saturate()
	return u
}

func (u *usage) saturate() {
	for len(u.ready)+len(u.stirred) > 0 && u.draft.Spend(1) {
		if last := len(u.ready) - 1; last >= 0 {
			t := u.ready[last]
			u.ready = u.ready[:last]
			u.consider(t)
			continue
		}
		r := u.stirred[0]
		u.stirred = u.stirred[1:]
		waiting := u.dormant[r]
		u.draft.Spend(len(waiting))
		u.dormant[r] = slices.DeleteFunc(waiting, func(t *Transition) bool {
			if !u.usable[t.index] && u.interrupts(r, t) {
				u.use(t)
			}
			return u.usable[t.index]
		})
	}
}

func (u *usage) consider(t *Transition) {
	if !t.onStop || len(u.interrupters(t)) > 0 {
		u.use(t)
		return
	}
	for r := t.region; r != nil; r = r.outer {
		u.dormant[r] = append(u.dormant[r], t)
	}
}

func (u *usage) use(t *Transition) {
	u.usable[t.index] = true
	for _, p := range t.to {
		u.mark(u.draft.resolve(p))
	}
	for _, r := range t.stops {
		if u.stoppers[r] == nil {
			u.stoppers[r] = &Crowd{}
		}
		if u.stoppers[r].add(t.source) && (len(u.stirred) == 0 || u.stirred[len(u.stirred)-1] != r) {
			u.stirred = append(u.stirred, r)
		}
	}
}

func (u *usage) mark(p Place) {
	if u.markable[p] {
		return
	}
	u.markable[p] = true
	for _, i := range u.needers[p] {
		if u.missing[i]--; u.missing[i] == 0 {
			u.ready = append(u.ready, u.draft.transitions[i])
		}
	}
}

func (u *usage) interrupts(r *Region, t *Transition) bool {
	stoppers := u.stoppers[r]
	return stoppers != nil && stoppers.beside(t.strand)
}

// interrupters returns the regions around t that can stop while t waits.
func (u *usage) interrupters(t *Transition) []*Region {
	var regions []*Region
	for r := t.region; r != nil; r = r.outer {
		u.draft.Spend(1)
		if u.draft.Options.NoPrune || u.interrupts(r, t) {
			regions = append(regions, r)
		}
	}
	return regions
}

// changing returns, by place, whether a usable transition changes its tokens.
func (u *usage) changing() []bool {
	d := u.draft
	changing, effect := make([]bool, len(d.places)), make([]int32, len(d.places))
	for _, t := range d.transitions {
		if !u.usable[t.index] {
			continue
		}
		for _, p := range t.from {
			effect[d.resolve(p)]--
		}
		for _, p := range t.to {
			effect[d.resolve(p)]++
		}
		for _, arcs := range [][]Place{t.from, t.to} {
			for _, p := range arcs {
				if p = d.resolve(p); effect[p] != 0 {
					changing[p], effect[p] = true, 0
				}
			}
		}
	}
	return changing
}

// Markable returns a test for the places that, as far as pruning can tell, a
// run of the present draft may mark. A translator can use it to learn what a
// second draft must have.
func (d *Draft) Markable() func(Place) bool {
	u := analyse(d)
	return func(p Place) bool { return u.markable[d.resolve(p)] }
}
