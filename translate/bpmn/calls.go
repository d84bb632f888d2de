package bpmn

import (
	"bytes"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/petrel/petrel/internal/input"
	"github.com/petrel/petrel/internal/xml/xmltree"
)

// A library finds called processes in other files. It reads each file once.
type library struct {
	fsys    fs.FS
	main    *Definitions
	folders []string
	files   map[string]*candidate
}

type candidate struct {
	data, text  []byte
	definitions *Definitions
	err         error
}

func newLibrary(fsys fs.FS, main *Definitions, importPaths []string) *library {
	return &library{fsys, main, importPaths, map[string]*candidate{input.Identity(fsys, main.File()): {definitions: main}}}
}

// resolve binds the calls of the main file, and those of every process that it reaches.
func (l *library) resolve() {
	queue := slices.Clone(l.main.Processes)
	for i := 0; i < len(queue); i++ {
		for n := range queue[i].All() {
			if n.Call == nil {
				continue
			}
			l.bind(n)
			p := n.Call.Process
			if p == nil || p.Definitions == l.main || slices.Contains(queue, p) {
				continue
			}
			queue = append(queue, p)
			if !slices.Contains(l.main.Called, p.Definitions) {
				l.main.Called = append(l.main.Called, p.Definitions)
			}
		}
	}
}

// bind searches the caller's file, its imports, its folder and the import
// paths. The first of these that has the target decides.
func (l *library) bind(n *Node) {
	call, home := n.Call, n.Scope.Process.Definitions
	switch {
	case call.Target == "":
		call.Missing = "it names no process"
		return
	case strings.ContainsAny(call.Target, "{="):
		call.Missing = fmt.Sprintf("its target %q is chosen at run time", call.Target)
		return
	case home.offer(n):
		return
	}
	folder := filepath.Dir(home.File())
	var imported []string
	for _, location := range home.imports {
		imported = append(imported, filepath.Join(folder, filepath.FromSlash(location)))
	}
	call.Missing = fmt.Sprintf("the process %q is not in this file, beside it or on an import path", call.Target)
	if l.search(n, imported) {
		return
	}
	for _, dir := range append([]string{folder}, l.folders...) {
		if l.search(n, l.modelsIn(dir)) {
			return
		}
	}
}

// search reports whether the files settle the call, if only as ambiguous.
func (l *library) search(n *Node, paths []string) bool {
	var found []*Definitions
	for _, path := range paths {
		d, err := l.open(path, func(text []byte) bool { return mayMention(text, unprefixed(n.Call.Target)) })
		if err != nil {
			n.Call.Missing = fmt.Sprintf("a file that mentions the process %q is unreadable (%v)", n.Call.Target, err)
		} else if d != nil && d.defines(n.Call.Target) && !slices.Contains(found, d) {
			found = append(found, d)
		}
	}
	if len(found) == 1 {
		found[0].offer(n)
	} else if len(found) > 1 {
		n.Call.Missing = fmt.Sprintf("both %s and %s define the process %q", filepath.Base(found[0].File()), filepath.Base(found[1].File()), n.Call.Target)
	}
	return len(found) > 0
}

// open returns nil for a file whose text is not promising, without parsing it.
func (l *library) open(path string, promising func(text []byte) bool) (*Definitions, error) {
	identity := input.Identity(l.fsys, path)
	c := l.files[identity]
	if c == nil {
		c = &candidate{}
		if input.Regular(l.fsys, path) != nil {
			c.data, _ = input.ReadFile(l.fsys, path) // an unreadable neighbour mentions nothing
			c.text = input.Text(c.data)
		}
		l.files[identity] = c
	}
	if c.definitions != nil {
		return c.definitions, nil
	}
	if !promising(c.text) {
		return nil, nil
	}
	if c.err == nil {
		var doc *xmltree.Document
		if doc, c.err = xmltree.ParseIn(l.fsys, path, c.data); c.err == nil {
			c.definitions, c.err = readFile(doc)
		}
	}
	return c.definitions, c.err
}

