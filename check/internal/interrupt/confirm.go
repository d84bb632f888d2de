package interrupt

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/petri"
)

const (
	walks = 200
	// A walk takes at most so many steps for each transition.
	stepsPerTransition = 2
)

// confirm looks for what is in doubt by random walks on the net itself. They start in
// turn at the ends of the given runs and at the initial marking.
func (f *Findings) confirm(ctx context.Context, n *packed.Net, q search.Query, starts [][]petri.Transition) {
	var goals []int
	for g := range q.Goals {
		if f.DoubtsGoal(g) {
			goals = append(goals, g)
		}
	}
	groupsOf, groups := map[petri.Transition][]int{}, 0
	for g, group := range q.Groups {
		if f.DoubtsGroup(g) {
			for _, t := range group {
				groupsOf[t] = append(groupsOf[t], g)
			}
			groups++
		}
	}
	starts = append(starts, nil)
	random, cursor := rand.New(rand.NewPCG(1, 0)), packed.NewCursor(n)
	for walk := 0; walk < walks && ctx.Err() == nil && (len(goals)+groups > 0 || q.Livelock && f.DoubtsEnds()); walk++ {
		path := slices.Clone(starts[walk%len(starts)])
		for _, t := range path {
			cursor.Fire(t)
		}
		for range stepsPerTransition * n.NumTransitions() {
			goals = slices.DeleteFunc(goals, func(g int) bool {
				if q.Goals[g].Holds(cursor.Marking()) {
					f.Goals[g] = &search.Run{Path: slices.Clone(path)}
				}
				return f.Goals[g] != nil
			})
			t, enabled := cursor.Pick(random)
			if !enabled {
				f.noteTerminal(q, cursor.Marking(), path)
				break
			}
			for _, g := range groupsOf[t] {
				if !f.Groups[g] {
					f.Groups[g], groups = true, groups-1
				}
			}
			path = append(path, t)
			cursor.Fire(t)
		}
		for _, t := range slices.Backward(path) {
			cursor.Undo(t)
		}
	}
}

func (f *Findings) noteTerminal(q search.Query, m petri.Marking, path []petri.Transition) {
	if !q.Livelock || f.Stuck != nil {
		return
	}
	if q.Bad(m) {
		f.Stuck = &search.Run{Path: path}
	}
	class := q.Classify(m)
	f.Classes[class] = max(f.Classes[class], 1)
}
