// Package construct names the constructs that a BPEL or BPMN process uses. Generated tests,
// the groups of a hunt and reports on portability all go by these names:
//
//	forEach               an element
//	parallel=yes          an attribute with that value
//	@default              an attribute with any value
//	doXslTransform()      a function
//	split, merge          a node with several flows out, or in
//	multiple              an event with several definitions
//	startless             a BPMN process or sub-process without a start event
//	namespace URI         an extension, or another version of the language
//	throw in forEach      a pair, nested at any depth; a boundary event is in its activity
//
// What every process has is no construct, nor is the kind of a task that a test replaces.
package construct

import (
	"strings"

	"github.com/petrel/petrel/petri"
)

// A Standard says where the constructs of a language are defined.
type Standard struct {
	Name string
	// Sections goes by the name of a single construct.
	Sections map[string]string

	namespace string
}

// StandardOf returns that of BPEL or BPMN.
func StandardOf(language petri.Language) Standard {
	s, table := Standard{"WS-BPEL 2.0", map[string]string{}, "http://docs.oasis-open.org/wsbpel/2.0/process/executable"}, bpelSections
	if language == petri.BPMN {
		s.Name, s.namespace, table = "BPMN 2.0.2", "http://www.omg.org/spec/BPMN/20100524/MODEL", bpmnSections
	}
	for row := range strings.SplitSeq(table, ";") {
		words := strings.Fields(row)
		for _, construct := range words[1:] {
			s.Sections[construct] = words[0]
		}
	}
	return s
}

const bpelSections = `6.2 initializePartnerRole=yes; 8.1 validate; 8.2.6 query; 8.3 getVariableProperty() doXslTransform();
	8.4 validate=yes literal @property @endpointReference keepSrcElementName=yes ignoreMissingFromData=yes;
	9.2 correlations initiate=join; 10.3 invoke; 10.3.1 fromParts toParts; 10.4 receive; 10.4.1 @messageExchange;
	10.6 throw @faultVariable; 10.7 wait until; 10.9 extensionActivity; 10.10 exit; 10.11 rethrow;
	11.2 if elseif else; 11.3 while; 11.4 repeatUntil; 11.5 pick onAlarm createInstance=yes;
	11.6 flow; 11.6.2 source target joinCondition transitionCondition; 11.6.3 suppressJoinFailure=yes;
	11.7 forEach parallel=yes completionCondition successfulBranchesOnly=yes;
	12 scope; 12.4.1 compensationHandler; 12.4.3 compensate compensateScope; 12.5 catch catchAll exitOnStandardFault=yes;
	12.6 terminationHandler; 12.7 eventHandlers; 12.7.1 onEvent; 12.7.2 repeatEvery; 12.8 isolated=yes`

const bpmnSections = `8.4.10 itemDefinition; 9.4 messageFlow; 10.3.7 globalTask globalScriptTask globalUserTask globalManualTask globalBusinessRuleTask;
	 10.4.1 dataObject dataInputAssociation dataOutputAssociation; 10.8 lane;
	10.5.1 errorEventDefinition escalationEventDefinition signalEventDefinition messageEventDefinition timerEventDefinition
		conditionalEventDefinition linkEventDefinition;
	10.5.2 startless; 10.5.5 timeDate timeCycle eventDefinitionRef multiple parallelMultiple=true;
	13.3.1 merge split conditionExpression @default; 13.3.2 @startQuantity @completionQuantity;
	13.3.3 sendTask receiveTask instantiate=true; 13.3.4 subProcess callActivity transaction;
	13.3.5 adHocSubProcess ordering=Sequential; 13.3.6 standardLoopCharacteristics testBefore=true @loopMaximum;
	13.3.7 multiInstanceLoopCharacteristics isSequential=true completionCondition loopDataInputRef
		@noneBehaviorEventRef @oneBehaviorEventRef complexBehaviorDefinition;
	13.4.1 parallelGateway; 13.4.2 exclusiveGateway; 13.4.3 inclusiveGateway; 13.4.4 eventBasedGateway; 13.4.5 complexGateway;
	13.5.1 startEvent; 13.5.2 intermediateCatchEvent intermediateThrowEvent; 13.5.3 boundaryEvent cancelActivity=false;
	13.5.4 triggeredByEvent=true isInterrupting=false; 13.5.5 compensateEventDefinition cancelEventDefinition @activityRef;
	13.5.6 endEvent terminateEventDefinition`
