package bpmndata

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/expr"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/compile"
)

// Mappings and listeners are not run. What they may write becomes unknown, so
// that exactly the cases which read it have no verdict. Messages name an
// extension and never quote it, since it may hold a secret.

// An unknown is the value of a variable that an extension may have written.
type unknown struct {
	expr.Null
	by *bpmn.Extension
	// lasting is set if that may happen again at any time.
	lasting bool
}

func (u unknown) String() string { return fmt.Sprint(u.by.Position, u.lasting) }

// everyVariable is the entry of a memory that says that no value in it is known.
const everyVariable = ""

// skipSwitches are the variables by which an instance enables skip expressions.
var skipSwitches = []string{"_FLOWABLE_SKIP_EXPRESSION_ENABLED", "_ACTIVITI_SKIP_EXPRESSION_ENABLED"}

func (s *semantics) prepareExtensions() {
	s.visits, s.callers = map[petri.Transition][]*compile.Visit{}, map[*bpmn.Process][]*bpmn.Node{}
	for _, v := range s.Visits {
		for _, t := range v.Transitions {
			s.visits[t] = append(s.visits[t], v)
		}
	}
	for _, d := range append([]*bpmn.Definitions{s.definitions}, s.definitions.Called...) {
		for n := range d.Nodes() {
			if n.Call != nil && n.Call.Process != nil {
				s.callers[n.Call.Process] = append(s.callers[n.Call.Process], n)
			}
		}
	}
}

// extension returns the first extension of n that is of one of the kinds, or nil.
func extension(n *bpmn.Node, kinds ...bpmn.ExtensionKind) *bpmn.Extension {
	if i := slices.IndexFunc(n.Extensions, func(x bpmn.Extension) bool { return slices.Contains(kinds, x.Kind) }); i >= 0 {
		return &n.Extensions[i]
	}
	return nil
}

// mayStart reports whether the step can create an instance.
func (s *semantics) mayStart(step *suite.Step) bool {
	return step.Kind == suite.Start || slices.ContainsFunc(s.Inscriptions, func(i compile.Inscription) bool {
		return i.Instance == nil && (i.Op == compile.Receive && slices.Contains(messageNames(&i), step.Name) || i.Op == compile.Hear && step.Kind == suite.Signal)
	})
}

// visit applies the extensions of an element that a token reaches or leaves.
func (d *data) visit(v *compile.Visit) error {
	for i := range v.Extensions {
		x := &v.Extensions[i]
		switch x.Kind {
		case bpmn.Unknown:
			return unsupported(x.Position, "%s, at %s", x.Name, v.Element)
		case bpmn.Listener:
			d.set(v.Instance, everyVariable, unknown{by: x, lasting: true})
		case bpmn.Skip:
			for _, name := range append(skipSwitches, everyVariable) {
				if value := d.memories[v.Instance.Index][name]; value != nil && value != expr.Bool(false) {
					return unsupported(x.Position, "%s, at %s, in an instance that may enable it", x.Name, v.Element)
				}
			}
		default:
			d.overwrite(v, x)
		}
	}
	return nil
}

// overwrite makes unknown what a mapping or a result writes at this visit.
func (d *data) overwrite(v *compile.Visit, x *bpmn.Extension) {
	// A loop writes after each round, and a throw event may never be left.
	early := v.Node == nil || v.Node.Loop != nil || v.Node.Type.Throws()
	for _, name := range x.Writes {
		switch {
		case x.Kind == bpmn.InitialValue && v.Node == nil && d.memories[v.Instance.Index][name] == nil:
			d.set(v.Instance, name, unknown{by: x})
		case x.Kind == bpmn.Result && v.Node != nil && d.scriptOf(v.Node) != nil: // the suite says what the task yields
		case (x.Kind == bpmn.OutputMapping || x.Kind == bpmn.CallOutput || x.Kind == bpmn.Result) && (v.Leaving || early):
			d.set(v.Instance, name, unknown{by: x, lasting: v.Node != nil && v.Node.Loop != nil})
		}
	}
}

// read returns the value of a variable as the node n sees it, or nil if it has none.
func (d *data) read(i *compile.Instance, n *bpmn.Node, name string) (expr.Value, error) {
	m, x := d.memories[i.Index], d.separates(i, n, name, bpmn.CallInput, map[*bpmn.Process]bool{})
	if u, ok := cmp.Or(m[everyVariable], m[name]).(unknown); ok {
		x = u.by
	}
	if x != nil {
		return nil, dataerr.Unsupportedf("%s, whose value depends on the %s in line %d", name, x.Name, x.Position.Line)
	}
	return m[name], nil
}

// assign sets a variable on behalf of the node n.
func (d *data) assign(i *compile.Instance, n *bpmn.Node, name string, value expr.Value) error {
	if x := d.separates(i, n, name, bpmn.CallOutput, map[*bpmn.Process]bool{}); x != nil {
		return unsupported(x.Position, "a value for %s at %s, where the %s decides who sees it", name, n.Element, x.Name)
	}
	// In Camunda 8, only what a node maps leaves it.
	if x := extension(n, bpmn.OutputMapping); x != nil && n.Scope.Process.Definitions.Engine == bpmn.Camunda8 {
		value = unknown{by: x}
	}
	d.set(i, name, value)
	return nil
}

// separates returns an extension by which the variable that n reads or writes
// may be another than that of the instance, or nil. The direction in which a call
// would have to pass it is CallInput for reading, and CallOutput for writing.
func (s *semantics) separates(i *compile.Instance, n *bpmn.Node, name string, direction bpmn.ExtensionKind, seen map[*bpmn.Process]bool) *bpmn.Extension {
	p := n.Scope.Process
	for ; n != nil; n = n.Scope.Owner {
		for k, x := range n.Extensions {
			if (x.Kind == bpmn.InputMapping || x.Kind == bpmn.InitialValue) && slices.Contains(x.Writes, name) {
				return &n.Extensions[k]
			}
		}
	}
	if seen[p] {
		return nil
	}
	seen[p] = true
	for _, call := range s.callers[p] {
		if p == i.Process && call.Scope.Process != p && len(s.callers[call.Scope.Process]) == 0 {
			continue // it is no part of this instance
		}
		if x := cmp.Or(withholds(call, name, direction), s.separates(i, call, name, direction, seen)); x != nil {
			return x
		}
	}
	return nil
}

// withholds returns a mapping of a call that does not simply pass the variable on in the direction, or nil.
func withholds(call *bpmn.Node, name string, direction bpmn.ExtensionKind) *bpmn.Extension {
	passes := false
	for k, x := range call.Extensions {
		if x.Kind == direction && !x.All && slices.Contains(x.Writes, name) || x.Kind == bpmn.OutputMapping && direction == bpmn.CallOutput {
			return &call.Extensions[k]
		}
		passes = passes || x.Kind == direction && x.All
	}
	if passes {
		return nil
	}
	return extension(call, bpmn.CallInput, bpmn.CallOutput)
}
