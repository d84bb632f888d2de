package bpmndata

import (
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn/compile"
)

// Fire applies the inscription first, so that a timer which t starts sees the variables that t sets.
func (d *data) Fire(w *explore.World, i *explore.Instance, t petri.Transition) error {
	if err := w.CheckLimits(i); err != nil {
		return err
	}
	ins, effect := d.inscription(t), d.Model().Net.Effect(t)
	instance := ins.Instance
	for _, arc := range effect {
		if slot := d.slots[arc.Place]; slot != nil {
			instance, d.memories[slot.Index] = slot, nil
		}
	}
	if err := d.apply(w, ins, instance); err != nil {
		return err
	}
	switch ins.Fails {
	case compile.Uncaught:
		if err := d.reportUncaught(w, ins); err != nil {
			return err
		}
	case compile.NoFlow:
		d.fail(suite.RuntimeError)
	}
	return d.follow(w, ins.Watch, effect)
}

// reportUncaught records an error that nothing catches. The standard leaves
// unspecified what an engine then does (table 10.88), so it need not tell.
func (d *data) reportUncaught(w *explore.World, ins *compile.Inscription) error {
	if w.Assume(UncaughtErrorsFail) {
		d.fail(suite.UncaughtError)
		return nil
	}
	if ins.Op == compile.Perform {
		return unsupported(ins.Node.Position, "what follows the error of %s, which nothing catches and which is not assumed to end the instance", ins.Node.Element)
	}
	reports := []suite.ErrorKind{suite.UncaughtError, suite.RuntimeError}
	if i := w.Choose(len(reports) + 1); i < len(reports) {
		d.fail(reports[i])
	}
	return nil
}

func (d *data) apply(w *explore.World, ins *compile.Inscription, instance *compile.Instance) error {
	switch ins.Op {
	case compile.Start, compile.Receive:
		return d.deliver(w, instance, d.take(ins))
	case compile.Broadcast:
		d.signalled = d.take(ins)
	case compile.Signal:
		d.signalled = nil
	case compile.Hear:
		return d.deliver(w, instance, d.signalled)
	case compile.Perform:
		return d.perform(w, ins)
	case compile.Begin, compile.Iterate, compile.Repeat, compile.Finish:
		return d.at(w, ins.Site, ins.Node).count(ins)
	}
	return nil
}

// deliver copies the variables of a step into an instance.
func (d *data) deliver(w *explore.World, instance *compile.Instance, l *letter) error {
	if l == nil || len(l.Variables) == 0 {
		return nil
	}
	if instance == nil {
		return unsupported(l.Position, "variables for one of several triggers that start a process together")
	}
	for _, v := range l.Variables {
		d.memories[instance.Index] = d.memories[instance.Index].with(v.Name, valueOf(v.Value))
	}
	return d.rearm(w, instance)
}

// perform runs the script of a task, at the moment the task ends.
func (d *data) perform(w *explore.World, ins *compile.Inscription) error {
	script, task := d.scriptOf(ins.Node), ins.Node
	switch {
	case script == nil && task.Script != "":
		return unsupported(task.Position, "the script %.60q of %s, which has no entry in the suite's scripts table", task.Script, task.Element)
	case script == nil && !w.Assume(TasksComplete):
		return unsupported(task.Position, "%s, which has no entry in the suite's scripts table and is not assumed to complete", task.Element)
	case script == nil:
		return nil
	}
	at := d.at(w, ins.Site, task)
	for _, a := range script.Set {
		value, err := at.value(expressionOf(a))
		if err != nil {
			return err
		}
		if err := at.shares(); err != nil {
			return err
		}
		if binder(ins.Site, a.Name) != nil {
			return unsupported(a.Position, "an assignment to %s, which is the element of a collection at %s", a.Name, task.Element)
		}
		w.Notef("%s = %s", a.Name, value)
		d.memories[ins.Instance.Index] = d.memories[ins.Instance.Index].with(a.Name, value)
	}
	for _, a := range script.Mark {
		value, err := at.value(expressionOf(a))
		if err != nil {
			return err
		}
		w.Notef("marks %s as %s", a.Name, value)
		d.mark(a.Name, value.String())
	}
	if script.Log != "" {
		w.Notef("logs %s", script.Log)
		d.log(script.Log)
	}
	if len(script.Set) > 0 {
		return d.rearm(w, ins.Instance)
	}
	return nil
}
