package oracle_test

import (
	"context"
	"strings"
	"testing"

	"github.com/petrel/petrel/oracle"
	"github.com/petrel/petrel/oracle/suite"
)

// Users keep their suites, so the file must never be adapted to a later format.
func TestVersion1KeepsItsVerdicts(t *testing.T) {
	s, err := suite.Read(nil, "testdata/version1.json")
	if err != nil {
		t.Fatal(err)
	}
	j, err := oracle.New(oracle.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer j.Close()
	for _, c := range oracle.Cases(s.Tests[0]) {
		if r := j.Case(context.Background(), s, s.Tests[0], c); !strings.HasPrefix(c.Name, string(r.Verdict)) {
			t.Errorf("%q is %s: %s", c.Name, r.Verdict, r.Reason)
		}
	}
}
