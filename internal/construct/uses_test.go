package construct_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/internal/construct"
	"github.com/petrel/petrel/internal/xml/xmltree"
)

func TestShapes(t *testing.T) {
	const (
		bpel = `<process xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable" xmlns:v="urn:vendor">%</process>`
		bpmn = `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:v="urn:vendor">%</definitions>`
	)
	for _, test := range []struct{ frame, content, want string }{
		{bpel, `<sequence><receive createInstance="yes"/><reply/></sequence>`, ""},
		{bpel, `<forEach parallel="yes"><scope isolated="no"><exit/></scope></forEach>`,
			"exit; exit in forEach; exit in parallel=yes; exit in scope; forEach; parallel=yes; parallel=yes in forEach; scope; scope in forEach; scope in parallel=yes"},
		{bpel, `<assign><copy><from><literal><flow/></literal></from><to property="p"/></copy></assign>`, "@property; literal"},
		{bpel, `<from>b:doXslTransform ('a', $x)</from><documentation>b:getVariableProperty(</documentation>`, "doXslTransform()"},
		{bpel, `<v:flow><exit/></v:flow><empty v:isolated="yes"/>`, "namespace urn:vendor"},
		{`<process xmlns="urn:old">%</process>`, `<switch/>`, "if; namespace urn:old"},
		{bpmn, `<process><startEvent/><task startQuantity="1"/><sequenceFlow><conditionExpression/></sequenceFlow></process><v:diagram/>`, ""},
		{bpmn, `<process isExecutable="true"><task completionQuantity="2"/></process><process><transaction/></process>`, "@completionQuantity"},
		{bpmn, `<process><callActivity id="a"/><boundaryEvent attachedToRef="v:a" cancelActivity="0"/></process>`,
			"boundaryEvent; boundaryEvent in callActivity; callActivity; cancelActivity=false; cancelActivity=false in boundaryEvent; cancelActivity=false in callActivity"},
		{bpmn, `<process><parallelGateway id="g"/><task id="a"/><sequenceFlow sourceRef="g" targetRef="a"/><sequenceFlow sourceRef="g" targetRef="a"/></process>`,
			"merge; parallelGateway; split in parallelGateway; startless"},
	} {
		doc, err := xmltree.Parse("test", []byte(strings.Replace(test.frame, "%", test.content, 1)))
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(slices.Sorted(maps.Keys(construct.ShapeOf(doc.Root))), "; "); got != test.want {
			t.Errorf("%s\ngot  %s\nwant %s", test.content, got, test.want)
		}
	}
}
