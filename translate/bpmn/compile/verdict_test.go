package compile_test

import (
	"strings"
	"testing"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
	bt "github.com/petrel/petrel/translate/bpmn/bpmntest"
	"github.com/petrel/petrel/translate/bpmn/compile"
	"github.com/petrel/petrel/translate/bpmn/rules"
)

// checked returns the model that a check sees.
func checked(d *bpmn.Definitions, options patterns.Options) (*petri.Model, error) {
	program, err := compile.Compose(d, compile.Free{}, options)
	if err != nil {
		return nil, err
	}
	return program.Model, nil
}

func translated(t testing.TB, text string, options patterns.Options) *petri.Model {
	t.Helper()
	d := read(t, text)
	if err := rules.Fatal(d); err != nil {
		t.Fatal(err)
	}
	m, err := checked(d, options)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// judge returns those of the control patterns' properties that do not hold, with a question mark
// where that is unknown, and everything that the results tell a user.
func judge(t testing.TB, m *petri.Model, options check.Options) (failing, told string) {
	t.Helper()
	return judgeOn(t, m, options, check.Terminates, check.NoDeadActivities, check.ProperCompletion, check.Safe)
}

func judgeOn(t testing.TB, m *petri.Model, options check.Options, properties ...check.Property) (failing, told string) {
	t.Helper()
	results, err := check.Properties(t.Context(), m, properties, options)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	remarks := m.Abstractions
	for _, r := range results {
		if r.Verdict != check.Holds {
			names = append(names, r.Name+map[check.Verdict]string{check.Unknown: "?"}[r.Verdict])
		}
		remarks = append(append(remarks, r.Culprits...), r.Assumptions...)
		for _, ending := range r.Endings {
			remarks = append(remarks, ending.Outcomes...)
		}
	}
	for _, r := range remarks {
		told += r.Text + "\n"
	}
	return strings.Join(names, " "), told
}

func multi(attributes string, content ...string) string {
	return "<multiInstanceLoopCharacteristics " + attributes + ">" + strings.Join(content, "") + "</multiInstanceLoopCharacteristics>"
}

func link(name string) string { return `<linkEventDefinition name="` + name + `"/>` }

// A verdictCase has the two results of [judge] for a file; told is a part of the second.
type verdictCase struct{ name, file, failing, told string }

func expectVerdicts(t *testing.T, cases []verdictCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			failing, told := judge(t, translated(t, c.file, patterns.Options{}), check.Options{})
			if failing != c.failing || !strings.Contains(told, c.told) {
				t.Errorf("failing: %q, want %q; told:\n%swant %q", failing, c.failing, told, c.told)
			}
			if unpruned, _ := judge(t, translated(t, c.file, patterns.Options{NoPrune: true}), check.Options{Reduce: check.NoReduction}); unpruned != failing {
				t.Errorf("failing without pruning and reduction: %q, want %q", unpruned, failing)
			}
		})
	}
}

