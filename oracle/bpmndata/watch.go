package bpmndata

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/petrel/petrel/internal/xml/xsd"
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
	period xsd.Duration
	// name is that of the awaited message or signal, as it was computed when the wait began.
	name string
	// run is what a task will do, if it has an entry, and locals are what its input mappings have made.
	run    *suite.Run
	locals memory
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
func (d *data) ready(ins *compile.Inscription) int {
	if !d.isTracked(ins.Watch) {
		return -1
	}
	if ticks := d.ticks[ins.Watch.Index]; ins.Op != compile.Occur && d.inputFor(ins) >= 0 {
		if i := slices.IndexFunc(ticks, func(t tick) bool { return t.run != nil && t.run.Waits }); i >= 0 {
			return i
		}
	} else if ins.Op == compile.Occur && isConditional(ins.Watch) && d.next(ins.Watch) < 0 && len(ticks) > 0 && d.occurs(ins) {
		return 0
	}
	return d.next(ins.Watch)
}

func (d *data) due(w *explore.World, ins *compile.Inscription) (explore.Guard, error) {
	watch := ins.Watch
	if !d.isTracked(watch) {
		return explore.Guard{Holds: true}, nil
	}
	i := d.ready(ins)
	if i < 0 {
		return explore.Guard{}, nil
	}
	t := d.ticks[watch.Index][i]
	switch {
	case t.run != nil && !endsBy(t.run, ins.Event):
		return explore.Guard{}, nil
	case t.run != nil && t.run.Waits:
		return explore.Guard{Holds: d.inputFor(ins) >= 0}, nil
	case ins.Op == compile.Occur && d.occurs(ins):
		return explore.Guard{Holds: true}, nil
	case isConditional(watch) && watch.Instance == nil: // no variable exists before the start
		return explore.Guard{}, nil
	case isConditional(watch):
		holds, err := d.at(w, watch.Site, watch.Node).condition(watch.Event.Value)
		return explore.Guard{Holds: holds}, errorUnless(d.isScripted(watch.Node), err)
	}
	return explore.Guard{Holds: t.due != explore.Never, At: t.due}, nil
}

// isScripted reports whether the case says when the event n occurs.
func (d *data) isScripted(n *bpmn.Node) bool {
	_, given := d.truth(n)
	return given || d.triggered(n)
}

// follow keeps one tick for each token on an anchor. If a watch has fired for the
// tick at an index other than -1, that token leaves; otherwise it is the oldest.
func (d *data) follow(w *explore.World, fired *compile.Watch, index int, effect []petri.Arc) error {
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
	for _, arc := range effect {
		for _, watch := range d.watchers[arc.Place] {
			for range -arc.Weight {
				at := 0
				if index >= 0 && fired.Anchor == arc.Place {
					at = index
				}
				d.ticks[watch.Index] = slices.Delete(slices.Clone(d.ticks[watch.Index]), at, at+1)
			}
			for range arc.Weight {
				if err := d.arm(w, watch); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// after returns the time on the logical clock that lies a period after from.
func (d *data) after(from time.Duration, period xsd.Duration) time.Duration {
	return max(from, period.AddTo(d.epoch.Add(from)).Sub(d.epoch))
}

func (d *data) arm(w *explore.World, watch *compile.Watch) error {
	t := tick{left: 1}
	switch {
	case watch.Event == nil:
		t = d.startTask(w, watch)
	case isNamed(watch):
		var err error
		if t.name, err = d.at(w, watch.Site, watch.Node).name(watch.Event.Subject); err != nil {
			return err
		}
		if len(d.ticks[watch.Index]) > 0 && !d.awaits(watch, t.name) {
			return unsupported(watch.Node.Position, "tokens that wait at %s for different names", watch.Node.Element)
		}
	case !isConditional(watch):
		schedule, err := d.at(w, watch.Site, watch.Node).schedule(watch.Event)
		if _, held := d.truth(watch.Node); held || (err != nil || watch.Instance == nil) && d.triggered(watch.Node) {
			t = tick{due: explore.Never, left: bpmn.Forever}
			break
		}
		if err != nil {
			return err
		}
		t = tick{due: d.after(w.Now(), schedule.Period), left: schedule.Times, period: schedule.Period}
		if schedule.Start != nil {
			t.due = max(w.Now(), schedule.Start.Time.Sub(d.epoch))
		}
		if t.left == bpmn.Forever && t.period.Sign() <= 0 {
			return unsupported(watch.Event.Value.Position, "the cycle %q, which fires for ever at one instant", watch.Event.Value.Text)
		}
	}
	d.ticks[watch.Index] = append(slices.Clip(d.ticks[watch.Index]), t)
	return nil
}

func (d *data) startTask(w *explore.World, watch *compile.Watch) tick {
	t, script := tick{left: 1, run: d.nextRun(watch.Node.Element)}, d.scriptOf(watch.Node)
	var duration time.Duration
	if script != nil {
		duration = script.Duration
	}
	if t.run != nil {
		duration = max(duration, t.run.Duration)
	}
	if t.due = explore.Later(w.Now(), duration); t.run != nil && t.run.Waits {
		t.due = explore.Never
	}
	if keepsLocals(watch.Node, script) {
		t.locals = d.at(w, watch.Site, watch.Node).inputs()
	}
	return t
}

// schedule reads a timer, whose text is ISO 8601 or an expression that gives such a text.
func (e evaluator) schedule(timer *bpmn.Event) (bpmn.Schedule, error) {
	if timer.Value.Blank() {
		return bpmn.Schedule{}, unsupported(e.node.Position, "%s, whose timer has no date, duration or cycle", e.node.Element)
	}
	text := timer.Value.Text
	schedule, err := bpmn.ParseSchedule(timer.Timing, text)
	if err != nil && strings.ContainsAny(text[:1], `$#="'`) {
		value, failure := e.value(timer.Value)
		if failure != nil {
			return schedule, failure
		}
		text = value.String()
		schedule, err = bpmn.ParseSchedule(timer.Timing, text)
	}
	if err != nil {
		return schedule, fmt.Errorf("%s: cannot read the timer %q of %s: %w", timer.Value.Position, text, e.node.Element, err)
	}
	return schedule, nil
}

// rearm lets the conditional events of an instance fire again if their conditions have become false.
func (d *data) rearm(w *explore.World, instance *compile.Instance) error {
	for _, watch := range d.Watches {
		if watch.Instance != instance || !isConditional(watch) || !slices.ContainsFunc(d.ticks[watch.Index], func(t tick) bool { return t.left == 0 }) {
			continue
		}
		if holds, err := d.at(w, watch.Site, watch.Node).condition(watch.Event.Value); err != nil && !d.isScripted(watch.Node) {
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
