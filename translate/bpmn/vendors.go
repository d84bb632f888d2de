package bpmn

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/internal/expr"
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

// engineWithin takes the first element that declares an engine's namespace. XML libraries may do so only where it is used.
func engineWithin(e *etree.Element) Engine {
	if slices.ContainsFunc(e.Attr, func(a etree.Attr) bool { return vendorOf(a.Value) != NoEngine }) && engineOf(e) != NoEngine {
		return engineOf(e)
	}
	for child := range e.ChildElementsSeq() {
		if engine := engineWithin(child); engine != NoEngine {
			return engine
		}
	}
	return NoEngine
}

// engineOf goes by the namespaces that are in scope at an element. A model for Camunda 8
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

// fleeting has, for an attribute that names a variable, the settings that keep it out of the process's own.
var fleeting = map[string][]string{
	"resultVariable": {"useLocalScopeForResultVariable", "storeResultVariableAsTransient"},
	"errorVariable":  {"errorVariableLocalScope", "errorVariableTransient"},
}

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
		for _, setting := range fleeting[strings.TrimSuffix(a.Key, "Name")] {
			if vendorValue(e, setting) == "true" {
				x.Fleeting = setting
			}
		}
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
		if script := r.expression(e, "script"); script != nil {
			script.Language = strings.ToLower(xmltree.Attr(e, "scriptFormat"))
			if _, err := script.Parse(); err == nil && (script.Language == "feel" || script.Language == "juel") {
				found := one(Result, script, value)
				found[0].Script = true
				return found
			}
		}
		if code := vendorValue(e, "expression"); len(assignedBy(code)) == 0 {
			return one(Result, r.computed(e, code), value)
		}
		return one(Result, nil, value)
	case "errorCodeVariable", "errorVariableName", "escalationCodeVariable":
		found := one(Result, nil, value)
		found[0].OfCode = true
		return found
	case "initiator", "errorMessageVariable", "taskIdVariableName", "activeTaskIdVariableName", "taskCompleterVariableName", "idVariableName":
		return one(Result, nil, value)
	case "elementIndexVariable":
		return one(InputMapping, r.computed(e, "${loopCounter}"), value)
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
		return []Extension{r.mapping(e, kind, text, target)}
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
		found := one(Result, code("expression"), attr("resultVariable"))
		found[0].Script = found[0].Source != nil
		return found
	case "eventOutParameter":
		return one(Result, nil, attr("target"))
	case "variableAggregation":
		found := one(Result, nil, cmp.Or(attr("target"), attr("targetExpression")))
		if attr("class")+attr("delegateExpression") == "" {
			element := &Extension{Name: e.FullTag(), Position: found[0].Position, Parts: &Parts{Map: true}}
			for _, v := range e.SelectElements("variable") {
				field := r.passed(v, Result, xmltree.Attr(v, "source"))
				if element.Parts.Values = append(element.Parts.Values, field); field.ByName {
					element.Reserves = append(element.Reserves, field.Variable())
				}
			}
			found[0].Element = element
		}
		return found
	case "loopCharacteristics":
		if attr("outputCollection") == "" {
			return nil
		}
		found := one(Result, nil, attr("outputCollection"))
		found[0].Element = new(r.mapping(e, Result, attr("outputElement"), ""))
		if path := pathSyntax.FindStringSubmatch(attr("outputElement")); path != nil && !slices.Contains([]string{"loopCounter", "true", "false", "null"}, path[1]) {
			found[0].Element.Reserves = path[1:2]
		}
		return found
	case "header": // Connectors read these three, and other headers are for the worker.
		switch key := attr("key"); {
		case attr("value") == "":
		case key == "resultVariable":
			return one(Result, nil, attr("value"))
		case key == "resultExpression":
			if keys := contextKeys(code("value")); keys != nil {
				return one(Result, nil, keys...)
			}
			return one(Listener, nil)
		case key == "errorExpression":
			return one(ErrorMapping, nil)
		}
		return nil
	case "value":
		object, text := e.Parent().Parent(), xmltree.Text(e)
		if slices.Contains([]string{"int", "long", "double", "boolean"}, unprefixed(xmltree.Attr(object, "itemSubjectRef"))) && !isComputed(text) {
			text = "${" + cmp.Or(strings.TrimSpace(text), "null") + "}"
		}
		return mapping(InitialValue, text, xmltree.Attr(object, "name"))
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

