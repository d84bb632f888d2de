// Package adaptertest sets up what the tests of adapters need, without the runner.
package adaptertest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/petrel/petrel/conform/engine"
	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/translate/bpmn"
)

// Must returns value, or panics with err.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// BPMN returns a package, and the steps of its one case. Each model is the
// content of a definitions element, and those after the first may be called by
// it. The scripts table and the list of steps are YAML on one line, and
// other keys of the case may follow the steps.
func BPMN(t *testing.T, scripts, steps string, models ...string) (*engine.Package, []*suite.Step) {
	t.Helper()
	dir := t.TempDir()
	for i, model := range models {
		write(t, dir, string(rune('a'+i))+".bpmn", `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">`+model+`</definitions>`)
	}
	s := Must(suite.Read(nil, write(t, dir, "suite.yaml", "scripts: "+scripts+"\ntests: [{name: t, process: a.bpmn, cases: [{steps: "+steps+"}]}]")))
	test := s.Tests[0]
	if test.Err != nil {
		t.Fatal(test.Err)
	}
	model := Must(bpmn.Read(Must(xmltree.Read(nil, test.Process)), bpmn.Options{}))
	return &engine.Package{Name: "test", Suite: s, Test: test, Case: test.Cases[0], BPMN: model}, test.Cases[0].Steps
}

// Env returns what the adapter is opened with, given the other lines of its engine file.
func Env(t *testing.T, adapter engine.Adapter, lines string) engine.Env {
	t.Helper()
	file := Must(engine.Read(nil, write(t, t.TempDir(), "engine.yaml", "adapter: "+adapter.Name+"\n"+lines), []engine.Adapter{adapter}))
	transcript := new(engine.Transcript)
	return engine.Env{File: file, Client: transcript.Client(), Transcript: transcript, Log: new(engine.Log)}
}

// Open opens the adapter of env until the test ends.
func Open(t *testing.T, env engine.Env) engine.Engine {
	t.Helper()
	e := Must(env.File.Adapter.Open(env))
	t.Cleanup(func() { e.Close() })
	return e
}

// Perform does the steps, and returns what the last one observes.
func Perform(t *testing.T, d engine.Deployment, steps ...*suite.Step) (seen suite.Observation) {
	t.Helper()
	for _, step := range steps {
		var err error
		if seen, err = d.Perform(t.Context(), step); err != nil {
			t.Fatalf("%s: %v", step, err)
		}
	}
	return seen
}
