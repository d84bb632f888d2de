package bpeldata_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/petrel/petrel/oracle/explore"
)

// The outcomes in this file were worked out from the standards, for the corners
// that betsy's suites leave alone.

const thrown = `<throw faultName="t:x"/>`

func waiting(seconds int) string { return fmt.Sprintf(`<wait><for>'PT%dS'</for></wait>`, seconds) }

func sequence(activities ...string) string {
	return `<sequence>` + strings.Join(activities, "") + `</sequence>`
}

func TestValues(t *testing.T) {
	queried := func(query string) string {
		return asked(order + copying(`<from variable="e"><query>`+query+`</query></from>`, `<to variable="s"/>`))
	}
	wide := func(n string) string {
		return `<scope><variables><variable name="v" type="xsd:long"><from>'` + n + `'</from></variable></variables>` +
			copying(`<from expressionLanguage="urn:oasis:names:tc:wsbpel:2.0:sublang:xpath2.0">$v + 1</from>`, `<to variable="s"/>`) + `</scope>`
	}
	check(t, map[string]scenario{
		"attribute is normalised": {body: asked(order + `{$e/@id := 'a&#10;b'}{say $e/@id}`), want: "a b"},
		"text node as target":     {body: asked(order + `{$e/t:item[1]/text() := 9}{say $e}`), want: "92"},
		"text keeps attributes":   {body: asked(order + `{$e := 9}{say $e}{say $e/@id}`), want: "97"},
		"element drops them":      {body: asked(order + copying(`<from><literal><t:x k="1"/></literal></from>`, `<to variable="e"/>`) + `{say count($e/@id)}{say $e/@k}`), want: "01"},
		"into itself":             {body: asked(order + `{$e/t:item[1] := $e}{say count($e//t:item)}`), want: "4"},
		"a string is no index":    {body: asked(order + `{$n := 2}{say $e/t:item[$n]}{say $e/t:item[$s]}`), want: "21"},
		"indexed target":          {body: asked(order + `{$n := 2}{$e/t:item[$n] := 5}{say $e}`), want: "15"},
		"query from the document": {body: queried(`/t:order/t:item[2]`), want: "2", assumes: "-"},
		"query from the value":    {body: queried(`/t:item[2]`), want: "2", assumes: "slash-is-the-value"},
		"strict query":            {body: queried(`/t:item[2]`), without: "slash-is-the-value", want: "fault selectionFailure | 2"},
		"query from neither":      {body: queried(`/t:none`), want: "fault selectionFailure", assumes: "faults-reach-callers"},
		"query for a number":      {body: queried(`count(t:item)`), want: "2"},
		"one part of two":         {body: asked(`{$pair.id := 1}{say $pair.word}`), want: "fault uninitializedVariable"},
		"nothing to validate":     {body: asked(`<validate variables="unset"/>`), want: "fault uninitializedVariable"},
		"invalid is undone":       {body: asked(`<scope>` + caught + `<assign validate="yes"><copy><from>'a'</from><to>$n</to></copy></assign></scope>{say $n}`), want: "!0"},
		"valid in the end":        {body: asked(`<assign validate="yes"><copy><from>'a'</from><to>$n</to></copy><copy><from>3</from><to>$n</to></copy></assign>{say $n}`), want: "3"},
		"wide number in 2.0":      {body: asked(wide("41")), want: "42"},
		"too wide for a double":   {body: asked(wide("9007199254740993")), want: "unknown: XPath 2.0"},
		"initialisers in order": {body: asked(`<scope><variables><variable name="v" type="xsd:int"><from>2</from></variable>` +
			`<variable name="w" element="t:text"><from>$v * 2</from></variable></variables>{say $w}</scope>`), want: "4"},
	})
}

func TestLargeValues(t *testing.T) {
	const forEver = `<while><condition>true()</condition>`
	large := copying(`<from><literal><t:order>`+strings.Repeat(`<t:item>1</t:item>`, 50)+`</t:order></literal></from>`, `<to variable="e"/>`)
	validated := `<scope>` + caught + sequence(`{$e/t:item[40] := substring('1x', $i mod 2 + 1, 1)}<validate variables="e"/>{say 'v'}`) + `</scope>`
	check(t, map[string]scenario{
		"remembered validations": {body: asked(large + forEach(`parallel="no"`, "1", "12", "", validated)), want: strings.Repeat("!v", 6)},
		"ever longer":            {body: asked(forEver + `{$s := concat($s, $s, 1)}</while>`), want: "unknown: 16 MiB"},
		"ever deeper":            {body: asked(order + forEver + `{$e/t:item[1] := $e}</while>`), want: "unknown: 200 levels"},
	})
}

