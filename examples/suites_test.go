package examples_test

import (
	"testing"

	"github.com/petrel/petrel/oracle"
)

func TestSuitesAreConfirmed(t *testing.T) {
	for _, file := range []string{"loan/suite.yaml", "faults/suite.yaml"} {
		results, err := oracle.Judge(t.Context(), file, oracle.Options{})
		if err != nil || len(results) != 3 {
			t.Fatal(file, len(results), err)
		}
		for _, r := range results {
			if r.Verdict != oracle.Confirmed {
				t.Errorf("%s: %s, %s is %s", file, r.Test, r.Case, r.Verdict)
			}
		}
	}
}