func TestVerdicts(t *testing.T) {
	message, compensate := bt.Event(bpmn.Message, ""), bt.Event(bpmn.Compensate, "")
	expectVerdicts(t, []verdictCase{
		{"choice into parallel join", bt.Single("start>xor>and>end; xor>and"), "terminates",
			`parallel gateway "and" waits for the flow from "xor", which the exclusive gateway "xor" did not take`},
		{"blame across a block", bt.Single("start>xor1>xor2>a>xor3>and>end; xor2>b>xor3; xor1>c>and"), "terminates",
			`waits for the flow from "xor3", on the branch which the exclusive gateway "xor1" did not take`},
		{"boundary event bypasses a join", bt.Single("start>and1>a>and2>end; and1>b>and2; late>end2", bt.Boundary("late", "a", true, bt.Timer("PT1S"))),
			"terminates", `but the task "a" was left another way`},
		{"parallel join counts flows", bt.Single("start>and1>xor1>and2>end; and1>xor1; start2>and2"), "terminates safe", `"and2" waits for the flow from`},
		{"join of what never starts", bt.Single("start>and>end; a>and"), "terminates no-dead-activities", "to which no path leads from the start"},
		{"fork into exclusive merge", bt.Single("start>and>xor>a>end; and>xor"), "proper-completion safe", `the exclusive gateway "xor" merges parallel branches`},
		{"made-up ids", bt.Single("start>a>xor_1>and_2>b; xor_1>and_2", bt.Element("task", "a", `name="Pack"`), bt.Element("task", "b", `name="Ship"`)), "terminates no-dead-activities",
			`parallel gateway before "Ship" waits for the flow from the exclusive gateway after "Pack", which that exclusive gateway did not take`},
		{"implicit start", bt.Single("a>and>c; b>and"), "", "completed"},
		{"no implicit start beside a start event", bt.Single("start>end; a>b"), "no-dead-activities", `task "b" can never start`},
		{"inclusive join looks behind links", bt.Single("start>and>a>or>end; and>jump; land>b>or", bt.Throw("jump", link("L")), bt.Catch("land", link("L"))), "", ""},
		{"inclusive joins wait for each other", bt.Single("start>and>or1>a>xor1>end; and>or2>b>xor2>end2; xor1>or2; xor2>or1"), "terminates no-dead-activities", "could still reach it"},
		{"constant condition", bt.Single("start>xor>[true]a>end; xor>b>end"), "no-dead-activities", `task "b" can never start`},
		{"no flow to take", bt.Single("start>xor>[false]end; xor>[false]end"), "", "found no flow to take"},
		{"unbounded", bt.Single("start>xor1>and>xor2>end; xor2>xor1; and>a>end2"), "proper-completion safe", `the loop through "xor1", "and" and "xor2" can send one on each round`},
		{"overflow hides the answer", bt.Single("start>xor1>and>xor2>end; xor2>xor1; and>and2>and3>end2; and2>and3"), "terminates? proper-completion safe", ""},
		{"endless loop", bt.Single("start>a>b>a"), "terminates", `the loop through "a" and "b" has no exit`},
		{"quantities", bt.Single("start>a>b>end", bt.Element("task", "a", `completionQuantity="3"`), bt.Element("task", "b", `startQuantity="2"`)),
			"terminates safe", "fewer than the 2 tokens"},
		{"end event once in each instance", bt.Single("start>xor1>s>xor2>end; xor2>xor1", bt.Sub("s", "start1>end1")), "", `"xor1" does not repeat for ever`},
		{"discriminator", bt.Single("start>and>a>complex>c>end; and>b>complex", bt.Element("complexGateway", "complex", "", bt.Text("activationCondition", "activationCount >= 1"))), "", ""},
		{"quorum out of reach", bt.Single("start>xor>complex>end; xor>complex", bt.Element("complexGateway", "complex", "", bt.Text("activationCondition", "activationCount >= 2"))),
			"terminates", "waits for its activation condition"},
		{"reminder once", bt.Single("start>a>end; remind>b>end2", bt.Boundary("remind", "a", false, bt.Timer("P1D"))), "", ""},
		{"reminder again", bt.Single("start>a>end; remind>b>end2", bt.Boundary("remind", "a", false, bt.Timer("R/P1D"))), "proper-completion safe", "does not interrupt, and can occur again"},
		{"a reminder excuses no deadlock", bt.Single("start>xor>and>end; xor>and", bt.Handler("h", false, message, "b>end2")), "terminates", "did not take"},
		{"nor does one that sends", bt.File(bt.Messages("b>start2"), bt.Process("q", "start2>end3"),
			bt.Process("p", "start>xor>and>end; xor>and", bt.Handler("h", false, message, "b>end2"))), "terminates?", ""},
		{"terminate rescues", bt.Single("start>and>xor>and2>end; xor>and2; and>stop", bt.End("stop", bt.Event(bpmn.Terminate, ""))), "", `terminated by end event "stop"`},
		{"uncaught error", bt.Single("start>fail", bt.End("fail", bt.Event(bpmn.Error, "E"))), "", `nothing catches the error "E"`},
		{"named error before any", bt.Single("start>s>end; any>a>end; named>b>end", bt.Sub("s", "start1>fail", bt.End("fail", bt.Event(bpmn.Error, "E"))),
			bt.Boundary("any", "s", true, bt.Event(bpmn.Error, "")), bt.Boundary("named", "s", true, bt.Event(bpmn.Error, "E"))), "no-dead-activities", `task "a" can never start`},
		{"signal is not kept", bt.Single("start>call>hear>end", bt.Throw("call", bt.Event(bpmn.Signal, "s")), bt.Catch("hear", bt.Event(bpmn.Signal, "s"))),
			"terminates", "threw too early or not at all"},
		{"message is kept", bt.File(bt.Messages("send>receive"), bt.Process("p", "start>send>end"), bt.Process("q", "start2>a>receive>end2")), "", ""},
		{"unread message", bt.File(bt.Messages("send>receive"), bt.Process("p", "start>send>end"), bt.Process("q", "start2>xor>receive>end2; xor>end2")),
			"", `the message from "send" to "receive" is left unread`},
		{"message never sent", bt.File(bt.Messages("send>receive"), bt.Process("p", "start>xor>send>end; xor>end"), bt.Process("q", "start2>receive>end2")),
			"terminates", `receive task "receive" waits for the message from "send"`},
		{"deferred choice follows the sender", bt.File(bt.Messages("send1>yes", "send2>receive"), bt.Process("p", "start>xor>send1>end; xor>send2>end"),
			bt.Process("q", "start2>race>yes>end2; race>receive>end2", bt.Catch("yes", message))), "", ""},
		{"black box", bt.File(bt.Element("collaboration", "c", "", `<participant id="box"/><messageFlow id="m" sourceRef="box" targetRef="receive"/>`),
			bt.Process("p", "start>receive>end")), "", ""},
		{"start by either of two messages", bt.File(bt.Messages("send>yes"), bt.Process("p", "start>send>end"),
			bt.Process("q", "race>yes>a; race>receive>b", bt.Element("eventBasedGateway", "race", `instantiate="true"`), bt.Catch("yes", message))), "", ""},
		{"start by both", bt.Single("race>yes>and>a; race>receive>and",
			bt.Element("eventBasedGateway", "race", `instantiate="true" eventGatewayType="Parallel"`), bt.Catch("yes", message)), "", ""},
		{"each instance needs a message", bt.File(bt.Messages("send>a"), bt.Process("p", "start>send>end"),
			bt.Process("q", "start2>a>end2", bt.Element("receiveTask", "a", "", multi("", bt.Text("loopCardinality", "2"))))), "terminates", "is not sent"},
		{"no instances", bt.Single("start>s>end", bt.Sub("s", "a", multi("", bt.Text("loopCardinality", "0")))), "no-dead-activities", `task "a" can never start`},
		{"compensation needs a completion", bt.Single("start>undo>a>end", bt.Throw("undo", compensate), bt.Element("task", "a", ""), bt.Compensation("a", "b")),
			"no-dead-activities", `task "b" can never start`},
		{"compensation of a loop", bt.Single("start>xor1>a>xor2>undo; xor2>xor1", bt.End("undo", compensate), bt.Element("task", "a", ""), bt.Compensation("a", "b")), "", ""},
		{"missing callee", bt.Single("start>a>end", bt.Element("callActivity", "a", `calledElement="gone"`)), "", `call activity "a" is an opaque step`},
		{"stuck callee", bt.File(bt.Process("p", "start>a>end", bt.Element("callActivity", "a", `calledElement="q"`)), bt.Process("q", "start2>xor>and>end2; xor>and")),
			"terminates", "did not take"},
		{"recursion", bt.Single("start>xor>a>end; xor>end", bt.Element("callActivity", "a", `calledElement="p"`)), "", "is an opaque step from 2 nested instances"},
	})
}

func TestSimpleModelsStaySimple(t *testing.T) {
	m := translated(t, bt.Parallel(17), patterns.Options{})
	if places, hazards := m.Net.NumPlaces(), len(m.Process.Hazards); places != 2*17+4 || hazards > 0 {
		t.Errorf("%d places and %d hazards; want one place for each flow, two to start, and no hazard", places, hazards)
	}
}

func TestRefusals(t *testing.T) {
	tangle := "start>and; " + strings.Repeat("and>complex; ", 13) + "complex>end"
	nested := bt.Single("start>a>end; start>a", bt.Element("callActivity", "a", `calledElement="p"`, multi("")))
	for want, c := range map[string]struct {
		file      string
		instances int
	}{
		"has 13 incoming flows":   {bt.Single(tangle), 0},
		"above the limit of 1000": {bt.Single("a", bt.Element("task", "a", `completionQuantity="2000000000"`)), 0},
		"try fewer instances":     {nested, 8},
	} {
		_, err := checked(read(t, c.file), patterns.Options{Instances: c.instances, NoPrune: true})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
