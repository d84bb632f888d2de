package temporal

import (
	"math"
	"slices"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/ltl/logic"
	"github.com/petrel/petrel/petri"
)

// edgesPerStep is how many edges can be listed for the price of following one.
const edgesPerStep = 8

// A descentSearch looks depth first for a run that shows E(a U b) or E(a R b).
// Components that it completes have none, and when it succeeds, all the others
// have one. So each state is searched once for each part, if fuel allows.
type descentSearch struct {
	*local
	part  *part
	want  ask.Verdict
	style style
	// guessed is set once a maybe has been read as the unwanted answer.
	guessed bool
	frames  []descentFrame
	live    []state
	roots   []uint32 // the order of the oldest state of each component
}

type descentFrame struct {
	state     state
	firstEdge uint32
	// partial is set while a cycle through this state might ignore transitions.
	partial bool
}

// The order of a state whose component is complete has this bit.
const finished = 1 << 31

// search settles p in s, and in the states on the way, as far as it can.
func (l *local) search(p *part, s state, want ask.Verdict) {
	if p.clock > math.MaxInt32/2 {
		clear(p.order)
		p.clock = 0
	}
	p.base = p.clock
	first := len(l.agenda.edges)
	d := descentSearch{local: l, part: p, want: want, style: l.style()}
	if d.run(s) && (want == ask.Yes || !d.guessed) {
		for _, s := range d.live {
			l.record(p, s, ask.Yes)
		}
	}
	l.agenda.edges = l.agenda.edges[:first]
	d.meter.Refund(reserved(d.frames) + reserved(d.live) + reserved(d.roots))
}

func (d *descentSearch) run(s state) (found bool) {
	found = d.visit(s, stutter)
	for !found && len(d.frames) > 0 && !d.exhausted() {
		f := d.frames[len(d.frames)-1]
		if len(d.agenda.edges) == int(f.firstEdge) {
			d.leave()
			continue
		}
		e := d.agenda.take()
		found = d.visit(d.follow(f.state, e), d.edges[e].transition)
	}
	return found
}

// operand evaluates an operand, and guesses against the wanted answer if it must.
func (d *descentSearch) operand(i int, s state) bool {
	value := d.evaluate(d.part.operands[i], s, d.want)
	if value == ask.Unknown {
		d.guessed, value = true, -d.want
	}
	return value == ask.Yes
}

// visit reports whether an edge to s completes a run.
func (d *descentSearch) visit(s state, by petri.Transition) bool {
	p := d.part
	if d.step(); d.err != nil || !cover(d.meter, &p.order, s, &d.err) {
		return false
	}
	if value := p.known(s); value != ask.Unknown {
		return value == ask.Yes
	}
	if order := p.order[s]; order&^finished > p.base {
		return order&finished == 0 && d.closeCycle(order)
	}
	if p.clock == math.MaxInt32 {
		d.limit = d.spent
		return false
	}
	p.clock++
	p.order[s] = p.clock
	push(d.meter, &d.live, s, &d.err)
	push(d.meter, &d.roots, p.clock, &d.err)
	if !push(d.meter, &d.frames, descentFrame{state: s, firstEdge: uint32(len(d.agenda.edges))}, &d.err) {
		return false
	}
	switch {
	case p.Op == logic.Until && d.operand(1, s):
		return true
	case p.Op == logic.Until && d.operand(0, s):
		d.expand(s, by)
	case p.Op == logic.Release && d.operand(1, s):
		if d.operand(0, s) {
			return true
		}
		d.expand(s, by)
	}
	return false
}

// closeCycle handles an edge back to a live state. For R that is a run that
// never ends. For U it merges components, and calls for the cycle proviso.
func (d *descentSearch) closeCycle(order uint32) bool {
	if d.part.Op == logic.Release {
		return true
	}
	for d.roots[len(d.roots)-1] > order {
		d.roots = d.roots[:len(d.roots)-1]
	}
	if f := &d.frames[len(d.frames)-1]; f.partial {
		f.partial, d.agenda.edges = false, d.agenda.edges[:f.firstEdge]
		d.fail(d.agenda.add(d.meter, d.all(f.state)))
	}
	return false
}

func (d *descentSearch) expand(s state, by petri.Transition) {
	if d.want == ask.Yes && d.maxDepth > 0 && len(d.frames) > d.maxDepth {
		d.guessed = true
		return
	}
	p, a, f := d.part, d.agenda, &d.frames[len(d.frames)-1]
	var helpful []petri.Transition
	if p.guide != nil && p.guide.dead == nil && (d.style.guided || d.want == ask.No) && !d.holds(p.guide, s) {
		helpful = a.toward(d.marking(s), p.guide.live)
		if d.spent += int64(len(a.queue) / edgesPerStep); len(helpful) == 0 {
			return
		}
	}
	if helpful == nil && d.style.guided && d.unit > 0 && d.want == ask.Yes && len(p.hints) > 0 {
		if hint := p.hints[d.style.salt>>8%uint64(len(p.hints))]; !d.holds(hint, s) {
			helpful = a.toward(d.marking(s), hint.live)
			d.spent += int64(len(a.queue) / edgesPerStep)
		}
	}
	edges := d.all(s)
	d.spent += int64(edges.count / edgesPerStep)
	d.fail(a.add(d.meter, edges))
	if subset, reduced := d.stubborn(s); reduced && d.err == nil {
		kept := slices.DeleteFunc(a.edges[f.firstEdge:], func(e uint32) bool {
			_, found := slices.BinarySearch(subset, d.edges[e].transition)
			return !found
		})
		d.reduced = true
		a.edges, f.partial = a.edges[:int(f.firstEdge)+len(kept)], !p.isDirected()
	}
	a.arrange(d.graph, int(f.firstEdge), d.style, by, helpful)
}

// stubborn returns the transitions that are enough to fire in s, if they are
// not all. That is known for formulas whose operands are predicates: they are
// also formulas of LTL without X, and EF has goal-directed sets.
func (d *descentSearch) stubborn(s state) (subset []petri.Transition, reduced bool) {
	p := d.part
	if p.visible == nil || d.want == ask.Yes && d.style.salt%2 == 1 {
		return nil, false
	}
	enabled := d.enabled(s)
	d.spent += 2
	if p.isDirected() {
		subset = d.sets.Toward(d.marking(s), enabled, p.guide.live)
	} else {
		d.sets.SetVisible(p.visible)
		subset = d.sets.Reduce(d.marking(s), enabled)
	}
	return subset, len(subset) < len(enabled)
}

// isDirected reports whether p is EF of a predicate that has goal-directed sets.
func (p *part) isDirected() bool { return p.IsFinally(logic.Exists) && p.guide.dead == nil }

func (d *descentSearch) leave() {
	p, s := d.part, d.frames[len(d.frames)-1].state
	d.frames = d.frames[:len(d.frames)-1]
	if d.roots[len(d.roots)-1] != p.order[s] {
		return
	}
	d.roots = d.roots[:len(d.roots)-1]
	for member := unexplored; member != s; {
		member, d.live = d.live[len(d.live)-1], d.live[:len(d.live)-1]
		if p.order[member] |= finished; d.want == ask.No || !d.guessed {
			d.record(p, member, ask.No)
		}
	}
}
