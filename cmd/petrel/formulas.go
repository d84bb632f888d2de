package main

import (
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/petrel/petrel/ltl"
)

// formulaFlags collects -f and --formulas in the order given.
type formulaFlags struct {
	sources []func() ([]*ltl.Formula, error)
	fair    bool
	fsys    fs.FS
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
	cmd.Flags().Var(&parsedValue{"", "FILE", collect(func(path string) ([]*ltl.Formula, error) { return ltl.ReadFS(ff.fsys, path) })}, "formulas", verb+" the formulas in this file (repeatable)")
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

// read returns the formulas in the order given.
func (ff *formulaFlags) read() (formulas []*ltl.Formula, err error) {
	if ff.fair && len(ff.sources) == 0 {
		return nil, usagef("--fair applies to formulas: give one with -f or --formulas")
	}
	for _, source := range ff.sources {
		read, err := source()
		if err != nil {
			return nil, err
		}
		formulas = append(formulas, read...)
	}
	return formulas, nil
}
