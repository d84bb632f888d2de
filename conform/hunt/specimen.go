package hunt

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/conform"
	"github.com/petrel/petrel/conform/results"
	"github.com/petrel/petrel/internal/construct"
	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/oracle"
	"github.com/petrel/petrel/oracle/generate"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
)

// Limits on the oracle keep one process from using up the hunt. They count states and bytes, so that every machine runs the same cases.
const (
	generatedStates = 1_000
	generatedBytes  = 1 << 20
	judgedStates    = 20_000
	// patientStates is for the few cases that do not pass, where the oracle must try every freedom of the standard.
	patientStates = 1_000_000
	// longestWait is the most that a case may wait on an engine that cannot skip time.
	longestWait = 2 * time.Second
)

// A specimen is a process with one case.
type specimen struct {
	*Process
	root *etree.Element
	// suite has one test, and that has one case unless the process is to be refused.
	suite *suite.Suite
	// result is nil until the engine has run it.
	result *results.Case
}

func (s *specimen) test() *suite.Test { return s.suite.Tests[0] }

func (s *specimen) language() petri.Language {
	if s.root.Tag == "process" {
		return petri.BPEL
	}
	return petri.BPMN
}

func (s *specimen) shape() construct.Shape {
	if s.Breaks != "" {
		return construct.Shape{s.Breaks: 1}
	}
	return construct.ShapeOf(s.root)
}

// with returns a specimen like s that has the given test and case, which are copied.
func (s *specimen) with(all *suite.Suite, t *suite.Test, c *suite.Case) *specimen {
	test, other := *t, *all
	other.Tests, test.Cases = []*suite.Test{&test}, nil
	if t.Rejection == nil {
		test.Cases = []*suite.Case{{Name: c.Name, Tasks: slices.Clone(c.Tasks), Choices: slices.Clone(c.Choices)}}
		for _, step := range c.Steps {
			test.Cases[0].Steps = append(test.Cases[0].Steps, new(*step))
		}
	}
	return &specimen{Process: s.Process, root: s.root, suite: &other}
}

func (s *specimen) clone() *specimen { return s.with(s.suite, s.test(), oracle.Cases(s.test())[0]) }

// save writes the process and its imports to a folder, and returns the path of the process.
func (p *Process) save(dir string) (string, error) {
	err := os.WriteFile(filepath.Join(dir, p.File), p.Text, 0o666)
	for name, text := range p.Imports {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), text, 0o666))
	}
	return filepath.Join(dir, p.File), err
}

