package bpmn

import (
	"cmp"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/xml/xmltree"
)

// An Engine is a family of engines that share their extensions.
type Engine uint8

// The engines whose extensions are known.
const (
	NoEngine Engine = iota
	// Camunda7 includes its forks, such as Operaton.
	Camunda7
	Camunda8
	// Flowable includes Activiti.
	Flowable
)

func vendorOf(space string) Engine {
	switch space {
	case "http://camunda.org/schema/1.0/bpmn", "http://operaton.org/schema/1.0/bpmn":
		return Camunda7
	case "http://camunda.org/schema/zeebe/1.0", "http://zenbpm.pbinitiative.org/1.0":
		return Camunda8
	case "http://flowable.org/bpmn", "http://activiti.org/bpmn", "http://knowprocess.com/bpmn":
		return Flowable
	}
	return NoEngine
}

// engineOf goes by the namespaces that the root declares. A model for Camunda 8
// often declares that of Camunda 7 too, and one for Camunda 7 that of Activiti.
func engineOf(root *etree.Element) Engine {
	declared := map[Engine]bool{}
	for _, space := range xmltree.Namespaces(root) {
		declared[vendorOf(space)] = true
	}
	for _, engine := range []Engine{Camunda8, Camunda7, Flowable} {
		if declared[engine] {
			return engine
		}
	}
	return NoEngine
}

// descriptiveSpaces are parts of the namespaces in which modelling tools keep
// layout, ids, documentation and simulation figures, and no engine looks.
var descriptiveSpaces = strings.Fields(`
	www.w3.org/2001/XMLSchema-instance www.w3.org/XML/1998/namespace www.omg.org/spec/BPMN/20100524/DI www.omg.org/spec/DD/
	www.omg.org/spec/BPMN/non-normative/ bpmn.io/schema/bpmn/biocolor camunda.org/schema/modeler/ operaton.org/schema/modeler/
	activiti.com/modeler flowable.org/modeler flowable.org/design www.signavio.com www.boc-group.com www.bizagi.com aeneis.de/ caseagile.com/
	www.ibm.com/bpm/Extensions www.ibo.de/ www.igrafx.com/ www.itp-commerce.com/ www.softwareag.com/aris/ www.trisotech.com/
	www.w4.eu/spec/BPMN/20110930/GRAPH www.qbp-simulator.com/ www.bpsim.org/ bpmn.sourceforge.net openapis.org/omg/extension/`)

func isDescriptive(space string) bool {
	return slices.ContainsFunc(descriptiveSpaces, func(part string) bool { return strings.Contains(space, "//"+part) })
}

// settings are the attributes and elements of engines that leave control flow
// and variables as the standard has them: who does a task, when, with which
// form or code, in which transaction, how often it is retried and what is kept
// of it. What the reader puts into the graph itself is among them.
var settings = strings.Fields(`
	assignee owner candidateGroups candidateUsers candidateStarterGroups candidateStarterUsers potentialStarter customResource
	assignmentDefinition task-candidates-type dueDate followUpDate priority priorityDefinition taskSchedule category businessCalendarName
	formKey formRef formRefBinding formRefVersion formDefinition userTaskForm userTask formFieldValidation work-form-field-validation
	async asyncBefore asyncAfter asyncLeave asyncLeaveExclusive asyncComplete exclusive noWaitStatesAsyncLeave triggerable isEagerExecutionFetching
	failedJobRetryTimeCycle jobPriority taskPriority jobCategory historyTimeToLive historyLevel includeInHistory isStartableInTasklist
	versionTag diagramRelationId modelerTemplate modelerTemplateVersion modelerTemplateIcon properties localization linkedResources
	class delegateExpression type topic field resource taskDefinition scriptFormat autoStoreVariables doNotIncludeVariables
	extensionId rules ruleVariablesInput exclude decisionRef decisionRefBinding decisionRefVersion decisionRefVersionTag decisionRefTenantId mapDecisionResult
	calledElementBinding calledElementVersion calledElementVersionTag calledElementTenantId calledElementType sameDeployment
	fallbackToDefaultTenant businessKey inheritBusinessKey processInstanceName completeAsync errorMessage
	caseRef caseBinding caseVersion caseTenantId useLocalScopeForResultVariable storeResultVariableAsTransient errorVariableTransient errorVariableLocalScope
	collection elementVariable terminateAll terminateMultiInstance signalExpression messageExpression scope`)

