package rules

import (
	"slices"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/wsdl"
)

func portTypeMatches(s *subject, r *reporter) {
	for _, u := range s.uses {
		attribute, _, implied := u.role()
		// SA00010 reports an undefined name, but only where it can tell.
		named := u.PortTypeName
		if implied != nil && named != implied.Name && (s.Definitions.PortType(named) != nil || named.Space != "" && !s.imports.complete(named.Space)) {
			r.Report(at(u.Node), "%s names the port type %s, but %s of %q offers %s; correct or remove portType", u.Element, attr(u.Node, "portType"), attribute, u.PartnerLink.Name, implied.Name.Local)
		}
	}
}

func patternFitsOperation(s *subject, r *reporter) {
	for _, u := range s.uses {
		for _, c := range u.correlations {
			switch given := has(c.Node, "pattern"); {
			case u.invoke == nil || u.Operation == nil:
			case u.invoke.RequestResponse && !given:
				r.Report(at(c.Node), "%q is request-response; say with pattern which messages carry %q", u.OperationName, c.Set.Name)
			case !u.invoke.RequestResponse && given:
				r.Report(at(c.Node), "%q is one-way; remove pattern from the correlation with %q", u.OperationName, c.Set.Name)
			}
		}
	}
}

func payloadFitsMessage(s *subject, r *reporter) {
	for u, t := range s.transfers {
		hasParts := xmltree.Child(u.XML, s.Namespace, t.parts) != nil
		switch present := hasParts || has(u.Node, t.attribute); {
		case t.response && u.Operation != nil && !u.invoke.RequestResponse && present:
			r.Report(at(u.Node), "%q is one-way, so %s gets no response; remove its outputVariable or fromParts", u.OperationName, u.Element)
		case t.message == nil:
		case len(t.message.Parts) == 0 && hasParts:
			r.Report(at(u.Node), "the message %s has no parts; remove the %s of %s", t.message.Name.Local, t.parts, u.Element)
		case len(t.message.Parts) > 0 && !present && !s.Abstract:
			r.Report(at(u.Node), "%s has nothing for the parts of the message %s; give it %s or %s", u.Element, t.message.Name.Local, t.attribute, t.parts)
		}
	}
}

func invokeVariablesFit(s *subject, r *reporter) {
	variablesFit(s, r, func(u *use) bool { return u.invoke != nil })
}

func receiveAndReplyVariablesFit(s *subject, r *reporter) {
	variablesFit(s, r, func(u *use) bool { return u.invoke == nil && u.event == nil })
}

func eventVariableFits(s *subject, r *reporter) {
	variablesFit(s, r, func(u *use) bool { return u.event != nil })
}

func variablesFit(s *subject, r *reporter, selected func(*use) bool) {
	reported := map[*bpel.Variable]bool{} // A wrong declaration shows at every use.
	for u, t := range s.transfers {
		if !selected(u) || t.message == nil || !s.typed(t.Variable) || reported[t.Variable] {
			continue
		}
		element, sole := t.message.SoleElement()
		if v := t.Variable.Type; v.Message != t.message.Name && !(sole && v.Element == element) {
			got, want := contrast(v, wsdl.Type{Message: t.message.Name})
			r.Report(at(u.Node), "the %s %q of %s has the %s; the operation %q needs the %s", t.attribute, t.Variable.Name, u.Element, got, u.OperationName, want)
			reported[t.Variable] = true
		}
	}
}

func everyPartSent(s *subject, r *reporter) {
	for u, t := range s.transfers {
		if t.parts != "toParts" || t.message == nil || len(t.Parts) == 0 || len(t.strayParts()) > 0 || s.Abstract {
			continue
		}
		missing := filter(t.message.Parts, func(p *wsdl.Part) bool {
			return !slices.ContainsFunc(t.Parts, func(c *bpel.PartCopy) bool { return c.Part == p.Name })
		})
		if len(missing) > 0 {
			r.Report(at(u.Node), "%s leaves parts of %s unset; add a toPart for %s", u.Element, t.message.Name.Local, list(missing, func(p *wsdl.Part) string { return p.Name }))
		}
	}
}

func (t transfer) strayParts() []*bpel.PartCopy {
	return filter(t.Parts, func(c *bpel.PartCopy) bool {
		return t.message != nil && len(t.message.Parts) > 0 && c.Part != "" && c.Part != bpel.OpaqueName && t.message.Part(c.Part) == nil
	})
}

func partsExist(parts string) check {
	return func(s *subject, r *reporter) {
		for _, t := range s.transfers {
			for _, c := range t.strayParts() {
				if t.parts == parts {
					r.Report(at(c.Node), "%s", noSuchPart(t.message, c.Part))
				}
			}
		}
	}
}

// variableOrParts checks that elements of a kind use only one way to give a message.
func variableOrParts(kind, parts string) check {
	return func(s *subject, r *reporter) {
		for u, t := range s.transfers {
			if u.XML.Tag != kind || t.parts != parts || len(t.Parts) == 0 {
				continue
			}
			if extra := given(u.Node, t.attribute, "messageType", "element"); len(extra) > 0 {
				r.Report(at(u.Node), "%s has both %s and %s; keep one", u.Element, extra[0], parts)
			}
		}
	}
}

func eventPartnerLink(s *subject, r *reporter) {
	for u := range s.events {
		if problem := u.unusable(); problem != "" && u.resolvesAmiss() {
			r.Report(at(u.Node), "%s", problem)
		}
	}
}

func eventVariableTyped(s *subject, r *reporter) {
	for u := range s.events {
		if has(u.Node, "variable") && len(u.inbound.Payload.Parts) == 0 && len(given(u.Node, "messageType", "element")) != 1 && !s.Abstract {
			r.Report(at(u.Node), "the variable %q of this onEvent needs exactly one of messageType and element", attr(u.Node, "variable"))
		}
	}
}
