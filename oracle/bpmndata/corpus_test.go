package bpmndata_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/internal/input"
	"github.com/petrel/petrel/internal/testenv"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/oracle/bpmndata"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/translate/bpmn"
)

// TestBetsy also keeps docs/betsy-bpmn.md true: a test that is not confirmed has a row there with its verdict.
func TestBetsy(t *testing.T) {
	s, err := suite.Read(nil, testenv.Corpus(t, "betsy/suite-bpmn.json"))
	if err != nil {
		t.Fatal(err)
	}
	page, err := input.ReadFile(nil, testenv.Path(t, "docs/betsy-bpmn.md"))
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(string(page), "\n")
	for _, test := range s.Tests {
		doc, err := xmltree.Read(nil, test.Process)
		if err != nil {
			t.Fatal(err)
		}
		d, err := bpmn.Read(doc, bpmn.Options{})
		if err != nil {
			t.Fatal(err)
		}
		worst := explore.Confirmed
		for _, c := range test.Cases {
			var keys [2][]string
			for i, options := range []explore.Options{{}, {NoReduction: true}} {
				result, err := explore.Case(t.Context(), bpmndata.New(d), s, test, c, options)
				if err != nil || result.Incomplete != nil {
					t.Fatalf("%s/%s: %v %v", test.Name, c.Name, err, result)
				}
				for _, o := range result.Outcomes {
					keys[i] = append(keys[i], o.Observations[len(o.Observations)-1].Key())
				}
				if verdict, _ := result.Judge(c); verdict != explore.Confirmed {
					worst = verdict
				}
				slices.Sort(keys[i])
			}
			if !slices.Equal(keys[0], keys[1]) {
				t.Errorf("%s/%s: the reduction changes the outcomes", test.Name, c.Name)
			}
		}
		documented := explore.Confirmed
		for _, row := range rows {
			if cells := strings.Split(row, " | "); strings.Contains(cells[0], "`"+test.Name+"`") {
				documented = explore.Verdict(cells[1])
			}
		}
		if worst != documented {
			t.Errorf("%s is %s, but documented as %s", test.Name, worst, documented)
		}
	}
}
