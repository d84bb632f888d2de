// Package report writes the results of commands as text, JSON, SARIF and JUnit XML.
//
// A command yields a [Result] for each input. A result writes its own text and
// JSON, and breaks itself down into [Item] values, from which the exit status,
// SARIF, JUnit XML and baselines all follow.
package report

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/petri"
)

// A Result is what a command has to say about one input. Its JSON encoding is
// an entry of the "results" array.
type Result interface {
	WriteText(*Terminal)
	Items() []Item
}

// Status is how an item bears on the exit status. Later values are graver.
type Status uint8

// The statuses.
const (
	Passed Status = iota
	// Warned is a finding that does not fail the command.
	Warned
	// Accepted is a failure that the baseline lists.
	Accepted
	Undecided
	Failed
	Unreadable
)

// ExitCode returns the exit status of a command whose gravest item has status s.
func (s Status) ExitCode() int {
	return map[Status]int{Failed: 1, Unreadable: 2, Undecided: 3}[s]
}

// An Item is one verdict or finding.
type Item struct {
	Status Status
	// Position is where to look. Its file is always set.
	Position petri.Position
	// Rule is the kind of item, such as a property or a lint rule.
	Rule string
	// Group and Case name the JUnit test suite and test case, and default to
	// the file and the rule. Items that share both form one test case.
	Group, Case string
	// Subject tells the item from others of its file and rule in a baseline.
	// It must survive edits elsewhere in the file, so it holds no line number.
	Subject string
	Message string
	Trace   []Step
}

// Gravest returns the gravest status among items.
func Gravest(items []Item) Status {
	gravest := Passed
	for _, item := range items {
		gravest = max(gravest, item.Status)
	}
	return gravest
}

// A Failure is the result for an input that could not be used.
type Failure struct {
	File  string `json:"file"`
	Error string `json:"error"`

	cause diag.Error
}

// NewFailure returns the result for a file that could not be used because of err.
func NewFailure(file string, err error) *Failure {
	cause := diag.Error{Position: petri.Position{File: file}, Message: err.Error()}
	if positioned, ok := errors.AsType[*diag.Error](err); ok && positioned.Error() == err.Error() {
		cause = *positioned
	}
	return &Failure{file, cause.Error(), cause}
}

// WriteText implements [Result].
func (f *Failure) WriteText(t *Terminal) {
	t.Line(0, "%s: %s %s", f.cause.Position, Paint(Unreadable, "error:"), f.cause.Message)
	t.Excerpt(1, f.cause.Position)
}

// Items implements [Result].
func (f *Failure) Items() []Item {
	return []Item{{Status: Unreadable, Position: f.cause.Position, Group: f.File, Rule: "unreadable", Message: f.cause.Message}}
}

// WriteJSON writes results as one JSON document.
func WriteJSON(w io.Writer, results []Result) error {
	return writeIndented(w, struct {
		Results []Result `json:"results"`
	}{nonNil(results)})
}

func writeIndented[T any](w io.Writer, document T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

// nonNil makes a list encode as [] rather than null.
func nonNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
