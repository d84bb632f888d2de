package petrel_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/petrel/petrel/"

// mayImport is the table of docs/architecture.md. A layer may also import itself.
var mayImport = map[string][]string{
	"petri":     {"support"},
	"patterns":  {"petri", "support"},
	"translate": {"patterns", "petri", "support"},
	"ltl":       {"petri", "support"},
	"check":     {"petri", "ltl", "support"},
	"oracle":    {"translate", "patterns", "check", "ltl", "petri", "support"},
	"conform":   {"oracle", "translate", "patterns", "check", "ltl", "petri", "support"},
	"support":   {"petri"},
	"report":    {"conform", "oracle", "check", "petri", "support"},
}

// layer returns the layer of a folder. internal/X belongs to the layer X, and
// is support if there is none.
func layer(dir string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(dir, "internal/"), "/")
	if _, known := mayImport[name]; !known && strings.HasPrefix(dir, "internal/") {
		return "support"
	}
	return name
}

func TestImportsFollowTheLayers(t *testing.T) {
	checked := 0
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		from := layer(filepath.ToSlash(filepath.Dir(path)))
		if from == "cmd" || from == "bench" {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			dir, ours := strings.CutPrefix(imported, module)
			if !ours {
				continue
			}
			checked++
			if to := layer(dir); to != from && !slices.Contains(mayImport[from], to) {
				t.Errorf("%s imports %s, but layer %s may not import layer %s", path, dir, from, to)
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}
