package symbolic_test

import (
	"errors"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/check/internal/symbolic"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/ltl/logic"
	"github.com/petrel/petrel/ltl/ltltest"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/linear"
	"github.com/petrel/petrel/petri/nettest"
	"github.com/petrel/petrel/petri/polyhedral"
)

// run drives a race to its end, in slices so small that it is paused again and again.
func run(t *testing.T, n *packed.Net, limits budget.Limits, blocks bool, use func(*symbolic.Space)) error {
	race := symbolic.Race{Budget: budget.New(t.Context(), limits), Net: n, Blocks: blocks, Threads: 2, Use: use}
	defer race.Close()
	for {
		if err := race.Advance(2000); err != nil {
			return err
		}
	}
}

func sizeOf(t *testing.T, n *petri.Net) (size symbolic.Size) {
	r := polyhedral.Reduce(t.Context(), n)
	if err := run(t, packed.Compile(r.Net), budget.Limits{}, false, func(s *symbolic.Space) { size, _ = s.Size(n, r) }); !errors.Is(err, symbolic.ErrFinished) {
		t.Fatal(err)
	}
	return size
}

type sample struct {
	*testing.T
	*symbolic.Space
	seed   uint64
	random *rand.Rand
	net    *packed.Net
	graph  *nettest.Graph
}

// samples tries random nets with weights, inhibitors and many tokens.
func samples(t *testing.T, try func(sample)) {
	tried := 0
	for seed := range uint64(600) {
		n := [](func(uint64) *petri.Net){func(seed uint64) *petri.Net { return nettest.Random(seed, nettest.Shape{}) }, nettest.Varied, nettest.Stoppable}[seed%3](seed)
		g := nettest.Explore(n, 300)
		if g == nil || slices.ContainsFunc(g.Markings, func(m petri.Marking) bool { return slices.Max(m) > 1<<20 }) {
			continue
		}
		s := sample{T: t, seed: seed, random: rand.New(rand.NewPCG(seed, 1)), net: packed.Compile(n), graph: g}
		if err := run(t, s.net, budget.Limits{}, seed%2 == 0, func(space *symbolic.Space) { s.Space = space; try(s) }); !errors.Is(err, symbolic.ErrFinished) {
			t.Fatalf("seed %d: %v", seed, err)
		}
		tried++
	}
	if tried < 300 {
		t.Errorf("only %d nets were small enough", tried)
	}
}

// end returns the marking after a path, which must be a run.
func (s sample) end(path []petri.Transition) petri.Marking {
	m := nettest.Replay(s.net.Net, s.net.Initial(), path)
	if m == nil {
		s.Errorf("seed %d: %v is no run", s.seed, path)
		return s.net.Initial()
	}
	return m
}

func (s sample) state(m petri.Marking) int {
	return slices.IndexFunc(s.graph.Markings, func(other petri.Marking) bool { return slices.Equal(m, other) })
}

func TestGoalsAndEndsAgreeWithTheGraph(t *testing.T) {
	samples(t, func(s sample) {
		n, goal := s.net.Net, nettest.Predicate(s.random, s.net.Net, 2)
		q := search.Query{Goals: []search.Goal{{Predicate: s.net.Predicate(goal)}}, Livelock: true}
		for transition := range petri.Transition(n.NumTransitions()) {
			q.Groups = append(q.Groups, []petri.Transition{transition})
		}
		f, _ := s.Answer(q)
		if run := f.Goals[0]; (run == nil) != (s.graph.Where(goal) == nil) || run != nil && !goal.Holds(n, s.end(run.Path)) {
			t.Errorf("seed %d: got the run %v to %v", s.seed, run, goal)
		}
		for transition, fires := range f.Groups {
			if fires != (s.graph.Where(petri.Fireable(transition)) != nil) {
				t.Errorf("seed %d: transition %d fires: %v", s.seed, transition, fires)
			}
		}
		ends := s.graph.CanReach(petri.Deadlock{})
		if (f.Stuck != nil) != slices.Contains(ends, false) {
			t.Errorf("seed %d: got the livelock %v", s.seed, f.Stuck)
		} else if run := f.Stuck; run != nil && (ends[s.state(s.end(run.Path))] || len(run.Cycle) == 0 || !slices.Equal(s.end(run.Path), s.end(slices.Concat(run.Path, run.Cycle)))) {
			t.Errorf("seed %d: %v is no livelock", s.seed, run)
		}
		reaches := s.graph.CanReach(goal)
		if recurs, run, _ := s.Recurs(s.net.Predicate(goal), true); recurs == slices.Contains(reaches, false) || !recurs && reaches[s.state(s.end(run.Path))] {
			t.Errorf("seed %d: %v recurs: %v, but for %v", s.seed, goal, recurs, run)
		}
	})
}

