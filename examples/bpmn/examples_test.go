package bpmn_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/oracle"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate"
)

func TestVerdicts(t *testing.T) {
	// Each property that does not hold has a culprit with the given text.
	for file, violated := range map[string]map[string]string{
		"order.bpmn":    {},
		"expenses.bpmn": {"no-condition-gaps": `exclusive gateway "Amount?" can find no flow to take`},
		"stuck.bpmn":    {"terminates": `on the branch which the exclusive gateway "Express?" did not take`},
		"unbounded.bpmn": {
			"safe":              `the loop through "Next item", "Pick item", "Picked" and "More items?"`,
			"proper-completion": `end event "Stock reordered" is reached twice`,
		},
	} {
		model, err := translate.File(file, translate.Options{})
		if err != nil {
			t.Fatal(err)
		}
		results, err := check.Properties(t.Context(), model, append(check.Defaults(model), check.ProperCompletion, check.Safe), check.Options{})
		if err != nil || len(results) != 8 {
			t.Fatal(file, len(results), err)
		}
		for _, r := range results {
			want, blame := check.Holds, violated[r.Name]
			if blame != "" {
				want = check.Violated
			}
			told := slices.ContainsFunc(r.Culprits, func(c petri.Remark) bool { return strings.Contains(c.Text, blame) })
			if r.Verdict != want || want == check.Violated && !told {
				t.Errorf("%s: %s is %s with the culprits %v, want %s and %q", file, r.Name, r.Verdict, r.Culprits, want, blame)
			}
		}
	}
}

func TestSuiteIsConfirmed(t *testing.T) {
	results, err := oracle.Judge(t.Context(), "suite.yaml", oracle.Options{})
	if err != nil || len(results) != 3 {
		t.Fatal(len(results), err)
	}
	for _, r := range results {
		if r.Verdict != oracle.Confirmed {
			t.Errorf("%s is %s: %s", r.Case, r.Verdict, r.Reason)
		}
	}
}
