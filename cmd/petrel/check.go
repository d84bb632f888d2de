package main

import (
	"context"
	"strings"

	"github.com/sourcegraph/conc/pool"
	"github.com/spf13/cobra"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/internal/report"
	"github.com/petrel/petrel/ltl"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate"
)

func (a *app) checkCommand() *cobra.Command {
	var (
		translation translate.Options
		search      check.Options
		properties  []check.Property
	)
	cmd := &cobra.Command{
		Use:   "check INPUT...",
		Short: "Verify processes and nets",
		Long: `Verify processes and nets. An input is a file or a directory.

Without --property or a formula, the defaults are checked:
  BPEL  terminates, no-dead-activities, replies, no-conflicting-receive
  BPMN  terminates, no-dead-activities, proper-completion, safe
  nets  safe, deadlock-free, no-dead-transitions, no-dead-places, bounded
live, reversible and sound are checked on request.`,
		Example: `  petrel check order.bpel
  petrel check models/ --timeout 30s --format sarif -o petrel.sarif
  petrel check order.bpel --faults all -p terminates,replies
  petrel check order.bpmn -f 'G (done(pay) -> F done(ship))' --fair`,
		Args: needs(1, 0, "at least one file or directory"),
	}
	batch := a.newBatch(cmd, "file", sarifFormat, junitFormat, htmlFormat)
	addPropertyFlag(cmd, &properties)
	addTranslationFlags(cmd, &translation)
	addSearchFlags(cmd, &search)
	asked := addFormulaFlags(cmd, "check")
	asked.fsys = &a.disk
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		formulas, activities, err := asked.read()
		if err != nil {
			return err
		}
		translation.FS, translation.Observe, search.Fair = &a.disk, activities, asked.fair
		unknown := func(path, reason string) report.Result { return unknownCheck(path, properties, formulas, reason) }
		return batch.run(cmd.Context(), fileJobsOr(findModels(args), func(ctx context.Context, path string, s share) (report.Result, error) {
			model, err := s.translate(ctx, path, translation)
			if err != nil {
				return nil, err
			}
			results, err := decide(ctx, model, properties, formulas, s.limit(search))
			if err != nil {
				return nil, err
			}
			return report.NewCheck(path, model, results), nil
		}, unknown))
	}
	return cmd
}

// decide returns the results of the properties and then those of the formulas.
// The two run side by side, so that neither uses up the time of the other.
func decide(ctx context.Context, m *petri.Model, properties []check.Property, formulas []*ltl.Formula, options check.Options) ([]check.Result, error) {
	switch {
	case len(formulas) == 0 && len(properties) == 0:
		return check.Properties(ctx, m, check.Defaults(m), options)
	case len(formulas) == 0:
		return check.Properties(ctx, m, properties, options)
	case len(properties) == 0:
		return check.Formulas(ctx, m, formulas, options)
	}
	options.Threads, options.MaxMemory = max(1, options.Threads/2), max(1, options.MaxMemory/2)
	var first, second []check.Result
	both := pool.New().WithContext(ctx).WithCancelOnError().WithFirstError()
	both.Go(func(ctx context.Context) (err error) {
		first, err = check.Properties(ctx, m, properties, options)
		return err
	})
	both.Go(func(ctx context.Context) (err error) {
		second, err = check.Formulas(ctx, m, formulas, options)
		return err
	})
	err := both.Wait()
	return append(first, second...), err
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
	var results []check.Result
	for _, p := range properties {
		results = append(results, check.Result{Name: string(p), Verdict: check.Unknown, Reason: reason})
	}
	for _, f := range formulas {
		results = append(results, check.Result{Name: f.Name(), Verdict: check.Unknown, Reason: reason})
	}
	return report.NewCheck(path, m, results)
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
