package testenv

import (
	"bytes"
	"os"
	"testing"
)

// Generated checks that a file of the repository has the content that the code
// gives it, after [Regenerate].
func Generated(t testing.TB, relative string, want []byte) {
	t.Helper()
	Regenerate(t, relative, want)
	got, err := os.ReadFile(Path(t, relative))
	// Git may have checked the file out with other line ends.
	if err != nil || !bytes.Equal(bytes.ReplaceAll(got, []byte("\r\n"), []byte("\n")), want) {
		t.Errorf("%s is not current; run make docs", relative)
	}
}

// Regenerate writes a file of the repository if $PETREL_UPDATE is set, as by make docs.
func Regenerate(t testing.TB, relative string, content []byte) {
	t.Helper()
	if os.Getenv("PETREL_UPDATE") == "" {
		return
	}
	if err := os.WriteFile(Path(t, relative), content, 0o644); err != nil {
		t.Fatal(err)
	}
}
