package rules

// An example is the content of an executable process, or else of a file, that
// breaks a rule. It is mended by correcting the first occurrence of the mistake.
type example struct{ text, mistake, correction string }

func examples() map[string]example {
	return map[string]example{
		"dangling-flow": {
			`<task id="a"/>
<task id="b"/>
<sequenceFlow id="f" sourceRef="a" targetRef="gone"/>`,
			`gone`, `b`,
		},
		"crossing-flow": {
			`<task id="a"/>
<subProcess id="s"><task id="b"/></subProcess>
<sequenceFlow id="f" sourceRef="a" targetRef="b"/>`,
			`targetRef="b"`, `targetRef="s"`,
		},
		"ambiguous-id": {
			`<task id="a"/>
<userTask id="a"/>`,
			`userTask id="a"`, `userTask id="b"`,
		},
		"unattached-event": {
			`<task id="a"/>
<boundaryEvent id="b" attachedToRef="gone"><timerEventDefinition/></boundaryEvent>
<task id="c"/>
<sequenceFlow id="f" sourceRef="b" targetRef="c"/>`,
			`gone`, `a`,
		},
		"invalid-value": {
			`<task id="a" startQuantity="many"/>`,
			`many`, `2`,
		},
		"unknown-name": {
			`<task id="a"><standardLoopCharacteristics testbefore="true"/></task>`,
			`testbefore`, `testBefore`,
		},
		"missing-cardinality": {
			`<task id="a"><multiInstanceLoopCharacteristics/></task>`,
			`/>`, `><loopCardinality>3</loopCardinality></multiInstanceLoopCharacteristics>`,
		},
		"compensation-target": {
			`<task id="a"/>
<intermediateThrowEvent id="b"><compensateEventDefinition activityRef="a"/></intermediateThrowEvent>`,
			`<task id="a"/>`, `<task id="a"/>
<boundaryEvent id="c" attachedToRef="a"><compensateEventDefinition/></boundaryEvent>
<task id="undo" isForCompensation="true"/>
<association sourceRef="c" targetRef="undo"/>`,
		},
		"invalid-quantity": {
			`<task id="a" startQuantity="0"/>`,
			`0`, `1`,
		},
		"unmatched-link": {
			`<intermediateThrowEvent id="a"><linkEventDefinition name="Shp"/></intermediateThrowEvent>
<intermediateThrowEvent id="b"><linkEventDefinition name="Ship"/></intermediateThrowEvent>
<intermediateCatchEvent id="c"><linkEventDefinition name="Ship"/></intermediateCatchEvent>`,
			`Shp`, `Ship`,
		},
		"no-process": {
			`<laneSet id="lanes"/>`,
			`/>`, `/><task id="a"/>`,
		},
		"duplicate-id": {
			`<task id="a"/>
<dataObject id="a"/>`,
			`dataObject id="a"`, `dataObject id="order"`,
		},
		"unresolved-reference": {
			`<exclusiveGateway id="g" default="gone"/>
<task id="a"/>
<sequenceFlow id="f" sourceRef="g" targetRef="a"/>`,
			`gone`, `f`,
		},
		"misplaced-element": {
			`<subProcess id="s"><task id="a"/><task id="b"/></subProcess><sequenceFlow id="f" sourceRef="a" targetRef="b"/>`,
			`</subProcess><sequenceFlow id="f" sourceRef="a" targetRef="b"/>`, `<sequenceFlow id="f" sourceRef="a" targetRef="b"/></subProcess>`,
		},
		"stale-flow-list": {
			`<task id="a"><outgoing>gone</outgoing></task>
<task id="b"/>
<sequenceFlow id="f" sourceRef="a" targetRef="b"/>`,
			`gone`, `f`,
		},
		"missing-call-target": {
			`<process id="p"><callActivity id="a" calledElement="gone"/></process>
<process id="q"><task id="b"/></process>`,
			`gone`, `q`,
		},
		"message-flow-ends": {
			`<process id="p"><task id="a"/><task id="b"/></process>
<process id="q"><task id="c"/></process>
<collaboration><messageFlow id="m" sourceRef="a" targetRef="b"/></collaboration>`,
			`targetRef="b"`, `targetRef="c"`,
		},
		"event-position": {
			`<endEvent id="a"><timerEventDefinition/></endEvent>`,
			`timer`, `signal`,
		},
		"illegal-flow": {
			`<endEvent id="a"/>
<endEvent id="b"/>
<sequenceFlow id="f" sourceRef="a" targetRef="b"/>`,
			`endEvent`, `intermediateThrowEvent`,
		},
		"cancel-outside-transaction": {
			`<endEvent id="a"><cancelEventDefinition/></endEvent>`,
			`cancel`, `terminate`,
		},
		"compensation-handler": {
			`<task id="a"/>
<boundaryEvent id="b" attachedToRef="a"><compensateEventDefinition/></boundaryEvent>
<task id="undo" isForCompensation="true"/>
<association sourceRef="a" targetRef="undo"/>`,
			`sourceRef="a"`, `sourceRef="b"`,
		},
		"invalid-timer": {
			`<startEvent id="a"><timerEventDefinition><timeDuration>P5S</timeDuration></timerEventDefinition></startEvent>`,
			`P5S`, `PT5S`,
		},
		"event-gateway": {
			`<eventBasedGateway id="g"/>
<receiveTask id="a"/>
<userTask id="b"/>
<sequenceFlow id="f" sourceRef="g" targetRef="a"/>
<sequenceFlow id="h" sourceRef="g" targetRef="b"/>`,
			`userTask`, `receiveTask`,
		},
		"ignored-condition": {
			`<parallelGateway id="g"/>
<task id="a"/>
<sequenceFlow id="f" sourceRef="g" targetRef="a"><conditionExpression>${urgent}</conditionExpression></sequenceFlow>`,
			`parallel`, `inclusive`,
		},
		"missing-condition": {
			`<exclusiveGateway id="g"/>
<task id="a"/>
<task id="b"/>
<sequenceFlow id="f" sourceRef="g" targetRef="a"><conditionExpression>${urgent}</conditionExpression></sequenceFlow>
<sequenceFlow id="h" sourceRef="g" targetRef="b"/>`,
			`id="g"`, `id="g" default="h"`,
		},
		"malformed-expression": {
			`<task id="a"><standardLoopCharacteristics><loopCondition>${n ==}</loopCondition></standardLoopCharacteristics></task>`,
			`==`, `== 0`,
		},
		"sub-process-start": {
			`<subProcess id="s" triggeredByEvent="true"><task id="a"/></subProcess>`,
			`<task id="a"/>`, `<startEvent id="a"><timerEventDefinition/></startEvent>`,
		},
		"unreachable-node": {
			`<startEvent id="s"/>
<task id="a"/>
<task id="b"/>
<sequenceFlow id="f" sourceRef="s" targetRef="a"/>`,
			`<sequenceFlow id="f" sourceRef="s" targetRef="a"/>`, `<sequenceFlow id="f" sourceRef="s" targetRef="a"/>
<sequenceFlow id="g" sourceRef="a" targetRef="b"/>`,
		},
		"dead-end": {
			`<task id="a"/>
<endEvent id="e"/>`,
			`<task id="a"/>`, `<task id="a"/>
<sequenceFlow id="f" sourceRef="a" targetRef="e"/>`,
		},
		"endless-loop": {
			`<startEvent id="s"/>
<task id="a"/>
<task id="b"/>
<sequenceFlow id="f" sourceRef="s" targetRef="a"/>
<sequenceFlow id="g" sourceRef="a" targetRef="b"/>
<sequenceFlow id="h" sourceRef="b" targetRef="a"/>`,
			`
<sequenceFlow id="h" sourceRef="b" targetRef="a"/>`, ``,
		},
	}
}
