package generate_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/petrel/petrel/oracle"
	"github.com/petrel/petrel/oracle/generate"
)

// racing saves a process that has the given activity before its reply.
func racing(t *testing.T, activity string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../testdata")); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, "race.bpel")
	text, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, []byte(strings.Replace(string(text), "<reply", activity+"<reply", 1)), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTheMainRunCrashesOnlyIfAllDo(t *testing.T) {
	const throw = `<throw xmlns:x="urn:x" faultName="x:broken"/>`
	r := generated(t, racing(t, throw))
	if name := r.Suite.Tests[0].Cases[0].Name; !strings.Contains(r.Crash, "broken") || !strings.Contains(name, "crashes") {
		t.Errorf("the case %q has the crash %q", name, r.Crash)
	}
	r = generated(t, racing(t, `<if><condition>$m.n &lt; 1000</condition>`+throw+`</if>`))
	if main := r.Suite.Tests[0].Cases[0]; r.Crash != "" || main.Name != "the main run" || strings.Contains(main.Steps[0].Expect.String(), "fault") {
		t.Errorf("the case %q expects %s, with the crash %q", main.Name, main.Steps[0].Expect, r.Crash)
	}
}

func TestLimitsAreToldInWords(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	_, err := generate.Suite(ctx, newJudge(t), oracle.Options{}, racing(t, ""))
	if !errors.Is(err, generate.ErrNoCase) || !strings.HasSuffix(err.Error(), "the time limit was reached") {
		t.Error(err)
	}
}
