package generate

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
)

// The effort is counted, not timed, so that the suite is the same on every machine.
const (
	maxTrials    = 4000
	randomTrials = 300
	// Once all is reached, further variations are worth only so many states.
	enoughStates = 20_000
	maxMoves     = 24
	// A plan whose runs take more states usually loops for ever.
	defaultStates = 20_000
	maxStates     = 100 * defaultStates
	maxObstacles  = 3
	// Plans that exceed the limit on states come in crowds. After patience of them since the last gain, a plan gets only
	// what the largest that was decided has taken, times headroom. After maxFutile, the search ends.
	patience, headroom, maxFutile = 2, 4, 40
)

// Estimates of the bytes that a trial keeps for a goal, and for each byte of its key.
const goalBytes, keyBytes = 96, 8

const progressInterval = 200 * time.Millisecond

type search struct {
	space   space
	process explore.Process
	options explore.Options
	suite   *suite.Suite

	// tried has nil for a plan that the oracle cannot decide.
	tried  map[string]*trial
	states int64
	// largest is the most states of a decided plan, and futile counts those over the limit since one was last kept.
	largest    int64
	futile     int
	kept       []*trial
	reached    goals
	boundaries map[string]bool
	obstacles  []string
	// models has the nets of the first plan that was decided.
	models []*petri.Model
	// branches are those that the cases should reach.
	branches []goal
	// bytes estimates what the trials hold. They may take half of the memory.
	bytes    int64
	reported time.Time
	// untranslatable is set if the net itself exceeds a limit, as it then does for every plan.
	untranslatable error
}

func newSearch(process explore.Process, options explore.Options, s *suite.Suite) *search {
	options.MaxStates = cmp.Or(options.MaxStates, defaultStates)
	options.MaxMemory = cmp.Or(options.MaxMemory, explore.DefaultMaxMemory)
	return &search{reported: time.Now(), process: process, options: options, suite: s, tried: map[string]*trial{}, reached: goals{}, boundaries: map[string]bool{}}
}

// restart forgets a search that kept nothing, and gives each plan more states.
func (s *search) restart(states int64) {
	s.options.MaxStates, s.states, s.futile, s.obstacles = states, 0, 0, nil
	clear(s.tried)
}

// varyPlans returns the trials that make up the suite. It varies each trial that
// reached something new in one way at a time, and then in random ways, which
// meet conditions on several values.
func (s *search) varyPlans(ctx context.Context) []*trial {
	var roots []plan
	for i, m := range s.space.moves() {
		if m.opens {
			roots = append(roots, plan{moves: []int{i}, settings: make([]int, len(s.space.knobs()))})
		}
	}
	for _, root := range roots {
		s.offer(ctx, s.try(ctx, root))
	}
	for _, root := range roots {
		s.varyTogether(ctx, root)
		s.vary(ctx, root)
	}
	random, varied := rand.New(rand.NewPCG(1, 1)), 0
	for range randomTrials {
		for ; varied < len(s.kept) && s.hasEffort(ctx) && !s.isSated(); varied++ {
			s.vary(ctx, s.kept[varied].plan)
		}
		if !s.hasEffort(ctx) || len(roots) == 0 || s.reachesAll() {
			break
		}
		base := roots[random.IntN(len(roots))]
		if len(s.kept) > 0 {
			base = s.kept[random.IntN(len(s.kept))].plan
		}
		s.offer(ctx, s.try(ctx, s.shuffled(base, random)))
	}
	trials := mainFirst(s.tidy(ctx))
	return append(trials, s.races(ctx, trials)...)
}

// reachesAll reports whether the kept trials reach each activity and branch, and one does not crash.
func (s *search) reachesAll() bool {
	return slices.ContainsFunc(s.kept, (*trial).survives) && len(s.coverage(s.kept).Unreached) == 0
}

// isSated reports whether all is reached, and enough has gone into variations.
func (s *search) isSated() bool { return s.states > enoughStates && s.reachesAll() }

// isWide reports whether there are too many tested fields to give each its own cases.
func (s *search) isWide() bool {
	return len(slices.DeleteFunc(slices.Clone(s.space.knobs()), func(k knob) bool { return !k.tested })) > maxApart
}

