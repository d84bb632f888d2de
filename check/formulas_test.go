package check_test

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/ltl"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/lola"
)

func lolaModel(t *testing.T, text string) *petri.Model {
	t.Helper()
	m, err := lola.Read("net", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func tryFormula(ctx context.Context, m *petri.Model, text string, opts check.Options) (check.Result, error) {
	f, err := ltl.Parse(text)
	if err != nil {
		return check.Result{}, err
	}
	results, err := check.Formulas(ctx, m, []*ltl.Formula{f}, opts)
	if err != nil {
		return check.Result{}, err
	}
	return results[0], nil
}

// expectVerdicts checks formulas that are each preceded by the expected verdict.
func expectVerdicts(t *testing.T, m *petri.Model, opts check.Options, lines string) map[string]check.Result {
	t.Helper()
	results := map[string]check.Result{}
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		want, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		got, err := tryFormula(t.Context(), m, text, opts)
		if results[text] = got; err != nil || string(got.Verdict) != want {
			t.Errorf("%s with %v: got %+v, %v, want %s", text, opts.Reduce, got, err, want)
		}
	}
	return results
}

// loopingProcess is: while (...) work; ship. If it is limited, a second round of
// the loop needs an instance that the net does not have.
func loopingProcess(t *testing.T, limited bool) *petri.Model {
	refill := ", free"
	if limited {
		refill = ""
	}
	m := lolaModel(t, `PLACE idle, wanted, busy, ready, end, free; MARKING idle, free;
		TRANSITION again CONSUME idle; PRODUCE wanted;
		TRANSITION begin CONSUME wanted, free; PRODUCE busy;
		TRANSITION finish CONSUME busy; PRODUCE idle`+refill+`;
		TRANSITION leave CONSUME idle; PRODUCE ready;
		TRANSITION ship CONSUME ready; PRODUCE end;`)
	work, ship := &petri.Element{Kind: "invoke", Name: "do\n work", ID: "w1"}, &petri.Element{Kind: "invoke", Name: "ship"}
	m.Language, m.Process = petri.BPEL, &petri.Process{
		Ended: petri.Marked(4),
		Activities: []petri.Activity{
			{Element: work, Starts: []petri.Transition{1}, Completions: []petri.Transition{2}, Running: petri.Marked(2)},
			{Element: ship, Starts: []petri.Transition{4}, Completions: []petri.Transition{4}},
		},
		Loops:  []petri.Loop{{Element: &petri.Element{Kind: "while"}, Exits: []petri.Transition{3}}},
		Limits: []petri.Limit{{Element: work, Instances: 1, Reached: petri.And{petri.Marked(1), petri.Empty(5)}}},
	}
	return m
}

func TestProcessAtoms(t *testing.T) {
	for _, reduce := range []check.Reductions{check.Auto, check.NoReduction, check.Stubborn, check.Structural} {
		results := expectVerdicts(t, loopingProcess(t, false), check.Options{Reduce: reduce}, `
			holds G (done("do work") -> started(w1))
			holds G (running(w1) -> F done(w1))
			holds EF (done(w1) AND running(w1))
			holds AG (done(w1) AND wanted = 1 -> FIREABLE(begin))
			holds AG EF ended
			holds AG (ended <-> done(ship))
			violated EF faulted(w1)
			violated G (done(ship) -> done(w1))
			violated F ended`)
		want := &check.Witness{Path: nil, Cycle: []petri.Transition{0, 1, 2}}
		if got := results["F ended"]; !reflect.DeepEqual(got.Witness, want) || got.Assumptions != nil {
			t.Errorf("F ended: got %+v with %v", got, got.Witness)
		}
	}
}

func TestFairProcessLeavesItsLoops(t *testing.T) {
	results := expectVerdicts(t, loopingProcess(t, false), check.Options{Fair: true}, `
		holds F ended
		holds AG (started(w1) -> AF done(ship))
		violated F done(w1)
		violated EG NOT ended`)
	if got := results["F ended"].Assumptions; len(got) != 1 {
		t.Errorf("F ended assumes %v", got)
	}
}

func TestInstanceBoundIsNoDeadlock(t *testing.T) {
	results := expectVerdicts(t, loopingProcess(t, true), check.Options{}, `
		unknown F ended
		unknown AG EF ended
		unknown EF (done(w1) AND running(w1))
		holds AG (DEADLOCK -> ended)
		violated F done(w1)
		violated G NOT (done(w1) AND wanted = 1)
		holds EF done(w1)`)
	for text, want := range map[string]int{"AG (DEADLOCK -> ended)": 1, "F done(w1)": 0, "EF done(w1)": 0} {
		if got := results[text].Assumptions; len(got) != want {
			t.Errorf("%s assumes %v", text, got)
		}
	}
}

func TestNoFormulaAssumesThatTokensDoNotPileUp(t *testing.T) {
	m := loopingProcess(t, true)
	m.Process.Limits[0].Overflow = true
	expectVerdicts(t, m, check.Options{}, `
		unknown AG (DEADLOCK -> ended)
		unknown MAX(wanted)
		violated F done(w1)`)
}

const pumpingNet = `PLACE run, pile, stop; MARKING run;
	TRANSITION pump CONSUME run; PRODUCE run, pile; TRANSITION halt CONSUME run; PRODUCE stop;`

func TestFormulasOnAnUnboundedNet(t *testing.T) {
	results := expectVerdicts(t, lolaModel(t, pumpingNet), check.Options{MaxStates: 5000}, `
		violated G (pile > 3 -> X pile > 4)
		violated G F run = 1
		holds EF AG pile = 7
		unknown G (pile > 0 -> X pile > 0)
		violated AG pile < oo
		holds AG stop < oo
		holds EF pile = oo
		violated EF oo <= run
		unknown EF (pile = oo AND stop = 1)
		unknown AG stop = 0 OR EF pile = oo
		violated AG (pile = oo OR stop = 0)
		violated MAX(pile)
		holds MAX(3 * run + stop - 1)`)
	if got := results["MAX(3 * run + stop - 1)"].Value; got == nil || *got != 2 {
		t.Errorf("got the bound %v", got)
	}
	if reason := results["G (pile > 0 -> X pile > 0)"].Reason; !strings.Contains(reason, "states") {
		t.Errorf("got the reason %q", reason)
	}
}

// The net has five billion states.
func TestRecurrenceIsSimplifiedBeforeALongSearch(t *testing.T) {
	m := lolaModel(t, `PLACE a, b, c; MARKING a:100000; TRANSITION t CONSUME a; PRODUCE b; TRANSITION u CONSUME b; PRODUCE c;
		TRANSITION v CONSUME c; PRODUCE a;`)
	for text, got := range expectVerdicts(t, m, check.Options{}, "holds AG EF NOT FIREABLE(t)") {
		if got.States > 100_000 {
			t.Errorf("%s: got %+v", text, got)
		}
	}
}

func TestFormulasGiveUpOnAnEndlessSearch(t *testing.T) {
	got, err := tryFormula(t.Context(), lolaModel(t, pumpingNet), "G (pile > 0 -> X pile > 0)", check.Options{Reduce: check.NoReduction})
	if err != nil || got.Verdict != check.Unknown || !strings.Contains(got.Reason, "infinite") {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestTermsThatOverflowAreUnknown(t *testing.T) {
	const net = "PLACE fuel, p, q; MARKING fuel:%d, q; TRANSITION t CONSUME fuel; PRODUCE p:2147483647; TRANSITION u CONSUME q; PRODUCE;"
	for _, reduce := range []check.Reductions{check.Auto, check.NoReduction} {
		expectVerdicts(t, lolaModel(t, fmt.Sprintf(net, 1000)), check.Options{Reduce: reduce}, `
			unknown AG 16777216 * p + 1 >= q
			unknown F G 16777216 * p + 1 >= q
			unknown MAX(16777216 * p + q)
			holds F G 1000 * p + 1 >= q
			holds EF p > 2000000000000`)
		expectVerdicts(t, lolaModel(t, fmt.Sprintf(net, 10)), check.Options{Reduce: reduce}, `
			holds AG 16777216 * p + 1 >= q
			holds MAX(16777216 * p + q)`)
	}
}

func TestCancelledFormulasAreUnknown(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, text := range []string{"F stop = 1", "G (F stop = 1 OR G F pile = 3)", "AF EG stop = 1"} {
		if got, err := tryFormula(ctx, lolaModel(t, pumpingNet), text, check.Options{}); err != nil || got.Verdict != check.Unknown || got.Reason == "" {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

// Whatever text gets a verdict gets the same one with and without reductions.
func FuzzFormulas(f *testing.F) {
	f.Add("G (a + 2 * b >= c - 1 -> F (FIREABLE(t) U X DEADLOCK))")
	f.Add("AG EF (INITIAL XOR E(a = 1 R AX c # 2)) <-> EF c = oo")
	f.Add("MAX(3 * (c - a) + 9007199254740992)")
	m, err := lola.Read("net", []byte(`PLACE a, b, c, d; MARKING a, d:3;
		TRANSITION t WEAK FAIR CONSUME a; PRODUCE b; TRANSITION u CONSUME b; PRODUCE a;
		TRANSITION v STRONG FAIR CONSUME b, d; PRODUCE a, c:2; TRANSITION w CONSUME a, c:5; PRODUCE;`))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		plain, err := tryFormula(t.Context(), m, text, check.Options{Reduce: check.NoReduction, MaxStates: 1e4})
		reduced, reducedErr := tryFormula(t.Context(), m, text, check.Options{MaxStates: 1e4})
		decided := plain.Verdict != check.Unknown && reduced.Verdict != check.Unknown
		if strings.Contains(fmt.Sprint(err, reducedErr, plain.Reason, reduced.Reason), "internal error") && !strings.Contains(text, "internal") ||
			decided && (plain.Verdict != reduced.Verdict || !reflect.DeepEqual(plain.Value, reduced.Value)) {
			t.Errorf("got %+v, %v without reductions and %+v, %v with them", plain, err, reduced, reducedErr)
		}
	})
}

func TestFormulaErrors(t *testing.T) {
	process, net := loopingProcess(t, false), lolaModel(t, pumpingNet)
	for _, c := range []struct {
		model      *petri.Model
		text, want string
	}{
		{process, "F done(Shipp)", `:1:8: there is no activity "Shipp"; did you mean "ship"?`},
		{process, "F w1 > 0", "it is an activity, so ask about started(w1)"},
		{process, "F running(ship)", "translate.Options.Observe"},
		{net, "F ended", "this input is a net"},
		{net, "AG halt = 0", "ask about FIREABLE(halt)"},
		{net, "AG E G F run = 1", ":1:1: this formula is CTL*"},
		{net, "F (G run = 1 AND EF stop = 1)", "CTL*"},
		{net, "run * pile > 0", "cannot be multiplied"},
		{net, "4096 * (8192 * run) > 0", "exceeds the limits"},
		{net, "run + oo > 0", "oo can only stand alone"},
		{net, "TRUE; FALSE", "holds 2 formulas"},
		{net, "run = 0" + strings.Repeat(" XOR pile = 1 XOR EF stop = 2", 40), "larger than the limit"},
	} {
		if _, err := tryFormula(t.Context(), c.model, c.text, check.Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.text, err, c.want)
		}
	}
	if _, err := tryFormula(t.Context(), net, "F run = 0", check.Options{Reduce: check.Symmetry}); err == nil {
		t.Error("symmetry was admitted for LTL")
	}
}
