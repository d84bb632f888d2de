package rules

import (
	"encoding/xml"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/wsdl"
)

func rethrowInCatch(s *subject, r *reporter) {
	for a := range bpel.All[*bpel.Rethrow](s.Process) {
		if a.Catch == nil {
			r.Report(at(a.Node), "%s has no fault to rethrow; move it into a catch or catchAll, or use throw", a.Element)
		}
	}
}

func compensationInHandler(kind string) check {
	return func(s *subject, r *reporter) {
		for a := range bpel.All[*bpel.Compensate](s.Process) {
			if a.Within == nil && a.Element.Kind == kind {
				r.Report(at(a.Node), "%s is outside any fault, compensation or termination handler; move it into one", a.Element)
			}
		}
	}
}

func noCatchOfExitingFault(s *subject, r *reporter) {
	for scope := range bpel.All[*bpel.Scope](s.Process) {
		for _, c := range scope.Catches {
			if scope.ExitOnStandardFault && bpel.Exits(c.FaultName) {
				r.Report(at(c.Node), "%s exits on %s, so this catch never runs; remove it or set exitOnStandardFault=\"no\"", scope.Element, c.FaultName.Local)
			}
		}
	}
}

// A scopedName is the name of an activity within its enclosing scope.
type scopedName struct {
	scope *bpel.Scope
	name  string
}

func scopedNameOf(a bpel.Activity) scopedName {
	return scopedName{a.Base().Enclosing, a.Base().Element.Name}
}

// targeted yields each compensate that names a target, with the activity of that name or nil.
func (s *subject) targeted(yield func(*bpel.Compensate, bpel.Activity) bool) {
	named := map[scopedName]bpel.Activity{}
	for _, a := range s.Activities {
		_, isScope := a.(*bpel.Scope)
		if key := scopedNameOf(a); key.name != "" && (named[key] == nil || isScope) && bpel.Compensable(a) {
			named[key] = a
		}
	}
	for c := range bpel.All[*bpel.Compensate](s.Process) {
		if c.Within != nil && c.TargetName != "" && c.TargetName != bpel.OpaqueName && !yield(c, named[scopedName{c.Within.Scope, c.TargetName}]) {
			return
		}
	}
}

func targetIsChild(s *subject, r *reporter) {
	for c, target := range s.targeted {
		if target == nil {
			r.Report(at(c.Node), "%s has no scope or invoke %q immediately inside it; name one of its own children as the target", c.Within.Scope.Element, c.TargetName)
		}
	}
}

func targetHasHandler(s *subject, r *reporter) {
	// A scope's default handler passes the request on to the scopes inside it.
	undoable := map[*bpel.Scope]bool{}
	for scope := range bpel.All[*bpel.Scope](s.Process) {
		for outer := scope; scope.CompensationHandler != nil && outer != nil && !undoable[outer]; outer = outer.Enclosing {
			undoable[outer] = true
		}
	}
	for c, target := range s.targeted {
		scope, isScope := target.(*bpel.Scope)
		if target != nil && !(isScope && (undoable[scope] || scope.CatchAll != nil || len(scope.Catches) > 0)) {
			r.Report(at(c.Node), "the target, %s, has no fault or compensation handler; give a scope or invoke one, or use compensate", label(target))
		}
	}
}

func noCompensationInRootScope(s *subject, r *reporter) {
	for scope := range bpel.All[*bpel.Scope](s.Process) {
		if scope != s.Scope && scope.CompensationHandler != nil && !bpel.Compensable(scope) {
			r.Report(at(scope.CompensationHandler.Node), "nothing can call this handler, as %s is outermost in a handler; remove it, or wrap that in another scope", scope.Element)
		}
	}
}

func faultHandlersNotEmpty(s *subject, r *reporter) {
	groupNotEmpty(s, r, "faultHandlers", "catch or catchAll", func(s *bpel.Scope) bool { return len(s.Catches) == 0 && s.CatchAll == nil })
}

func eventHandlersNotEmpty(s *subject, r *reporter) {
	groupNotEmpty(s, r, "eventHandlers", "message or alarm handler", func(s *bpel.Scope) bool { return len(s.Events)+len(s.Alarms) == 0 })
}

func groupNotEmpty(s *subject, r *reporter, group, content string, empty func(*bpel.Scope) bool) {
	for scope := range bpel.All[*bpel.Scope](s.Process) {
		if e := xmltree.Child(scope.XML, s.Namespace, group); e != nil && empty(scope) {
			r.Report(s.Document.Position(e), "the %s of %s have no %s; add one or remove the element", group, scope.Element, content)
		}
	}
}

func typedFaultVariable(s *subject, r *reporter) {
	for scope := range bpel.All[*bpel.Scope](s.Process) {
		for _, c := range scope.Catches {
			switch types := given(c.Node, "faultMessageType", "faultElement"); {
			case has(c.Node, "faultVariable") && len(types) != 1:
				r.Report(at(c.Node), "the fault variable %q needs exactly one of faultMessageType and faultElement", attr(c.Node, "faultVariable"))
			case !has(c.Node, "faultVariable") && len(types) > 0:
				r.Report(at(c.Node), "this catch has %s but no faultVariable; add the variable or remove the type", types[0])
			}
		}
	}
}

func distinctCatches(s *subject, r *reporter) {
	type selector struct {
		fault xml.Name
		data  wsdl.Type
	}
	selects := func(c *bpel.Catch) selector {
		if c.Variable != nil {
			return selector{c.FaultName, c.Variable.Type}
		}
		return selector{c.FaultName, wsdl.Type{Message: wsdl.Attr(c.XML, "faultMessageType"), Element: wsdl.Attr(c.XML, "faultElement")}}
	}
	for scope := range bpel.All[*bpel.Scope](s.Process) {
		for again, first := range repeats(scope.Catches, selects) {
			if attr(again.Node, "faultName") != bpel.OpaqueName {
				r.Report(at(again.Node), "the catch at line %d already takes the same faults; merge the two", line(first.Node))
			}
		}
	}
}

func noNestedIsolation(s *subject, r *reporter) {
	reported := map[*bpel.Scope]bool{}
	for scope := range bpel.All[*bpel.Scope](s.Process) {
		for outer := scope.Enclosing; scope.Isolated && outer != nil; outer = outer.Enclosing {
			if outer.Isolated && !reported[outer] {
				r.Report(at(scope.Node), "%s is isolated inside the isolated %s; isolate either the outer scope or those inside it", scope.Element, outer.Element)
				reported[outer], reported[scope] = true, true
			}
		}
	}
}

func uniqueScopeNames(s *subject, r *reporter) {
	named := filter(s.Activities, func(a bpel.Activity) bool {
		scope, ok := a.(*bpel.Scope)
		return ok && !scope.Implicit && scope.Element.Name != ""
	})
	for again, first := range repeats(named, scopedNameOf) {
		r.Report(at(again.Base().Node), "%s has the name of its peer at line %d; rename one", label(again), line(first.Base().Node))
	}
}

func attr(n bpel.Node, name string) string { return xmltree.Attr(n.XML, name) }
func has(n bpel.Node, name string) bool    { return attr(n, name) != "" }

// given returns those of the attributes that n has.
func given(n bpel.Node, names ...string) []string {
	return filter(names, func(name string) bool { return has(n, name) })
}
