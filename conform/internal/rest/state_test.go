package rest

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/petrel/petrel/conform/engine"
	"github.com/petrel/petrel/conform/internal/adaptertest"
	"github.com/petrel/petrel/internal/dataerr"
)

const approval = `<error id="x" errorCode="E"/><process id="p"><startEvent id="s"/><userTask id="a" name="Approve"/><exclusiveGateway id="g" name="Size?"/>
	<endEvent id="e"><errorEventDefinition errorRef="x"/></endEvent>
	<sequenceFlow id="f1" sourceRef="s" targetRef="a"/><sequenceFlow id="f2" sourceRef="a" targetRef="g"/><sequenceFlow id="f3" sourceRef="g" targetRef="e"/></process>`

// of returns Camunda's or Flowable's text.
func (m *mock) of(camunda, flowable string) string {
	if m.adapter.Name == "camunda" {
		return camunda
	}
	return flowable
}

// note makes the call that a deployed listener has in it, and returns the answer.
func (m *mock) note(t *testing.T, query string) (status int, body string) {
	call := regexp.MustCompile(`new URL\('([^']*note=` + regexp.QuoteMeta(query) + `&definition=)'`).FindStringSubmatch(html.UnescapeString(m.request(m.deploy)))
	if call == nil {
		t.Fatalf("no listener notes %s", query)
	}
	response := adaptertest.Must(http.Get(call[1] + "p:1"))
	defer response.Body.Close()
	return response.StatusCode, string(adaptertest.Must(io.ReadAll(response.Body)))
}

func TestATaskWaitsAndTheStateIsRead(t *testing.T) {
	forEachVendor(t, func(t *testing.T, m *mock, e engine.Engine) {
		p, steps := adaptertest.BPMN(t, "{}", `[start: p, complete: {task: Approve, variables: {n: 2}}, expect: {completed: a, active: g, ended: true, variables: {n: 2}}],
			tasks: {a: [{waits: true, returns: {n: 1, by: me}}, {duration: 1500ms, returns: {l: [1, 0.5, {k: null}]}}]}`, approval)
		d := adaptertest.Must(e.Deploy(t.Context(), p))
		model := html.UnescapeString(m.request(m.deploy))
		wantIn(t, model, `<subProcess id="a"`, "PT1.500S", "setVariable('l', [1L, 0.5d, ['k': null]])")
		for _, want := range []string{"0", "1"} {
			_, turn := m.note(t, "turn&of=1")
			wantSeen(t, turn, want)
		}
		waiter := regexp.MustCompile(`<userTask id="([^"]+)"`).FindStringSubmatch(model)[1]
		m.lists(m.of("GET /task", "GET /runtime/tasks"), fmt.Sprintf(`{"id":"t0","taskDefinitionKey":"other"},{"id":"t1","taskDefinitionKey":%q}`, waiter))
		adaptertest.Perform(t, d, steps[:2]...)
		wantIn(t, m.request(m.of("POST /task/t1/complete", "POST /runtime/tasks/t1")), `"value":"me"`, `"value":2`)
		if _, err := d.Perform(t.Context(), steps[2]); !dataerr.IsUnsupported(err) {
			t.Errorf("without a history: %v", err)
		}

		m.note(t, "completed&of=a")
		m.lists(m.of("GET /history/process-instance", "GET /history/historic-process-instances"),
			`{"id":"old","startTime":"1","endTime":"2"},{"id":"i","startTime":"3"},{"id":"called","startTime":"4","superProcessInstanceId":"i"}`)
		m.lists(m.of("GET /history/activity-instance", "GET /runtime/executions"), `{"activityId":"g"}`)
		variables := m.of("GET /history/variable-instance", "GET /history/historic-variable-instances")
		m.lists(variables, m.of(`{"name":"n","type":"Long","value":2}`, `{"executionId":"i","variable":{"name":"n","type":"long","value":2}},{"executionId":"local","variable":{"name":"n","value":3}}`))
		wantSeen(t, adaptertest.Perform(t, d, steps[2]).String(), "trace [], n = 2, completed [a], active [g], not ended")
		wantIn(t, m.request(variables), "=i")

		m.lists(variables, m.of(`{"name":"n","type":"Date","value":"2027"}`, `{"executionId":"i","variable":{"name":"n","type":"serializable","value":null,"valueUrl":"u"}}`))
		if _, err := d.Perform(t.Context(), steps[2]); !dataerr.IsUnsupported(err) {
			t.Errorf("with a value that JSON does not tell: %v", err)
		}
	})
}

func TestErrorsAreTracedToTheirElements(t *testing.T) {
	forEachVendor(t, func(t *testing.T, m *mock, e engine.Engine) {
		p, steps := adaptertest.BPMN(t, "{}", `[start: p, expect: {uncaught: E}]`, approval)
		gap := m.of("No outgoing sequence flow for the element with id 'g' could be selected", "No outgoing sequence flow of the exclusive gateway 'g' could be selected")
		for message, want := range map[string]string{gap: "uncaught [noFlow at Size?], runtime error", m.uncaught: "uncaught [E at e], uncaught error"} {
			d := adaptertest.Must(e.Deploy(t.Context(), p))
			m.note(t, "raised&of=E+at+e")
			m.answer(m.start, 500, fmt.Sprintf(m.failure, message))
			wantIn(t, adaptertest.Perform(t, d, steps...).String(), want)
		}
	})
}

