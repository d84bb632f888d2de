package bpeldata_test

import (
	"testing"

	"github.com/petrel/petrel/oracle/explore"
)

const (
	order  = `<assign><copy><from><literal><t:order id="7"><t:item>1</t:item><t:item>2</t:item></t:order></literal></from><to variable="e"/></copy></assign>`
	caught = `<faultHandlers><catchAll>{say '!'}</catchAll></faultHandlers>`
)

func copying(from, to string) string { return "<assign><copy>" + from + to + "</copy></assign>" }

func TestCopy(t *testing.T) {
	toS, rush := `<to variable="s"/>`, `<from><literal><t:rush><t:item>3</t:item></t:rush></literal></from>`
	keeping := func(from, to string) string {
		return `<assign><copy keepSrcElementName="yes">` + from + to + `</copy></assign>`
	}
	check(t, map[string]scenario{
		"plain":               {body: asked(`{say $m.p}{say 1 div 4}{say 2 * 3}`), want: "x0.256", assumes: "-"},
		"queries":             {body: asked(order + copying(`<from variable="e"><query>@id</query></from>`, `<to variable="e"><query>t:item[2]</query></to>`) + `{say sum($e/t:item)}`), want: "8"},
		"attribute as target": {body: asked(order + `{$e/@id := $e/t:item[2]}{say $e/@id}`), want: "2"},
		"name of the target":  {body: asked(copying(rush, `<to variable="e"/>`) + `{say local-name($e)}{say $e/t:item}`), want: "order3"},
		"name of the source":  {body: asked(keeping(rush, `<to variable="e"/>`) + `{say local-name($e)}`), want: "rush"},
		"no substitute":       {body: asked(keeping(`<from>$m.p</from>`, `<to variable="e"/>`)), want: "fault mismatchedAssignmentFailure"},
		"name of text":        {body: asked(keeping(`<from>1</from>`, `<to variable="e"/>`)), want: "fault mismatchedAssignmentFailure"},
		"namespaces inside":   {body: asked(order + copying(`<from><literal><x xmlns="urn:x"><y/></x></literal></from>`, `<to>$e/t:item[1]</to>`) + `{say namespace-uri($e/t:item[1]/*)}`), want: "urn:x"},
		"no namespace inside": {body: asked(order + copying(`<from><literal><x xmlns=""><y>1</y></x></literal></from>`, `<to>$e/t:item[1]</to>`) + `{say $e/t:item/y}`), want: "1"},
		"two sources":         {body: asked(order + `{$s := $e/t:item}`), want: "fault selectionFailure"},
		"no target":           {body: asked(`{$e/t:item := 1}`), want: "fault selectionFailure"},
		"ignored":             {body: asked(order + `{say 1}<assign><copy ignoreMissingFromData="yes"><from>$e/none</from>` + toS + `</copy></assign>`), want: "1"},
		"nil":                 {body: asked(copying(`<from><literal><t:text xsi:nil="true"/></literal></from>`, toS)), want: "fault selectionFailure"},
		"uninitialised":       {body: asked(`{say $unset}`), want: "fault uninitializedVariable", assumes: "faults-reach-callers"},
		"message types":       {body: asked(copying(`<from variable="m"/>`, `<to variable="o"/>`)), want: "fault mismatchedAssignmentFailure"},
		"atomic":              {body: asked(`<scope>` + caught + `<assign><copy><from>'a'</from>` + toS + `</copy><copy><from>$unset</from>` + toS + `</copy></assign></scope>`), want: "!"},
		"in order":            {body: asked(`<assign><copy><from>1</from><to>$n</to></copy><copy><from>$n + 1</from>` + toS + `</copy></assign>`), want: "2"},
		"by value":            {body: asked(order + `{$o.p := $e}{$e/@id := 8}{say $o.p/@id}`), want: "7"},
		"properties":          {body: asked(order + `{$o.p := $e}` + copying(`<from>9</from>`, `<to variable="o" property="t:id"/>`) + `{say bpel:getVariableProperty('o', 't:id')}`), want: "9"},
		"boolean variable":    {body: asked(`{$b := 'false'}{say not($b)}`), want: "true"},
		"path from a string":  {body: asked(`{$n := 4}{say $n/text()}`), want: "4", assumes: "simple-values-are-nodes"},
		"strictly no node":    {body: asked(`{$n := 4}{say $n/text()}`), without: "simple-values-are-nodes", want: "fault subLanguageExecutionFault | 4"},
		"path from a message": {body: asked(`{$pair/id := 3}` + order + `{$o/p := $e}{$o/p/t:order/@id := $pair/id + 1}{say $o/p/t:order/@id}`), want: "4", assumes: "messages-are-nodes"},
		"no context":          {body: asked(`{say item}`), want: "fault subLanguageExecutionFault"},
		"vendor function":     {body: asked(`{say t:now()}`), want: "unknown: p.bpel:17:"},
		"not reached":         {body: asked(`<if><condition>$n = 1</condition>{say t:now()}<else>{say 1}</else></if>`), want: "1"},
		"after the answer":    {body: asked(`{say 1}`) + `{say t:now()}`, want: "1"},
		"valid":               {body: asked(order + `<validate variables="e"/>{say 1}`), want: "1"},
		"invalid":             {body: asked(order + `<assign validate="yes"><copy><from>'x'</from><to>$e/@id</to></copy></assign>`), want: "fault invalidVariables"},
		"transform":           {body: asked(order + `{$m.p := bpel:doXslTransform('sum.xsl', $e, 'fee', 10)}{say $m.p}{say bpel:doXslTransform('sum.xsl', $e, 'fee', 20)}`), want: "1323"},
		"no stylesheet":       {body: asked(order + `{say bpel:doXslTransform('none.xsl', $e)}`), want: "fault xsltStylesheetNotFound"},
		"initialiser":         {body: asked(`<scope><variables><variable name="v" type="xsd:int"><from>$unset</from></variable></variables><empty/></scope>`), want: "fault scopeInitializationFailure"},
		"scope starts afresh": {body: asked(`<while><condition>$n &lt; 2</condition><scope><variables><variable name="v" type="xsd:int"/></variables>` + caught + `<sequence>{$n := $n + 1}<if><condition>$n = 1</condition>{$v := 5}</if>{say $v}</sequence></scope></while>`), want: "5!"},
	})
}

