package loan_test

import (
	"testing"

	"github.com/petrel/petrel/oracle"
)

func TestSuiteIsConfirmed(t *testing.T) {
	results, err := oracle.Judge(t.Context(), "suite.yaml", oracle.Options{})
	if err != nil || len(results) != 3 {
		t.Fatal(len(results), err)
	}
	for _, r := range results {
		if r.Verdict != oracle.Confirmed {
			t.Errorf("%s is %s", r.Case, r.Verdict)
		}
	}
}