func TestAnEndlessLoopIsStopped(t *testing.T) {
	forEachVendor(t, func(t *testing.T, m *mock, e engine.Engine) {
		p, steps := adaptertest.BPMN(t, "{}", `[expect: {endless: true}]`, approval)
		d := adaptertest.Must(e.Deploy(t.Context(), p))
		d.(*deployment).journal.moves = mostMoves - 2
		for _, want := range []string{"200 trace []", "410 trace [], endless"} {
			status, _ := m.note(t, "move&of=")
			wantSeen(t, fmt.Sprint(status, " ", adaptertest.Perform(t, d, steps...)), want)
		}
	})
}

func TestALongWaitFiresTheTimersThatBecomeDue(t *testing.T) {
	forEachVendor(t, func(t *testing.T, m *mock, e engine.Engine) {
		p, steps := adaptertest.BPMN(t, "{}", `[wait: 3d]`, approval)
		d := adaptertest.Must(e.Deploy(t.Context(), p))
		var jobs, fired []string
		set := func(id string, days int) {
			due := time.Now().AddDate(0, 0, days).Format(d.(*deployment).api.dateLayout())
			jobs = append(jobs, fmt.Sprintf(`{"id":%q,"dueDate":%q}`, id, due))
			m.lists(m.of("GET /job", "GET /management/timer-jobs"), strings.Join(jobs, ","))
		}
		for _, id := range []string{"first", "follower", "last"} {
			m.on(m.of("POST /job/"+id+"/execute", "POST /management/timer-jobs/"+id), func() (int, string) {
				if fired = append(fired, id); id == "first" {
					set("follower", 2)
				}
				return 204, ""
			})
		}
		set("last", 5)
		set("first", 2)
		for _, want := range []string{"first", "first follower last"} {
			adaptertest.Perform(t, d, steps...)
			wantSeen(t, strings.Join(fired, " "), want)
		}
	})
}

func TestATriggerResumesAReceiveTask(t *testing.T) {
	forEachVendor(t, func(t *testing.T, m *mock, e engine.Engine) {
		p, steps := adaptertest.BPMN(t, "{}", `[trigger: {event: r, variables: {n: 1}}, expect: {trace: []}]`, `<process id="p"><receiveTask id="r"/></process>`)
		wantSeen(t, adaptertest.Perform(t, adaptertest.Must(e.Deploy(t.Context(), p)), steps...).String(), "trace [], runtime error")
		m.lists(m.executions, `{"id":"e1"}`)
		wantSeen(t, adaptertest.Perform(t, adaptertest.Must(e.Deploy(t.Context(), p)), steps...).String(), "trace []")
		wantIn(t, m.request(m.executions), "activityId=r")
		wantIn(t, m.request(m.of("POST /execution/e1/signal", m.deliver)), `"value":1`)
	})
}

func TestScriptsOverlapWhileTheirTasksWait(t *testing.T) {
	forEachVendor(t, func(t *testing.T, m *mock, e engine.Engine) {
		p, steps := adaptertest.BPMN(t, "{a: {log: ran}}", `[expect: {trace: []}], tasks: {a: {waits: true}}`, approval)
		d := adaptertest.Must(e.Deploy(t.Context(), p))
		task := fmt.Sprintf(`{"taskDefinitionKey":%q}`, regexp.MustCompile(`<userTask id="([^"]+)"`).FindStringSubmatch(m.request(m.deploy))[1])
		m.lists(m.of("GET /task", "GET /runtime/tasks"), task+","+task)
		adaptertest.Must(d.(engine.Settler).Busy(t.Context()))
		m.run(t, "a", "p:1", "")
		wantSeen(t, adaptertest.Perform(t, d, steps...).String(), "trace [ran], a overlaps a")
	})
}

func TestNoSubProcessStandsInForACompensationHandler(t *testing.T) {
	forEachVendor(t, func(t *testing.T, _ *mock, e engine.Engine) {
		p, _ := adaptertest.BPMN(t, "{}", `[start: p], tasks: {undo: {waits: true}}`, `<process id="p"><task id="undo" isForCompensation="true"/></process>`)
		if _, err := e.Deploy(t.Context(), p); !dataerr.IsUnsupported(err) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAUserTaskKeepsAHostForItsEscalation(t *testing.T) {
	forEachVendor(t, func(t *testing.T, m *mock, e engine.Engine) {
		p, _ := adaptertest.BPMN(t, "{a: {log: ran}}", `[start: p]`,
			`<process id="p"><userTask id="a"/><boundaryEvent id="b" attachedToRef="a"><escalationEventDefinition/></boundaryEvent></process>`)
		adaptertest.Must(e.Deploy(t.Context(), p))
		wantIn(t, m.request(m.deploy), `<subProcess id="a"><startEvent`, `<scriptTask id="petrel_a" scriptFormat="groovy"><script>`)
	})
}
