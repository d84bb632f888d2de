package reach

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/petrel/petrel/internal/petri/reduce"
	"github.com/petrel/petrel/internal/petri/stateeq"
	"github.com/petrel/petrel/petri"
)

// Effort is in units of very roughly ten nanoseconds.
const (
	// glanceEffort is spent before anything is prepared.
	glanceEffort = 30_000
	// maxSlice is the most that a technique gets for a goal in one round,
	// unless the net is huge. It limits how long an answer waits to be reported.
	maxSlice = 8_000_000
	// maxPursuits limits the goals that have techniques of their own at a time,
	// and maxPursuedSize the nodes and arcs of the nets that they then hold.
	maxPursuits    = 32
	maxPursuedSize = 2_000_000
	// simplifyRound is the round from which goals are simplified before they
	// are pursued. Most are decided for less.
	simplifyRound = 4
	// minRounds are run even if every search has hit a limit.
	minRounds = simplifyRound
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
	report func(int, Answer)

	open    []bool
	pending int
	shared  []*worker
	// pursuits holds the workers that a goal has to itself.
	pursuits map[int][]*worker
}

func newPortfolio(n *petri.Net, goals []petri.Predicate, o Options, report func(int, Answer), cancel context.CancelFunc) *portfolio {
	return &portfolio{
		Options: o, ctx: o.Budget.Context(), cancel: cancel, report: report,
		whole:    newView(n, goals),
		open:     slices.Repeat([]bool{true}, len(goals)),
		pending:  len(goals),
		pursuits: map[int][]*worker{},
	}
}

func (p *portfolio) run() {
	netSize := size(p.whole.net.Net)
	if p.Shortcuts {
		p.glance(glanceEffort + 20*netSize)
	}
	p.hireShared()
	slice, spent := 2*glanceEffort+100*netSize, int64(0)
	for round := 1; p.pending > 0 && p.ctx.Err() == nil && (p.maxEffort == 0 || spent < p.maxEffort); round++ {
		p.hirePursuers(round, slice, int(min(maxPursuits, 2+maxPursuedSize/(1+netSize))))
		p.work(p.plan(slice))
		p.dismiss(round >= minRounds || !p.Shortcuts)
		spent, slice = spent+slice, max(slice, min(2*slice, maxSlice))
	}
	for number := range p.open {
		p.giveUp(number)
	}
	p.dismiss(false)
	for _, w := range p.shared {
		w.stop()
	}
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

// focus returns a function that prepares a view for the goals, once. It spends
// the given effort on simplifying each.
func (p *portfolio) focus(goals []goal, effort int64) func() *view {
	return sync.OnceValue(func() *view {
		v := &view{net: p.whole.net, goals: goals}
		if effort > 0 {
			v = v.simplified(p.ctx, effort)
		}
		if p.Structural {
			return v.reduced(p.ctx, reduce.Markings)
		}
		return v
	})
}

func (p *portfolio) hireShared() {
	goals := slices.DeleteFunc(slices.Clone(p.whole.goals), func(g goal) bool { return !p.open[g.number] })
	v := p.focus(goals, 0)
	if !p.Shortcuts {
		p.shared = []*worker{{complete: true, start: func() technique { return newSearch(v(), breadthFirst, p.Options) }}}
		return
	}
	unreduced := &view{net: p.whole.net, goals: goals}
	p.shared = []*worker{
		{start: func() technique { return newWalker(p.ctx, unreduced, 1, p.SkipPaths) }},
		{start: func() technique { return newEquation(p.ctx, unreduced, p.SkipPaths) }},
	}
	if len(goals) > 1 {
		p.shared = append(p.shared, &worker{complete: true, start: func() technique { return newSearch(v(), breadthFirst, p.Options) }})
	}
	p.shared = append(p.shared, &worker{start: func() technique { return newCoverer(v(), p.Budget) }})
}

func (p *portfolio) hirePursuers(round int, slice int64, most int) {
	for _, g := range p.whole.goals {
		simplify := round >= simplifyRound && !g.needsDeadlock()
		if simplify && round == simplifyRound {
			p.endPursuit(g.number)
		}
		if !p.Shortcuts || len(p.pursuits) == most || !p.open[g.number] || p.pursuits[g.number] != nil {
			continue
		}
		v := p.focus([]goal{g}, 0)
		if simplify {
			v = p.focus([]goal{g}, 4*slice)
		}
		p.pursuits[g.number] = []*worker{
			{complete: true, start: func() technique { return newSearch(v(), bestFirst, p.Options) }},
			{start: func() technique { return newEquation(p.ctx, v(), p.SkipPaths) }},
			{start: func() technique { return newWalker(p.ctx, v(), uint64(1+round), p.SkipPaths) }},
		}
	}
}

func (p *portfolio) endPursuit(number int) {
	for _, w := range p.pursuits[number] {
		w.stop()
	}
	delete(p.pursuits, number)
}

// dismiss frees the pursuers of decided goals. If strict, it first gives up the
// goals that no complete technique works on any more.
func (p *portfolio) dismiss(strict bool) {
	alive := func(w *worker) bool { return w.complete && w.err == nil }
	strict = strict && !slices.ContainsFunc(p.shared, alive)
	for number := range p.open {
		workers := p.pursuits[number]
		if strict && (workers != nil || !p.Shortcuts) && !slices.ContainsFunc(workers, alive) {
			p.giveUp(number)
		}
		if !p.open[number] {
			p.endPursuit(number)
		}
	}
}

// giveUp answers an open goal with the limit that its largest search has hit.
func (p *portfolio) giveUp(number int) {
	if !p.open[number] {
		return
	}
	limit, covered := errEffort, int64(0)
	for _, w := range slices.Concat(p.shared, p.pursuits[number]) {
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
			p.report(f.goal, f.Answer)
		}
	}
	if p.pending == 0 {
		p.cancel()
	}
}
