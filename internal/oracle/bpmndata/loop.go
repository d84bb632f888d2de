package bpmndata

import (
	"strconv"
	"strings"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/internal/oracle/explore"
	"github.com/petrel/petrel/internal/translate/bpmn/compile"
)

// A counter is the progress of a loop or multi-instance activity.
type counter struct{ total, started, completed int }

// attribute returns a runtime attribute of the loop, under its name in the
// standard (tables 10.27 and 10.30) or in engines. It is negative where it cannot be told.
func (c counter) attribute(name string, it *compile.Iteration) (int, bool) {
	if name == "loopCounter" {
		if it.Ordinal != 0 {
			return it.Ordinal, true
		}
		return c.started, true
	}
	if !it.Loop.Multi {
		return 0, false
	}
	switch strings.Replace(name, "nrOf", "numberOf", 1) {
	case "numberOfInstances":
		return c.total, true
	case "numberOfCompletedInstances":
		return c.completed, true
	case "numberOfActiveInstances":
		return c.started - c.completed, true
	case "numberOfTerminatedInstances":
		return 0, true
	}
	return 0, false
}

// cardinality returns the number of instances of a multi-instance activity.
func (e evaluator) cardinality() (int, error) {
	l := e.node.Loop
	e.site.Iteration = e.site.Iteration.Outer
	if l.Cardinality != nil {
		value, err := e.value(l.Cardinality)
		if err != nil {
			return 0, err
		}
		n, err := strconv.ParseUint(value.String(), 10, 31)
		if err != nil {
			return 0, diag.Errorf(l.Cardinality.Position, "the cardinality %q of %s is %s, which is no number of instances", l.Cardinality.Text, e.node.Element, value)
		}
		return int(n), nil
	}
	name := strings.Trim(l.Collection, "=$#{} ")
	if v := e.memories[e.site.Instance.Index][name]; v.list {
		return v.items, e.shares()
	}
	return 0, unsupported(e.node.Position, "%s has no cardinality, and its collection %q is no list among the variables", e.node.Element, l.Collection)
}

// begins reports whether the net's number of parallel instances is the one that data asks for.
func (e evaluator) begins(ins *compile.Inscription) (bool, error) {
	if l := e.node.Loop; !l.Multi || l.Sequential {
		return true, nil
	}
	n, err := e.cardinality()
	if err == nil && ins.Value && n > ins.Count {
		err = &explore.BoundError{Element: e.node.Element, Has: ins.Count, Needs: n}
	}
	return n == ins.Count, err
}

// repeats reports whether a sequential loop makes another iteration (13.3.6, 13.3.7).
func (e evaluator) repeats() (bool, error) {
	l, c := e.node.Loop, e.counters[e.site.Iteration.Counter]
	switch {
	case l.Multi && (c.started == c.total || c.started == 0 || l.Condition == nil):
		return c.started < c.total, nil
	case l.Multi:
		e.completing = true
		met, err := e.condition(l.Condition)
		return !met, err
	case l.Maximum != nil && (c.started >= *l.Maximum || l.Condition.Blank()):
		return c.started < *l.Maximum, nil
	}
	return e.condition(l.Condition)
}

// count applies a step of a loop to its counter.
func (e evaluator) count(ins *compile.Inscription) (err error) {
	l, c := e.node.Loop, &e.counters[ins.Iteration.Counter]
	switch {
	case ins.Op == compile.Begin && l.Multi:
		*c = counter{started: ins.Count}
		c.total, err = e.cardinality()
	case ins.Op == compile.Begin, ins.Op == compile.Repeat && !ins.Value:
		*c = counter{}
	case ins.Op == compile.Finish:
		c.completed++
	default:
		// A loop that nobody counts has finitely many states, even if it never ends.
		if _, read := e.variables["loopCounter"]; read || l.Multi || l.Maximum != nil {
			c.completed, c.started = c.started, c.started+1
		}
	}
	return err
}
