package bpmndata_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/oracle/bpmndata"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/translate/bpmn"
	bt "github.com/petrel/petrel/translate/bpmn/bpmntest"
	"github.com/petrel/petrel/translate/bpmn/rules"
)

// exploreCase runs the case with the given keys.
func exploreCase(t *testing.T, d *bpmn.Definitions, keys string, options explore.Options) (*explore.Result, *suite.Case, error) {
	t.Helper()
	s, err := suite.Parse("suite.yaml", fmt.Appendf(nil, "tests:\n- process: p.bpmn\n  cases: [{%s}]", keys))
	if err != nil || s.Tests[0].Err != nil {
		t.Fatal(err, s.Tests[0].Err, keys)
	}
	c := s.Tests[0].Cases[0]
	result, err := explore.Case(t.Context(), bpmndata.New(d), s, s.Tests[0], c, options)
	return result, c, err
}

func TestScriptedCases(t *testing.T) {
	const zeebe = `xmlns:zeebe="http://camunda.org/schema/zeebe/1.0"`
	extended := func(tag, id, attributes, extensions string, content ...string) string {
		return bt.Element(tag, id, attributes, append(content, "<extensionElements>"+extensions+"</extensionElements>")...)
	}
	camunda8 := func(file string) string { return strings.Replace(file, "<definitions ", "<definitions "+zeebe+" ", 1) }
	mapping := func(mappings string) string { return "<zeebe:ioMapping>" + mappings + "</zeebe:ioMapping>" }
	approval := bt.Single("start>approve>xor>[${ok}]pay; xor>[${!ok}]approve; late>escalate", bt.Boundary("late", "approve", true, bt.Timer("P2D")))
	failing := bt.File(bt.Subject(bpmn.Error, "E", "E"), bt.Subject(bpmn.Escalation, "U", "U"), bt.Process("p", "start>a>b; e>a; u>c",
		bt.Boundary("e", "a", true, bt.Event(bpmn.Error, "E")), bt.Boundary("u", "a", false, bt.Event(bpmn.Escalation, "U"))))
	priced := camunda8(bt.Single("start>price", extended("serviceTask", "price", "", `<zeebe:taskDefinition type="pricing"/>`+
		mapping(`<zeebe:input source="=order.total" target="net"/><zeebe:output source="=net + tax" target="gross"/>`))))
	calling := camunda8(bt.File(bt.Process("p", "start>call", extended("callActivity", "call", `calledElement="q"`,
		`<zeebe:calledElement processId="q"/>`+mapping(`<zeebe:input source="=n + 1" target="k"/><zeebe:output source="=k * m" target="n"/>`))), bt.Process("q", "start2>a")))
	counting := bt.Single("start>inc>xor>[${n < 3}]inc; xor>[${n >= 3}]end", bt.Element("scriptTask", "inc", "", bt.Text("script", "n = n + 1")))
	sketch, prose := bt.Single("start>a>xor>a; xor>b"), bt.Single("start>or>[is it big?]a; or>[is it red?]b; or>[${false}]c")
	looping := bt.Single("start>a>b", bt.Element("task", "a", "", "<standardLoopCharacteristics/>"))
	several := bt.Single("start>a>b", bt.Element("task", "a", "", multi("", bt.Text("completionCondition", "${bean.enough()}"))))
	vague := bt.Single("start>t>m>a", bt.Catch("t", "<timerEventDefinition/>"), bt.Catch("m", bt.Event(bpmn.Message, "")))
	polling := bt.Single("start>xor>m>a>xor", bt.Catch("m", bt.Event(bpmn.Message, "")))
	mismatched := bt.Single("start>xor>a>and>end; xor>b>and")
	opaque := bt.Single("start>call>a", bt.Element("callActivity", "call", `calledElement="elsewhere"`))
	listened := bt.Single("start>xor>[${n == 1}]a; xor>[${n == 2}]b", extended("exclusiveGateway", "xor", `xmlns:c="http://camunda.org/schema/1.0/bpmn"`, `<c:executionListener event="end" class="C"/>`))
	pools := bt.File(bt.Messages("a>m"), bt.Process("p", "start>a"), bt.Process("q", "start2>b>m", bt.Catch("m", bt.Event(bpmn.Message, ""))))
	const waits, begin = "tasks: {approve: {waits: true}}, ", "steps: [{start: p}, "
	for _, c := range []struct{ file, keys, want string }{
		{approval, waits + begin + "{expect: {active: [approve, late], ended: false}}]", "confirmed"},
		{approval, waits + begin + "{expect: {active: [approve, approve]}}]", "refuted"},
		{approval, waits + begin + "{expect: {stuck: true}}]", "refuted"},
		{approval, waits + begin + "{complete: {task: approve, variables: {ok: true}}}, {expect: {completed: [start, approve, xor, xor_pay, pay], variables: {ok: true, no: null}, ended: true}}]", "confirmed"},
		{approval, waits + begin + "{complete: {task: approve, variables: {ok: true}}}, {expect: {completed: [pay, approve]}}]", "refuted"},
		{approval, waits + begin + "{wait: 3d}, {complete: approve}, {expect: {completed: [late, escalate], error: runtime}}]", "confirmed"},
		{approval, waits + begin + "{trigger: late}, {expect: {completed: escalate, ended: true}}]", "confirmed"},
		{approval, "tasks: {approve: {duration: 3d}}, " + begin + "{wait: 2d}, {expect: {completed: escalate}}]", "confirmed"},
		{approval, "tasks: {approve: [{returns: {ok: false}}, {returns: {ok: true}}]}, " + begin + "{expect: {completed: [approve, approve, pay]}}]", "confirmed"},
		{approval, "tasks: {approve: {returns: {ok: true}}}, " + begin + "{expect: {completed: [approve, approve]}}]", "refuted"},
		{approval, "tasks: {approve: {returns: {ok: true}}}, " + begin + "{expect: {variables: {ok: 'true'}}}]", "refuted"},
		{approval, "tasks: {approve: {returns: {ok: false}}}, " + begin + "{expect: {endless: true, completed: [approve, approve]}}]", "confirmed"},
		{approval, "tasks: {approve: {returns: {ok: true}}}, " + begin + "{expect: {endless: true}}]", "refuted"},
		{approval, "tasks: {approve: {returns: {ok: false}}}, " + begin + "{expect: {ended: false}}]", "can repeat for ever"},
		{approval, "tasks: {aprove: {}}, " + begin + "]", `suite.yaml:3:20: the process has no element "aprove" that fits here; did you mean "approve"?`},
		{approval, "tasks: {xor: {waits: true}}, " + begin + "]", "is no task"},
		{approval, begin + "{complete: pay}]", "does not wait"},
		{approval, begin + "{trigger: pay}]", `no element "pay"`},
		{approval, begin + "{expect: {active: nobody}}]", `no element "nobody"`},
		{approval, "choices: {xor: start_approve}, " + begin + "]", `no element "start_approve"`},
		{approval, "choices: {xor: true}, " + begin + "]", "name a flow"},
		{approval, "tasks: {approve: {returns: {ok: true}}}, choices: {xor: xor_approve}, " + begin + "{expect: {ended: true}}]", "confirmed"},
		{failing, "tasks: {a: [{throw: E}, {}]}, " + begin + "{expect: {raised: E at a, completed: [e, a, b], ended: true}}]", "confirmed"},
		{failing, "tasks: {a: {throw: F}}, " + begin + "{expect: {uncaught: F, error: uncaught, ended: true}}]", "confirmed"},
		{failing, "tasks: {a: [{throw: E}, {}]}, " + begin + "{expect: {uncaught: E}}]", "refuted"},
		{failing, "tasks: {a: {escalate: U}}, " + begin + "{expect: {completed: [b, c], ended: true}}]", "racy"},
		{priced, "tasks: {pricing: {returns: {tax: 19}}}, steps: [{start: {variables: {order: {total: 100}}}}, {expect: {variables: {gross: 119, net: null, tax: null}}}]", "confirmed"},
		{priced, "tasks: {price: {returns: {gross: 5}}}, " + begin + "{expect: {variables: {gross: 5.0}}}]", "confirmed"},
		{priced, begin + "{expect: {variables: {gross: null}}}]", "depends on the zeebe:output"},
		{calling, "tasks: {a: {returns: {m: 10}}}, steps: [{start: {process: p, variables: {n: 1}}}, {expect: {variables: {n: 20, m: null, k: null}}}]", "confirmed"},
		{counting, "tasks: {inc: {}}, steps: [{start: {variables: {n: 0}}}, {start: {variables: {n: 7}}}, {expect: {variables: {n: 8}, completed: [inc, inc, inc, end, inc]}}]", "confirmed"},
		{sketch, "choices: {xor: [xor_a, xor_a, xor_b]}, " + begin + "{expect: {completed: [a, a, a, b], ended: true}}]", "confirmed"},
		{sketch, "choices: {xor: [xor_a, xor_b]}, " + begin + "{expect: {completed: [a, a, a]}}]", "refuted"},
		{prose, "choices: {or: [[or_a, or_b]]}, " + begin + "{expect: {completed: [a, b]}}]", "racy"},
		{prose, "choices: {or: or_c}, " + begin + "{expect: {uncaught: noFlow at or, error: runtime}}]", "confirmed"},
		{prose, begin + "{expect: {ended: true}}]", "cannot evaluate"},
		{looping, "choices: {a: [true, false]}, tasks: {a: {waits: true}}, " + begin + "{complete: a}, {expect: {active: a}}, {complete: a}, {expect: {ended: true}}]", "confirmed"},
		{several, "choices: {a: [3, false, true]}, tasks: {a: {waits: true}}, " + begin + "{complete: a}, {expect: {active: [a, a]}}, {complete: a}, {expect: {ended: true}}]", "confirmed"},
		{vague, begin + "{trigger: t}, {trigger: {event: m, variables: {n: 1}}}, {expect: {variables: {n: 1}, ended: true}}]", "confirmed"},
		{vague, "choices: {t: false}, " + begin + "{wait: 9d}, {expect: {active: t}}]", "confirmed"},
		{vague, begin + "{expect: {active: t}}]", "has no date"},
		{polling, "choices: {m: true}, " + begin + "{expect: {endless: true}}]", "confirmed"},
		{polling, begin + "{expect: [{endless: true}, {stuck: true}]}]", "refuted"},
		{mismatched, begin + "{expect: {active: and, stuck: true}}]", "confirmed"},
		{bt.Single("start>xor>a>and>end; xor>b>and", bt.Handler("h", false, bt.Timer("R/P1D"), "c")), begin + "{expect: {stuck: true}}]", "confirmed"},
		{bt.Single("start>xor>a>and>end; xor>b>and", bt.Handler("h", true, bt.Timer("P1D"), "c")), begin + "{expect: {stuck: true}}]", "refuted"},
		{bt.Single("start>a>end"), begin + "{expect: {stuck: true}}]", "refuted"},
		{opaque, "tasks: {call: {returns: {n: 1}}}, " + begin + "{expect: {completed: a, variables: {n: 1}}}]", "confirmed"},
		{listened, "tasks: {xor: {returns: {n: 2}}}, " + begin + "{expect: {completed: b}}]", "confirmed"},
		{pools, "tasks: {b: {waits: true}}, " + begin + "{start: q}, {expect: {lost: message0, active: b}}]", "confirmed"},
		{pools, "steps: [{start: q}, {start: p}, {expect: {lost: message0}}]", "refuted"},
	} {
		d, err := bt.Read(c.file)
		if err != nil {
			t.Fatal(err)
		}
		result, parsed, err := exploreCase(t, d, c.keys, explore.Options{})
		got := fmt.Sprint(err)
		if err == nil {
			verdict, _ := result.Judge(parsed)
			if got = string(verdict); result.Incomplete != nil {
				got = result.Incomplete.Error()
			}
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s\n got %s, want %s", c.keys, got, c.want)
		}
	}
}

