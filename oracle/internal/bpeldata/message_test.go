package bpeldata_test

import (
	"fmt"
	"strings"
	"testing"
)

func receiving(operation, attributes, initiate string) string {
	return fmt.Sprintf(`<receive partnerLink="client" operation="%s" variable="pair" %s><correlations><correlation set="c" initiate="%s"/></correlations></receive>{say $pair.word}`, operation, attributes, initiate)
}

// sending turns "open 1 a" into a step with a message of two parts.
func sending(messages ...string) string {
	for k, m := range messages {
		if f := strings.Fields(m); !strings.HasPrefix(m, "{") {
			messages[k] = fmt.Sprintf("{send: {operation: %s, parts: {id: %s, word: %s}}}", f[0], f[1], f[2])
		}
	}
	return strings.Join(messages, ", ")
}

func TestMessages(t *testing.T) {
	opened, told := receiving("open", `createInstance="yes"`, "yes"), receiving("tell", "", "no")
	closed := receiving("close", "", "no") + `{$pair.word := $s}<reply partnerLink="client" operation="close" variable="pair"/>`
	anyClosed := `<receive partnerLink="client" operation="close" variable="pair"/><reply partnerLink="client" operation="close" variable="pair"/>`
	anyStart := strings.Replace(anyClosed, "/>", ` createInstance="yes"/>`, 1)
	pause := `<wait><for>'PT1S'</for></wait>`
	reopened := opened + `<pick><onMessage partnerLink="client" operation="open" variable="pair"><correlations><correlation set="c"/></correlations>{say '+'}</onMessage></pick>` + closed
	joined := `<flow><sequence>` + receiving("open", `createInstance="yes"`, "join") + `</sequence><sequence>` + receiving("tell", `createInstance="yes"`, "join") + `</sequence></flow>{$s := 'both'}` + closed
	handled := opened + `<scope><eventHandlers><onEvent partnerLink="client" operation="tell" messageType="t:pair" variable="v"><correlations><correlation set="c"/></correlations>` +
		`<scope><sequence><wait><for>concat('PT', $v.word, 'S')</for></wait>{say $v.word}</sequence></scope></onEvent></eventHandlers><wait><for>'PT1M'</for></wait></scope>` + closed
	exchanges := func(first, second string) string {
		step := func(kind, exchange string) string {
			return `<` + kind + ` partnerLink="client" operation="close" variable="pair" messageExchange="` + exchange + `"/>`
		}
		return `<scope><messageExchanges><messageExchange name="x"/><messageExchange name="y"/></messageExchanges><sequence>` + step("receive", first) + step("receive", second) +
			`{$pair.word := 'aa'}` + step("reply", second) + `{$pair.word := 'ba'}` + step("reply", first) + `</sequence></scope>`
	}
	overlapping := sending("open 1 a", "{send: {operation: close, as: first, parts: {id: 1, word: b}}}", "close 1 c", "{await: first}")
	echo := `<receive partnerLink="client" operation="order" variable="o" createInstance="yes"/><reply partnerLink="client" operation="order" variable="o"/>`
	invalid := `{send: {operation: order, body: "<order xmlns='urn:t'><item>x</item></order>"}}`
	check(t, map[string]scenario{
		"two instances": {body: opened + told + closed, steps: sending("open 1 a", "open 2 b", "tell 2 c", "tell 01 d", "close 1 e", "close 2 f"),
			want: "id = 1, word = ade; id = 2, word = bcf", assumes: "engine-settles"},
		"nobody's":             {body: opened + closed, steps: sending("open 1 a", "close 2 b"), want: "no answer"},
		"early":                {body: opened + pause + told + told + closed, steps: sending("open 1 a", "tell 1 b", "tell 1 c", "close 1 d"), want: "id = 1, word = abcd", assumes: "early-messages-wait engine-settles instant-computation messages-in-order"},
		"out of order":         {body: opened + pause + told + told + closed, steps: sending("open 1 a", "tell 1 b", "tell 1 c", "close 1 d"), without: "messages-in-order", want: "id = 1, word = abcd | id = 1, word = acbd"},
		"lost":                 {body: opened + pause + closed, steps: sending("open 1 a", "close 1 b"), without: "early-messages-wait", want: "fault unexpectedMessage | no answer | id = 1, word = ab"},
		"uncorrelated":         {body: opened + anyClosed, steps: sending("open 1 a", "close 2 b"), want: "id = 2, word = b", assumes: "engine-settles implicit-correlation"},
		"uncorrelated, lost":   {body: opened + anyClosed, steps: sending("open 1 a", "close 2 b"), without: "implicit-correlation", want: "fault unexpectedMessage | no answer | id = 2, word = b"},
		"correlated, not lost": {body: opened + closed, steps: sending("open 1 a", "close 1 b"), without: "implicit-correlation", want: "id = 1, word = ab"},
		"running first":        {body: reopened, steps: sending("open 1 a", "open 1 b", "close 1 c"), want: "id = 1, word = a+c"},
		"new instance":         {body: reopened, steps: sending("open 1 a", "open 1 b", "close 1 c"), without: "running-instance-first", want: "no answer | id = 1, word = a+c"},
		"not yet ready":        {body: reopened, steps: sending("open 1 a", "open 1 b", "close 1 c"), without: "engine-settles", want: "no answer | id = 1, word = a+c"},
		"rendezvous":           {body: joined, steps: sending("tell 1 a", "open 1 b", "close 1 c"), without: "engine-settles", want: "id = 1, word = bothc"},
		"joins in any case":    {body: joined, steps: sending("tell 1 a", "open 1 b", "close 1 c"), without: "running-instance-first", want: "id = 1, word = bothc"},
		"event handlers":       {body: handled, steps: sending("open 1 a", "tell 1 4", "tell 1 3", "tell 1 2", "tell 1 1", "close 1 z"), want: "id = 1, word = a1234z"},
		"not initiated":        {body: asked(told), want: "fault correlationViolation"},
		"two open requests":    {body: opened + exchanges("x", "y"), steps: overlapping, want: "id = 1, word = aa; id = 1, word = ba"},
		"one exchange":         {body: opened + exchanges("x", "x"), steps: overlapping, want: "fault conflictingRequest; fault conflictingRequest"},
		"wrong reply":          {body: opened + receiving("close", "", "no") + `{$pair.id := 2}<reply partnerLink="client" operation="close" variable="pair"><correlations><correlation set="c"/></correlations></reply>`, steps: sending("open 1 a", "close 1 b"), want: "fault correlationViolation"},
		"parts": {body: `<receive partnerLink="client" operation="close" createInstance="yes"><fromParts><fromPart part="id" toVariable="n"/></fromParts></receive>{say $n + 1}` +
			`<reply partnerLink="client" operation="close"><toParts><toPart part="id" fromVariable="n"/><toPart part="word" fromVariable="s"/></toParts></reply>`,
			steps: `{send: {operation: close, body: "<close><id>4</id><word/></close>"}}`, want: "id = 4, word = 5"},
		"part in the header": {body: anyStart, want: "id = 4, word = w",
			steps: `{send: {operation: close, body: "<s:Envelope xmlns:s='http://schemas.xmlsoap.org/soap/envelope/'><s:Header><id>4</id></s:Header><s:Body><close><word>w</word></close></s:Body></s:Envelope>"}}`},
		"not validated": {body: echo, steps: invalid, want: "<order><item>x</item></order>", assumes: "no-message-validation"},
		"validated":     {body: echo, steps: invalid, without: "no-message-validation", want: "fault invalidMessage | <order><item>x</item></order>"},
		"wrong element": {body: echo, steps: `{send: {operation: order, body: <order/>}}`, want: `unknown: must be the element <order xmlns="urn:t">, but is <order> in no namespace`},
		"misspelt":      {body: echo, steps: `{send: {operation: odrer}}`, want: `unknown: did you mean "order"?`},
		"one-way":       {body: opened, steps: `{send: {operation: open}, expect: {value: 1}}`, want: "unknown: is one-way"},
	})
}

