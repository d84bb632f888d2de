package compile_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
	"github.com/petrel/petrel/translate/bpmn"
	bt "github.com/petrel/petrel/translate/bpmn/bpmntest"
	"github.com/petrel/petrel/translate/bpmn/compile"
)

func TestVendorsAndExpressions(t *testing.T) {
	stop := func(attribute string) string { return bt.End("stop", bt.Terminate(attribute)) }
	thrown := func(kind bpmn.Trigger, interrupting bool) string {
		return bt.File(bt.Subject(kind, "any", "=reason"), bt.Subject(kind, "known", "known"),
			bt.Process("p", "start>s>a; e>b>end", bt.Sub("s", "start1>up", bt.End("up", bt.Event(kind, "any"))), bt.Boundary("e", "s", interrupting, bt.Event(kind, "known"))))
	}
	expectVerdicts(t, []verdictCase{
		{"terminate all", bt.Single("start>s>a", bt.Sub("s", "start1>stop", stop("terminateAll"))), "no-dead-activities", `terminated by end event "stop"`},
		{"terminate all from a called process", bt.File(bt.Process("p", "start>and>call; and>xor>and2; xor>and2", bt.Element("callActivity", "call", `calledElement="q"`)),
			bt.Process("q", "start2>stop", stop("terminateAll"))), "", `terminated by end event "stop"`},
		{"terminate all instances", bt.Single("start>s>a", bt.Sub("s", "start1>inner>b", multi("", bt.Text("loopCardinality", "2")), bt.Sub("inner", "start2>stop", stop("terminateMultiInstance")))),
			"no-dead-activities", `task "b" can never start`},
		{"an escalation with any code is thrown once", thrown(bpmn.Escalation, false), "", ""},
		{"a signal with any name is thrown once", thrown(bpmn.Signal, false), "", ""},
		{"an error with any code may be caught or not", thrown(bpmn.Error, true), "no-dead-activities", "nothing catches"},
		{"a signal that may be another is no deadlock", bt.File(bt.Subject(bpmn.Signal, "any", "${name}"),
			bt.Process("p", "start>up>hear>a", bt.Throw("up", bt.Event(bpmn.Signal, "any")), bt.Catch("hear", bt.Event(bpmn.Signal, "s")))), "", ""},
		{"a skip expression unfolds a constant", bt.Single("start>xor>b", `<task id="a"/>`,
			bt.Element("sequenceFlow", "f", bt.Flowable+` sourceRef="xor" targetRef="a" flowable:skipExpression="${go}"`, bt.Text("conditionExpression", "${false}"))), "", ""},
		{"an unknown extension is told", bt.Single("start>a", bt.Element("task", "a", `xmlns:v="urn:v" v:guard="g"`)), "", `task "a" has v:guard`},
	})
}

func TestNamedAssumptions(t *testing.T) {
	booked := []string{bt.Element("task", "a", ""), bt.Compensation("a", "undo")}
	for assumption, file := range map[string]string{
		compile.StartEventsOnly: bt.Single("start>or>end; undo>or"),
		compile.ErrorsSkipCompensation: bt.Single("start>s; e>end", bt.Boundary("e", "s", true, bt.Event(bpmn.Error, "")),
			bt.Sub("s", "start1>a>fail", append(booked, bt.End("fail", bt.Event(bpmn.Error, "")))...)),
		compile.CallsSkipCompensation: bt.File(bt.Process("q", "start2>a", booked...),
			bt.Process("p", "start>call>back", bt.Element("callActivity", "call", `calledElement="q"`), bt.End("back", bt.Event(bpmn.Compensate, "")))),
	} {
		m := translated(t, file, patterns.Options{})
		if failing, _ := judge(t, m, check.Options{}); failing != "no-dead-activities" || len(m.Process.Assumptions) != 1 || !strings.Contains(m.Process.Assumptions[0].Text, assumption) {
			t.Errorf("with %s: %q fails, assuming %v", assumption, failing, m.Process.Assumptions)
		}
		m = translated(t, file, patterns.Options{Without: []string{assumption}})
		if failing, told := judge(t, m, check.Options{}); failing != "" || len(m.Process.Assumptions) > 0 {
			t.Errorf("without %s: %q fails\n%s", assumption, failing, told)
		}
	}
	if _, err := compile.Compose(read(t, bt.Single("a")), compile.Free{}, patterns.Options{Without: []string{"luck"}}); err == nil {
		t.Error("an unknown assumption was dropped")
	}
}

