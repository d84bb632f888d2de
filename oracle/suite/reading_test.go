package suite

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"
)

func pebl(steps string) string {
	return `<pebl><benchmark><tests><test id="é"><process>p.bpel</process><testCases><testCase><testSteps>` + steps +
		`</testSteps></testCase><testCase/></testCases></test></tests></benchmark></pebl>`
}

func TestEncodingsGiveTheSameSuite(t *testing.T) {
	for file, text := range map[string]string{"s.yaml": everything, "s.json": `{"tests": [{"name": "é 😀", "process": "p.bpel"}]}`, "s.xml": pebl("")} {
		marked := utf16.Encode([]rune("\uFEFF" + text))
		little, _ := binary.Append(nil, binary.LittleEndian, marked)
		big, _ := binary.Append(nil, binary.BigEndian, marked)
		for _, saved := range []string{"\uFEFF" + text, string(little), string(big)} {
			if got, want := written(t, WriteJSON, mustParse(t, file, saved)), written(t, WriteJSON, mustParse(t, file, text)); got != want {
				t.Errorf("%s beginning with %q reads as\n%s", file, saved[:4], got)
			}
		}
	}
}

func TestNumbersStayExact(t *testing.T) {
	const form = `{"tests": [{"process": "p.bpmn", "cases": [{"steps": [{"start": {"variables": {"n": %s}}}]}]}]}`
	for text, want := range map[string]Value{
		"0.10000000000000000001": {Kind: Number, Text: "0.10000000000000000001"}, "90071992547409931234": {Kind: Number, Text: "90071992547409931234"},
		"1e4000": {Kind: Number, Text: "1e4000"}, "-.5": {Kind: Number, Text: "-0.5"}, `"1"`: {Text: "1"}, "!!str 1": {Text: "1"}, "007": {Text: "007"},
	} {
		for _, comment := range []string{"", " # so this is YAML"} {
			s := mustParse(t, "s.yaml", fmt.Sprintf(form, text)+comment)
			for _, s := range []*Suite{s, mustParse(t, "s.yaml", written(t, WriteYAML, s)), mustParse(t, "s.json", written(t, WriteJSON, s))} {
				if got := s.Tests[0].Cases[0].Steps[0].Variables[0].Value; !reflect.DeepEqual(got, want) {
					t.Errorf("%s%s reads as %+v", text, comment, got)
				}
			}
		}
	}
}

func TestNothingIsPassedOver(t *testing.T) {
	if _, err := Parse("s.yaml", []byte("tests: [{process: !include p.bpel}]")); err == nil || !strings.Contains(err.Error(), "!include") {
		t.Errorf("a tag gives %v", err)
	}
	s := mustParse(t, "s.yaml", "tests: [{process: p, cases: [{steps: [{send: {operation: o}, expect: {part: b, body: <a/>}}]}]}]")
	if s.Tests[0].Cases[0].Steps[0].Expect.Met(Observation{Kind: Reply, Parts: []Part{{Name: "a", XML: "<a/>"}, {Name: "b", XML: "<b/>"}}}) {
		t.Error("a body is compared with another part than the one named")
	}
	send := func(message, rest string) string {
		return `<sendSoapMessage><operation name="o"/><soapMessage><![CDATA[<Envelope>` + message + `</Envelope>]]></soapMessage>` + rest + `</sendSoapMessage>`
	}
	for steps, want := range map[string]string{
		`<checkDeployment><testAssertions><assertScript/></testAssertions></checkDeployment>`:                       "assertScript",
		`<delayTesting><milliseconds>1</milliseconds><testAssertions><assertExit/></testAssertions></delayTesting>`: "assertExit",
		`<startProcess><variables><variable name="v" type="Date" value="1"/></variables></startProcess>`:            "Date",
		`<startProcess><variables><variable name="v" type="Boolean" value="1"/></variables></startProcess>`:         "Boolean",
		send("<Body><a/></Body>", "<retries/>"):                                                                     "retries",
		send("<Body><a/><b/></Body>", ""):                                                                           "several",
		send("<Header><h/></Header><Body/>", ""):                                                                    "headers",
		send("<Body/>", `<testAssertions><assertExit/><assertSoapFault faultString="f"/></testAssertions>`):         "assertExit",
	} {
		cases := mustParse(t, "s.xml", pebl(steps)).Tests[0].Cases
		if err := cases[0].Unsupported; err == nil || !strings.Contains(err.Error(), want) || cases[1].Unsupported != nil {
			t.Errorf("%s gives %v, and the next case %v", steps, err, cases[1].Unsupported)
		}
	}
}
