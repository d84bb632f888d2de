package main

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/petrel/petrel/internal/report"
	"github.com/petrel/petrel/oracle/judge"
	"github.com/petrel/petrel/oracle/suite"
)

func (a *app) oracleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "oracle SUITE...",
		Short: "Judge the expectations of engine tests against the semantics",
		Long: `Judge the expectations of engine tests against the semantics. For each case the
oracle explores every run that the standard allows, with its data, and says

  confirmed  every run meets the expectations
  racy       some runs do
  refuted    none does
  unknown    a limit or an unsupported construct was met

A case without expectations shows what can happen. A suite is JSON, YAML or PEBL.

What the standards leave to engines is assumed, unless --without drops it:
` + describeAssumptions(),
		Example: `  petrel oracle examples/purchase-order/suite.yaml
  petrel oracle suite.json --run '^Scope-' --without instant-computation
  petrel oracle suite.json --format junit -o oracle.xml`,
		Args: needs(1, 0, "at least one suite"),
	}
	batch := a.newBatch(cmd, "case", sarifFormat, junitFormat, htmlFormat)
	var options judge.Options
	addJudgeFlags(cmd, &options)
	selected := addRunFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		j, err := judge.New(options)
		if err != nil {
			return usageError{err}
		}
		defer j.Close()
		var jobs []job
		for _, path := range args {
			jobs = append(jobs, caseJobs(j, path, selected)...)
		}
		if len(jobs) == 0 {
			return usagef("no test has a name that matches --run %s", selected)
		}
		return batch.run(cmd.Context(), jobs)
	}
	return cmd
}

// caseJobs returns a job for each selected case of a suite, or one that says why it cannot be read.
func caseJobs(j *judge.Judge, path string, selected *regexp.Regexp) []job {
	s, err := suite.Read(nil, path)
	if err != nil {
		return []job{{path, func(context.Context, share) (report.Result, error) { return nil, err }}}
	}
	var jobs []job
	for _, t := range s.Tests {
		if !selected.MatchString(t.Name) {
			continue
		}
		for _, c := range judge.Cases(t) {
			jobs = append(jobs, job{path, func(ctx context.Context, _ share) (report.Result, error) {
				return report.NewOracle(j.Case(ctx, s, t, c)), nil
			}})
		}
	}
	return jobs
}

func describeAssumptions() string {
	var text strings.Builder
	for _, a := range judge.Assumptions() {
		text.WriteString("\n  " + a.Name + "\n      " + a.Meaning)
	}
	return text.String()
}

// addRunFlag adds --run, and returns the expression that test names must match.
func addRunFlag(cmd *cobra.Command) *regexp.Regexp {
	selected := regexp.MustCompile("")
	cmd.Flags().Var(&parsedValue{"", "REGEXP", func(text string) error { return selected.UnmarshalText([]byte(text)) }},
		"run", "take only the tests whose name matches")
	return selected
}

// addJudgeFlags adds the flags of every command that asks the oracle.
func addJudgeFlags(cmd *cobra.Command, options *judge.Options) {
	cmd.Flags().StringSliceVar(&options.Without, "without", nil, "drop the assumptions with these `NAMES`")
	var names []string
	for _, a := range judge.Assumptions() {
		names = append(names, a.Name)
	}
	complete(cmd, "without", names...)
	addLimitFlags(cmd, &options.MaxStates, &options.MaxMemory)
	cmd.Flag("max-states").Usage = "give up on a case after visiting this many states (default 5 million)"
	cmd.Flag("max-memory").Usage = "give up on a case whose states take this much memory (default 1GiB)"
	cmd.Flags().Var(&parsedValue{"auto", "auto|none", func(text string) error {
		if options.NoReduction = text == "none"; text != "none" && text != "auto" && text != "stubborn" {
			return errors.New("expected auto or none")
		}
		return nil
	}}, "reduce", "whether to leave out the orders of independent steps")
	complete(cmd, "reduce", "auto", "none")
	addImportFlag(cmd, &options.ImportPaths)
}