// mainFirst moves the first trial that does not crash to the front.
func mainFirst(trials []*trial) []*trial {
	if main := slices.IndexFunc(trials, (*trial).survives); main > 0 {
		return slices.Concat(trials[main:main+1], trials[:main], trials[main+1:])
	}
	return trials
}

func (s *search) hasEffort(ctx context.Context) bool {
	return s.exceeded(ctx) == nil && len(s.tried) < maxTrials && s.futile < maxFutile && s.states < max(maxStates, 2*s.options.MaxStates)
}

// exceeded returns the limit of the user's that ends the search, or nil.
func (s *search) exceeded(ctx context.Context) error {
	if s.bytes > s.options.MaxMemory/2 {
		return &budget.Exceeded{Resource: budget.Memory, Limit: s.options.MaxMemory}
	}
	return cmp.Or(s.untranslatable, budget.Expired(ctx))
}

// report tells the progress of the whole search, given that of the plan at hand.
func (s *search) report(states, bytes int64) {
	if s.options.Progress != nil && time.Since(s.reported) >= progressInterval {
		s.reported = time.Now()
		s.options.Progress(s.states+states, s.bytes+bytes)
	}
}

// try returns nil if the oracle cannot give all outcomes of p.
func (s *search) try(ctx context.Context, p plan) *trial {
	return s.decide(ctx, p.key(), func() *trial { return &trial{plan: p, script: s.space.script(p)} })
}

// decide has the oracle run the trial with the given key, unless it has done so before.
func (s *search) decide(ctx context.Context, key string, draft func() *trial) *trial {
	if s.exceeded(ctx) != nil {
		return nil
	}
	if t, known := s.tried[key]; known {
		return t
	}
	t, err := s.explore(ctx, draft())
	s.note(ctx, err)
	s.tried[key] = t
	s.bytes += int64(len(key)) * keyBytes
	s.report(0, 0)
	return t
}

// note records an obstacle, which may be nil.
func (s *search) note(ctx context.Context, err error) {
	if err != nil && s.exceeded(ctx) == nil && len(s.obstacles) < maxObstacles && !slices.Contains(s.obstacles, err.Error()) {
		s.obstacles = append(s.obstacles, err.Error())
	}
}

func (s *search) explore(ctx context.Context, t *trial) (*trial, error) {
	options := s.options
	options.MaxMemory, options.Progress = options.MaxMemory-s.bytes, s.report
	if s.futile >= patience && s.largest > 0 {
		options.MaxStates = min(options.MaxStates, max(headroom*s.largest, options.MaxStates/20))
	}
	runs, err := explore.Case(ctx, s.process, s.suite, &suite.Test{Partners: t.partners}, t.toCase(), options)
	if _, limit := errors.AsType[*budget.Exceeded](err); limit {
		s.untranslatable = err
	}
	if err != nil {
		return nil, err
	}
	if s.states += runs.States; budget.IsExceeded(runs.Incomplete, budget.States) {
		if s.futile++; options.MaxStates < s.options.MaxStates {
			return nil, nil // The plans before it have named the user's limit.
		}
	}
	if runs.Incomplete != nil {
		return nil, runs.Incomplete
	}
	s.largest = max(s.largest, runs.States)
	if len(runs.Outcomes) == 0 {
		return nil, errors.New("no run comes to rest")
	}
	if s.models == nil {
		s.models = runs.Models
		for _, model := range s.models {
			if n := model.Net; s.space != nil {
				s.branches = append(s.branches, branches(n, func(t petri.Transition) bool { return n.TransitionOrigin(t).Role == "fail" })...)
			}
		}
	}
	t.ordered, t.goals, t.crash = reachedBy(runs), goals{}, runs.Crash
	for _, g := range t.ordered {
		t.goals[g] = true
	}
	s.bytes += int64(len(t.ordered)) * goalBytes
	for _, outcome := range runs.Outcomes {
		t.outcomes = append(t.outcomes, outcome.Observations)
		for _, o := range outcome.Observations {
			if s.bytes += int64(len(o.Key())); len(o.Errors) > 0 {
				t.crash = cmp.Or(t.crash, "the engine reports "+map[suite.ErrorKind]string{
					suite.RuntimeError: "a runtime error", suite.UncaughtError: "an uncaught error", suite.DeploymentError: "that the file does not deploy",
				}[o.Errors[0]])
			}
		}
	}
	return t, nil
}