// withOracle saves a process, and gives it an oracle of its own, as one keeps all that it has read.
func withOracle(p *Process, states int64, use func(o *oracle.Oracle, path string) error) error {
	dir, err := os.MkdirTemp("", "petrel-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path, err := p.save(dir)
	if err != nil {
		return err
	}
	o, err := oracle.New(oracle.Options{MaxStates: states})
	if err != nil {
		return err
	}
	defer o.Close()
	return use(o, path)
}

// isValid reports whether every engine has to deploy what a test names.
func isValid(o *oracle.Oracle, t *suite.Test) bool {
	p, err := o.Load(t)
	return err == nil && !slices.ContainsFunc(p.Findings(), func(f diag.Finding) bool {
		return f.Severity == diag.SeverityError || oracle.JustifiesRefusal(f)
	})
}

// specimens returns the process with each of the cases that may be run. There are none if it is invalid or beyond the oracle.
func (h *hunt) specimens(ctx context.Context, s *specimen, number int) (all []*specimen, err error) {
	if s.Breaks != "" {
		return []*specimen{s.with(&suite.Suite{}, &suite.Test{Name: "process", Rejection: &suite.Rejection{Rule: s.Breaks}}, nil)}, nil
	}
	var generated *generate.Result
	if err := withOracle(s.Process, generatedStates, func(o *oracle.Oracle, path string) error {
		if isValid(o, &suite.Test{Process: path}) {
			generated, _ = generate.Suite(ctx, o, oracle.Options{MaxStates: generatedStates, MaxMemory: generatedBytes}, path)
		}
		return nil
	}); generated == nil {
		return nil, err
	}
	for _, t := range generated.Suite.Tests {
		for _, c := range t.Cases {
			// An engine can be made to take few of the events that a case triggers.
			if !h.isSlow(c) && !slices.ContainsFunc(c.Steps, func(step *suite.Step) bool { return step.Kind == suite.Trigger }) {
				next := s.with(generated.Suite, t, c)
				answerBean(s.root, next.test().Cases[0])
				all = append(all, next)
			}
		}
	}
	// The main run comes first in every suite, so each process begins elsewhere.
	first := number % max(len(all), 1)
	return slices.Concat(all[first:], all[:first]), nil
}

// isSlow reports whether a case would keep the engine idle for long, or busy for ever.
func (h *hunt) isSlow(c *suite.Case) bool {
	var waits time.Duration
	for _, step := range c.Steps {
		if step.Kind == suite.Wait {
			waits += step.Duration
		}
	}
	return waits > longestWait && !(h.file.Adapter.SkipsTime && waits >= caseTimeout) ||
		slices.ContainsFunc(c.Expectations(), func(e *suite.Expectation) bool { return e.NoAnswer || e.Endless })
}

// run makes the case of a specimen expect all that the oracle allows, and sets its result.
// That stays nil if the specimen is not fit for an engine.
func (h *hunt) run(ctx context.Context, s *specimen, patience conform.Patience) error {
	states := int64(judgedStates)
	if patience == conform.Patient {
		states = patientStates
	}
	return withOracle(s.Process, states, func(o *oracle.Oracle, path string) error { return h.runSaved(ctx, s, patience, o, path) })
}

func (h *hunt) runSaved(ctx context.Context, s *specimen, patience conform.Patience, o *oracle.Oracle, path string) (err error) {
	t, c := s.test(), oracle.Cases(s.test())[0]
	if t.Process, s.result = path, nil; t.Rejection == nil && !isValid(o, t) {
		return nil
	}
	j := o.Case(ctx, s.suite, t, c)
	if j.Err != nil || !j.Complete() || t.Rejection != nil && j.Verdict != oracle.Confirmed {
		return ctx.Err()
	}
	for k, step := range c.Steps {
		var allowed []suite.Observation
		for _, outcome := range j.Runs.Outcomes {
			allowed = append(allowed, outcome.Observations[k])
		}
		step.Expect = suite.Expecting(allowed...)
	}
	if h.isSlow(c) {
		return nil
	}
	h.state.Runs++
	s.result, err = h.runner.Trial(ctx, o, j, patience)
	return err
}

// A Symptom is the way in which an engine fails. Shrinking keeps it, so as not to slip from one fault to another.
type Symptom string

// The symptoms.
const (
	Refuses  Symptom = "refuses"  // a valid process
	Deploys  Symptom = "deploys"  // an invalid one
	Hangs    Symptom = "hangs"    // where it should answer
	Fails    Symptom = "fails"    // with a fault or an error
	Deviates Symptom = "deviates" // in any other way
)

// isUnjudged reports whether the engine has taken the process, and yet the result is unknown.
func (s *specimen) isUnjudged() bool {
	return s.result != nil && s.result.Outcome == results.Unknown && s.result.Deployed
}

// symptom is empty if the engine has done no wrong.
func (s *specimen) symptom() Symptom {
	switch c := s.result; {
	case c == nil || c.Outcome != results.Violation && c.Outcome != results.NotDeployed:
		return ""
	case !c.Deployed:
		return Refuses
	case c.Rejection != nil:
		return Deploys
	}
	switch seen := s.result.Steps[s.result.Step-1].Observed; {
	case seen.Kind == suite.NoAnswer:
		return Hangs
	case seen.Kind == suite.Exit, seen.Kind == suite.Fault, slices.Contains(seen.Errors, suite.RuntimeError):
		return Fails
	}
	return Deviates
}