// A sub-process with records or counters to tidy away takes several steps to end.
func TestNoBoundaryEventFollowsCompletion(t *testing.T) {
	for last, loop := range map[string]string{
		"completes": "", "ends its loop": `<standardLoopCharacteristics loopMaximum="2"/>`, "meets its completion condition": multi("", bt.Text("completionCondition", "x")),
	} {
		m := translated(t, bt.Single("start>s>end; late>undo", bt.Sub("s", "start1>a", loop, bt.Element("task", "a", ""), bt.Compensation("a", "b")),
			bt.Boundary("late", "s", false, bt.Timer("PT1H")), bt.End("undo", bt.Event(bpmn.Compensate, ""))), patterns.Options{})
		tells := func(e nettest.Edge, id, step string) bool {
			o := m.Net.TransitionOrigin(e.Transition)
			return o.Element.ID == id && o.Step == step
		}
		graph, completions := nettest.Explore(m.Net, 100_000), 0
		for _, edges := range graph.Edges {
			for _, e := range edges {
				if !tells(e, "s", last) {
					continue
				}
				if completions++; slices.ContainsFunc(graph.Edges[e.To], func(e nettest.Edge) bool { return tells(e, "late", "times out") }) {
					t.Fatalf("the timer fires after the sub-process %s", last)
				}
			}
		}
		if completions == 0 {
			t.Errorf("the sub-process never %s", last)
		}
	}
}

func TestWitnessTellsTheFlowNotTaken(t *testing.T) {
	m := translated(t, bt.Single("start>a>[x]and>end; a>b>and"), patterns.Options{})
	results, err := check.Properties(t.Context(), m, check.Defaults(m)[:1], check.Options{})
	if err != nil || results[0].Witness == nil || !slices.ContainsFunc(results[0].Witness.Path, func(u petri.Transition) bool {
		return m.Net.TransitionOrigin(u).Step == `does not take the flow to "and"`
	}) {
		t.Error(results, err)
	}
}

func wide(gateway string, branches int) string {
	var paths strings.Builder
	for i := range branches {
		fmt.Fprintf(&paths, "%sSplit>task%d>%[1]sJoin; ", gateway, i)
	}
	return bt.Single(fmt.Sprintf("start>%sSplit; %s%[1]sJoin>end", gateway, paths.String()))
}

func termsOf(p petri.Predicate) (terms int) {
	switch p := p.(type) {
	case petri.AtMost:
		return len(p.Sum)
	case petri.Not:
		return termsOf(p.Operand)
	case petri.And:
		for _, operand := range p {
			terms += termsOf(operand)
		}
	}
	return terms
}

func TestWideGatewaysAreLinear(t *testing.T) {
	const branches = 500
	for _, gateway := range []string{"and", "or", "xor"} {
		m, size := translated(t, wide(gateway, branches), patterns.Options{}), 0
		for u := range petri.Transition(m.Net.NumTransitions()) {
			size += len(m.Net.Pre(u)) + len(m.Net.Post(u))
		}
		for _, w := range m.Process.Waits {
			size += termsOf(w.When)
		}
		if size > 60*branches {
			t.Errorf("%s: %d arcs and terms for %d branches", gateway, size, branches)
		}
	}
}

func TestWideJoinStillNamesTheMissingFlow(t *testing.T) {
	file := bt.Single("start>and1>xor>and2>end; xor>end2; " + strings.Repeat("and1>and2; ", 40))
	if _, told := judge(t, translated(t, file, patterns.Options{}), check.Options{}); !strings.Contains(told, `waits for the flow from "xor"`) {
		t.Error(told)
	}
}

func TestBudgetEndsTheTranslation(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, b := range []*budget.Budget{budget.New(cancelled, budget.Limits{}), budget.New(t.Context(), budget.Limits{Memory: 100_000}), budget.New(t.Context(), budget.Limits{Memory: 2 << 20})} {
		_, err := compile.Compose(read(t, wide("or", 1000)), compile.Free{}, patterns.Options{Budget: b})
		if _, exceeded := errors.AsType[*budget.Exceeded](err); !exceeded {
			t.Errorf("got %v", err)
		}
	}
}
