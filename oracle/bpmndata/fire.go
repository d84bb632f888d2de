package bpmndata

import (
	"maps"
	"slices"

	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/compile"
)

// Fire leaves all as it was if the step has an incident, except that it uses up what has caused the step.
func (d *data) Fire(w *explore.World, i *explore.Instance, t petri.Transition) error {
	if err := w.CheckLimits(i); err != nil {
		return err
	}
	if len(d.held) > 0 {
		d.held = slices.DeleteFunc(slices.Clone(d.held), func(h hold) bool { return !d.lasts(h, i.Marking) })
	}
	defer d.expire(w, false)
	if !d.fallible {
		return d.step(w, t)
	}
	ins, before := d.InscriptionOf(t), d.Clone().(*data)
	_, err := d.guard(w, ins)
	if err == nil && ins.Fails != compile.NoFailure && engineOf(ins.Node) == bpmn.Camunda8 {
		d.halt(w, t)
		return nil
	} else if err == nil {
		err = d.step(w, t)
	}
	if !isIncident(err) {
		return err
	}
	*d = *before
	w.Stay()
	d.take(w, ins)
	d.report(w, err, t, changedBy(d.Model().Net.Effect(t), -1))
	return nil
}

// step applies the inscription first, so that a timer which t starts sees the variables that t sets.
func (d *data) step(w *explore.World, t petri.Transition) error {
	ins, effect := d.InscriptionOf(t), d.Model().Net.Effect(t)
	instance, slotChange := ins.Instance, 0
	for _, arc := range effect {
		if slot := d.slots[arc.Place]; slot != nil {
			instance, slotChange = slot, arc.Weight
		}
	}
	if slotChange > 0 {
		d.begin(instance)
	}
	if err := d.takeMessages(w, t, instance); err != nil {
		return err
	}
	d.noteRaised(w, ins)
	d.noteTests(w, ins)
	fired := d.ready(w, ins)
	// Only between the instances of a sequential activity is there a condition.
	decides := ins.Op != compile.Repeat || !ins.Node.Loop.Multi || d.counters[ins.Iteration.Counter].between()
	if err := d.apply(w, ins, instance, fired); err != nil {
		return err
	}
	if decides {
		d.advance(decidedBy(ins))
	}
	if err := d.disarm(w, t, fired); err != nil {
		return err
	}
	// An incident on entering an element holds the tokens that t puts into it.
	entered := func(err error) error {
		if !isIncident(err) {
			return err
		}
		d.report(w, err, noTransition, changedBy(effect, 1))
		return nil
	}
	if effects := d.effects[t]; effects != nil {
		if err := d.applyEffects(w, effects, entered); err != nil {
			return err
		}
	}
	if err := d.sendMessages(w, t); err != nil {
		return err
	}
	if slotChange < 0 {
		d.end(instance)
	}
	switch ins.Fails {
	case compile.Uncaught:
		if err := d.reportUncaught(w, ins); err != nil {
			return err
		}
	case compile.NoFlow:
		d.failAt(ins.Node)
	}
	for _, arc := range effect {
		for _, watch := range d.watchers[arc.Place] {
			for range arc.Weight {
				if err := entered(d.arm(w, watch)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// begin makes an instance the last one. The variables of that one are kept when it ends, for the tester.
func (d *data) begin(i *compile.Instance) {
	previous := d.latest
	d.latest = slices.DeleteFunc(slices.Clone(previous), func(other *compile.Instance) bool {
		return other.Process == i.Process || !slices.ContainsFunc(d.steps, func(step *suite.Step) bool { return step.Kind == suite.Observe && names(step.Process, other.Process) })
	})
	for _, other := range previous {
		if d.instances[other.Index].ended {
			d.end(other)
		}
	}
	d.end(i)
	d.latest = append(d.latest, i)
}

// end forgets what an instance has held.
func (d *data) end(i *compile.Instance) {
	kept := slices.Contains(d.latest, i)
	for _, s := range d.scopes.all {
		if s.instance == i && (!kept || s != d.scopes.roots[i.Index]) {
			d.memories[s.index] = nil
		}
	}
	d.payloads = slices.DeleteFunc(slices.Clone(d.payloads), func(p payload) bool { return p.instance == i })
	if d.instances[i.Index].ended = true; !kept {
		d.instances[i.Index] = instance{}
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
		return d.receive(w, ins, instance, d.take(w, ins), fired)
	case compile.Broadcast:
		l := d.take(w, ins)
		if d.signal, d.signalled = l.Name, l.brings; l.Kind == suite.Trigger {
			d.signal = ins.Name
		}
	case compile.Signal:
		return d.at(w, ins.Site, ins.Node).broadcast(ins.Event.Subject)
	case compile.Hear:
		return d.receive(w, ins, instance, &input{Step: &suite.Step{Position: ins.Node.Position}, brings: d.signalled}, -1)
	case compile.Throw:
		return d.at(w, ins.Site, ins.Node).raise(ins, memory{})
	case compile.Perform, compile.Opaque:
		return d.perform(w, ins, fired)
	case compile.Begin, compile.Iterate, compile.Repeat, compile.Finish:
		return d.at(w, ins.Site, ins.Node).count(ins)
	}
	return nil
}

// broadcast throws a signal, with the variables that the node passes.
func (e evaluator) broadcast(signal *bpmn.Subject) (err error) {
	if e.signalled = nil; e.awaitsAny[suite.Signal] {
		e.signal, err = e.name(signal)
	}
	if err != nil || !e.node.Type.Throws() {
		return err
	}
	if err = e.enter(); err == nil {
		e.signalled, err = e.passed()
	}
	return err
}

// perform has the effect of a task, at the moment the task ends. Fired is the index of its tick, or -1.
func (d *data) perform(w *explore.World, ins *compile.Inscription, fired int) error {
	var t tick
	if fired >= 0 {
		t = d.ticks[ins.Watch.Index][fired]
	}
	script, task, at := d.scriptOf(ins.Node), ins.Node, d.running(w, ins.Site, ins.Node, t)
	switch x := extension(task, bpmn.ErrorMapping); {
	case script != nil || t.run != nil || isModelled(task):
	case task.Script != "":
		return unsupported(task.Position, "the script %.60q of %s, which has no entry in the suite's tasks or scripts table", task.Script, task.Element)
	case x != nil:
		return unsupported(x.Position, "the %s of %s, which has no entry in the suite's tasks or scripts table", x.Name, task.Element)
	case !w.Assume(TasksComplete):
		return unsupported(task.Position, "%s, which has no entry in the suite's tasks or scripts table and is not assumed to complete", task.Element)
	}
	if t.ordinal > 0 && len(d.ticks[ins.Watch.Index]) > 1 && (t.run == nil || !t.run.Waits) && (d.computes(task) || len(d.assigned(task)) > 0) && !w.Assume(InstancesInOrder) {
		return unsupported(task.Position, "the orders in which the many instances of %s can end", task.Element)
	}
	given, err := returned(t.run, d.entries[task.Element])
	if err == nil && t.run != nil && t.run.Waits {
		maps.Copy(given, d.take(w, ins).brings)
	}
	if err == nil && script != nil && (t.run == nil || ins.Event == nil) {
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
	}
	switch {
	case ins.Event == nil:
		err = at.conclude(given, script != nil || t.run != nil)
	case engineOf(task) == bpmn.Camunda8 && ins.Event.Trigger == bpmn.Error:
		err = at.raise(ins, given)
	default:
		for name, value := range given {
			at.store(name, value)
		}
		if fired >= 0 { // for the mappings that follow the interruption
			d.ticks[ins.Watch.Index] = slices.Clone(d.ticks[ins.Watch.Index])
			d.ticks[ins.Watch.Index][fired].locals = at.locals
		}
		err = at.raise(ins, memory{})
	}
	if err == nil && (len(given) > 0 || d.computes(task)) {
		return d.rearm(w, ins.Instance)
	}
	return err
}

// running returns the evaluator of the instance of a task that has the tick.
func (d *data) running(w *explore.World, site compile.Site, task *bpmn.Node, t tick) evaluator {
	at := d.at(w, site, task)
	at.locals, at.ordinal = t.locals.clone(), t.ordinal
	return at
}

// computes reports whether the end of a task may write other variables than those that the suite gives.
func (s *semantics) computes(task *bpmn.Node) bool {
	return extension(task, bpmn.OutputMapping, bpmn.Result, bpmn.CallOutput) != nil || decides(task) || task.Script != "" && s.entries[task.Element] != nil
}

// runScript adds to given what an entry of the scripts table sets.
func (e evaluator) runScript(script *suite.Script, given memory) error {
	e.locals = e.locals.clone()
	maps.Copy(e.locals, given)
	for _, a := range script.Set {
		value, err := e.value(expressionOf(a))
		if err != nil {
			return err
		}
		given[a.Name], e.locals[a.Name] = value, value
	}
	for _, a := range script.Mark {
		value, err := e.value(expressionOf(a))
		if err != nil {
			return err
		}
		e.world.Notef("marks %s as %s", a.Name, value)
		e.mark(a.Name, value.String())
	}
	if script.Log != "" {
		e.world.Notef("logs %s", script.Log)
		e.log(script.Log)
	}
	return nil
}
