package plan

import (
	"context"
	"flag"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sourcegraph/conc/panics"

	"github.com/petrel/petrel/check/internal/ask"
	"github.com/petrel/petrel/check/internal/cover"
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/tuning"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/ltl/logic"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
	"github.com/petrel/petrel/petri/nettest"
)

var firstSeed = flag.Uint64("first-seed", 0, "the seed of the first random net")

// A sample is a random net with goals. Its graph is nil if that is large or infinite.
type sample struct {
	seed  uint64
	net   *petri.Net
	graph *nettest.Graph
	goals []petri.Predicate
}

func newSample(seed uint64) sample {
	seed += *firstSeed
	s := sample{seed: seed, net: nettest.Random(seed, nettest.Shape{})}
	if seed%3 == 0 {
		s.net = nettest.Replicated(seed / 3)
	} else if seed%3 == 1 {
		s.net = nettest.Varied(seed)
	}
	s.graph = nettest.Explore(s.net, 400)
	r := rand.New(rand.NewPCG(seed, 0))
	for range 1 + r.IntN(3) {
		goal := nettest.Predicate(r, s.net, r.IntN(3))
		if seed%5 == 0 {
			goal = petri.And{petri.Deadlock{}, goal}
		}
		s.goals = append(s.goals, goal)
	}
	return s
}

func finiteSamples(count uint64) []sample {
	var samples []sample
	for seed := range count {
		if s := newSample(seed); s.graph != nil {
			samples = append(samples, s)
		}
	}
	return samples
}

func combinations() []ask.Options {
	var all []ask.Options
	for bits := range 16 {
		all = append(all, ask.Options{Stubborn: bits&1 > 0, Symmetry: bits&2 > 0, Structural: bits&4 > 0, Auto: bits&8 > 0, Budget: unlimited()})
	}
	return all
}

func unlimited() *budget.Budget { return budget.New(context.Background(), budget.Limits{}) }
func automatic() ask.Options    { return ask.Automatic(unlimited(), 0) }

func questions(kind ask.Kind, goals []petri.Predicate) (all []ask.Question) {
	for _, g := range goals {
		all = append(all, ask.Question{Kind: kind, Goal: g})
	}
	return all
}

func findAll(n *petri.Net, goals []petri.Predicate, o ask.Options) []ask.Answer {
	return Reach(packed.Compile(n), ask.WithRun, o, goals...)
}

func recurrent(n *petri.Net, goals []petri.Predicate, o ask.Options, report func(int, ask.Answer)) {
	Decide(packed.Compile(n), questions(ask.Recur, goals), o, report)
}

func maxima(n *petri.Net, sums [][]petri.Arc, o ask.Options, report func(int, ask.Answer)) {
	var all []ask.Question
	for _, sum := range sums {
		all = append(all, ask.Question{Kind: ask.Maximum, Sum: sum})
	}
	Decide(packed.Compile(n), all, o, report)
}

func newView(n *petri.Net, goals []petri.Predicate) *view {
	return newTeam(packed.Compile(n), questions(ask.Reach, goals), automatic(), nil).view(ask.Reach)
}

func path(a ask.Answer) []petri.Transition {
	if a.Run == nil {
		return nil
	}
	return a.Run.Path
}

// verify checks a definite answer about a goal.
func (s sample) verify(t *testing.T, goal int, a ask.Answer) {
	t.Helper()
	if want := ask.VerdictOf(len(s.graph.Where(s.goals[goal])) > 0); a.Verdict != want {
		t.Fatalf("seed %d, goal %d: %+v, want verdict %d", s.seed, goal, a, want)
	}
	if end := nettest.Replay(s.net, s.net.Initial(), path(a)); a.Verdict == ask.Yes && (end == nil || !s.goals[goal].Holds(s.net, end)) {
		t.Fatalf("seed %d, goal %d: %+v does not lead there", s.seed, goal, a)
	}
}

func TestFindAgreesWithTheGraphInEveryCombination(t *testing.T) {
	for _, s := range finiteSamples(500) {
		for _, o := range combinations() {
			for goal, a := range findAll(s.net, s.goals, o) {
				s.verify(t, goal, a)
			}
		}
	}
}

