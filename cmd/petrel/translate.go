package main

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/petrel/petrel/internal/petri/dot"
	"github.com/petrel/petrel/internal/petri/ident"
	"github.com/petrel/petrel/internal/petri/lola"
	"github.com/petrel/petrel/internal/petri/pnml"
	"github.com/petrel/petrel/internal/petri/svg"
	"github.com/petrel/petrel/internal/report"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate"
)

func (a *app) translateCommand() *cobra.Command {
	var (
		options  translate.Options
		to, file string
		asked    *formulaFlags
	)
	cmd := &cobra.Command{
		Use:   "translate INPUT --to lola|pnml|dot|svg",
		Short: "Write the net of a process, or convert a net",
		Long: `Write the net of a process, or convert a net.

A LoLA net written to NAME.lola comes with NAME.task, the formula that says that
the process terminates. Formulas given with -f or --formulas go to NAME.1.task,
NAME.2.task and so on, and the net gets the places that observe their atoms.`,
		Example: `  petrel translate order.bpel --to lola -o order.lola
  petrel translate order.bpmn -o order.svg`,
		Args: needs(1, 1, "one process or net"),
		RunE: func(_ *cobra.Command, args []string) error {
			if to == "" {
				to = strings.ToLower(strings.TrimPrefix(filepath.Ext(file), "."))
			}
			write := netWriter(to)
			if write == nil {
				return usagef("say with --to what to write: lola, pnml, dot or svg")
			}
			formulas, activities, err := asked.read()
			if err != nil {
				return err
			}
			if len(formulas) > 0 && (to != "lola" || file == "" || file == "-") {
				return usagef("formulas are exported beside a LoLA net: add --to lola -o NAME.lola")
			}
			options.Observe = activities
			model, err := translate.File(args[0], options)
			if err != nil {
				return err
			}
			model, tasks, err := asked.observe(model, formulas)
			if err != nil {
				return err
			}
			terminal(a.stderr).Caveats(args[0], model)
			err = a.write(file, func(w io.Writer) error {
				if err := write(w, model); err != nil {
					return fmt.Errorf("%s: %w", args[0], err)
				}
				return nil
			})
			if err == nil && to == "lola" && model.Process != nil {
				err = a.writeTermination(file, model)
			}
			if err == nil {
				err = a.writeTasks(file, tasks)
			}
			return err
		},
	}
	addChoice(cmd, &to, "to", "the format to write (default from the output's extension)", "lola", "pnml", "dot", "svg")
	addOutputFlag(cmd, &file)
	asked = addFormulaFlags(cmd, "export")
	addTranslationFlags(cmd, &options)
	return cmd
}

func netWriter(format string) func(io.Writer, *petri.Model) error {
	switch format {
	case "lola":
		return func(w io.Writer, m *petri.Model) error { return lola.Write(w, m.Net) }
	case "pnml":
		return pnml.Write
	case "dot":
		return dot.Write
	case "svg":
		return svg.Write
	}
	return nil
}

// writeTermination puts the formula beside the net, if that went to a file.
func (a *app) writeTermination(netFile string, m *petri.Model) error {
	if !isRegular(netFile) {
		return nil
	}
	// A run that is cut off at an instance bound is no counterexample.
	goal := petri.Or{m.Process.Ended}
	for _, limit := range m.Process.Limits {
		goal = append(goal, limit.Reached)
	}
	file := strings.TrimSuffix(netFile, ".lola") + ".task"
	terminal(a.stderr).Line(0, "%s", report.Faint("The formula for termination is in "+file))
	return a.write(file, func(w io.Writer) error {
		_, err := fmt.Fprintf(w, "AGEF %s\n", lola.Predicate(ident.For(m.Net), goal))
		return err
	})
}
