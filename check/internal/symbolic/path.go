package symbolic

import (
	"cmp"
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
)

// path returns a run between two markings. Within must hold just what the first can reach.
//
// It searches depth first and backwards. Every marking on the way has a run from
// the first, so only a cycle can lead it astray.
func (e *explorer) path(from, to petri.Marking, within set) []petri.Transition {
	meter := e.meter.Budget().Open()
	defer meter.Close()
	seen, m := packed.NewSpace(e.net, meter), slices.Clone(to)
	visited := map[packed.State]bool{}
	isNew := func() bool {
		state, _, err := seen.Add(m)
		fresh := !e.fail(err) && !visited[state]
		visited[state] = true
		return fresh
	}
	isNew()
	path := []petri.Transition{}
	for work := e.size; !slices.Equal(m, from); {
		if work += int64(len(m)) / 16; e.fail(meter.Poll(work)) {
			return nil
		}
		i := slices.IndexFunc(e.undoOrder(), func(t petri.Transition) bool {
			if slices.ContainsFunc(e.net.Effect(t), func(a petri.Arc) bool { return m[a.Place] != max(0, a.Weight) }) {
				return false
			}
			linear.Shift(m, e.net.Effect(t), -1)
			if e.net.Enabled(m, t) && e.contains(within, m) && isNew() {
				return true
			}
			linear.Shift(m, e.net.Effect(t), 1)
			return false
		})
		if e.err != nil {
			return nil
		} else if i >= 0 {
			path = append(path, e.undoOrder()[i])
		} else {
			linear.Shift(m, e.net.Effect(path[len(path)-1]), 1)
			path = path[:len(path)-1]
		}
	}
	slices.Reverse(path)
	return path
}

// cycle returns a run from m to itself in a terminal component that is no deadlock.
func (e *explorer) cycle(m petri.Marking, component set) []petri.Transition {
	var t petri.Transition
	for !e.net.Enabled(m, t) {
		t++
	}
	return append([]petri.Transition{t}, e.path(e.net.Fire(m, t), m, component)...)
}

// undoOrder returns the transitions in the order in which to try taking them back:
// first those that bring tokens closest to the start.
func (e *explorer) undoOrder() []petri.Transition {
	if e.undoing != nil {
		return e.undoing
	}
	// A place is as deep as the shortest chain of transitions that can mark it.
	n, depth := e.net, make([]int, e.net.NumPlaces())
	known, present := n.Initial(), make([]int, n.NumTransitions())
	var queue []petri.Place
	for p, tokens := range known {
		if tokens > 0 {
			queue = append(queue, petri.Place(p))
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, t := range n.Postset(queue[0]) {
			if present[t]++; present[t] < len(n.Pre(t)) {
				continue
			}
			for _, a := range n.Post(t) {
				if known[a.Place] == 0 {
					known[a.Place], depth[a.Place], queue = 1, depth[queue[0]]+1, append(queue, a.Place)
				}
			}
		}
	}
	advance := make([]int, n.NumTransitions())
	for t := range petri.Transition(n.NumTransitions()) {
		e.undoing, advance[t] = append(e.undoing, t), linear.Weigh(n.Effect(t), depth)
	}
	slices.SortStableFunc(e.undoing, func(a, b petri.Transition) int { return cmp.Compare(advance[b], advance[a]) })
	return e.undoing
}
