package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/sourcegraph/conc/pool"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/check/internal/tuning"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// bytesPerSize is about what a worker needs for each node and arc of its net.
const bytesPerSize = 64

// errSpent ends a worker that has nothing more to try.
var errSpent = errors.New("nothing is left to try")

// rounds is the state of the stages in which workers take turns.
type rounds struct {
	joint []*seat
	// own has the workers that some goals have to themselves, and simplified the
	// predicates with which those are to start anew.
	own        map[int][]*seat
	simplified map[int]petri.Predicate
	// leads are the runs that such workers found in the last round.
	leads [][]petri.Transition
}

// A seat starts its worker when it first gets a turn.
type seat struct {
	worker
	start    func() worker
	complete bool
	// meter pays for what the worker holds beside its states: a copy of the net, and a tableau.
	meter          *budget.Meter
	paid, netBytes int64
	// states is the number that its search, if it is one, has stored.
	states int64
	// err is set once the worker has ended.
	err error
}

func (s *seat) play(open []bool, effort int64) (findings []finding) {
	if s.worker == nil {
		if s.err = s.meter.Charge(s.netBytes); s.err != nil {
			return nil
		}
		s.worker = s.start()
	}
	findings, s.err = s.advance(open, effort)
	switch w := s.worker.(type) {
	case *frontier:
		s.states = int64(w.space.Len())
	case interface{ bytes() int64 }:
		s.err, s.paid = cmp.Or(s.err, s.meter.Charge(max(0, w.bytes()-s.paid))), max(s.paid, w.bytes())
	}
	if s.err != nil {
		stop(s)
	}
	return findings
}

func stop(seats ...*seat) {
	for _, s := range seats {
		if s.worker != nil {
			s.close()
		}
		s.meter.Close()
		s.start, s.worker = nil, nil
	}
}

// seats returns one for each row of a stage that suits the goals of v.
func (t *team) seats(s stage, v *view) (seats []*seat) {
	o := t.Options
	reduced := sync.OnceValue(func() *view { return v.reduced(o) })
	for _, row := range table() {
		if row.stage == s && row.answers&v.goals[0].Kind != 0 && row.suits(t) {
			seats = append(seats, &seat{complete: row.complete, meter: o.Budget.Open(), netBytes: bytesPerSize * t.size, start: func() worker {
				if row.reduced {
					return row.start(t, reduced(), o)
				}
				return row.start(t, v, o)
			}})
		}
	}
	return seats
}

func (t *team) playRounds() {
	if t.pending == 0 {
		return
	}
	userLimits := t.Budget.LimitsStates()
	if t.pumps {
		t.Budget = t.Budget.Capped(tuning.UnboundedStates)
	}
	t.joint, t.own, t.simplified = t.seats(jointly, t.view(^ask.Kind(0))), map[int][]*seat{}, map[int]petri.Predicate{}
	defer func() {
		for _, number := range t.members {
			t.keepLimits(number)
			stop(t.own[number]...)
		}
		stop(t.joint...)
	}()
	slice, spent, fruitless := tuning.FirstSlice(t.size), int64(0), int64(0)
	for round := 1; t.joint != nil && t.pending > 0 && t.Budget.Context().Err() == nil; round++ {
		t.assignSeats()
		pending, served := t.pending, len(t.own)
		t.play(t.turns(slice))
		t.freeSeats(round >= tuning.MinRounds || !t.Auto)
		if spent, fruitless = spent+slice, fruitless+slice; t.pending < pending {
			fruitless = 0
		}
		group := t.goals[t.members[0]].Group
		enoughCulprits := !userLimits && t.settled[group] && (t.cut[group] || fruitless*int64(max(1, served/2)) >= tuning.CulpritEffort(t.size))
		if enoughCulprits || t.MaxEffort > 0 && spent >= t.MaxEffort {
			return
		}
		// Short rounds suit a queue of goals for as long as it moves.
		if pending == served || 4*len(t.own) >= 3*served {
			slice = max(slice, min(2*slice, tuning.MaxSlice))
		}
	}
}

