package search

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
)

func naiveCounts(g *nettest.Graph) Findings {
	want := Findings{States: int64(len(g.Markings)), Peak: int64(len(g.Markings)), Edges: int64(g.NumEdges()), Classes: map[string]int64{}}
	for s, m := range g.Markings {
		sum := 0
		for _, tokens := range m {
			want.MaxInPlace, sum = max(want.MaxInPlace, tokens), sum+tokens
		}
		want.MaxInMarking = max(want.MaxInMarking, sum)
		if len(g.Edges[s]) == 0 {
			want.Terminal++
			want.Classes[describe(m)]++
		}
	}
	return want
}

func counts(f *Findings) string {
	return fmt.Sprint(f.States, f.Peak, f.Edges, f.Terminal, f.Classes, f.MaxInPlace, f.MaxInMarking)
}

func describe(m petri.Marking) string { return fmt.Sprint(m) }

// loops returns each way to search a small net, by its name.
func loops(t *testing.T, threads int) map[string]func(*packed.Net, Query) *Findings {
	b := budget.New(t.Context(), budget.Limits{})
	breadth := func(fields bool) func(*packed.Net, Query) *Findings {
		return func(n *packed.Net, q Query) *Findings {
			in := newInquiry(n, q, Method{})
			for layout := packed.NewLayout(t.Context(), n, fields); in.breadthFirst(b, layout, threads, packed.Interest{}); {
			}
			return in.found
		}
	}
	return map[string]func(*packed.Net, Query) *Findings{
		"tree": breadth(false), "fields": breadth(true),
		"depth first": func(n *packed.Net, q Query) *Findings { return Explore(b, n, q, Method{}) },
	}
}

func smallGraphs(yield func(uint64, *nettest.Graph) bool) {
	for seed := range uint64(700) {
		var shape nettest.Shape
		if seed%10 == 0 { // states of several words or in trees, and several banks
			shape = nettest.Shape{Places: 100 + int(seed%50)*int(seed%7), Transitions: 10 + int(seed/10%3)*40}
		}
		if g := nettest.Explore(nettest.Random(seed, shape), 1500); g != nil && !yield(seed, g) {
			return
		}
	}
}

func TestCountsAgreeWithTheNaiveExplorer(t *testing.T) {
	for seed, g := range smallGraphs {
		for name, explore := range loops(t, 1+int(seed%3)) {
			f := explore(packed.Compile(g.Net), Query{Exhaustive: true, Maxima: true, Classify: describe})
			if want := naiveCounts(g); !f.Complete || counts(f) != counts(&want) {
				t.Fatalf("seed %d, %s: got %+v, want %+v", seed, name, f, want)
			}
		}
	}
}

func TestGoalsAndGroupsAgreeWithTheNaiveExplorer(t *testing.T) {
	for seed, g := range smallGraphs {
		n, random := packed.Compile(g.Net), rand.New(rand.NewPCG(seed, 1))
		var q Query
		var goals []petri.Predicate
		for range 4 {
			goals = append(goals, nettest.Predicate(random, g.Net, 2))
			q.Goals = append(q.Goals, Goal{Predicate: n.Predicate(goals[len(goals)-1])})
		}
		for u := range petri.Transition(n.NumTransitions()) {
			q.Groups = append(q.Groups, []petri.Transition{u})
		}
		for name, explore := range loops(t, 2) {
			f := explore(n, q)
			for i, run := range f.Goals {
				where := g.Where(goals[i])
				if (run != nil) != (len(where) > 0) || run != nil && !goals[i].Holds(g.Net, nettest.Replay(g.Net, n.Initial(), run.Path)) {
					t.Fatalf("seed %d, %s: got %v for %v", seed, name, run, goals[i])
				}
				if run != nil && name != "depth first" && len(run.Path) != g.Depth[where[0]] {
					t.Fatalf("seed %d, %s: %v is no shortest path", seed, name, run.Path)
				}
			}
			for u, fires := range f.Groups {
				if fires != (len(g.Where(petri.Fireable(u))) > 0) {
					t.Fatalf("seed %d, %s: got %v for transition %d", seed, name, fires, u)
				}
			}
		}
	}
}

