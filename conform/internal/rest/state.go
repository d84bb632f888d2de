package rest

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/conform/engine"
	"github.com/petrel/petrel/conform/internal/instrument"
	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/oracle/bpmndata"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
)

// Keys implements [engine.Capable].
func (*server) Keys() []string {
	return strings.Fields("tasks waits complete choices trigger variables completed active ended endless raised uncaught")
}

// watch adds the listeners that tell what an error would erase from the engine's history.
func (d *deployment) watch(m *instrument.Model, ends map[*petri.Element]*etree.Element) error {
	watched := map[*petri.Element]bool{}
	for _, step := range d.pack.Case.Steps {
		for _, e := range step.Expect.Alternatives() {
			for _, name := range e.Completed {
				named, err := instrument.Named(d.model, name, step)
				if err != nil {
					return err
				}
				for _, element := range named {
					watched[element] = true
				}
			}
		}
	}
	keys := d.pack.Keys()
	for _, n := range d.model.AllNodes() {
		if watched[n.Element] && !d.watchNode(m, n, cmp.Or(ends[n.Element], m.XML[n.Element])) {
			return dataerr.Unsupportedf(`"completed" on an engine for %s`, n.Element)
		}
		if slices.Contains(keys, "raised") || slices.Contains(keys, "uncaught") {
			if err := d.watchErrors(m.XML[n.Element], n); err != nil {
				return err
			}
		}
		for _, f := range n.Out {
			// Camunda leaves such a gateway without taking a flow, and Flowable takes them all.
			taken := m.XML[f.Element] != nil && n.Type != bpmn.EventBasedGateway
			if watched[f.Element] && !taken {
				return dataerr.Unsupportedf(`"completed" on an engine for %s`, f.Element)
			} else if watched[f.Element] {
				d.listen(m.XML[f.Element], "take", d.probe.note(completed, f.ID))
			}
			if taken && slices.Contains(keys, "endless") {
				d.listen(m.XML[f.Element], "take", d.probe.note(moved, ""))
			}
		}
	}
	return nil
}

// watchNode reports whether the completion of n can be seen. An end listener would not
// do in general: it also runs on an interruption, for each instance, and for each token at a join.
func (d *deployment) watchNode(m *instrument.Model, n *bpmn.Node, end *etree.Element) bool {
	if end == nil || n.Type == bpmn.EventBasedGateway || n.Has(bpmn.Cancel) && n.Type.Throws() ||
		slices.ContainsFunc(n.Out, func(f *bpmn.Flow) bool { return m.XML[f.Element] == nil }) {
		return false
	}
	report := d.probe.note(completed, n.ID)
	// Of several flows that are always taken, the engines take the first in the file first.
	always := slices.DeleteFunc(slices.Clone(n.Out), func(f *bpmn.Flow) bool {
		return f == n.Default || m.XML[f.Element].SelectElement("conditionExpression") != nil && n.Type != bpmn.ParallelGateway
	})
	switch {
	case n.Type.Throws():
		if n.Has(bpmn.Error) {
			return false
		}
		d.listen(end, "start", report)
	case n.Type == bpmn.ExclusiveGateway && len(n.Out) > 0:
		for _, f := range n.Out {
			d.listen(m.XML[f.Element], "take", report)
		}
	case len(always) > 0:
		first := slices.MinFunc(always, func(a, b *bpmn.Flow) int { return a.Vertex - b.Vertex })
		d.listen(m.XML[first.Element], "take", report)
	case !bpmndata.IsTask(n) || n.Loop != nil:
		return false
	case end.Tag == "endEvent":
		d.listen(end, "start", report)
	case end.Tag == "scriptTask" && end.SelectAttrValue("scriptFormat", "") == "groovy" && end.SelectElement("script") != nil:
		script := end.SelectElement("script")
		if !strings.Contains(script.Text(), d.probe.errorClass) {
			d.listen(end, "end", report)
		}
	case end.Tag == "task":
		d.listen(end, "end", report)
	default:
		return false
	}
	return true
}

// watchErrors reports those of error events and of the scripts table.
func (d *deployment) watchErrors(e *etree.Element, n *bpmn.Node) error {
	script := d.pack.Suite.Scripts[bpmndata.ScriptKey(d.pack.Suite, n.Script, n.ID, n.Name)]
	switch throws := n.Type.Throws() && n.Has(bpmn.Error); {
	case throws && (e == nil || n.Event(bpmn.Error).Subject != nil && n.Event(bpmn.Error).Subject.Computed != nil):
		return dataerr.Unsupportedf(`"raised" and "uncaught" on an engine for %s`, n.Element)
	case throws:
		d.listen(e, "start", d.probe.note(raised, cmp.Or(n.Event(bpmn.Error).Subject.Key(), string(bpmn.Error))+" at "+n.Label()))
	case script != nil && script.Throw != "" && e != nil && e.Tag == "scriptTask":
		body, throw := e.SelectElement("script"), d.probe.throw(script.Throw)
		body.SetText(strings.TrimSuffix(body.Text(), throw) + d.probe.note(raised, script.Throw+" at "+n.Label()) + "\n" + throw)
	}
	return nil
}

// noFlow has the id of a split that finds no flow.
var noFlow = regexp.MustCompile(`No (?:outgoing|conditional) sequence flow[^']*'([^']+)'`)

