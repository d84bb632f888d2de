package reach

import (
	"context"
	"flag"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
	"github.com/petrel/petrel/petri/nettest"
	"github.com/petrel/petrel/petri/reduce"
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

func combinations() []Options {
	var all []Options
	for bits := range 16 {
		all = append(all, Options{Stubborn: bits&1 > 0, Symmetry: bits&2 > 0, Structural: bits&4 > 0, Shortcuts: bits&8 > 0})
	}
	return all
}

func verdict(yes bool) Verdict {
	if yes {
		return Yes
	}
	return No
}

// verify checks a definite answer about a goal.
func (s sample) verify(t *testing.T, goal int, a Answer) {
	t.Helper()
	if want := verdict(len(s.graph.Where(s.goals[goal])) > 0); a.Verdict != want {
		t.Fatalf("seed %d, goal %d: %+v, want verdict %d", s.seed, goal, a, want)
	}
	if end := nettest.Replay(s.net, s.net.Initial(), a.Path); a.Verdict == Yes && (end == nil || !s.goals[goal].Holds(s.net, end)) {
		t.Fatalf("seed %d, goal %d: %+v does not lead there", s.seed, goal, a)
	}
}

func TestFindAgreesWithTheGraphInEveryCombination(t *testing.T) {
	for _, s := range finiteSamples(500) {
		for _, o := range combinations() {
			for goal, a := range FindAll(t.Context(), s.net, s.goals, o) {
				s.verify(t, goal, a)
			}
		}
	}
}

func TestRoundsAgreeWithTheGraphWithoutTheGlance(t *testing.T) {
	for _, s := range finiteSamples(500) {
		ctx, cancel := context.WithCancel(t.Context())
		p := newPortfolio(s.net, s.goals, All().within(ctx), func(goal int, a Answer) { s.verify(t, goal, a) }, cancel)
		// Pursuers that get no effort let the simplifiers finish first.
		p.hirePursuers()
		p.work(slices.DeleteFunc(p.plan(maxSlice), func(t turn) bool { return t.technique == nil }))
		for p.dismiss(false); p.pending > 0; p.dismiss(false) {
			p.hirePursuers()
			p.work(p.plan(glanceEffort))
		}
	}
}

// The portfolio's first glance settles small nets, so each technique is also run by itself.
func TestEachTechniqueAgreesWithTheGraph(t *testing.T) {
	ctx, b := t.Context(), budget.New(t.Context(), budget.Limits{})
	techniques := []func(*view) technique{
		func(v *view) technique { return newWalker(ctx, v, 0, false) },
		func(v *view) technique { return newEquation(ctx, v, false) },
		func(v *view) technique { return newCoverer(v, b) },
		func(v *view) technique { return newDiver(v, Options{Budget: b}) },
		func(v *view) technique { return newSimplifier(ctx, v.net.Net, v.goals[0]) },
	}
	for _, o := range combinations()[:4] {
		o.Budget = b
		techniques = append(techniques, func(v *view) technique { return newSearch(v, bestFirst, o) })
	}
	decided := map[string]int{}
	for _, s := range finiteSamples(600) {
		whole := newView(s.net, s.goals)
		for _, v := range []*view{whole, whole.reduced(ctx, reduce.Markings)} {
			for i, start := range techniques {
				effort := int64(1_000_000)
				if i == 0 {
					effort = 10_000
				}
				technique := start(v)
				findings, _ := technique.advance(slices.Repeat([]bool{true}, len(s.goals)), effort)
				technique.close()
				for _, f := range findings {
					s.verify(t, f.goal, f.Answer)
					if f.Verdict == Yes {
						f.Path, _ = shorten(whole.net, f.Path, whole.goals[f.goal].predicate)
						s.verify(t, f.goal, f.Answer)
					}
					decided[f.Technique]++
				}
			}
		}
	}
	for _, name := range []string{"random walk", "guided walk", "walk guided by the state equation", "state equation",
		"coverability graph", "depth-first search, stubborn sets", "guided search", "guided search, stubborn sets, symmetry"} {
		if decided[name] < 10 || decided[name+", structural reduction"] < 10 {
			t.Errorf("%s hardly decides: %v", name, decided)
		}
	}
}

func TestUnboundedNetsGetRightAnswersOrNone(t *testing.T) {
	counts := map[Verdict]int{}
	for seed := range uint64(700) {
		s := newSample(seed)
		if s.graph != nil {
			continue
		}
		o := All()
		o.Budget = budget.New(t.Context(), budget.Limits{States: 2000})
		plain := FindAll(t.Context(), s.net, s.goals, Options{Budget: o.Budget})
		for goal, a := range FindAll(t.Context(), s.net, s.goals, o) {
			if counts[a.Verdict]++; plain[goal].Verdict != Unknown && plain[goal].Verdict != a.Verdict {
				t.Fatalf("seed %d, goal %d: %+v, but a plain search gives %+v", seed, goal, a, plain[goal])
			}
			if a.Verdict == Unknown && !strings.Contains(a.Reason, "2,000 states") {
				t.Fatalf("seed %d: the reason is %q", seed, a.Reason)
			}
		}
	}
	if counts[No] < 20 || counts[Unknown] > counts[No]/2 {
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
		definite := func(a Answer) bool {
			if a.Verdict == Unknown {
				cut++
			}
			return a.Verdict != Unknown
		}
		for goal, a := range FindAll(t.Context(), s.net, s.goals, o) {
			if definite(a) {
				s.verify(t, goal, a)
			}
		}
		Recurrent(t.Context(), s.net, s.goals, o, func(goal int, a Answer) {
			if definite(a) {
				s.verifyRecurrent(t, s.goals[goal], a)
			}
		})
	}
	if cut < 50 {
		t.Errorf("only %d searches were cut", cut)
	}
}

// manyTokens is a ring of places with too many states for a glance.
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
	o := All()
	o.Threads = 1
	alone := FindAll(t.Context(), n, goals, o)
	for goal, a := range alone {
		if a.Verdict != verdict(goal%2 == 0) {
			t.Errorf("goal %d: %+v", goal, a)
		}
	}
	o.Threads = 4
	if together := FindAll(t.Context(), n, goals, o); !reflect.DeepEqual(alone, together) {
		t.Errorf("one thread gives %+v, and four %+v", alone, together)
	}
}

