package rules

import (
	"slices"

	"github.com/petrel/petrel/internal/lint"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
)

func danglingFlow() rule {
	return rule{
		Info:  broken("dangling-flow", "A sequence flow connects two flow nodes.", "flows"),
		Check: problems(bpmn.DanglingFlow),
	}
}

func crossingFlow() rule {
	return rule{
		Info:  broken("crossing-flow", "A sequence flow stays within one process or sub-process.", "flows"),
		Check: problems(bpmn.CrossingFlow),
	}
}

func ambiguousID() rule {
	return rule{
		Info:  broken("ambiguous-id", "No two flow nodes of one scope share an id.", "references"),
		Check: problems(bpmn.AmbiguousID),
	}
}

func unattachedEvent() rule {
	return rule{
		Info:  broken("unattached-event", "A boundary event is attached to an activity.", "events"),
		Check: problems(bpmn.Unattached),
	}
}

func unknownName() rule {
	r := rule{
		Info:  broken("unknown-name", "Attributes and elements are those of BPMN, in their places.", "references"),
		Check: problems(bpmn.Misspelt, bpmn.Stray),
	}
	r.Checked = "A name that resembles none of BPMN's is a warning."
	return r
}

func noProcess() rule {
	return rule{
		Info: broken("no-process", "The file has a process with something in it.", "references"),
		Check: func(d *bpmn.Definitions, r *lint.Reporter) {
			if slices.ContainsFunc(d.Processes, func(p *bpmn.Process) bool { return len(p.Nodes) > 0 }) {
				problems(bpmn.Choreography)(d, r)
				return
			}
			at := petri.Position{File: d.File(), Line: 1}
			if len(d.Processes) > 0 {
				at = d.Processes[0].Position
			}
			r.Report(at, "the file has no process with an activity, event or gateway; choreographies and empty pools are not analysed")
		},
	}
}

func referenceRules() []rule {
	return []rule{{
		Info:  broken("duplicate-id", "Every id is unique in its file.", "references"),
		Check: problems(bpmn.DuplicateID),
	}, {
		Info:  broken("unresolved-reference", "A reference names an element of the right kind.", "references"),
		Check: problems(bpmn.Unresolved, bpmn.BareCode),
	}, {
		Info:  broken("misplaced-element", "A sequence flow or boundary event is written in the scope that it belongs to, and a flow has ends.", "flows"),
		Check: problems(bpmn.Misplaced, bpmn.EmptyFlow),
	}, {
		Info:  suspect("stale-flow-list", "The incoming and outgoing children of a node name its sequence flows.", "flows"),
		Check: problems(bpmn.StaleReference),
	}, {
		Info: suspect("missing-call-target", "A called process is in the file, beside it or on an import path.", "references"),
		Check: eachNode(func(n *bpmn.Node, r *lint.Reporter) {
			if n.Call != nil && n.Call.Missing != "" {
				r.Report(n.Position, "%s is not followed: %s", n.Element, n.Call.Missing)
			}
		}),
	}, {
		Info:  broken("message-flow-ends", "A message flow leads from something that can send to something that can receive, in another pool.", "flows"),
		Check: messageFlowEnds,
	}}
}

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
