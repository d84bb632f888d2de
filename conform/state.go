package conform

import (
	"slices"

	"github.com/petrel/petrel/conform/engine"
	"github.com/petrel/petrel/conform/internal/instrument"
	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/oracle/bpmndata"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/translate/bpmn"
)

// narrow turns the state that an adapter reports by ids into what a step asks for, under the step's names.
func narrow(d *bpmn.Definitions, step *suite.Step, raw suite.Observation) (seen suite.Observation, err error) {
	seen = raw
	seen.Variables, seen.Completed, seen.Active, seen.Stuck = nil, nil, nil, false
	var completed, active []string
	for _, e := range step.Expect.Alternatives() {
		completed, active = append(completed, e.Completed...), append(active, e.Active...)
		for _, v := range e.Variables {
			if !slices.ContainsFunc(seen.Variables, func(other suite.Variable) bool { return other.Name == v.Name }) {
				seen.Variables = append(seen.Variables, suite.Variable{Name: v.Name, Value: raw.Variables.Get(v.Name)})
			}
		}
	}
	if seen.Completed, err = rename(d, step, raw.Completed, completed); err != nil {
		return seen, err
	}
	if raw.Endless { // whose rounds would fill the results
		seen.Completed = seen.Completed[:min(len(seen.Completed), max(2*len(completed), keptRounds))]
		return seen.Canonical(), nil
	}
	waiting, asked := waitingNodes(d, raw.Active), engine.Asked(step)
	var ids []string
	for _, n := range waiting {
		ids = append(ids, n.ID)
	}
	if seen.Active, err = rename(d, step, ids, active); err != nil {
		return seen, err
	}
	for _, name := range active {
		named, _ := instrument.Named(d, name, step) // rename has succeeded
		for _, e := range named {
			if !slices.ContainsFunc(d.AllNodes(), func(n *bpmn.Node) bool { return n.Element == e && (n.Type != bpmn.StartEvent || n.Scope.Owner == nil) }) {
				return seen, dataerr.Unsupportedf(`"active" on an engine for %s`, e)
			}
		}
	}
	if slices.Contains(asked, "stuck") && !*raw.Ended {
		seen.Stuck, err = isStuck(waiting)
	}
	if !slices.Contains(asked, "ended") {
		seen.Ended = nil
	}
	return seen.Canonical(), err
}

// keptRounds is how many completions of an endless run are kept at least.
const keptRounds = 10

// rename replaces each id by those of the names that mean it.
func rename(d *bpmn.Definitions, step *suite.Step, ids, names []string) (renamed []string, err error) {
	meaning := map[string][]string{}
	for _, name := range names {
		named, err := instrument.Named(d, name, step)
		if err != nil {
			return nil, err
		}
		for _, e := range named {
			if !slices.Contains(meaning[e.ID], name) {
				meaning[e.ID] = append(meaning[e.ID], name)
			}
		}
	}
	for _, id := range ids {
		renamed = append(renamed, meaning[id]...)
	}
	return renamed, nil
}

// waitingNodes follows the oracle where engines differ: a boundary event waits
// with its activity, and an event-based gateway together with its events.
func waitingNodes(d *bpmn.Definitions, ids []string) (waiting []*bpmn.Node) {
	count := map[string]int{}
	for _, id := range ids {
		count[id]++
	}
	for _, n := range d.AllNodes() {
		if n.Type != bpmn.EventBasedGateway || len(n.Out) == 0 {
			continue
		}
		tokens := count[n.Out[0].Target.ID]
		for _, f := range n.Out {
			tokens = min(tokens, count[f.Target.ID])
		}
		count[n.ID] = max(count[n.ID], tokens)
		for _, f := range n.Out {
			count[f.Target.ID] = max(count[f.Target.ID], count[n.ID])
		}
	}
	for _, n := range d.AllNodes() {
		tokens := count[n.ID]
		if n.Host != nil {
			tokens = count[n.Host.ID]
			if n.Has(bpmn.Compensate) || n.Host.Loop != nil {
				tokens = min(tokens, 1)
			}
		}
		waiting = append(waiting, slices.Repeat([]*bpmn.Node{n}, tokens)...)
	}
	return waiting
}

// isStuck tells whether an instance that has not ended awaits nothing that could come.
func isStuck(waiting []*bpmn.Node) (bool, error) {
	var doubtful *bpmn.Node
	for _, n := range waiting {
		handlers := slices.ContainsFunc(n.Scope.Nodes, func(other *bpmn.Node) bool { return other.Type == bpmn.EventSubProcess })
		switch {
		case bpmndata.IsTask(n) && n.Type != bpmn.ReceiveTask, n.Type == bpmn.CatchEvent && n.Has(bpmn.Timer):
			return false, nil
		case n.Host != nil && !n.Interrupting: // which would leave its activity where it is
		case handlers, n.Type == bpmn.ReceiveTask, n.Type.Catches() && !n.Has(bpmn.Error) && !n.Has(bpmn.Escalation) && !n.Has(bpmn.Compensate):
			doubtful = n
		}
	}
	if doubtful != nil {
		return false, dataerr.Unsupportedf(`"stuck" on an engine, which cannot tell whether an event may still come at %s`, doubtful.Element)
	}
	return true, nil
}

// sameState reports whether two histories agree in all that an expectation asks about the state.
func sameState(expect *suite.Expectation, allowed, seen suite.Observation) bool {
	allowed, seen = allowed.Canonical(), seen.Canonical()
	// What is left of an instance after an error is up to the engine, which may roll it back.
	failed := len(seen.Errors) > 0
	allowed.Errors, seen.Errors = nil, nil
	same := func(e suite.Expectation) bool { return e.Met(allowed) == e.Met(seen) }
	for _, e := range expect.Alternatives() {
		if suite.Matched(e.Completed, allowed.Completed) != suite.Matched(e.Completed, seen.Completed) ||
			!same(suite.Expectation{NotCompleted: e.NotCompleted}) || !same(suite.Expectation{Raised: e.Raised}) || !same(suite.Expectation{Uncaught: e.Uncaught}) || !same(suite.Expectation{Lost: e.Lost}) {
			return false
		}
		var values []suite.Variable
		for _, v := range e.Variables {
			values = append(values, suite.Variable{Name: v.Name, Value: allowed.Variables.Get(v.Name)})
		}
		if !failed && !(same(suite.Expectation{Variables: values}) && same(suite.Expectation{Active: e.Active}) &&
			same(suite.Expectation{NotActive: e.NotActive}) && same(suite.Expectation{Ended: e.Ended}) && same(suite.Expectation{Stuck: e.Stuck})) {
			return false
		}
	}
	return true
}