func TestLivelocksAgreeWithTheNaiveExplorer(t *testing.T) {
	livelocks := 0
	for seed, g := range smallGraphs {
		want := slices.Contains(g.CanReach(petri.Deadlock{}), false)
		for name, explore := range loops(t, 2) {
			f := explore(packed.Compile(g.Net), Query{Livelock: true})
			if f.Err != nil || (f.Stuck != nil) != want {
				t.Fatalf("seed %d, %s: got %+v", seed, name, f)
			}
			if want {
				m := nettest.Replay(g.Net, g.Markings[0], f.Stuck.Path)
				if livelocks++; g.CanReach(petri.Deadlock{})[index(g, m)] || !slices.Equal(m, nettest.Replay(g.Net, m, f.Stuck.Cycle)) {
					t.Fatalf("seed %d, %s: %v is no livelock", seed, name, f.Stuck)
				}
			}
		}
	}
	if livelocks < 150 {
		t.Errorf("only %d livelocks were found", livelocks)
	}
}

func index(g *nettest.Graph, m petri.Marking) int {
	return slices.IndexFunc(g.Markings, func(other petri.Marking) bool { return slices.Equal(m, other) })
}

// No edge may leave what is shown, and every marking must lead there.
func TestEveryTerminalComponentIsShown(t *testing.T) {
	for seed, g := range smallGraphs {
		n, searches := packed.Compile(g.Net), loops(t, 2)
		searches["stubborn"] = func(n *packed.Net, q Query) *Findings {
			return Explore(budget.New(t.Context(), budget.Limits{}), n, q, Method{Stubborn: true})
		}
		always := n.Predicate(petri.Const(true))
		for name, explore := range searches {
			shown := make([]bool, len(g.Markings))
			bottom := func(path func() []petri.Transition, members iter.Seq[petri.Marking], whole bool) bool {
				component := map[int]bool{}
				for m := range members {
					component[index(g, m)] = true
				}
				for s := range component {
					if shown[s] = true; !whole || slices.ContainsFunc(g.Edges[s], func(e nettest.Edge) bool { return !component[e.To] }) {
						t.Fatalf("seed %d, %s: the component is not terminal", seed, name)
					}
				}
				if !component[index(g, nettest.Replay(g.Net, g.Markings[0], path()))] {
					t.Fatalf("seed %d, %s: the path leads elsewhere", seed, name)
				}
				return false
			}
			f := explore(n, Query{Livelock: true, Tolerance: &Tolerance{always, always}, Bottom: bottom})
			for grew := true; grew; {
				grew = false
				for s, edges := range slices.Backward(g.Edges) {
					if !shown[s] && slices.ContainsFunc(edges, func(e nettest.Edge) bool { return shown[e.To] }) {
						shown[s], grew = true, true
					}
				}
			}
			if !f.Complete || slices.Contains(shown, false) {
				t.Fatalf("seed %d, %s: a terminal component was missed: %+v", seed, name, f)
			}
		}
	}
}

// rings returns independent rings of three places with two tokens each, and so
// 6^count states. Each ring moves copies of its tokens as well, to widen the states.
func rings(count, copies int) *packed.Net {
	var b petri.Builder
	for range count {
		first := petri.Place(b.NumPlaces())
		for range 3 * copies {
			b.AddPlace("p", petri.Origin{})
		}
		for i := range 3 {
			t := b.AddTransition("t", petri.Origin{})
			for c := range copies {
				b.Consume(t, first+petri.Place(3*c+i), 1)
				b.Produce(t, first+petri.Place(3*c+(i+1)%3), 1)
				b.Mark(first+petri.Place(3*c+i), 2*(i/2))
			}
		}
	}
	return packed.Compile(b.Build())
}

