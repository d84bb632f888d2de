package check_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/ltl/ltltest"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
)

// staysIn reports whether a run that repeats the transitions stays in a loop.
func staysIn(l petri.Loop, fired []petri.Transition) bool {
	has := func(t petri.Transition) bool { return slices.Contains(fired, t) }
	return slices.ContainsFunc(l.Repeats, has) && !slices.ContainsFunc(slices.Concat(l.Exits, l.Entries), has)
}

func TestLoopsExitAgreesWithTheNaiveChecker(t *testing.T) {
	culprits := map[int]int{}
	for seed := range uint64(400) {
		r, b := rand.New(rand.NewPCG(seed, 9)), nettest.Varied(seed).Edit()
		var all []petri.Transition
		for u := range petri.Transition(b.NumTransitions()) {
			b.SetFairness(u, petri.WeakFair)
			all = append(all, u)
		}
		m := &petri.Model{Net: b.Build(), Process: &petri.Process{Ended: petri.Deadlock{}}}
		g := nettest.Explore(m.Net, 100)
		if g == nil {
			continue
		}
		some := func() []petri.Transition {
			return []petri.Transition{all[r.IntN(len(all))], all[r.IntN(len(all))]}[r.IntN(2):]
		}
		for i := range 4 {
			m.Process.Loops = append(m.Process.Loops, petri.Loop{Element: &petri.Element{Kind: "loop", Name: fmt.Sprint(i)}, Repeats: some(), Exits: some(), Proved: i == 3})
		}
		var want []string
		proved := m.Process.Loops[3]
		for _, l := range m.Process.Loops[:3] {
			naive := ltltest.NewNaive(g).Demand(proved.Repeats, proved.Exits).Demand(all, l.Repeats).Demand(l.Exits, nil)
			if naive.Holds(ltltest.Apply("EG!", ltltest.Atom(petri.Deadlock{}))) {
				want = append(want, "loop "+l.Element.Name)
			}
		}
		culprits[len(want)]++
		for _, reduce := range []check.Reductions{check.Auto, check.NoReduction} {
			got := decideOne(t, m, check.LoopsExit, reduce)
			if !slices.Equal(named(got), want) || (got.Verdict == check.Holds) != (want == nil) {
				t.Fatalf("seed %d, %v: got %+v, want %v", seed, reduce, got, want)
			}
			for i, run := range got.Runs {
				if l := m.Process.Loops[got.Culprits[i].Element.Name[0]-'0']; !staysIn(l, run.Cycle) || staysIn(proved, run.Cycle) {
					t.Fatalf("seed %d, %v: %v does not show %v", seed, reduce, run, got.Culprits[i])
				}
			}
		}
	}
	if len(culprits) < 3 {
		t.Errorf("too few cases, by the number of culprits: %v", culprits)
	}
}

// looping returns a process whose one loop repeats by "again" and exits by "leave", and
// in which each transition is an activity. It ends on the place o.
func looping(t *testing.T, proved bool, net string) *petri.Model {
	m := lolaModel(t, net)
	m.Language, m.Process = petri.BPEL, &petri.Process{Ended: petri.And{petri.Deadlock{}, petri.Marked(0)}}
	loop := petri.Loop{Element: &petri.Element{Kind: "while", Name: "w"}, Proved: proved}
	for u := range petri.Transition(m.Net.NumTransitions()) {
		name, only := m.Net.TransitionName(u), []petri.Transition{u}
		m.Process.Activities = append(m.Process.Activities, petri.Activity{Element: &petri.Element{Kind: "task", Name: name}, Starts: only, Completions: only})
		if list := map[string]*[]petri.Transition{"again": &loop.Repeats, "leave": &loop.Exits, "enter": &loop.Entries}[name]; list != nil {
			*list = only
		}
	}
	m.Process.Loops = []petri.Loop{loop}
	return m
}

// In counting, as with value classes, a round may leave the counter low or make it high.
const counting = `PLACE o, test, body, low, high; MARKING test, low;
	TRANSITION again CONSUME test, low; PRODUCE body, low;
	TRANSITION stay CONSUME body, low; PRODUCE test, low;
	TRANSITION rise CONSUME body, low; PRODUCE test, high;
	TRANSITION leave CONSUME test, high; PRODUCE o;`

