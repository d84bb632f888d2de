package values

import (
	"cmp"
	"strings"

	"github.com/petrel/petrel/internal/xml/xsd"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/compile"
	"github.com/petrel/petrel/translate/classes"
)

// delay returns the least and the most seconds after which a timer first goes off, if they are constant.
func (n *net) delay(timer *bpel.Timer, f *compile.Frame) (least, most float64, constant bool) {
	if timer.Until != nil || timer.For == nil && timer.RepeatEvery == nil {
		return 0, 0, false
	}
	text, _ := n.result(cmp.Or(timer.For, timer.RepeatEvery), f).(classes.Value)
	d, err := xsd.ParseDuration(strings.TrimSpace(text.Text))
	if err != nil || d.Sign() < 0 {
		return 0, 0, err == nil
	}
	const day = 24 * 60 * 60
	seconds := float64(d.Seconds) + float64(d.Nanoseconds)/1e9
	return seconds + float64(d.Months)*28*day, seconds + float64(d.Months)*31*day, true
}

// precedes reports whether the first of two timers that are set together is sure to go off first.
func (n *net) precedes(first, second *bpel.Timer, f *compile.Frame) bool {
	_, most, known := n.delay(first, f)
	least, _, bothKnown := n.delay(second, f)
	return known && bothKnown && most < least
}

// fired returns the location that tells whether a timer of an activity has gone off since it was set.
func (n *net) fired(timer *bpel.Timer, ins compile.Inscription) classes.Location {
	f := ins.Frame
	for _, scope := ins.Activity.(*bpel.Scope); scope && (f.Kind != compile.ScopeFrame || f.Scope != ins.Activity); {
		f = f.Parent
	}
	return classes.Location{Variable: n.local(f, timer, classes.Variable{Name: "an alarm has gone off", Initial: &classes.False})}
}

// maxOrdered is the number of timers of one activity up to which they are ordered.
const maxOrdered = 32

func rivalTimers(a bpel.Activity) []*bpel.Timer {
	if all := timers(a); len(all) > 1 && len(all) <= maxOrdered {
		return all
	}
	return nil
}

func (n *net) arm(ins compile.Inscription) (all []classes.Write) {
	for _, timer := range rivalTimers(ins.Activity) {
		all = append(all, classes.Write{To: n.fired(timer, ins), From: classes.False})
	}
	return all
}

// expire returns when a timer can go off: after those that were set with it and are shorter.
func (n *net) expire(a *classes.Action, ins compile.Inscription) classes.Condition {
	var guard classes.And
	for _, timer := range rivalTimers(ins.Activity) {
		if timer == ins.Timers[0] {
			a.Writes = []classes.Write{{To: n.fired(timer, ins), From: classes.True}}
		} else if n.precedes(timer, ins.Timers[0], ins.Frame) {
			guard = append(guard, equals(n.fired(timer, ins), classes.True))
		}
	}
	if guard == nil {
		return nil
	}
	return guard
}
