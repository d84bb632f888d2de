package bpmn

import (
	"strings"

	"github.com/petrel/petrel/internal/lint"
)

// vocabulary has the elements of BPMN 2.0 that bear on execution. Any of them may have
// a name. LoopCounter is the instance's own counter, which Bizagi writes out.
var vocabulary = func() lint.Vocabulary {
	const (
		definitions = "cancelEventDefinition compensateEventDefinition conditionalEventDefinition errorEventDefinition escalationEventDefinition " +
			"linkEventDefinition messageEventDefinition signalEventDefinition terminateEventDefinition timerEventDefinition "
		artifacts = "association group textAnnotation "
		audited   = "auditing monitoring categoryValueRef "
		node      = audited + "incoming outgoing "
		resources = "ioSpecification property resourceRole performer humanPerformer potentialOwner "
		performed = "isForCompensation startQuantity completionQuantity default "
		activity  = "|" + node + resources + "dataInputAssociation dataOutputAssociation standardLoopCharacteristics,multiInstanceLoopCharacteristics? "
		triggered = "|" + node + definitions + "eventDefinitionRef property "
		catching  = triggered + "dataOutput dataOutputAssociation outputSet"
		throwing  = triggered + "dataInput dataInputAssociation inputSet"
		content   = artifacts + "laneSet sequenceFlow dataObject dataObjectReference dataStoreReference task userTask serviceTask scriptTask " +
			"manualTask businessRuleTask sendTask receiveTask callActivity subProcess transaction adHocSubProcess startEvent intermediateCatchEvent " +
			"boundaryEvent intermediateThrowEvent endEvent exclusiveGateway parallelGateway inclusiveGateway eventBasedGateway complexGateway "
	)
	v := lint.Vocabulary{
		"definitions": "targetNamespace expressionLanguage typeLanguage exporter exporterVersion |" + definitions + "import extension relationship " +
			"process collaboration choreography message signal error escalation itemDefinition interface category dataStore resource endPoint " +
			"correlationProperty partnerEntity partnerRole globalTask globalUserTask globalScriptTask globalManualTask globalBusinessRuleTask " +
			"globalChoreographyTask globalConversation",
		"process": "processType isClosed isExecutable definitionalCollaborationRef |" + audited + resources + content +
			"supportedInterfaceRef ioBinding correlationSubscription supports",
		"collaboration": "isClosed |" + artifacts + "participant messageFlow conversation subConversation callConversation conversationAssociation " +
			"participantAssociation messageFlowAssociation correlationKey choreographyRef conversationLink",
		"participant":  "processRef | interfaceRef endPointRef participantMultiplicity",
		"messageFlow":  "sourceRef targetRef messageRef |",
		"sequenceFlow": "sourceRef targetRef isImmediate |" + audited + "conditionExpression?",
		"message":      "itemRef |", "signal": "structureRef |", "error": "errorCode structureRef |", "escalation": "escalationCode structureRef |",

		"task": performed + activity, "manualTask": performed + activity,
		"userTask":         performed + "implementation" + activity + "rendering",
		"businessRuleTask": performed + "implementation" + activity,
		"serviceTask":      performed + "implementation operationRef" + activity,
		"sendTask":         performed + "implementation operationRef messageRef" + activity,
		"receiveTask":      performed + "implementation operationRef messageRef instantiate" + activity,
		"scriptTask":       performed + "scriptFormat" + activity + "script?",
		"callActivity":     performed + "calledElement" + activity,
		"subProcess":       performed + "triggeredByEvent" + activity + content,
		"transaction":      performed + "triggeredByEvent method protocol" + activity + content,
		"adHocSubProcess":  performed + "triggeredByEvent cancelRemainingInstances ordering" + activity + content + "completionCondition?",

		"standardLoopCharacteristics": "testBefore loopMaximum | loopCondition? LoopCounter",
		"multiInstanceLoopCharacteristics": "isSequential behavior oneBehaviorEventRef noneBehaviorEventRef | loopCardinality? loopDataInputRef? " +
			"loopDataOutputRef? inputDataItem? outputDataItem? complexBehaviorDefinition completionCondition? LoopCounter",
		"complexBehaviorDefinition": "| condition? event?",

		"startEvent":             "parallelMultiple isInterrupting" + catching,
		"boundaryEvent":          "parallelMultiple cancelActivity attachedToRef" + catching,
		"intermediateCatchEvent": "parallelMultiple" + catching,
		"intermediateThrowEvent": throwing, "endEvent": throwing,
		"cancelEventDefinition": "|", "terminateEventDefinition": "|",
		"compensateEventDefinition":  "waitForCompletion activityRef |",
		"conditionalEventDefinition": "| condition?",
		"errorEventDefinition":       "errorRef |", "escalationEventDefinition": "escalationRef |", "signalEventDefinition": "signalRef |",
		"linkEventDefinition":    "| source target?",
		"messageEventDefinition": "messageRef | operationRef",
		"timerEventDefinition":   "| timeDate,timeDuration,timeCycle?",

		"parallelGateway":   "gatewayDirection |" + node,
		"exclusiveGateway":  "gatewayDirection default |" + node,
		"inclusiveGateway":  "gatewayDirection default |" + node,
		"complexGateway":    "gatewayDirection default |" + node + "activationCondition?",
		"eventBasedGateway": "gatewayDirection instantiate eventGatewayType |" + node,
	}
	for name := range strings.FieldsSeq("conditionExpression condition completionCondition activationCondition loopCondition loopCardinality timeDate timeDuration timeCycle") {
		v[name] = "language evaluatesToTypeRef |"
	}
	for name, entry := range v {
		v[name] = "id name " + entry + " documentation extensionElements"
	}
	return v
}()

// checkVocabulary reports what BPMN has no place for. What is not fatal counts as an unknown extension.
func (r *reader) checkVocabulary() {
	for _, s := range vocabulary.Check(r.doc.Root) {
		if s.Fatal || strings.HasSuffix(s.Name, "EventDefinition") {
			r.problem(Misspelt, s.At, "%s", s.Text)
			continue
		}
		r.problem(Stray, s.At, "%s", s.Text)
		r.strays[s.In] = append(r.strays[s.In], Extension{Name: s.Name, Position: r.doc.Position(s.At)})
	}
}
