package values

import (
	"fmt"
	"slices"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/internal/xml/xpath"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/compile"
	"github.com/petrel/petrel/translate/classes"
)

// observe returns the conditions that formulas test. They are XPath with the prefixes of the process element.
func (n *net) observe(tests []string) (all []classes.Condition, err error) {
	for _, text := range tests {
		c, err := n.test(text)
		if err != nil {
			return nil, diag.Errorf(n.source.Scope.Element.Position, "the test %q %v", text, err)
		}
		all = append(all, c)
	}
	return all, nil
}

func (n *net) test(text string) (classes.Condition, error) {
	syntax, err := xpath.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("is no XPath: %w", err)
	}
	e := evaluator{net: n, context: context{variable: n.lookup, prefixes: n.source.Document.Root, loose: true}, frame: n.program.Frames[0]}
	if syntax.UsesContext() {
		return nil, fmt.Errorf("has a path that begins at no variable; write $variable.part/element")
	}
	for term := range syntax.Terms() {
		v, _ := n.head(term, e.context)
		if reference, ok := term.(*xpath.Variable); ok && v == nil {
			return nil, fmt.Errorf("reads $%s, but neither the process nor exactly one of its scopes has that variable", reference.Name)
		}
		if v == nil {
			continue
		}
		frames := slices.DeleteFunc(slices.Clone(n.program.Frames), func(f *compile.Frame) bool {
			return f.Catch != v.Catch || f.Scope != v.Scope || v.Catch == nil && f.Kind != compile.ScopeFrame
		})
		if len(frames) != 1 || frames[0].Parent != nil && e.frame.Parent != nil && frames[0] != e.frame {
			return nil, fmt.Errorf("must read variables of the process, and of at most one scope that has one instance at a time; %q is none", v.Name)
		}
		if frames[0].Parent != nil {
			e.frame = frames[0]
		}
		if s, _ := n.selection(term, e.context); s.base != "" && v.Message != nil && v.Message.Part(s.base[1:]) == nil {
			return nil, fmt.Errorf("reads a part that %q does not have", v.Name)
		}
		n.observed[v] = true
		n.needs(v)
	}
	if c := e.truth(syntax.Root); observable(c) {
		return c, nil
	}
	return nil, fmt.Errorf("must compare single values with constants, and combine that by and, or and not()")
}

// lookup returns the variable of the process, or else the only one, that has a name.
func (p *process) lookup(name string) *bpel.Variable {
	named := slices.DeleteFunc(slices.Clone(p.source.Variables), func(v *bpel.Variable) bool { return v.Name != name })
	if i := slices.IndexFunc(named, func(v *bpel.Variable) bool { return v.Scope == p.source.Scope && v.Catch == nil }); i >= 0 {
		return named[i]
	}
	if len(named) == 1 {
		return named[0]
	}
	return nil
}

func observable(c classes.Condition) bool {
	switch c := c.(type) {
	case classes.And:
		return !slices.ContainsFunc(c, func(c classes.Condition) bool { return !observable(c) })
	case classes.Or:
		return observable(classes.And(c))
	case classes.Not:
		return observable(c.Operand)
	}
	_, compares := c.(classes.Compare)
	return compares
}
