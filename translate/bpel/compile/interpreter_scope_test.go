package compile_test

import (
	"fmt"
	"slices"

	"github.com/petrel/petrel/translate/bpel"
)

// A mode says what a running scope is busy with.
type mode int

const (
	normal        mode = iota
	faulted            // its body is terminating, and a fault handler is to follow
	catching           // that handler runs
	failing            // that handler has faulted and is terminating
	terminating        // its body is terminating, and the termination handler is to follow
	atTermination      // that handler runs, or is terminating after a fault
)

// A record is an installed compensation handler. It never changes.
type record struct {
	scope *bpel.Scope
	// rounds tells, from the outside in, in which round of what the scope ran.
	rounds []round
	inner  []*record
	key    string
}

type round struct {
	of      bpel.Activity
	number  int
	ordered bool
}

// defaults are the default handlers of a scope.
type defaults struct{ compensate, fault bpel.Activity }

func (in *interpreter) defaultsOf(s *bpel.Scope) defaults {
	if _, known := in.defaults[s]; !known {
		compensate := &bpel.Compensate{Within: &bpel.Handler{Scope: s}}
		rethrow := &bpel.Rethrow{Catch: &bpel.Catch{Handler: bpel.Handler{Scope: s}}}
		in.defaults[s] = defaults{compensate, &bpel.Sequence{Common: bpel.Common{Children: []bpel.Activity{compensate, rethrow}}}}
	}
	return in.defaults[s]
}

func (r *run) enclosing(s *bpel.Scope) *run {
	for r.activity != s && r.undoing != s {
		r = r.parent
	}
	return r
}

func (r *run) ownerOf(a *bpel.Compensate) *run { return r.enclosing(a.Within.Scope) }

// raise ends r with a fault, which the nearest scope takes.
func (r *run) raise(fault string) {
	if r.parent == nil {
		r.end("faulted with " + fault)
		return
	}
	r.vanish()
	scope := r.parent
	for ; ; scope = scope.parent {
		if _, ok := scope.activity.(*bpel.Scope); ok {
			break
		}
	}
	scope.terminateChildren()
	switch scope.mode {
	case normal:
		scope.mode, scope.fault, scope.listening = faulted, fault, false
	case catching:
		scope.mode, scope.fault = failing, fault
	}
}

func (in *interpreter) scope(r *run, add func(string, func())) {
	s := r.activity.(*bpel.Scope)
	switch {
	case r.phase == starting:
		add("", func() {
			r.start(s.Body)
			r.listening = len(s.Events)+len(s.Alarms) > 0
		})
	case r.listening:
		r.events(s, add)
	case r.quiet():
		add("", func() { in.advance(r, s) })
	}
}

func (r *run) events(s *bpel.Scope, add func(string, func())) {
	if r.children[0].phase == over {
		add("", func() { r.listening = false })
	}
	for _, event := range s.Events {
		add(event.Element.String(), func() { r.start(event.Body) })
	}
	for _, alarm := range s.Alarms {
		if alarm.RepeatEvery != nil || !slices.Contains(r.rung, alarm) {
			add(alarm.Element.String(), func() {
				r.start(alarm.Body)
				r.rung = append(r.rung, alarm)
			})
		}
	}
}

// advance takes a scope on whose children have all ended.
func (in *interpreter) advance(r *run, s *bpel.Scope) {
	r.children = nil
	switch {
	case r.mode == faulted:
		handler := in.defaultsOf(s).fault
		i := slices.IndexFunc(s.Catches, func(c *bpel.Catch) bool { return c.FaultName.Local == r.fault })
		if i >= 0 {
			handler = s.Catches[i].Body
		} else if s.CatchAll != nil {
			handler = s.CatchAll.Body
		}
		if i >= 0 || s.CatchAll != nil {
			r.falsifyAllBut(handler)
		}
		r.mode = catching
		r.start(handler)
	case r.mode == terminating:
		handler := in.defaultsOf(s).compensate
		if s.TerminationHandler != nil {
			handler = s.TerminationHandler.Body
		}
		r.mode = atTermination
		r.start(handler)
	case r.dying:
		r.vanish()
	case r.mode == failing:
		r.raise(r.fault)
	case r.parent == nil && r.mode == catching:
		r.end("handled " + r.fault)
	case r.parent == nil:
		r.end("completed")
	case r.mode == normal:
		r.falsifyAllBut(s.Body)
		r.install(s)
		r.complete()
	default:
		r.complete()
	}
}

