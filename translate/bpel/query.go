package bpel

import (
	"iter"
	"slices"

	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/wsdl"
)

// All yields the activities of type A in document order.
func All[A Activity](p *Process) iter.Seq[A] {
	return func(yield func(A) bool) {
		for _, activity := range p.Activities {
			if a, ok := activity.(A); ok && !yield(a) {
				return
			}
		}
	}
}

// Lineage yields a and then its ancestors, up to the process.
func Lineage(a Activity) iter.Seq[Activity] {
	return func(yield func(Activity) bool) {
		for at := a; at != nil && yield(at); at = at.Base().Parent {
		}
	}
}

// CreatesInstance reports whether a is a start activity.
func CreatesInstance(a Activity) bool {
	switch a := a.(type) {
	case *Receive:
		return a.CreateInstance
	case *Pick:
		return a.CreateInstance
	case *Opaque:
		return a.CreateInstance
	}
	return false
}

// Compensable reports whether the enclosing scope can compensate a: it lies in
// that scope's body or event handlers, not in one of its other handlers.
func Compensable(a Activity) bool {
	for at := range Lineage(a) {
		if c := at.Base(); c.Parent == Activity(c.Enclosing) {
			return c.Handler == nil || c.Handler.Kind == EventHandler
		}
	}
	return false
}

// MissingImports returns the imports, direct or not, whose files could not be read.
func (p *Process) MissingImports() []*wsdl.Import {
	var missing []*wsdl.Import
	for _, i := range p.AllImports() {
		if i.Err != nil {
			missing = append(missing, i)
		}
	}
	return missing
}

// AllImports returns the imports of the process, then those of the imported files.
func (p *Process) AllImports() []*wsdl.Import {
	var all []*wsdl.Import
	for _, i := range p.Imports {
		all = append(all, &i.Import)
	}
	return append(all, p.Definitions.Imports...)
}

// SearchesWSDL reports whether the process is not expected to import its WSDL,
// which is then looked for beside it. 1.1 has imports only as a vendor's addition.
func (p *Process) SearchesWSDL() bool {
	return p.Dialect == BPEL11 || p.Dialect == Draft && len(p.Imports) == 0
}

// Inbounds lists the messages that a itself accepts.
func Inbounds(a Activity) []*Inbound {
	var list []*Inbound
	switch a := a.(type) {
	case *Receive:
		list = append(list, &a.Inbound)
	case *Pick:
		for _, m := range a.Messages {
			list = append(list, &m.Inbound)
		}
	case *Scope:
		for _, e := range a.Events {
			list = append(list, &e.Inbound)
		}
	}
	return list
}

// Acceptor returns the receive, onMessage or onEvent that in belongs to.
func Acceptor(a Activity, in *Inbound) *petri.Element {
	switch i := slices.Index(Inbounds(a), in); a := a.(type) {
	case *Pick:
		return a.Messages[i].Element
	case *Scope:
		return a.Events[i].Element
	}
	return a.Base().Element
}

// Encloses reports whether inner is outer or lies within it.
func Encloses(outer, inner Activity) bool {
	for a := range Lineage(inner) {
		if a == outer {
			return true
		}
	}
	return false
}

// FaultHandlers lists the catches of s and then its catchAll.
func (s *Scope) FaultHandlers() []*Catch {
	if s.CatchAll == nil {
		return slices.Clip(s.Catches)
	}
	return append(slices.Clip(s.Catches), s.CatchAll)
}

// Concurrent reports whether the structure around two activities, which may be
// the same, lets them run at once. It pays no regard to links.
func Concurrent(a, b Activity) bool {
	// below has, for each ancestor of a, its child on the way there.
	below := map[Activity]Activity{a: nil}
	for at := range Lineage(a) {
		below[at.Base().Parent] = at
	}
	isEvent := func(a Activity) bool {
		return a != nil && a.Base().Handler != nil && a.Base().Handler.Kind == EventHandler
	}
	var other Activity
	for at := range Lineage(b) {
		if one, common := below[at]; common {
			switch at := at.(type) {
			case *Flow:
				if one != other {
					return true
				}
			case *ForEach:
				if at.Parallel {
					return true
				}
			case *Scope:
				// The scope itself stands for the onEvents that it has.
				if isEvent(one) || isEvent(other) || len(at.Events) > 0 && (one == nil || other == nil) {
					return true
				}
			}
		}
		other = at
	}
	return false
}

// Correlations returns those of a, as one list for each of its inbounds or for what it sends.
func Correlations(a Activity) (lists [][]*Correlation) {
	switch a := a.(type) {
	case *Invoke:
		return append(lists, a.Correlations)
	case *Reply:
		return append(lists, a.Correlations)
	}
	for _, in := range Inbounds(a) {
		lists = append(lists, in.Correlations)
	}
	return lists
}
