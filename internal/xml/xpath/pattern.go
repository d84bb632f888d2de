package xpath

import (
	"slices"

	"github.com/petrel/petrel/internal/dataerr"
)

// A Pattern is one alternative of an XSLT 1.0 pattern.
type Pattern struct {
	path *Path
	// positional marks the steps whose predicates may depend on the siblings.
	positional []bool
}

// Patterns reads e as a pattern (XSLT 1.0, section 5.2) and returns its alternatives.
func (e *Expr) Patterns() ([]Pattern, error) {
	var patterns []Pattern
	for pending := []Term{e.Root}; len(pending) > 0; pending = pending[1:] {
		if b, ok := pending[0].(*Binary); ok && b.Operator == Union {
			pending = append(pending, b.Left, b.Right)
			continue
		}
		path, ok := pending[0].(*Path)
		if !ok {
			path = &Path{Start: pending[0]}
		}
		if call, ok := path.Start.(*Call); ok && (call.Name == QName{Local: "id"} || call.Name == QName{Local: "key"}) {
			return nil, dataerr.Unsupportedf("a pattern that begins with %s()", call.Name)
		}
		p := Pattern{path: path}
		valid := path.Start == nil
		for i, s := range path.Steps {
			gap := s.Axis == DescendantOrSelf && s.Test == AnyNodeTest && s.Predicates == nil && i+1 < len(path.Steps)
			valid = valid && (s.Axis <= Attribute || gap)
			p.positional = append(p.positional, slices.ContainsFunc(s.Predicates, mayBePositional))
		}
		if !valid {
			return nil, dataerr.Syntaxf("%.80q is not a pattern: it may only have child and attribute steps", e.Text)
		}
		patterns = append(patterns, p)
	}
	return patterns, nil
}

func mayBePositional(predicate Term) bool {
	switch t := predicate.(type) {
	case *Path:
	case *Binary:
		if t.Operator > GreaterOrEqual {
			return true
		}
	case *Call:
		if !slices.Contains([]string{"not", "contains", "starts-with"}, t.Name.String()) {
			return true
		}
	default:
		return true
	}
	return !walk(predicate, false, func(t Term) bool {
		call, ok := t.(*Call)
		return !ok || !call.IsCore() || !call.core.contextual
	})
}

// Priority returns the default priority of a template with this pattern.
func (p Pattern) Priority() float64 {
	if p.path.Absolute || len(p.path.Steps) > 1 || p.path.Steps[0].Predicates != nil {
		return 0.5
	}
	switch name := p.path.Steps[0].Name; {
	case name.Local != "" && name.Local != "*":
		return 0
	case name.Prefix != "":
		return -0.25
	}
	return -0.5
}

// Matches reports whether env.Node matches p.
func (p Pattern) Matches(env *Env) (bool, error) {
	return p.matches(newEvaluator(env, false), len(p.path.Steps)-1, env.Node)
}

// matches reports whether the steps up to last can select n.
func (p Pattern) matches(ev *evaluator, last int, n Node) (bool, error) {
	if err := ev.spend(1); err != nil || last < 0 {
		return err == nil && (!p.path.Absolute || n.Kind == RootNode), err
	}
	s := &p.path.Steps[last]
	if s.Axis == DescendantOrSelf {
		for ancestor := range n.Along(AncestorOrSelf) {
			if ok, err := p.matches(ev, last-1, ancestor); ok || err != nil {
				return ok, err
			}
		}
		return false, nil
	}
	name, err := s.Name.Expand(ev.env.Namespaces)
	parent, ok := n.Parent()
	if err != nil || !ok || n.Kind == NamespaceNode || (n.Kind == AttributeNode) != (s.Axis == Attribute) || !s.matches(n, name) {
		return false, err
	}
	var selected NodeSet
	if p.positional[last] {
		selected, err = ev.step(s, NodeSet{parent})
	} else {
		selected, err = ev.keep(NodeSet{n}, s.Predicates)
	}
	if err != nil || !slices.Contains(selected, n) {
		return false, err
	}
	return p.matches(ev, last-1, parent)
}
