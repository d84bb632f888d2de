package rules

import (
	"encoding/xml"
	"strings"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/internal/xml/xsd"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/wsdl"
)

func (s *subject) partnerLinks(yield func(*bpel.PartnerLink) bool) {
	for scope := range bpel.All[*bpel.Scope](s.Process) {
		for _, l := range scope.PartnerLinks {
			if !yield(l) {
				return
			}
		}
	}
}

func roleless(l *bpel.PartnerLink) bool { return l.MyRole == "" && l.PartnerRole == "" }

func partnerLinkHasRole(s *subject, r *reporter) {
	for l := range s.partnerLinks {
		if !l.Undeclared && roleless(l) && !s.Abstract {
			r.Report(at(l.Node), "the partner link %q has no role; give it myRole, partnerRole or both", l.Name)
		}
	}
}

func initialisesOnlyPartnerRole(s *subject, r *reporter) {
	for l := range s.partnerLinks {
		if l.InitializePartnerRole != "" && l.PartnerRole == "" && !roleless(l) {
			r.Report(at(l.Node), "the partner link %q has no partnerRole to initialise; remove initializePartnerRole", l.Name)
		}
	}
}

func uniqueNames[T any](s *subject, r *reporter, declared func(*bpel.Scope) []T, declaration func(T) bpel.Declaration) {
	for scope := range bpel.All[*bpel.Scope](s.Process) {
		for again, first := range repeats(declared(scope), func(d T) string { return declaration(d).Name }) {
			if d := declaration(again); d.Name != "" && d.Name != bpel.OpaqueName && !d.Undeclared {
				r.Report(at(d.Node), "%s already declares %q, at line %d; rename or remove one", scope.Element, d.Name, line(declaration(first).Node))
			}
		}
	}
}

func uniquePartnerLinks(s *subject, r *reporter) {
	uniqueNames(s, r, func(s *bpel.Scope) []*bpel.PartnerLink { return s.PartnerLinks }, func(l *bpel.PartnerLink) bpel.Declaration { return l.Declaration })
}

func uniqueCorrelationSets(s *subject, r *reporter) {
	uniqueNames(s, r, func(s *bpel.Scope) []*bpel.CorrelationSet { return s.CorrelationSets }, func(c *bpel.CorrelationSet) bpel.Declaration { return c.Declaration })
}

func explicit(v *bpel.Variable) bool { return !v.Implicit && !v.Undeclared }

func uniqueVariables(s *subject, r *reporter) {
	uniqueNames(s, r, func(s *bpel.Scope) []*bpel.Variable { return filter(s.Variables, explicit) }, func(v *bpel.Variable) bpel.Declaration { return v.Declaration })
}

func counterNotRedeclared(s *subject, r *reporter) {
	for loop := range bpel.All[*bpel.ForEach](s.Process) {
		notRedeclared(r, loop.Body, loop.Node)
	}
}

func eventVariableNotRedeclared(s *subject, r *reporter) {
	for u := range s.events {
		notRedeclared(r, u.event.Body.(*bpel.Scope), u.Node)
	}
}

func notRedeclared(r *reporter, scope *bpel.Scope, by bpel.Node) {
	for again, first := range repeats(scope.Variables, func(v *bpel.Variable) string { return v.Name }) {
		if first.Implicit && !again.Implicit {
			r.Report(at(again.Node), "%s already declares the variable %q in this scope; remove or rename this declaration", by.Element, again.Name)
		}
	}
}

func noDotInVariable(s *subject, r *reporter) {
	for _, v := range s.Variables {
		if !v.Undeclared && strings.Contains(v.Name, ".") {
			r.Report(at(v.Node), "the variable name %q has a dot, which in expressions begins a part; rename it", v.Name)
		}
	}
}

func variableHasOneType(s *subject, r *reporter) {
	for _, v := range filter(s.Variables, explicit) {
		if n := len(given(v.Node, "messageType", "type", "element")); n > 1 || n == 0 && !s.Abstract {
			r.Report(at(v.Node), "the variable %q needs exactly one of messageType, type and element", v.Name)
		}
	}
}

func simpleCorrelationProperties(s *subject, r *reporter) {
	for scope := range bpel.All[*bpel.Scope](s.Process) {
		for _, set := range scope.CorrelationSets {
			for _, name := range set.Properties {
				if p := s.Definitions.Property(name); p != nil && !s.maybeSimple(p.Type) {
					r.Report(at(set.Node), "the property %q of the correlation set %q has no simple type; give it one at %s", name.Local, set.Name, p.Position())
				}
			}
		}
	}
}

func (s *subject) maybeSimple(t wsdl.Type) bool {
	var definition *xsd.Type
	if t.Schema.Local != "" {
		definition = s.schemas.Type(t.Schema)
	} else {
		definition = s.schemas.ElementType(t.Element)
	}
	return kinds(t) > 0 && (definition == nil || definition.Simple)
}

// A variableUse is a mention of a variable that nothing declares.
type variableUse struct {
	at   petri.Position
	name string
}

