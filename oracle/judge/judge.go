// Package judge decides the cases of a suite: it reads their processes, in
// whichever language, has them explored, and compares the outcomes with the
// expectations.
package judge

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/internal/bpeldata"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/translate/wsdl"
)

// Options configure a [Judge]. The zero value is ready to use.
type Options struct {
	explore.Options
	// FS holds the processes and the files that they and the suites name. Nil is the disk.
	FS fs.FS
	// ImportPaths are further folders in which to look for what a process imports.
	ImportPaths []string
}

// A Judge reads each process once. It is safe for concurrent use.
type Judge struct {
	options   Options
	cache     *bpeldata.Cache
	imports   *wsdl.Cache
	processes sync.Map // from a path to the function that loads it
}

// New returns a judge, which must be closed.
func New(options Options) (*Judge, error) {
	var names []string
	for _, a := range Assumptions() {
		names = append(names, a.Name)
	}
	for _, name := range options.Without {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("there is no assumption %q; %s", name, suite.Suggest(name, names))
		}
	}
	cache, err := bpeldata.NewCache()
	if err != nil {
		return nil, err
	}
	imports, err := wsdl.NewCache()
	if err != nil {
		cache.Close()
		return nil, err
	}
	return &Judge{options: options, cache: cache, imports: imports}, nil
}

// Close releases the judge's caches.
func (j *Judge) Close() {
	j.cache.Close()
	j.imports.Close()
}

// Load returns the process at path.
func (j *Judge) Load(path string) (*Process, error) {
	load, _ := j.processes.LoadOrStore(path, sync.OnceValues(func() (*Process, error) { return j.load(path) }))
	return load.(func() (*Process, error))()
}

// A Result is the judgement on one case.
type Result struct {
	Suite *suite.Suite
	Test  *suite.Test
	Case  *suite.Case

	Verdict explore.Verdict
	// Reason says why the verdict is unknown, or what decided a rejection test.
	Reason string
	// Err is set if the test or its process cannot be read, or they do not fit
	// together. The verdict is then unknown.
	Err error
	// Runs is nil for a rejection test, and if the case could not be run.
	Runs *explore.Result
	// Failing is an outcome that shows a racy or refuted verdict.
	Failing *explore.Outcome
	// Findings are those that a rejection test was judged by.
	Findings []diag.Finding
}

// Complete reports whether no outcome is missing from Runs.
func (r *Result) Complete() bool {
	return r.Verdict != explore.Unknown && (r.Runs == nil || r.Runs.Incomplete == nil)
}

// Cases returns the cases of t to judge. A rejection test, or one that could not
// be read, has a single one without steps.
func Cases(t *suite.Test) []*suite.Case {
	if t.Rejection != nil || t.Err != nil {
		return []*suite.Case{{Position: t.Position, Name: suite.DeploymentCase}}
	}
	return t.Cases
}

// Case judges one of the [Cases] of a test of s.
func (j *Judge) Case(ctx context.Context, s *suite.Suite, t *suite.Test, c *suite.Case) *Result {
	r := &Result{Suite: s, Test: t, Case: c, Verdict: explore.Unknown}
	var err error
	switch {
	case t.Err != nil:
		err = t.Err
	case t.Rejection != nil:
		err = j.rejection(r)
	default:
		err = j.run(ctx, r)
	}
	if err != nil {
		if r.Reason = err.Error(); !dataerr.IsUnsupported(err) {
			r.Err = err
		}
	}
	return r
}

func (j *Judge) run(ctx context.Context, r *Result) error {
	p, err := j.Load(r.Test.Process)
	if err != nil {
		return err
	}
	runnable, err := p.Runnable()
	if err != nil {
		return err
	}
	if r.Runs, err = explore.Case(ctx, runnable, r.Suite, r.Test, r.Case, j.options.Options); err != nil {
		return err
	}
	if r.Verdict, r.Failing = r.Runs.Judge(r.Case); r.Runs.Incomplete == nil {
		return nil
	}
	// A slip in a partner's rule shows only when a run gets to it.
	if _, slip := errors.AsType[*diag.Error](r.Runs.Incomplete); slip && r.Case.Unsupported == nil {
		r.Verdict, r.Failing = explore.Unknown, nil
		return r.Runs.Incomplete
	}
	r.Reason = r.Runs.Incomplete.Error()
	return nil
}
