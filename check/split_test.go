package check_test

import (
	"math/rand/v2"
	"testing"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
	"github.com/petrel/petrel/translate"
	"github.com/petrel/petrel/translate/bpel/bpeltest"
)

// withLink adds to m a link of two places with one token. A few transitions, old and
// new, read or move that at random.
func withLink(m *petri.Model, seed uint64) {
	b, r := m.Net.Edit(), rand.New(rand.NewPCG(seed, 10))
	origin := petri.Origin{Element: &petri.Element{Kind: "link"}}
	link := []petri.Place{b.AddPlace("unset", origin), b.AddPlace("set", origin)}
	b.Mark(link[0], 1)
	use := func(t petri.Transition, from int) {
		b.Consume(t, link[from], 1)
		b.Produce(t, link[r.IntN(2)], 1)
	}
	for _, i := range r.Perm(m.Net.NumTransitions())[:2] {
		t, from := petri.Transition(i), r.IntN(2)
		if use(t, from); r.IntN(2) == 0 { // a case for the other value, which may lead elsewhere
			twin, like := b.AddTransition("twin", petri.Origin{}), t
			if r.IntN(3) == 0 {
				like = petri.Transition(r.IntN(m.Net.NumTransitions()))
			}
			for _, a := range m.Net.Pre(t) {
				b.Consume(twin, a.Place, a.Weight)
			}
			for _, a := range m.Net.Post(like) {
				b.Produce(twin, a.Place, a.Weight)
			}
			use(twin, 1-from)
		}
	}
	for from := range link {
		if r.IntN(4) == 0 {
			silent := b.AddTransition("silent", petri.Origin{})
			use(silent, from)
			b.Read(silent, petri.Place(1), 1) // in a stoppable net, only after the fault
		}
	}
	m.Net = b.Build()
}

func TestTheSplitAgreesWithTheFullGraphOfANet(t *testing.T) {
	verdicts := map[string]int{}
	properties := []check.Property{check.Terminates, check.Replies, check.NoDeadActivities, check.NoDeadTransitions, check.NoDeadPlaces}
	for seed := range 20 * *diagramSeeds {
		m := randomProcess(5*seed + seed%4/3) // three in four are stoppable
		if seed%3 > 0 {
			withLink(m, seed)
		}
		if seed%5 > 0 { // Without Deadlock, no question looks at the link.
			n, r := m.Net, rand.New(rand.NewPCG(seed, 11))
			m.Process.Ended = petri.Not{Operand: petri.Marked(petri.Place(r.IntN(n.NumPlaces())))}
		}
		g := nettest.Explore(m.Net, 400)
		if g == nil {
			continue
		}
		results := check.BySplit(t.Context(), m, properties, check.Options{})
		m.Process.Ended = petri.And{petri.Deadlock{}, m.Process.Ended}
		if err := agree(t, m, g, results, verdicts); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
	needVerdicts(t, verdicts, properties)
}

func TestTheSplitAgreesWithTheFullGraphOfAProcess(t *testing.T) {
	verdicts := map[string]int{}
	for seed := range *diagramSeeds {
		text := bpeltest.Large(seed, bpeltest.Shape{Activities: 8 + int(seed%9), Branches: 2, Escapes: 1, Undo: seed%16 == 0})
		if generate := []func(uint64, int) string{nil, bpeltest.Random, bpeltest.Random, bpeltest.Conversation}[seed%4]; generate != nil {
			text = generate(seed, 4+int(seed%5))
		}
		m, err := translateBPEL(t, text, translate.Options{Data: translate.IgnoreData})
		if err != nil {
			continue
		}
		if seed%3 == 0 {
			damage(m, seed)
		}
		results := check.BySplit(t.Context(), m, controlProperties(), check.Options{})
		if len(results) == 0 {
			continue
		}
		if g := nettest.Explore(m.Net, 1000); g != nil {
			if err := agree(t, m, g, results, verdicts); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
	}
	needVerdicts(t, verdicts, []check.Property{check.Terminates, check.NoDeadActivities, check.Replies})
}

func TestTheSplitIsNotMisledInCornersThatRandomNetsMiss(t *testing.T) {
	faulty := func(more ...string) sketch {
		s := newSketch(append([]string{"finish: a alive -> end alive", "fail: a alive -> c stop", "set: never link.unset -> link.set"}, more...)...)
		b := s.Net.Edit()
		b.Mark(s.places["alive"], 1)
		b.Mark(s.places["link.unset"], 1)
		s.Net = b.Build()
		return s
	}
	observed := faulty("handle: c link.unset -> end link.set", "skip: c link.set -> end link.set")
	observed.Process.Outcomes = []petri.Condition{{Remark: petri.Remark{Text: "set"}, When: petri.Marked(observed.places["link.set"])}}
	for name, s := range map[string]sketch{
		"the link keeps a loop going": faulty("leave: c link.set -> end link.set", "again: c link.unset -> d link.unset", "back: d -> c"),
		"a livelock at a limit":       faulty("handle: c -> end", "enter: a -> l full", "on: l -> m", "back: m -> l").limit("full", false),
		"an outcome looks at a link":  observed,
	} {
		results := check.BySplit(t.Context(), s.Model, []check.Property{check.Terminates}, check.Options{})
		if err := agree(t, s.Model, nettest.Explore(s.Net, 100), results, map[string]int{}); err != nil {
			t.Errorf("%s: %v in %v", name, err, results)
		}
	}
}

func TestAFaultMayStopTwentyLinkedBranches(t *testing.T) {
	m, err := translateBPEL(t, bpeltest.Large(2, bpeltest.Shape{Activities: 400, Escapes: 20}), translate.Options{Data: translate.IgnoreData})
	if err != nil {
		t.Fatal(err)
	}
	results, err := check.Properties(t.Context(), m, controlProperties(), check.Options{MaxStates: 2_000_000})
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range results {
		if r.Verdict != check.Holds || r.Name == string(check.Terminates) && len(r.Endings) != 2 {
			t.Errorf("%s is %s, with the endings %v", r.Name, r.Verdict, r.Endings)
		}
	}
}