// vendorValue returns the attribute of e that has this name in the namespace of an engine.
func vendorValue(e *etree.Element, name string) string {
	for _, a := range e.Attr {
		if space, _ := xmltree.Namespace(e, a.Space); a.Key == name && a.Space != "" && vendorOf(space) != NoEngine {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

func (r *reader) vendorAttribute(e *etree.Element, a etree.Attr, space string) []Extension {
	value := strings.TrimSpace(a.Value)
	one := func(kind ExtensionKind, source *Expression, targets ...string) []Extension {
		x := r.extensionAt(e, kind, source, targets...)
		x.Name, x.All = a.FullKey(), kind == CallInput
		return []Extension{x}
	}
	switch {
	case isDescriptive(space), value == "":
		return nil
	case vendorOf(space) == NoEngine, a.Key == "businessCalendarName" && e.Tag != "userTask": // it gives a timer's text its meaning
		return one(Unknown, nil)
	case slices.Contains(settings, a.Key):
		return nil
	}
	switch a.Key {
	case "resultVariable", "resultVariableName":
		if code := vendorValue(e, "expression"); len(assignedBy(code)) == 0 {
			return one(Result, r.computed(e, code), value)
		}
		return one(Result, nil, value)
	case "initiator", "errorCodeVariable", "errorMessageVariable", "errorVariableName",
		"escalationCodeVariable", "taskIdVariableName", "activeTaskIdVariableName", "taskCompleterVariableName", "idVariableName":
		return one(Result, nil, value)
	case "elementIndexVariable":
		return one(InputMapping, nil, value)
	case "expression":
		if names := assignedBy(value); len(names) > 0 {
			found := one(Result, nil, names...)
			found[0].Code = value
			return found
		}
		return nil
	case "skipExpression":
		return one(Skip, r.computed(e, value))
	case "inheritVariables":
		if value == "false" {
			return nil
		}
		return one(CallInput, nil)
	case "variableMappingClass", "variableMappingDelegateExpression", "formHandlerClass":
		return one(Listener, nil)
	}
	return one(Unknown, nil)
}

func (r *reader) vendorElement(e *etree.Element) []Extension {
	space := xmltree.Name(e).Space
	attr := func(name string) string { return xmltree.Attr(e, name) }
	code := func(name string) *Expression {
		text, _ := xmltree.LookupAttr(e, name)
		return r.computed(e, text)
	}
	one := func(kind ExtensionKind, source *Expression, targets ...string) []Extension {
		return []Extension{r.extensionAt(e, kind, source, targets...)}
	}
	mapping := func(kind ExtensionKind, text, target string) []Extension {
		found := one(kind, r.computed(e, text), target)
		if text = strings.TrimSpace(text); text != "" && !isComputed(text) && len(e.ChildElements()) == 0 {
			found[0].Constant = &text
		}
		return found
	}
	switch {
	case isDescriptive(space):
		return nil
	case vendorOf(space) == NoEngine:
		return one(Unknown, nil)
	case slices.Contains(settings, e.Tag):
		return nil
	}
	switch e.Tag {
	case "ioMapping", "inputOutput", "formData", "executionListeners", "taskListeners", "taskHeaders":
		var found []Extension
		for inner := range e.ChildElementsSeq() {
			found = append(found, r.vendorElement(inner)...)
		}
		return found
	case "connector": // Its parameters read the connector's own variables.
		var names []string
		for _, output := range e.FindElements("inputOutput/outputParameter") {
			names = append(names, xmltree.Attr(output, "name"))
		}
		return one(Result, nil, names...)
	case "input":
		return mapping(InputMapping, e.SelectAttrValue("source", ""), attr("target"))
	case "output":
		return mapping(OutputMapping, e.SelectAttrValue("source", ""), attr("target"))
	case "inputParameter":
		return mapping(InputMapping, xmltree.Text(e), attr("name"))
	case "outputParameter":
		return mapping(OutputMapping, xmltree.Text(e), attr("name"))
	case "in", "out":
		return r.parameter(e)
	case "calledElement":
		return r.propagation(e)
	case "formField", "formProperty":
		return one(Result, nil, cmp.Or(attr("variable"), attr("id")))
	case "script", "calledDecision":
		return one(Result, code("expression"), attr("resultVariable"))
	case "eventOutParameter", "variableAggregation":
		return one(Result, nil, attr("target"))
	case "loopCharacteristics":
		if attr("outputCollection") == "" {
			return nil
		}
		return one(Result, nil, attr("outputCollection"))
	case "header": // Connectors read these three, and other headers are for the worker.
		switch attr("key") {
		case "resultVariable":
			return one(Result, nil, attr("value"))
		case "resultExpression":
			return one(Listener, nil)
		case "errorExpression":
			return one(ErrorMapping, nil)
		}
		return nil
	case "value":
		return mapping(InitialValue, xmltree.Text(e), xmltree.Attr(e.Parent().Parent(), "name"))
	case "executionListener", "taskListener", "eventListener":
		if attr("throwEvent") != "" {
			return one(Unknown, nil)
		}
		return one(Listener, nil, assigned(e)...)
	case "subscription":
		return one(CorrelationKey, code("correlationKey"))
	case "mapException", "errorEventDefinition":
		return one(ErrorMapping, nil)
	}
	return one(Unknown, nil)
}

// parameter reads the in and out of Camunda 7 and Flowable.
func (r *reader) parameter(e *etree.Element) []Extension {
	kind, target, all := CallInput, xmltree.Attr(e, "target"), xmltree.Attr(e, "variables") == "all"
	if e.Tag == "out" {
		kind = CallOutput
	}
	if target == "" && !all && xmltree.Attr(e, "businessKey") != "" {
		return nil
	}
	source, _ := xmltree.LookupAttr(e, "sourceExpression")
	if variable := xmltree.Attr(e, "source"); variable != "" {
		source = "${" + variable + "}"
	}
	x := r.extensionAt(e, kind, r.computed(e, source), cmp.Or(target, xmltree.Attr(e, "targetExpression")))
	x.All = all
	return []Extension{x}
}

// propagation reads the calledElement of Camunda 8, which passes all variables both ways unless told not to.
func (r *reader) propagation(e *etree.Element) []Extension {
	var found []Extension
	pass := func(kind ExtensionKind, attribute string) {
		if r.flag(e, attribute, true) {
			x := r.extensionAt(e, kind, nil)
			x.All = true
			found = append(found, x)
		}
	}
	pass(CallInput, "propagateAllParentVariables")
	pass(CallOutput, "propagateAllChildVariables")
	return found
}
