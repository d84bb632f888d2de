package conform

import (
	"strings"
	"testing"

	"github.com/petrel/petrel/conform/results"
)

const approval = `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"><message id="m" name="paid"/><process id="p" isExecutable="true">
	<startEvent id="s"/><parallelGateway id="fork"/><userTask id="a" name="Approve"/><exclusiveGateway id="g"/><parallelGateway id="join"/><endEvent id="e"/><endEvent id="f"/>
	<boundaryEvent id="b" attachedToRef="a"><messageEventDefinition messageRef="m"/></boundaryEvent>
	<sequenceFlow id="f1" sourceRef="s" targetRef="fork"/><sequenceFlow id="f2" sourceRef="fork" targetRef="a"/><sequenceFlow id="f3" sourceRef="fork" targetRef="join"/>
	<sequenceFlow id="f4" sourceRef="a" targetRef="g"/><sequenceFlow id="yes" sourceRef="g" targetRef="join"/><sequenceFlow id="no" sourceRef="g" targetRef="f"/>
	<sequenceFlow id="f5" sourceRef="join" targetRef="e"/><sequenceFlow id="f6" sourceRef="b" targetRef="f"/></process></definitions>`

func TestAKeyThatTheAdapterLacksIsNamed(t *testing.T) {
	t.Parallel()
	dir := workspace(t)
	write(t, dir, "approval.bpmn", approval)
	var tests, keys []string
	for key, body := range map[string]string{
		"tasks":    "tasks: {a: {returns: {n: 1}}}, steps: [start: p]",
		"waits":    "tasks: {a: {waits: true}}, steps: [start: p]",
		"escalate": "tasks: {a: {escalate: X}}, steps: [start: p]",
		"complete": "tasks: {a: {waits: true}}, steps: [start: p, complete: {task: a}]",
		"choices":  "choices: {g: [yes]}, steps: [start: p]",
		"trigger":  "steps: [start: p, trigger: {event: b}]",
	} {
		tests, keys = append(tests, "{name: "+key+", process: approval.bpmn, cases: [{"+body+"}]}"), append(keys, key)
	}
	for _, expect := range []string{"variables: {n: null}", "completed: a", "active: a", "ended: true", "stuck: true", "endless: true", "raised: X", "uncaught: X", "lost: paid"} {
		key, _, _ := strings.Cut(expect, ":")
		tests, keys = append(tests, "{name: "+key+", process: approval.bpmn, cases: [{steps: [start: p, expect: {oneOf: [{trace: []}, {"+expect+"}]}]}]}"), append(keys, key)
	}
	f := always(history())
	for i, got := range mustRun(t, dir, f, Options{}, tests...) {
		if got.Outcome != results.Unknown || !strings.Contains(got.Reason, `"`+keys[i]+`"`) {
			t.Errorf("%s: %s (%s)", keys[i], got.Outcome, got.Reason)
		}
	}
	if len(f.events) > 0 || f.opens != 1 {
		t.Errorf("deployed %q, and started the engine %d times", f.events, f.opens)
	}
}

func TestALookAtABPELInstanceComesAfterItsAnswers(t *testing.T) {
	t.Parallel()
	for answer, want := range map[string]string{"x": "the expectations before it are met", "y": `but observes reply "y"`} {
		got := mustRun(t, workspace(t), always(reply(answer)), Options{},
			"{process: echo.bpel, cases: [{steps: [{send: {operation: echo, value: x}, expect: {value: x}}, expect: {ended: true}]}]}")[0]
		if got.Outcome != results.Unknown || !strings.Contains(got.Reason, `"ended"`) || !strings.Contains(got.Reason, want) {
			t.Errorf("%s (%s)", got.Outcome, got.Reason)
		}
	}
}