// nameErrors tells which errors the engine's messages are about.
func (d *deployment) nameErrors(messages []string) (all, fatal []string, err error) {
	all = d.journal.noted(raised, d.definitions)
	for _, message := range messages {
		if match := noFlow.FindStringSubmatch(message); match != nil {
			for _, n := range d.model.AllNodes() {
				if n.ID == match[1] {
					fatal = append(fatal, bpmndata.NoFlow+" at "+n.Label())
				}
			}
		} else if uncaught.MatchString(message) {
			// An error that was caught may have the same code, but the fatal one comes last.
			candidates := slices.DeleteFunc(slices.Clone(all), func(name string) bool {
				code, _, _ := strings.Cut(name, " at ")
				return !strings.Contains(message, code)
			})
			if len(candidates) == 0 {
				return nil, nil, dataerr.Unsupportedf(`"raised" and "uncaught" for an error whose source the engine does not tell: %.200s`, message)
			}
			fatal = append(fatal, candidates[len(candidates)-1])
		}
	}
	return append(all, fatal...), fatal, nil
}

// addState adds what a step asks for. The messages are those of the engine's errors.
func (d *deployment) addState(ctx context.Context, step *suite.Step, seen *suite.Observation, messages []string) (err error) {
	asked := engine.Asked(step)
	asks := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(asked, key) })
	}
	seen.Completed = d.journal.noted(completed, d.definitions)
	if asks("raised", "uncaught") {
		if seen.Raised, seen.Uncaught, err = d.nameErrors(messages); err != nil {
			return err
		}
	}
	if asks("endless") {
		if busy, err := d.Busy(engine.Quietly(ctx)); busy || err != nil {
			return cmp.Or(err, dataerr.Unsupportedf(`"endless" on an engine that is still at work after fewer than %d flows`, mostMoves))
		}
	}
	if !asks("variables", "active", "ended", "stuck") {
		return nil
	}
	if d.journal.holding() > 0 {
		return dataerr.Unsupportedf(`%q while a script's duration keeps the engine from saving its state; give the duration under "tasks"`, asked)
	}
	var instances []entity
	for _, definition := range d.definitions {
		more, err := d.api.instances(ctx, definition.ID)
		if instances = append(instances, more...); err != nil {
			return err
		}
		if asks("active", "stuck") {
			active, err := d.api.active(ctx, definition.ID, d.isGateway)
			if seen.Active = append(seen.Active, active...); err != nil {
				return err
			}
		}
	}
	if len(instances) == 0 && len(seen.Errors) == 0 && d.hasStarted {
		return dataerr.Unsupportedf("%q on an engine that keeps no history", asked)
	}
	seen.Ended = new(!slices.ContainsFunc(instances, func(e entity) bool { return e.EndTime == "" }))
	instances = slices.DeleteFunc(instances, func(e entity) bool { return e.Caller != "" })
	slices.SortFunc(instances, func(a, b entity) int { return strings.Compare(b.StartTime, a.StartTime) })
	switch {
	case !asks("variables") || len(instances) == 0:
		return nil
	case len(instances) > 1 && instances[0].StartTime == instances[1].StartTime:
		return dataerr.Unsupportedf(`"variables" where the engine does not tell which instance has started last`)
	}
	variables, err := d.api.variables(ctx, instances[0].ID)
	for _, v := range variables {
		wanted := func(e *suite.Expectation) bool {
			return slices.ContainsFunc(e.Variables, func(w suite.Variable) bool { return w.Name == v.Name })
		}
		if !slices.ContainsFunc(step.Expect.Alternatives(), wanted) {
			continue
		}
		value, err := v.value()
		if err != nil {
			return err
		}
		seen.Variables = append(seen.Variables, suite.Variable{Name: v.Name, Value: value})
	}
	return err
}

func (d *deployment) isGateway(id string) bool {
	return slices.ContainsFunc(d.model.AllNodes(), func(n *bpmn.Node) bool { return n.ID == id && n.Type.IsGateway() })
}

// completing returns the request that completes the task which has waited longest, or nil.
func (d *deployment) completing(ctx context.Context, step *suite.Step) (func(context.Context) error, error) {
	meant, err := instrument.Completes(d.model, step)
	if err != nil {
		return nil, err
	}
	for _, definition := range d.definitions {
		tasks, err := d.api.tasks(ctx, definition.ID)
		if err != nil {
			return nil, err
		}
		for _, task := range tasks {
			if w := d.waiters[task.TaskKey]; slices.Contains(meant, w.task) {
				overridden := func(v suite.Variable) bool {
					return slices.ContainsFunc(step.Variables, func(other suite.Variable) bool { return other.Name == v.Name })
				}
				variables := append(slices.DeleteFunc(slices.Clone(w.returns), overridden), step.Variables...)
				return func(ctx context.Context) error { return d.api.complete(ctx, task.ID, variables) }, nil
			}
		}
	}
	return nil, nil
}

// noteOverlaps records the scripts whose tasks are waiting together. The engine must be at rest.
func (d *deployment) noteOverlaps(ctx context.Context) error {
	if !slices.ContainsFunc(slices.Collect(maps.Values(d.waiters)), func(w waiter) bool { return w.script != "" }) {
		return nil
	}
	waiting := d.journal.running()
	for _, definition := range d.definitions {
		tasks, err := d.api.tasks(engine.Quietly(ctx), definition.ID)
		if err != nil {
			return err
		}
		for _, task := range tasks {
			if script := d.waiters[task.TaskKey].script; script != "" {
				for _, other := range waiting {
					d.overlaps[[2]string{script, other}] = true
				}
				waiting = append(waiting, script)
			}
		}
	}
	return nil
}
