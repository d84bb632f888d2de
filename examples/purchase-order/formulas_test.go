package purchaseorder_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/ltl"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate"
)

func decide(t *testing.T, file string, faults translate.Faults, reduce check.Reductions) (*petri.Model, []check.Result) {
	t.Helper()
	formulas, err := ltl.ReadFile("purchase-order.formulas")
	if err != nil || len(formulas) != 6 {
		t.Fatal(len(formulas), err)
	}
	options := translate.Options{Faults: faults, Data: translate.IgnoreData}
	for _, f := range formulas {
		options.Observe = append(options.Observe, f.Activities()...)
	}
	model, err := translate.File(file, options)
	if err != nil {
		t.Fatal(err)
	}
	results, err := check.Formulas(t.Context(), model, formulas, check.Options{Reduce: reduce})
	if err != nil {
		t.Fatal(err)
	}
	return model, results
}

func TestThePapersPropertiesHold(t *testing.T) {
	for _, faults := range []translate.Faults{translate.NoFaults, translate.DeclaredFaults, translate.AllFaults} {
		for _, reduce := range []check.Reductions{check.Auto, check.NoReduction} {
			_, results := decide(t, "purchase-order.bpel", faults, reduce)
			for _, r := range results {
				want := check.Holds
				if faults == translate.AllFaults && r.Name == "always-an-answer" {
					want = check.Violated // no handler catches the standard's own faults
				}
				if r.Verdict != want {
					t.Errorf("%s with faults %s and reductions %v: got %+v", r.Name, faults, reduce, r)
				}
			}
		}
	}
}

func TestEachPropertyFailsOnTheBrokenVariant(t *testing.T) {
	// What the story of each counterexample must mention.
	clues := map[string][]string{
		"stop-leads-to-stopped": {"has taken a fault", "planAgain"},
		"costs-before-pricing":  {`"sendShippingCosts" has started`, `"requestShipping" has not completed`},
		"date-before-planning":  {`"sendSchedule" has started`, `"receiveSchedule" has not completed`},
		"termination":           {"planAgain"},
		"always-an-answer":      {"cannotCompleteOrder", `"refuseOrder" has not completed`},
		"invoice-unless-fault":  {"else branch", "has taken no fault"},
	}
	model, results := decide(t, "broken.bpel", translate.DeclaredFaults, check.Auto)
	for _, r := range results {
		if r.Verdict != check.Violated || r.Witness == nil {
			t.Fatalf("got %+v", r)
		}
		var story []string
		for _, transition := range slices.Concat(r.Witness.Path, r.Witness.Cycle) {
			if origin := model.Net.TransitionOrigin(transition); origin.Step != "" {
				story = append(story, origin.Element.String()+" "+origin.Step)
			}
		}
		for _, culprit := range r.Culprits {
			story = append(story, culprit.Text)
		}
		text := strings.Join(story, "\n")
		if len(story) > 25 || slices.ContainsFunc(clues[r.Name], func(clue string) bool { return !strings.Contains(text, clue) }) {
			t.Errorf("%s: want a short story with %q, got\n%s", r.Name, clues[r.Name], text)
		}
	}
}