func (r *run) install(s *bpel.Scope) {
	c := &record{scope: s, inner: r.records}
	for child, owner := r, r.parent; owner.activity != nil; child, owner = owner, owner.parent {
		switch a := owner.activity.(type) {
		case *bpel.While, *bpel.RepeatUntil:
			c.rounds = slices.Insert(c.rounds, 0, round{a, child.number, true})
		case *bpel.ForEach:
			c.rounds = slices.Insert(c.rounds, 0, round{a, child.number, !a.Parallel})
		case *bpel.Scope:
			c.rounds = slices.Insert(c.rounds, 0, round{a, child.number, false})
			c.key = fmt.Sprintf("[%p %v", s, c.rounds)
			for _, inner := range c.inner {
				c.key += inner.key
			}
			if c.key += "]"; owner.mode == normal && undoesSomething(s) {
				owner.records = append(owner.records, c)
			}
			return
		}
	}
}

// undoesSomething reports whether there is a compensation handler on a or on
// any scope in it that could be compensated with it.
func undoesSomething(a bpel.Activity) bool {
	return slices.ContainsFunc(a.Base().Children, func(child bpel.Activity) bool {
		h := child.Base().Handler
		return h != nil && h.Kind == bpel.CompensationHandler || (h == nil || h.Kind == bpel.EventHandler) && undoesSomething(child)
	})
}

func (c *record) isTarget(a *bpel.Compensate) bool { return a.Target == nil || a.Target == c.scope }

func (in *interpreter) compensate(r *run, a *bpel.Compensate, add func(string, func())) {
	owner := r.ownerOf(a)
	due := slices.DeleteFunc(slices.Clone(owner.records), func(c *record) bool { return !c.isTarget(a) })
	if len(due) == 0 && r.quiet() {
		add("", r.complete)
	}
	// r.records lists what it has begun to compensate, in step with its children.
	unfinished := slices.Clone(due)
	for i, child := range r.children {
		if child.phase != over {
			unfinished = append(unfinished, r.records[i])
		}
	}
	for _, c := range due {
		if slices.ContainsFunc(unfinished, func(other *record) bool { return in.cameLater(other, c) }) {
			continue
		}
		add("", func() {
			owner.records = slices.DeleteFunc(owner.records, func(other *record) bool { return other == c })
			handler := &run{parent: r, undoing: c.scope, records: slices.Clone(c.inner)}
			r.children, r.records = append(r.children, handler), append(r.records, c)
			if h := c.scope.CompensationHandler; h != nil {
				handler.start(h.Body)
			} else {
				handler.start(in.defaultsOf(c.scope).compensate)
			}
		})
	}
}

// cameLater reports whether c had to run after d, and so must be compensated before it.
func (in *interpreter) cameLater(c, d *record) bool {
	for i := range min(len(c.rounds), len(d.rounds)) {
		if x, y := c.rounds[i], d.rounds[i]; x.of == y.of && x.number != y.number {
			return x.ordered && x.number > y.number
		}
	}
	pair := [2]*bpel.Scope{d.scope, c.scope}
	if _, known := in.depends[pair]; !known {
		owner := c.scope.Enclosing
		// A link into or out of a peer counts for the whole of it.
		peer := func(a bpel.Activity) bpel.Activity {
			for b := a; b != owner; b = b.Base().Parent {
				if s, ok := b.(*bpel.Scope); ok && s.Enclosing == owner && undoesSomething(s) {
					return s
				}
			}
			return a
		}
		in.depends[pair] = c.scope != d.scope && precedes(owner, event{d.scope, true}, event{c.scope, false}, peer)
	}
	return in.depends[pair]
}
