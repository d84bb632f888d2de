package compile_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
	"github.com/petrel/petrel/translate/bpmn"
	bt "github.com/petrel/petrel/translate/bpmn/bpmntest"
)

// TestFragmentContract puts each construct into a sub-process that is started
// again whenever it has ended, and that a timer may interrupt at any moment.
func TestFragmentContract(t *testing.T) {
	message, signal, compensate := bt.Event(bpmn.Message, ""), bt.Event(bpmn.Signal, "s"), bt.Event(bpmn.Compensate, "")
	task := func(id string, content ...string) string { return bt.Element("task", id, "", content...) }
	sub := func(content ...string) string { return bt.Sub("s", "start2>a>end2", content...) }
	loop := func(attributes string) string { return "<standardLoopCharacteristics " + attributes + "/>" }
	adHoc := func(attributes string, content ...string) string {
		return bt.Element("adHocSubProcess", "s", attributes, bt.Graph("a>b; c", content...))
	}
	done, three := bt.Text("completionCondition", "x"), bt.Text("loopCardinality", "3")
	const one = "start1>s>end1"
	for _, c := range []struct {
		name, content string
		// counts is set where the construct itself puts several tokens on a place.
		counts bool
	}{
		{"task", bt.Graph(one), false},
		{"implicit start and end", bt.Graph("a>b; c"), false},
		{"several starts", bt.Graph("start1>a>end1; start2>a"), false},
		{"exclusive", bt.Graph("start1>xor1>a>xor2>end1; xor1>xor2>end2"), false},
		{"parallel", bt.Graph("start1>and1>a>and2>end1; and1>b>and2"), false},
		{"inclusive", bt.Graph("start1>or1>a>or2>end1; or1>b>or2"), false},
		{"wide inclusive", bt.Graph("start1>or1>or2>end1; or1>or2; or1>or2; or1>or2; or1>a>or2"), false},
		{"conditional flows", bt.Graph("start1>a>[x]b; a>[y]c; a>d"), false},
		{"complex", bt.Graph("start1>or1>a>complex>end1; or1>b>complex"), false},
		{"event-based", bt.Graph("start1>race>m>end1; race>receive>end1", bt.Catch("m", message)), false},
		{"parallel multiple", bt.Graph(one, bt.Element("intermediateCatchEvent", "s", `parallelMultiple="true"`, message, bt.Timer("PT1S"))), false},
		{"link", bt.Graph("start1>jump; land>end1", bt.Throw("jump", link("L")), bt.Catch("land", link("L"))), false},
		{"signal", bt.Graph("start1>and>call; and>race>hear; race>late", bt.End("call", signal), bt.Catch("hear", signal), bt.Catch("late", bt.Timer("PT1S"))), false},
		{"terminate", bt.Graph("start1>and>a>end1; and>stop", bt.End("stop", bt.Event(bpmn.Terminate, ""))), false},
		{"error", bt.Graph(one+"; e>end3", bt.Sub("s", "start2>and>a; and>fail", bt.End("fail", bt.Event(bpmn.Error, ""))), bt.Boundary("e", "s", true, bt.Event(bpmn.Error, ""))), false},
		{"escalation", bt.Graph(one+"; e>b", bt.Sub("s", "start2>up>a", bt.Throw("up", bt.Event(bpmn.Escalation, ""))), bt.Boundary("e", "s", false, bt.Event(bpmn.Escalation, ""))), false},
		{"repeating boundary", bt.Graph(one+"; e>end3", sub(), bt.Boundary("e", "s", false, message)), true},
		{"interrupting handler", bt.Graph(one, bt.Handler("h", true, message, "b>end2")), false},
		{"repeating handler", bt.Graph(one, bt.Handler("h", false, message, "b>end2")), true},
		{"entered twice", bt.Graph("start1>and>s>end1; and>s", sub()), true},
		{"loop", bt.Graph(one, sub(loop(`testBefore="true"`))), false},
		{"counted loop", bt.Graph(one, task("s", loop(`loopMaximum="2"`))), true},
		{"sequential instances", bt.Graph(one, sub(multi(`isSequential="true"`, three, done))), true},
		{"parallel instances", bt.Graph(one, sub(multi("", done))), true},
		{"parallel tasks", bt.Graph(one, task("s", multi("", three))), true},
		{"behaviour", bt.Graph(one+"; e>b", task("s", multi(`behavior="One" oneBehaviorEventRef="first"`, three)), bt.Boundary("e", "s", false, signal)), true},
		{"ad hoc", bt.Graph(one, adHoc(`ordering="Sequential"`, done)), false},
		{"ad hoc that waits", bt.Graph(one, adHoc(`cancelRemainingInstances="false"`, done)), false},
		{"compensation", bt.Graph("start1>s>b>undo", sub(task("a"), bt.Compensation("a", "ua")), task("b"), bt.Compensation("b", "ub"), bt.End("undo", compensate)), false},
		{"compensating handler", bt.Graph("start1>s>undo", bt.End("undo", compensate),
			sub(task("a"), bt.Compensation("a", "ua"), bt.Handler("h", true, compensate, "inner", bt.End("inner", compensate)))), false},
		{"transaction", bt.Graph(one+"; e>end3", bt.Boundary("e", "s", true, bt.Event(bpmn.Cancel, "")), bt.Element("transaction", "s", "",
			bt.Graph("start2>and>a; and>xor>end2; xor>cancel", task("a"), bt.Compensation("a", "ua"), bt.End("cancel", bt.Event(bpmn.Cancel, ""))))), false},
		{"call", bt.Graph(one, bt.Element("callActivity", "s", `calledElement="callee"`)), false},
	} {
		t.Run(c.name, func(t *testing.T) {
			referred := `<signalEventDefinition id="first" signalRef="s"/>`
			if c.name == "call" {
				referred = bt.Process("callee", "startCallee>work")
			}
			file := bt.File(referred,
				bt.Process("p", "start>xorIdle>fragment>xorIdle; stop0>xorIdle",
					bt.Element("subProcess", "fragment", "", c.content), bt.Boundary("stop0", "fragment", true, bt.Timer("PT1S"))))
			if breach := breachOf(translated(t, file, patterns.Options{NoPrune: true}), c.counts); breach != "" {
				t.Error(breach)
			}
		})
	}
}

