package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/internal/lint"
	"github.com/petrel/petrel/internal/report"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpel"
	bpelrules "github.com/petrel/petrel/translate/bpel/rules"
	"github.com/petrel/petrel/translate/bpmn"
	bpmnrules "github.com/petrel/petrel/translate/bpmn/rules"
	"github.com/petrel/petrel/translate/source"
	"github.com/petrel/petrel/translate/wsdl"
)

func (a *app) lintCommand() *cobra.Command {
	var (
		importPaths, disable []string
		explain              string
		failOn               = diag.SeverityError
	)
	cmd := &cobra.Command{
		Use:   "lint INPUT...",
		Short: "Check processes against the static rules of their language",
		Long: `Check processes against the static rules of their language: for BPEL the 94
rules of WS-BPEL 2.0, the structure and the imports.

A finding names its rule, which --explain describes with an example.`,
		Example: `  petrel lint order.bpel
  petrel lint processes/ --disable SA00004,SA00009 --fail-on warning
  petrel lint --explain SA00072`,
	}
	batch := a.newBatch(cmd, "file", sarifFormat, junitFormat, htmlFormat)
	addImportFlag(cmd, &importPaths)
	addChoice(cmd, &failOn, "fail-on", "the least severity that gives exit status 1", diag.SeverityWarning, diag.SeverityError)
	cmd.Flags().StringSliceVar(&disable, "disable", nil, "leave out the findings of `RULE,...`")
	cmd.Flags().StringVar(&explain, "explain", "", "describe `RULE` instead of checking files")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if !cmd.Flags().Changed("explain") {
			return needs(1, 0, "at least one file or directory")(cmd, args)
		}
		if len(args) > 0 {
			return usagef("--explain takes one rule and no files")
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return explainRule(cmd, explain)
		}
		disabled, err := ruleIDs(disable)
		if err != nil {
			return err
		}
		cache, err := wsdl.NewCache()
		if err != nil {
			return err
		}
		defer cache.Close()
		inputs := source.Find(args, petri.BPEL, petri.BPMN)
		return batch.run(cmd.Context(), fileJobs(inputs, func(_ context.Context, path string, _ share) (report.Result, error) {
			findings, err := lintFile(path, importPaths, cache)
			if err != nil {
				return nil, err
			}
			return report.NewLint(path, slices.DeleteFunc(findings, func(f diag.Finding) bool { return disabled[f.Rule] }), failOn), nil
		}))
	}
	return cmd
}

func lintFile(path string, importPaths []string, cache *wsdl.Cache) ([]diag.Finding, error) {
	file, err := source.Open(nil, path)
	if err != nil {
		return nil, err
	}
	switch file.Language {
	case petri.BPEL:
		process, err := bpel.Read(file.XML, bpel.Options{ImportPaths: importPaths, Cache: cache})
		if err != nil {
			return nil, err
		}
		return bpelrules.Check(process), nil
	case petri.BPMN:
		definitions, err := bpmn.Read(file.XML, bpmn.Options{ImportPaths: importPaths})
		if err != nil {
			return nil, err
		}
		return bpmnrules.Check(definitions), nil
	}
	return nil, diag.Errorf(petri.Position{File: path}, "this is a %s net, and lint takes BPEL or BPMN processes; try petrel check", file.Language)
}

func findRule(name string) (lint.Info, error) {
	rules := slices.Concat(bpelrules.Infos(), bpmnrules.Infos())
	if rule, found := lint.Find(rules, name); found {
		return rule, nil
	}
	var others []string
	for _, rule := range rules {
		if !strings.HasPrefix(rule.ID, "SA") {
			others = append(others, rule.ID)
		}
	}
	return lint.Info{}, usagef("there is no rule %q; the rules are SA00001 to SA00095 (without SA00049), %s", name, strings.Join(others, ", "))
}

func ruleIDs(names []string) (map[string]bool, error) {
	ids := map[string]bool{}
	for _, name := range names {
		rule, err := findRule(name)
		if err != nil {
			return nil, err
		}
		ids[rule.ID] = true
	}
	return ids, nil
}

func explainRule(cmd *cobra.Command, name string) error {
	rule, err := findRule(name)
	if err == nil {
		_, err = fmt.Fprint(cmd.OutOrStdout(), rule.Explanation())
	}
	return err
}