// assignSeats gives open goals workers of their own, and starts anew on those that have become simpler.
func (t *team) assignSeats() {
	most := int(min(tuning.OwnGoals, 2+tuning.OwnSize/(1+t.size)))
	for _, number := range t.members {
		g, own := t.goals[number], t.own[number]
		g.Runs = ask.WithRun // They are leads for the other goals.
		switch simpler := t.simplified[number]; {
		case own != nil && simpler != nil:
			delete(t.simplified, number)
			g.Goal, g.predicate = simpler, simpler
			// The first seat is the simplifier's, which goes on.
			stop(own[1:]...)
			copy(own[1:], t.seats(singly, &view{net: t.net, goals: []goal{g}, preparation: ask.Techniques{"goal simplified by the state equation"}})[1:])
		case own == nil && t.open[number] && len(t.own) < most:
			if own = t.seats(singly, &view{net: t.net, goals: []goal{g}}); own != nil {
				t.own[number] = own
			}
		}
	}
}

// freeSeats stops the workers of decided goals. If strict, it first gives up the
// goals that no complete technique works on any more.
func (t *team) freeSeats(strict bool) {
	alive := func(s *seat) bool { return s.complete && s.err == nil }
	strict = strict && !slices.ContainsFunc(t.joint, alive)
	for _, number := range t.members {
		own := t.own[number]
		if strict && (own != nil || !t.Auto) && !slices.ContainsFunc(own, alive) {
			t.giveUp(number)
		}
		if !t.open[number] {
			stop(own...)
			delete(t.own, number)
		}
	}
}

// keepLimits notes for an open goal the limit that its largest search in rounds has hit.
func (t *team) keepLimits(number int) {
	var largest *seat
	for _, s := range slices.Concat(t.joint, t.own[number]) {
		if t.open[number] && s.complete && (largest == nil || s.states >= largest.states) {
			largest = s
		}
	}
	if largest != nil {
		t.keep(finding{goal: number, Answer: unknown(largest.err, largest.states)})
	}
}

// A turn is the share of one worker in a round.
type turn struct {
	*seat
	// goal is the number of the only goal that the worker has, or negative.
	goal   int
	effort int64

	over     bool
	findings []finding
}

// turns shares a round out.
func (t *team) turns(slice int64) (turns []turn) {
	add := func(seats []*seat, goal int, shares int) {
		for _, s := range seats {
			effort := slice * int64(shares)
			if !s.complete {
				effort = min(effort, max(effort/3, tuning.MaxSlice/16))
			}
			if s.err == nil {
				turns = append(turns, turn{seat: s, goal: goal, effort: effort})
			}
		}
	}
	add(t.joint, -1, max(1, len(t.own)/2))
	for _, number := range t.members {
		add(t.own[number], number, 1)
	}
	return turns
}

// play runs the turns in parallel and accepts their findings in order.
func (t *team) play(turns []turn) {
	open, accepted := slices.Clone(t.open), 0
	var leads [][]petri.Transition
	var mutex sync.Mutex
	needed := func(turn *turn) bool {
		mutex.Lock()
		defer mutex.Unlock()
		return t.Budget.Context().Err() == nil && (turn.goal < 0 || t.open[turn.goal])
	}
	take := func(turn *turn) {
		if needed(turn) {
			turn.findings = t.certify(turn.play(open, turn.effort))
		}
		mutex.Lock()
		defer mutex.Unlock()
		for turn.over = true; accepted < len(turns) && turns[accepted].over; accepted++ {
			first := &turns[accepted]
			if first.goal >= 0 && t.open[first.goal] && len(first.findings) > 0 && first.findings[0].Run != nil {
				leads = append(leads, first.findings[0].Run.Path)
			}
			t.accept(first.findings...)
		}
	}
	workers := pool.New().WithMaxGoroutines(t.Threads)
	for i := range turns {
		workers.Go(func() { t.guard(func() { take(&turns[i]) }) })
	}
	workers.Wait()
	t.leads = leads
}

// certify replays and shortens the runs to goals that were reached, for as long as there is time.
func (t *team) certify(findings []finding) []finding {
	for i, f := range findings {
		if g := t.goals[f.goal]; f.Run != nil && g.Kind == ask.Reach && t.Budget.Context().Err() == nil {
			path, ok := shorten(t.net, f.Run.Path, g.predicate)
			if findings[i].Run = (&search.Run{Path: path}); !ok {
				findings[i].Answer = unknown(fmt.Errorf("internal error: a witness found by %v does not replay", f.Techniques), f.States)
			}
		}
	}
	return findings
}
