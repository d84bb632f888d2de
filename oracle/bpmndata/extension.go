package bpmndata

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/petrel/petrel/internal/expr"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/compile"
)

// Mappings are run as far as their expressions can be evaluated. What else an
// extension may write becomes unknown unless the element has an entry in the
// suite's tasks, so that exactly the cases which read it have no verdict. Messages
// name an extension and never quote it, since it may hold a secret.

// An unknown is the value of a variable that an extension may have written.
type unknown struct {
	expr.Null
	by *bpmn.Extension
}

func (u unknown) String() string { return fmt.Sprint(u.by.Position) }

// everyVariable is the entry of an instance's memory that says that no value in it is known.
const everyVariable = ""

// broughtBy, before the id of an event, is the entry with the variables that its trigger has brought.
const broughtBy = "\x00"

// skipSwitches are the variables by which an instance enables skip expressions.
var skipSwitches = []string{"_FLOWABLE_SKIP_EXPRESSION_ENABLED", "_ACTIVITI_SKIP_EXPRESSION_ENABLED"}

// effects are what a transition does beside its inscription, in the order in which it does so.
type effects struct {
	completes []*compile.Copy
	visits    []*compile.Visit
	opens     []*compile.Copy
}

func (s *semantics) prepareExtensions() {
	s.effects, s.copies = map[petri.Transition]*effects{}, map[*compile.Copy]int{}
	s.roots = make([]*compile.Copy, len(s.Instances))
	of := func(t petri.Transition) *effects {
		s.effects[t] = cmp.Or(s.effects[t], &effects{})
		return s.effects[t]
	}
	rank := func(v *compile.Visit) int { return slices.Index([]bool{v.Leaving, v.Node == nil, true}, true) }
	for _, v := range slices.SortedStableFunc(slices.Values(s.Visits), func(a, b *compile.Visit) int { return rank(a) - rank(b) }) {
		for _, t := range v.Transitions {
			if len(v.Extensions) > 0 || s.entries[v.Element] != nil && (v.Node == nil || !performs(v.Node)) {
				of(t).visits = append(of(t).visits, v)
			}
		}
	}
	for _, c := range s.Copies {
		if c.Owner == nil {
			s.roots[c.Outer.Instance.Index] = c
		}
		if c.Owner != nil && len(c.Owner.Extensions) == 0 && s.entries[c.Owner.Element] == nil && !isClosed(c) {
			continue
		}
		if s.copies[c] = len(s.copies); c.Owner == nil {
			continue
		}
		for _, t := range c.Opens {
			of(t).opens = append(of(t).opens, c)
		}
		for _, t := range c.Completes {
			of(t).completes = append(of(t).completes, c)
		}
	}
}

// performs reports whether n has its effect in a step with [compile.Perform] or [compile.Opaque].
func performs(n *bpmn.Node) bool { return IsTask(n) && n.Type != bpmn.ReceiveTask }

// extension returns the first extension of n that is of one of the kinds, or nil.
func extension(n *bpmn.Node, kinds ...bpmn.ExtensionKind) *bpmn.Extension {
	if i := slices.IndexFunc(n.Extensions, func(x bpmn.Extension) bool { return slices.Contains(kinds, x.Kind) }); i >= 0 {
		return &n.Extensions[i]
	}
	return nil
}

// declaring returns the first extension of n that is of one of the kinds and writes the variable, or nil.
func declaring(n *bpmn.Node, name string, kinds ...bpmn.ExtensionKind) *bpmn.Extension {
	if i := slices.IndexFunc(n.Extensions, func(x bpmn.Extension) bool { return slices.Contains(kinds, x.Kind) && slices.Contains(x.Writes, name) }); i >= 0 {
		return &n.Extensions[i]
	}
	return nil
}

func passesAll(call *bpmn.Node, direction bpmn.ExtensionKind) bool {
	return slices.ContainsFunc(call.Extensions, func(x bpmn.Extension) bool { return x.Kind == direction && x.All })
}

// isSealed reports whether only what n maps leaves it, as in Camunda 8.
func isSealed(n *bpmn.Node) bool {
	return n.Scope.Process.Definitions.Engine == bpmn.Camunda8 && extension(n, bpmn.OutputMapping) != nil
}

// isClosed reports whether c sees no variables but its own. A call that says nothing about them shares its caller's.
func isClosed(c *compile.Copy) bool {
	return c.Owner == nil || c.Owner.Call != nil && (c.Owner.Scope.Process.Definitions.Engine == bpmn.Camunda8 || extension(c.Owner, bpmn.CallInput, bpmn.CallOutput) != nil)
}

// mayStart reports whether the step can create an instance.
func (s *semantics) mayStart(step *suite.Step) bool {
	return step.Kind == suite.Start || slices.ContainsFunc(s.Inscriptions, func(i compile.Inscription) bool {
		return i.Instance == nil && (i.Op == compile.Receive && slices.Contains(messageNames(&i), step.Name) ||
			i.Op == compile.Hear && step.Kind == suite.Signal || slices.Contains(s.targets[step], i.Node))
	})
}

