// Package schedule orders the transitions of a workflow so that a search with
// stubborn sets stays narrow.
//
// Stubborn sets make concurrent branches take turns, but any order of turns is
// sound, and the order matters. While the outcome of a choice is still visible,
// say in a link that its target has yet to read, all that other branches do is
// explored once for each outcome. So a branch should finish a choice before
// another opens one, and should set a link when its target is ready for it.
// Concurrent branches then cost about the sum of their states, not the product.
package schedule

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/progress"
)

const (
	// lookahead is the number of transitions within which a choice is expected to close.
	lookahead = 256
	// horizon is the number of transitions among which to look for one that is awaited.
	horizon = 4096
	// maxCandidates is the number of ready transitions that are compared.
	maxCandidates = 96
	// sampleRuns is the number of random runs that tell which places are optional.
	sampleRuns = 10
	// effortPerNode keeps the time linear where gateways have thousands of branches.
	// Two hundred linked branches need about 3,000.
	effortPerNode = 5_000
)

// A planner sorts the net topologically, without the arcs that close loops. Its
// measure of a prefix is the number of places whose marking is in doubt after it.
type planner struct {
	net    *packed.Net
	places []place
	// inputs and outputs are the places before and after each transition.
	inputs, outputs [][]petri.Place
	// missing counts the inputs of a transition that still await producers.
	missing []int32
	// depth is the length of the longest chain of transitions before each.
	depth   []int32
	planned []bool
	order   []petri.Transition
	doubt   int
	queue   []petri.Transition
	// effort counts the list entries that were looked at.
	effort int64
}

type place struct {
	producers, consumers int32 // all of them
	produced, consumed   int32 // those that are planned
	optional             bool
	// awaitedAt is the length of the order when the place was last awaited, plus 1.
	awaitedAt int
}

// inDoubt reports whether some runs of the prefix leave a token here and others do not.
func (p *place) inDoubt() bool {
	if p.produced == 0 || p.consumed == p.consumers {
		return false
	}
	return p.optional || p.consumed > 0 || p.produced < p.producers
}

// AsNumbered returns ranks that leave the transitions in the order of the net.
func AsNumbered(n *packed.Net) []int32 {
	ranks := make([]int32, n.NumTransitions())
	for t := range ranks {
		ranks[t] = int32(t)
	}
	return ranks
}

// Ranks returns for each transition its position in the order.
func Ranks(n *packed.Net) []int32 { return Order(context.Background(), n) }

// Order returns for each transition its position in the order, or nil if ctx ends first.
func Order(ctx context.Context, n *packed.Net) []int32 {
	p := newPlanner(n)
	var ready []petri.Transition
	for t, missing := range p.missing {
		if missing == 0 {
			ready = append(ready, petri.Transition(t))
		}
	}
	for allowance := effortPerNode * int64(horizon+n.NumPlaces()+n.NumTransitions()); len(ready) > 0 && p.effort < allowance; {
		if ctx.Err() != nil {
			return nil
		}
		start := len(p.order)
		t, steps, doubt := p.choose(ready)
		if doubt > p.doubt {
			if awaited := p.awaited(); awaited != nil {
				t, steps, _ = p.choose(awaited)
			}
		}
		p.run(t, steps)
		ready = slices.DeleteFunc(append(ready, p.queue...), func(t petri.Transition) bool { return p.planned[t] })
		for _, t := range p.order[start:] {
			p.deepen(t)
		}
		slices.SortFunc(ready, func(a, b petri.Transition) int {
			if p.depth[a] != p.depth[b] {
				return int(p.depth[a] - p.depth[b])
			}
			return int(a - b)
		})
		ready, p.effort = slices.Compact(ready), p.effort+4*int64(len(ready))
	}
	for _, t := range ready { // with no effort left, one branch after another
		p.run(t, math.MaxInt)
	}
	ranks := make([]int32, n.NumTransitions())
	for rank, t := range p.order {
		ranks[t] = int32(rank)
	}
	return ranks
}

func newPlanner(n *packed.Net) *planner {
	transitions := n.NumTransitions()
	p := &planner{
		net: n, places: make([]place, n.NumPlaces()),
		inputs: make([][]petri.Place, transitions), outputs: make([][]petri.Place, transitions),
		missing: make([]int32, transitions), depth: make([]int32, transitions), planned: make([]bool, transitions),
	}
	position, initial := make([]int, n.NumPlaces()), n.Initial()
	for i, place := range progress.FlowOrder(n.Net) {
		position[place] = i
	}
	for t := range petri.Transition(transitions) {
		latest := 0
		for _, a := range n.Pre(t) {
			latest = max(latest, position[a.Place])
		}
		for _, a := range n.Effect(t) {
			if a.Weight < 0 {
				p.places[a.Place].consumers++
			} else if position[a.Place] > latest && initial[a.Place] == 0 {
				p.outputs[t] = append(p.outputs[t], a.Place)
				p.places[a.Place].producers++
			}
		}
	}
	for t := range petri.Transition(transitions) {
		for _, a := range n.Pre(t) {
			if p.places[a.Place].producers > 0 {
				p.missing[t]++
			}
			if n.EffectOn(t, a.Place) < 0 {
				p.inputs[t] = append(p.inputs[t], a.Place)
			}
		}
	}
	p.findOptional()
	return p
}