// Neighbours are the files from which the processes of one file may be called.
type Neighbours struct {
	library *library
	paths   []string
	callers map[*Process][]*Node
}

// Neighbours returns the file of d, the models in its folder, and the others.
func (d *Definitions) Neighbours(others []string) *Neighbours {
	l := newLibrary(d.doc.FS, d, nil)
	return &Neighbours{l, slices.Concat([]string{d.File()}, l.modelsIn(filepath.Dir(d.File())), others), map[*Process][]*Node{}}
}

// Callers returns the call activities that name p, unless their own file has another process of that id.
func (s *Neighbours) Callers(p *Process) []*Node {
	if callers, known := s.callers[p]; known {
		return callers
	}
	var callers []*Node
	seen := map[*Definitions]bool{nil: true}
	for _, path := range s.paths {
		if s.library.main.calls.excludes(path, p.ID) {
			continue
		}
		// What is wrong with a neighbour is for its own check to say.
		d, _ := s.library.open(path, func(text []byte) bool { return s.library.main.calls.note(path, text, p.ID) })
		if seen[d] {
			continue
		}
		seen[d] = true
		for n := range d.Nodes() {
			if n.Call == nil || d != p.Definitions && d.defines(n.Call.Target) {
				continue
			}
			if callee, _ := p.Definitions.callable(n.Call.Target); callee == p {
				callers = append(callers, n)
			}
		}
	}
	s.callers[p] = callers
	return callers
}

func (l *library) modelsIn(dir string) []string {
	var paths []string
	for _, entry := range input.Entries(l.fsys, dir) {
		name := strings.ToLower(entry.Name())
		if strings.HasSuffix(name, ".bpmn") || strings.HasSuffix(name, ".bpmn2") || strings.HasSuffix(name, ".xml") && strings.Contains(name, "bpmn") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func (d *Definitions) callable(target string) (*Process, *Node) {
	for _, id := range []string{target, unprefixed(target)} {
		if p, task := d.Process(id), d.globalTasks[id]; p != nil || task != nil {
			return p, task
		}
	}
	return nil, nil
}

func (d *Definitions) defines(target string) bool {
	p, task := d.callable(target)
	return p != nil || task != nil
}

// offer binds the call activity n if d defines its target.
func (d *Definitions) offer(n *Node) bool {
	p, task := d.callable(n.Call.Target)
	switch {
	case p != nil:
		n.Call.Process = p
	case task != nil:
		n.Script = task.Script
	default:
		return false
	}
	n.Call.Missing = ""
	return true
}

// A CallIndex remembers what files may call, so that each of many files need not read all
// the others to find its callers. The files must not change. It is safe for concurrent use.
type CallIndex struct{ targets sync.Map } // by path, the result of callTargets

// excludes reports whether the file is known not to call id.
func (x *CallIndex) excludes(path, id string) bool {
	targets, known := x.targets.Load(path)
	return known && !mayMention(targets.([]byte), id)
}

// note reports whether the file may call id.
func (x *CallIndex) note(path string, text []byte, id string) bool {
	targets := callTargets(text)
	if len(text) > 0 { // or it may have been left unread at a limit
		x.targets.Store(path, targets)
	}
	return mayMention(targets, id)
}

// callTargets returns the rest of each tag that has the word calledElement, be that the standard's
// attribute or Camunda 8's element. The whole text says less: copies of a model share their ids.
func callTargets(text []byte) (targets []byte) {
	for {
		_, rest, found := bytes.Cut(text, []byte("calledElement"))
		if !found {
			return targets
		}
		tag, next, _ := bytes.Cut(rest, []byte("<"))
		targets, text = append(targets, tag...), next
	}
}

// mayMention reports whether text has the runs of ASCII in id. The other
// characters depend on the declared encoding, or may be references.
func mayMention(text []byte, id string) bool {
	runs := strings.FieldsFunc(id, func(c rune) bool { return c >= utf8.RuneSelf })
	return !slices.ContainsFunc(runs, func(run string) bool { return !bytes.Contains(text, []byte(run)) })
}