func (d *data) applyEffects(w *explore.World, all *effects) error {
	var changed []*compile.Instance
	for _, c := range all.completes {
		if err := d.close(w, c); err != nil {
			return err
		}
		changed = append(changed, c.Outer.Instance)
	}
	for _, within := range []bool{false, true} {
		for _, v := range all.visits {
			if slices.Contains(all.opens, v.Copy) != within {
				continue
			}
			if err := d.visit(w, v); err != nil {
				return err
			}
			changed = append(changed, v.Instance)
		}
		for _, c := range all.opens {
			if !within {
				d.open(w, c)
			}
		}
	}
	for _, instance := range slices.Compact(changed) {
		if err := d.rearm(w, instance); err != nil {
			return err
		}
	}
	return nil
}

// visit applies the extensions of an element that a token reaches or leaves.
func (d *data) visit(w *explore.World, v *compile.Visit) error {
	entry, root, at := d.entries[v.Element], d.roots[v.Instance.Index], d.at(w, v.Site, cmp.Or(v.Node, v.Copy.Model.Nodes[0]))
	// Gateways and throw events may never be left.
	concludes := v.Node == nil || v.Leaving == (v.Node.Type.Catches() || v.Node.Type.IsActivity())
	for i := range v.Extensions {
		switch x := &v.Extensions[i]; {
		case x.Kind == bpmn.Unknown && entry == nil:
			return unsupported(x.Position, "%s, at %s", x.Name, v.Element)
		case x.Kind == bpmn.Unknown:
			d.use.note(entry, 0)
		case x.Kind == bpmn.Listener && entry == nil:
			d.set(root, everyVariable, unknown{by: x})
		case x.Kind == bpmn.Listener:
			if d.use.note(entry, 0); concludes || x.Constant != nil {
				at.write(x, at.store)
			}
		case x.Kind == bpmn.Skip:
			for _, name := range append(skipSwitches, everyVariable) {
				if value := d.memoryOf(root)[name]; value != nil && value != expr.Bool(false) {
					return unsupported(x.Position, "%s, at %s, in an instance that may enable it", x.Name, v.Element)
				}
			}
		case x.Kind == bpmn.InitialValue && v.Node == nil && len(x.Writes) > 0 && d.memoryOf(home(v.Copy, x.Writes[0]))[x.Writes[0]] == nil:
			at.write(x, at.store)
		}
	}
	if !concludes || v.Node != nil && v.Node.Type.IsActivity() && v.Node.Type != bpmn.ReceiveTask {
		return nil
	}
	var run *suite.Run
	if v.Node == nil || v.Node.Type != bpmn.ReceiveTask {
		run = d.nextRun(v.Element)
	} else if entry != nil { // its run was used up when it began to wait
		run = &entry.Runs[len(entry.Runs)-1]
	}
	given, err := returned(run, entry)
	if v.Node == nil {
		for name, value := range given {
			at.store(name, value)
		}
		return err
	}
	brought, _ := d.memoryOf(root)[broughtBy+v.Node.ID].(*expr.Object)
	if brought != nil {
		maps.Copy(given, brought.Fields)
		d.set(root, broughtBy+v.Node.ID, nil)
	}
	at.locals = at.inputs()
	at.conclude(at, given, entry != nil || brought != nil)
	return err
}

// returned returns the variables of a run, which may be nil.
func returned(run *suite.Run, entry *suite.Task) (memory, error) {
	if run == nil {
		return memory{}, nil
	}
	return memoryWith(run.Returns, entry.Position)
}

// inputs returns the variables that the input mappings of the node make.
func (e evaluator) inputs() memory {
	e.locals = memory{}
	for i := range e.node.Extensions {
		if x := &e.node.Extensions[i]; x.Kind == bpmn.InputMapping || x.Kind == bpmn.InitialValue {
			e.write(x, func(name string, value expr.Value) { e.locals[name] = value })
		}
	}
	return e.locals
}

// write hands what an extension assigns to store.
func (e evaluator) write(x *bpmn.Extension, store func(string, expr.Value)) {
	if x.Code != "" {
		e.runCode(x.Code, x, nil, store)
		return
	}
	for _, name := range x.Writes {
		var value expr.Value = unknown{by: x}
		if x.Source != nil {
			value = e.computed(x.Source, x)
		} else if x.Constant != nil {
			value = expr.String(*x.Constant)
		}
		if len(x.Properties) > 0 {
			whole, err := e.lookup(name)
			if value = withField(whole, x.Properties, value); err != nil || value == nil {
				value = unknown{by: x}
			}
		}
		store(name, value)
	}
}

// computed returns the value of an expression of x, which is unknown if it cannot be evaluated.
func (e evaluator) computed(source *bpmn.Expression, x *bpmn.Extension) expr.Value {
	value, err := e.value(source)
	if err != nil {
		return unknown{by: x}
	}
	return value
}

// runCode makes the simple assignments of a script, but none to what is settled.
func (e evaluator) runCode(code string, x *bpmn.Extension, settled memory, store func(string, expr.Value)) {
	for _, a := range bpmn.Assignments(code, x.Position) {
		if a.Source != nil && settled[a.Variable] == nil {
			store(a.Variable, e.computed(a.Source, x))
		}
	}
}

