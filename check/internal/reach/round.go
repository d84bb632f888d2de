package reach

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/petrel/petrel/petri"
)

var (
	// errSpent ends a technique that has nothing more to try.
	errSpent = errors.New("nothing is left to try")
	// errEffort is the limit that Options.maxEffort sets.
	errEffort = errors.New("the effort allowed was used up")
)

// A turn is the share of one worker in a round.
type turn struct {
	*worker
	// goal is the number of the only goal that the worker has, or negative.
	goal   int
	effort int64

	over     bool
	findings []finding
	// lead is the witness with which a pursuer decided its goal.
	lead []petri.Transition
}

// plan shares a round out. Searches get more as the slices grow, since what
// walks and the state equation can decide they mostly decide early.
func (p *portfolio) plan(slice int64) []turn {
	var turns []turn
	add := func(workers []*worker, goal int, shares int) {
		for _, w := range workers {
			effort := slice * int64(shares)
			if !w.complete {
				effort = min(effort, max(effort/3, maxSlice/16))
			}
			if w.err == nil {
				turns = append(turns, turn{worker: w, goal: goal, effort: effort})
			}
		}
	}
	add(p.shared, -1, max(1, len(p.pursuits)/2))
	for number := range p.open {
		add(p.pursuits[number].workers, number, 1)
	}
	return turns
}

// work runs the turns in parallel and accepts their findings in order.
func (p *portfolio) work(turns []turn) {
	open := slices.Clone(p.open)
	var mutex sync.Mutex
	accepted := 0
	var group errgroup.Group
	group.SetLimit(p.Threads)
	for i := range turns {
		group.Go(func() error {
			t := &turns[i]
			mutex.Lock()
			needed := p.ctx.Err() == nil && (t.goal < 0 || p.open[t.goal])
			mutex.Unlock()
			if needed {
				t.findings = p.certify(t.advance(open, t.effort))
			}
			mutex.Lock()
			defer mutex.Unlock()
			for t.over = true; accepted < len(turns) && turns[accepted].over; accepted++ {
				first := &turns[accepted]
				if first.goal >= 0 && p.open[first.goal] && len(first.findings) > 0 {
					first.lead = first.findings[0].Path
				}
				p.accept(first.findings)
			}
			return nil
		})
	}
	_ = group.Wait() // No turn fails.

	p.leads = nil
	for _, t := range turns {
		if t.lead != nil {
			p.leads = append(p.leads, t.lead)
		}
	}
}

func (w *worker) advance(open []bool, effort int64) []finding {
	if w.technique == nil {
		w.technique = w.start()
	}
	findings, err := w.technique.advance(open, effort)
	if s, ok := w.technique.(*search); ok {
		w.states = int64(s.space.Len())
	}
	if w.err = err; err != nil {
		w.stop()
	}
	return findings
}

// interruption returns the error for a context that has ended.
func interruption(o Options, states int64) error {
	meter := o.Budget.Open()
	defer meter.Close()
	return meter.Poll(min(states, o.Budget.MaxStates()))
}

// certify replays and shortens the paths of the findings.
func (p *portfolio) certify(findings []finding) []finding {
	for i := range findings {
		f := &findings[i]
		if f.Verdict != Yes || p.SkipPaths && f.Path == nil {
			continue
		}
		path, ok := shorten(p.whole.net, f.Path, p.whole.goals[f.goal].predicate)
		if f.Path = path; !ok {
			f.Answer = unknown(fmt.Errorf("internal error: a witness found by %s does not replay", f.Technique), f.States)
		}
	}
	return findings
}
