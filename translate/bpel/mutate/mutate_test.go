package mutate_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/mutate"
	"github.com/petrel/petrel/translate/bpel/rules"
)

func read(t *testing.T, path string, text []byte) *bpel.Process {
	t.Helper()
	doc, err := xmltree.Parse(path, text)
	if err != nil {
		t.Fatal(err)
	}
	p, err := bpel.Read(doc, bpel.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// valid returns the fixture after some replacements, in a directory of its own.
func valid(t *testing.T, replacements ...string) *bpel.Process {
	t.Helper()
	dir := t.TempDir()
	text, err := os.ReadFile("testdata/valid.bpel")
	if err := errors.Join(err, os.CopyFS(dir, os.DirFS("testdata"))); err != nil {
		t.Fatal(err)
	}
	return read(t, filepath.Join(dir, "valid.bpel"), []byte(strings.NewReplacer(replacements...).Replace(string(text))))
}

func TestEveryErrorRuleGetsAMutant(t *testing.T) {
	var broken []string
	// The second has a single start activity, which can be taken away.
	for _, p := range []*bpel.Process{valid(t), valid(t, `<b:pick createInstance="yes">`, "<b:pick>", "b:flow", "b:sequence")} {
		mutants, err := mutate.All(t.Context(), p, bpel.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range mutants {
			if m.Import != nil {
				if err := os.WriteFile(filepath.Join(filepath.Dir(p.Document.File), m.ImportName), m.Import, 0o600); err != nil {
					t.Fatal(err)
				}
			}
			found := rules.Check(read(t, p.Document.File, m.Process))
			if !slices.ContainsFunc(found, func(f diag.Finding) bool { return f.Rule == m.Rule }) {
				t.Errorf("saved as told, the mutant for %s gives %v", m.Rule, found)
			}
			broken = append(broken, m.Rule)
		}
	}
	for _, rule := range rules.Infos() {
		if strings.HasPrefix(rule.ID, "SA") && rule.Severity == diag.SeverityError && !slices.Contains(broken, rule.ID) {
			t.Errorf("no mutant breaks %s", rule.ID)
		}
	}
}

func TestRefusals(t *testing.T) {
	if _, err := mutate.All(t.Context(), valid(t, "<b:empty/>", "<b:rethrow/>"), bpel.Options{}); err == nil || !strings.Contains(err.Error(), "SA00006") {
		t.Errorf("an invalid original gives %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := mutate.All(ctx, valid(t), bpel.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gives %v", err)
	}
}
