package search

import (
	"errors"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/petri"
)

// errAnswered unwinds a search that has no question left.
var errAnswered = errors.New("every question is answered")

// questions tracks what is still open of a query.
type questions struct {
	Query
	found *Findings
	// open counts the goals and groups without an answer.
	open int
	// closed marks the goals that are reached or no longer looked for.
	closed []bool
	// helped[2p] lists the goals that more tokens on p can make true, and
	// helped[2p+1] those that fewer can.
	helped [][]int32
	// groupsOf lists the groups of each transition that has not been seen enabled.
	groupsOf [][]int32
}

// newQuestions leaves out what an earlier search has put into found.
func newQuestions(n *packed.Net, query Query, found *Findings) questions {
	q := questions{Query: query, found: found, closed: make([]bool, len(query.Goals)), open: len(query.Goals)}
	if len(q.Goals) > 0 {
		q.helped = make([][]int32, 2*n.NumPlaces())
	}
	for g, goal := range q.Goals {
		goal.Terms(func(term petri.Arc) {
			list := &q.helped[helpIndex(term.Place, -term.Weight)]
			if len(*list) == 0 || (*list)[len(*list)-1] != int32(g) {
				*list = append(*list, int32(g))
			}
		})
	}
	if len(q.Groups) > 0 {
		q.groupsOf = make([][]int32, n.NumTransitions())
	}
	for g, group := range q.Groups {
		if found.Groups[g] || len(group) == 0 {
			continue
		}
		q.open++
		for _, t := range group {
			q.groupsOf[t] = append(q.groupsOf[t], int32(g))
		}
	}
	return q
}

func helpIndex(p petri.Place, change int) int {
	if change > 0 {
		return 2 * int(p)
	}
	return 2*int(p) + 1
}

func (q *questions) seeksStuck() bool {
	return !q.found.enoughStuck && (q.Bad != nil || q.Livelock)
}

func (q *questions) seeksLivelock() bool { return !q.found.enoughStuck && q.Livelock }

// noteStuck records a bad terminal marking, or with a cycle a livelock.
func (q *questions) noteStuck(m petri.Marking, cycle []petri.Transition, path func() []petri.Transition) {
	if q.found.Stuck == nil {
		q.found.Stuck = &Run{path(), cycle}
	}
	q.found.enoughStuck = q.Blame == nil || !q.Blame(m, cycle, path)
}

// mindsIgnoring reports whether an answer could be missed if a transition were
// put off for ever.
func (q *questions) mindsIgnoring() bool {
	return q.open > 0 || q.Bottom != nil || q.judgesLivelocks()
}

// judgesLivelocks reports whether it matters what lies in a livelock, and not only that there is one.
func (q *questions) judgesLivelocks() bool {
	return q.seeksLivelock() && (q.Excuse != nil || q.Blame != nil)
}

func (q *questions) answered() bool {
	return q.open == 0 && !q.seeksStuck() && q.Bottom == nil && !q.Exhaustive
}

// noteEnabled answers the groups of the given transitions.
func (q *questions) noteEnabled(enabled []petri.Transition) {
	if q.groupsOf == nil {
		return
	}
	for _, t := range enabled {
		for _, g := range q.groupsOf[t] {
			if !q.found.Groups[g] {
				q.found.Groups[g] = true
				q.open--
			}
		}
		q.groupsOf[t] = nil
	}
}

// testGoals tests the goals that can have become true on the way to the cursor.
// They were false in the marking from which it was discovered.
func (e *explorer) testGoals(via petri.Transition) {
	if e.helped == nil {
		return
	}
	if via == noTransition {
		for g := range e.Goals {
			e.testGoal(g)
		}
		return
	}
	for _, a := range e.net.Effect(via) {
		for _, g := range e.helped[helpIndex(a.Place, a.Weight)] {
			e.testGoal(int(g))
		}
	}
}

func (e *explorer) testGoal(g int) {
	if e.closed[g] {
		return
	}
	if e.found.Goals[g] == nil {
		if !e.Goals[g].Holds(e.space.Marking()) {
			return
		}
		if e.found.Goals[g] = new(Run); !e.SkipPaths {
			e.found.Goals[g].Path = e.pathTo(e.space.At())
		}
	}
	e.closeGoal(g)
	if family := e.Goals[g].Family; family > 0 {
		for other, goal := range e.Goals {
			if goal.Family == family && !e.closed[other] {
				e.closeGoal(other)
			}
		}
	}
}

func (e *explorer) closeGoal(g int) {
	e.closed[g] = true
	e.open--
	if e.sets != nil {
		e.sets.Drop(g)
	}
}
