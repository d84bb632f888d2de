// Package lint is the frame of static analysis that all languages share: a
// table of rules, and a run of it over one subject.
package lint

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/petri"
)

// Info describes a rule to users.
type Info struct {
	// ID is what findings carry and what users disable.
	ID string
	// Severity is that of the rule's findings, unless one is lowered with [Reporter.Warn].
	Severity diag.Severity
	// Meaning says in one sentence what a valid process does.
	Meaning string
	// Checked says what is checked, where that is not all of Meaning.
	Checked string
	Tags    []string
	// Example is a fragment of source that breaks the rule.
	Example string
	// Mended is Example with the mistake put right, or empty.
	Mended string
}

// A Rule is one check of a subject of type S, such as a resolved process.
type Rule[S any] struct {
	Info
	Check func(S, *Reporter)
}

// A Table lists the rules of a language.
type Table[S any] []Rule[S]

var alternatives = regexp.MustCompile(`\{([^{|}]*)\|([^}]*)\}`)

// Infos returns the descriptions of the rules. Where a rule's example has a
// mistake and its correction as {wrong|right}, it makes both texts of it.
func (t Table[S]) Infos() []Info {
	infos := make([]Info, len(t))
	for i, rule := range t {
		infos[i] = rule.Info
		infos[i].Example, infos[i].Mended = alternatives.ReplaceAllString(rule.Example, "$1"), alternatives.ReplaceAllString(rule.Example, "$2")
	}
	return infos
}

// Run applies every rule. The findings are ordered by position and then by
// rule, and none is repeated.
func (t Table[S]) Run(subject S) []diag.Finding {
	var r Reporter
	for i := range t {
		r.rule = &t[i].Info
		t[i].Check(subject, &r)
	}
	Sort(r.findings)
	return slices.Compact(r.findings)
}

// Sort orders findings by position and then by rule.
func Sort(findings []diag.Finding) {
	slices.SortFunc(findings, func(a, b diag.Finding) int {
		return cmp.Or(
			cmp.Compare(a.Position.File, b.Position.File),
			cmp.Compare(a.Position.Line, b.Position.Line),
			cmp.Compare(a.Position.Column, b.Position.Column),
			cmp.Compare(a.Rule, b.Rule),
			cmp.Compare(a.Message, b.Message),
		)
	})
}

// A Reporter collects the findings of the rule that is running.
type Reporter struct {
	rule     *Info
	findings []diag.Finding
}

// Report adds a finding of the rule's severity. The message should name the
// things involved and say how to mend it.
func (r *Reporter) Report(at petri.Position, format string, args ...any) {
	r.add(at, r.rule.Severity, fmt.Sprintf(format, args...))
}

// Warn adds a finding that is only a warning, whatever the rule's severity.
func (r *Reporter) Warn(at petri.Position, format string, args ...any) {
	r.add(at, diag.SeverityWarning, fmt.Sprintf(format, args...))
}

func (r *Reporter) add(at petri.Position, severity diag.Severity, message string) {
	r.findings = append(r.findings, diag.Finding{Position: at, Rule: r.rule.ID, Severity: severity, Message: message})
}
