// Package ltl reads temporal formulas, in LTL or CTL, for package check to decide.
// It takes LoLA's syntax and the XML of the Model Checking Contest. An error in a
// formula is a [*petri.Error].
//
// Reading checks the syntax only. Names are looked up when a formula is checked
// on a model, so one formula serves for many models.
package ltl

import (
	"bytes"
	"io/fs"
	"slices"
	"strconv"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/internal/input"
	"github.com/petrel/petrel/petri"
)

// Parse reads one formula in LoLA's syntax.
func Parse(text string) (*Formula, error) {
	formulas, err := ParseList(text)
	if err != nil {
		return nil, err
	}
	if len(formulas) > 1 {
		return nil, diag.Errorf(formulas[1].at, "the text holds %d formulas; expected one", len(formulas))
	}
	return formulas[0], nil
}

// ParseList reads a list of formulas in LoLA's syntax.
func ParseList(text string) ([]*Formula, error) {
	return parseList("formula "+strconv.Quote(Abbreviate(oneLine(text))), text)
}

// ReadFile reads a file of formulas: a list in LoLA's syntax, or a property set
// in the XML of the Model Checking Contest.
func ReadFile(path string) ([]*Formula, error) { return ReadFS(nil, path) }

// ReadFS is [ReadFile] for a file in fsys, where nil is the disk.
func ReadFS(fsys fs.FS, path string) ([]*Formula, error) {
	data, err := input.ReadFile(fsys, path)
	if err != nil {
		return nil, err
	}
	return ParseFile(path, data)
}

// ParseFile is [ReadFile] for a file's content.
func ParseFile(path string, data []byte) ([]*Formula, error) {
	text := input.Text(data)
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")) {
		return parseContest(path, data)
	}
	return parseList(path, string(text))
}

// A Formula is a temporal formula, or a request for the upper bound of a term.
// It never changes, and is safe for concurrent use.
type Formula struct {
	name, text string
	at         petri.Position
	tree       *Node // nil for LoLA's syntax, whose reading depends on the net
}

// Name returns the name given to f, or else its text.
func (f *Formula) Name() string {
	if f.name != "" {
		return f.name
	}
	return f.String()
}

// String returns the text of f on one line; for XML, its id.
func (f *Formula) String() string {
	if f.tree != nil {
		return f.name
	}
	return oneLine(f.text)
}

// Tree returns the syntax tree. LoLA allows operators in names, so that a-b is
// one name if isPlace says so and otherwise a difference.
func (f *Formula) Tree(isPlace func(name string) bool) (*Node, error) {
	if f.tree != nil {
		return f.tree, nil
	}
	p := newParser(f.text, f.at, isPlace)
	tree := p.query()
	if p.token.kind != end {
		p.failInFormula()
	}
	return tree, p.err
}

// Activities lists the activities, events and gateways that f names. A process has
// to be translated with these in its Observe option.
func (f *Formula) Activities() []string { return f.names(Started, Done, Running, Faulted, Count) }

// Tests lists the conditions on data in f. A process has to be translated with
// these in its Tests option.
func (f *Formula) Tests() []string { return f.names(Data) }

func (f *Formula) names(kinds ...Kind) []string {
	tree, err := f.Tree(noPlace)
	if err != nil {
		tree, _ = f.Tree(anyPlace) // one of the two readings has been checked
	}
	var names []string
	for work := []*Node{tree}; len(work) > 0; work = work[1:] {
		if n := work[0]; slices.Contains(kinds, n.Kind) {
			names = append(names, n.Name)
		}
		work = append(work, work[0].Operands...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
