package bpmntest

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/petrel/petrel/translate/bpmn"
)

// Arbitrary returns a small file that depends only on the seed. Its references
// resolve, but it combines constructs without regard for the standard.
func Arbitrary(seed uint64) string {
	m := &mixer{Rand: rand.New(rand.NewPCG(seed, 2))}
	roots := []string{Element("process", "p", "", m.scope(0)), Element("process", "q", "", m.scope(1))}
	var flows []string
	for range m.IntN(3) {
		flows = append(flows, m.among(m.ids...)+">"+m.among(m.ids...))
	}
	return File(append(roots, Messages(flows...), Subject(bpmn.Signal, "anySignal", "=name"), Subject(bpmn.Error, "anyError", "=name"), Subject(bpmn.Error, "E", "E"))...)
}

type mixer struct {
	*rand.Rand
	ids []string
}

func (m *mixer) among(options ...string) string { return options[m.IntN(len(options))] }

// rarely returns text once in n times.
func (m *mixer) rarely(n int, text string) string {
	if m.IntN(n) > 0 {
		return ""
	}
	return text
}

func (m *mixer) newID() string {
	m.ids = append(m.ids, fmt.Sprint("n", len(m.ids)))
	return m.ids[len(m.ids)-1]
}

func (m *mixer) condition() string {
	return m.among("x", "true", "false", "waitingForStart", "activationCount > 1")
}

func (m *mixer) event() string {
	if m.IntN(8) == 0 {
		return m.among(Event(bpmn.Signal, "anySignal"), Event(bpmn.Error, "anyError"), Terminate("terminateAll"), Terminate("terminateMultiInstance"))
	}
	return m.among(Timer("PT1S"), Timer("R2/PT1S"), Event(bpmn.Message, "m"), Event(bpmn.Signal, "s"), Event(bpmn.Error, "E"), Event(bpmn.Escalation, ""),
		Event(bpmn.Cancel, ""), Event(bpmn.Compensate, ""), Event(bpmn.Compensate, ""), Event(bpmn.Terminate, ""), m.rarely(4, Event(bpmn.Link, "")),
		`<compensateEventDefinition waitForCompletion="false"/>`, "<conditionalEventDefinition>"+Text("condition", m.condition())+"</conditionalEventDefinition>")
}

func (m *mixer) events() string { return m.event() + m.rarely(6, m.event()) }

func (m *mixer) loop() string {
	return m.among(
		`<standardLoopCharacteristics `+m.among("", `testBefore="true"`, `loopMaximum="0"`, `loopMaximum="2"`)+`>`+Text("loopCondition", m.condition())+"</standardLoopCharacteristics>",
		`<multiInstanceLoopCharacteristics behavior="Complex" `+m.rarely(2, `isSequential="true"`)+`>`+Text("loopCardinality", m.among("0", "2", "k", "20"))+
			m.rarely(2, Text("completionCondition", m.condition()))+
			m.rarely(3, "<complexBehaviorDefinition><event>"+m.events()+"</event></complexBehaviorDefinition>")+"</multiInstanceLoopCharacteristics>")
}

func (m *mixer) scope(depth int) string {
	var elements, nodes, paths []string
	if m.IntN(4) > 0 {
		nodes = append(nodes, m.newID())
		elements = append(elements, Element("startEvent", nodes[0], m.rarely(3, `isInterrupting="false"`), m.rarely(2, m.events())))
	}
	for range 1 + m.IntN(4-depth) {
		id := m.newID()
		if len(nodes) > 0 && m.IntN(6) > 0 {
			paths = append(paths, m.among(nodes...)+">"+m.rarely(4, "["+m.condition()+"]")+id)
		}
		element, isActivity := m.node(id, depth)
		elements, nodes = append(elements, element), append(nodes, id)
		if isActivity && m.IntN(3) == 0 {
			nodes = append(nodes, m.newID())
			elements = append(elements, Boundary(nodes[len(nodes)-1], id, m.IntN(2) == 0, m.events()))
		}
		if isActivity && m.IntN(4) == 0 {
			elements = append(elements, Compensation(id, m.newID()))
		}
	}
	for range m.IntN(3) {
		paths = append(paths, m.among(nodes...)+">"+m.among(nodes...))
	}
	return Graph(strings.Join(paths, "; "), elements...)
}

func (m *mixer) node(id string, depth int) (element string, isActivity bool) {
	attributes := m.rarely(3, m.among(`startQuantity="2"`, `completionQuantity="2"`, `instantiate="true"`, `parallelMultiple="true"`,
		`eventGatewayType="Parallel"`, `ordering="Sequential"`, `cancelRemainingInstances="false"`))
	switch kind := m.IntN(4); {
	case kind == 0:
		tag := m.among("exclusive", "parallel", "inclusive", "eventBased", "complex") + "Gateway"
		return Element(tag, id, attributes, m.rarely(2, Text("activationCondition", m.condition()))), false
	case kind == 1:
		return Element(m.among("intermediateCatchEvent", "intermediateThrowEvent", "endEvent"), id, attributes, m.events()), false
	case kind == 2 && depth < 2:
		tag := m.among("subProcess", "subProcess", "transaction", "adHocSubProcess")
		return Element(tag, id, attributes+m.rarely(3, ` triggeredByEvent="true"`),
			m.rarely(4, m.loop()), m.rarely(2, Text("completionCondition", m.condition())), m.scope(depth+1)), true
	}
	tag := m.among("task", "sendTask", "receiveTask", "callActivity")
	return Element(tag, id, attributes+` calledElement="`+m.among("p", "q", "q", "gone")+`"`, m.rarely(4, m.loop())), true
}
