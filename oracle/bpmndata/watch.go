package bpmndata

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/expr"
	"github.com/petrel/petrel/internal/feel"
	"github.com/petrel/petrel/internal/xml/xstime"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/compile"
)

// A tick is the state of a watch for one token.
type tick struct {
	due time.Duration
	// left is the number of firings to come, or bpmn.Forever. A condition has
	// one, and gets it back when it has become false (10.5.1).
	left   int
	period xstime.Duration
	// name and key are those of the awaited message or signal, as they were computed when the wait began.
	name string
	key  expr.Value
	// run is what a task will do, if it has an entry, and locals are its own variables.
	run    *suite.Run
	locals memory
	// ordinal counts the instances of a multi-instance task that are tokens on one place.
	ordinal int
}

func isNamed(w *compile.Watch) bool {
	return w.Event != nil && w.Event.Subject != nil && w.Event.Subject.Computed != nil
}

// awaits reports whether a watch on a computed name waits for this one.
func (d *data) awaits(w *compile.Watch, name string) bool {
	return len(d.ticks[w.Index]) > 0 && d.ticks[w.Index][0].name == name
}

func isConditional(w *compile.Watch) bool {
	return w.Event != nil && w.Event.Trigger == bpmn.Conditional
}

// next returns the index of the tick that fires first, or -1.
func (d *data) next(w *compile.Watch) int {
	ticks, first := d.ticks[w.Index], -1
	for i, t := range ticks {
		if t.left != 0 && (first < 0 || t.due < ticks[first].due) {
			first = i
		}
	}
	return first
}

// ready returns the index of the tick that the inscription would fire for, or -1.
func (d *data) ready(w *explore.World, ins *compile.Inscription) int {
	if ins.Watch == nil || !d.isTracked(ins.Watch) {
		return -1
	}
	switch ins.Op {
	case compile.Occur, compile.Perform, compile.Opaque:
	case compile.Receive:
		if i := d.inputFor(w, ins); i >= 0 && isMessage(d.inputs[i]) {
			index, _ := d.subscription(ins, d.inputs[i])
			return index
		}
		fallthrough
	default:
		return -1
	}
	if ticks := d.ticks[ins.Watch.Index]; ins.Op != compile.Occur && d.inputFor(w, ins) >= 0 {
		if i := slices.IndexFunc(ticks, func(t tick) bool { return t.run != nil && t.run.Waits }); i >= 0 {
			return i
		}
	} else if ins.Op == compile.Occur && isConditional(ins.Watch) && d.next(ins.Watch) < 0 && len(ticks) > 0 && d.occurs(w, ins) {
		return 0
	}
	return d.next(ins.Watch)
}

func (d *data) due(w *explore.World, ins *compile.Inscription) (explore.Guard, error) {
	watch := ins.Watch
	if !d.isTracked(watch) {
		return explore.Guard{Holds: true}, nil
	}
	i := d.ready(w, ins)
	if i < 0 {
		return explore.Guard{}, nil
	}
	t := d.ticks[watch.Index][i]
	switch {
	case t.run != nil && !endsBy(t.run, ins.Event):
		return explore.Guard{}, nil
	case t.run != nil && t.run.Waits:
		return explore.Guard{Holds: d.inputFor(w, ins) >= 0}, nil
	case ins.Op == compile.Occur && d.occurs(w, ins):
		return explore.Guard{Holds: true}, nil
	case isConditional(watch) && watch.Instance == nil: // no variable exists before the start
		return explore.Guard{}, nil
	case isConditional(watch):
		holds, err := d.isMet(w, watch)
		return explore.Guard{Holds: holds}, err
	}
	return explore.Guard{Holds: t.due != explore.Never, At: t.due}, nil
}

// isMet evaluates the condition of an event. An engine goes on waiting while that fails.
func (d *data) isMet(w *explore.World, watch *compile.Watch) (bool, error) {
	holds, err := d.at(w, watch.Site, watch.Node).condition(watch.Event.Value)
	return holds, errorUnless(isIncident(err) || err != nil && d.isScripted(watch.Node), err)
}

