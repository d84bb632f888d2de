package oracle

import (
	"context"
	"errors"
	"runtime"

	"github.com/sourcegraph/conc/pool"

	"github.com/petrel/petrel/oracle/suite"
)

// A Result sums up the [Judgement] on one case of a suite.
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
	s, err := suite.Read(options.FS, path)
	if err != nil {
		return nil, err
	}
	o, err := New(options)
	if err != nil {
		return nil, err
	}
	defer o.Close()
	var results []Result
	for _, t := range s.Tests {
		results = append(results, make([]Result, len(Cases(t)))...)
	}
	workers, next := pool.New().WithMaxGoroutines(runtime.GOMAXPROCS(0)), 0
	for _, t := range s.Tests {
		for _, c := range Cases(t) {
			result := &results[next]
			next++
			workers.Go(func() { *result = newResult(o.Case(ctx, s, t, c)) })
		}
	}
	workers.Wait()
	return results, nil
}

// Allowed returns every outcome that the steps can have on the process at path.
// It returns an error if it cannot tell them all.
//
// Partners echo each request, as "partners-echo" assumes. To script them, or to give meaning to the scripts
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
	o, err := New(options)
	if err != nil {
		return nil, err
	}
	defer o.Close()
	result := newResult(o.Case(ctx, &suite.Suite{}, &suite.Test{Process: path}, c))
	if !result.Complete {
		return nil, errors.New(result.Reason)
	}
	return result.Outcomes, nil
}

func newResult(r *Judgement) Result {
	result := Result{Test: r.Test.Name, Case: r.Case.Name, Verdict: r.Verdict, Reason: r.Reason, Complete: r.Complete()}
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