func TestPartners(t *testing.T) {
	call := func(link string) string {
		return `<sequence><invoke partnerLink="` + link + `" operation="ask" inputVariable="m" outputVariable="m"/>{say $m.p}</sequence>`
	}
	guarded := asked(`<scope><faultHandlers><catch faultName="t:refused" faultVariable="f" faultMessageType="t:problem">{say $f.p}</catch>` +
		`<catch faultName="t:other">{say 'other'}</catch><catchAll>{say '!'}</catchAll></faultHandlers>` + call("b") + `</scope>`)
	rule := func(text string) string { return "b: {rules: [{operation: ask, " + text + "}]}" }
	two := `a: {rules: [{operation: ask, delay: 2s, reply: {value: A}}]}, b: {address: "http://b", rules: [{operation: ask, delay: 1s, reply: {value: B}}]}`
	reference := func(content string) string {
		return copying(`<from><literal><service-ref xmlns="http://docs.oasis-open.org/wsbpel/2.0/serviceref">`+content+`</service-ref></literal></from>`, `<to partnerLink="unset"/>`)
	}
	counted := `{send: {operation: ask, value: x}}, {partner: calls}, {partner: concurrent}, {partner: reset}, {partner: calls}`
	check(t, map[string]scenario{
		"echo":                      {body: asked(call("a")), want: "x", assumes: "deployed-endpoints partners-echo"},
		"not deployed":              {body: asked(call("a")), without: "deployed-endpoints", want: "fault uninitializedPartnerRole | x"},
		"not initialised":           {body: asked(call("unset")), want: "fault uninitializedPartnerRole"},
		"delays":                    {body: asked(`<flow>` + call("a") + call("b") + `</flow>`), partners: two, want: "BA"},
		"copied endpoint":           {body: asked(copying(`<from partnerLink="a" endpointReference="partnerRole"/>`, `<to partnerLink="b"/>`) + call("b")), partners: two, want: "A"},
		"address":                   {body: asked(reference(`<EndpointReference xmlns="http://www.w3.org/2005/08/addressing"><Address>http://b</Address></EndpointReference>`) + call("unset")), partners: two, want: "B"},
		"other reference":           {body: asked(reference(`<t:mine/>`)), want: "fault unsupportedReference"},
		"declared fault":            {body: guarded, partners: rule("fault: {name: refused, value: no}"), want: "no"},
		"fault by detail":           {body: guarded, partners: rule(`fault: {body: "<problem xmlns='urn:t'>why</problem>"}`), want: "why", assumes: "-"},
		"undeclared":                {body: guarded, partners: rule(`fault: {body: "<other xmlns='urn:t'/>"}`), without: "faults-named-by-detail", want: "! | other"},
		"undeclared, suspended":     {body: guarded, partners: rule(`fault: {body: "<other xmlns='urn:t'/>"}`), without: "faults-named-by-detail failed-calls-fault", want: "no answer | ! | other"},
		"declared, never suspended": {body: guarded, partners: rule("fault: {name: refused, value: no}"), without: "faults-named-by-detail failed-calls-fault", want: "no"},
		"unreachable":               {body: guarded, partners: rule("transport: unreachable"), want: "!", assumes: "failed-calls-fault"},
		"suspended":                 {body: guarded, partners: rule("transport: timeout"), without: "failed-calls-fault", want: "no answer | !"},
		"error status":              {body: guarded, partners: rule("status: 404"), want: "!", assumes: "failed-calls-fault"},
		"status ignored":            {body: guarded, partners: rule("status: 404"), without: "failed-calls-fault", want: "no answer | ! | x"},
		"status without a body":     {body: guarded, partners: rule("status: 304"), without: "failed-calls-fault", want: "no answer | !"},
		"odd success":               {body: guarded, partners: rule("status: 203"), want: "! | x"},
		"no envelope":               {body: guarded, partners: rule("reply: {file: sum.xsl}"), want: "!"},
		"missing file":              {body: guarded, partners: rule("reply: {file: none.xml}"), want: "unknown: cannot be read"},
		"misspelt fault":            {body: guarded, partners: rule("fault: {name: refuse}"), want: `unknown: did you mean "refused"?`},
		"misspelt rule":             {body: guarded, partners: "b: {rules: [{operation: aks}]}", want: `unknown: the partner has no operation "aks"`},
		"side by side":              {body: asked(`<flow>` + call("b") + call("b") + `</flow>{$s := 1}`), partners: rule("count: true, delay: 1s"), steps: counted, want: "1; count 2; count 1; count 0"},
		"one by one":                {body: asked(call("b") + call("b")), partners: rule("count: true, delay: 1s, reply: {counter: calls}"), steps: counted, want: "12; count 2; count 0; count 0"},
	})
}

