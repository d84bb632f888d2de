package compile_test

import (
	"testing"

	"github.com/petrel/petrel/internal/patterns"
	"github.com/petrel/petrel/internal/translate/bpel"
	"github.com/petrel/petrel/internal/translate/bpel/compile"
	"github.com/petrel/petrel/internal/xmltree"
)

func read(t testing.TB, text string) *bpel.Process {
	t.Helper()
	doc, err := xmltree.Parse("test.bpel", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	p, err := bpel.Read(doc, bpel.Options{})
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return p
}

func translate(t testing.TB, text string, options patterns.Options) *compile.Program {
	t.Helper()
	program, err := compile.Process(read(t, text), options)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return program
}
