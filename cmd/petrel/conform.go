package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/petrel/petrel/conform"
	"github.com/petrel/petrel/conform/engine"
	"github.com/petrel/petrel/conform/results"
	"github.com/petrel/petrel/internal/input"
	"github.com/petrel/petrel/internal/report"
	"github.com/petrel/petrel/oracle"
	"github.com/petrel/petrel/oracle/suite"
)

func (a *app) conformCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "conform SUITE --engine FILE",
		Short: "Run a suite on a real engine, with the oracle as the judge",
		Long: `Run a suite on a real engine, and compare what it does with the expectations and
with everything that the standard allows. Each case is

  passed        the expectations are met
  allowed       they are not, but the standard allows what the engine did
  violation     no allowed run explains some step, or an invalid process deploys
  not-deployed  the engine refuses a valid process
  unknown       the engine broke down, or the oracle cannot tell

The engine file names the adapter and the commands that start the engine. Those
commands are run, so use only a file that you trust. With --results, each result
is saved as it comes, with its messages and the engine's log, and a later run
takes up where this one has stopped.`,
		Example: `  petrel conform suite.yaml --engine examples/engines/ode.yaml
  petrel conform suite.json --engine ode.yaml --results ode.jsonl
  petrel conform suite.json --engine ode.yaml --results ode.jsonl --run '^Scope-' --again --isolate
  petrel conform suite.json --engine ode.yaml --baseline known.json --format junit -o ode.xml`,
		Args: needs(1, 1, "one suite"),
	}
	out := a.newOutput(cmd, "case", sarifFormat, junitFormat, htmlFormat)
	var options conform.Options
	var engineFile, resultsFile string
	cmd.Flags().StringVar(&engineFile, "engine", "", "the engine `FILE`")
	cmd.Flags().StringVar(&resultsFile, "results", "", "keep the results in `FILE`, and resume from it")
	cmd.Flags().BoolVar(&options.Again, "again", false, "also run the cases that have a result in that file")
	cmd.Flags().BoolVar(&options.Isolate, "isolate", false, "restart the engine for each case")
	cmd.Flags().DurationVar(&options.Timeout, "timeout", conform.DefaultTimeout, "give up on a case after this time")
	addOracleFlags(cmd, &options.Oracle)
	selected := addRunFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case engineFile == "":
			return usagef("name an engine file with --engine")
		case options.Timeout <= 0:
			return usagef("--timeout must be positive")
		case resultsFile == "-":
			return usagef("--results needs a file, not standard output")
		}
		file, err := engine.Read(&a.disk, engineFile, conform.Adapters())
		if err != nil {
			return err
		}
		for _, path := range file.Programs() {
			if input.Regular(nil, path) == nil {
				continue
			}
			if program, err := a.disk.Open(path); err == nil { // which makes it an input, that no output replaces
				program.Close()
			}
		}
		s, err := suite.Read(&a.disk, args[0])
		if err != nil {
			return err
		}
		run := &conformRun{out: out, engine: file.Name}
		for _, t := range s.Tests {
			if selected.MatchString(t.Name) {
				run.tests, run.total = append(run.tests, t), run.total+len(oracle.Cases(t))
			}
		}
		if len(run.tests) == 0 {
			return usagef("no test has a name that matches --run %s", selected)
		}
		options.Notify, options.Oracle.FS, out.category = run.note, &a.disk, file.Name
		runner, err := conform.New(s, file, options)
		if err != nil {
			return err
		}
		// All inputs are known by now, and nothing has been written.
		if err = cmp.Or(a.claim(resultsKind, resultsFile), out.prepare()); err == nil && resultsFile != "" {
			err = runner.Resume(resultsFile)
		}
		if err == nil {
			err = run.run(cmd.Context(), runner)
		}
		return errors.Join(err, runner.Close())
	}
	return cmd
}

// A conformRun reports on the selected tests as a runner does them.
type conformRun struct {
	out    *output
	engine string
	tests  []*suite.Test
	total  int

	cases      []*results.Case
	done, kept int
}

func (r *conformRun) note(text string) {
	r.out.progress.aside(func() { terminal(r.out.app.stderr).Line(0, "%s", text) })
}

func (r *conformRun) run(ctx context.Context, runner *conform.Runner) error {
	if err := r.out.begin(r.total); err != nil {
		return err
	}
	r.out.totals = func(t *report.Terminal) { report.WriteConformanceTotals(t, r.cases) }
	err := r.runCases(ctx, runner)
	if r.kept > 0 {
		r.note(fmt.Sprintf("%s taken from the results file; --again runs them anew", report.Count(r.kept, "case")))
	}
	if err != nil {
		stopped := &report.Stopped{File: r.tests[0].Position.File, NotRun: r.total - r.done}
		if r.done == 0 && ctx.Err() == nil {
			r.out.progress.stop()
			return err
		}
		r.out.add(stopped)
	}
	if ctx.Err() != nil {
		err = nil
	}
	return errors.Join(err, r.out.end())
}

func (r *conformRun) runCases(ctx context.Context, runner *conform.Runner) error {
	for _, t := range r.tests {
		for _, c := range oracle.Cases(t) {
			result, err := runner.Case(ctx, t, c)
			switch {
			case err != nil:
				return err
			case result.Err != nil:
				r.out.add(report.NewFailure(t.Position.File, result.Err))
			default:
				r.cases = append(r.cases, result.Case)
				r.out.add(report.NewConformance(r.engine, result))
			}
			if result.Kept {
				r.kept++
			}
			r.out.progress.done(r.done)
			r.done++
		}
	}
	return nil
}
