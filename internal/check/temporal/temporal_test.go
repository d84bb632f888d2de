package temporal

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bits-and-blooms/bitset"

	"github.com/petrel/petrel/internal/check/budget"
	"github.com/petrel/petrel/internal/check/reach"
	"github.com/petrel/petrel/internal/check/stubborn"
	"github.com/petrel/petrel/internal/ltl/logic"
	"github.com/petrel/petrel/internal/petri/nettest"
	"github.com/petrel/petrel/petri"
)

var seeds = flag.Uint64("seeds", 250, "the number of random nets in each differential test")

// A plan starts a task in the middle of its schedule, since small nets would
// never get past the first round.
type plan struct {
	Options
	round   int
	fuel    int64
	sharing bool
}

func plans() []plan {
	all := Options{Stubborn: true, Structural: true, Shortcuts: true}
	return []plan{
		{Options{}, 0, firstFuel, false},
		{Options{}, preparedRound, firstFuel, true},
		{Options{Stubborn: true}, 0, firstFuel, false},
		{Options{Structural: true}, preparedRound, firstFuel, false},
		{Options{Stubborn: true, Structural: true}, preparedRound, 5, false},
		{Options{Shortcuts: true}, 1, 7, false},
		{Options{Stubborn: true, Shortcuts: true}, 1, firstFuel, false},
		{all, preparedRound, firstFuel, false},
		{all, 0, 1, false},
	}
}

func (p plan) decide(t *testing.T, net *petri.Net, f *logic.Formula) Answer {
	p.Budget = budget.New(t.Context(), budget.Limits{})
	s := newSolver(net, p.Options)
	defer s.close()
	s.sharing = p.sharing
	task := newTask(s, 0, f)
	task.round, task.fuel = p.round, p.fuel
	for {
		if answer, done := task.turn(); done {
			return answer
		}
	}
}

// differential compares every plan with the naive checker, and makes sure that
// the named techniques have had their share in it.
func differential(t *testing.T, branching, fair bool, techniques ...string) {
	seen := map[string]int{}
	for seed := range *seeds {
		r := rand.New(rand.NewPCG(seed, 3))
		net := concurrentNet(seed)
		if fair {
			least := r.IntN(3)
			net = withFairness(net, func() petri.Fairness { return petri.Fairness(max(least, r.IntN(3))) })
		}
		graph := nettest.Explore(net, 150)
		if graph == nil || len(graph.Markings) < 3 {
			continue
		}
		for range 5 {
			e := randomFormula(r, net, branching)
			want, f := newNaive(graph).holds(e), e.build(logic.NewPool())
			for i, p := range plans() {
				got := p.decide(t, net, f)
				if problem := judge(net, e, got, want, branching, r); problem != "" {
					t.Fatalf("seed %d, plan %d, %v: %s: %+v, run %v", seed, i, e, problem, got, got.Run)
				}
				for name := range strings.SplitSeq(got.Technique, ", ") {
					seen[fmt.Sprint(name, " ", want)]++
				}
				if got.Run != nil && len(got.Run.Cycle) > 0 {
					seen["cycle false"]++
					seen["cycle true"]++
				}
			}
		}
	}
	for _, name := range append(techniques, "cycle") {
		if seen[name+" true"] == 0 || seen[name+" false"] == 0 {
			t.Errorf("%s did not decide formulas of both values: %v", name, seen)
		}
	}
}

func replays(net *petri.Net, r *Run) bool {
	start := nettest.Replay(net, net.Initial(), r.Path)
	return start != nil && slices.Equal(start, nettest.Replay(net, slices.Clone(start), r.Cycle))
}