// The first rows settle small nets, so each that works in rounds is also run by itself.
func TestEachTechniqueAgreesWithTheGraph(t *testing.T) {
	decided := map[string]int{}
	for _, s := range finiteSamples(600) {
		o := automatic()
		o.Auto, o.Stubborn, o.Symmetry = false, s.seed&1 > 0, s.seed&2 > 0
		team := newTeam(packed.Compile(s.net), questions(ask.Reach, s.goals), o, nil)
		whole := team.view(ask.Reach)
		for _, v := range []*view{whole, whole.reduced(o)} {
			for _, row := range table() {
				if row.stage < jointly {
					continue
				}
				effort := int64(1_000_000)
				if strings.HasSuffix(row.name, "walks") {
					effort = 10_000
				}
				w := row.start(team, v, o)
				findings, _ := w.advance(team.open, effort)
				w.close()
				for _, f := range slices.Concat(findings, team.certify(slices.Clone(findings))) {
					if f.simpler == nil {
						s.verify(t, f.goal, f.Answer)
						decided[f.Techniques.String()]++
					}
				}
			}
		}
	}
	for _, name := range []string{"random walk", "guided walk", "walk guided by the state equation", "state equation",
		"coverability graph", "depth-first search with stubborn sets", "guided search", "guided search, stubborn sets, symmetry"} {
		if decided[name] < 10 || decided[name+", structural reduction"] < 10 {
			t.Errorf("%s hardly decides: %v", name, decided)
		}
	}
}

func TestSimplifiedGoalsAgreeWithTheGraph(t *testing.T) {
	simplified := 0
	for _, s := range finiteSamples(500) {
		team := newTeam(packed.Compile(s.net), questions(ask.Reach, s.goals), automatic(), func(goal int, a ask.Answer) {
			if s.verify(t, goal, a); slices.Contains(a.Techniques, "goal simplified by the state equation") {
				simplified++
			}
		})
		team.own, team.simplified = map[int][]*seat{}, map[int]petri.Predicate{}
		// Workers that get no effort let the simplifiers finish first.
		team.assignSeats()
		team.play(slices.DeleteFunc(team.turns(tuning.MaxSlice), func(u turn) bool { return u.seat != team.own[u.goal][0] }))
		for team.freeSeats(false); team.pending > 0; team.freeSeats(false) {
			team.assignSeats()
			team.play(team.turns(tuning.QuickEffort(0)))
		}
	}
	if simplified < 10 {
		t.Errorf("only %d goals were simplified", simplified)
	}
}

func TestAPanicInAnyStageReachesTheCaller(t *testing.T) {
	n, goals := manyTokens()
	pool := logic.NewPool()
	next := pool.Quantify(logic.Exists, pool.Finally(logic.Linear, pool.Globally(logic.Linear, pool.Predicate(petri.Marked(0)))))
	for _, q := range []ask.Question{{Kind: ask.Reach, Goal: goals[0]}, {Kind: ask.Reach, Goal: goals[0], Group: 1}, {Kind: ask.Formula, Formula: next}, {Kind: ask.Bounded}} {
		o := automatic()
		o.Select = func(row string, suits bool) bool { return suits && !strings.HasPrefix(row, "quick") }
		recovered := panics.Try(func() { Decide(packed.Compile(n), []ask.Question{q}, o, func(int, ask.Answer) { panic("in report") }) })
		if recovered == nil || !strings.Contains(recovered.String(), "in report") {
			t.Errorf("%+v: recovered %v", q, recovered)
		}
	}
}

func TestUnboundedNetsGetRightAnswersOrNone(t *testing.T) {
	counts := map[ask.Verdict]int{}
	for seed := range uint64(700) {
		s := newSample(seed)
		if s.graph != nil {
			continue
		}
		o := automatic()
		o.Budget = budget.New(t.Context(), budget.Limits{States: 2000})
		plain := findAll(s.net, s.goals, ask.Options{Budget: o.Budget})
		for goal, a := range findAll(s.net, s.goals, o) {
			if counts[a.Verdict]++; plain[goal].Verdict != ask.Unknown && plain[goal].Verdict != a.Verdict {
				t.Fatalf("seed %d, goal %d: %+v, but a plain search gives %+v", seed, goal, a, plain[goal])
			}
			if a.Verdict == ask.Unknown && !strings.Contains(a.Limit.Error(), "2,000 states") {
				t.Fatalf("seed %d: the reason is %q", seed, a.Limit.Error())
			}
		}
	}
	if counts[ask.No] < 20 || counts[ask.Unknown] > counts[ask.No]/2 {
		t.Errorf("verdicts by kind: %v", counts)
	}
}

