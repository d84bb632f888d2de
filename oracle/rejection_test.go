package oracle_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/petrel/petrel/internal/testenv"
	"github.com/petrel/petrel/oracle"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
)

func TestRejection(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(testenv.Path(t, "oracle/testdata"))); err != nil {
		t.Fatal(err)
	}
	valid, err := os.ReadFile(filepath.Join(dir, "race.bpel"))
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir(filepath.Join(dir, "alone"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, edit := range map[string][2]string{
		"rethrow":        {"<flow>", "<flow><rethrow/>"},
		"xpath2":         {"<process ", `<process expressionLanguage="urn:oasis:names:tc:wsbpel:2.0:sublang:xpath2.0" `},
		"alone/unlinked": {"race.wsdl", "absent.wsdl"},
	} {
		text := strings.Replace(string(valid), edit[0], edit[1], 1)
		if err := os.WriteFile(filepath.Join(dir, name+".bpel"), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	j, err := oracle.New(oracle.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer j.Close()
	for _, c := range []struct {
		process, rejected string
		verdict           explore.Verdict
		reason            string
	}{
		{"rethrow", "{rule: SA00006, derivedFrom: race}", explore.Confirmed, "breaks SA00006"},
		{"rethrow", "true", explore.Confirmed, "breaks SA00006"},
		{"rethrow", "{rule: SA00072}", explore.Refuted, "does not break SA00072, but SA00006"},
		{"rethrow", "{derivedFrom: rethrow}", explore.Refuted, "must deploy, but breaks SA00006"},
		{"rethrow", "{rule: SA00049}", explore.Unknown, `no BPEL rule "SA00049"`},
		{"race", "true", explore.Refuted, "finds no error"},
		{"xpath2", "{rule: SA00004}", explore.Racy, "may or may not"},
		{"xpath2", "true", explore.Racy, "may or may not"},
		{"alone/unlinked", "{rule: SA00048}", explore.Unknown, "were skipped"},
	} {
		s, err := suite.Parse(filepath.Join(dir, "suite.yaml"), fmt.Appendf(nil,
			"tests: [{name: it, process: %s.bpel, rejected: %s}, {process: race.bpel}, {process: rethrow.bpel}]", c.process, c.rejected))
		if err != nil {
			t.Fatal(err)
		}
		if r := j.Case(context.Background(), s, s.Tests[0], oracle.Cases(s.Tests[0])[0]); r.Verdict != c.verdict || !strings.Contains(r.Reason, c.reason) {
			t.Errorf("%s, rejected: %s is %s (%s), want %s (%s)", c.process, c.rejected, r.Verdict, r.Reason, c.verdict, c.reason)
		}
	}
}
