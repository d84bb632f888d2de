package reach

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/reduce"
	"github.com/petrel/petrel/petri/stateeq"
)

// Effort is in units of very roughly ten nanoseconds.
const (
	// glanceEffort is spent before anything is prepared.
	glanceEffort = 30_000
	// maxSlice is the most that a technique gets for a goal in one round,
	// unless the net is huge. It limits how long an answer waits to be reported.
	maxSlice = 8_000_000
	// minRounds are run even if every search has hit a limit.
	minRounds = 5
)

// A technique works on some of the goals, a slice of effort at a time.
type technique interface {
	// advance carries on with the goals that are open, by number. It returns an
	// error once it can do no more.
	advance(open []bool, effort int64) ([]finding, error)
	close()
}

// A finding decides a goal. The path of a Yes is a run of the given net.
type finding struct {
	goal int
	Answer
}

// A worker starts its technique when it first gets a turn.
type worker struct {
	start func() technique
	technique
	// complete techniques decide every goal unless they hit a limit.
	complete bool
	// states is the number that its search, if it is one, has stored.
	states int64
	// err is set once the technique has ended.
	err error
}

func (w *worker) stop() {
	if w.technique != nil {
		w.close()
	}
	w.start, w.technique = nil, nil
}

type portfolio struct {
	Options
	ctx    context.Context
	cancel context.CancelFunc
	whole  *view
	size   int64
	report func(int, Answer)

	open     []bool
	pending  int
	shared   []*worker
	pursuits map[int]pursuit
	// leads are the witnesses that pursuers found in the last round.
	leads [][]petri.Transition
}

func newPortfolio(n *petri.Net, goals []petri.Predicate, o Options, report func(int, Answer), cancel context.CancelFunc) *portfolio {
	return &portfolio{
		Options: o, ctx: o.Budget.Context(), cancel: cancel, report: report,
		whole:    newView(n, goals),
		size:     size(n),
		open:     slices.Repeat([]bool{true}, len(goals)),
		pending:  len(goals),
		pursuits: map[int]pursuit{},
	}
}

func (p *portfolio) run() {
	if p.Shortcuts {
		p.glance(glanceEffort + 20*p.size)
	}
	p.hireShared()
	slice, spent := 2*glanceEffort+100*p.size, int64(0)
	for round := 1; p.pending > 0 && p.ctx.Err() == nil && (p.maxEffort == 0 || spent < p.maxEffort); round++ {
		p.hirePursuers()
		pursued, waiting := len(p.pursuits), p.pending > len(p.pursuits)
		p.work(p.plan(slice))
		p.dismiss(round >= minRounds || !p.Shortcuts)
		// Short rounds suit a queue of goals for as long as it moves.
		if spent += slice; !waiting || 4*len(p.pursuits) >= 3*pursued {
			slice = max(slice, min(2*slice, maxSlice))
		}
	}
	for number := range p.open {
		p.giveUp(number)
	}
	p.dismiss(false)
	stop(p.shared)
}

// glance tries what needs no preparation. It settles small nets, with the
// shortest witnesses, and most reachable goals.
func (p *portfolio) glance(effort int64) {
	once := func(start func() technique) {
		if p.pending > 0 {
			t := start()
			defer t.close()
			findings, _ := t.advance(p.open, effort) // A limit shows again in the rounds.
			p.accept(p.certify(findings))
		}
	}
	once(func() technique {
		return newSearch(p.whole, breadthFirst, Options{Stubborn: p.Stubborn, SkipPaths: p.SkipPaths, Budget: p.Budget})
	})
	once(func() technique { return newWalker(p.ctx, p.whole, 0, p.SkipPaths) })
	solver := stateeq.New(p.whole.net.Net)
	for i, g := range p.whole.goals {
		if !p.open[i] {
			continue
		}
		folded := solver.Fold(g.predicate)
		if p.whole.goals[i].predicate = folded; folded == petri.Const(false) {
			p.accept([]finding{{i, Answer{Verdict: No, Technique: "place invariants"}}})
		}
	}
}

// focus returns a function that reduces a view, once.
func (p *portfolio) focus(v *view) func() *view {
	return sync.OnceValue(func() *view {
		if p.Structural {
			return v.reduced(p.ctx, reduce.Markings)
		}
		return v
	})
}

func (p *portfolio) hireShared() {
	goals := slices.DeleteFunc(slices.Clone(p.whole.goals), func(g goal) bool { return !p.open[g.number] })
	unreduced := &view{net: p.whole.net, goals: goals}
	v := p.focus(unreduced)
	hire := func(wanted, complete bool, start func() technique) {
		if wanted {
			p.shared = append(p.shared, &worker{complete: complete, start: start})
		}
	}
	hire(p.Shortcuts, false, func() technique {
		w := newWalker(p.ctx, unreduced, 1, p.SkipPaths)
		w.leads = &p.leads
		return w
	})
	hire(p.Shortcuts, false, func() technique { return newEquation(p.ctx, unreduced, p.SkipPaths) })
	hire(!p.Shortcuts || len(goals) > 1, true, func() technique { return newSearch(v(), breadthFirst, p.Options) })
	hire(p.Stubborn, false, func() technique { return newDiver(v(), p.Options) })
	hire(p.Shortcuts, false, func() technique { return newCoverer(v(), p.Budget) })
}

// dismiss frees the pursuers of decided goals. If strict, it first gives up the
// goals that no complete technique works on any more.
func (p *portfolio) dismiss(strict bool) {
	alive := func(w *worker) bool { return w.complete && w.err == nil }
	strict = strict && !slices.ContainsFunc(p.shared, alive)
	for number := range p.open {
		workers := p.pursuits[number].workers
		if strict && (workers != nil || !p.Shortcuts) && !slices.ContainsFunc(workers, alive) {
			p.giveUp(number)
		}
		if !p.open[number] {
			stop(workers)
			delete(p.pursuits, number)
		}
	}
}

// giveUp answers an open goal with the limit that its largest search has hit.
func (p *portfolio) giveUp(number int) {
	if !p.open[number] {
		return
	}
	limit, covered := errEffort, int64(0)
	for _, w := range slices.Concat(p.shared, p.pursuits[number].workers) {
		if w.complete && w.states >= covered {
			limit, covered = cmp.Or(w.err, errEffort), w.states
		}
	}
	if p.ctx.Err() != nil {
		limit = interruption(p.Options, covered)
	}
	p.accept([]finding{{number, unknown(limit, covered)}})
}

func (p *portfolio) accept(findings []finding) {
	for _, f := range findings {
		if p.open[f.goal] {
			p.open[f.goal] = false
			p.pending--
			if p.SkipPaths {
				f.Path = nil
			}
			p.report(f.goal, f.Answer)
		}
	}
	if p.pending == 0 {
		p.cancel()
	}
}
