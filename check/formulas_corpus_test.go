package check_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/internal/testenv"
	"github.com/petrel/petrel/ltl"
	"github.com/petrel/petrel/translate"
)

func readTable(t *testing.T, path string) (rows []map[string]string) {
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	records, err := csv.NewReader(file).ReadAll()
	if err != nil || len(records) < 2 {
		t.Fatal(len(records), err)
	}
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, column := range records[0] {
			row[column] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func expectOnFile(t *testing.T, net string, formulas []*ltl.Formula, err error, holds bool) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	m, err := translate.File(net, translate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	results, err := check.Formulas(t.Context(), m, formulas, check.Options{MaxStates: 1e6})
	if err != nil || results[0].Verdict == check.Unknown || (results[0].Verdict == check.Holds) != holds {
		t.Errorf("%s, %.80s: got %.200s, %v, want %v", net, formulas[0].Name(), fmt.Sprint(results), err, holds)
	}
}

func TestVerdictsOfLoLAsTestSuite(t *testing.T) {
	root := testenv.Corpus(t, "wild-nets")
	for _, row := range readTable(t, filepath.Join(root, "lola/verdicts.csv")) {
		f, err := ltl.Parse(row["formula"])
		formulas := []*ltl.Formula{f}
		if file, ok := strings.CutPrefix(row["formula"], "@"); ok {
			formulas, err = ltl.ReadFile(filepath.Join(root, file))
		}
		// EG AG implies AG, which the suite itself says is false.
		mistaken := strings.HasPrefix(row["formula"], "EGAGEF") && row["result"] == "yes"
		expectOnFile(t, filepath.Join(root, row["net"]), formulas, err, row["result"] == "yes" && !mistaken)
	}
}

func TestDeadlockFormulasOfIndustrialNets(t *testing.T) {
	root := testenv.Corpus(t, "wild-nets/ibm-soundness")
	for _, row := range readTable(t, filepath.Join(root, "verdicts.csv")) {
		if net := filepath.Join(root, row["path"]); row["safe"] == "yes" {
			formulas, err := ltl.ReadFile(net + ".fin.task")
			expectOnFile(t, net, formulas, err, row["deadlock_free"] == "no")
		}
	}
}

// The names of these queries say what TAPAAL expects.
func TestVerdictsOfTAPAALsTestSuite(t *testing.T) {
	queries, err := filepath.Glob(testenv.Corpus(t, "wild-nets/tapaal/*/query.xml"))
	if err != nil || len(queries) == 0 {
		t.Fatal(queries, err)
	}
	for _, file := range queries {
		formulas, err := ltl.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for i, f := range formulas {
			// This one asks for four tokens on Final, which 16 steps put there.
			misnamed := f.Name() == "combined-test001.FALSE-4"
			expectOnFile(t, filepath.Join(filepath.Dir(file), "model.pnml"), formulas[i:i+1], nil, strings.Contains(f.Name(), ".TRUE") || misnamed)
		}
	}
}

func TestNetsOfOtherToolsAreReadOrRefusedByName(t *testing.T) {
	root := testenv.Corpus(t, "wild-nets")
	refusals := map[string]string{"mcc-coloured/database.pnml": "coloured net", "pm4py-prom/data_petri_net.pnml": "data net"}
	for _, row := range readTable(t, filepath.Join(root, "index.csv")) {
		if row["places"] == "" || strings.HasPrefix(row["path"], "ibm-soundness/") {
			continue
		}
		m, err := translate.File(filepath.Join(root, row["path"]), translate.Options{})
		if kind := refusals[row["path"]]; kind != "" || err != nil {
			if kind == "" || err == nil || !strings.Contains(err.Error(), kind) {
				t.Errorf("%s: got %v, want %q", row["path"], err, kind)
			}
			continue
		}
		if row["path"] == "woped/Subprocesses.pnml" {
			// The index also counts two refined transitions, and the four places that their pages repeat.
			row["places"], row["transitions"] = "9", "8"
		}
		if strconv.Itoa(m.Net.NumPlaces()) != row["places"] || strconv.Itoa(m.Net.NumTransitions()) != row["transitions"] {
			t.Errorf("%s: %d places and %d transitions, want %s and %s", row["path"], m.Net.NumPlaces(), m.Net.NumTransitions(), row["places"], row["transitions"])
		}
	}
}