// undeclaredVariables returns the first use of each, split by whether an onEvent elsewhere declares the name.
func (s *subject) undeclaredVariables(ofEvent bool) []variableUse {
	var all []variableUse
	events := map[string]bool{}
	for _, v := range s.Variables {
		if v.Undeclared {
			all = append(all, variableUse{at(v.Node), v.Name})
		} else if v.Implicit && (v.XML.Tag == "onEvent" || v.XML.Tag == "fromPart") {
			events[v.Name] = true
		}
	}
	for _, x := range s.expressions {
		for _, ref := range x.variableReferences() {
			if x.Variable(ref.name) == nil && x.Variable(ref.name+"."+ref.part) == nil {
				all = append(all, variableUse{x.Position, ref.name})
			}
		}
	}
	seen := map[string]bool{}
	return filter(all, func(use variableUse) bool {
		first := !seen[use.name]
		seen[use.name] = true
		return first && events[use.name] == ofEvent
	})
}

func eventVariableStaysInside(s *subject, r *reporter) {
	for _, use := range s.undeclaredVariables(true) {
		r.Report(use.at, "the variable %q exists only inside the onEvent that declares it; copy it to an outer variable there", use.name)
	}
}

func declaredNames(s *subject, r *reporter) {
	for _, use := range s.undeclaredVariables(false) {
		r.Report(use.at, "no enclosing scope declares the variable %q; declare it or correct the name", use.name)
	}
	undeclaredSets(s, r, false)
	for _, spec := range s.specs {
		if v := spec.Variable; spec.Part != "" && spec.Part != bpel.OpaqueName && v.Message != nil && v.Message.Part(spec.Part) == nil {
			r.Report(at(spec.Node), "%s", noSuchPart(v.Message, spec.Part))
		}
	}
	for _, x := range s.expressions {
		for _, ref := range x.variableReferences() {
			if v := x.Variable(ref.name); v != nil && v.Message != nil && ref.part != "" && v.Message.Part(ref.part) == nil {
				r.Report(x.Position, "%s", noSuchPart(v.Message, ref.part))
			}
		}
	}
	for _, u := range s.uses {
		if reply := u.reply; reply != nil && u.Operation != nil && u.Operation.Output == nil {
			r.Report(at(u.Node), "the operation %q is one-way, so it takes no reply; remove the reply or give the operation an output", u.OperationName)
		} else if reply != nil && u.Operation != nil && reply.FaultName.Local != "" && u.Operation.Fault(reply.FaultName) == nil {
			r.Warn(at(u.Node), "the operation %q declares no fault %s in %q; declare it in the WSDL or correct the name", u.OperationName, xmltree.Attr(u.XML, "faultName"), reply.FaultName.Space)
		}
	}
}

func undeclaredSets(s *subject, r *reporter, ofEvent bool) {
	for _, u := range s.uses {
		for _, c := range u.correlations {
			if set := c.Set; set.Undeclared && set.XML == c.XML && set.Name != "" && set.Name != bpel.OpaqueName && (u.event != nil) == ofEvent {
				r.Report(at(c.Node), "no enclosing scope declares the correlation set %q; declare it or correct the name", set.Name)
			}
		}
	}
}

// A propertyUse reads or writes a property of a variable.
type propertyUse struct {
	at       petri.Position
	property xml.Name
	variable *bpel.Variable
}

func (s *subject) propertyUses() []propertyUse {
	var all []propertyUse
	for _, spec := range s.specs {
		if spec.Form == bpel.FormProperty && !s.malformed(spec) {
			all = append(all, propertyUse{at(spec.Node), spec.Property, spec.Variable})
		}
	}
	for x, call := range s.calls("getVariableProperty") {
		if texts, ok := literals(call.Args); ok && len(texts) == 2 && x.isQName(texts[1]) {
			property, _ := xmltree.QName(x.XML, texts[1])
			all = append(all, propertyUse{x.Position, property, x.Variable(texts[0])})
		}
	}
	return all
}

// lacksAlias reports whether a property is certain to have no alias for a type.
func (s *subject) lacksAlias(property xml.Name, in wsdl.Type) bool {
	if !s.imports.exhaustive || s.Definitions.Property(property) == nil || s.Definitions.Alias(property, in) != nil {
		return false
	}
	for _, a := range s.Definitions.Aliases {
		if a.Property == property && !wellFormedAlias(a) {
			return false
		}
	}
	if m := s.Definitions.Message(in.Message); m != nil {
		element, sole := m.SoleElement()
		return !sole || s.Definitions.Alias(property, wsdl.Type{Element: element}) == nil
	}
	return true
}

const noAlias = "the property %q has no alias for the %s; add a propertyAlias to the WSDL"

func aliasesExist(s *subject, r *reporter) {
	for _, use := range s.propertyUses() {
		if s.typed(use.variable) && s.lacksAlias(use.property, use.variable.Type) {
			r.Report(use.at, noAlias, use.property.Local, describe(use.variable.Type))
		}
	}
	correlationAliases(s, r, false)
}

func correlationAliases(s *subject, r *reporter, ofEvent bool) {
	type key struct{ property, message xml.Name }
	reported := map[key]bool{}
	for _, u := range filter(s.uses, func(u *use) bool { return (u.event != nil) == ofEvent }) {
		for _, c := range u.correlations {
			for _, t := range u.transfers {
				if t.message == nil || !(t.response && c.Response || !t.response && c.Request) {
					continue
				}
				for _, property := range c.Set.Properties {
					in, k := wsdl.Type{Message: t.message.Name}, key{property, t.message.Name}
					if !reported[k] && s.lacksAlias(property, in) {
						r.Report(at(c.Node), noAlias, property.Local, describe(in))
					}
					reported[k] = true
				}
			}
		}
	}
}

func eventCorrelations(s *subject, r *reporter) {
	undeclaredSets(s, r, true)
	correlationAliases(s, r, true)
}
