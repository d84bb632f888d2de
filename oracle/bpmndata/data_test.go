package bpmndata_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/oracle/bpmndata"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/translate/bpmn"
	bt "github.com/petrel/petrel/translate/bpmn/bpmntest"
)

// The tasks a, b and c log their names. The others are named for what they do.
const scripts = `
  a: {log: a}
  b: {log: b}
  c: {log: c}
  slow: {log: slow, duration: 10s}
  slower: {duration: 20s}
  inc: {set: {n: n + 1}}
  double: {set: {n: n * 2}}
  reset: {set: {n: "0"}}
  show: {mark: {n: n}}
  sum: {set: {n: n + loopCounter}}
  add: {set: {n: n * 10 + line.price}}
  fail: {throw: E}`

// run explores the steps, and then a look at the history.
func run(t *testing.T, file, steps string, options explore.Options) (*explore.Result, error) {
	t.Helper()
	s, err := suite.Parse("suite.yaml", fmt.Appendf(nil,
		"scripts:%s\ntests: [{name: t, process: p.bpmn, cases: [{name: c, steps: [%s, {expect: {trace: []}}]}]}]", scripts, steps))
	if err != nil || s.Tests[0].Err != nil {
		t.Fatal(err, s)
	}
	d, err := bt.Read(file)
	if err != nil {
		t.Fatal(err)
	}
	return explore.Case(t.Context(), bpmndata.New(d), s, s.Tests[0], s.Tests[0].Cases[0], options)
}

// outcomes returns what that look can see.
func outcomes(t *testing.T, file, steps string, options explore.Options) string {
	t.Helper()
	result, err := run(t, file, steps, options)
	if err != nil {
		return "error: " + err.Error()
	}
	if result.Incomplete != nil {
		return "unknown: " + result.Incomplete.Error()
	}
	var all []string
	for _, o := range result.Outcomes {
		seen := o.Observations[len(o.Observations)-1]
		words := slices.Clone(seen.Trace)
		if n, marked := seen.Marks["n"]; marked {
			words = append(words, "n="+n)
		}
		for _, pair := range seen.Overlaps {
			words = append(words, pair[0]+"&"+pair[1])
		}
		for _, kind := range seen.Errors {
			words = append(words, "!"+string(kind))
		}
		all = append(all, strings.Join(words, " "))
	}
	slices.Sort(all)
	return strings.Join(slices.Compact(all), " | ")
}

func start(variables string) string { return "{start: {process: p, variables: {" + variables + "}}}" }

func multi(attributes string, content ...string) string {
	return "<multiInstanceLoopCharacteristics " + attributes + ">" + strings.Join(content, "") + "</multiInstanceLoopCharacteristics>"
}

