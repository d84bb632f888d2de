package check_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/check/internal/plan"
	"github.com/petrel/petrel/internal/testenv"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/lola"
	"github.com/petrel/petrel/petri/nettest"
	"github.com/petrel/petrel/translate"
)

func decideOne(t *testing.T, m *petri.Model, p check.Property, reduce check.Reductions) check.Result {
	t.Helper()
	results, err := check.Properties(t.Context(), m, []check.Property{p}, check.Options{Reduce: reduce})
	if err != nil {
		t.Fatal(err)
	}
	return results[0]
}

func TestSymmetryAndStructuralReductionAgreeWithTheFullGraph(t *testing.T) {
	for seed := range uint64(400) {
		m := randomProcess(seed)
		if seed%2 == 0 {
			m.Net, m.Process = nettest.Replicated(seed/2), &petri.Process{Ended: petri.Deadlock{}}
		}
		g := nettest.Explore(m.Net, 200)
		if g == nil {
			continue
		}
		defined := definitions(m, g)
		for _, reduce := range []check.Reductions{check.Symmetry, check.Structural, check.Symmetry | check.Structural} {
			reduce |= check.Stubborn * check.Reductions(seed/2%2)
			for _, p := range []check.Property{check.Safe, check.DeadlockFree, check.NoDeadTransitions, check.NoDeadPlaces, check.Replies} {
				if err := defined[p].judge(g, decideOne(t, m, p, reduce)); err != nil {
					t.Fatalf("seed %d, %v, %s: %v", seed, reduce, p, err)
				}
			}
		}
	}
}

func TestRecurrencePropertiesAgreeWithTheFullGraph(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(1200) {
		n := nettest.Random(seed, nettest.Shape{})
		g := nettest.Explore(n, 200)
		if g == nil {
			continue
		}
		always := func(p petri.Predicate) bool { return !slices.Contains(g.CanReach(p), false) }
		final := g.Markings[len(g.Markings)-1]
		want := map[check.Property]bool{
			check.Bounded:    true,
			check.Live:       true,
			check.Reversible: always(plan.Exactly(n.Initial())),
			check.Sound:      always(plan.Exactly(final)),
		}
		for u := range n.NumTransitions() {
			want[check.Live] = want[check.Live] && always(petri.Fireable(u))
			want[check.Sound] = want[check.Sound] && g.Where(petri.Fireable(u)) != nil
		}
		for _, m := range g.Markings[:len(g.Markings)-1] {
			covers := true
			for p := range m {
				covers = covers && m[p] >= final[p]
			}
			want[check.Sound] = want[check.Sound] && !covers
		}
		if slices.Max(final) == 0 {
			delete(want, check.Sound) // which would go by the sink
		}
		for p, holds := range want {
			reduce := []check.Reductions{check.Auto, check.NoReduction, check.Stubborn}[seed%3]
			r := decideOne(t, &petri.Model{Net: n, Final: []petri.Marking{final}}, p, reduce)
			if r.Verdict == check.Unknown || r.Verdict == check.Holds != holds {
				t.Fatalf("seed %d, %v: %+v, but it holds: %t", seed, reduce, r, holds)
			}
			seen[r.Name+" "+string(r.Verdict)] = true
		}
	}
	if len(seen) != 7 {
		t.Errorf("some verdicts never came up: %v", seen)
	}
}

func TestSoundnessNamesWhatIsWrong(t *testing.T) {
	const choice = "TRANSITION a CONSUME i; PRODUCE p; TRANSITION b CONSUME i; PRODUCE q;"
	const fork = "TRANSITION a CONSUME i; PRODUCE p, q;"
	const merge = "TRANSITION c CONSUME p; PRODUCE o; TRANSITION d CONSUME q; PRODUCE o;"
	const join = "TRANSITION e CONSUME p, q; PRODUCE o;"
	for _, c := range []struct {
		marking, transitions string
		verdict              check.Verdict
		text                 string
	}{
		{"i", choice + merge, check.Holds, ""},
		{"", fork + join, check.Holds, `starts with one on place "i"`},
		{"i", choice + join, check.Violated, "cannot complete"},
		{"i", fork + merge, check.Violated, `place "o" holds 2 tokens`},
		{"i", choice + merge + join, check.Violated, `transition "e" can never fire`},
		{"i", fork + join + "TRANSITION f CONSUME p; PRODUCE p, q;", check.Violated, `place "q"`},
		{"i", choice, check.Unknown, "3 places rather than one have no outgoing arc"},
	} {
		m, err := lola.Read("net.lola", []byte("PLACE i, p, q, o; MARKING "+c.marking+";"+c.transitions))
		if err != nil {
			t.Fatal(err)
		}
		r := decideOne(t, m, check.Sound, check.Auto)
		text := r.Reason
		for _, remark := range slices.Concat(r.Culprits, r.Assumptions) {
			text += remark.Text + "\n"
		}
		if r.Verdict != c.verdict || !strings.Contains(text, c.text) {
			t.Errorf("%s: %s because %q, want %s because %q", c.transitions, r.Verdict, text, c.verdict, c.text)
		}
	}
}

// The pumped place is drained before the net completes, so unboundedness is no fault.
func TestAPumpThatInhibitsDoesNotRefuteSoundness(t *testing.T) {
	m, err := lola.Read("net.lola", []byte(`PLACE i, pile, o; MARKING i;
		TRANSITION add CONSUME i; PRODUCE i, pile; TRANSITION take CONSUME i, pile; PRODUCE i;
		TRANSITION end CONSUME i; PRODUCE o;`))
	if err != nil {
		t.Fatal(err)
	}
	if r := decideOne(t, m, check.Sound, check.Auto); r.Verdict != check.Violated {
		t.Errorf("without the inhibitor arc: %+v", r)
	}
	b := m.Net.Edit()
	b.Inhibit(2, 1, 1)
	if r := decideOne(t, &petri.Model{Net: b.Build()}, check.Sound, check.NoReduction); r.Verdict != check.Unknown {
		t.Errorf("with it: %+v", r)
	}
}

func TestSymmetryStoresFewStatesOfContestNets(t *testing.T) {
	for name, most := range map[string]int64{"Referendum-PT-0015": 122, "SharedMemory-PT-000010": 6149} {
		m, err := translate.File(testenv.Corpus(t, "mcc/speed/"+name+"/model.pnml"), translate.Options{})
		if err != nil {
			t.Fatal(err)
		}
		count, err := check.States(t.Context(), m, check.Options{Reduce: check.Symmetry})
		if err != nil || !count.Complete || count.States > most {
			t.Errorf("%s: %+v, %v, want at most %d states", name, count, err, most)
		}
	}
}