func TestFaultData(t *testing.T) {
	const byName, byMessage = `<catch faultName="t:x">{say 'name'}</catch>`, `faultVariable="f" faultMessageType="t:text">{say $f.p}</catch>`
	handled := func(catches, activity string) string {
		return asked(`<scope><faultHandlers>` + catches + `</faultHandlers>` + activity + `</scope>`)
	}
	with := func(variable string) string { return `<throw faultName="t:x" faultVariable="` + variable + `"/>` }
	rush := `<assign><copy keepSrcElementName="yes"><from><literal><t:rush/></literal></from><to variable="e"/></copy></assign>`
	check(t, map[string]scenario{
		"only part as element": {body: handled(byName+`<catch faultName="t:x" faultVariable="f" faultElement="t:text">{say $f}</catch>`, with("m")), want: "x"},
		"name before type":     {body: handled(`<catch `+byMessage+byName, with("m")), want: "name"},
		"no data":              {body: handled(`<catch faultName="t:x" `+byMessage, thrown), want: "fault x"},
		"uninitialised":        {body: handled(byName, with("o")), want: "fault uninitializedVariable"},
		"simple data":          {body: asked(with("n")), want: "fault x with 0"},
		"substitution group":   {body: handled(`<catch faultVariable="f" faultElement="t:rush"><empty/></catch>`, sequence(rush, with("e"))), want: "unknown: substitution group"},
		"thrown standard fault": {body: asked(`<scope exitOnStandardFault="yes">` + caught + `<throw faultName="bpel:selectionFailure"/></scope>`),
			want: "exit without an answer"},
	})
}

func TestScopesInTime(t *testing.T) {
	isolated := func(activities ...string) string {
		return `<scope isolated="yes">` + sequence(activities...) + `</scope>`
	}
	stopped := func(scope string) string {
		return asked(`<scope>` + caught + `<flow><scope>` + scope + `</scope>` + sequence(waiting(1), thrown) + `</flow></scope>`)
	}
	alarmed := func(timer, handler, body string) string {
		return asked(`<scope>` + caught + `<eventHandlers><onAlarm>` + timer + `<scope>` + handler + `</scope></onAlarm></eventHandlers>` + body + `</scope>`)
	}
	undone := func(activity string) string {
		return asked(`<scope><faultHandlers><catchAll><compensate/></catchAll></faultHandlers>` + sequence(activity, thrown) + `</scope>{say $n}`)
	}
	const serial = `parallel="no"`
	check(t, map[string]scenario{
		"isolated and apart":  {body: asked(`<flow>` + isolated(waiting(2), `{$n := 1}`) + isolated(waiting(2), `{$b := 1}`) + sequence(waiting(3), `{say $n}`) + `</flow>`), want: "1"},
		"isolated and shared": {body: asked(`<flow>` + isolated(`{say 1}{say 2}`) + isolated(`{say 3}{say 4}`) + `</flow>`), want: "1234 | 3412"},
		"counter is a copy":   {body: asked(forEach(serial, "1", "3", "", sequence(`{say $i}{$i := 9}`))), want: "123"},
		"bounds are fixed":    {body: asked(`{$n := 2}` + forEach(serial, "1", "$n", "", sequence(`{say $i}{$n := 9}`))), want: "12"},
		"many stated rounds":  {body: asked(forEach(serial, "1", "100", "", `{$n := $n + $i}`) + `{say $n}`), want: "5050"},
		"many needed rounds":  {body: asked(forEach(serial, "1", "100", "<branches>20</branches>", `{$n := $n + $i}`) + `{say $n}`), want: "210"},
		"late branch is ended": {body: asked(forEach(`parallel="yes"`, "1", "3", "<branches>2</branches>",
			`<terminationHandler>{say 't'}</terminationHandler>`+sequence(`<wait><for>concat('PT', $i, 'S')</for></wait>{say $i}`))), want: "12t"},
		"alarm faults its scope": {body: alarmed(`<for>'PT1S'</for>`, thrown, sequence(waiting(2), `{say 1}`)), want: "!"},
		"first and later alarms": {body: alarmed(`<for>'PT5S'</for><repeatEvery>'PT2S'</repeatEvery>`, `{say 't'}`, waiting(10)), want: "ttt"},
		"innermost ends first": {body: stopped(`<terminationHandler>{say 'o'}</terminationHandler><scope><terminationHandler>` + sequence(`{say 'i'}`, thrown) +
			`</terminationHandler>` + waiting(5) + `</scope>`), want: "io!"},
		"ending compensates": {body: stopped(sequence(`<scope><compensationHandler>{say 'c'}</compensationHandler><empty/></scope>`, waiting(5))), want: "c!"},
		"nested rounds undone": {body: undone(forEach(serial, "1", "3", "", `<variables><variable name="j" type="xsd:int"><from>$i</from></variable></variables>`+
			forEach(serial, "1", "$j", "", `<compensationHandler>{say concat($j, $i, ' ')}</compensationHandler><empty/>`))), want: "33 32 31 22 21 11 0"},
	})
}

