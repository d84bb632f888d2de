// Package generate writes test suites whose expectations come from the semantics.
//
// A language describes what a tester can do to a process as a [space] of moves
// and knobs. A search guided by coverage picks plans from it, and the oracle
// supplies what each plan observes.
package generate

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/oracle"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/classes"
)

// A Result is a suite and what it covers.
type Result struct {
	Suite *suite.Suite
	// Activities is the number of activities, of which Reached start in some case.
	Activities, Reached int
	// Unreached names the activities and branches that no case reaches.
	Unreached []petri.Remark
	// Obstacles says why runs had to be left out, such as an unsupported expression.
	Obstacles []string
	// Crash, if not empty, tells how the main run crashes. Every case then can.
	Crash string
}

// ErrNoCase is the error for a process on which the oracle decides no case.
var ErrNoCase = errors.New("no case could be decided")

// Suite writes a suite for the process at path. If time or memory runs out, it
// has the cases found until then. The limit on states is for each case, and
// progress is that of the whole search.
func Suite(ctx context.Context, o *oracle.Oracle, options oracle.Options, path string) (*Result, error) {
	process, runnable, err := o.Prepare(ctx, path)
	if _, limit := errors.AsType[*budget.Exceeded](err); limit {
		return nil, fmt.Errorf("%s: %w: %w", path, ErrNoCase, err)
	}
	if err != nil {
		return nil, err
	}
	s := newSearch(runnable, options.Exploration(), &suite.Suite{Name: stem(path)})
	if process.BPEL != nil {
		s.space, err = bpelSpaceOf(ctx, process.BPEL, options, path)
	} else {
		s.space, s.suite.Scripts = newBPMNSpace(process.BPMN), loggingScripts(process.BPMN)
	}
	if err != nil {
		return nil, err
	}
	trials := s.run(ctx)
	if len(trials) == 0 && options.MaxStates == 0 && s.states >= defaultStates {
		// Even the plainest run is large.
		s.restart(maxStates)
		trials = s.run(ctx)
	}
	if err := s.exceeded(ctx); err != nil {
		s.obstacles = append(s.obstacles, err.Error())
	}
	if len(trials) == 0 {
		return nil, fmt.Errorf("%s: %w: %s", path, ErrNoCase, strings.Join(s.obstacles, "; "))
	}
	s.suite.Tests = tests(path, trials)
	result := coverage(s.model, trials)
	if result.Suite, result.Crash = s.suite, trials[0].crash; len(result.Unreached) > 0 {
		result.Obstacles = s.obstacles
	}
	return result, nil
}

// bpelSpaceOf does without the classes if they cannot be had, as at a limit.
func bpelSpaceOf(ctx context.Context, p *bpel.Process, options oracle.Options, path string) (space, error) {
	var values *classes.Net
	if t, err := translate.Translate(ctx, path, translate.Options{FS: options.FS, ImportPaths: options.ImportPaths, MaxMemory: options.MaxMemory}); err == nil {
		values = t.Classes
	}
	return newBPELSpace(p, values)
}

func stem(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

// tests makes one test of the trials whose partners behave alike.
func tests(path string, trials []*trial) []*suite.Test {
	var all []*suite.Test
	byPartners := map[string]*suite.Test{}
	seen := goals{}
	for _, t := range trials {
		if t.goals.beyond(seen) == 0 && t.reason == "" {
			continue
		}
		test := byPartners[t.partnersKey]
		if test == nil {
			test = &suite.Test{Name: stem(path), Process: path, Partners: t.partners}
			if len(all) > 0 {
				test.Name += fmt.Sprintf("-%d", len(all)+1)
			}
			all, byPartners[t.partnersKey] = append(all, test), test
		}
		for k, step := range t.steps {
			step.Expect = suite.Expecting(t.observed(k)...)
		}
		test.Cases = append(test.Cases, &suite.Case{Name: t.purpose(seen), Steps: t.steps})
		seen.add(t.goals)
	}
	return all
}

// coverage compares what the trials reach with what the net offers.
func coverage(model *petri.Model, trials []*trial) *Result {
	reached := goals{}
	for _, t := range trials {
		reached.add(t.goals)
	}
	result, listed := &Result{}, map[*petri.Element]bool{}
	for _, a := range model.Process.Activities {
		if a.Element.Parent == nil {
			continue
		}
		if result.Activities++; reached[startOf(a.Element)] {
			result.Reached++
		} else {
			listed[a.Element] = true
			result.Unreached = append(result.Unreached, petri.Remark{Element: a.Element, Text: a.Element.String()})
		}
	}
	for _, branch := range branches(model) {
		if !reached[branch] && !listed[branch.element] {
			listed[branch.element] = true
			result.Unreached = append(result.Unreached, petri.Remark{Element: branch.element, Text: branch.String()})
		}
	}
	return result
}
