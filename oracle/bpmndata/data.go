package bpmndata

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/petrel/petrel/internal/expr"
	"github.com/petrel/petrel/internal/feel"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/compile"
)

// data is the state beside the marking. Clones share what the slices
// refer to, the inputs and the history, so all those are replaced and never changed.
type data struct {
	*semantics
	memories  []memory   // by scope
	instances []instance // by slot
	counters  []counter  // by loop
	ticks     [][]tick   // by watch, one for each token on its anchor
	taken     []int      // by list of the script, the position of the next visit
	tested    []string   // by split, what [data.noteTests] has found
	queues    [][]memory // by channel, the oldest message first
	// latest ends with the instance that started last. Before it are the last ones of the processes that the case asks about.
	latest   []*compile.Instance
	payloads []payload
	held     []hold

	inputs []input
	// signalled has the variables of the signal that is being delivered.
	signalled memory
	// signal is the name of the signal that is being delivered, if a listener needs it.
	signal  string
	history suite.Observation
	// fromZero is set if the engine of this run counts iterations from 0.
	fromZero bool
}

// An instance is the state of a process instance beside its variables.
type instance struct {
	ended bool
	// key is that of the message which has started it.
	key string
	// listener, if not nil, may have changed any variable.
	listener *bpmn.Extension
}

func (d *data) Clone() explore.Data {
	clone := *d
	clone.memories, clone.counters, clone.ticks = slices.Clone(d.memories), slices.Clone(d.counters), slices.Clone(d.ticks)
	clone.taken, clone.instances, clone.queues = slices.Clone(d.taken), slices.Clone(d.instances), slices.Clone(d.queues)
	clone.tested = slices.Clone(d.tested)
	return &clone
}

func (d *data) AppendKey(key []byte, now time.Duration) []byte {
	numbers := func(values ...int64) {
		for _, v := range values {
			key = binary.AppendVarint(key, v)
		}
	}
	text := func(s string) { key = append(binary.AppendUvarint(key, uint64(len(s))), s...) }
	value := func(v expr.Value) {
		if v == nil || isUnknown(v) {
			text(fmt.Sprint("?", v))
		} else {
			text(fmt.Sprintf("%T %s", v, feel.Quote(v)))
		}
	}
	variables := func(m memory) {
		if numbers(int64(len(m))); len(m) == 0 {
			return
		}
		for _, name := range slices.Sorted(maps.Keys(m)) {
			text(name)
			value(m[name])
		}
	}
	// A timer may name a date, so the future depends on the clock.
	numbers(int64(now), int64(len(d.inputs)))
	for _, l := range d.inputs {
		numbers(int64(l.index), int64(l.expires), int64(len(l.served)))
		for _, p := range l.served {
			text(p.Position.String())
		}
	}
	for _, position := range d.taken {
		numbers(int64(position))
	}
	numbers(int64(len(d.latest)), int64(len(d.payloads)), int64(len(d.held)))
	for _, i := range d.latest {
		numbers(int64(i.Index))
	}
	for _, queue := range d.queues {
		numbers(int64(len(queue)))
		for _, message := range queue {
			variables(message)
		}
	}
	for _, p := range d.payloads {
		numbers(int64(p.instance.Index))
		text(p.node.Position.String())
		variables(p.variables)
	}
	for _, h := range d.held {
		text(fmt.Sprint(h))
	}
	for _, results := range d.tested {
		text(results)
	}
	text(d.signal)
	variables(d.signalled)
	text(strconv.FormatBool(d.fromZero))
	for _, m := range d.memories {
		variables(m)
	}
	for _, i := range d.instances {
		text(strconv.FormatBool(i.ended) + i.key)
		if i.listener != nil {
			text(i.listener.Position.String())
		}
		text("")
	}
	for _, c := range d.counters {
		numbers(int64(c.total), int64(c.started), int64(c.completed), int64(c.latestOrdinal))
		if variables(c.latest); c.items != nil {
			value(c.items)
		}
		text("")
	}
	for _, ticks := range d.ticks {
		numbers(int64(len(ticks)))
		for _, t := range ticks {
			numbers(int64(t.due), int64(t.left), int64(t.ordinal), t.period.Months, t.period.Seconds, t.period.Nanoseconds)
			text(t.name)
			value(t.key)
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
	d.history.Resumed = d.history.Resumed || d.history.RolledBack && step.Kind != suite.Start
	if err := d.post(w, step); err != nil {
		return err
	}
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
	d.settleInputs(w)
	return nil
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
