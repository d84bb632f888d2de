package bpmndata

import (
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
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
	for _, v := range d.visits[t] {
		if err := d.visit(v); err != nil {
			return err
		}
	}
	switch ins.Fails {
	case compile.Uncaught:
		if err := d.reportUncaught(w, ins); err != nil {
			return err
		}
	case compile.NoFlow:
		d.fail(suite.RuntimeError)
	}
	if ins.Op != compile.Occur && ins.Op != compile.Perform {
		return d.follow(w, nil, effect)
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
		return d.deliver(w, ins, instance, d.take(ins))
	case compile.Broadcast:
		d.signalled = d.take(ins)
		d.signal = d.signalled.Name
	case compile.Signal:
		var err error
		if d.signalled = nil; d.awaitsAny[suite.Signal] {
			d.signal, err = d.at(w, ins.Site, ins.Node).name(ins.Event.Subject)
		}
		return err
	case compile.Hear:
		return d.deliver(w, ins, instance, d.signalled)
	case compile.Perform:
		return d.perform(w, ins)
	case compile.Begin, compile.Iterate, compile.Repeat, compile.Finish:
		return d.at(w, ins.Site, ins.Node).count(ins)
	}
	return nil
}

// deliver copies the variables of a step into an instance.
func (d *data) deliver(w *explore.World, ins *compile.Inscription, instance *compile.Instance, l *input) error {
	if x := extension(ins.Node, bpmn.CorrelationKey); x != nil && instance == ins.Instance && (d.manyInstances || ins.Iteration != nil) {
		return unsupported(x.Position, "the %s of %s, where several instances may await the message", x.Name, ins.Node.Element)
	}
	if l == nil || len(l.Variables) == 0 {
		return nil
	}
	if instance == nil {
		return unsupported(l.Position, "variables for one of several triggers that start a process together")
	}
	for _, v := range l.Variables {
		value := valueOf(v.Value)
		if value == nil {
			return unsupported(l.Position, "the value of %s, which has a number that is out of range", v.Name)
		}
		if ins.Op == compile.Start {
			d.set(instance, v.Name, value)
		} else if err := d.assign(instance, ins.Node, v.Name, value); err != nil {
			return err
		}
	}
	return d.rearm(w, instance)
}

// perform runs the script of a task, at the moment the task ends.
func (d *data) perform(w *explore.World, ins *compile.Inscription) error {
	script, task := d.scriptOf(ins.Node), ins.Node
	switch {
	case script == nil && task.Script != "":
		return unsupported(task.Position, "the script %.60q of %s, which has no entry in the suite's scripts table", task.Script, task.Element)
	case script == nil && extension(task, bpmn.ErrorMapping) != nil:
		x := extension(task, bpmn.ErrorMapping)
		return unsupported(x.Position, "the %s of %s, which has no entry in the suite's scripts table", x.Name, task.Element)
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
		if err := d.assign(ins.Instance, task, a.Name, value); err != nil {
			return err
		}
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
