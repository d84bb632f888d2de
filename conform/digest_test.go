package conform

import (
	"slices"
	"testing"

	"github.com/petrel/petrel/conform/engine"
	"github.com/petrel/petrel/conform/results"
	"github.com/petrel/petrel/oracle"
	"github.com/petrel/petrel/oracle/suite"
)

// With other digests, the results that users have kept would count for nothing.
func TestReleasedResultsStillMatchTheirCases(t *testing.T) {
	t.Parallel()
	const dir = "testdata/released/"
	s, err := suite.Read(nil, dir+"suite.yaml")
	if err != nil {
		t.Fatal(err)
	}
	file, err := engine.Read(nil, dir+"engine.yaml", Adapters())
	if err != nil {
		t.Fatal(err)
	}
	kept, err := results.Read(nil, dir+"results.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	r, err := New(s, file, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	var keys []results.Key
	for _, test := range s.Tests {
		for _, c := range oracle.Cases(test) {
			keys = append(keys, r.key(test, c))
		}
	}
	if !slices.Equal(keys, kept.Plan) {
		t.Errorf("got\n%v\nand version 1 has planned\n%v", keys, kept.Plan)
	}
}
