package rules_test

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/internal/testenv"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/rules"
)

func errorsIn(t *testing.T, path string) []diag.Finding {
	return slices.DeleteFunc(rules.Check(read(t, path, bpel.Options{})), func(f diag.Finding) bool { return f.Severity != diag.SeverityError })
}

func TestPublishedInvalidProcessesGetTheirRule(t *testing.T) {
	dir := testenv.Corpus(t, "static-bpel")
	data, err := os.ReadFile(filepath.Join(dir, "expected.csv"))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(data))).ReadAll()
	if err != nil || len(rows) < 2 {
		t.Fatal("no cases", err)
	}
	for _, row := range rows[1:] {
		if got := ids(errorsIn(t, filepath.Join(dir, row[0]))); !slices.Contains(got, row[1]) {
			t.Errorf("%s gives %v", row[0], got)
		}
	}
}

func TestConformanceProcessesHaveNoErrors(t *testing.T) {
	dir := testenv.Corpus(t, "betsy")
	doubtful, err := os.ReadFile(filepath.Join(dir, "doubtful.txt"))
	paths, _ := filepath.Glob(filepath.Join(dir, "bpel", "*", "*.bpel"))
	if err != nil || len(paths) == 0 {
		t.Fatal("no processes", err)
	}
	for _, path := range paths {
		if slices.Contains(strings.Fields(string(doubtful)), strings.TrimSuffix(filepath.Base(path), ".bpel")) {
			continue
		}
		if got := errorsIn(t, path); len(got) > 0 {
			t.Error(got)
		}
	}
}
