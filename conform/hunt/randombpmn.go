package hunt

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/bpmntest"
)

// leastElements leaves out the sketches that are so small that they would come again and again.
const leastElements = 12

// randomBPMN gives a random sketch what an engine needs to run it, and adds loops and compensation.
func randomBPMN(r *rand.Rand) *Process {
	var root *etree.Element
	for root == nil || len(descendants(root.SelectElement("process"))) < leastElements {
		root = element("%s", bpmntest.Random(r.Uint64()))
	}
	root.CreateAttr("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance")
	// Engines leave the messages between pools to the code behind them.
	for _, e := range root.ChildElements()[1:] {
		remove(e)
	}
	process, compensates := root.SelectElement("process"), r.IntN(5) == 0
	for i, e := range descendants(process) {
		switch kind, defines := strings.CutSuffix(e.Tag, "EventDefinition"); {
		case e.Tag == "timeDuration": // so long that the runner skips it, and no load makes it expire
			e.SetText(fmt.Sprintf("PT%dH", 1+r.IntN(9)))
		case defines && kind != string(bpmn.Timer) && kind != string(bpmn.Terminate):
			id := kind
			if kind == string(bpmn.Message) { // which the tester sends instead
				id, e.Parent().Tag = fmt.Sprint(kind, i), "intermediateCatchEvent"
			}
			if e.CreateAttr(kind+"Ref", id); root.FindElement("*[@id='"+id+"']") == nil {
				root.InsertChildAt(0, element("%s", bpmntest.Subject(bpmn.Trigger(kind), id, id)))
			}
		case e.Tag == "conditionExpression":
			replace(e, condition(fmt.Sprint("go", i)))
		case e.Tag == "task" || e.Tag == "subProcess" && attr(e, "triggeredByEvent") == "":
			varyActivity(r, e, compensates)
		}
	}
	for i, e := range descendants(process) {
		if out := flows(e, "sourceRef"); len(out) > 1 && (e.Tag == "exclusiveGateway" || e.Tag == "inclusiveGateway") {
			decide(r, e, out, i)
		} else if len(out) > 0 && strings.HasSuffix(e.Tag, "Gateway") {
			for _, f := range out {
				f.Child = nil
			}
		}
	}
	// The schema wants artifacts after the flow elements.
	for _, e := range process.FindElements(".//association") {
		e.Parent().AddChild(e)
	}
	return &Process{File: "process.bpmn", Text: serialize(root)}
}

func condition(text string) *etree.Element {
	return element(`<conditionExpression xsi:type="tFormalExpression">${%s}</conditionExpression>`, text)
}

func varyActivity(r *rand.Rand, e *etree.Element, compensates bool) {
	switch n := r.IntN(40); {
	case compensates && e.Tag == "task" && n < 12 && len(boundaries(e)) == 0:
		e.Tag = "intermediateThrowEvent"
		e.CreateElement("compensateEventDefinition")
	case compensates && n < 32:
		for _, part := range element("<parts>%s</parts>", bpmntest.Compensation(attr(e, "id"), "undo_"+attr(e, "id"))).ChildElements() {
			e.Parent().AddChild(part)
		}
	}
	switch n := r.IntN(40); {
	case e.Tag == "intermediateThrowEvent":
	case n < 4:
		e.InsertChildAt(0, element(`<multiInstanceLoopCharacteristics isSequential="%t"><loopCardinality>2</loopCardinality></multiInstanceLoopCharacteristics>`, n < 2))
	case n == 4:
		e.InsertChildAt(0, element(`<standardLoopCharacteristics loopMaximum="2"><loopCondition>${true}</loopCondition></standardLoopCharacteristics>`))
	}
}

const bean = "oracle.allows"

// answerBean makes each split that asks the bean take its last flow, unless the case chooses.
// A generated case is silent on those that it does not reach, and an engine may reach them.
func answerBean(root *etree.Element, c *suite.Case) {
	asks := func(f *etree.Element) bool {
		condition := f.SelectElement("conditionExpression")
		return condition != nil && strings.Contains(condition.Text(), bean)
	}
	for _, e := range descendants(root) {
		id, out := attr(e, "id"), flows(e, "sourceRef")
		if slices.ContainsFunc(out, asks) && !slices.ContainsFunc(c.Choices, func(choice *suite.Choice) bool { return choice.Name == id }) {
			c.Choices = append(c.Choices, &suite.Choice{Name: id, Flows: [][]string{{attr(out[len(out)-1], "id")}}})
		}
	}
}

// decide gives the flows of a split their conditions. On a cycle a variable would
// never let the token out, so there they ask a bean, for which a case has choices.
func decide(r *rand.Rand, split *etree.Element, out []*etree.Element, number int) {
	format := "go%d_%d"
	if reachable(targets(split))[split] {
		format = bean + "(%d, %d)"
	}
	for i, f := range out {
		if f.Child = nil; i == len(out)-1 && r.IntN(4) > 0 {
			split.CreateAttr("default", attr(f, "id"))
		} else {
			f.AddChild(condition(fmt.Sprintf(format, number, i)))
		}
	}
}
