package bpmndata

import (
	"slices"

	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/compile"
)

// The resources are the loop counters, the watches, the lists of the script, and for each process
// instance its memory as a whole and each of its variables. Whoever uses a
// variable reads the whole, so that replacing the whole conflicts with all.

func (s *semantics) watchResource(w *compile.Watch) explore.Resource {
	return explore.Resource(s.Counters + w.Index)
}

func (s *semantics) memoryResource(i *compile.Instance) explore.Resource {
	return explore.Resource(s.Counters + len(s.Watches) + len(s.lengths) + i.Index*(1+len(s.variables)))
}

func (s *semantics) variableResource(i *compile.Instance, name string) explore.Resource {
	return s.memoryResource(i) + 1 + explore.Resource(s.variables[name])
}

type access struct {
	explore.Access
	*semantics
}

func (s *semantics) Access(t petri.Transition) explore.Access {
	a, ins := access{semantics: s}, s.inscription(t)
	for _, e := range s.expressions(ins) {
		a.evaluates(e, ins.Site)
	}
	switch ins.Op {
	case compile.Start, compile.Receive, compile.Broadcast, compile.StandIn:
		a.write(explore.Environment)
		a.replaces(ins.Instance)
	case compile.Hear, compile.Miss:
		a.read(explore.Environment)
		a.replaces(ins.Instance)
	case compile.Signal:
		a.write(explore.Environment)
	case compile.Begin, compile.Iterate, compile.Repeat, compile.Finish:
		a.write(explore.Resource(ins.Iteration.Counter))
	case compile.Occur, compile.Perform, compile.Opaque:
		a.performs(ins)
	}
	a.turns(decidedBy(ins))
	if ins.Op == compile.Exhaust {
		a.turns(list{ins.Node.Element, ofTruths})
	}
	if ins.Watch != nil && isNamed(ins.Watch) {
		a.read(s.watchResource(ins.Watch))
	}
	if effects := s.effects[t]; effects != nil {
		for _, v := range effects.visits {
			a.concludes(v.Element, v.Site)
		}
		for _, c := range slices.Concat(effects.opens, effects.completes) {
			a.concludes(c.Owner.Element, c.Outer)
		}
	}
	if ins.Fails != compile.NoFailure || s.asked.raised && raises(ins) {
		a.Adds = append(a.Adds, explore.Seen)
	}
	for _, arc := range s.Model().Net.Effect(t) {
		if a.replaces(s.slots[arc.Place]); s.slots[arc.Place] != nil && arc.Weight > 0 {
			a.write(lastInstance)
		}
		for _, w := range s.watchers[arc.Place] {
			a.write(s.watchResource(w))
			if arc.Weight > 0 {
				a.arms(w)
			}
		}
	}
	return a.Access
}

func (a *access) read(r explore.Resource)  { a.Reads = append(a.Reads, r) }
func (a *access) write(r explore.Resource) { a.Writes = append(a.Writes, r) }

// lastInstance is which one started last.
const lastInstance = explore.Environment - 1

func (a *access) turns(l list) {
	if i, counted := a.script.turns[l]; counted {
		a.write(explore.Resource(a.Counters + len(a.Program.Watches) + i))
	}
}

// concludes records that the extensions or the entry of an element may read and write anything that it sees.
func (a *access) concludes(e *petri.Element, site compile.Site) {
	a.replaces(site.Instance)
	a.turns(list{e, ofRuns})
	a.readsCounters(site)
}

func (a *access) readsCounters(site compile.Site) {
	for it := site.Iteration; it != nil; it = it.Outer {
		a.read(explore.Resource(it.Counter))
	}
}

func (a *access) evaluates(e *bpmn.Expression, site compile.Site) {
	f := a.formulas[formulaKey{e.Text, e.Language}]
	if f.Expr == nil || site.Instance == nil {
		return
	}
	a.read(a.memoryResource(site.Instance))
	for _, name := range f.Variables() {
		a.read(a.variableResource(site.Instance, name))
		if it := binder(site, name); it != nil {
			a.read(explore.Resource(it.Counter))
		}
		if _, isAttribute := (counter{}).attribute(name, &compile.Iteration{Loop: &bpmn.Loop{Multi: true}}); isAttribute && site.Iteration != nil {
			a.read(explore.Resource(site.Iteration.Counter))
		}
	}
}

func (a *access) arms(w *compile.Watch) {
	if !isConditional(w) {
		a.read(explore.Environment)
	}
	if w.Event != nil {
		a.turns(list{w.Node.Element, ofTruths})
	} else if a.turns(list{w.Node.Element, ofRuns}); keepsLocals(w.Node, a.scriptOf(w.Node)) {
		a.concludes(w.Node.Element, w.Site)
	}
	if w.Event != nil && !w.Event.Value.Blank() {
		a.evaluates(w.Event.Value, w.Site)
	}
	if isNamed(w) {
		a.evaluates(w.Event.Subject.Computed, w.Site)
	}
}

func (a *access) performs(ins *compile.Inscription) {
	if a.isTracked(ins.Watch) {
		a.write(a.watchResource(ins.Watch))
		a.arms(ins.Watch)
	}
	for _, targets := range a.targets {
		if slices.Contains(targets, ins.Node) {
			a.write(explore.Environment)
			a.replaces(ins.Instance)
		}
	}
	if ins.Op != compile.Occur && a.computes(ins.Node) {
		a.concludes(ins.Node.Element, ins.Site)
	}
	assigned := a.assigned(ins)
	for _, name := range assigned {
		a.write(a.variableResource(ins.Instance, name))
	}
	if len(assigned) > 0 {
		a.read(a.memoryResource(ins.Instance))
		a.rearms(ins.Instance)
	}
	script := a.performed(ins)
	if script == nil {
		return
	}
	if len(script.Mark) > 0 {
		a.write(explore.Environment) // a later mark replaces an earlier one
	} else if script.Log != "" {
		a.Adds = append(a.Adds, explore.Seen)
	}
}

// replaces records that any variable of the instance may change.
func (a *access) replaces(i *compile.Instance) {
	if i != nil {
		a.write(a.memoryResource(i))
		a.rearms(i)
	}
}

// rearms records what follows from a write: the tester can see it, and [data.rearm] runs.
func (a *access) rearms(i *compile.Instance) {
	a.Adds = append(a.Adds, explore.Seen)
	for _, w := range a.Program.Watches {
		if w.Instance == i && isConditional(w) {
			a.write(a.watchResource(w))
			a.arms(w)
		}
	}
}