func TestThreadsShareASetThatGrows(t *testing.T) {
	const states = 6 * 6 * 6 * 6 * 6 * 6 * 6
	for _, c := range []struct{ copies, threads int }{{1, 1}, {1, 5}, {4, 2}, {12, 2}, {40, 2}} {
		f := Explore(budget.New(t.Context(), budget.Limits{}), rings(7, c.copies), Query{Bad: func(petri.Marking) bool { return true }}, Method{Threads: c.threads})
		// Half the states of a ring enable one transition, and half two.
		if !f.Complete || f.States != states || f.Edges != states*7*3/2 {
			t.Errorf("%+v: got %+v", c, f)
		}
	}
}

func TestLimitsCutTheCount(t *testing.T) {
	for resource, limits := range map[budget.Resource]budget.Limits{budget.States: {States: 50_000}, budget.Memory: {Memory: 4 << 20}} {
		f := Explore(budget.New(t.Context(), limits), rings(12, 1), Query{Exhaustive: true}, Method{Threads: 2})
		if !budget.IsExceeded(f.Err, resource) || f.States < 50_000 || resource == budget.States && f.States > 50_000 {
			t.Errorf("%+v: got %+v", limits, f)
		}
	}
}

func TestAWideLevelStopsAtTheLimitOnStates(t *testing.T) {
	n := packed.Compile(nettest.Forks(1, 2000, 1))
	f := Explore(budget.New(t.Context(), budget.Limits{States: 30_000, Memory: 16 << 20}), n, Query{Exhaustive: true}, Method{})
	if !budget.IsExceeded(f.Err, budget.States) {
		t.Errorf("got %v", f.Err)
	}
}

func TestAnUnboundedNetIsRecognised(t *testing.T) {
	var b petri.Builder
	b.Produce(b.AddTransition("t", petri.Origin{}), b.AddPlace("p", petri.Origin{}), 1)
	f := Explore(budget.New(t.Context(), budget.Limits{Memory: 1 << 28}), packed.Compile(b.Build()), Query{Exhaustive: true}, Method{})
	if _, ok := errors.AsType[*Unbounded](f.Err); !ok {
		t.Errorf("got %v", f.Err)
	}
}

// farGoal is first reached in a level that is wide enough for several workers.
func farGoal(n *packed.Net) Query {
	var far petri.And
	for ring := range petri.Place(7) {
		far = append(far, petri.Or{petri.Marked(3*ring + 1), petri.Not{Operand: petri.Marked(3*ring + 2)}})
	}
	return Query{Goals: []Goal{{Predicate: n.Predicate(far)}}}
}

func TestWitnessesDoNotDependOnThreads(t *testing.T) {
	n := rings(7, 1)
	var want *Findings
	for threads := 1; threads <= 6; threads++ {
		in := newInquiry(n, farGoal(n), Method{})
		in.breadthFirst(budget.New(t.Context(), budget.Limits{}), packed.NewLayout(t.Context(), n, true), threads, packed.Interest{})
		f := in.found
		if want = cmp.Or(want, f); f.Goals[0] == nil || !reflect.DeepEqual(f, want) {
			t.Errorf("%d threads: got %+v, want %+v", threads, f, want)
		}
	}
}

func TestAPanicOfAWorkerReachesTheCaller(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("the search went on")
		}
	}()
	n := rings(7, 1)
	in := newInquiry(n, farGoal(n), Method{})
	in.found.witnessed = nil // so that noting the goal panics, with a lock held
	in.breadthFirst(budget.New(t.Context(), budget.Limits{}), packed.NewLayout(t.Context(), n, true), 4, packed.Interest{})
}

func BenchmarkCount(b *testing.B) {
	n := rings(9, 1)
	for b.Loop() {
		f := Explore(budget.New(b.Context(), budget.Limits{}), n, Query{Exhaustive: true}, Method{})
		b.ReportMetric(float64(f.Edges), "edges/op")
	}
}
