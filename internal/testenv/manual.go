package testenv

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// Manual returns the text of the README and of each page under docs, by absolute path.
func Manual(t testing.TB) map[string]string {
	t.Helper()
	pages := map[string]string{}
	read := func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".md" {
			return err
		}
		text, err := os.ReadFile(path)
		pages[path] = string(text)
		return err
	}
	for _, root := range []string{"README.md", "docs"} {
		if err := filepath.WalkDir(Path(t, root), read); err != nil {
			t.Fatal(err)
		}
	}
	return pages
}