// wants reports whether t, which may be nil, reaches something new or is the first
// that does not crash.
func (s *search) wants(t *trial) bool {
	return t != nil && (t.goals.beyond(s.reached) > 0 || t.survives() && !slices.ContainsFunc(s.kept, (*trial).survives))
}

func (s *search) offer(ctx context.Context, t *trial) {
	if s.wants(t) {
		s.keep(t)
		if longer := s.finish(ctx, t); longer != t {
			s.keep(longer)
		}
	}
}

func (s *search) keep(t *trial) {
	if !slices.Contains(s.kept, t) {
		s.kept, s.futile = append(s.kept, t), 0
		s.reached.add(t.goals)
	}
}

// extensions returns the plans that make one move after those of p.
func (s *search) extensions(p plan) []plan {
	bases := []plan{p}
	for k, knob := range s.space.knobs() {
		if knob.correlates && p.settings[k] == 0 {
			bases = append(bases, p.set(k, 1))
		}
	}
	var longer []plan
	for _, base := range bases {
		for i, m := range s.space.moves() {
			if m.continues && len(p.moves) < maxMoves {
				longer = append(longer, base.then(i))
			}
		}
	}
	return longer
}

// finish adds moves to t while they take the process further.
func (s *search) finish(ctx context.Context, t *trial) *trial {
	for s.hasEffort(ctx) {
		best := t
		for _, longer := range s.extensions(t.plan) {
			if next := s.try(ctx, longer); next != nil && t.goals.beyond(next.goals) == 0 && len(next.goals) > len(best.goals) {
				best = next
			}
		}
		if best == t {
			break
		}
		t = best
	}
	return t
}

// vary offers the plans that differ from p in one move or one setting.
func (s *search) vary(ctx context.Context, p plan) {
	for _, longer := range s.extensions(p) {
		if s.hasEffort(ctx) {
			s.offer(ctx, s.try(ctx, longer))
		}
	}
	for k, knob := range s.space.knobs() {
		if s.isWide() && s.isSated() {
			return
		}
		trials := map[string]*trial{}
		for i, value := range knob.values {
			if !s.hasEffort(ctx) {
				return
			}
			if trials[value] = s.try(ctx, p.set(k, i)); trials[value] == nil && s.isSated() {
				break // the knob's other values are likely to meet the same limit
			}
			s.offer(ctx, trials[value])
		}
		s.keepBoundaries(ctx, knob, trials)
	}
}

// varyTogether turns the knobs of all tested fields at once, if they are many. So a few
// trials take the branches of all decisions that do not depend on each other.
func (s *search) varyTogether(ctx context.Context, p plan) {
	if !s.isWide() {
		return
	}
	knobs, trials := s.space.knobs(), []*trial{s.try(ctx, p)}
	for i := 1; s.hasEffort(ctx) && slices.ContainsFunc(knobs, func(k knob) bool { return k.tested && i < len(k.values) }); i++ {
		for k, knob := range knobs {
			if knob.tested && i < len(knob.values) {
				p = p.set(k, i)
			}
		}
		trials = append(trials, s.try(ctx, p))
		s.offer(ctx, trials[i])
	}
	for _, knob := range knobs {
		byValue := map[string]*trial{}
		for i := 1; knob.tested && i < min(len(knob.values), len(trials)); i++ {
			byValue[knob.values[i]] = trials[i]
		}
		s.keepBoundaries(ctx, knob, byValue)
	}
}

// keepBoundaries keeps the trials with adjacent integers that behave
// differently. Coverage alone would not tell < from <=.
func (s *search) keepBoundaries(ctx context.Context, k knob, trials map[string]*trial) {
	for _, value := range k.values {
		next, isInteger := successor(value)
		below, above := trials[value], trials[next]
		if !isInteger || below == nil || above == nil || s.boundaries[value] || maps.Equal(below.goals, above.goals) {
			continue
		}
		s.boundaries[value] = true
		below, above = s.finish(ctx, below), s.finish(ctx, above)
		at := "at the boundary " + k.name + " = "
		below.reason, above.reason = at+value, at+next
		s.keep(below)
		s.keep(above)
	}
}

func (s *search) shuffled(p plan, random *rand.Rand) plan {
	for k, knob := range s.space.knobs() {
		if random.IntN(2) == 0 {
			p = p.set(k, random.IntN(len(knob.values)))
		}
	}
	return p
}
