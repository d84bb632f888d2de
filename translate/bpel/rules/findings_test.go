package rules_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/petrel/petrel/internal/xml/xmltree"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/rules"
)

func TestFindings(t *testing.T) {
	const (
		start  = `<receive partnerLink="client" operation="start" variable="order" createInstance="yes"/>`
		second = `<receive partnerLink="client" operation="notify" variable="order" createInstance="yes"/>`
		later  = `<receive partnerLink="both" operation="notify" variable="order"/>`
		ask    = `<invoke partnerLink="both" operation="notify" inputVariable="order"/>`
		both   = `<partnerLinks><partnerLink name="both" partnerLinkType="tns:Trade" myRole="seller" partnerRole="seller"/></partnerLinks>`
	)
	for fragment, want := range map[string]string{
		start + `<empty/>` + second: "SA00056",
		start + `<while><condition>$n > 0</condition>` + second + `</while>`:                                "SA00056",
		start + `<scope><faultHandlers><catchAll>` + second + `</catchAll></faultHandlers><empty/></scope>`: "SA00056",
		`<flow>` + start + second + `</flow>`:                                                               "",
		both + later + ask:                                                                                  "uncorrelated",
		both + ask + later:                                                                                  "",
		`<message name="M"><part name="a" type="xsd:int"/><part name="a" type="xsd:int"/></message>`:        "structure",
		`<portType name="P"><operation name="o"><input message="tns:Order"/><ouput message="tns:Order"/></operation></portType>`: "structure",
	} {
		p := embed(t, fragment)
		if got := strings.Join(ids(rules.Check(p)), " "); got != want || (rules.Fatal(p) != nil) != (want == "structure") {
			t.Errorf("%s: got %q and %v, want %q", fragment, got, rules.Fatal(p), want)
		}
	}
}

func TestWSDLThatIsSearchedFor(t *testing.T) {
	const (
		prefixes = ` xmlns:t="urn:t" xmlns:b="` + bpel.Namespace11 + `" xmlns:xsd="http://www.w3.org/2001/XMLSchema"`
		head     = `<definitions targetNamespace="urn:t" xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:l="http://schemas.xmlsoap.org/ws/2003/05/partner-link/"` + prefixes + `>`
		service  = head + `<message name="M"><part name="a" type="xsd:int"/></message><b:property name="id" type="xsd:int"/>
			<portType name="P"><operation name="o"><input message="t:M"/></operation></portType>
			<l:partnerLinkType name="L"><l:role name="r"><l:portType name="t:P"/></l:role></l:partnerLinkType></definitions>`
		aliases = head + `<b:propertyAlias propertyName="t:id" messageType="t:M" part="a"/></definitions>`
		process = `<process name="p" targetNamespace="urn:p" xmlns="` + bpel.Namespace11 + `"` + prefixes + `>
			<partnerLinks><partnerLink name="l" partnerLinkType="t:L" myRole="r"/></partnerLinks>
			<variables><variable name="m" messageType="t:M"/></variables>
			<correlationSets><correlationSet name="s" properties="t:id"/></correlationSets>
			<receive partnerLink="l" portType="t:P" operation="o" variable="m" createInstance="yes">
			<correlations><correlation set="s" initiate="yes"/></correlations></receive></process>`
	)
	for _, c := range []struct{ process, neighbour, want string }{
		{process, aliases, ""},
		{process, "", "SA00021"},
		{strings.Replace(process, "t:P", "t:Q", 1), aliases, "skipped SA00005"},
	} {
		doc, err := xmltree.Read(fstest.MapFS{"p.bpel": {Data: []byte(c.process)}, "p.wsdl": {Data: []byte(service)}, "a.wsdl": {Data: []byte(c.neighbour)}}, "p.bpel")
		if err != nil {
			t.Fatal(err)
		}
		p, _ := bpel.Read(doc, bpel.Options{})
		if got := rules.Check(p); strings.Join(ids(got), " ") != c.want {
			t.Errorf("got %v, want %q", got, c.want)
		}
	}
}