func TestAProvedLoopExitsWithoutAssumption(t *testing.T) {
	m := looping(t, true, counting)
	for _, p := range []check.Property{check.Terminates, check.LoopsExit} {
		if r := decideOne(t, m, p, check.Auto); r.Verdict != check.Holds || r.Assumptions != nil {
			t.Errorf("%s: %+v", p, r)
		}
	}
	for _, fair := range []bool{false, true} {
		results := expectVerdicts(t, m, check.Options{Fair: fair}, `
			holds F ended
			holds G (started(again) -> F done(leave))
			holds AG AF ended
			violated EF EG !ended
			violated F done(stay)
			unknown MAX(count(again))`)
		if r := results["F ended"]; r.Assumptions != nil {
			t.Errorf("assumes %v", r.Assumptions)
		}
	}
}

func TestAnUnprovedLoopExitsOnlyByAssumption(t *testing.T) {
	m := looping(t, false, counting)
	if r := decideOne(t, m, check.Terminates, check.Auto); r.Verdict != check.Holds || len(r.Assumptions) != 1 {
		t.Errorf("terminates: %+v", r)
	}
	if r := decideOne(t, m, check.LoopsExit, check.Auto); r.Verdict != check.Violated || len(r.Witness.Cycle) != 2 {
		t.Errorf("loops-exit: %+v", r)
	}
	expectVerdicts(t, m, check.Options{}, "violated F ended")
	expectVerdicts(t, m, check.Options{Fair: true}, "holds F ended")
	trapped := looping(t, false, strings.Replace(counting, "PRODUCE test, high", "PRODUCE test, low", 1))
	expectVerdicts(t, trapped, check.Options{Fair: true}, "violated F ended")
}

func TestALoopThatWaitsForAnotherBranchExits(t *testing.T) {
	m := looping(t, false, `PLACE o, test, body, unset, set; MARKING test, unset;
		TRANSITION again CONSUME test, unset; PRODUCE body, unset;
		TRANSITION poll CONSUME body; PRODUCE test;
		TRANSITION other CONSUME unset; PRODUCE set;
		TRANSITION leave CONSUME test, set; PRODUCE o;`)
	if r := decideOne(t, m, check.LoopsExit, check.Auto); r.Verdict != check.Holds {
		t.Errorf("got %+v", r)
	}
}

func TestAProvedLoopMayBeLeftByAFaultAgainAndAgain(t *testing.T) {
	m := looping(t, true, `PLACE o, i, test, body; MARKING i;
		TRANSITION enter CONSUME i; PRODUCE test;
		TRANSITION again CONSUME test; PRODUCE body;
		TRANSITION fault CONSUME body; PRODUCE i;
		TRANSITION leave CONSUME test; PRODUCE o;`)
	expectVerdicts(t, m, check.Options{}, "violated F ended")
}

func TestCounts(t *testing.T) {
	m := looping(t, false, counting)
	results := expectVerdicts(t, m, check.Options{}, `
		holds G count(rise) <= 1
		violated G count(stay) <= 1
		violated G 7 > 2 * count(again)
		holds AG EF count(leave) = 1
		holds EF (ended && count(again) = 3 && count(stay) = 2)
		violated EF (ended && count(again) = 3 && count(stay) = 3)
		violated EF (count(again) + count(stay) = 4 && count(stay) < 1)
		holds G (count(stay) > 2 -> count(again) >= 3)
		holds G count(leave) <= count(rise)
		holds G count(stay) <= count(again)
		violated G count(again) <= count(stay) + count(rise)
		holds MAX(count(rise))
		violated MAX(count(stay))`)
	if got := results["G count(stay) <= 1"].Culprits; len(got) != 1 || !strings.HasSuffix(got[0].Text, "has started at least 2 times") {
		t.Errorf("described as %v", got)
	}
}

func TestEventsAndDataInFormulas(t *testing.T) {
	m := looping(t, false, counting)
	m.Process.Events = []petri.Activity{{Element: &petri.Element{Kind: "event", Name: "never"}}, {Element: &petri.Element{Kind: "event", Name: "rise"}, Starts: []petri.Transition{0}}}
	m.Process.Tests = map[string]petri.Predicate{"n >= 3": petri.Marked(4)}
	expectVerdicts(t, m, check.Options{}, `
		holds G (data(n >= 3) -> done(rise))
		violated G (data("n >= 3") -> done(stay))
		holds G count(never) = 0 && G count(rise) <= 1`)
	if r := decideOne(t, m, check.NoDeadActivities, check.Auto); r.Verdict != check.Holds {
		t.Errorf("an event is dead: %+v", r)
	}
}
