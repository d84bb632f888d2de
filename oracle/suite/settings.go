package suite

import (
	"maps"
	"math"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/petrel/petrel/internal/input"
)

// Settings reads a YAML file that goes with suites, such as an engine file, by
// the same rules and with the same messages. It keeps the first error and goes
// on with zero values, and a nil node stands for an absent key.
type Settings struct{ d decoder }

// ParseSettings returns a reader and the root of the file.
func ParseSettings(file string, data []byte) (*Settings, *yaml.Node, error) {
	root, err := parseYAML(file, input.Text(data))
	if err == nil {
		err = checkNodes(file, root, 0, new(MaxNodes))
	}
	return &Settings{decoder{file: file}}, root, err
}

// Err returns the first error.
func (s *Settings) Err() error { return s.d.err }

// Failf records an error at n.
func (s *Settings) Failf(n *yaml.Node, format string, args ...any) { s.d.failf(n, format, args...) }

// Fields returns the values of a mapping whose keys are known. A key without a value is absent.
func (s *Settings) Fields(n *yaml.Node, what string, known ...string) map[string]*yaml.Node {
	f := s.d.fields(n, what, known...)
	maps.DeleteFunc(f, func(_ string, value *yaml.Node) bool { return value == nil || isNull(value) })
	return f
}

// Version fails if the file is of a newer version than the given one, whatever its other keys are.
func (s *Settings) Version(root *yaml.Node, what string, newest int) {
	for _, e := range s.d.entries(root, what) {
		if e.name != "version" {
			continue
		}
		if version := s.d.integer(e.value, "version", 1, math.MaxInt32); version > newest {
			s.Failf(e.value, "the file has version %d, and this release reads up to version %d", version, newest)
		}
	}
}

// Text returns a scalar as it was typed.
func (s *Settings) Text(n *yaml.Node, what string) string { return s.d.text(n, what) }

// List returns the items of a list.
func (s *Settings) List(n *yaml.Node, what string) []*yaml.Node { return s.d.list(n, what) }

// Duration returns a duration, which needs a unit.
func (s *Settings) Duration(n *yaml.Node, what string) time.Duration { return s.d.duration(n, what) }
