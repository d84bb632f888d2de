package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/internal/report"
	"github.com/petrel/petrel/ltl"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/oracle/verify"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate"
	"github.com/petrel/petrel/translate/bpmn"
)

func (a *app) checkCommand() *cobra.Command {
	var (
		translation translate.Options
		search      check.Options
		properties  []check.Property
		suiteFile   string
	)
	cmd := &cobra.Command{
		Use:   "check INPUT...",
		Short: "Verify processes and nets",
		Long: `Verify processes and nets. An input is a file or a directory.

Without --property or a formula, the defaults are checked:
  processes  terminates, no-dead-activities, no-conflicting-receive,
             no-uncaught-errors, and
    in BPEL  replies, no-unset-reads
    in BPMN  no-condition-gaps, no-double-runs
  nets       safe, deadlock-free (sound for a workflow net),
             no-dead-transitions, no-dead-places, bounded
On request: loops-exit, no-data-races, no-lost-messages, safe,
proper-completion, live, reversible, sound, or all.

Conditions follow the data, unless --data is ignore. A violation is replayed with
concrete values, which the result names, and is then confirmed or only possible.`,
		Example: `  petrel check order.bpel
  petrel check models/ --timeout 30s --format sarif -o petrel.sarif
  petrel check order.bpmn --write-suite defects.yaml
  petrel check order.bpel --faults all -p terminates,replies
  petrel check order.bpmn -f 'G (done(pay) -> F done(ship))' --fair`,
		Args: needs(1, 0, "at least one file or directory"),
	}
	batch := a.newBatch(cmd, "file", sarifFormat, junitFormat, htmlFormat)
	addPropertyFlag(cmd, &properties)
	addTranslationFlags(cmd, &translation)
	addSearchFlags(cmd, &search)
	asked := addFormulaFlags(cmd, "check")
	cmd.Flags().StringVar(&suiteFile, "write-suite", "", "write each confirmed violation to `FILE` as a test case")
	asked.fsys = &a.disk
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		formulas, err := asked.read()
		if err != nil {
			return err
		}
		if err := a.claim(suiteKind, suiteFile); err != nil {
			return err
		}
		translation.FS, search.Fair = &a.disk, asked.fair
		inputs := findModels(args)
		translation.Calls = new(bpmn.CallIndex)
		for _, input := range inputs {
			translation.Others = append(translation.Others, input.Path)
		}
		var reports sync.Map
		unknown := func(path, reason string) report.Result { return unknownCheck(path, properties, formulas, reason) }
		err = batch.run(cmd.Context(), fileJobsOr(inputs, func(ctx context.Context, path string, s share) (report.Result, error) {
			options := verify.Options{Properties: properties, Formulas: formulas, Translation: translation, Search: s.limit(search)}
			options.Translation.MaxMemory = s.memory
			found, err := verify.File(ctx, path, options)
			if err != nil {
				return nil, err
			}
			if suiteFile != "" {
				reports.Store(path, verify.Tests(found))
			}
			return report.NewCheck(path, found), nil
		}, unknown))
		if err != nil || suiteFile == "" {
			return err
		}
		var tests []*suite.Test
		for _, input := range inputs {
			if found, ok := reports.LoadAndDelete(input.Path); ok {
				tests = append(tests, found.([]*suite.Test)...)
			}
		}
		return a.writeTests(suiteFile, tests)
	}
	return cmd
}

// writeTests writes the tests of confirmed violations as a suite, under names that differ.
func (a *app) writeTests(file string, tests []*suite.Test) error {
	if len(tests) == 0 {
		terminal(a.stderr).Line(0, "%s is not written: no violation was confirmed", file)
		return nil
	}
	used := map[string]int{}
	for _, t := range tests {
		if used[t.Name]++; used[t.Name] > 1 {
			t.Name += fmt.Sprint(" ", used[t.Name])
		}
	}
	write, dir := suite.WriteYAML, filepath.Dir(file)
	if strings.EqualFold(filepath.Ext(file), ".json") {
		write = suite.WriteJSON
	}
	return a.write(file, func(w io.Writer) error { return write(w, &suite.Suite{Tests: tests}, dir) })
}

// unknownCheck answers every question with unknown, for a file that has no net.
func unknownCheck(path string, properties []check.Property, formulas []*ltl.Formula, reason string) report.Result {
	m := &petri.Model{Net: new(petri.Builder).Build(), Language: translate.Guess(path)}
	if m.Language == petri.BPEL || m.Language == petri.BPMN {
		m.Process = &petri.Process{}
	}
	if len(properties)+len(formulas) == 0 {
		properties = check.Defaults(m)
	}
	found := &verify.Report{Model: m}
	add := func(name string) {
		found.Results = append(found.Results, verify.Result{Result: check.Result{Name: name, Verdict: check.Unknown, Reason: reason}})
	}
	for _, p := range properties {
		add(string(p))
	}
	for _, f := range formulas {
		add(f.Name())
	}
	return report.NewCheck(path, found)
}

func findModels(paths []string) []translate.Input {
	return translate.Find(paths, petri.BPEL, petri.BPMN, petri.LoLA, petri.PNML)
}

// translate reads a model within the share.
func (s share) translate(ctx context.Context, path string, options translate.Options) (*petri.Model, error) {
	options.MaxMemory = s.memory
	return translate.Read(ctx, path, options)
}

// limit returns options for a search that keeps within the share.
func (s share) limit(options check.Options) check.Options {
	options.Threads = s.threads
	options.MaxMemory = s.memory
	options.Progress = func(p check.Progress) { s.progress(p.States, p.Bytes) }
	return options
}

func addPropertyFlag(cmd *cobra.Command, properties *[]check.Property) {
	cmd.Flags().VarP(&parsedValue{"", "NAME,...", func(text string) error {
		for name := range strings.SplitSeq(text, ",") {
			property, err := check.ParseProperty(strings.TrimSpace(name))
			if err != nil {
				return err
			}
			*properties = append(*properties, property)
		}
		return nil
	}}, "property", "p", "check just these properties (repeatable)")
}