func TestOutcomes(t *testing.T) {
	task := func(id string, content ...string) string { return bt.Element("task", id, "", content...) }
	paid, alarm, compensate := bt.Event(bpmn.Message, "paid"), bt.Event(bpmn.Signal, "alarm"), bt.Event(bpmn.Compensate, "")
	when := func(condition string) string {
		return "<conditionalEventDefinition>" + bt.Text("condition", condition) + "</conditionalEventDefinition>"
	}
	choice := bt.Single("start>xor>[${n > 0}]a; xor>[= n > 1]b; xor>[$n = -1]c")
	deadline := bt.Single("start>race>m>a; race>late>b", bt.Catch("m", paid), bt.Catch("late", bt.Timer("P2W")))
	escalating := bt.Single("start>s; e>b", bt.Sub("s", "start1>up>a", bt.Throw("up", bt.Event(bpmn.Escalation, ""))), bt.Boundary("e", "s", true, bt.Event(bpmn.Escalation, "")))
	signalling := bt.Single("start>s>c; e>b", bt.Sub("s", "start1>up>a", bt.Throw("up", alarm)), bt.Boundary("e", "s", true, alarm))
	absorbing := func(path string, content ...string) string {
		handler := bt.Element("subProcess", "h", `triggeredByEvent="true"`, bt.Graph("hear>"+path, append(content, bt.Element("startEvent", "hear", "", alarm))...))
		return bt.Single("start>s>c; e>b", bt.Sub("s", "start1>up>slow", bt.Throw("up", alarm), handler), bt.Boundary("e", "s", true, alarm))
	}
	listening := bt.Single("start>s>c; e>b", bt.Sub("s", "start1>hear>a", bt.Catch("hear", alarm)), bt.Boundary("e", "s", true, alarm))
	joining := bt.Single("start>s>or>b; e>or", bt.Sub("s", "start1>up>pause", bt.Throw("up", alarm), bt.Catch("pause", bt.Timer("PT1S"))), bt.Boundary("e", "s", false, alarm))
	failing := bt.Single("start>and>bad; and>slow", bt.End("bad", bt.Event(bpmn.Error, "E")))
	adHoc := func(attributes string, content ...string) string {
		return bt.Single("start>s>c", bt.Element("adHocSubProcess", "s", attributes, bt.Graph("a; b", content...)))
	}
	early := bt.Single("start>slow>m>a", bt.Catch("m", paid))
	calling := bt.File(bt.Process("p", "start>call>show", bt.Element("callActivity", "call", `calledElement="q"`)), bt.Process("q", "start2>inc"))
	expectOutcomes(t, []outcomeCase{
		{"first true flow", choice, start("n: 2"), "", "a"},
		{"any true flow", choice, start("n: 2"), bpmndata.FlowsInOrder, "a | b"},
		{"xpath", choice, start("n: -1"), "", "c"},
		{"no true flow", choice, start("n: 0"), "", "!runtime"},
		{"instances keep their own variables", choice, start("n: 1") + "," + start("n: -1") + "," + start("n: 1"), "", "a a c"},
		{"race on a variable", bt.Single("start>and1>inc>and2>show; and1>double>and2"), start("n: 1"), "", "n=3 | n=4"},
		{"loop of flows", bt.Single("start>xor1>inc>a>xor2>[n < 3]xor1; xor2>[n >= 3]show"), start("n: 0"), "", "a a a n=3"},
		{"message before the deadline", deadline, start("") + ",{wait: 335h},{message: paid},{wait: 2h}", "", "a"},
		{"message after the deadline", deadline, start("") + ",{wait: 337h},{message: paid}", "", "b"},
		{"five instances wait", deadline, strings.Repeat(start("")+",{wait: 100h},", 4) + start(""), "", "b"},
		{"early message", early, start("") + ",{message: paid},{wait: 11s}", "", "a slow"},
		{"early message is lost", early, start("") + ",{message: paid},{wait: 11s}", bpmndata.KeptMessages, "slow"},
		{"message starts and brings variables", bt.Single("m>show", bt.Element("startEvent", "m", "", paid)), "{message: {name: paid, variables: {n: 7}}}", "", "n=7"},
		{"signal reaches all who wait", bt.Single("start>s>a", bt.Catch("s", alarm)), start("") + "," + start("") + ",{signal: alarm}," + start(""), "", "a a"},
		{"each token has its timer", bt.Single("start>and>t>a; and>slow>t", bt.Catch("t", bt.Timer("PT15S"))), start("") + ",{wait: 20s}", "", "a slow"},
		{"timer from a variable", bt.Single("start>t>a", bt.Catch("t", bt.Timer("${d}"))), start("d: PT5S") + ",{wait: 6s}", "", "a"},
		{"date in the past", bt.Single("start>t>a", bt.Catch("t", bt.Timer("2001-01-01T00:00:00Z"))), start(""), "", "a"},
		{"timer start", bt.Single("t>a", bt.Element("startEvent", "t", "", bt.Timer("R3/PT1S"))), "{wait: 10s}", "", "a a a"},
		{"cycle without end", bt.Single("start>slower; e>a", task("slower"), bt.Boundary("e", "slower", false, bt.Timer("R/PT3S"))), start("") + ",{wait: 1m}", "", "a a a a a a"},
		{"timer and script end together", bt.Single("start>slow; e>a", task("slow"), bt.Boundary("e", "slow", true, bt.Timer("PT10S"))), start("") + ",{wait: 1m}", "", "a | slow"},
		{"timer restarts with its activity", bt.Single("start>slower; e>a>slower", task("slower"), bt.Boundary("e", "slower", true, bt.Timer("PT4S"))), start("") + ",{wait: 13s}", "", "a a a"},
		{"overlap", bt.Single("start>and>slow; and>slower"), start("") + ",{wait: 1m}", "", "slow slow&slower"},
		{"no overlap", bt.Single("start>slow>slower"), start("") + ",{wait: 1m}", "", "slow"},
		{"condition fires on each rise", bt.Single("start>s; e>a", bt.Sub("s", "start1>slow>reset>inc>slower"), bt.Boundary("e", "s", false, when("n > 0"))),
			start("n: 1") + ",{wait: 1m}", "", "a a slow"},
		{"prompt escalation", escalating, start(""), "", "b"},
		{"late escalation", escalating, start(""), bpmndata.PromptEscalations, "a b | b"},
		{"prompt signal", signalling, start(""), "", "b"},
		{"late signal", signalling, start(""), bpmndata.PromptSignals, "a b | a c | b"},
		{"an event sub-process absorbs a signal", absorbing("a"), start(""), "", "a c"},
		{"and may throw it again", absorbing("a>again", bt.End("again", alarm)), start(""), "", "a b"},
		{"a signal reaches all at once", listening, start("") + ",{signal: alarm}", "", "b"},
		{"or one by one", listening, start("") + ",{signal: alarm}", bpmndata.PromptSignals, "a b | a c | b"},
		{"a task runs again before its flows are tested", bt.Single("start>and>inc; and>xor>inc; inc>[n == 1]a; inc>[n != 1]b"), start("n: 0"), "", "a b | b b"},
		{"no write comes between the tests of a split", bt.Single("start>and>or>[n == 0]a; or>[n != 0]b; and>inc"), start("n: 0"), "", "a | b"},
		{"late signal outlasts its scope", bt.Single("start>s>c; e>b", bt.Sub("s", "start1>up", bt.End("up", alarm)), bt.Boundary("e", "s", true, alarm)), start(""), bpmndata.PromptSignals, "b | c"},
		{"late signals in a loop arrive while their listener lasts", bt.Single("start>s; e>b", bt.Sub("s", "start1>xor1>inc>up>xor2>[n < 3]xor1; xor2>[n >= 3]show", bt.Throw("up", alarm)), bt.Boundary("e", "s", false, alarm)),
			start("n: 0"), bpmndata.PromptSignals, "b b b n=3 | b b n=3 | b n=3"},
		{"join does not wait for the host", joining, start("") + ",{wait: 1m}", "", "b b"},
		{"join waits for the host", joining, start("") + ",{wait: 1m}", bpmndata.JoinsFollowBoundaries, "b | b b"},
		{"uncaught error", failing, start("") + ",{wait: 1m}", "", "!uncaught"},
		{"uncaught error is unspecified", failing, start("") + ",{wait: 1m}", bpmndata.UncaughtErrorsFail, " | !runtime | !uncaught | slow | slow !runtime | slow !uncaught"},
		{"performers do everything", adHoc(""), start(""), "", "a b c"},
		{"performers may stop", adHoc(""), start(""), bpmndata.PerformersAct, " | a | a b c | b"},
		{"neglected activities are dropped", adHoc(`cancelRemainingInstances="false" ordering="Sequential"`, bt.Text("completionCondition", "true")), start(""), bpmndata.PerformersAct, " | a c | b c"},
		{"script error is caught", bt.Single("start>fail>a; e>b", task("fail"), bt.Boundary("e", "fail", true, bt.Event(bpmn.Error, "E"))), start(""), "", "b"},
		{"script error is not", bt.Single("start>fail>a; e>b", task("fail"), bt.Boundary("e", "fail", true, bt.Event(bpmn.Error, "F"))), start(""), "", "!uncaught"},
		{"compensation runs backwards", bt.Single("start>x>y>undo>show", task("x"), task("y"), bt.Compensation("x", "inc"), bt.Compensation("y", "double"), bt.Throw("undo", compensate)),
			start("n: 5"), "", "n=11"},
		{"compensation for each round", bt.Single("start>xor1>inc>xor2>[n < 5]xor1; xor2>[n >= 5]undo", task("inc"), bt.Compensation("inc", "a"), bt.End("undo", compensate)),
			start("n: 0"), "", "a a a a a"},
		{"instances count from one", bt.Single("start>sum>show", task("sum", multi("", bt.Text("loopCardinality", "${k}")))), start("n: 0, k: 4"), "", "n=10"},
		{"many instances", bt.Single("start>inc>show", task("inc", multi("", bt.Text("loopCardinality", "40")))), start("n: 0"), "", "n=40"},
		{"collection", bt.Single("start>a", task("a", multi(`isSequential="true"`, bt.Text("loopDataInputRef", "items")))), start("items: [x, y, z]"), "", "a a a"},
		{"elements in turn", bt.Single("start>add>show", task("add", multi(bt.Flowable+` isSequential="true" flowable:collection="${order.lines}" flowable:elementVariable="line"`))),
			start("n: 0, line: {price: 99}, order: {lines: [{price: 1}, {price: 2}, {price: 3}]}"), "", "n=123"},
		{"elements side by side", bt.Single("start>s>show", bt.Sub("s", "add", multi(bt.Flowable+` flowable:collection="lines" flowable:elementVariable="line"`))),
			start("n: 0, lines: [{price: 1}, {price: 2}]"), "", "n=12 | n=21"},
		{"empty collection", bt.Single("start>a>b", task("a", multi(bt.Flowable+` flowable:collection="items"`))), start("items: []"), "", "b"},
		{"property", bt.Single("start>xor>[${order.total > 5}]a; xor>[= some t in order.tags satisfies t = 1]b"), start("order: {total: 5, tags: [2, 1]}"), "", "b"},
		{"completion condition", bt.Single("start>a>b", task("a", multi("", bt.Text("loopCardinality", "4"), bt.Text("completionCondition", "${nrOfCompletedInstances == 2}")))),
			start(""), "", "a a b"},
		{"sequential completion condition", bt.Single("start>inc>show", task("inc", multi(`isSequential="true"`, bt.Text("loopCardinality", "50"), bt.Text("completionCondition", "n > 2")))),
			start("n: 0"), "", "n=3"},
		{"callee shares variables", calling, start("n: 1"), "", "n=2"},
		{"recursion", bt.Single("start>inc>xor>[n < 5]call>a; xor>[n >= 5]b", bt.Element("callActivity", "call", `calledElement="p"`)), start("n: 0"), "", "a a a a b"},
		{"malformed condition", bt.Single("start>a>[n >]b"), start(""), "", "!deployment | !runtime"},
		{"invalid file without the assumption", bt.Single("start>a>[n >]b"), start(""), bpmndata.InvalidFilesFail, "unknown: malformed"},

		{"unsupported condition", bt.Single("start>a>[${order.isLate()}]b"), start(""), "", `unknown: "${order.isLate()}"`},
		{"variable without a value", choice, start(""), "", `unknown: "${n > 0}"`},
		{"list in a condition", choice, start("n: [1]"), "", "unknown: applied to [1] and 0"},
		{"unknown script", bt.Single("start>x", bt.Element("scriptTask", "x", "", bt.Text("script", "rm()"))), start(""), "", `unknown: "rm()"`},
		{"missing callee", bt.Single("start>x", bt.Element("callActivity", "x", `calledElement="gone"`)), start(""), "", `unknown: "gone"`},
		{"callee without shared variables", calling, start("n: 1"), bpmndata.SharedVariables, "unknown: called process"},
		{"task that need not complete", bt.Single("start>x"), start(""), bpmndata.TasksComplete, "unknown: not assumed to complete"},
		{"script error that need not end the instance", bt.Single("start>fail"), start(""), bpmndata.UncaughtErrorsFail, "unknown: not assumed to end"},
		{"unknown process", choice, "{start: {process: pp}}", "", `error: "p"`},
		{"unknown message", deadline, "{message: payd}", "", `error: "paid"`},
	})
}

type outcomeCase struct{ name, file, steps, without, want string }

func expectOutcomes(t *testing.T, cases []outcomeCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			options := explore.Options{}
			if c.without != "" {
				options.Without = []string{c.without}
			}
			got := outcomes(t, c.file, c.steps, options)
			kind, detail, vague := strings.Cut(c.want, ": ")
			if got != c.want && !(vague && strings.HasPrefix(got, kind) && strings.Contains(got, detail)) {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if options.NoReduction = true; !vague && outcomes(t, c.file, c.steps, options) != got {
				t.Errorf("without reduction: %q, with it %q", outcomes(t, c.file, c.steps, options), got)
			}
		})
	}
}