func TestConversations(t *testing.T) {
	opened, told := receiving("open", `createInstance="yes"`, "yes"), receiving("tell", "", "no")
	closed := receiving("close", "", "no") + `{$pair.word := $s}<reply partnerLink="client" operation="close" variable="pair"/>`
	const correlated, ownSet = `<correlations><correlation set="c"/></correlations>`, `<correlationSets><correlationSet name="c" properties="t:id"/></correlationSets>`
	event := func(attributes, content string) string {
		return opened + `<scope><eventHandlers><onEvent partnerLink="client" ` + attributes + `>` + correlated + content + `</onEvent></eventHandlers>` + waiting(5) + `</scope>`
	}
	calledBack := `<invoke partnerLink="a" operation="tell" inputVariable="pair"><correlations><correlation set="c" initiate="yes"/></correlations></invoke>` + told
	byParts := asked(`{$s := 'w'}<invoke partnerLink="a" operation="close"><toParts><toPart part="id" fromVariable="n"/><toPart part="word" fromVariable="s"/></toParts>` +
		`<fromParts><fromPart part="id" toVariable="n"/></fromParts></invoke>{say $n + 1}`)
	check(t, map[string]scenario{
		"event by parts": {body: event(`operation="tell"`, `<fromParts><fromPart part="word" toVariable="w"/><fromPart part="id" toVariable="k"/></fromParts><scope>{say concat($w, $k + 1)}</scope>`) + closed,
			steps: sending("open 1 a", "tell 1 b", "close 1 c"), want: "id = 1, word = ab2c"},
		"event by element": {body: event(`operation="order" element="t:order" variable="v"`, `<scope>`+sequence(`{$v := 5}<reply partnerLink="client" operation="order" variable="v"/>`)+`</scope>`),
			steps: sending("open 1 a", `{send: {operation: order, body: "<order xmlns='urn:t' id='+1'/>"}}`), want: "<order id=+1>5</order>"},
		"event without reply": {body: event(`operation="close" messageType="t:pair" variable="v"`, `<scope><empty/></scope>`), steps: sending("open 1 a", "close 1 b"), want: "fault missingReply"},
		"initiated twice":     {body: opened + receiving("close", "", "yes"), steps: sending("open 1 a", "close 1 b"), want: "fault correlationViolation"},
		"a set for each round": {body: opened + forEach(`parallel="no"`, "11", "12", "", ownSet+sequence(`{$pair.id := $i}`, calledBack)) + closed,
			steps: sending("open 1 a", "tell 12 y", "tell 11 x", "close 1 c"), want: "id = 1, word = axyc"},
		"a set for each branch": {body: opened + forEach(`parallel="yes"`, "11", "13", "", ownSet+`<variables><variable name="pair" messageType="t:pair"/></variables>`+sequence(`{$pair.id := $i}{$pair.word := ''}`, calledBack)) + closed,
			steps: sending("open 1 a", "tell 12 y", "tell 13 z", "tell 11 x", "close 1 c"), want: "id = 1, word = ayzxc"},
		"invoke by parts":       {body: byParts, partners: "a: {rules: [{operation: close, when: {part: word, value: w}, reply: {parts: {id: 4, word: z}}}]}", want: "w5"},
		"misspelt part of rule": {body: byParts, partners: "a: {rules: [{operation: close, when: {part: wort, value: w}}]}", want: `unknown: no part "wort"; did you mean "word"?`},
		"misspelt expected part": {body: opened + closed, steps: "{send: {operation: close, as: it}}, {await: it, expect: [{exit: true}, {parts: {wort: a}}]}",
			want: `unknown: no part "wort"; did you mean "word"?`},
	})
}

func TestVersion11Corners(t *testing.T) {
	set := func(expression string) string {
		return copying(`<from expression="`+expression+`"/>`, `<to variable="m" part="p"/>`)
	}
	process := func(activities string) string { return fmt.Sprintf(version11, activities) }
	check(t, map[string]scenario{
		"link status": {body: process(`<flow><links><link name="l"/></links><empty><source linkName="l" transitionCondition="bpws:getVariableData('m', 'p') = 'y'"/></empty>` +
			`<sequence joinCondition="not(bpws:getLinkStatus('l'))"><target linkName="l"/>` + set("3") + `</sequence></flow>`), want: "3"},
		"forced termination": {body: process(`<scope><faultHandlers><catchAll><empty/></catchAll></faultHandlers><flow><scope><faultHandlers><catch faultName="bpws:forcedTermination">` + set("'forced'") +
			`</catch></faultHandlers><wait for="'PT5S'"/></scope>` + sequence(`<wait for="'PT1S'"/>`, thrown) + `</flow></scope>`), want: "forced"},
		"a part is a node": {body: process(`<scope><variables><variable name="f" messageType="t:flag"/></variables>` +
			sequence(copying(`<from expression="false()"/>`, `<to variable="f" part="p"/>`), set("bpws:getVariableData('f', 'p') = 'false'")) + `</scope>`), want: "true"},
	})
	s := scenario{body: process(set("bpws:getVariableData('o', 'p')")),
		steps: `{send: {operation: ask}, expect: {fault: "{http://schemas.xmlsoap.org/ws/2003/03/business-process/}uninitializedVariable"}}`}
	if r := judgeFirst(t, s.write(t), explore.Options{}); r.Verdict != explore.Confirmed {
		t.Errorf("a standard fault is not in the namespace of 1.1: %s, %s", r.Verdict, summary(r))
	}
}
