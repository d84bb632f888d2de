// Package testenv finds what tests need outside their own package, and skips
// them where it is missing.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Path returns the absolute path of a file in the repository.
func Path(t testing.TB, relative string) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return filepath.Join(dir, relative)
		}
	}
	t.Fatal("the test does not run inside the module")
	return ""
}

// Corpus returns the absolute path of a file in the outside corpora, which lie
// in $PETREL_CORPUS or else in ../shared/corpus beside the repository. Without
// them it skips the test, unless the variable promised them. So does -short.
func Corpus(t testing.TB, relative string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves out the corpora")
	}
	root, promised := os.LookupEnv("PETREL_CORPUS")
	if !promised {
		root = Path(t, "../shared/corpus")
	}
	if _, err := os.Stat(root); err != nil {
		if promised {
			t.Fatal(err)
		}
		t.Skip("the corpora are not beside the repository")
	}
	return filepath.Join(root, relative)
}

// Program returns the path of a program on PATH, or skips the test.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("%s is not on PATH", name)
	}
	return path
}