func TestLimitsYieldNoWrongAnswer(t *testing.T) {
	cut := 0
	for _, s := range finiteSamples(600) {
		r, o := rand.New(rand.NewPCG(s.seed, 1)), combinations()[s.seed%16]
		limits := budget.Limits{States: 1 + r.Int64N(int64(len(s.graph.Markings)))}
		if r.IntN(2) == 0 {
			limits = budget.Limits{Memory: 1 + r.Int64N(1<<(10+r.IntN(8)))}
		}
		o.Budget = budget.New(t.Context(), limits)
		definite := func(a ask.Answer) bool {
			if a.Verdict == ask.Unknown {
				cut++
			}
			return a.Verdict != ask.Unknown
		}
		for goal, a := range findAll(s.net, s.goals, o) {
			if definite(a) {
				s.verify(t, goal, a)
			}
		}
		recurrent(s.net, s.goals, o, func(goal int, a ask.Answer) {
			if definite(a) {
				s.verifyRecurrent(t, s.goals[goal], a)
			}
		})
	}
	if cut < 50 {
		t.Errorf("only %d searches were cut", cut)
	}
}

// manyTokens is a ring of places with too many states for a quick search.
func manyTokens() (*petri.Net, []petri.Predicate) {
	var b petri.Builder
	var goals []petri.Predicate
	const places, tokens = 8, 300
	for range places {
		b.AddPlace("p", petri.Origin{})
	}
	b.Mark(0, tokens)
	for p := range petri.Place(places) {
		t := b.AddTransition("t", petri.Origin{})
		b.Consume(t, p, 1)
		b.Produce(t, (p+1)%places, 1)
		pair := []petri.Arc{{Place: p, Weight: 1}, {Place: (p + 3) % places, Weight: 1}}
		goals = append(goals, petri.And{linear.AtLeast(pair[:1], tokens/2), linear.AtLeast(pair[1:], tokens/2+int(p%2))})
	}
	return b.Build(), goals
}

func TestAnswersDoNotDependOnThreads(t *testing.T) {
	n, goals := manyTokens()
	o := automatic()
	o.Threads = 1
	alone := findAll(n, goals, o)
	for goal, a := range alone {
		if a.Verdict != ask.VerdictOf(goal%2 == 0) {
			t.Errorf("goal %d: %+v", goal, a)
		}
	}
	o.Threads = 4
	if together := findAll(n, goals, o); !reflect.DeepEqual(alone, together) {
		t.Errorf("one thread gives %+v, and four %+v", alone, together)
	}
}

func TestALongSearchStartsAgainWithSymmetry(t *testing.T) {
	o := ask.Options{Auto: true, Symmetry: true, Budget: unlimited()}
	s := newFrontier(newView(nettest.Forks(1, 14, 3), []petri.Predicate{petri.Deadlock{}}), breadthFirst, o)
	defer s.close()
	for {
		findings, err := s.advance([]bool{true}, tuning.MaxSlice)
		if err == nil {
			continue
		}
		if len(findings) != 1 || findings[0].States > 1000 || !(petri.Deadlock{}).Holds(s.net.Net, replay(s.net, findings[0].Run.Path)) {
			t.Fatalf("%+v, %v", findings, err)
		}
		return
	}
}

func TestAnEndlessSearchIsGivenUp(t *testing.T) {
	var b petri.Builder
	for range 3 {
		b.Produce(b.AddTransition("t", petri.Origin{}), b.AddPlace("p", petri.Origin{}), 1)
	}
	a := findAll(b.Build(), []petri.Predicate{petri.Deadlock{}}, ask.Options{Budget: unlimited()})[0]
	if a.Verdict != ask.Unknown || !strings.Contains(a.Limit.Error(), "infinite") {
		t.Errorf("%+v", a)
	}
}

func TestAnEndedContextLeavesEveryGoalUnknown(t *testing.T) {
	n, goals := manyTokens()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, a := range findAll(n, goals, ask.Automatic(budget.New(ctx, budget.Limits{}), 0)) {
		if a.Verdict != ask.Unknown || !strings.Contains(a.Limit.Error(), "interrupted") {
			t.Errorf("%+v", a)
		}
	}
}

func TestWitnessesLeaveOutWhatTheGoalDoesNotNeed(t *testing.T) {
	n := nettest.Forks(1, 3, 2)
	// The fork, both steps of the last branch, and both of the first.
	path, ok := shorten(packed.Compile(n), []petri.Transition{0, 6, 2, 7, 3}, petri.Marked(3))
	if want := []petri.Transition{0, 2, 3}; !ok || !slices.Equal(path, want) {
		t.Errorf("the path is %v, want %v", path, want)
	}
	if _, ok := shorten(packed.Compile(n), []petri.Transition{0, 3}, petri.Marked(3)); ok {
		t.Error("a sequence that is no run passes")
	}
}