// contextKeys returns those of a context literal, and nil for any other expression.
func contextKeys(x *Expression) (keys []string) {
	if x == nil {
		return nil
	}
	parsed, err := x.Parse()
	if err != nil || parsed.Term().Form != expr.Context {
		return nil
	}
	for entry := range slices.Chunk(parsed.Term().Operands, 2) {
		keys = append(keys, entry[0].Value.String())
	}
	return keys
}

// pathSyntax matches FEEL that only reads a variable or a part of one.
var pathSyntax = regexp.MustCompile(`^=\s*([\pL_][\pL\pN_]*)(\.[\pL\pN_]+)*$`)

// mapping reads an element that gives target a value: by its text, which is null if
// empty, or in Camunda 7 by a list, a map or a script inside it.
func (r *reader) mapping(e *etree.Element, kind ExtensionKind, text, target string) Extension {
	x := r.extensionAt(e, kind, nil, target)
	inner := e.ChildElements()
	switch text = strings.TrimSpace(text); {
	case x.Kind == Unknown:
	case len(inner) > 0:
		r.nestedValue(&x, inner[0])
	case text == "" && vendorOf(xmltree.Name(e).Space) == Camunda8:
		x.Source = r.computed(e, "=null")
	case text == "":
		x.Source = r.computed(e, "${null}")
	case isComputed(text):
		x.Source = r.computed(e, text)
	default:
		x.Constant = &text
	}
	return x
}

func (r *reader) nestedValue(x *Extension, e *etree.Element) {
	switch e.Tag {
	case "list", "map":
		x.Parts = &Parts{Map: e.Tag == "map"}
		for part := range e.ChildElementsSeq() {
			value := Extension{Kind: x.Kind, Name: x.Name, Position: x.Position}
			if part.Tag == "value" || part.Tag == "entry" {
				value = r.mapping(part, x.Kind, xmltree.Text(part), xmltree.Attr(part, "key"))
			} else {
				r.nestedValue(&value, part)
			}
			x.Parts.Values = append(x.Parts.Values, value)
		}
	case "script":
		script := &Expression{Text: strings.TrimSpace(xmltree.Text(e)), Language: xmltree.Attr(e, "scriptFormat"), Position: r.doc.Position(e)}
		if _, err := script.Parse(); err == nil {
			x.Source = script
		}
	}
}

// parameter reads the in and out of Camunda 7 and Flowable.
func (r *reader) parameter(e *etree.Element) []Extension {
	kind, all := CallInput, xmltree.Attr(e, "variables") == "all"
	if e.Tag == "out" {
		kind = CallOutput
	}
	if xmltree.Attr(e, "target") == "" && !all && xmltree.Attr(e, "businessKey") != "" {
		return nil
	}
	x := r.extensionAt(e, kind, nil)
	if !all {
		x = r.passed(e, kind, "")
	}
	x.All, x.Local = all, r.flag(e, "local", false)
	return []Extension{x}
}

// passed reads an element with a source, which names a variable, or a sourceExpression.
func (r *reader) passed(e *etree.Element, kind ExtensionKind, defaultTarget string) Extension {
	source, variable := e.SelectAttrValue("sourceExpression", ""), xmltree.Attr(e, "source")
	byName := variable != "" && !isComputed(variable)
	if byName {
		variable = "${" + variable + "}"
	}
	x := r.mapping(e, kind, cmp.Or(variable, source), cmp.Or(xmltree.Attr(e, "target"), xmltree.Attr(e, "targetExpression"), defaultTarget))
	x.ByName = byName && x.Source != nil
	return x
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