// concurrentNet returns the net of a seed. Every other one is two nets side by
// side, since reductions need steps that a formula does not see.
func concurrentNet(seed uint64) *petri.Net {
	if seed%2 == 0 {
		return nettest.Random(seed, nettest.Shape{})
	}
	shape := nettest.Shape{Places: 4 + int(seed/2%3), Transitions: 5}
	first, second := nettest.Random(seed, shape), nettest.Random(^seed, shape)
	b, shift := first.Edit(), petri.Place(first.NumPlaces())
	for _, tokens := range second.Initial() {
		b.Mark(b.AddPlace("q", petri.Origin{}), tokens)
	}
	for t := range petri.Transition(second.NumTransitions()) {
		twin := b.AddTransition("u", petri.Origin{})
		for _, a := range second.Pre(t) {
			b.Consume(twin, a.Place+shift, a.Weight)
		}
		for _, a := range second.Post(t) {
			b.Produce(twin, a.Place+shift, a.Weight)
		}
		if uint64(t) == seed/2%10 {
			b.Read(twin, 0, 1)
		}
	}
	return b.Build()
}

func judge(net *petri.Net, e *expr, got Answer, want, branching bool, r *rand.Rand) string {
	// Simplification can show that every run is a counterexample, without finding one.
	simplified := regexp.MustCompile("rewriting|state equation|termination|home space").MatchString(got.Technique)
	switch {
	case got.Err != nil || got.Holds != want:
		return fmt.Sprint("want ", want)
	case got.Run == nil && !branching && !want && !simplified:
		return "no counterexample"
	case got.Run == nil:
		return ""
	case !replays(net, got.Run):
		return "the witness is no run"
	case len(fairnessOf(net).wronged(net, got.Run)) > 0:
		return "the witness is unfair"
	case !branching && (want || newNaive(asGraph(net, got.Run, r)).holds(e)):
		return "the witness is no counterexample"
	}
	return ""
}

func TestLTLAgreesWithNaiveChecker(t *testing.T) {
	differential(t, false, false, "Büchi product", "stubborn sets", "structural reduction", "state equation", "termination")
}

func TestCTLAgreesWithNaiveChecker(t *testing.T) {
	differential(t, true, false, "local CTL search", "CTL labelling", "Büchi product", "stubborn sets", "structural reduction",
		"state equation", "termination", "home space")
}

func TestFairLTLAgreesWithNaiveChecker(t *testing.T) {
	differential(t, false, true, "fair components", "stubborn sets")
}

func TestFairCTLAgreesWithNaiveChecker(t *testing.T) {
	differential(t, true, true, "CTL labelling", "fair components")
}

func TestHomeSpaceIsReachableFromEverywhere(t *testing.T) {
	for seed := range *seeds {
		net := concurrentNet(seed)
		graph := nettest.Explore(net, 500)
		if graph == nil {
			continue
		}
		o := newSolver(net, Options{Budget: budget.New(t.Context(), budget.Limits{})}).firstOutlook()
		var home petri.Or
		for _, m := range o.home {
			var same petri.And
			for p, tokens := range m {
				same = append(same, petri.AtMost{Sum: []petri.Arc{{Place: petri.Place(p), Weight: 1}}, Bound: tokens},
					petri.AtMost{Sum: []petri.Arc{{Place: petri.Place(p), Weight: -1}}, Bound: -tokens})
			}
			home = append(home, same)
		}
		n := newNaive(graph)
		dead, atHome := &expr{op: 'p', predicate: petri.Deadlock{}}, &expr{op: 'p', predicate: home}
		alwaysPossible := func(e *expr) bool { return n.holds(apply('A', apply('G', apply('E', apply('F', e))))) }
		if !alwaysPossible(atHome) || o.mortal != alwaysPossible(dead) || o.terminates != n.holds(apply('A', apply('F', dead))) {
			t.Fatalf("seed %d: %+v", seed, o)
		}
	}
}

