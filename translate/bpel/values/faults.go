package values

import (
	"encoding/xml"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/internal/xml/xpath"
	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/compile"
)

func (p *process) prognosis(ins compile.Inscription) (g compile.Prognosis) {
	s := p.sites[actionOf(ins)]
	if s == nil {
		return g
	}
	for _, c := range s.causes {
		g.Causes = append(g.Causes, &c.Cause)
	}
	g.RulesOut = func(fault xml.Name) bool { return p.rulesOut(s, fault) }
	return g
}

// rulesOut reports whether a site can raise a fault only by its causes. The default fault
// model lets any step raise what a handler awaits, and a catchAll awaits everything.
func (p *process) rulesOut(s *site, fault xml.Name) bool {
	invoke, _ := s.activity.(*bpel.Invoke)
	switch {
	case fault == bpel.StandardFault("uninitializedVariable"):
		return !s.unsure
	case p.options.Faults == patterns.AllFaults:
		return false
	case !bpel.IsStandardFault(fault):
		// A handler for what the process throws itself is no sign that a partner sends it, against its WSDL.
		return invoke != nil && invoke.Operation != nil && p.thrown[fault]
	case fault.Local == "uninitializedPartnerRole": // the deployment gives the address
		return invoke != nil && invoke.PartnerLink.InitializePartnerRole == ""
	case fault.Local == "correlationViolation":
		// A message whose values differ from those of a set is not routed to the instance.
		return !s.unsure && !slices.ContainsFunc(s.correlations, func(c bpel.Correlation) bool { return c.Initiate != bpel.InitiateYes && s.op != compile.Receive })
	case !slices.Contains([]string{"selectionFailure", "mismatchedAssignmentFailure", "subLanguageExecutionFault", "scopeInitializationFailure"}, fault.Local):
		return false
	}
	return !s.unsure && p.infallible(s)
}

// infallible reports whether the expressions, queries and copies of a site succeed on variables that are set.
func (p *process) infallible(s *site) bool {
	for _, c := range s.correlations {
		if !p.carries(s, c.Set) {
			return false
		}
	}
	for i, c := range s.copies {
		if !p.copyable(c, s.copies[:i]) {
			return false
		}
	}
	return !slices.ContainsFunc(s.evaluates, func(e *bpel.Expression) bool {
		return e.Use != bpel.UseTo && e.Use != bpel.UseQuery && !p.evaluable(syntaxOf(e), contextOf(e))
	})
}

// message returns the variable that a site sends or stores, or nil.
func (s *site) message() *bpel.Variable {
	if len(s.accesses) != 1 {
		return nil
	}
	return s.accesses[0].variable
}

// carries reports whether the message of a site has the properties of a set.
func (p *process) carries(s *site, set *bpel.CorrelationSet) bool {
	v, incoming := s.message(), s.op == compile.Receive || s.op == compile.Response
	if p.trustsSchemas = p.trustsSchemas || incoming; v == nil {
		return incoming
	}
	return !slices.ContainsFunc(set.Properties, func(name xml.Name) bool {
		at := p.property(v, name)
		return at.optional || !incoming && !p.certain(at)
	})
}

// certain reports whether a selection is exactly one node.
func (p *process) certain(s selection) bool {
	if !s.single() || s.text || s.variable.Message != nil && s.base != "" && s.variable.Message.Part(s.base[1:]) == nil {
		return false
	}
	if s.path == s.base {
		return true
	}
	valid := !s.optional && s.typ != nil && !p.assembled[s.variable]
	p.trustsSchemas = p.trustsSchemas || valid
	return valid
}

func (p *process) evaluable(syntax *xpath.Expr, c context) bool {
	if syntax == nil || syntax.UsesContext() {
		return false
	}
	for _, prefix := range syntax.Prefixes() {
		if _, bound := xmltree.Namespace(c.prefixes, prefix); !bound {
			return false
		}
	}
	isNodes := func(term xpath.Term) bool {
		s, ok := p.selection(term, c)
		return term == nil || ok && s.kind == nodeKind
	}
	for term := range syntax.Terms() {
		fine := true
		switch term := term.(type) {
		case *xpath.Variable:
			s, ok := p.selection(term, c)
			fine = ok && p.certain(s) && (s.base != "" || !isMessage(s.variable))
		case *xpath.Call:
			if name, argument := core(term); name == "" {
				s, ok := p.selection(term, c)
				fine = ok && p.certain(s)
			} else if name == "count" || name == "sum" || strings.Contains(name, "name") {
				fine = isNodes(argument)
			}
		case *xpath.Path:
			fine = isNodes(term.Start)
		case *xpath.Filter:
			fine = len(term.Predicates) == 0 || isNodes(term.Operand)
		case *xpath.Binary:
			fine = term.Operator != xpath.Union
		}
		if !fine || c.language != bpel.XPath1 && syntax.Root != term { // XPath 2.0 has type errors
			return false
		}
	}
	return true
}

func (p *process) copyable(c *bpel.Copy, earlier []*bpel.Copy) bool {
	to, ok := p.spec(c.To)
	if !ok || c.Vendor.Local != "" || c.KeepSrcElementName || !to.single() {
		return false
	}
	from, selects := p.spec(c.From)
	whole := func(s selection) bool { return s.variable != nil && s.path == "" && isMessage(s.variable) }
	switch {
	case whole(from) || whole(to):
		return whole(from) && whole(to) && from.single() && from.variable.Type == to.variable.Type
	case to.path != to.base && !p.prepared(to, earlier), to.path == to.base && !p.certain(to):
		return false
	case selects:
		return p.certain(from)
	}
	return c.From.Form == bpel.FormLiteral && len(c.From.Literal.ChildElements()) <= 1 || c.From.Form == bpel.FormExpression
}

// prepared reports whether an earlier copy of the same step has made the one element that s selects, from a literal.
func (p *process) prepared(s selection, earlier []*bpel.Copy) bool {
	for _, c := range slices.Backward(earlier) {
		to, _ := p.spec(c.To)
		rest, within := strings.CutPrefix(s.path, to.path+"/")
		if to.variable != s.variable || !within {
			continue
		}
		if !to.single() || s.text || c.From.Form != bpel.FormLiteral {
			return false
		}
		found := c.From.Literal.ChildElements()
		for step := range strings.SplitSeq(rest, "/") {
			if len(found) == 1 {
				found = slices.DeleteFunc(found[0].ChildElements(), func(e *etree.Element) bool { return p.spell(xmltree.Name(e), false) != "/"+step })
			}
		}
		return len(found) == 1
	}
	return false
}
