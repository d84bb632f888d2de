package bpmndata

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/expr"
	"github.com/petrel/petrel/internal/feel"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/compile"
)

// An input is a step of the test that a transition may still take.
type input struct {
	*suite.Step
	index   int
	process *bpmn.Process
	brings  memory
	// expires is when a message is dropped.
	expires time.Duration
	// served has the processes that have got a message. Camunda 8 gives it to each of them once.
	served []*bpmn.Process
}

func (d *data) post(w *explore.World, step *suite.Step) (err error) {
	l := input{Step: step, index: w.Step(), expires: explore.Never}
	if step.Kind == suite.Start {
		l.process, _ = Started(d.definitions, step) // Start has checked it
	}
	if step.TimeToLive != nil {
		l.expires = explore.Later(w.Now(), *step.TimeToLive)
	}
	l.brings, err = memoryWith(step.Variables, step.Position)
	d.inputs = append(slices.Clip(d.inputs), l)
	return err
}

func isMessage(l input) bool { return l.Kind == suite.Message }

// isDirect reports whether l is for an element that has to be waiting.
func isDirect(l input) bool { return l.Kind == suite.Trigger || l.Kind == suite.Complete }

// drop removes the inputs that fit, and returns the first of them or nil.
func (d *data) drop(fits func(input) bool) *input {
	i := slices.IndexFunc(d.inputs, fits)
	if i < 0 {
		return nil
	}
	first := d.inputs[i]
	d.inputs = slices.DeleteFunc(slices.Clone(d.inputs), fits)
	return &first
}

// expire drops the messages whose time is up. One that has none at all lasts until all is at rest.
func (d *data) expire(w *explore.World, atRest bool) {
	if l := d.drop(func(l input) bool { return l.expires <= w.Now() && (atRest || *l.TimeToLive > 0) }); l != nil && l.served == nil {
		w.Notef("the time to live of the %s is up", l.Step)
	}
}

// settleInputs drops what does not wait for a taker.
func (d *data) settleInputs(w *explore.World) {
	if l := d.drop(isDirect); l != nil {
		w.Notef("%s fails, since nothing there is waiting", l.Step)
		d.use.note(l.Step, 0)
		d.fail(suite.RuntimeError)
	}
	d.expire(w, true)
	d.drop(func(l input) bool { return l.TimeToLive == nil && l.served != nil })
	kept := func(l input) bool { return isMessage(l) && l.TimeToLive == nil }
	if slices.ContainsFunc(d.inputs, kept) && !w.Assume(KeptMessages) {
		w.Notef("a message that nothing awaits is lost")
		d.drop(kept)
	}
}

// inputFor returns the index of the first input that the inscription can take, or -1.
func (d *data) inputFor(w *explore.World, ins *compile.Inscription) int {
	return slices.IndexFunc(d.inputs, func(l input) bool {
		switch {
		case l.Process != "" && ins.Node != nil && !names(l.Process, ins.Node.Scope.Process):
			return false
		case isDirect(l):
			return d.addresses(l, ins)
		case ins.Op == compile.Start:
			return l.process == ins.Node.Scope.Process
		case ins.Op == compile.Broadcast:
			return l.Kind == suite.Signal && (l.Name == ins.Name || ins.Name == compile.OtherNames && !slices.Contains(d.awaited[suite.Signal], l.Name))
		case !isMessage(l) || ins.Op != compile.Receive:
			return false
		}
		_, fits := d.subscription(ins, l)
		return fits && (ins.Instance != nil || d.startsBy(w, l, ins.Node))
	})
}

func (d *data) addresses(l input, ins *compile.Inscription) bool {
	targets := d.targets[l.Step]
	switch ins.Op {
	case compile.Perform, compile.Opaque:
		return l.Kind == suite.Complete && slices.Contains(targets, ins.Node)
	case compile.Broadcast:
		return l.Kind == suite.Trigger && slices.ContainsFunc(targets, func(n *bpmn.Node) bool {
			return n.Has(bpmn.Signal) && cmp.Or(n.Event(bpmn.Signal).Subject.Key(), n.Label()) == ins.Name
		})
	case compile.Start: // which stands in for a trigger only where none can come
		return l.Kind == suite.Trigger && slices.Contains(targets, ins.Node) && !slices.ContainsFunc(d.Inscriptions, func(other compile.Inscription) bool {
			return other.Node == ins.Node && other.Instance == nil && other.Op != compile.Start
		})
	}
	return l.Kind == suite.Trigger && slices.Contains(targets, ins.Node)
}

