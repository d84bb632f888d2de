package check_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/petri"
)

func TestDefaultsOfNets(t *testing.T) {
	// This is sound, although p gets two tokens.
	const steps = "TRANSITION a CONSUME i; PRODUCE p: 2; TRANSITION b CONSUME p: 2; PRODUCE o;"
	for _, c := range []struct{ net, want string }{
		{"MARKING i;" + steps, "[sound no-dead-transitions no-dead-places bounded]"},
		{"MARKING;" + steps, "[sound]"},
		{"MARKING i: 2;" + steps, "[safe deadlock-free no-dead-transitions no-dead-places bounded]"},
		{"MARKING i;" + steps + "TRANSITION c CONSUME o; PRODUCE i;", "[safe deadlock-free no-dead-transitions no-dead-places bounded]"},
	} {
		m := lolaModel(t, "PLACE i, p, o;"+c.net)
		defaults := check.Defaults(m)
		results, err := check.Properties(t.Context(), m, defaults, check.Options{})
		alarm := slices.ContainsFunc(results, func(r check.Result) bool { return r.Verdict != check.Holds })
		if fmt.Sprint(defaults) != c.want || err != nil || alarm == slices.Contains(defaults, check.Sound) {
			t.Errorf("%s: got %+v, %v", c.net, results, err)
		}
	}
}

func TestDefaultsOfProcesses(t *testing.T) {
	for language, want := range map[petri.Language]string{
		petri.BPEL: "[terminates no-dead-activities replies no-conflicting-receive no-uncaught-errors no-unset-reads]",
		petri.BPMN: "[terminates no-dead-activities no-conflicting-receive no-uncaught-errors no-condition-gaps no-double-runs]",
	} {
		m := looping(t, true, counting)
		m.Language = language
		if got := fmt.Sprint(check.Defaults(m)); got != want {
			t.Errorf("%s: got %s", language, got)
		}
		if _, err := check.Properties(t.Context(), m, check.All(m), check.Options{}); err != nil {
			t.Error(err)
		}
		m.Process.Omitted = []string{string(check.NoDataRaces)}
		if r := decideOne(t, m, check.NoDataRaces, check.Auto); r.Verdict != check.Unknown || slices.Contains(check.All(m), check.NoDataRaces) {
			t.Errorf("an omitted property is decided: %+v", r)
		}
	}
}

func TestAnActivityIsDeadOnlyInTheRelaxedNet(t *testing.T) {
	m := looping(t, false, counting+"TRANSITION rare CONSUME low, high; PRODUCE o;")
	if r := decideOne(t, m, check.NoDeadActivities, check.Auto); !slices.Equal(named(r), []string{"task rare"}) {
		t.Errorf("got %+v", r)
	}
	m.Relaxed = looping(t, false, counting+"TRANSITION rare CONSUME low; PRODUCE o;")
	if r := decideOne(t, m, check.NoDeadActivities, check.Auto); r.Verdict != check.Holds {
		t.Errorf("got %+v", r)
	}
}

func TestALimitOnStatesIsFlagged(t *testing.T) {
	m := looping(t, false, counting)
	results, err := check.Properties(t.Context(), m, []check.Property{check.Terminates, check.LoopsExit}, check.Options{Reduce: check.NoReduction, MaxStates: 1})
	if err != nil || slices.ContainsFunc(results, func(r check.Result) bool { return r.Verdict != check.Unknown || !r.Exhausted }) {
		t.Errorf("got %+v, %v", results, err)
	}
}
