package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/petrel/petrel/internal/report"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/dot"
	"github.com/petrel/petrel/petri/ident"
	"github.com/petrel/petrel/petri/lola"
	"github.com/petrel/petrel/petri/pnml"
	"github.com/petrel/petrel/petri/svg"
	"github.com/petrel/petrel/translate"
)

// An export is one run of the translate command.
type export struct {
	*app
	options  translate.Options
	to, file string
	asked    *formulaFlags
	timeout  time.Duration
}

func (a *app) translateCommand() *cobra.Command {
	e := &export{app: a}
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
		RunE: func(cmd *cobra.Command, args []string) error { return e.run(cmd.Context(), args[0]) },
	}
	addChoice(cmd, &e.to, "to", "the format to write (default from the output's extension)", "lola", "pnml", "dot", "svg")
	addOutputFlag(cmd, &e.file)
	cmd.Flags().DurationVar(&e.timeout, "timeout", 0, "give up after this time, such as 30s")
	e.asked = addFormulaFlags(cmd, "export")
	addTranslationFlags(cmd, &e.options)
	return cmd
}

// run gives up on an interrupt or a timeout. Translation and layout cannot be
// cancelled, so they are left behind; they write nothing.
func (e *export) run(ctx context.Context, input string) error {
	if e.to == "" {
		e.to = strings.ToLower(strings.TrimPrefix(filepath.Ext(e.file), "."))
	}
	if netWriter(e.to) == nil {
		return usagef("say with --to what to write: lola, pnml, dot or svg")
	}
	ctx, cancel := withTimeout(ctx, e.timeout)
	defer cancel()
	var net exported
	done := make(chan error, 1)
	go func() { done <- e.prepare(input, &net) }()
	select {
	case <-ctx.Done():
		return fmt.Errorf("%s: nothing was written: %w", input, context.Cause(ctx))
	case err := <-done:
		if err != nil {
			return err
		}
	}
	terminal(e.stderr).Caveats(input, net.model)
	err := e.save(e.file, net.text.Bytes())
	if err == nil && e.to == "lola" && net.model.Process != nil {
		err = e.writeTermination(e.file, net.model)
	}
	if err == nil {
		err = e.writeTasks(e.file, net.tasks)
	}
	return err
}

// exported is a net in its output format, and the formulas that go with it.
type exported struct {
	model *petri.Model
	text  bytes.Buffer
	tasks []task
}

func (e *export) prepare(input string, net *exported) error {
	formulas, activities, err := e.asked.read()
	if err != nil {
		return err
	}
	if len(formulas) > 0 && (e.to != "lola" || e.file == "" || e.file == "-") {
		return usagef("formulas are exported beside a LoLA net: add --to lola -o NAME.lola")
	}
	e.options.Observe = activities
	if net.model, err = translate.File(input, e.options); err != nil {
		return err
	}
	if net.model, net.tasks, err = e.asked.observe(net.model, formulas); err != nil {
		return err
	}
	if err := netWriter(e.to)(&net.text, net.model); err != nil {
		return fmt.Errorf("%s: %w", input, err)
	}
	return nil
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
	return a.save(file, fmt.Appendf(nil, "AGEF %s\n", lola.Predicate(ident.For(m.Net), goal)))
}