// findOptional marks the places that some random run leaves out.
func (p *planner) findOptional() {
	random := rand.New(rand.NewPCG(1, 1))
	for range sampleRuns {
		cursor, visited := packed.NewCursor(p.net), make([]bool, len(p.places))
		for range 4 * p.net.NumTransitions() {
			t, ok := cursor.Pick(random)
			if !ok {
				break
			}
			cursor.Fire(t)
			for _, place := range p.outputs[t] {
				visited[place] = true
			}
		}
		for i := range p.places {
			p.places[i].optional = p.places[i].optional || !visited[i]
		}
	}
}

// choose returns the ready transition, and the number of steps from it, that
// leave the least doubt. It takes the first that adds none.
func (p *planner) choose(ready []petri.Transition) (best petri.Transition, steps, least int) {
	start, before := len(p.order), p.doubt
	for _, t := range ready[:min(len(ready), maxCandidates)] {
		p.queue = append(p.queue[:0], t)
		for next := 0; len(p.order)-start < lookahead && p.step(&next); {
			if steps == 0 || p.doubt < least {
				best, steps, least = t, len(p.order)-start, p.doubt
			}
			if least <= before {
				break
			}
		}
		for len(p.order) > start {
			last := p.order[len(p.order)-1]
			p.order = p.order[:len(p.order)-1]
			p.count(last, -1)
		}
		if least <= before {
			break
		}
	}
	return best, steps, least
}

// awaited returns the ready transition that is closest to settling a place in doubt, or
// nil. Where more doubt cannot be avoided, it should at least help to end some: a branch
// that lags would otherwise leave link after link unread.
func (p *planner) awaited() []petri.Transition {
	queue, now := p.queue[:0], len(p.order)+1
	defer func() { p.queue, p.effort = queue, p.effort+int64(len(p.places)/16+len(queue)) }()
	for i := 0; i < len(p.places) && len(queue) < horizon; i++ {
		if p.places[i].inDoubt() {
			queue = append(queue, p.net.Decreasers(petri.Place(i))...)
		}
	}
	for i := 0; i < min(len(queue), horizon); i++ {
		t := queue[i]
		if p.planned[t] {
			continue
		} else if p.missing[t] == 0 {
			return []petri.Transition{t}
		}
		for _, a := range p.net.Pre(t) {
			if at := &p.places[a.Place]; at.produced < at.producers && at.awaitedAt != now && len(queue) < horizon {
				at.awaitedAt, queue = now, append(queue, p.net.Increasers(a.Place)...)
			}
		}
	}
	return nil
}

// run plans so many transitions from t on. Those that became ready are in the queue.
func (p *planner) run(t petri.Transition, steps int) {
	p.queue = append(p.queue[:0], t)
	for next := 0; steps > 0 && p.step(&next); {
		steps--
	}
}

// step plans the next transition of the queue, if there is one, and queues its
// rivals and what it makes ready.
func (p *planner) step(next *int) bool {
	for *next < len(p.queue) && p.planned[p.queue[*next]] {
		*next++
	}
	if *next == len(p.queue) {
		return false
	}
	t := p.queue[*next]
	p.order = append(p.order, t)
	p.count(t, +1)
	for _, place := range p.inputs[t] {
		if p.places[place].consumed == 1 {
			p.enqueue(p.net.Decreasers(place))
		}
	}
	for _, place := range p.outputs[t] {
		if at := p.places[place]; at.produced == at.producers {
			p.enqueue(p.net.Postset(place))
		}
	}
	return true
}

func (p *planner) enqueue(transitions []petri.Transition) {
	p.effort += int64(len(transitions))
	for _, t := range transitions {
		if p.missing[t] == 0 && !p.planned[t] {
			p.queue = append(p.queue, t)
		}
	}
}

// count adds t to the prefix, or with a negative sign takes it out.
func (p *planner) count(t petri.Transition, sign int32) {
	p.planned[t], p.effort = sign > 0, p.effort+int64(1+len(p.inputs[t])+len(p.outputs[t]))
	change := func(at *place, counter *int32) {
		if at.inDoubt() {
			p.doubt--
		}
		if *counter += sign; at.inDoubt() {
			p.doubt++
		}
	}
	for _, place := range p.inputs[t] {
		change(&p.places[place], &p.places[place].consumed)
	}
	for _, place := range p.outputs[t] {
		at := &p.places[place]
		was := at.produced == at.producers
		if change(at, &at.produced); was || at.produced == at.producers {
			p.effort += int64(len(p.net.Postset(place)))
			for _, u := range p.net.Postset(place) {
				p.missing[u] -= sign
			}
		}
	}
}

func (p *planner) deepen(t petri.Transition) {
	for _, place := range p.outputs[t] {
		p.effort += int64(len(p.net.Postset(place)))
		for _, u := range p.net.Postset(place) {
			p.depth[u] = max(p.depth[u], p.depth[t]+1)
		}
	}
}
