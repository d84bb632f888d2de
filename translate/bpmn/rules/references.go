package rules

import (
	"slices"

	"github.com/petrel/petrel/internal/lint"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
)

func messageFlowEnds(d *bpmn.Definitions, r *lint.Reporter) {
	for _, m := range d.MessageFlows {
		if m.Source != nil && !m.Source.CanSend() {
			r.Report(m.Position, "%s starts at %s, which cannot send a message", m.Element, m.Source.Element)
		}
		if m.Target != nil && !m.Target.CanReceive() {
			r.Report(m.Position, "%s ends at %s, which cannot receive a message", m.Element, m.Target.Element)
		}
		if m.Source != nil && m.Target != nil && m.Source.Scope.Process == m.Target.Scope.Process {
			r.Report(m.Position, "%s has both ends in %s; within a pool, use a sequence flow", m.Element, m.Source.Scope.Process.Element)
		}
	}
}

func hasProcess(d *bpmn.Definitions, r *lint.Reporter) {
	if slices.ContainsFunc(d.Processes, func(p *bpmn.Process) bool { return len(p.Nodes) > 0 }) {
		problems(bpmn.Choreography)(d, r)
		return
	}
	at := petri.Position{File: d.File(), Line: 1}
	if len(d.Processes) > 0 {
		at = d.Processes[0].Position
	}
	r.Report(at, "the file has no process with an activity, event or gateway; choreographies and empty pools are not analysed")
}

func callTarget(n *bpmn.Node, r *lint.Reporter) {
	if n.Call != nil && n.Call.Missing != "" {
		r.Report(n.Position, "%s is not followed: %s", n.Element, n.Call.Missing)
	}
}