func breachOf(m *petri.Model, counts bool) string {
	n := m.Net
	place := func(id, role string) petri.Place {
		for p := range petri.Place(n.NumPlaces()) {
			if o := n.PlaceOrigin(p); o.Element.ID == id && o.Role == role {
				return p
			}
		}
		panic("no place " + id + "." + role)
	}
	initial, final, stopped, stop := place("xorIdle_fragment", "flow"), place("fragment_xorIdle", "flow"), place("stop0_xorIdle", "flow"), place("fragment", "stop")
	graph := nettest.Explore(n, 100_000)
	if graph == nil {
		return "the state space is too large"
	}
	if len(graph.Where(petri.Marked(final))) == 0 || len(graph.Where(petri.Marked(stopped))) == 0 {
		return "the fragment never completes, or never stops"
	}
	// Each answer leads to initial without a step of the fragment, so a fragment
	// that is clean and answers once gives one such marking.
	atRest := petri.And{petri.Marked(initial)}
	for p := range petri.Place(n.NumPlaces()) {
		if n.PlaceOrigin(p).Role == "busy" { // a signal may outlive its thrower
			atRest = append(atRest, petri.Empty(p))
		}
	}
	if len(graph.Where(atRest)) != 1 {
		return "the fragment does not always start from the same marking"
	}
	restarts := graph.CanReach(petri.Marked(initial))
	completes := graph.CanReach(petri.Marked(final))
	for s, marking := range graph.Markings {
		if !restarts[s] || !completes[s] {
			return "the fragment cannot end"
		}
		if marking[stop] == 0 && marking[place("fragment", "active")] > 0 && !slices.ContainsFunc(graph.Edges[s], func(e nettest.Edge) bool {
			return n.EffectOn(e.Transition, stop) == 0
		}) {
			return "the fragment is stuck unless it is stopped"
		}
		for p, tokens := range marking {
			if name := n.PlaceName(petri.Place(p)); tokens > 1 && !counts && !strings.Contains(name, "-room") {
				return name + " is not safe"
			}
		}
		for _, e := range graph.Edges[s] {
			if marking[stop] > 0 && n.TransitionOrigin(e.Transition).Step != "" {
				return n.TransitionName(e.Transition) + " fires after a stop"
			}
		}
	}
	return ""
}
