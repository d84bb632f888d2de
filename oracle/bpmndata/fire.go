package bpmndata

import (
	"maps"
	"slices"

	"github.com/petrel/petrel/internal/expr"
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
	instance, slotChange := ins.Instance, 0
	for _, arc := range effect {
		if slot := d.slots[arc.Place]; slot != nil {
			instance, slotChange = slot, arc.Weight
		}
	}
	if slotChange > 0 {
		d.begin(instance)
	}
	d.noteRaised(w, ins)
	fired := -1
	if ins.Op == compile.Occur || ins.Op == compile.Perform || ins.Op == compile.Opaque {
		fired = d.ready(ins)
	}
	// Only between the instances of a sequential activity is there a condition.
	decides := ins.Op != compile.Repeat || !ins.Node.Loop.Multi || d.counters[ins.Iteration.Counter].between()
	if err := d.apply(w, ins, instance, fired); err != nil {
		return err
	}
	if decides {
		d.advance(decidedBy(ins))
	}
	if effects := d.effects[t]; effects != nil {
		if err := d.applyEffects(w, effects); err != nil {
			return err
		}
	}
	if slotChange < 0 {
		d.forget(instance)
	}
	switch ins.Fails {
	case compile.Uncaught:
		if err := d.reportUncaught(w, ins); err != nil {
			return err
		}
	case compile.NoFlow:
		d.fail(suite.RuntimeError)
	}
	return d.follow(w, ins.Watch, fired, effect)
}

// begin makes an instance the last one. The variables of that one are kept when it ends, for the tester.
func (d *data) begin(i *compile.Instance) {
	previous := d.last
	if d.last = nil; previous != nil && d.memoryOf(previous)[hasEnded] != nil {
		d.forget(previous.Outer.Instance)
	}
	d.forget(i)
	d.last = d.roots[i.Index]
}

// hasEnded is the entry of a memory that says so.
const hasEnded = broughtBy + broughtBy

func (d *data) forget(i *compile.Instance) {
	for c, index := range d.copies {
		if c == d.last && c.Outer.Instance == i {
			d.set(c, hasEnded, expr.Bool(true))
		} else if c.Outer.Instance == i {
			d.memories[index] = nil
		}
	}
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

func (d *data) apply(w *explore.World, ins *compile.Inscription, instance *compile.Instance, fired int) error {
	switch ins.Op {
	case compile.Start, compile.Receive, compile.Occur, compile.StandIn:
		return d.deliver(w, ins, instance, d.take(ins))
	case compile.Broadcast:
		d.signalled = d.take(ins)
		if d.signal = d.signalled.Name; d.signalled.Kind == suite.Trigger {
			d.signal = ins.Name
		}
	case compile.Signal:
		var err error
		if d.signalled = nil; d.awaitsAny[suite.Signal] {
			d.signal, err = d.at(w, ins.Site, ins.Node).name(ins.Event.Subject)
		}
		return err
	case compile.Hear:
		return d.deliver(w, ins, instance, d.signalled)
	case compile.Perform, compile.Opaque:
		return d.perform(w, ins, fired)
	case compile.Begin, compile.Iterate, compile.Repeat, compile.Finish:
		return d.at(w, ins.Site, ins.Node).count(ins)
	}
	return nil
}

// deliver copies the variables of a step into an instance.
func (d *data) deliver(w *explore.World, ins *compile.Inscription, instance *compile.Instance, l *input) error {
	if x := extension(ins.Node, bpmn.CorrelationKey); x != nil && instance == ins.Instance && l != nil && !isDirect(*l) && (d.manyInstances || ins.Iteration != nil) {
		return unsupported(x.Position, "the %s of %s, where several instances may await the message", x.Name, ins.Node.Element)
	}
	if l == nil || len(l.Variables) == 0 {
		return nil
	}
	if instance == nil {
		return unsupported(l.Position, "variables for one of several triggers that start a process together")
	}
	given, err := memoryWith(l.Variables, l.Position)
	at := d.at(w, ins.Site, ins.Node)
	if ins.Copy == nil {
		at.site = inside(d.roots[instance.Index])
	}
	if ins.Op != compile.Start && extension(ins.Node, bpmn.OutputMapping, bpmn.Result) != nil {
		d.set(d.roots[instance.Index], broughtBy+ins.Node.ID, &expr.Object{Fields: given})
		return err
	}
	for name, value := range given {
		at.store(name, value)
	}
	if err != nil {
		return err
	}
	return d.rearm(w, instance)
}

// perform has the effect of a task, at the moment the task ends. Fired is the index of its tick, or -1.
func (d *data) perform(w *explore.World, ins *compile.Inscription, fired int) error {
	script, task, at := d.scriptOf(ins.Node), ins.Node, d.at(w, ins.Site, ins.Node)
	var run *suite.Run
	if at.locals = (memory{}); fired >= 0 {
		run = d.ticks[ins.Watch.Index][fired].run
		maps.Copy(at.locals, d.ticks[ins.Watch.Index][fired].locals)
	}
	switch x := extension(task, bpmn.ErrorMapping); {
	case script != nil || run != nil:
	case task.Script != "":
		return unsupported(task.Position, "the script %.60q of %s, which has no entry in the suite's tasks or scripts table", task.Script, task.Element)
	case x != nil:
		return unsupported(x.Position, "the %s of %s, which has no entry in the suite's tasks or scripts table", x.Name, task.Element)
	case !w.Assume(TasksComplete):
		return unsupported(task.Position, "%s, which has no entry in the suite's tasks or scripts table and is not assumed to complete", task.Element)
	}
	given, err := returned(run, d.entries[task.Element])
	if err == nil && run != nil && run.Waits {
		step := d.take(ins)
		var more memory
		more, err = memoryWith(step.Variables, step.Position)
		maps.Copy(given, more)
	}
	if err == nil && script != nil && (run == nil || ins.Event == nil) {
		err = at.runScript(script, given)
	}
	if err == nil && len(given) > 0 {
		err = at.shares()
	}
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		w.Notef("%s = %s", name, given[name])
		if ins.Event != nil {
			at.store(name, given[name])
		}
	}
	if ins.Event == nil {
		outer := at
		outer.locals = nil
		outer.conclude(at, given, script != nil || run != nil)
	}
	if len(given) > 0 || d.computes(task) {
		return d.rearm(w, ins.Instance)
	}
	return nil
}

// computes reports whether the end of a task may write other variables than those that the suite gives.
func (s *semantics) computes(task *bpmn.Node) bool {
	return extension(task, bpmn.OutputMapping, bpmn.Result, bpmn.CallOutput) != nil || task.Script != "" && s.entries[task.Element] != nil
}

// runScript adds to given what an entry of the scripts table sets.
func (e evaluator) runScript(script *suite.Script, given memory) error {
	at, d, w := e, e.data, e.world
	at.locals = maps.Clone(at.locals)
	maps.Copy(at.locals, given)
	for _, a := range script.Set {
		value, err := at.value(expressionOf(a))
		if err != nil {
			return err
		}
		if binder(e.site, a.Name) != nil {
			return unsupported(a.Position, "an assignment to %s, which is the element of a collection at %s", a.Name, e.node.Element)
		}
		given[a.Name], at.locals[a.Name] = value, value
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
	return nil
}