const version11 = `<process name="P" targetNamespace="urn:p" xmlns="http://schemas.xmlsoap.org/ws/2003/03/business-process/"
	xmlns:bpws="http://schemas.xmlsoap.org/ws/2003/03/business-process/" xmlns:t="urn:t" xmlns:xsd="http://www.w3.org/2001/XMLSchema">
<partnerLinks><partnerLink name="client" partnerLinkType="t:Link" myRole="service"/><partnerLink name="a" partnerLinkType="t:Link" partnerRole="service"/></partnerLinks>
<variables><variable name="m" messageType="t:text"/><variable name="o" messageType="t:order"/></variables>
<sequence><receive partnerLink="client" portType="t:Service" operation="ask" variable="m" createInstance="yes"/>%s
<reply partnerLink="client" portType="t:Service" operation="ask" variable="m"/></sequence></process>`

func TestVersion11(t *testing.T) {
	set := func(expression string) string {
		return copying(`<from expression="`+expression+`"/>`, `<to variable="m" part="p"/>`)
	}
	ordered := copying(`<from><t:order><t:item>1</t:item><t:item>2</t:item></t:order></from>`, `<to variable="o" part="p"/>`)
	check(t, map[string]scenario{
		"paths":     {body: fmt.Sprintf(version11, ordered+copying(`<from expression="5"/>`, `<to variable="o" part="p" query="/t:order/t:item[1]"/>`)+set(`bpws:getVariableData('o', 'p', '/t:order/t:item[1]') * 2`)), want: "10"},
		"two nodes": {body: fmt.Sprintf(version11, ordered+set(`bpws:getVariableData('o', 'p', '/t:order/t:item')`)), want: "fault selectionFailure"},
		"frozen data": {body: fmt.Sprintf(version11, `<scope><faultHandlers><catchAll><compensate/></catchAll></faultHandlers><sequence><scope><compensationHandler><sequence>`+
			`<invoke partnerLink="a" portType="t:Service" operation="ask" inputVariable="m" outputVariable="m"/></sequence></compensationHandler>`+set("'then'")+`</scope>`+set("'now'")+`<throw faultName="t:x"/></sequence></scope>`),
			partners: "a: {rules: [{operation: ask, when: {value: then}, count: true, reply: {value: lost}}]}",
			steps:    "{send: {operation: ask, value: x}}, {partner: calls}", want: "now; count 1"},
	})
}