// subscription reports whether a receiver awaits the message, and returns the index of the tick that does, or -1 if it has none.
func (d *data) subscription(ins *compile.Inscription, l input) (index int, fits bool) {
	if slices.Contains(l.served, ins.Node.Scope.Process) {
		return -1, false
	}
	awaits := func(t tick) bool {
		key, told := d.keyOf(ins, t).(expr.String)
		return (t.name == l.Name || slices.Contains(messageNames(ins), l.Name)) && (l.Key == nil || !told || string(key) == *l.Key)
	}
	if ins.Watch == nil {
		return -1, awaits(tick{})
	}
	index = slices.IndexFunc(d.ticks[ins.Watch.Index], awaits)
	return index, index >= 0
}

// keyOf returns the key that a receiver awaits: its own, or else that with which its instance was started. It may be nil.
func (d *data) keyOf(ins *compile.Inscription, t tick) expr.Value {
	if t.key == nil && ins.Instance != nil && d.instances[ins.Instance.Index].key != "" {
		return expr.String(d.instances[ins.Instance.Index].key)
	}
	return t.key
}

// startsBy reports whether a message may start a process at n. An engine serves an instance that
// awaits it first, and Camunda 8 starts no second one while one with the same key is running.
func (d *data) startsBy(w *explore.World, l input, n *bpmn.Node) bool {
	if engineOf(n) == bpmn.NoEngine {
		return true
	}
	for _, i := range d.Instances {
		if state := d.instances[i.Index]; engineOf(n) == bpmn.Camunda8 && i.Process == n.Scope.Process && l.Key != nil && *l.Key != "" && state.key == *l.Key && !state.ended {
			return false
		}
	}
	net := w.Instances()[0]
	return !slices.ContainsFunc(net.Ready, func(t petri.Transition) bool {
		other := d.InscriptionOf(t)
		if other.Op != compile.Receive || other.Instance == nil || other.Node.Scope.Process != n.Scope.Process {
			return false
		}
		_, fits := d.subscription(other, l)
		held, _ := d.isHeld(net.Marking, t)
		return fits && !held
	})
}

// subscribe evaluates the name and the key that a message or signal event awaits from now on.
func (e evaluator) subscribe(s *bpmn.Subject) (t tick, err error) {
	if e.node.Type == bpmn.ReceiveTask {
		err = e.enter()
	}
	if err == nil && s.Computed != nil {
		t.name, err = e.name(s)
	}
	x := extension(e.node, bpmn.CorrelationKey)
	if err != nil || x == nil || x.Source == nil || e.scope == nil {
		return t, err
	}
	if t.key, err = e.mapped(x); err == nil && !isUnknown(t.key) {
		if kind := feel.KindOf(t.key); kind != feel.StringKind && kind != feel.NumberKind {
			err = e.mistyped(x.Source, t.key, "correlation key")
		}
		t.key = expr.String(t.key.String())
	}
	if err != nil && (!isIncident(err) || e.sentWithoutKey(s) || e.isScripted(e.node)) {
		t.key, err = unknown{by: x}, nil
	}
	return t, err
}

// sentWithoutKey reports whether the case leaves the correlation of a message aside.
func (s *semantics) sentWithoutKey(message *bpmn.Subject) bool {
	return slices.ContainsFunc(s.steps, func(step *suite.Step) bool {
		return step.Kind == suite.Message && step.Key == nil && (step.Name == message.Name || step.Name == message.ID)
	})
}

