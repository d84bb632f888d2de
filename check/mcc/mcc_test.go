package mcc

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/petrel/petrel/internal/testenv"
	"github.com/petrel/petrel/translate"
)

var stride = flag.Int("stride", 17, "examine every n-th of the contest's small nets")

func TestConsensusOfTheContest(t *testing.T) {
	dirs, err := filepath.Glob(testenv.Corpus(t, "mcc/small/*"))
	if err != nil || len(dirs) == 0 {
		t.Fatal(dirs, err)
	}
	for i := 0; i < len(dirs); i += *stride {
		t.Run(filepath.Base(dirs[i]), func(t *testing.T) { examineAll(t, dirs[i]) })
	}
}

func examineAll(t *testing.T, dir string) {
	model, err := translate.File(filepath.Join(dir, "model.pnml"), translate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	expected, err := os.ReadFile(filepath.Join(dir, "expected.txt"))
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	for _, examination := range Examinations() {
		if unanswered, err := Examine(t.Context(), &out, model, dir, examination, Options{Threads: 2}); err != nil || unanswered != nil {
			t.Errorf("%s: %v, %v", examination, unanswered, err)
		}
	}
	got, want := answers(out.String()), answers(string(expected))
	maps.DeleteFunc(want, func(name, value string) bool { return got[name] == value })
	if len(want) > 0 || len(got) == 0 {
		t.Errorf("of %d answers, these should be: %v", len(got), want)
	}
}

// answers reads lines whose second and third words are a name and its value.
func answers(text string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		values[words[1]] = words[2]
	}
	return values
}
