package bpmndata

import (
	"slices"
	"strings"

	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/compile"
)

// The resources are the loop counters, the watches, the lists of the script, each process instance,
// and for each scope its memory as a whole and each of its variables. Whoever uses a variable reads
// its instance and the memory of its process, so that replacing one of those conflicts with all.

func (s *semantics) watchResource(w *compile.Watch) explore.Resource {
	return explore.Resource(s.Counters + w.Index)
}

func (s *semantics) instanceResource(i *compile.Instance) explore.Resource {
	return explore.Resource(s.Counters + len(s.Watches) + len(s.lengths) + i.Index)
}

func (s *semantics) memoryResource(in *scope) explore.Resource {
	return explore.Resource(s.Counters + len(s.Watches) + len(s.lengths) + len(s.Instances) + in.index*(1+len(s.variables)))
}

// variableResource is shared by the names that have no number.
func (s *semantics) variableResource(in *scope, name string) explore.Resource {
	number, known := s.variables[name]
	if !known {
		return s.memoryResource(in.process())
	}
	return s.memoryResource(in.home(name)) + 1 + explore.Resource(number)
}

type access struct {
	explore.Access
	*semantics
}

func (s *semantics) Access(t petri.Transition) explore.Access {
	a, ins := access{semantics: s}, s.InscriptionOf(t)
	for _, e := range s.expressions(ins) {
		a.evaluates(e, ins.Site)
	}
	switch ins.Op {
	case compile.Start, compile.Receive, compile.Broadcast, compile.StandIn:
		a.write(explore.Environment)
		a.replaces(ins.Instance)
		a.awaitsInput(ins)
	case compile.Hear, compile.Miss:
		a.read(explore.Environment)
		a.replaces(ins.Instance)
	case compile.Signal:
		a.write(explore.Environment)
		a.enters(ins.Node, ins.Site)
	case compile.Finish:
		if ins.Node.Loop.Condition == nil {
			a.Adds = append(a.Adds, explore.Resource(ins.Iteration.Counter))
			break
		}
		fallthrough
	case compile.Begin, compile.Iterate, compile.Repeat:
		a.write(explore.Resource(ins.Iteration.Counter))
	case compile.Occur, compile.Perform, compile.Opaque:
		a.performs(ins)
	}
	a.transfers(t)
	a.turns(decidedBy(ins))
	if ins.Op == compile.Exhaust {
		a.turns(list{ins.Node.Element, ofTruths})
	}
	if ins.Watch != nil && ins.Event != nil {
		a.read(s.watchResource(ins.Watch))
	}
	if effects := s.effects[t]; effects != nil {
		a.applies(effects)
	}
	if ins.Fails != compile.NoFailure || s.asked.raised && raises(ins) {
		a.Adds = append(a.Adds, explore.Seen)
	}
	for _, arc := range s.Model().Net.Effect(t) {
		if a.replaces(s.slots[arc.Place]); s.slots[arc.Place] != nil && arc.Weight > 0 {
			a.write(lastInstance)
		} else if s.slots[arc.Place] != nil && slices.ContainsFunc(s.steps, func(step *suite.Step) bool { return step.Key != nil }) {
			a.write(explore.Environment) // a message may wait for the end of the instance with its key
		}
		for _, w := range s.watchers[arc.Place] {
			a.write(s.watchResource(w))
			if arc.Weight > 0 {
				a.arms(w)
			} else if s.concludesByLeaving(w, t) {
				a.concludes(w.Node, w.Site)
			}
		}
	}
	return a.Access
}

func (a *access) read(r explore.Resource)  { a.Reads = append(a.Reads, r) }
func (a *access) write(r explore.Resource) { a.Writes = append(a.Writes, r) }

// awaitsInput records that only a step of the case can bring about a start, a message or a signal.
func (a *access) awaitsInput(ins *compile.Inscription) {
	if ins.Node != nil && a.choices[ins.Node] != nil {
		return // The case may say that it occurs by itself.
	}
	kind := map[compile.Op]suite.StepKind{compile.Start: suite.Start, compile.Receive: suite.Message, compile.Broadcast: suite.Signal}[ins.Op]
	a.Stalled = func(d explore.Data) bool {
		return !slices.ContainsFunc(d.(*data).inputs, func(l input) bool { return l.Kind == kind || l.Kind == suite.Trigger })
	}
}

// lastInstance is which one started last. The channels follow it downwards.
const lastInstance = explore.Environment - 1

func (a *access) turns(l list) {
	if i, counted := a.script.turns[l]; counted {
		a.write(explore.Resource(a.Counters + len(a.Program.Watches) + i))
	}
}

func (a *access) applies(all *effects) {
	for _, v := range all.visits {
		a.replaces(v.Instance)
		a.turns(list{v.Element, ofRuns})
		a.readsVariables(v.Site, loopCounter, "nrOfInstances")
	}
	for _, c := range all.opens {
		a.enters(c.Owner, c.Outer)
	}
	for _, c := range slices.Concat(all.stops, all.completes) {
		a.turns(list{c.Owner.Element, ofRuns})
		a.concludes(c.Owner, c.Outer)
	}
	for _, l := range all.ends {
		body := a.scopes.collecting[l.Iteration.Counter]
		a.writesVariables(body.outer, body.names...)
	}
}

