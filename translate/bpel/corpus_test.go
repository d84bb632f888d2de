package bpel_test

import (
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/petrel/petrel/internal/testenv"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpel"
)

// checkTree asserts what users of the tree rely on, whatever the source.
func checkTree(t *testing.T, p *bpel.Process) {
	t.Helper()
	listed := map[*petri.Element]bool{nil: true}
	for _, e := range p.Elements {
		if listed[e] || !listed[e.Parent] {
			t.Errorf("%s: %s is listed twice or before its parent", e.Position, e)
		}
		listed[e] = true
	}
	reached := 0
	var walk func(bpel.Activity)
	walk = func(a bpel.Activity) {
		reached++
		if e := a.Base().Element; !listed[e] {
			t.Errorf("%s: %s is not listed", e.Position, e)
		}
		for _, child := range a.Base().Children {
			if child.Base().Parent != a {
				t.Errorf("%s: wrong parent", child.Base().Element.Position)
			}
			walk(child)
		}
	}
	if walk(p.Scope); reached != len(p.Activities) {
		t.Errorf("%s: %d activities in the tree, %d in the list", p.Document.File, reached, len(p.Activities))
	}
}

func TestCorporaAreRead(t *testing.T) {
	for _, corpus := range []string{"betsy/bpel", "wild-bpel"} {
		err := filepath.WalkDir(testenv.Corpus(t, corpus), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".bpel" {
				return err
			}
			doc, err := xmltree.Read(nil, path)
			if err != nil {
				return err
			}
			p, err := bpel.Read(doc, bpel.Options{})
			if err != nil {
				return err
			}
			checkTree(t, p)
			if corpus == "betsy/bpel" && len(p.Warnings) > 0 {
				t.Errorf("%s: %v", path, p.Warnings)
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	}
}
