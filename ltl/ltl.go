// Package ltl reads temporal formulas, in LTL or CTL, for package check to decide.
//
// Reading checks the syntax only. Names are looked up when a formula is checked
// on a model, so one formula serves for many models.
package ltl

import (
	"fmt"

	"github.com/petrel/petrel/ltl/syntax"
)

// A Formula is a temporal formula, or a request for the upper bound of a term.
// It never changes, and is safe for concurrent use.
type Formula syntax.Formula

// Name returns the name given to f, or else its text.
func (f *Formula) Name() string { return (*syntax.Formula)(f).Name() }

// Activities lists the activities that f names. A process has to be translated
// with these in its Observe option.
func (f *Formula) Activities() []string { return (*syntax.Formula)(f).Activities() }

// Parse reads one formula in LoLA's syntax. An error gives line and column.
func Parse(text string) (*Formula, error) {
	formulas, err := syntax.ParseText(text)
	if err != nil {
		return nil, err
	}
	if len(formulas) > 1 {
		return nil, fmt.Errorf("%q holds %d formulas; expected one", syntax.Abbreviate(text), len(formulas))
	}
	return (*Formula)(formulas[0]), nil
}

// ReadFile reads a file of formulas: a list in LoLA's syntax, or a property set
// in the XML of the Model Checking Contest.
func ReadFile(path string) ([]*Formula, error) {
	read, err := syntax.ReadFile(nil, path)
	var formulas []*Formula
	for _, f := range read {
		formulas = append(formulas, (*Formula)(f))
	}
	return formulas, err
}