func TestCountsAgreeWithTheGraph(t *testing.T) {
	samples(t, func(s sample) {
		var all, some []petri.Arc
		for p := range petri.Place(s.net.NumPlaces()) {
			all, some = append(all, petri.Arc{Place: p, Weight: 1}), append(some, petri.Arc{Place: p, Weight: s.random.IntN(5) - 2})
		}
		inPlace, inMarking, greatest := 0, 0, linear.Weigh(some, s.net.Initial())
		for _, m := range s.graph.Markings {
			inPlace, inMarking, greatest = max(inPlace, slices.Max(m)), max(inMarking, linear.Weigh(all, m)), max(greatest, linear.Weigh(some, m))
		}
		if size := sizeOf(t, s.net.Net); size.States.Int64() != int64(len(s.graph.Markings)) || size.Edges.Int64() != int64(s.graph.NumEdges()) || size.InPlace != inPlace || size.InMarking != inMarking {
			t.Errorf("seed %d: got %+v", s.seed, size)
		}
		if value, run, _ := s.Maximum(some, true); value != greatest || linear.Weigh(some, s.end(run.Path)) != greatest {
			t.Errorf("seed %d: got %d by %v, want %d", s.seed, value, run, greatest)
		}
	})
}

func TestCTLAgreesWithTheGraph(t *testing.T) {
	decided, lassos := 0, 0
	samples(t, func(s sample) {
		a, b := nettest.Predicate(s.random, s.net.Net, 1), nettest.Predicate(s.random, s.net.Net, 0)
		pool := logic.NewPool()
		for range 3 {
			e := ltltest.Random(s.random, []*ltltest.Expr{ltltest.Atom(a), ltltest.Atom(b)}, true)
			if f := e.Build(pool); f.IsCTL() {
				holds, run, _ := s.Holds(f, true)
				if decided++; holds != ltltest.NewNaive(s.graph).Holds(e) {
					t.Errorf("seed %d: %v is %v", s.seed, e, holds)
				} else if run != nil {
					s.end(slices.Concat(run.Path, run.Cycle, run.Cycle))
				}
			}
		}
		// A run that shows EG a never leaves a, and goes on for ever or ends.
		f := pool.Globally(logic.Exists, pool.Predicate(a))
		if holds, run, _ := s.Holds(f, true); holds && !f.IsPredicate() {
			steps := slices.Concat(run.Path, run.Cycle)
			for i := range len(steps) + 1 {
				if !a.Holds(s.net.Net, s.end(steps[:i])) {
					t.Errorf("seed %d: %v leaves %v", s.seed, run, a)
				}
			}
			if lassos++; !slices.Equal(s.end(run.Path), s.end(steps)) || len(run.Cycle) == 0 && !(petri.Deadlock{}).Holds(s.net.Net, s.end(steps)) {
				t.Errorf("seed %d: %v stops short", s.seed, run)
			}
		}
	})
	if decided < 300 || lassos < 20 {
		t.Errorf("%d formulas and %d lassos", decided, lassos)
	}
}

func TestCountsAreExactBeyondSixtyFourBits(t *testing.T) {
	var b petri.Builder
	const parts, tokens = 30, 9
	for range parts {
		from, to, step := b.AddPlace("from", petri.Origin{}), b.AddPlace("to", petri.Origin{}), b.AddTransition("t", petri.Origin{})
		b.Mark(from, tokens)
		b.Consume(step, from, 1)
		b.Produce(step, to, 1)
	}
	size := sizeOf(t, b.Build())
	if want := new(big.Int).Exp(big.NewInt(tokens+1), big.NewInt(parts), nil); size.States == nil || size.States.Cmp(want) != 0 {
		t.Errorf("got %v states, want %v", size.States, want)
	}
}

func TestAnUnboundedNetEndsAtTheLimit(t *testing.T) {
	var b petri.Builder
	b.Produce(b.AddTransition("t", petri.Origin{}), b.AddPlace("p", petri.Origin{}), 1)
	err := run(t, packed.Compile(b.Build()), budget.Limits{States: 2_000}, false, func(*symbolic.Space) { t.Error("it has all markings") })
	if !budget.IsExceeded(err, budget.States) {
		t.Errorf("got %v", err)
	}
}