func forEach(attributes, from, to, branches, scope string) string {
	if branches != "" {
		branches = "<completionCondition>" + branches + "</completionCondition>"
	}
	return `<forEach counterName="i" ` + attributes + `><startCounterValue>` + from + `</startCounterValue><finalCounterValue>` + to + `</finalCounterValue>` + branches + `<scope>` + scope + `</scope></forEach>`
}

func TestControlWithData(t *testing.T) {
	undo := `<compensationHandler>{say $i}</compensationHandler><empty/>`
	compensated := func(activity string) string {
		return asked(`<scope><faultHandlers><catchAll><compensate/></catchAll></faultHandlers><sequence>` + activity + `<throw faultName="t:x"/></sequence></scope>`)
	}
	odd := caught + `<if><condition>$i mod 2 = 1</condition><throw faultName="t:x"/><else>{say $i}</else></if>`
	check(t, map[string]scenario{
		"race":                {body: asked(`<flow>{say 'a'}{say 'b'}{$n := 1}</flow>`), want: "ab | ba"},
		"fault beside a step": {body: asked(`<scope>` + caught + `<flow>{say 'a'}{$n := $unset}</flow></scope>`), want: "! | a!"},
		"fault in one order":  {body: asked(`<scope>` + caught + `<flow>{$unset := 1}{$n := $unset}<sequence><empty/>{say 'a'}</sequence></flow></scope>`), want: "! | a! | a"},
		"three branches":      {body: asked(forEach(`parallel="yes"`, "1", "$n + 3", "", `{$n := $n + $i}`) + `{say $n}`), want: "6"},
		"no branches":         {body: asked(forEach(`parallel="yes"`, "1", "$n", "", `{say $i}`) + `{say 0}`), want: "0"},
		"enough branches":     {body: asked(forEach(`parallel="no"`, "1", "9", `<branches successfulBranchesOnly="yes">2</branches>`, odd)), want: "!2!4"},
		"too few branches":    {body: asked(forEach(`parallel="yes"`, "1", "3", `<branches successfulBranchesOnly="yes">$n + 2</branches>`, odd)), want: "fault completionConditionFailure"},
		"fractional counter":  {body: asked(forEach(`parallel="no"`, "1.5", "2", "", `<empty/>`)), want: "fault invalidExpressionValue"},
		"snapshots":           {body: compensated(forEach(`parallel="no"`, "1", "$n + 5", "", undo)), want: "54321"},
		"unordered snapshots": {body: compensated(forEach(`parallel="yes"`, "1", "2", "", undo)), want: "12 | 21"},
		"outer data is live":  {body: compensated(`<scope><compensationHandler>{say $n}</compensationHandler>{$n := 1}</scope>{$n := 2}`), want: "2"},
		"fault data": {body: asked(order + `<scope><faultHandlers><catch faultVariable="f" faultElement="t:order">{say $f/@id}</catch></faultHandlers>` +
			`<scope><faultHandlers><catch faultName="t:x" faultVariable="f" faultElement="t:order"><sequence>{$f/@id := 0}<rethrow/></sequence></catch></faultHandlers>` +
			`<throw faultName="t:x" faultVariable="e"/></scope></scope>`), want: "7"},
		"fault to the caller": {body: asked(`<throw faultName="t:x" faultVariable="m"/>`), without: "faults-reach-callers", want: "exit without an answer | fault x with x"},
		"join with data": {body: asked(`<flow suppressJoinFailure="yes"><links><link name="l"/></links><empty><sources><source linkName="l"><transitionCondition>$n = 1</transitionCondition></source></sources></empty>` +
			`<sequence><targets><joinCondition>string($l) = 'false'</joinCondition><target linkName="l"/></targets>{say 1}</sequence></flow>`), want: "1"},
		"busy waiting": {body: asked(`<flow><while><condition>$n = 0</condition><empty/></while>{$n := 1}</flow>{say $n}`), want: "1", assumes: "fair-scheduling"},
		"endless":      {body: asked(`<while><condition>$n = 0</condition><empty/></while>`), want: "unknown: can repeat for ever"},
	})
}

