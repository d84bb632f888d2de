package examples_test

import (
	"testing"

	"github.com/petrel/petrel/oracle"
)

func TestSuitesAreConfirmed(t *testing.T) {
	for file, cases := range map[string]int{"loan/suite.yaml": 3, "faults/suite.yaml": 3, "hunt/ode/suite.yaml": 11, "hunt/camunda/suite.yaml": 18, "hunt/flowable/suite.yaml": 19, "checkout/suite.yaml": 2, "camunda8/suite.yaml": 5, "engines/variables/camunda.yaml": 23, "engines/variables/flowable.yaml": 13} {
		results, err := oracle.Judge(t.Context(), file, oracle.Options{})
		if err != nil || len(results) != cases {
			t.Fatal(file, len(results), err)
		}
		for _, r := range results {
			if r.Verdict != oracle.Confirmed {
				t.Errorf("%s: %s, %s is %s", file, r.Test, r.Case, r.Verdict)
			}
		}
	}
}
