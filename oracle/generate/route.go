package generate

import (
	"container/heap"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/petrel/petrel/petri"
)

// A router finds cheap runs to given transitions, by a best-first search. Its
// estimate is the cost of a run in the relaxed net, whose transitions take no
// tokens (Hoffmann and Nebel, "The FF planning system", 2001). It also fires as
// much of that run as it can (Vidal, "A lookahead strategy for heuristic search
// planning", 2004), so that concurrency costs it nothing.
type router struct {
	net *petri.Net
	// costs has a positive number for each transition.
	costs []int64
	// urgent transitions go before all others.
	urgent []petri.Transition
}

// One search goes on from so many markings, and in a large net from fewer.
const (
	maxExpansions = 2000
	minExpansions = 20
	maxNodeVisits = 2_000_000
)

// A waypoint is a marking and how the search came to it.
type waypoint struct {
	before *waypoint
	fired  []petri.Transition
	// marking is nil until the waypoint is expanded.
	marking petri.Marking
}

func (w *waypoint) run() (run []petri.Transition) {
	if w.before != nil {
		run = w.before.run()
	}
	return append(run, w.fired...)
}

// route returns a run that ends with one of the targets, or nil if it finds none.
func (r router) route(ctx context.Context, targets []petri.Transition) []petri.Transition {
	open, seen := &queue[*waypoint]{}, map[string]bool{}
	open.add(&waypoint{before: &waypoint{marking: r.net.Initial()}}, 0)
	most := min(maxExpansions, minExpansions+maxNodeVisits/(1+r.net.NumPlaces()+r.net.NumTransitions()))
	for open.Len() > 0 && len(seen) < most && ctx.Err() == nil {
		w, _ := open.take()
		w.marking = w.before.marking
		for _, t := range w.fired {
			if w.marking = r.net.Fire(w.marking, t); slices.Contains(targets, t) {
				return w.run()
			}
		}
		key := fmt.Sprint(w.marking)
		if seen[key] {
			continue
		}
		seen[key] = true
		plan, estimate := r.relax(w.marking).plan(targets)
		if plan == nil {
			continue
		}
		for _, t := range slices.Backward(r.moves(w.marking)) {
			if slices.Contains(plan, t) {
				open.add(&waypoint{before: w, fired: []petri.Transition{t}}, estimate)
			} else {
				open.add(&waypoint{before: w, fired: []petri.Transition{t}}, estimate+r.costs[t])
			}
		}
		open.add(&waypoint{before: w, fired: r.follow(w.marking, plan)}, 0)
	}
	return nil
}

// moves returns the transitions that may fire next.
func (r router) moves(m petri.Marking) (moves []petri.Transition) {
	for _, t := range r.urgent {
		if r.net.Enabled(m, t) {
			moves = append(moves, t)
		}
	}
	if moves != nil {
		return moves
	}
	for t := range petri.Transition(r.net.NumTransitions()) {
		if r.net.Enabled(m, t) {
			moves = append(moves, t)
		}
	}
	return moves
}

// follow fires the plan for as long as it can, and the urgent transitions beside it that leave no choice.
func (r router) follow(m petri.Marking, plan []petri.Transition) (fired []petri.Transition) {
	order := map[petri.Transition]int{}
	for i, t := range plan {
		order[t] = i - len(plan)
	}
	for len(fired) < len(plan)+len(r.urgent) {
		moves := r.moves(m)
		if len(moves) == 0 {
			break
		}
		t := slices.MinFunc(moves, func(t, u petri.Transition) int { return order[t] - order[u] })
		m = r.net.Fire(m, t)
		disabled := func(u petri.Transition) bool { return u != t && !r.net.Enabled(m, u) }
		if order[t] == 0 && (!slices.Contains(r.urgent, t) || slices.ContainsFunc(moves, disabled)) {
			break
		}
		fired = append(fired, t)
		if order[t] = 0; t == plan[len(plan)-1] {
			break
		}
	}
	return fired
}

