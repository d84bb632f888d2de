package wire

import (
	"fmt"
	"slices"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/wsdl"
)

// CheckPartners finds slips in the partners of a test that would otherwise
// only make their rules never apply: a misspelt operation, partner link or port type.
func CheckPartners(p *bpel.Process, t *suite.Test) error {
	var links []string
	for _, link := range PartnerLinks(p) {
		if links = append(links, link.Name); link.PartnerPortType == nil && (link.PartnerRole != "" || link.Undeclared) {
			return nil // without all WSDL nothing can be ruled out
		}
	}
	for _, partner := range t.Partners {
		if partner.PartnerLink != "" && !slices.Contains(links, partner.PartnerLink) {
			return diag.Errorf(partner.Position, "the process has no partner link %q; %s", partner.PartnerLink, suite.Suggest(partner.PartnerLink, links))
		}
		var portTypes []*wsdl.PortType
		var names []string
		for _, portType := range p.Definitions.PortTypes {
			names = append(names, "{"+portType.Name.Space+"}"+portType.Name.Local)
			if partner.PortType.Local == "" || partner.Offers(portType.Name) {
				portTypes = append(portTypes, portType)
			}
		}
		// A partner that the process does not call at all may be shared with other tests.
		if len(portTypes) == 0 && slices.ContainsFunc(partner.Rules, func(r *suite.Rule) bool { return unserved(p, t, r.Operation) }) {
			return diag.Errorf(partner.Position, "the process has no port type %q; %s", partner.PortType.Local, suite.Suggest(partner.PortType.Local, names))
		}
		for _, rule := range partner.Rules {
			if err := checkRule(rule, portTypes); err != nil && len(portTypes) > 0 && slices.ContainsFunc(p.Activities, isInvoke) {
				return err
			}
		}
	}
	return nil
}

// CheckParts finds a part that e names and the message lacks, which
// would otherwise only make e fail.
func CheckParts(e *suite.Expectation, parameter *wsdl.Parameter) error {
	if e == nil || parameter == nil || parameter.Message == nil {
		return nil
	}
	var known []string
	for _, p := range parameter.Message.Parts {
		known = append(known, p.Name)
	}
	for _, part := range append(suite.Content{{Name: e.Part}}, e.Content...) {
		// A fault that ends the instance may have any data.
		if part.Name != "" && e.Fault == nil && !slices.Contains(known, part.Name) {
			return fmt.Errorf("the message has no part %q; %s", part.Name, suite.Suggest(part.Name, known))
		}
	}
	for _, alternative := range e.OneOf {
		if err := CheckParts(alternative, parameter); err != nil {
			return err
		}
	}
	return nil
}

func isInvoke(a bpel.Activity) bool {
	_, ok := a.(*bpel.Invoke)
	return ok
}

// CallOn returns the call of an operation on a partner link that has no assigned endpoint.
func CallOn(link *bpel.PartnerLink, operation string) suite.Call {
	call := suite.Call{PartnerLink: link.Name, Operation: operation}
	if link.PartnerPortType != nil {
		call.PortType = link.PartnerPortType.Name
	}
	return call
}

// unserved reports whether p invokes an operation of that name and no partner serves it.
func unserved(p *bpel.Process, t *suite.Test, operation string) bool {
	return slices.ContainsFunc(p.Activities, func(a bpel.Activity) bool {
		invoke, ok := a.(*bpel.Invoke)
		return ok && invoke.OperationName == operation && t.Partner(CallOn(invoke.PartnerLink, operation)) == nil
	})
}

// checkRule accepts a rule that fits the operation of its name in some port type.
func checkRule(rule *suite.Rule, portTypes []*wsdl.PortType) error {
	var names []string
	var problem error
	for _, portType := range portTypes {
		for _, operation := range portType.Operations {
			if names = append(names, operation.Name); operation.Name != rule.Operation {
				continue
			}
			if problem = CheckParts(rule.When, operation.Input); problem != nil {
				continue
			}
			if rule.Fault != nil {
				_, problem = BindFault(operation, rule.Fault)
			} else if rule.Reply != nil && len(rule.Reply.Content) > 0 && operation.Output != nil {
				_, problem = Reply(operation, *rule.Reply, nil)
			}
			if problem == nil || dataerr.IsUnsupported(problem) {
				return nil
			}
		}
	}
	if problem != nil {
		return diag.Errorf(rule.Position, "%v", problem)
	}
	return diag.Errorf(rule.Position, "the partner has no operation %q; %s", rule.Operation, suite.Suggest(rule.Operation, names))
}
