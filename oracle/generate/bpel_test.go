package generate_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/petrel/petrel/internal/testenv"
)

const process = `<process name="P" targetNamespace="urn:p" xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable" xmlns:t="urn:t" xmlns:xsd="http://www.w3.org/2001/XMLSchema">
<import namespace="urn:t" location="test.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>
<partnerLinks><partnerLink name="client" partnerLinkType="t:Link" myRole="service"/><partnerLink name="a" partnerLinkType="t:Link" partnerRole="service"/></partnerLinks>
<variables><variable name="in" messageType="t:pair"/><variable name="m" messageType="t:text"/><variable name="o" messageType="t:order"/><variable name="n" type="xsd:int"/></variables>
<correlationSets><correlationSet name="c" properties="t:id"/></correlationSets>
<sequence><receive partnerLink="client" operation="close" variable="in" createInstance="yes"/><assign><copy><from>'x'</from><to>$m.p</to></copy></assign>
%s<reply partnerLink="client" operation="close" variable="in"/></sequence>
</process>`

func TestBPELInputsComeFromTheClasses(t *testing.T) {
	const ask = `<invoke partnerLink="a" operation="ask" inputVariable="m" outputVariable="m"/>`
	when := func(condition, then string) string {
		return `<if><condition>` + condition + `</condition><sequence><empty/>` + then + `</sequence></if>`
	}
	assign := func(to, from string) string {
		return `<assign><copy><from>` + from + `</from><to>` + to + `</to></copy></assign>`
	}
	wsdl, err := os.ReadFile(testenv.Path(t, "oracle/internal/bpeldata/testdata/test.wsdl"))
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ body, has string }{
		"boundary through a copy": {assign("$n", "$in.id") + when("$n > 1000", ""), "id: '1001'"},
		"number of elements": {`<receive partnerLink="client" operation="order" variable="o"/><reply partnerLink="client" operation="order" variable="o"/>` +
			when("count($o.p/t:item) = 3", ""), "item"},
		"opaque conditions":       {assign("$n", "$in.id") + when("$n mod 17 = 13", when("starts-with($in.word, 'rush')", "")), "rush"},
		"successive answers":      {ask + when("$m.p = 'one'", ask+when("$m.p = 'two'", "")), "times: 1"},
		"retry":                   {`<repeatUntil><scope><faultHandlers><catch faultName="t:refused"><empty/></catch></faultHandlers>` + ask + `</scope><condition>$m.p != 'x'</condition></repeatUntil>`, "refused"},
		"fault data":              {`<scope><faultHandlers><catch faultName="t:refused" faultVariable="f" faultMessageType="t:problem">` + when("$f.p = 'late'", "") + `</catch></faultHandlers>` + ask + `</scope>`, "late"},
		"one-way call that fails": {`<scope><faultHandlers><catchAll><empty/></catchAll></faultHandlers><invoke partnerLink="a" operation="tell" inputVariable="in"/></scope>`, "unreachable"},
		"key made up": {assign("$in.id", "42") + `<invoke partnerLink="a" operation="tell" inputVariable="in"><correlations><correlation set="c" initiate="yes"/></correlations></invoke>` +
			`<receive partnerLink="client" operation="tell" variable="in"><correlations><correlation set="c"/></correlations></receive>`, "42"},
		"duration from a message": {`<wait><for>$in.word</for></wait>`, "PT5S"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for file, content := range map[string][]byte{"test.wsdl": wsdl, "p.bpel": fmt.Appendf(nil, process, c.body)} {
				if err := os.WriteFile(filepath.Join(dir, file), content, 0o644); err != nil {
					t.Fatal(err)
				}
			}
			result := generated(t, filepath.Join(dir, "p.bpel"))
			wantConfirmed(t, result.Suite)
			if written := text(t, result.Suite); len(result.Unreached) > 0 || !bytes.Contains(written, []byte(c.has)) {
				t.Errorf("not reached: %v\n%s", result.Unreached, written)
			}
		})
	}
}
