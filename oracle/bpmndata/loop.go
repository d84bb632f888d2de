package bpmndata

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/internal/expr"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/translate/bpmn/compile"
)

const loopCounter = "loopCounter"

// A counter is the progress of a loop or multi-instance activity.
type counter struct {
	total, started, completed int
	// items is the collection as it was at the start, or nil.
	items *expr.List
}

// attribute returns a runtime attribute of the loop, under its name in the
// standard (tables 10.27 and 10.30) or in engines. It is negative where it cannot be told.
func (c counter) attribute(name string, it *compile.Iteration) (int, bool) {
	if name == loopCounter {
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

// binder returns the nearest multi-instance activity around site whose element has the name, or nil.
func binder(site compile.Site, name string) *compile.Iteration {
	it := site.Iteration
	for it != nil && it.Loop.Item != name {
		it = it.Outer
	}
	return it
}

// element returns the item of the collection that the running instance has.
func (e evaluator) element(it *compile.Iteration) (expr.Value, error) {
	c := e.counters[it.Counter]
	ordinal, _ := c.attribute(loopCounter, it)
	if c.items == nil || ordinal < 1 || ordinal > len(c.items.Items) {
		return nil, dataerr.Unsupportedf("%s, where the instances have no collection or cannot be told apart", it.Loop.Item)
	}
	return c.items.Items[ordinal-1], e.shares()
}

// between reports whether some instances have started, and not all.
func (c counter) between() bool { return 0 < c.started && c.started < c.total }

// instances returns the counter with which a multi-instance activity starts. The case decides if the model does not.
func (e evaluator) instances() (counter, error) {
	c, err := e.stated()
	if err == nil {
		return c, nil
	}
	size, given := e.size(e.node)
	return counter{total: size}, errorUnless(given, err)
}

func (e evaluator) stated() (counter, error) {
	l := e.node.Loop
	e.site.Iteration = e.site.Iteration.Outer
	if l.Cardinality == nil && l.Collection == "" {
		return counter{}, unsupported(e.node.Position, "%s has neither a cardinality nor a collection", e.node.Element)
	}
	value, err := e.value(cmp.Or(l.Cardinality, collection(e.node)))
	if err != nil {
		return counter{}, err
	}
	if l.Cardinality == nil {
		items, ok := value.(*expr.List)
		if !ok {
			return counter{}, unsupported(e.node.Position, "the collection %q of %s, which is %.80s and no list", l.Collection, e.node.Element, value)
		}
		return counter{total: len(items.Items), items: items}, nil
	}
	n, err := strconv.ParseUint(value.String(), 10, 31)
	if err != nil {
		return counter{}, diag.Errorf(l.Cardinality.Position, "the cardinality %q of %s is %.80s, which is no number of instances", l.Cardinality.Text, e.node.Element, value)
	}
	return counter{total: int(n)}, nil
}

// begins reports whether the net's number of parallel instances is the one that data asks for.
func (e evaluator) begins(ins *compile.Inscription) (bool, error) {
	if l := e.node.Loop; !l.Multi || l.Sequential {
		return true, nil
	}
	c, err := e.instances()
	if err == nil && ins.Value && c.total > ins.Count {
		err = &explore.BoundError{Element: e.node.Element, Has: ins.Count, Needs: c.total}
	}
	return c.total == ins.Count, err
}

// repeats reports whether a sequential loop makes another iteration (13.3.6, 13.3.7).
func (e evaluator) repeats() (bool, error) {
	l, c := e.node.Loop, e.counters[e.site.Iteration.Counter]
	switch {
	case l.Multi && (!c.between() || l.Condition == nil):
		return c.started < c.total, nil
	case l.Multi:
		e.completing = true
		met, err := e.decide(l.Condition)
		return !met, err
	case l.Maximum != nil && (c.started >= *l.Maximum || l.Condition.Blank()):
		again, given := e.truth(e.node)
		return c.started < *l.Maximum && (again || !given), nil
	}
	e.upcoming = l.TestBefore
	return e.decide(l.Condition)
}

// count applies a step of a loop to its counter.
func (e evaluator) count(ins *compile.Inscription) (err error) {
	l, c := e.node.Loop, &e.counters[ins.Iteration.Counter]
	switch {
	case ins.Op == compile.Begin && l.Multi:
		*c, err = e.instances()
		c.started = ins.Count
	case ins.Op == compile.Begin, ins.Op == compile.Repeat && !ins.Value:
		*c = counter{}
	case ins.Op == compile.Finish:
		c.completed++
	default:
		// A loop that nobody counts has finitely many states, even if it never ends.
		if _, read := e.variables[loopCounter]; read || l.Multi || l.Maximum != nil {
			c.completed, c.started = c.started, c.started+1
		}
	}
	return err
}