func TestTime(t *testing.T) {
	after := func(timer, word string) string {
		return `<sequence><wait>` + timer + `</wait>{say '` + word + `'}</sequence>`
	}
	race := asked(`<flow>` + after(`<for>'P1M'</for>`, "m") + after(`<for>'P30D'</for>`, "d") + after(`<until>'2027-01-31T01:00:00+02:00'</until>`, "u") + `</flow>`)
	ticking := func(handler, body string) string {
		return asked(`<scope><eventHandlers><onAlarm><repeatEvery>'PT1S'</repeatEvery><scope>` + handler + `</scope></onAlarm></eventHandlers>` + body + `</scope>`)
	}
	stuck := `<receive partnerLink="client" operation="tell" variable="pair"/>`
	check(t, map[string]scenario{
		"deadline order":   {body: race, want: "udm", assumes: "instant-computation"},
		"slow engine":      {body: race, without: "instant-computation", want: "dmu | dum | mdu | mud | udm | umd"},
		"same deadline":    {body: asked(`<flow>` + after(`<for>'PT60S'</for>`, "a") + after(`<for>'PT1M'</for>`, "b") + `</flow>`), want: "ab | ba"},
		"no duration":      {body: asked(after(`<for>5</for>`, "a")), want: "fault invalidExpressionValue"},
		"tester gives up":  {body: asked(after(`<for>'PT20S'</for>`, "a")), steps: "{send: {operation: ask, value: x, timeout: 15s}}, {wait: 1m}", want: "no answer"},
		"beyond the clock": {body: asked(after(`<for>'P400Y'</for>`, "a")), want: "unknown: 292 years"},
		"many instances":   {body: ticking(after(`<for>'PT4.2S'</for>`, "t"), `<wait><for>'PT6.5S'</for></wait>`), want: "tttttt"},
		"ticks for ever":   {body: ticking(`<empty/>`, stuck), want: "no answer"},
	})
}

const counting = `<while><condition>$n &lt; 10000</condition>{$n := $n + 1}</while>{say $n}`

func TestLongLoop(t *testing.T) {
	check(t, map[string]scenario{"10000": {body: asked(counting), want: "10000"}})
}

func BenchmarkLoopOf10000(b *testing.B) {
	s := scenario{body: asked(counting)}.write(b)
	for b.Loop() {
		if got := summary(judgeFirst(b, s, explore.Options{})); got != "10000" {
			b.Fatal(got)
		}
	}
}
