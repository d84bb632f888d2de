package bpmndata

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/compile"
)

// data is the state beside the marking. Clones share what the slices
// refer to, the inputs and the history, so all those are replaced and never changed.
type data struct {
	*semantics
	memories []memory  // by copy of a scope
	counters []counter // by loop
	ticks    [][]tick  // by watch, one for each token on its anchor
	taken    []int     // by list of the script, the position of the next visit
	// last is the scope of the instance that started last, or nil.
	last *compile.Copy

	inputs []input
	// signalled is the step whose signal is being delivered, or nil.
	signalled *input
	// signal is the name of the signal that is being delivered, if a listener needs it.
	signal  string
	history suite.Observation
	// fromZero is set if the engine of this run counts iterations from 0.
	fromZero bool
	// manyInstances is set if the case may start more than one.
	manyInstances bool
}

// An input is a step of the test that no transition has taken yet.
type input struct {
	*suite.Step
	index   int
	process *bpmn.Process
}

func (d *data) Clone() explore.Data {
	clone := *d
	clone.memories, clone.counters, clone.ticks = slices.Clone(d.memories), slices.Clone(d.counters), slices.Clone(d.ticks)
	clone.taken = slices.Clone(d.taken)
	return &clone
}

func (d *data) AppendKey(key []byte, now time.Duration) []byte {
	numbers := func(values ...int64) {
		for _, v := range values {
			key = binary.AppendVarint(key, v)
		}
	}
	text := func(s string) { key = append(binary.AppendUvarint(key, uint64(len(s))), s...) }
	// A timer may name a date, so the future depends on the clock.
	numbers(int64(now), int64(len(d.inputs)))
	for _, l := range d.inputs {
		numbers(int64(l.index))
	}
	numbers(int64(cmp.Or(d.signalled, &input{index: -1}).index))
	for _, position := range d.taken {
		numbers(int64(position))
	}
	numbers(int64(slices.Index(d.roots, d.last)))
	text(d.signal)
	text(strconv.FormatBool(d.fromZero))
	variables := func(m memory) {
		numbers(int64(len(m)))
		for _, name := range slices.Sorted(maps.Keys(m)) {
			text(name)
			text(fmt.Sprintf("%T %[1]v", m[name]))
		}
	}
	for _, m := range d.memories {
		variables(m)
	}
	for _, c := range d.counters {
		numbers(int64(c.total), int64(c.started), int64(c.completed))
		if c.items != nil {
			text(c.items.String())
		}
		text("")
	}
	for _, ticks := range d.ticks {
		numbers(int64(len(ticks)))
		for _, t := range ticks {
			numbers(int64(t.due), int64(t.left), t.period.Months, t.period.Seconds, t.period.Nanoseconds)
			text(t.name)
			if variables(t.locals); t.run != nil {
				text(fmt.Sprint(*t.run))
			}
			text("")
		}
	}
	text(d.history.Key())
	return key
}

// deploy creates the one marking, and starts the timers of start events.
func (d *data) deploy(w *explore.World) error {
	if len(w.Instances()) > 0 {
		return nil
	}
	w.Spawn()
	if _, read := d.variables[loopCounter]; read && w.Without(LoopsCountFromOne) {
		d.fromZero = w.Choose(2) == 1
	}
	for _, watch := range d.Watches {
		if watch.Instance == nil {
			if err := d.arm(w, watch); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *data) Perform(w *explore.World, step *suite.Step) error {
	if err := d.deploy(w); err != nil {
		return err
	}
	if step.Kind == suite.Observe {
		return d.observe(w, step)
	}
	l := input{Step: step, index: w.Step()}
	if step.Kind == suite.Start {
		l.process, _ = Started(d.definitions, step) // Start has checked it
	}
	d.inputs = append(slices.Clip(d.inputs), l)
	w.Answer(w.Step(), suite.Observation{})
	return nil
}

func (d *data) Settle(w *explore.World) error {
	if err := d.deploy(w); err != nil {
		return err
	}
	if err := w.CheckLimits(w.Instances()[0]); err != nil {
		return err
	}
	d.noteOverlaps(w.Now())
	d.noteLost(w.Instances()[0])
	d.signalled, d.signal = nil, ""
	if i := slices.IndexFunc(d.inputs, isDirect); i >= 0 {
		w.Notef("%s fails, since nothing there is waiting", d.inputs[i].Step)
		d.use.note(d.inputs[i].Step, 0)
		d.inputs = slices.DeleteFunc(slices.Clone(d.inputs), isDirect)
		d.fail(suite.RuntimeError)
	}
	if slices.ContainsFunc(d.inputs, isMessage) && !w.Assume(KeptMessages) {
		w.Notef("a message that nothing awaits is lost")
		d.inputs = slices.DeleteFunc(slices.Clone(d.inputs), isMessage)
	}
	return nil
}

func isMessage(l input) bool { return l.Kind == suite.Message }

// isDirect reports whether l is for an element that has to be waiting.
func isDirect(l input) bool { return l.Kind == suite.Trigger || l.Kind == suite.Complete }

// inputFor returns the index of the first input that the inscription can take, or -1.
func (d *data) inputFor(ins *compile.Inscription) int {
	return slices.IndexFunc(d.inputs, func(l input) bool {
		if isDirect(l) {
			return d.addresses(l, ins)
		}
		switch ins.Op {
		case compile.Start:
			return l.process == ins.Node.Scope.Process
		case compile.Broadcast:
			return l.Kind == suite.Signal && (l.Name == ins.Name || ins.Name == compile.OtherNames && !slices.Contains(d.awaited[suite.Signal], l.Name))
		}
		return isMessage(l) && ins.Op == compile.Receive && (slices.Contains(messageNames(ins), l.Name) || ins.Watch != nil && d.awaits(ins.Watch, l.Name))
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

// take removes the first input that the inscription can take. It returns nil if there is none.
func (d *data) take(ins *compile.Inscription) *input {
	i := d.inputFor(ins)
	if i < 0 {
		return nil
	}
	l := d.inputs[i]
	d.inputs = slices.Delete(slices.Clone(d.inputs), i, i+1)
	return &l
}

func (d *data) log(entry string) {
	at, _ := slices.BinarySearch(d.history.Trace, entry)
	d.history.Trace = slices.Insert(slices.Clone(d.history.Trace), at, entry)
}

func (d *data) mark(name, value string) {
	marks := map[string]string{}
	maps.Copy(marks, d.history.Marks)
	marks[name], d.history.Marks = value, marks
}

func (d *data) fail(kind suite.ErrorKind) {
	d.history.Errors = append(slices.Clip(d.history.Errors), kind)
	d.history = d.history.Canonical()
}