// enters records what the input mappings of n, and those of its call, may read. The variables
// that they make are new, so no other step can use them at the same time.
func (a *access) enters(n *bpmn.Node, site compile.Site) {
	for x := range extensions(n, bpmn.InputMapping, bpmn.InitialValue, bpmn.CallInput) {
		if a.maps(x, site); x.All {
			a.replacesProcess(site)
		}
	}
}

// concludes records what the end of an instance of the activity n may read and write.
func (a *access) concludes(n *bpmn.Node, site compile.Site) {
	in, locals, sealed := a.scopes.at(site), localsOf(n), isSealed(n)
	yields := func(names ...string) {
		if !sealed {
			a.writesVariables(in, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(locals, name) })...)
		}
	}
	yields(a.assigned(n)...)
	if n.Decides() {
		a.readsVariables(site, n.Decision.Reads()...)
		yields(n.Decision.Writes()...)
	} else if decides(n) || n.Script != "" && a.entries[n.Element] != nil {
		a.replacesProcess(site)
		a.readsVariables(site, loopCounter, "nrOfInstances")
	}
	for x := range extensions(n, bpmn.Result, bpmn.OutputMapping, bpmn.CallOutput) {
		switch a.maps(x, site); {
		case x.Code != "", x.All && !sealed:
			a.replacesProcess(site)
		case x.Element != nil && len(x.Writes) > 0: // each instance has its own item of the collection
			a.Adds = append(a.Adds, a.variableResource(in, x.Writes[0]))
		case x.Kind != bpmn.Result && !(sealed && isMulti(n) && len(x.Writes) > 0 && slices.Contains(locals, x.Writes[0])):
			a.writesVariables(in, x.Writes...)
		default:
			yields(x.Writes...)
		}
	}
	if isMulti(n) && n.Loop.Condition != nil {
		a.write(explore.Resource(site.Iteration.Counter))
	}
}

func (a *access) maps(x *bpmn.Extension, site compile.Site) {
	if x.ByName {
		a.readsVariables(site, x.Variable())
	}
	for _, source := range x.Sources() {
		a.evaluates(source, site)
	}
}

func (a *access) evaluates(e *bpmn.Expression, site compile.Site) {
	f := a.formula(e)
	if f.Expr == nil {
		return
	}
	a.readsVariables(site, f.Variables()...)
	if strings.Contains(e.Text, "now") || strings.Contains(e.Text, "today") {
		a.read(explore.Environment)
	}
	if a.fallible {
		a.Adds = append(a.Adds, explore.Seen)
	}
}

func (a *access) readsVariables(site compile.Site, names ...string) {
	in, it := a.scopes.at(site), site.Iteration
	if in == nil || len(names) == 0 {
		return
	}
	a.uses(in)
	for _, name := range names {
		if _, numbered := a.variables[name]; numbered {
			a.read(a.variableResource(in, name))
		}
		if _, counts := (counter{}).attribute(name); it != nil && (counts || name == loopCounter && it.Ordinal == 0) {
			a.read(explore.Resource(it.Counter))
		}
	}
}

func (a *access) writesVariables(in *scope, names ...string) {
	for _, name := range names {
		a.write(a.variableResource(in, name))
	}
	if len(names) > 0 {
		a.uses(in)
		a.rearms(in.instance)
	}
}

func (a *access) uses(in *scope) {
	a.Reads = append(a.Reads, a.instanceResource(in.instance), a.memoryResource(in.process()))
}

func (a *access) arms(w *compile.Watch) {
	if !isConditional(w) {
		a.read(explore.Environment)
	}
	if w.Event == nil {
		a.turns(list{w.Node.Element, ofRuns})
		a.enters(w.Node, w.Site)
		return
	}
	a.turns(list{w.Node.Element, ofTruths})
	if !w.Event.Value.Blank() {
		a.evaluates(w.Event.Value, w.Site)
	}
	if isNamed(w) {
		a.evaluates(w.Event.Subject.Computed, w.Site)
	}
	for x := range extensions(w.Node, bpmn.CorrelationKey) {
		a.maps(x, w.Site)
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
	if ins.Op != compile.Occur {
		a.concludes(ins.Node, ins.Site)
	}
	if entry := a.entries[ins.Node.Element]; ins.Op == compile.Perform && entry != nil &&
		!slices.ContainsFunc(entry.Runs, func(r suite.Run) bool { return !r.Waits || r.Escalate != "" }) {
		a.Stalled = func(d explore.Data) bool {
			return !slices.ContainsFunc(d.(*data).inputs, func(l input) bool { return isDirect(l) && d.(*data).addresses(l, ins) })
		}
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
		a.write(a.instanceResource(i))
		a.rearms(i)
	}
}

// replacesProcess records that any variable which a site sees may be read or changed.
func (a *access) replacesProcess(site compile.Site) {
	in := a.scopes.at(site)
	a.uses(in)
	a.write(a.memoryResource(in.process()))
	a.rearms(in.instance)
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
