// Package oracle tells which outcomes the BPEL and BPMN standards allow for a
// test of a process engine, and judges the expectations of test suites.
//
// It runs the process's Petri net with its data and explores every run, so an
// outcome that it does not list is one that no conforming engine may show, given
// the assumptions that it names. The format of suites and the assumptions are
// described in docs/suites.md and docs/oracle.md.
package oracle

import (
	"context"
	"errors"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/judge"
	"github.com/petrel/petrel/oracle/suite"
)

// Options configure the oracle. The zero value is ready to use. A time limit is
// set on the context.
type Options struct {
	// Without names the assumptions to drop, such as "instant-computation".
	Without []string
	// ImportPaths are further folders in which to look for what a process imports.
	ImportPaths []string
	// MaxStates limits the states visited for one case; 0 means 5 million.
	MaxStates int64
}

func (o Options) judge() (*judge.Judge, error) {
	return judge.New(judge.Options{Options: explore.Options{Without: o.Without, MaxStates: o.MaxStates}, ImportPaths: o.ImportPaths})
}

// A Verdict is the judgement on the expectations of a case.
type Verdict string

// The verdicts.
const (
	// Confirmed means that every allowed run meets the expectations.
	Confirmed Verdict = "confirmed"
	// Racy means that some allowed runs do, and others do not.
	Racy Verdict = "racy"
	// Refuted means that no allowed run does.
	Refuted Verdict = "refuted"
	// Unknown means that a limit, an unsupported construct or an error was met.
	Unknown Verdict = "unknown"
)

// A Result is the judgement on one case of a suite.
type Result struct {
	Test, Case string
	Verdict    Verdict
	// Reason says why the verdict is unknown, or what decided whether a process is rejected.
	Reason string
	// Outcomes are all that are possible if Complete is set, and else some of them.
	Outcomes []Outcome
	Complete bool
	// Assumptions names those that the verdict rests on.
	Assumptions []string
}

// Judge judges every case of the suite at path, which is in JSON, YAML or PEBL.
// A test or process that cannot be read makes its cases unknown and spares the others.
func Judge(ctx context.Context, path string, options Options) ([]Result, error) {
	s, err := suite.Read(nil, path)
	if err != nil {
		return nil, err
	}
	j, err := options.judge()
	if err != nil {
		return nil, err
	}
	defer j.Close()
	count := 0
	for _, t := range s.Tests {
		count += len(judge.Cases(t))
	}
	results, next := make([]Result, count), 0
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, t := range s.Tests {
		for _, c := range judge.Cases(t) {
			result := &results[next]
			next++
			group.Go(func() error {
				*result = newResult(j.Case(ctx, s, t, c))
				return nil
			})
		}
	}
	return results, group.Wait()
}

// Allowed returns every outcome that the steps can have on the process at path.
// It returns an error if it cannot tell them all.
//
// Partners echo each request. To script them, or to give meaning to the scripts
// of a BPMN process, write a suite and use [Judge].
func Allowed(ctx context.Context, path string, options Options, steps ...Step) ([]Outcome, error) {
	c := &suite.Case{}
	for _, step := range steps {
		if step.err != nil {
			return nil, step.err
		}
		step.step.Position.File = path
		c.Steps = append(c.Steps, &step.step)
	}
	j, err := options.judge()
	if err != nil {
		return nil, err
	}
	defer j.Close()
	result := newResult(j.Case(ctx, &suite.Suite{}, &suite.Test{Process: path}, c))
	if !result.Complete {
		return nil, errors.New(result.Reason)
	}
	return result.Outcomes, nil
}

func newResult(r *judge.Result) Result {
	result := Result{Test: r.Test.Name, Case: r.Case.Name, Verdict: Verdict(r.Verdict), Reason: r.Reason, Complete: r.Complete()}
	if r.Runs == nil {
		return result
	}
	result.Assumptions = r.Runs.Assumptions
	for _, outcome := range r.Runs.Outcomes {
		observations := make(Outcome, len(outcome.Observations))
		for k, observed := range outcome.Observations {
			observations[k] = Observation{observed}
		}
		result.Outcomes = append(result.Outcomes, observations)
	}
	return result
}