func TestMaximaAgreeWithTheGraph(t *testing.T) {
	sums := [][]petri.Arc{{{Place: 1, Weight: 1}}, {{Place: 0, Weight: 2}, {Place: 2, Weight: 1}}, {{Place: 0, Weight: -1}, {Place: 1, Weight: 1}}}
	for _, s := range finiteSamples(400) {
		o, reports := combinations()[s.seed%16], 0
		maxima(s.net, sums, o, func(i int, a ask.Answer) {
			reports++
			end := nettest.Replay(s.net, s.net.Initial(), path(a))
			if a.Verdict != ask.Yes || linear.Weigh(sums[i], end) != a.Value || len(s.graph.Where(linear.AtLeast(sums[i], a.Value+1))) > 0 {
				t.Fatalf("seed %d, sum %d: %+v", s.seed, i, a)
			}
		})
		if reports != len(sums) {
			t.Fatalf("seed %d: %d reports", s.seed, reports)
		}
	}
}

// finite is for nets that are too large for the naive explorer.
func finite(t *testing.T, n *petri.Net) bool {
	o := ask.Options{Symmetry: true, Budget: budget.New(t.Context(), budget.Limits{States: 500_000})}
	return findAll(n, []petri.Predicate{petri.Const(false)}, o)[0].Verdict == ask.No
}

func TestBoundedAgreesWithTheGraphAndWithMaxima(t *testing.T) {
	counts := map[ask.Verdict]int{}
	for seed := range uint64(600) {
		s, o := newSample(seed), combinations()[seed%16]
		o.Budget = budget.New(t.Context(), budget.Limits{States: 20_000})
		a := bounded(packed.Compile(s.net), o)
		if counts[a.Verdict]++; s.graph != nil && a.Verdict != ask.Yes || a.Verdict == ask.Yes && s.graph == nil && !finite(t, s.net) {
			t.Fatalf("seed %d: %+v", seed, a)
		}
		if a.Verdict != ask.No {
			continue
		}
		before := nettest.Replay(s.net, s.net.Initial(), path(a))
		after := nettest.Replay(s.net, before, slices.Repeat(a.Run.Cycle, 50))
		if after == nil || slices.Equal(before, after) {
			t.Fatalf("seed %d: %+v does not pump", seed, a)
		}
		for _, p := range Pumped(packed.Compile(s.net), a.Run) {
			if !s.net.HasInhibitors() {
				maxima(s.net, [][]petri.Arc{{{Place: p, Weight: 1}}}, o, func(_ int, a ask.Answer) {
					if a.Verdict != ask.No {
						t.Fatalf("seed %d: place %d is pumped, but has the maximum %+v", seed, p, a)
					}
				})
			}
		}
	}
	if counts[ask.No] < 40 || counts[ask.Unknown] > 5 {
		t.Errorf("verdicts by kind: %v", counts)
	}
}

func TestPumpedPlacesAreUnboundedInTheCoverabilityGraph(t *testing.T) {
	fed := 0
	for seed := range uint64(600) {
		n, b := packed.Compile(newSample(seed).net), unlimited().Capped(3_000)
		a := bounded(n, ask.Automatic(b, 1))
		if a.Verdict != ask.No || n.HasInhibitors() {
			continue
		}
		meter := b.Open()
		graph, unconfirmed := cover.New(n, meter), Pumped(n, a.Run)
		if before, after := replay(n, a.Run.Path), replay(n, slices.Concat(a.Run.Path, a.Run.Cycle)); after[unconfirmed[len(unconfirmed)-1]] == before[unconfirmed[len(unconfirmed)-1]] {
			fed++
		}
		for !graph.Complete() {
			m, err := graph.Expand()
			if err != nil {
				break
			}
			unconfirmed = slices.DeleteFunc(unconfirmed, func(p petri.Place) bool { return m[p] == cover.Omega })
		}
		if meter.Close(); graph.Complete() && len(unconfirmed) > 0 {
			t.Fatalf("seed %d: %v are bounded", seed, unconfirmed)
		}
	}
	if fed < 5 {
		t.Errorf("only %d pumps fed other places", fed)
	}
}
