package rest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/conform/internal/instrument"
	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/expr"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
)

// A waiter is the user task that stands for a run which waits.
type waiter struct {
	task    *petri.Element
	returns []suite.Variable
	// script is the task's key in the scripts table, or empty.
	script string
}

// finish makes the model do what the case says about tasks and choices, and report what the case expects.
func (d *deployment) finish(m *instrument.Model) error {
	for e, variables := range m.Returns {
		event := "take"
		if m.XML[e].Tag == "process" {
			event = "start"
		}
		d.listen(m.XML[e], event, assigning(variables))
	}
	for _, n := range m.Turns {
		if m.XML[n.Element] == nil {
			return dataerr.Unsupportedf(`"choices" on an engine for %s, which has no id`, n.Element)
		}
		d.countTurns(m.XML[n.Element])
	}
	// ends has the element whose end is that of a task.
	ends := map[*petri.Element]*etree.Element{}
	for _, task := range m.Tasks {
		ends[task.Element] = d.script(m.XML[task.Element], task)
		compensated := slices.ContainsFunc(task.Boundaries, func(b *bpmn.Node) bool { return b.Has(bpmn.Compensate) })
		// The engines compensate a sub-process in other ways than a task.
		if m.XML[task.Element].Tag == "subProcess" && (compensated || task.ForCompensation) {
			return dataerr.Unsupportedf(`"tasks" that wait, take time or vary, for %s, which takes part in compensation`, task.Element)
		}
	}
	if err := d.watch(m, ends); err != nil {
		return err
	}
	for _, n := range d.model.AllNodes() {
		escalates := slices.ContainsFunc(n.Boundaries, func(b *bpmn.Node) bool { return b.Has(bpmn.Escalation) })
		if e := m.XML[n.Element]; escalates && n.Kind == "user task" && e != nil && e.Tag != "subProcess" {
			enclose(e, "petrel_"+n.ID)
		}
	}
	return nil
}

// enclose makes a sub-process around the work of a task. Camunda allows an escalation
// boundary event on that and on a user task, but not on what a user task has become.
func enclose(e *etree.Element, id string) {
	script := e.SelectElement("script")
	instrument.Add(e, "startEvent", "id", id+"_start")
	work := instrument.Add(e, e.Tag, "id", id)
	instrument.Add(e, "sequenceFlow", "id", id+"_flow", "sourceRef", id+"_start", "targetRef", id)
	if e.Tag = "subProcess"; script != nil {
		work.CreateAttr("scriptFormat", e.RemoveAttr("scriptFormat").Value)
		work.AddChild(script)
	}
}

// script makes a script task of a task with one run that takes no time. Any other
// becomes a sub-process with a branch for each run, where it waits at a user task
// or a timer: a script would hold the transaction, and no event could interrupt it.
func (d *deployment) script(e *etree.Element, task *instrument.Task) (end *etree.Element) {
	groovy := func(e *etree.Element, run instrument.Run) {
		lines := []string{"null"}
		if !run.Waits { // else they go with the complete step, which may override them
			lines = append(lines, assigning(run.Returns))
		}
		if run.Throw == "" {
			lines = append(lines, task.Script())
		}
		for _, a := range run.Set {
			lines = append(lines, assignment(a.Name, a.Expression))
		}
		if run.Throw != "" {
			lines = append(lines, d.probe.note(raised, run.Throw+" at "+task.Label()), d.probe.throw(run.Throw))
		}
		e.Tag = "scriptTask"
		e.CreateAttr("scriptFormat", "groovy")
		instrument.Add(e, "script").SetText(strings.Join(lines, "\n"))
	}
	if run := task.Runs[0]; len(task.Runs) == 1 && !run.Waits && run.Duration == 0 {
		groovy(e, run)
		return e
	}
	e.Tag = "subProcess"
	e.Attr = slices.DeleteFunc(e.Attr, func(a etree.Attr) bool { return a.Key == "type" || a.Key == "topic" })
	// Called files may have the same ids, and each complete step must find its own.
	prefix := fmt.Sprintf("petrel%d_%s_", len(d.waiters), task.ID)
	node := func(tag string) *etree.Element {
		return instrument.Add(e, tag, "id", prefix+strconv.Itoa(len(e.Child)))
	}
	link := func(from, to *etree.Element) *etree.Element {
		flow := node("sequenceFlow")
		flow.CreateAttr("sourceRef", from.SelectAttrValue("id", ""))
		flow.CreateAttr("targetRef", to.SelectAttrValue("id", ""))
		return flow
	}
	start, split, end := node("startEvent"), node("exclusiveGateway"), node("endEvent")
	link(start, split)
	if len(task.Runs) > 1 {
		d.countTurns(split)
	}
	for turn, run := range task.Runs {
		work := node("task")
		groovy(work, run)
		link(work, end)
		first := work
		if run.Waits {
			first = node("userTask")
			d.waiters[first.SelectAttrValue("id", "")] = waiter{task.Element, run.Returns, task.Key}
		} else if run.Duration > 0 {
			first = node("intermediateCatchEvent")
			instrument.Add(instrument.Add(first, "timerEventDefinition"), "timeDuration").SetText(fmt.Sprintf("PT%.3fS", run.Duration.Seconds()))
		}
		if first != work {
			link(first, work)
		}
		if flow := link(split, first); turn < len(task.Runs)-1 {
			instrument.Condition(flow, fmt.Sprintf("${%s == %d}", instrument.Turn, turn))
		} else if turn > 0 {
			split.CreateAttr("default", flow.SelectAttrValue("id", ""))
		}
	}
	return end
}

// countTurns has Petrel do the counting, as the visits of all instances count together.
func (d *deployment) countTurns(gateway *etree.Element) {
	d.gateways++
	d.listen(gateway, "start", fmt.Sprintf("execution.setVariableLocal('%s', %s as long)", instrument.Turn, d.probe.note(turned, strconv.Itoa(d.gateways))))
}

// listen adds an execution listener in Groovy.
func (d *deployment) listen(e *etree.Element, event, script string) {
	extensions := e.SelectElement("extensionElements")
	if extensions == nil {
		extensions = etree.NewElement("extensionElements")
		extensions.Space = e.Space
		at := 0
		for _, documentation := range e.SelectElements("documentation") {
			at = documentation.Index() + 1
		}
		e.InsertChildAt(at, extensions)
	}
	listener := extensions.CreateElement("petrel:executionListener")
	listener.CreateAttr("event", event)
	body := listener.CreateElement("petrel:script")
	body.SetText(script)
	d.api.listener(listener, body)
}

func assignment(name, value string) string {
	return fmt.Sprintf("execution.setVariable(%s, %s)", expr.ToGroovy.Quote(name), value)
}

func assigning(variables []suite.Variable) string {
	var lines []string
	for _, v := range variables {
		lines = append(lines, assignment(v.Name, literal(v.Value)))
	}
	return strings.Join(lines, "\n")
}

// literal returns a value in Groovy, with the type that it has in a request.
func literal(v suite.Value) string {
	var parts []string
	for _, item := range v.Items {
		parts = append(parts, literal(item))
	}
	for _, field := range v.Fields {
		parts = append(parts, expr.ToGroovy.Quote(field.Name)+": "+literal(field.Value))
	}
	switch {
	case v.Kind == suite.String:
		return expr.ToGroovy.Quote(v.Text)
	case v.Kind == suite.Object && len(parts) == 0:
		return "[:]"
	case v.Kind == suite.Object, v.Kind == suite.List:
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return string(instrument.JSON(v)) + map[string]string{"long": "L", "double": "d"}[typed(v).Type]
}
