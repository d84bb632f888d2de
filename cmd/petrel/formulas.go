package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/petrel/petrel/internal/report"
	"github.com/petrel/petrel/ltl"
	"github.com/petrel/petrel/ltl/bind"
	"github.com/petrel/petrel/petri"
)

// formulaFlags collects -f and --formulas in the order given.
type formulaFlags struct {
	sources []func() ([]*ltl.Formula, error)
	fair    bool
}

func addFormulaFlags(cmd *cobra.Command, verb string) *formulaFlags {
	ff := &formulaFlags{}
	collect := func(read func(string) ([]*ltl.Formula, error)) func(string) error {
		return func(argument string) error {
			ff.sources = append(ff.sources, func() ([]*ltl.Formula, error) { return read(argument) })
			return nil
		}
	}
	cmd.Flags().VarP(&parsedValue{"", "TEXT", collect(parseFormulaFlag)}, "formula", "f", verb+" this LTL or CTL formula (repeatable)")
	cmd.Flags().Var(&parsedValue{"", "FILE", collect(func(path string) ([]*ltl.Formula, error) { return ltl.ReadFS(nil, path) })}, "formulas", verb+" the formulas in this file (repeatable)")
	cmd.Flags().BoolVar(&ff.fair, "fair", false, "let formulas assume that loops exit and every branch makes progress")
	return ff
}

func parseFormulaFlag(text string) ([]*ltl.Formula, error) {
	formulas, err := ltl.ParseList(text)
	if err != nil && isRegular(text) {
		return nil, usagef("%s is a file, and -f takes the text of a formula: use --formulas", text)
	}
	return formulas, err
}

// read returns the formulas, and the activities that a translation has to observe for them.
func (ff *formulaFlags) read() (formulas []*ltl.Formula, activities []string, err error) {
	if ff.fair && len(ff.sources) == 0 {
		return nil, nil, usagef("--fair applies to formulas: give one with -f or --formulas")
	}
	for _, source := range ff.sources {
		read, err := source()
		if err != nil {
			return nil, nil, err
		}
		for _, f := range read {
			formulas, activities = append(formulas, f), append(activities, f.Activities()...)
		}
	}
	return formulas, activities, nil
}

// A task is the content of one formula file for LoLA.
type task struct{ name, text, caveat string }

// observe returns the model with the observers and the fairness that the
// formulas need, and the formulas in terms of its places.
func (ff *formulaFlags) observe(model *petri.Model, formulas []*ltl.Formula) (*petri.Model, []task, error) {
	binder := bind.NewScope(model).NewBinder()
	queries := make([]*bind.Query, len(formulas))
	for i, f := range formulas {
		var err error
		if queries[i], err = binder.Bind(f); err != nil {
			return nil, nil, err
		}
	}
	observed := binder.Observed(ff.fair)
	tasks := make([]task, len(queries))
	for i, q := range queries {
		text, caveat, err := observed.LoLA(q)
		if err != nil {
			return nil, nil, err
		}
		tasks[i] = task{q.Name, text, caveat}
	}
	extended := *model
	extended.Net = observed.Net
	return &extended, tasks, nil
}

// writeTasks puts NAME.1.task, NAME.2.task and so on beside NAME.lola.
func (a *app) writeTasks(netFile string, tasks []task) error {
	for i, t := range tasks {
		file := fmt.Sprintf("%s.%d.task", strings.TrimSuffix(netFile, ".lola"), i+1)
		if err := a.write(file, func(w io.Writer) error { _, err := fmt.Fprintln(w, t.text); return err }); err != nil {
			return err
		}
		terminal(a.stderr).Line(0, "%s", report.Faint(file+": "+ltl.Abbreviate(t.name)))
		if t.caveat != "" {
			terminal(a.stderr).Line(1, "warning: %s, so its answer may differ", t.caveat)
		}
	}
	return nil
}