func TestALongSearchStartsAgainWithSymmetry(t *testing.T) {
	o := Options{Shortcuts: true, Symmetry: true}.within(t.Context())
	s := newSearch(newView(nettest.Forks(1, 14, 3), []petri.Predicate{petri.Deadlock{}}), breadthFirst, o)
	defer s.close()
	for {
		findings, err := s.advance([]bool{true}, maxSlice)
		if err == nil {
			continue
		}
		if len(findings) != 1 || findings[0].States > 1000 || !(petri.Deadlock{}).Holds(s.net.Net, replay(s.net, findings[0].Path)) {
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
	a := FindAll(context.Background(), b.Build(), []petri.Predicate{petri.Deadlock{}}, Options{})[0]
	if a.Verdict != Unknown || !strings.Contains(a.Reason, "infinite") {
		t.Errorf("%+v", a)
	}
}

func TestAnEndedContextLeavesEveryGoalUnknown(t *testing.T) {
	n, goals := manyTokens()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, a := range FindAll(ctx, n, goals, All()) {
		if a.Verdict != Unknown || !strings.Contains(a.Reason, "interrupted") {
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
		Maxima(t.Context(), s.net, sums, o, func(i int, a Answer) {
			reports++
			end := nettest.Replay(s.net, s.net.Initial(), a.Path)
			if a.Verdict != Yes || linear.Weigh(sums[i], end) != a.Value || len(s.graph.Where(linear.AtLeast(sums[i], a.Value+1))) > 0 {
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
	o := Options{Symmetry: true, Budget: budget.New(t.Context(), budget.Limits{States: 500_000})}
	return FindAll(t.Context(), n, []petri.Predicate{petri.Const(false)}, o)[0].Verdict == No
}

func TestBoundedAgreesWithTheGraphAndWithMaxima(t *testing.T) {
	counts := map[Verdict]int{}
	for seed := range uint64(600) {
		s, o := newSample(seed), combinations()[seed%16]
		o.Budget = budget.New(t.Context(), budget.Limits{States: 20_000})
		a := Bounded(t.Context(), s.net, o)
		if counts[a.Verdict]++; s.graph != nil && a.Verdict != Yes || a.Verdict == Yes && s.graph == nil && !finite(t, s.net) {
			t.Fatalf("seed %d: %+v", seed, a)
		}
		if a.Verdict != No {
			continue
		}
		before := nettest.Replay(s.net, s.net.Initial(), a.Path)
		after := nettest.Replay(s.net, before, slices.Repeat(a.Cycle, 50))
		if after == nil || slices.Equal(before, after) {
			t.Fatalf("seed %d: %+v does not pump", seed, a)
		}
		for p := range after {
			if after[p] > before[p] && !s.net.HasInhibitors() {
				Maxima(t.Context(), s.net, [][]petri.Arc{{{Place: petri.Place(p), Weight: 1}}}, o, func(_ int, a Answer) {
					if a.Verdict != No {
						t.Fatalf("seed %d: place %d is pumped, but has the maximum %+v", seed, p, a)
					}
				})
			}
		}
	}
	if counts[No] < 40 || counts[Unknown] > 5 {
		t.Errorf("verdicts by kind: %v", counts)
	}
}