// withField returns a copy of an object with a part replaced, or nil if that cannot be told.
func withField(whole expr.Value, path []string, value expr.Value) expr.Value {
	if _, hidden := value.(unknown); hidden {
		return nil
	}
	if len(path) == 0 {
		return value
	}
	changed := &expr.Object{Fields: map[string]expr.Value{}}
	if object, ok := whole.(*expr.Object); ok {
		maps.Copy(changed.Fields, object.Fields)
	}
	changed.Fields[path[0]] = withField(changed.Fields[path[0]], path[1:], value)
	return changed
}

// conclude applies the results and output mappings of the node, whose expressions
// inner evaluates. Given is what its work has yielded, and scripted is set if that is all.
func (e evaluator) conclude(inner evaluator, given memory, scripted bool) {
	n := e.node
	inner.locals = maps.Collect(maps.All(inner.locals))
	yield := func(name string, value expr.Value) {
		local := IsTask(n) && declaring(n, name, bpmn.InputMapping) != nil && declaring(n, name, bpmn.Result) == nil
		if inner.locals[name] = value; !local && !isSealed(n) {
			e.store(name, value)
		}
	}
	for name, value := range given {
		yield(name, value)
	}
	scriptRuns := n.Script != "" && e.entries[n.Element] != nil
	if scriptRuns {
		inner.runCode(n.Script, &bpmn.Extension{Name: "script", Position: n.Position}, given, yield)
	}
	for i := range n.Extensions {
		x := n.Extensions[i]
		if x.Kind != bpmn.Result {
			continue
		}
		if x.Source == nil && scriptRuns && len(x.Writes) == 1 && x.Name != "dataOutputAssociation" {
			if script := (&bpmn.Expression{Text: n.Script, Language: "java", Position: n.Position}); e.formula(script).err == nil {
				x.Source = script
			}
		}
		inner.write(&x, func(name string, value expr.Value) {
			if _, hidden := value.(unknown); given[name] == nil && (!scripted || !hidden && (e.entries[n.Element] != nil || e.scriptOf(n) == nil)) {
				yield(name, value)
			}
		})
	}
	// Without an entry, what a mapping reads and does not find may be a result of the work.
	inner.strict = !scripted && (IsTask(n) || n.Type.Catches())
	outputs := memory{}
	for i := range n.Extensions {
		x := &n.Extensions[i]
		if x.Kind != bpmn.OutputMapping && x.Kind != bpmn.CallOutput {
			continue
		}
		readsGiven := x.Source != nil && e.formula(x.Source).err == nil && slices.ContainsFunc(e.formula(x.Source).Variables(), func(name string) bool { return given[name] != nil })
		inner.write(x, func(name string, value expr.Value) {
			_, hidden := value.(unknown)
			if given[name] != nil && (hidden || !readsGiven) {
				value = given[name]
			} else if n.Loop != nil && n.Loop.Multi && isSealed(n) { // it may stay with the instance
				value = unknown{by: x}
			}
			if outputs[name] = value; len(x.Properties) > 0 {
				inner.locals[name] = value
			}
		})
	}
	for name, value := range outputs {
		e.store(name, value)
	}
}

func inside(c *compile.Copy) compile.Site {
	return compile.Site{Instance: c.Outer.Instance, Iteration: c.Outer.Iteration, Copy: c}
}

// open gives a sub-process or a called process its variables.
func (d *data) open(w *explore.World, c *compile.Copy) {
	at, own := d.at(w, c.Outer, c.Owner), memory{}
	at.locals = at.inputs()
	if isClosed(c) && passesAll(c.Owner, bpmn.CallInput) {
		for outer := c.Outer.Copy; ; outer = outer.Outer.Copy {
			for name, value := range d.memoryOf(outer) {
				own[name] = cmp.Or(own[name], value)
			}
			if isClosed(outer) {
				break
			}
		}
	}
	if !isClosed(c) || passesAll(c.Owner, bpmn.CallInput) || c.Owner.Scope.Process.Definitions.Engine == bpmn.Camunda8 {
		maps.Copy(own, at.locals)
	}
	for i := range c.Owner.Extensions {
		if x := &c.Owner.Extensions[i]; x.Kind == bpmn.CallInput {
			at.write(x, func(name string, value expr.Value) { own[name] = value })
		}
	}
	d.memories[d.copies[c]] = own
}

// close hands on the variables of a sub-process or a called process, and forgets them.
func (d *data) close(w *explore.World, c *compile.Copy) error {
	at := d.at(w, c.Outer, c.Owner)
	if isClosed(c) && passesAll(c.Owner, bpmn.CallOutput) && !isSealed(c.Owner) {
		for name, value := range d.memoryOf(c) {
			at.store(name, value)
		}
	}
	entry := d.entries[c.Owner.Element]
	given, err := returned(d.nextRun(c.Owner.Element), entry)
	inner := d.at(w, inside(c), c.Owner)
	at.conclude(inner, given, entry != nil)
	d.memories[d.copies[c]] = nil
	return err
}