// A relaxation has the cheapest ways on from a marking, if no token were ever taken.
type relaxation struct {
	router
	marking petri.Marking
	// rank numbers the transitions from 1, cheapest first. It is 0 for one that cannot fire.
	rank []int
	// supplier is the cheapest transition that adds to each place, or -1.
	supplier []petri.Transition
}

func (r router) relax(m petri.Marking) relaxation {
	n := r.net
	x := relaxation{r, m, make([]int, n.NumTransitions()), slices.Repeat([]petri.Transition{-1}, n.NumPlaces())}
	missing, total, ready := make([]int, n.NumTransitions()), make([]int64, n.NumTransitions()), &queue[petri.Transition]{}
	for t := petri.Transition(n.NumTransitions()) - 1; t >= 0; t-- {
		for _, a := range n.Pre(t) {
			if m[a.Place] < a.Weight {
				missing[t]++
			}
		}
		if total[t] = r.costs[t]; missing[t] == 0 {
			ready.add(t, total[t])
		}
	}
	for rank := 1; ready.Len() > 0; rank++ {
		t, cost := ready.take()
		x.rank[t] = rank
		for _, put := range n.Effect(t) {
			if put.Weight < 0 || x.supplier[put.Place] >= 0 {
				continue
			}
			x.supplier[put.Place] = t
			for _, u := range slices.Backward(n.Postset(put.Place)) {
				if !slices.ContainsFunc(n.Pre(u), func(a petri.Arc) bool { return a.Place == put.Place && m[a.Place] < a.Weight }) {
					continue
				}
				// Each join doubles the cost of what came before its fork.
				total[u] = min(total[u]+cost, math.MaxInt64/2)
				if missing[u]--; missing[u] == 0 {
					ready.add(u, total[u])
				}
			}
		}
	}
	return x
}

// plan returns a run of the relaxed net to the nearest target and its cost, or nil.
func (x relaxation) plan(targets []petri.Transition) (plan []petri.Transition, cost int64) {
	byRank := func(t, u petri.Transition) int { return x.rank[t] - x.rank[u] }
	targets = slices.DeleteFunc(slices.Clone(targets), func(t petri.Transition) bool { return x.rank[t] == 0 })
	if len(targets) == 0 {
		return nil, 0
	}
	plan = append(plan, slices.MinFunc(targets, byRank))
	planned := map[petri.Transition]bool{}
	for i := 0; i < len(plan); i++ {
		cost += x.costs[plan[i]]
		for _, a := range x.net.Pre(plan[i]) {
			if t := x.supplier[a.Place]; x.marking[a.Place] < a.Weight && !planned[t] {
				plan, planned[t] = append(plan, t), true
			}
		}
	}
	slices.SortFunc(plan, byRank)
	return plan, cost
}

// A queue yields its cheapest item first, and of equal ones the newest.
type queue[T any] struct {
	entries []entry[T]
	added   int
}

type entry[T any] struct {
	item   T
	cost   int64
	serial int
}

func (q *queue[T]) add(item T, cost int64) {
	q.added++
	heap.Push(q, entry[T]{item, cost, q.added})
}

func (q *queue[T]) take() (T, int64) {
	e := heap.Pop(q).(entry[T])
	return e.item, e.cost
}

func (q *queue[T]) Len() int      { return len(q.entries) }
func (q *queue[T]) Swap(i, j int) { q.entries[i], q.entries[j] = q.entries[j], q.entries[i] }
func (q *queue[T]) Push(e any)    { q.entries = append(q.entries, e.(entry[T])) }

func (q *queue[T]) Less(i, j int) bool {
	a, b := q.entries[i], q.entries[j]
	return a.cost < b.cost || a.cost == b.cost && a.serial > b.serial
}

func (q *queue[T]) Pop() any {
	last := q.entries[len(q.entries)-1]
	q.entries = q.entries[:len(q.entries)-1]
	return last
}
