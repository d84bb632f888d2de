// Package rules is the static analysis of BPEL: the 94 rules of WS-BPEL 2.0,
// and checks of a process's structure, names and imports.
//
// A rule keeps quiet where another explains the same mistake, and where it
// would need a definition that was not read.
package rules

import (
	"slices"
	"strings"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/internal/lint"
	"github.com/petrel/petrel/translate/bpel"
)

// Check applies the rules of p's dialect. Findings may lie in imported files.
func Check(p *bpel.Process) []diag.Finding {
	return tableFor(p.Dialect, all()).Run(newSubject(p))
}

// Infos describes all rules, the standard's first.
func Infos() []lint.Info { return tableFor(bpel.BPEL20, all()).Infos() }

// A rule is a row of the table.
type rule struct {
	id    string
	check check
	flags flags
	tags  []string
	// meaning and checked are as in [lint.Info].
	meaning, checked string
	// example has the mistake and its correction as {wrong|right}.
	example string
}

type flags int

const (
	// warning marks a rule whose findings leave a process deployable.
	warning flags = 1 << iota
	// fatal marks a rule whose violation leaves no meaningful net.
	fatal
	// since20 marks a rule that BPEL 1.1 does not have, in words or in spirit.
	since20
)

func (r rule) info() lint.Info {
	info := lint.Info{ID: r.id, Severity: diag.SeverityError, Meaning: r.meaning, Checked: r.checked, Tags: r.tags, Example: r.example}
	if r.flags&warning != 0 {
		info.Severity = diag.SeverityWarning
	}
	if r.flags&since20 != 0 {
		info.Checked = strings.TrimSpace(info.Checked + " Not for BPEL 1.1.")
	}
	return info
}

func all() []rule {
	return slices.Concat(definitionRules(), dataRules(), messageRules(), controlRules(), ownRules())
}

func tableFor(dialect bpel.Dialect, rules []rule) lint.Table[*subject] {
	var table lint.Table[*subject]
	for _, r := range rules {
		if dialect != bpel.BPEL11 || r.flags&since20 == 0 {
			table = append(table, lint.Rule[*subject]{Info: r.info(), Check: r.check})
		}
	}
	return table
}

func tags(names ...string) []string { return names }

// The tags of Harrer, Preißinger and Wirtz (SOCA 2014): how a rule checks, and what it restricts.
const (
	requirement = "node requirements"
	choice      = "choice"
	uniqueness  = "uniqueness"
	redundancy  = "consistent redundancy"
	location    = "location"
	instruction = "execution instructions"
	resolution  = "definition resolution"
	cycles      = "control cycle detection"

	onWSDL        = "WSDL definitions"
	onXSD         = "XSD definitions"
	onMessages    = "message activities"
	onParts       = "message assignment activities"
	onScopes      = "process and scope"
	onHandlers    = "FCT handler activities"
	onFlows       = "flow activities"
	onPartners    = "partner link activities"
	onVariables   = "variable activities"
	onAssignments = "assignment activities"
	onCorrelation = "correlation activities"
	onEvents      = "event handler activities"
	onLoops       = "loop activities"
	onStart       = "start activities"
)