// randomScript uses all keys of a case on a random file.
func randomScript(d *bpmn.Definitions, random *rand.Rand) string {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	var tasks, choices, steps, later, ids []string
	for n := range d.Nodes() {
		switch ids = append(ids, n.ID); {
		case n.Type == bpmn.Task:
			run := pick("{}", "{}", "{returns: {x: true}}", "[{returns: {x: false}}, {returns: {x: true}}]", "[{throw: E}, {}]", "{duration: 1s}", "{waits: true}")
			if tasks = append(tasks, n.ID+": "+run); run == "{waits: true}" {
				later = append(later, "{complete: {task: "+n.ID+", variables: {x: false}}}")
			}
		case n.Type.IsGateway() && len(n.Out) > 1:
			choices = append(choices, fmt.Sprintf("%s: [%s, %s]", n.ID, n.Out[random.IntN(2)].ID, n.Out[random.IntN(2)].ID))
		case n.Type.Catches() && len(n.Events) > 0 && random.IntN(2) == 0:
			later = append(later, "{trigger: "+n.ID+"}")
		}
	}
	for _, p := range d.Processes {
		steps = append(steps, fmt.Sprintf("{start: {process: %s, variables: {x: true, k: 2, name: s}}}", p.ID))
	}
	look := fmt.Sprintf("{expect: {completed: [%s, %s, %s], raised: E", pick(ids...), pick(ids...), pick(ids...))
	look += pick("}}", ", active: "+pick(ids...)+", ended: true, stuck: true}}")
	steps = slices.Concat(steps, later[:min(len(later), 3)], []string{"{wait: 2s}", look})
	return fmt.Sprintf("tasks: {%s}, choices: {%s}, steps: [%s]", strings.Join(tasks, ", "), strings.Join(choices, ", "), strings.Join(steps, ", "))
}

