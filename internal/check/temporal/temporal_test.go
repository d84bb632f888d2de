package temporal

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/petrel/petrel/internal/check/budget"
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
		net := nettest.Random(seed, nettest.Shape{})
		if fair {
			net = withFairness(net, func() petri.Fairness { return petri.Fairness(r.IntN(3)) })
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

func judge(net *petri.Net, e *expr, got Answer, want, branching bool, r *rand.Rand) string {
	// Simplification can show that every run is a counterexample, without finding one.
	simplified := regexp.MustCompile("initial marking|state equation|termination|home space").MatchString(got.Technique)
	switch {
	case got.Err != nil || got.Holds != want:
		return fmt.Sprint("want ", want)
	case got.Run == nil && !branching && !want && !simplified:
		return "no counterexample"
	case got.Run == nil:
		return ""
	case got.Run.Replay(net) == nil:
		return "the witness is no run"
	case !got.Run.isFair(net):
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

func TestFairLTLAgreesWithNaiveChecker(t *testing.T) { differential(t, false, true, "fair components") }

func TestFairCTLAgreesWithNaiveChecker(t *testing.T) {
	differential(t, true, true, "CTL labelling", "fair components")
}

func TestHomeSpaceIsReachableFromEverywhere(t *testing.T) {
	for seed := range *seeds {
		net := nettest.Random(seed, nettest.Shape{})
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