// Several formulas share a graph and threads, and some go to package reach.
func TestDecideIsRightAndTheSameOnAnyNumberOfThreads(t *testing.T) {
	for seed := range *seeds / 4 {
		r, net := rand.New(rand.NewPCG(seed, 4)), concurrentNet(seed)
		graph := nettest.Explore(net, 150)
		if graph == nil {
			continue
		}
		p := &expr{op: 'p', predicate: nettest.Predicate(r, net, 2)}
		possible, always := apply('E', apply('F', p)), apply('A', apply('G', p))
		exprs := []*expr{possible, always, apply('A', apply('G', possible)), apply('E', apply('F', always))}
		for i := range 6 {
			exprs = append(exprs, randomFormula(r, net, i%2 == 0))
		}
		var formulas []*logic.Formula
		for _, e := range exprs {
			formulas = append(formulas, e.build(logic.NewPool()))
		}
		decide := func(threads int) []Answer {
			answers, o := make([]Answer, len(formulas)), reach.All()
			o.Budget, o.Threads = budget.New(t.Context(), budget.Limits{}), threads
			Decide(net, formulas, o, func(i int, a Answer) { answers[i] = a })
			return answers
		}
		one := decide(1)
		for i, e := range exprs {
			if problem := judge(net, e, one[i], newNaive(graph).holds(e), true, r); problem != "" {
				t.Fatalf("seed %d, %v: %s", seed, e, problem)
			}
		}
		if many := decide(4); !reflect.DeepEqual(one, many) {
			t.Fatalf("seed %d: one thread gives %+v, four give %+v", seed, one, many)
		}
	}
}

// The initial marking hides most mistakes in a subformula, so this test looks at
// all: a simplified formula, and what local searches record, must match the labelling.
func TestEveryStateAgreesWithLabelling(t *testing.T) {
	simplified := 0
	for seed := range *seeds * 2 {
		r, net := rand.New(rand.NewPCG(seed, 5)), concurrentNet(seed)
		s := newSolver(net, Options{Budget: budget.New(t.Context(), budget.Limits{})})
		whole, _ := s.wholeGraph(2000)
		for i := 0; i < 5 && whole != nil; i++ {
			e := randomFormula(r, net, true)
			task := newTask(s, 0, e.build(logic.NewPool()))
			f := task.formula
			task.round = preparedRound
			if task.simplify(); task.formula != f {
				simplified++
			}
			meter := s.Budget.Open()
			states := func(f *logic.Formula) *bitset.BitSet {
				if f.IsPredicate() {
					return whole.where([]*logic.Formula{f})[0]
				}
				labels, err := whole.label(f, nil, meter)
				if err != nil {
					t.Fatal(err)
				}
				return labels.of(f)
			}
			want := states(f)
			if !states(task.formula).Equal(want) {
				t.Fatalf("seed %d: %v was simplified wrongly by %v", seed, e, task.used)
			}
			l := newLocal(newGraph(s.net, meter), task.pool, stubborn.New(s.net), r)
			for _, at := range r.Perm(whole.size()) {
				from := l.admit(l.space.Add(whole.marking(state(at))))
				got := l.swarm(f, from, 1+r.Int64N(40), truthOf(r.IntN(2) == 0))
				if got == maybe && r.IntN(4) == 0 {
					got = l.exhaust(f, from, 1<<40)
				}
				if got != maybe && got != truthOf(want.Test(uint(at))) {
					t.Fatalf("seed %d: %v is not %d in state %d", seed, e, got, at)
				}
			}
			meter.Close()
		}
		s.close()
	}
	if simplified == 0 {
		t.Error("no formula was simplified")
	}
}

func TestFairRunsEndWhereTheStructureSaysSo(t *testing.T) {
	ends, byFairness := apply('A', apply('F', &expr{op: 'p', predicate: petri.Deadlock{}})), 0
	for seed := range *seeds * 8 {
		r, plain := rand.New(rand.NewPCG(seed, 6)), nettest.Random(seed, nettest.Shape{})
		net := withFairness(plain, func() petri.Fairness { return petri.Fairness(min(2, r.IntN(6))) })
		graph := nettest.Explore(net, 150)
		if graph == nil || !fairnessOf(net).endsEveryRun(t.Context(), net) {
			continue
		}
		if !newNaive(graph).holds(ends) {
			t.Fatalf("seed %d has a fair run without end", seed)
		}
		if !newNaive(nettest.Explore(plain, 150)).holds(ends) {
			byFairness++
		}
	}
	if byFairness == 0 {
		t.Error("no net needed fairness")
	}
}