func TestReductionKeepsWhatScriptedCasesSee(t *testing.T) {
	compared, reduced := 0, 0
	for seed := range uint64(110) {
		d, err := bt.Read(bt.Random(seed))
		if err != nil || rules.Fatal(d) != nil {
			continue
		}
		keys, options := randomScript(d, rand.New(rand.NewPCG(seed, 5))), explore.Options{NoReduction: true, MaxStates: 3000, MaxGuess: 3}
		if seed%5 == 0 {
			options.Without = []string{explore.Settles}
		}
		full, _, err := exploreCase(t, d, keys, options)
		if err != nil {
			t.Fatal(seed, keys, err)
		}
		if full.Incomplete != nil {
			continue
		}
		options.NoReduction, options.MaxStates = false, 0
		some, _, _ := exploreCase(t, d, keys, options)
		if !slices.EqualFunc(full.Outcomes, some.Outcomes, func(a, b *explore.Outcome) bool {
			return slices.EqualFunc(a.Observations, b.Observations, func(x, y suite.Observation) bool { return x.Key() == y.Key() })
		}) {
			t.Errorf("seed %d, %s: %d outcomes, but %d with reduction (%v)", seed, keys, len(full.Outcomes), len(some.Outcomes), some.Incomplete)
		}
		if compared++; some.States < full.States {
			reduced++
		}
	}
	if t.Log(compared, "compared,", reduced, "reduced"); compared < 60 || reduced < 10 {
		t.Error("too little was compared")
	}
}