// isScripted reports whether the case says when the event n occurs.
func (d *data) isScripted(n *bpmn.Node) bool {
	_, given := d.truth(n)
	return given || d.triggered(n)
}

// disarm removes the tick of each token that a transition takes from an anchor. If its watch has
// fired for the tick at an index other than -1, that token leaves; otherwise it is the oldest.
func (d *data) disarm(w *explore.World, transition petri.Transition, index int) error {
	fired := d.InscriptionOf(transition).Watch
	if index >= 0 {
		ticks := slices.Clone(d.ticks[fired.Index])
		t := &ticks[index]
		if t.left > 0 {
			t.left--
		}
		if t.left != 0 && t.due != explore.Never {
			t.due = d.after(t.due, t.period)
		}
		if t.run != nil && t.run.Escalate != "" { // unless that interrupts it, the task then completes
			t.run, t.left, t.due = &suite.Run{}, 1, w.Now()
		}
		d.ticks[fired.Index] = ticks
	}
	for _, arc := range d.Model().Net.Effect(transition) {
		for _, watch := range d.watchers[arc.Place] {
			for range -arc.Weight {
				at := 0
				if index >= 0 && fired.Anchor == arc.Place {
					at = index
				}
				t := d.ticks[watch.Index][at]
				d.ticks[watch.Index] = slices.Delete(slices.Clone(d.ticks[watch.Index]), at, at+1)
				if !d.concludesByLeaving(watch, transition) {
					continue
				}
				if err := d.running(w, watch.Site, watch.Node, t).leave(t.run, d.interrupts(transition)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// concludesByLeaving reports whether a task has an effect when t takes its token, although t does not perform it.
func (s *semantics) concludesByLeaving(watch *compile.Watch, t petri.Transition) bool {
	if s.interrupts(t) {
		return watch.Event == nil && mapsWhenInterrupted(watch.Node)
	}
	return watch.Event == nil && watch.Node.Type == bpmn.ReceiveTask
}

func (e evaluator) leave(run *suite.Run, interrupted bool) error {
	given, err := returned(run, e.entries[e.node.Element])
	if err == nil && interrupted {
		err = e.abandon()
	} else if err == nil {
		err = e.concludeWithPayload(given, run != nil)
	}
	if err != nil {
		return err
	}
	return e.rearm(e.world, e.site.Instance)
}

// after returns the time on the logical clock that lies a period after from.
func (d *data) after(from time.Duration, period xstime.Duration) time.Duration {
	return max(from, period.AddTo(d.epoch.Add(from)).Sub(d.epoch))
}

// arm gives a token on the anchor its tick, even if that has an incident.
func (d *data) arm(w *explore.World, watch *compile.Watch) (err error) {
	t, at := tick{left: 1}, d.at(w, watch.Site, watch.Node)
	if watch.Iteration != nil && watch.Iteration.Ordinal == compile.Shared {
		at.ordinal = len(d.ticks[watch.Index]) + 1
	}
	switch {
	case watch.Event == nil:
		t, err = at.startTask()
	case watch.Event.Trigger == bpmn.Timer:
		t, err = at.startTimer(watch.Event)
	case !isConditional(watch):
		t, err = at.subscribe(watch.Event.Subject)
		if err == nil && watch.Event.Trigger == bpmn.Signal && len(d.ticks[watch.Index]) > 0 && !d.awaits(watch, t.name) {
			return unsupported(watch.Node.Position, "tokens that wait at %s for different names", watch.Node.Element)
		}
	}
	t.ordinal = at.ordinal
	d.ticks[watch.Index] = append(slices.Clip(d.ticks[watch.Index]), t)
	return err
}

func (e evaluator) startTimer(timer *bpmn.Event) (tick, error) {
	schedule, err := e.schedule(timer)
	if _, held := e.truth(e.node); held || (err != nil || e.site.Instance == nil) && e.triggered(e.node) {
		return tick{due: explore.Never, left: bpmn.Forever}, nil
	}
	if err != nil {
		return tick{}, err
	}
	now := e.world.Now()
	t := tick{due: e.after(now, schedule.Period), left: schedule.Times, period: schedule.Period}
	if schedule.Start != nil {
		t.due = max(now, schedule.Start.Time.Sub(e.epoch))
	}
	if t.left == bpmn.Forever && t.period.Sign() <= 0 {
		return t, unsupported(timer.Value.Position, "the cycle %q, which fires for ever at one instant", timer.Value.Text)
	}
	return t, nil
}

func (e evaluator) startTask() (tick, error) {
	t, script := tick{left: 1, run: e.nextRun(e.node.Element)}, e.scriptOf(e.node)
	var duration time.Duration
	if script != nil {
		duration = script.Duration
	}
	if t.run != nil {
		duration = max(duration, t.run.Duration)
	}
	if t.due = explore.Later(e.world.Now(), duration); t.run != nil && t.run.Waits {
		t.due = explore.Never
	}
	err := e.enter()
	t.locals = e.locals
	return t, err
}

// schedule reads a timer, whose text is ISO 8601 or an expression that gives such a text.
func (e evaluator) schedule(timer *bpmn.Event) (bpmn.Schedule, error) {
	if timer.Value.Blank() {
		return bpmn.Schedule{}, unsupported(e.node.Position, "%s, whose timer has no date, duration or cycle", e.node.Element)
	}
	text := timer.Value.Text
	schedule, err := bpmn.ParseSchedule(timer.Timing, text)
	if err != nil && (strings.ContainsAny(text[:1], `$#="'`) || timer.Value.Dialect() == expr.JUEL) {
		return e.computedSchedule(timer)
	}
	if err != nil {
		return schedule, fmt.Errorf("%s: cannot read the timer %q of %s: %w", timer.Value.Position, text, e.node.Element, err)
	}
	return schedule, nil
}

// computedSchedule evaluates a timer. One on the boundary of an activity sees its input mappings.
func (e evaluator) computedSchedule(timer *bpmn.Event) (bpmn.Schedule, error) {
	if host := e.node.Host; host != nil && !isMulti(host) {
		within := e
		within.node = host
		if err := within.enter(); err != nil {
			return bpmn.Schedule{}, err
		}
		e.locals = within.locals
	}
	value, err := e.value(timer.Value)
	if err != nil {
		return bpmn.Schedule{}, err
	}
	text := value.String()
	if date, ok := value.(feel.DateTime); ok {
		text = date.Instant().Format(time.RFC3339Nano)
	}
	schedule, err := bpmn.ParseSchedule(timer.Timing, text)
	if dataerr.IsUnsupported(err) {
		return schedule, e.quoting(timer.Value, err)
	} else if err != nil {
		return schedule, e.mistyped(timer.Value, value, string(timer.Timing))
	}
	return schedule, nil
}

// rearm lets the conditional events of an instance fire again if their conditions have become false.
func (d *data) rearm(w *explore.World, instance *compile.Instance) error {
	for _, watch := range d.Watches {
		if watch.Instance != instance || !isConditional(watch) || !slices.ContainsFunc(d.ticks[watch.Index], func(t tick) bool { return t.left == 0 }) {
			continue
		}
		if holds, err := d.isMet(w, watch); err != nil {
			return err
		} else if !holds {
			d.ticks[watch.Index] = slices.Repeat([]tick{{left: 1}}, len(d.ticks[watch.Index]))
		}
	}
	return nil
}

// overlapKey returns the entry of the scripts table for the task of a watch, or "".
func (d *data) overlapKey(w *compile.Watch) string {
	if w.Event != nil || d.scriptOf(w.Node) == nil {
		return ""
	}
	return d.scriptKey(w.Node)
}

// noteOverlaps records the scripts that are running together while time is about to pass.
func (d *data) noteOverlaps(now time.Duration) {
	var running []string
	for _, watch := range d.Watches {
		for _, t := range d.ticks[watch.Index] {
			if key := d.overlapKey(watch); key != "" && t.due > now {
				running = append(running, key)
			}
		}
	}
	if len(running) < 2 {
		return
	}
	d.history.Overlaps = slices.Clone(d.history.Overlaps)
	for i, a := range running {
		for _, b := range running[:i] {
			d.history.Overlaps = append(d.history.Overlaps, [2]string{min(a, b), max(a, b)})
		}
	}
	d.history = d.history.Canonical()
}
