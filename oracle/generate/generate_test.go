package generate_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/internal/testenv"
	"github.com/petrel/petrel/oracle"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/generate"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/translate/bpmn/bpmntest"
)

func newJudge(t *testing.T, importPaths ...string) *oracle.Oracle {
	t.Helper()
	j, err := oracle.New(oracle.Options{ImportPaths: importPaths})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(j.Close)
	return j
}

func generated(t *testing.T, path string) *generate.Result {
	t.Helper()
	result, err := generate.Suite(t.Context(), newJudge(t), oracle.Options{}, path)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func text(t *testing.T, s *suite.Suite) []byte {
	t.Helper()
	var yaml bytes.Buffer
	if err := suite.WriteYAML(&yaml, s, ""); err != nil {
		t.Fatal(err)
	}
	return yaml.Bytes()
}

// saved returns s as a user gets it back from its file.
func saved(t *testing.T, s *suite.Suite) *suite.Suite {
	t.Helper()
	path := filepath.Join(t.TempDir(), "suite.yaml")
	if err := os.WriteFile(path, text(t, s), 0o644); err != nil {
		t.Fatal(err)
	}
	s, err := suite.Read(nil, path)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// unconfirmed returns the judgements on the cases of s that are not confirmed.
func unconfirmed(t *testing.T, j *oracle.Oracle, s *suite.Suite) []*oracle.Judgement {
	var results []*oracle.Judgement
	for _, test := range s.Tests {
		for _, c := range oracle.Cases(test) {
			if r := j.Case(t.Context(), s, test, c); r.Verdict != explore.Confirmed {
				results = append(results, r)
			}
		}
	}
	return results
}

func wantConfirmed(t *testing.T, s *suite.Suite) {
	t.Helper()
	for _, r := range unconfirmed(t, newJudge(t), saved(t, s)) {
		t.Errorf("%s, %s: %v %s", r.Test.Name, r.Case.Name, r.Verdict, r.Reason)
	}
}

func TestSuitesForTheExamplesAreConfirmed(t *testing.T) {
	for _, file := range []string{"purchase-order/purchase-order.bpel", "broken/missing-reply.bpel", "bpmn/order.bpmn"} {
		t.Run(file, func(t *testing.T) {
			path := testenv.Path(t, "examples/"+file)
			result := generated(t, path)
			wantConfirmed(t, result.Suite)
			if len(result.Unreached) > 0 || result.Reached != result.Activities {
				t.Errorf("reached %d of %d activities, missing %v", result.Reached, result.Activities, result.Unreached)
			}
			if !bytes.Equal(text(t, result.Suite), text(t, generated(t, path).Suite)) {
				t.Error("a second run gives another suite")
			}
		})
	}
}

func TestReachesWhatNeedsCorrelationConstantsTimeAndFaults(t *testing.T) {
	result := generated(t, testenv.Path(t, "oracle/generate/testdata/loan.bpel"))
	wantConfirmed(t, result.Suite)
	var missed []string
	for _, remark := range result.Unreached {
		missed = append(missed, remark.Element.Name)
	}
	if slices.Sort(missed); !slices.Equal(missed, []string{"contradiction", "impossible"}) {
		t.Errorf("not reached: %v", result.Unreached)
	}
}

func TestVariesTheFieldsOfAnObject(t *testing.T) {
	condition := strings.NewReplacer("total &gt; 1000", "order.price.net &gt; 1000 and order.country == 'CH'")
	result := generated(t, rewrite(t, testenv.Path(t, "examples/bpmn/order.bpmn"), condition.Replace))
	wantConfirmed(t, result.Suite)
	if written := text(t, result.Suite); len(result.Unreached) > 0 || !bytes.Contains(written, []byte("order.price.net = 1000")) {
		t.Errorf("not reached: %v\n%s", result.Unreached, written)
	}
}

func TestSaysWhyNoCaseIsDecided(t *testing.T) {
	_, err := generate.Suite(t.Context(), newJudge(t), oracle.Options{}, saveModel(t, bpmntest.Single("start>xor1>xor2>xor1")))
	if !errors.Is(err, generate.ErrNoCase) || !strings.Contains(err.Error(), "can repeat for ever") {
		t.Errorf("got %v", err)
	}
}

func TestInvalidProcessesAreRejectedWhereverTheyAreSaved(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "müller & söhne")
	s, files, err := generate.Invalid(t.Context(), newJudge(t), nil, testenv.Path(t, "examples/purchase-order/purchase-order.bpel"), dir)
	if err := errors.Join(err, os.Mkdir(dir, 0o755)); err != nil {
		t.Fatal(err)
	}
	for _, f := range files {
		if err := os.WriteFile(f.Path, f.Content, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if len(s.Tests) < 70 {
		t.Errorf("only %d tests", len(s.Tests))
	}
	wantConfirmed(t, s)
}

// rewrite saves a changed copy of a file, and returns its path.
func rewrite(t *testing.T, path string, change func(string) string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	changed := filepath.Join(t.TempDir(), filepath.Base(path))
	if err := errors.Join(err, os.WriteFile(changed, []byte(change(string(content))), 0o644)); err != nil {
		t.Fatal(err)
	}
	return changed
}
