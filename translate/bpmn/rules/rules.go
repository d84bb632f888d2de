// Package rules reports what keeps a BPMN model from running as drawn. It
// judges execution and not style: a model that passes may still deadlock, which
// is for the checker to find.
package rules

import (
	"slices"
	"strings"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/internal/lint"
	"github.com/petrel/petrel/translate/bpmn"
)

type rule = lint.Rule[*bpmn.Definitions]

// fatal lists the rules without which there is no telling what the model means.
func fatal() lint.Table[*bpmn.Definitions] {
	return lint.Table[*bpmn.Definitions]{danglingFlow(), crossingFlow(), ambiguousID(), unattachedEvent(), badNumber(), unknownName(), unmatchedLink(), noProcess()}
}

func table() lint.Table[*bpmn.Definitions] {
	return slices.Concat(fatal(), referenceRules(), eventRules(), gatewayRules(), activityRules())
}

// Check applies every rule to the file, but not to the files that it calls.
func Check(d *bpmn.Definitions) []diag.Finding { return table().Run(d) }

// Infos describes the rules.
func Infos() []lint.Info {
	infos, all := table().Infos(), examples()
	for i := range infos {
		e := all[infos[i].ID]
		infos[i].Example, infos[i].Mended = e.text, strings.Replace(e.text, e.mistake, e.correction, 1)
	}
	return infos
}

// Fatal returns the first finding that leaves no meaningful net, in the file or
// in one that it calls.
func Fatal(d *bpmn.Definitions) error { return firstError(fatal(), d) }

// Undeployable is [Fatal] with what stops an engine but not a check: quantities
// below 1, and expressions that no language could accept.
func Undeployable(d *bpmn.Definitions) error {
	return firstError(append(fatal(), badQuantity(), malformedExpression()), d)
}

func firstError(t lint.Table[*bpmn.Definitions], d *bpmn.Definitions) error {
	for _, file := range append([]*bpmn.Definitions{d}, d.Called...) {
		for _, f := range t.Run(file) {
			if f.Severity == diag.SeverityError {
				return diag.Errorf(f.Position, "%s (%s)", f.Message, f.Rule)
			}
		}
	}
	return nil
}

func broken(id, meaning string, tags ...string) lint.Info {
	return lint.Info{ID: id, Severity: diag.SeverityError, Meaning: meaning, Tags: tags}
}

func suspect(id, meaning string, tags ...string) lint.Info {
	return lint.Info{ID: id, Severity: diag.SeverityWarning, Meaning: meaning, Tags: tags}
}

// problems returns a check that reports what the reader has found.
func problems(kinds ...bpmn.ProblemKind) func(*bpmn.Definitions, *lint.Reporter) {
	return func(d *bpmn.Definitions, r *lint.Reporter) {
		for _, p := range d.Problems {
			switch {
			case !slices.Contains(kinds, p.Kind):
			case p.Kind == bpmn.BareCode || p.Kind == bpmn.Stray || p.Kind == bpmn.Choreography:
				r.Warn(p.Position, "%s", p.Message)
			default:
				r.Report(p.Position, "%s", p.Message)
			}
		}
	}
}

// isExtended reports whether n has an extension that may supply what it seems to lack.
func isExtended(n *bpmn.Node) bool {
	return slices.ContainsFunc(n.Extensions, func(x bpmn.Extension) bool { return x.Kind == bpmn.Unknown })
}

// eachNode returns a check that visits the nodes at every depth.
func eachNode(check func(*bpmn.Node, *lint.Reporter)) func(*bpmn.Definitions, *lint.Reporter) {
	return func(d *bpmn.Definitions, r *lint.Reporter) {
		for n := range d.Nodes() {
			check(n, r)
		}
	}
}

// eachScope returns a check that visits the processes and sub-processes.
func eachScope(check func(*bpmn.Scope, *lint.Reporter)) func(*bpmn.Definitions, *lint.Reporter) {
	return func(d *bpmn.Definitions, r *lint.Reporter) {
		for _, p := range d.Processes {
			check(&p.Scope, r)
		}
		for n := range d.Nodes() {
			if n.Content != nil {
				check(n.Content, r)
			}
		}
	}
}
