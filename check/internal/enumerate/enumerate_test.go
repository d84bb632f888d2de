package enumerate

import (
	"errors"
	"fmt"
	"reflect"
	"testing"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
)

func naiveCounts(g *nettest.Graph) Counts {
	want := Counts{States: int64(len(g.Markings)), Edges: int64(g.NumEdges())}
	for s, m := range g.Markings {
		sum := 0
		for _, tokens := range m {
			want.MaxInPlace, sum = max(want.MaxInPlace, tokens), sum+tokens
		}
		want.MaxInMarking = max(want.MaxInMarking, sum)
		if len(g.Edges[s]) == 0 {
			want.Terminal++
			want.noteTerminal(describe(m))
		}
	}
	return want
}

func describe(m petri.Marking) string { return fmt.Sprint(m) }

func TestCountsAgreeWithTheNaiveExplorer(t *testing.T) {
	b := budget.New(t.Context(), budget.Limits{})
	for seed := range uint64(2500) {
		var shape nettest.Shape
		if seed%10 == 0 { // states of several words, and several banks
			shape = nettest.Shape{Places: 100 + int(seed%50), Transitions: 10 + int(seed/10%3)*40}
		}
		g := nettest.Explore(nettest.Random(seed, shape), 1500)
		if g == nil {
			continue
		}
		for name, count := range map[string]func(*budget.Budget, *packed.Net, Options) (Counts, error){"wide": countWide, "compiled": countLarge} {
			got, err := count(b, packed.Compile(g.Net), Options{Threads: 1 + int(seed%3), Maxima: true, Classify: describe})
			if want := naiveCounts(g); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d, %s: got %+v, %v, want %+v", seed, name, got, err, want)
			}
		}
	}
}

// rings returns independent rings of three places with two tokens each, and so
// 6^count states. Each ring moves copies of its tokens as well, to widen the keys.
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
	for _, c := range []struct{ copies, words, keyWords int }{{1, 1, 1}, {4, 3, 1}, {4, 3, 3}} {
		n := rings(7, c.copies)
		fields := chooseFields(n.Net)
		for _, f := range fields {
			f.dependent = f.dependent && c.keyWords == 1
		}
		p := compile(n, fields)
		if p.words != c.words || p.keyWords != c.keyWords {
			t.Fatalf("%+v: got %d words with a key of %d", c, p.words, p.keyWords)
		}
		for _, threads := range []int{1, 2, 5} {
			got, err := p.count(budget.New(t.Context(), budget.Limits{}), Options{Threads: threads})
			// Half the states of a ring enable one transition, and half two.
			if err != nil || got.States != states || got.Edges != states*7*3/2 {
				t.Errorf("%+v, %d threads: got %+v, %v", c, threads, got, err)
			}
		}
	}
}

func TestLimitsCutTheCount(t *testing.T) {
	for resource, limits := range map[budget.Resource]budget.Limits{budget.States: {States: 50_000}, budget.Memory: {Memory: 4 << 20}} {
		got, err := Count(budget.New(t.Context(), limits), rings(12, 1), Options{Threads: 2})
		if !budget.IsExceeded(err, resource) || got.States < 50_000 || resource == budget.States && got.States > 50_000 {
			t.Errorf("%+v: got %+v, %v", limits, got, err)
		}
	}
}

func TestAnUnboundedNetIsRecognised(t *testing.T) {
	var b petri.Builder
	b.Produce(b.AddTransition("t", petri.Origin{}), b.AddPlace("p", petri.Origin{}), 1)
	_, err := Count(budget.New(t.Context(), budget.Limits{Memory: 1 << 28}), packed.Compile(b.Build()), Options{})
	if _, ok := errors.AsType[*search.Unbounded](err); !ok {
		t.Errorf("got %v", err)
	}
}

func BenchmarkCount(b *testing.B) {
	n := rings(9, 1)
	for b.Loop() {
		counts, _ := Count(budget.New(b.Context(), budget.Limits{}), n, Options{})
		b.ReportMetric(float64(counts.Edges), "edges/op")
	}
}
