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

// A scheduler sorts the net topologically, without the arcs that close loops. Its
// measure of a prefix is the number of places whose marking is in doubt after it.
type scheduler struct {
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

// Order returns for each transition its position in the order, or nil if ctx ends first.
func Order(ctx context.Context, n *packed.Net) []int32 {
	s := newScheduler(n)
	var ready []petri.Transition
	for t, missing := range s.missing {
		if missing == 0 {
			ready = append(ready, petri.Transition(t))
		}
	}
	for allowance := effortPerNode * int64(horizon+n.NumPlaces()+n.NumTransitions()); len(ready) > 0 && s.effort < allowance; {
		if ctx.Err() != nil {
			return nil
		}
		start := len(s.order)
		t, steps, doubt := s.choose(ready)
		if doubt > s.doubt {
			if awaited := s.awaited(); awaited != nil {
				t, steps, _ = s.choose(awaited)
			}
		}
		s.run(t, steps)
		ready = slices.DeleteFunc(append(ready, s.queue...), func(t petri.Transition) bool { return s.planned[t] })
		for _, t := range s.order[start:] {
			s.deepen(t)
		}
		slices.SortFunc(ready, func(a, b petri.Transition) int {
			if s.depth[a] != s.depth[b] {
				return int(s.depth[a] - s.depth[b])
			}
			return int(a - b)
		})
		ready, s.effort = slices.Compact(ready), s.effort+4*int64(len(ready))
	}
	for _, t := range ready { // with no effort left, one branch after another
		s.run(t, math.MaxInt)
	}
	ranks := make([]int32, n.NumTransitions())
	for rank, t := range s.order {
		ranks[t] = int32(rank)
	}
	return ranks
}

func newScheduler(n *packed.Net) *scheduler {
	transitions := n.NumTransitions()
	s := &scheduler{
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
				s.places[a.Place].consumers++
			} else if position[a.Place] > latest && initial[a.Place] == 0 {
				s.outputs[t] = append(s.outputs[t], a.Place)
				s.places[a.Place].producers++
			}
		}
	}
	for t := range petri.Transition(transitions) {
		for _, a := range n.Pre(t) {
			if s.places[a.Place].producers > 0 {
				s.missing[t]++
			}
			if n.EffectOn(t, a.Place) < 0 {
				s.inputs[t] = append(s.inputs[t], a.Place)
			}
		}
	}
	s.findOptional()
	return s
}

// findOptional marks the places that some random run leaves out.
func (s *scheduler) findOptional() {
	random := rand.New(rand.NewPCG(1, 1))
	for range sampleRuns {
		cursor, visited := packed.NewCursor(s.net), make([]bool, len(s.places))
		for range 4 * s.net.NumTransitions() {
			t, ok := cursor.Pick(random)
			if !ok {
				break
			}
			cursor.Fire(t)
			for _, place := range s.outputs[t] {
				visited[place] = true
			}
		}
		for i := range s.places {
			s.places[i].optional = s.places[i].optional || !visited[i]
		}
	}
}

// choose returns the ready transition, and the number of steps from it, that
// leave the least doubt. It takes the first that adds none.
func (s *scheduler) choose(ready []petri.Transition) (best petri.Transition, steps, least int) {
	start, before := len(s.order), s.doubt
	for _, t := range ready[:min(len(ready), maxCandidates)] {
		s.queue = append(s.queue[:0], t)
		for next := 0; len(s.order)-start < lookahead && s.step(&next); {
			if steps == 0 || s.doubt < least {
				best, steps, least = t, len(s.order)-start, s.doubt
			}
			if least <= before {
				break
			}
		}
		for len(s.order) > start {
			last := s.order[len(s.order)-1]
			s.order = s.order[:len(s.order)-1]
			s.count(last, -1)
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
func (s *scheduler) awaited() []petri.Transition {
	queue, now := s.queue[:0], len(s.order)+1
	defer func() { s.queue, s.effort = queue, s.effort+int64(len(s.places)/16+len(queue)) }()
	for i := 0; i < len(s.places) && len(queue) < horizon; i++ {
		if s.places[i].inDoubt() {
			queue = append(queue, s.net.Decreasers(petri.Place(i))...)
		}
	}
	for i := 0; i < min(len(queue), horizon); i++ {
		t := queue[i]
		if s.planned[t] {
			continue
		} else if s.missing[t] == 0 {
			return []petri.Transition{t}
		}
		for _, a := range s.net.Pre(t) {
			if at := &s.places[a.Place]; at.produced < at.producers && at.awaitedAt != now && len(queue) < horizon {
				at.awaitedAt, queue = now, append(queue, s.net.Increasers(a.Place)...)
			}
		}
	}
	return nil
}

// run plans so many transitions from t on. Those that became ready are in the queue.
func (s *scheduler) run(t petri.Transition, steps int) {
	s.queue = append(s.queue[:0], t)
	for next := 0; steps > 0 && s.step(&next); {
		steps--
	}
}

// step plans the next transition of the queue, if there is one, and queues its
// rivals and what it makes ready.
func (s *scheduler) step(next *int) bool {
	for *next < len(s.queue) && s.planned[s.queue[*next]] {
		*next++
	}
	if *next == len(s.queue) {
		return false
	}
	t := s.queue[*next]
	s.order = append(s.order, t)
	s.count(t, +1)
	for _, place := range s.inputs[t] {
		if s.places[place].consumed == 1 {
			s.enqueue(s.net.Decreasers(place))
		}
	}
	for _, place := range s.outputs[t] {
		if at := s.places[place]; at.produced == at.producers {
			s.enqueue(s.net.Postset(place))
		}
	}
	return true
}

func (s *scheduler) enqueue(transitions []petri.Transition) {
	s.effort += int64(len(transitions))
	for _, t := range transitions {
		if s.missing[t] == 0 && !s.planned[t] {
			s.queue = append(s.queue, t)
		}
	}
}

// count adds t to the prefix, or with a negative sign takes it out.
func (s *scheduler) count(t petri.Transition, sign int32) {
	s.planned[t], s.effort = sign > 0, s.effort+int64(1+len(s.inputs[t])+len(s.outputs[t]))
	change := func(at *place, counter *int32) {
		if at.inDoubt() {
			s.doubt--
		}
		if *counter += sign; at.inDoubt() {
			s.doubt++
		}
	}
	for _, place := range s.inputs[t] {
		change(&s.places[place], &s.places[place].consumed)
	}
	for _, place := range s.outputs[t] {
		at := &s.places[place]
		was := at.produced == at.producers
		if change(at, &at.produced); was || at.produced == at.producers {
			s.effort += int64(len(s.net.Postset(place)))
			for _, u := range s.net.Postset(place) {
				s.missing[u] -= sign
			}
		}
	}
}

func (s *scheduler) deepen(t petri.Transition) {
	for _, place := range s.outputs[t] {
		s.effort += int64(len(s.net.Postset(place)))
		for _, u := range s.net.Postset(place) {
			s.depth[u] = max(s.depth[u], s.depth[t]+1)
		}
	}
}
