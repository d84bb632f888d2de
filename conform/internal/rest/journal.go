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

func (j *journal) holding() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.held)
}

func (j *journal) length() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.entries)
}

// history leaves out other definitions than those given: a job of an earlier case may report late.
func (j *journal) history(definitions []entity) suite.Observation {
	j.mu.Lock()
	defer j.mu.Unlock()
	seen := suite.Observation{Kind: suite.History}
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
