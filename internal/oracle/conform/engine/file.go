package engine

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/internal/oracle/suite"
	"github.com/petrel/petrel/petri"
)

// Version is the newest version of engine files.
const Version = 1

// A File says how to run and reach an engine. Its variables have been replaced.
type File struct {
	// Path is as it was given, and Dir is its folder as an absolute path.
	Path, Dir string
	// Digest tells this content of the file from others.
	Digest  string
	Name    string
	Adapter Adapter
	// URL has no slash at its end.
	URL string
	// Start runs the engine and may stay in the foreground. Stop ends what Start
	// leaves running elsewhere, and Reset empties the engine before each Start.
	// Logs prints the engine's log as it grows. All are optional.
	Start, Stop, Reset, Logs Command
	// Command is the program that the command adapter talks to.
	Command  Command
	Options  map[string]string
	Timeouts Timeouts
	// PartnerListen is the address that the scripted partners listen on, and
	// PartnerHost the name by which the engine reaches it.
	PartnerListen netip.Addr
	PartnerHost   string
}

// Timeouts are times to wait. Those that are 0 are calibrated by the aptitude test.
type Timeouts struct {
	// Start is for the engine to become ready, and Deploy for a deployment.
	Start, Deploy time.Duration
	// Answer is for one step, beyond what timers and partners make it take.
	Answer time.Duration
	// Settle is how long nothing must happen for the engine to count as idle.
	Settle time.Duration
}

// Read loads the engine file at path, which must name one of the adapters.
func Read(path string, adapters []Adapter) (*File, error) {
	data, err := diag.ReadFile(path)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	var root yaml.Node
	if err := yaml.Load(data, &root); err != nil {
		if cause, ok := errors.AsType[*yaml.LoadError](err); ok && cause.Mark.Line > 0 {
			return nil, diag.Errorf(petri.Position{File: path, Line: cause.Mark.Line, Column: cause.Mark.Column}, "not valid YAML: %s", cause.Message)
		}
		return nil, diag.Errorf(petri.Position{File: path}, "not valid YAML: %v", err)
	}
	r := &reader{file: &File{Path: path, Dir: dir, Digest: fmt.Sprintf("%x", sha256.Sum256(data)), Options: map[string]string{}}}
	if root.Kind == yaml.DocumentNode {
		root = *root.Content[0]
	}
	if r.read(&root, adapters); r.err != nil {
		return nil, r.err
	}
	return r.file, nil
}

// A reader keeps the first error and goes on with zero values.
type reader struct {
	file *File
	port string
	err  error
}

func (r *reader) failf(n *yaml.Node, format string, args ...any) {
	if r.err == nil {
		r.err = diag.Errorf(petri.Position{File: r.file.Path, Line: n.Line, Column: n.Column}, format, args...)
	}
}

func (r *reader) read(root *yaml.Node, adapters []Adapter) {
	f := r.file
	keys := r.fields(root, "an engine file", "version", "name", "adapter", "url", "start", "stop", "reset", "logs", "command", "options", "timeouts", "partners")
	var names []string
	for _, a := range adapters {
		if names = append(names, a.Name); a.Name == r.text(keys["adapter"]) {
			f.Adapter = a
		}
	}
	if keys["adapter"] == nil {
		r.failf(root, `an engine file needs the key "adapter"`)
	} else if f.Adapter.Name == "" {
		r.failf(keys["adapter"], "there is no adapter %q; %s", r.text(keys["adapter"]), suite.Suggest(r.text(keys["adapter"]), names))
	}
	f.Name = cmp.Or(r.text(keys["name"]), strings.TrimSuffix(filepath.Base(f.Path), filepath.Ext(f.Path)))
	f.URL = strings.TrimRight(r.text(keys["url"]), "/")
	if u, err := url.Parse(f.URL); keys["url"] != nil && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		r.failf(keys["url"], "expected a URL such as http://127.0.0.1:8080/engine")
	}
	f.Start, f.Stop, f.Reset = r.command(keys["start"]), r.command(keys["stop"]), r.command(keys["reset"])
	f.Logs, f.Command = r.command(keys["logs"]), r.command(keys["command"])
	options := r.fields(keys["options"], `"options"`, f.Adapter.Options...)
	for _, name := range slices.Sorted(maps.Keys(options)) {
		f.Options[name] = r.text(options[name])
	}
	for _, key := range f.Adapter.Required {
		if keys[key] == nil && options[key] == nil {
			r.failf(root, "the adapter %s needs %q", f.Adapter.Name, key)
		}
	}
	times := r.fields(keys["timeouts"], `"timeouts"`, "start", "deploy", "answer", "settle")
	f.Timeouts = Timeouts{cmp.Or(r.duration(times["start"]), 3*time.Minute), r.duration(times["deploy"]), r.duration(times["answer"]), r.duration(times["settle"])}
	partners := r.fields(keys["partners"], `"partners"`, "listen", "host")
	f.PartnerListen, _ = netip.ParseAddr(cmp.Or(r.text(partners["listen"]), "127.0.0.1"))
	f.PartnerHost = cmp.Or(r.text(partners["host"]), f.PartnerListen.String())
}

func (r *reader) fields(n *yaml.Node, what string, known ...string) map[string]*yaml.Node {
	fields := map[string]*yaml.Node{}
	if n == nil {
		return fields
	}
	if n.Kind != yaml.MappingNode {
		r.failf(n, "%s: expected keys with values", what)
		return fields
	}
	for i := 0; i+1 < len(n.Content); i += 2 {
		key := n.Content[i]
		if !slices.Contains(known, key.Value) {
			r.failf(key, "%s has no key %q; %s", what, key.Value, suite.Suggest(key.Value, known))
		}
		fields[key.Value] = n.Content[i+1]
	}
	return fields
}

var variable = regexp.MustCompile(`\$?\$\{[^}]*\}`)

// text returns a scalar with its variables replaced.
func (r *reader) text(n *yaml.Node) string {
	if n == nil {
		return ""
	}
	return variable.ReplaceAllStringFunc(n.Value, func(use string) string {
		if strings.HasPrefix(use, "$$") {
			return use[1:]
		}
		value, err := r.lookUp(use[2 : len(use)-1])
		if err != nil {
			r.failf(n, "%s: %v", use, err)
		}
		return value
	})
}

func (r *reader) lookUp(use string) (string, error) {
	name, fallback, hasFallback := strings.Cut(use, ":-")
	switch {
	case name == "HERE":
		return r.file.Dir, nil
	case name == "PORT" && r.port == "":
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return "", err
		}
		r.port = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
		return r.port, listener.Close()
	case name == "PORT":
		return r.port, nil
	case os.Getenv(name) != "" || hasFallback:
		return cmp.Or(os.Getenv(name), fallback), nil
	case name == "PETREL_ENGINES":
		cache, err := os.UserCacheDir()
		return filepath.Join(cache, "petrel", "engines"), err
	}
	return "", errors.New("this environment variable is not set")
}

func (r *reader) command(n *yaml.Node) (c Command) {
	if n == nil {
		return nil
	}
	if n.Kind != yaml.SequenceNode || len(n.Content) == 0 {
		r.failf(n, "expected a program and its arguments as a list, such as [./start, --port, \"${PORT}\"]")
	}
	for _, word := range n.Content {
		c = append(c, r.text(word))
	}
	return c
}

func (r *reader) duration(n *yaml.Node) time.Duration {
	d, err := time.ParseDuration(r.text(n))
	if n != nil && (err != nil || d <= 0) {
		r.failf(n, "expected a duration with a unit, such as 500ms or 2m")
	}
	return d
}
