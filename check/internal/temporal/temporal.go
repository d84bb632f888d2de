// Package temporal decides LTL and CTL formulas on place/transition nets.
//
// The formulas of one net take turns in rounds of growing fuel, so that a hard
// one keeps no easy one waiting. Fuel counts steps and not time: what a round
// finds does not depend on the machine or on the number of threads.
package temporal

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/reach"
	"github.com/petrel/petrel/ltl/logic"
	"github.com/petrel/petrel/petri"
)

// Options select the techniques, each of which is used only where it is sound.
// Here Shortcuts allows short searches in random order, and the simplification
// of formulas by the state equation, termination and home spaces.
type Options = reach.Options

// An Answer is the value of a formula in the initial marking.
type Answer struct {
	// Err says why there is no value, and is otherwise nil.
	Err   error
	Holds bool
	// Run shows the value, if a run can.
	Run       *Run
	Technique string
	// States is the most that one search has stored.
	States int64
}

// techniques lists what has contributed to an answer.
type techniques []string

// note adds a technique if it has helped, and returns whether it has.
func (t *techniques) note(helped bool, name string) bool {
	if helped && !slices.Contains(*t, name) {
		*t = append(*t, name)
	}
	return helped
}

func (t techniques) String() string { return cmp.Or(strings.Join(t, ", "), "initial marking") }

// A solver holds what the formulas of one net share.
type solver struct {
	Options
	net  *packed.Net
	fair fairness
	// fairRunsEnd reports whether every fair run is known to reach a dead marking.
	fairRunsEnd func() bool
	// sharing is set if there are several formulas, for which one graph may pay.
	sharing bool
	// firstOutlook and secondOutlook look ever further, once for all formulas.
	firstOutlook, secondOutlook func() *outlook

	exploring sync.Mutex
	explored  *graph
	whole     *wholeGraph

	scheduling sync.Mutex
	waiting    []*task
}

// solve answers formulas by the general searches.
func solve(net *petri.Net, formulas map[int]*logic.Formula, o Options, report func(i int, a Answer)) {
	s := newSolver(net, o)
	defer s.close()
	s.sharing = len(formulas) > 1
	for _, i := range slices.Sorted(maps.Keys(formulas)) {
		s.waiting = append(s.waiting, newTask(s, i, formulas[i]))
	}
	var workers sync.WaitGroup
	for range min(max(1, o.Threads), len(formulas)) {
		workers.Go(func() {
			for t := s.exchange(nil); t != nil; t = s.exchange(t) {
				start := time.Now()
				answer, done := t.turn()
				if t.spent += time.Since(start); done {
					report(t.index, answer)
					t = nil
				}
			}
		})
	}
	workers.Wait()
}

func newSolver(net *petri.Net, o Options) *solver {
	s := &solver{Options: o, net: packed.Compile(net), fair: fairnessOf(net)}
	s.fairRunsEnd = sync.OnceValue(func() bool { return s.Shortcuts && s.fair.endsEveryRun(s.Budget.Context(), net) })
	s.firstOutlook = sync.OnceValue(func() *outlook { return s.survey(1 << 16) })
	s.secondOutlook = sync.OnceValue(func() *outlook {
		if first := s.firstOutlook(); first != nil {
			return first
		}
		return s.survey(1 << 21)
	})
	return s
}

func (s *solver) survey(maxEdges int64) *outlook {
	meter := s.Budget.Open()
	defer meter.Close()
	return surveyNet(newGraph(s.net, meter), maxEdges)
}

func (s *solver) close() {
	if s.explored != nil {
		s.explored.meter.Close()
	}
}

// exchange takes back an unfinished task, if any, and returns the one that has
// had the least time, or nil.
func (s *solver) exchange(unfinished *task) *task {
	s.scheduling.Lock()
	defer s.scheduling.Unlock()
	if unfinished != nil {
		i, _ := slices.BinarySearchFunc(s.waiting, unfinished.spent, func(t *task, spent time.Duration) int { return cmp.Compare(t.spent, spent) })
		s.waiting = slices.Insert(s.waiting, i, unfinished)
	}
	if len(s.waiting) == 0 {
		return nil
	}
	next := s.waiting[0]
	s.waiting = s.waiting[1:]
	return next
}

// wholeGraph returns the reachability graph if it has at most maxEdges edges,
// and the states stored so far. Each call carries on where the last one stopped.
func (s *solver) wholeGraph(maxEdges int64) (_ *wholeGraph, states int64, err error) {
	s.exploring.Lock()
	defer s.exploring.Unlock()
	if s.explored == nil {
		s.explored = newGraph(s.net, s.Budget.Open())
	}
	if s.whole == nil {
		s.whole, err = exploreWhole(s.explored, maxEdges)
	}
	if states = int64(s.explored.size()); s.whole == nil || int64(len(s.whole.edges)) > maxEdges {
		return nil, states, err
	}
	return s.whole, states, nil
}
