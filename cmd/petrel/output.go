package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/moby/sys/atomicwriter"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/petrel/petrel/internal/report"
	"github.com/petrel/petrel/translate/drawing"
)

type format string

const (
	textFormat  format = "text"
	jsonFormat  format = "json"
	sarifFormat format = "sarif"
	junitFormat format = "junit"
	htmlFormat  format = "html"
)

// An output takes the results of a command between begin and end. Text appears
// as the results come; the other formats are one document at the end.
type output struct {
	app     *app
	command string
	noun    string

	format                        format
	file, baselineIn, baselineOut string

	baseline *report.Baseline
	progress *progress
	buffer   bytes.Buffer
	text     *report.Terminal
	results  []report.Result
	items    []report.Item
	summary  report.Summary
	// totals, if not nil, writes the last lines of the text in place of the summary.
	totals func(*report.Terminal)
}

// newOutput adds the output flags to cmd, with the given formats beside text
// and JSON. A command that can write SARIF has findings, and so takes baselines.
func (a *app) newOutput(cmd *cobra.Command, noun string, formats ...format) *output {
	o := &output{app: a, command: cmd.Name(), noun: noun, format: textFormat}
	addChoice(cmd, &o.format, "format", "how to write the results", append([]format{textFormat, jsonFormat}, formats...)...)
	addOutputFlag(cmd, &o.file)
	if slices.Contains(formats, sarifFormat) {
		cmd.Flags().StringVar(&o.baselineIn, "baseline", "", "accept the findings listed in `FILE`, so that only new ones fail")
		cmd.Flags().StringVar(&o.baselineOut, "write-baseline", "", "list all findings in `FILE`, and accept them")
	}
	return o
}

func addOutputFlag(cmd *cobra.Command, file *string) {
	cmd.Flags().StringVarP(file, "output", "o", "", "write to `FILE` instead of standard output")
}

// begin prepares for the given number of results.
func (o *output) begin(total int) (err error) {
	if o.baselineIn != "" {
		if o.baseline, err = report.ReadBaseline(o.baselineIn); err != nil {
			return err
		}
	}
	// A mistyped folder should not come to light only after hours of work.
	for _, file := range []string{o.file, o.baselineOut} {
		if _, err := os.Stat(filepath.Dir(file)); err != nil {
			return fmt.Errorf("cannot write %s: %w", file, err)
		}
	}
	o.text = terminal(o.app.stdout)
	if o.file != "" {
		o.text = terminal(&o.buffer)
	}
	o.progress = startProgress(o.app.stderr, total, o.noun)
	return nil
}

func (o *output) add(result report.Result) {
	items := result.Items()
	if o.baseline != nil {
		o.baseline.Accept(items)
	}
	for i := range items {
		if o.baselineOut != "" && items[i].Status == report.Failed {
			items[i].Status = report.Accepted
		}
	}
	o.results, o.items = append(o.results, result), append(o.items, items...)
	o.summary.Add(items)
	if o.format == textFormat {
		o.progress.aside(func() { result.WriteText(o.text) })
	}
}

func (o *output) end() error {
	o.progress.stop()
	o.app.status = max(o.app.status, report.Gravest(o.items))
	if o.baselineOut != "" {
		write := func(w io.Writer) error { return report.WriteBaseline(w, o.baselineOut, o.items) }
		if err := o.app.write(o.baselineOut, write); err != nil {
			return err
		}
	}
	return o.app.write(o.file, o.writeDocument)
}

func (o *output) writeDocument(w io.Writer) error {
	switch o.format {
	case jsonFormat:
		return report.WriteJSON(w, o.results)
	case sarifFormat:
		return report.WriteSARIF(w, version(), o.items)
	case junitFormat:
		return report.WriteJUnit(w, "petrel "+o.command, o.items)
	case htmlFormat:
		return report.WriteHTML(w, "petrel "+o.command, o.items, drawing.File)
	}
	if o.totals != nil {
		o.totals(o.text)
	} else if len(o.results) > 1 || o.command == "lint" { // lint is silent on a clean file
		o.summary.WriteTotals(o.text, o.noun)
	}
	if o.baselineIn != "" || o.baselineOut != "" {
		o.summary.WriteBaseline(o.text)
	}
	_, err := o.buffer.WriteTo(w)
	return errors.Join(o.text.Err(), err)
}

// write saves what produce writes, unless it fails.
func (a *app) write(file string, produce func(io.Writer) error) error {
	var content bytes.Buffer
	if err := produce(&content); err != nil {
		return err
	}
	return a.save(file, content.Bytes())
}

// save writes a file, which appears whole or not at all, or writes to standard
// output if the name is empty or "-".
func (a *app) save(file string, content []byte) error {
	if file == "" || file == "-" {
		_, err := a.stdout.Write(content)
		return err
	}
	// Renaming would replace a link, or a device such as /dev/null.
	target, writeFile := file, atomicwriter.WriteFile
	if linked, err := filepath.EvalSymlinks(file); err == nil && isRegular(linked) {
		target = linked
	} else if _, err := os.Lstat(file); err == nil {
		writeFile = os.WriteFile
	}
	if err := writeFile(target, content, 0o644); err != nil {
		return fmt.Errorf("cannot write %s: %w", file, err)
	}
	return nil
}

func isRegular(file string) bool {
	info, err := os.Lstat(file)
	return err == nil && info.Mode().IsRegular()
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func terminal(w io.Writer) *report.Terminal {
	return report.NewTerminal(w, isTerminal(w) && os.Getenv("NO_COLOR") == "")
}
