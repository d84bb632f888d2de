package rest

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/petrel/petrel/oracle/suite"
)

// A journal holds what the scripts have reported in one case.
type journal struct {
	scripts map[string]*suite.Script
	// closed ends the scripts that take time.
	closed chan struct{}

	mu      sync.Mutex
	entries []entry
	held    []string
	notes   []note
	// counts leaves the definition out of its keys.
	counts map[note]int
	// moves counts the flows that were taken since the last step.
	moves int
}

// A note is what a listener reports.
type note struct {
	definition string
	kind       noteKind
	text       string
}

type noteKind string

const (
	completed noteKind = "completed" // with the id of an element
	raised    noteKind = "raised"    // with "CODE at LABEL"
	turned    noteKind = "turn"      // with the number of a gateway
	moved     noteKind = "move"
)

// mostMoves is the number of flows after which an engine that has not come to rest is
// taken to go on for ever. It is then made to fail, which frees its thread.
const mostMoves = 1000

// note returns how often the same was noted before, and whether the engine may go on.
func (j *journal) note(n note) (before int, goesOn bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if n.kind == moved {
		j.moves++
		return 0, j.moves < mostMoves
	}
	j.notes, n.definition = append(j.notes, n), ""
	j.counts[n]++
	return j.counts[n] - 1, true
}

func (j *journal) noted(kind noteKind, definitions []entity) (texts []string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, n := range j.notes {
		if n.kind == kind && slices.ContainsFunc(definitions, func(d entity) bool { return d.ID == n.definition }) {
			texts = append(texts, n.text)
		}
	}
	return texts
}

// step counts moves anew, unless the engine has been stopped.
func (j *journal) step() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.moves < mostMoves {
		j.moves = 0
	}
}

// An entry is the end of a script or, if it has a companion, its beginning while that one runs.
type entry struct {
	definition, script string
	marks              []string
	companion          string
}

func (j *journal) add(e entry) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.entries = append(j.entries, e)
}

// hold lets the time of a script pass.
func (j *journal) hold(ctx context.Context, e entry) {
	j.mu.Lock()
	for _, e.companion = range j.held {
		j.entries = append(j.entries, e)
	}
	j.held = append(j.held, e.script)
	j.mu.Unlock()

	select {
	case <-time.After(j.scripts[e.script].Duration):
	case <-j.closed:
	case <-ctx.Done():
	}

	j.mu.Lock()
	defer j.mu.Unlock()
	i := slices.Index(j.held, e.script)
	j.held = slices.Delete(j.held, i, i+1)
}

func (j *journal) close() {
	j.mu.Lock()
	defer j.mu.Unlock()
	select {
	case <-j.closed:
	default:
		close(j.closed)
	}
}

// running returns the scripts whose time is passing.
func (j *journal) running() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.held)
}

func (j *journal) holding() int { return len(j.running()) }

func (j *journal) length() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.entries) + len(j.notes)
}

// history leaves out other definitions than those given: a job of an earlier case may report late.
func (j *journal) history(definitions []entity) suite.Observation {
	j.mu.Lock()
	defer j.mu.Unlock()
	seen := suite.Observation{Kind: suite.History, Endless: j.moves >= mostMoves}
	for _, e := range j.entries {
		if !slices.ContainsFunc(definitions, func(d entity) bool { return d.ID == e.definition }) {
			continue
		}
		if e.companion != "" {
			seen.Overlaps = append(seen.Overlaps, [2]string{e.script, e.companion})
			continue
		}
		script := j.scripts[e.script]
		if script.Log != "" {
			seen.Trace = append(seen.Trace, script.Log)
		}
		for i, value := range e.marks {
			if seen.Marks == nil {
				seen.Marks = map[string]string{}
			}
			seen.Marks[script.Mark[i].Name] = value
		}
	}
	return seen
}