// take uses up the first input that the inscription can take. It returns nil if there is none.
func (d *data) take(w *explore.World, ins *compile.Inscription) *input {
	i := d.inputFor(w, ins)
	if i < 0 {
		return nil
	}
	l := d.inputs[i]
	if d.inputs = slices.Clone(d.inputs); isMessage(l) && engineOf(ins.Node) == bpmn.Camunda8 {
		d.inputs[i].served = append(slices.Clip(l.served), ins.Node.Scope.Process)
	} else {
		d.inputs = slices.Delete(d.inputs, i, i+1)
	}
	return &l
}

// receive brings a step to the node that has taken it, for the tick with the given index if that is not -1.
func (d *data) receive(w *explore.World, ins *compile.Inscription, instance *compile.Instance, l *input, fired int) error {
	if l == nil {
		return nil
	}
	var t tick
	if fired >= 0 {
		t = d.ticks[ins.Watch.Index][fired]
	}
	switch key := d.keyOf(ins, t); {
	case l.Key == nil:
	case ins.Instance == nil && instance != nil:
		d.instances[instance.Index].key = *l.Key
	case key == nil:
		return unsupported(l.Position, "a key for %s, which has no correlation key, in an instance that no message with a key has started", ins.Node.Element)
	case isUnknown(key):
		_, err := known("the correlation key", key)
		return dataerr.At(l.Position, err)
	}
	if instance == nil && len(l.brings) > 0 {
		return unsupported(l.Position, "variables for one of several triggers that start a process together")
	}
	return d.deliver(w, ins, instance, l.brings)
}

// A payload has the variables that a trigger has brought to a node, until that completes.
type payload struct {
	instance  *compile.Instance
	node      *bpmn.Node
	variables memory
}

// takesPayload reports whether it is only on its completion that n can tell where its variables go.
func takesPayload(n *bpmn.Node) bool {
	maps := extension(n, bpmn.InputMapping, bpmn.OutputMapping, bpmn.Result) != nil
	return n.Type == bpmn.ReceiveTask && (maps || isMulti(n)) || n.Type.Catches() && (maps || n.Has(bpmn.Error) || n.Has(bpmn.Escalation))
}

// deliver brings variables to the node of the inscription, in an instance that may be about to start.
func (d *data) deliver(w *explore.World, ins *compile.Inscription, instance *compile.Instance, variables memory) error {
	if instance == nil {
		return nil
	}
	if takesPayload(ins.Node) {
		if d.payloads = append(slices.Clip(d.payloads), payload{instance, ins.Node, variables}); ins.Op != compile.Start {
			return nil
		}
	}
	at := d.at(w, ins.Site, ins.Node)
	at.scope = cmp.Or(at.scope, d.scopes.roots[instance.Index])
	for name, value := range variables {
		at.store(name, value)
	}
	return d.rearm(w, instance)
}

// concludeWithPayload is conclude for a node to which a trigger may have brought variables.
func (e evaluator) concludeWithPayload(given memory, described bool) error {
	var brought bool
	e.payloads = slices.DeleteFunc(slices.Clone(e.payloads), func(p payload) bool {
		takes := p.instance == e.site.Instance && p.node == e.node && (!brought || e.node.Parallel)
		if takes {
			maps.Copy(given, p.variables)
			brought = true
		}
		return takes
	})
	// The engine itself adds to a start and to an error.
	return e.conclude(given, described || brought && (e.node.Type == bpmn.ReceiveTask || e.node.Has(bpmn.Message) || e.node.Has(bpmn.Signal)))
}

// raise brings the code of an error or escalation to the event that catches it, and variables too.
func (e evaluator) raise(ins *compile.Inscription, variables memory) error {
	if ins.Catcher == nil {
		return nil
	}
	for x := range extensions(ins.Catcher, bpmn.Result) {
		if x.OfCode && ins.Event.Subject != nil && len(x.Writes) == 1 {
			code, err := e.name(ins.Event.Subject)
			if err != nil {
				return err
			}
			variables[x.Writes[0]] = expr.String(code)
		}
	}
	if len(variables) > 0 {
		e.payloads = append(slices.Clip(e.payloads), payload{ins.Instance, ins.Catcher, variables})
	}
	return nil
}
