package bpeldata_test

import (
	"strings"
	"testing"

	"github.com/petrel/petrel/oracle/explore"
)

func TestExpectSteps(t *testing.T) {
	opened := receiving("open", `createInstance="yes"`, "yes")
	named := func(name, activity string) string {
		text := expand(activity)
		at := strings.IndexAny(text, " />")
		return text[:at] + ` name="` + name + `"` + text[at:]
	}
	told := named("told", `<receive partnerLink="client" operation="tell" variable="pair"/>`)
	racing := `<flow>` + named("x", `{$n := 1}`) + sequence(`{$b := true()}`, named("y", `{$n := 2}`)) + `</flow>`
	apart := `<flow><empty name="x"/>` + named("y", `{$n := 2}`) + `</flow>`
	isolated := `<flow><scope isolated="yes">` + named("x", `{$n := 1}`) + `</scope><scope isolated="yes">` + named("y", `{$n := 2}`) + `</scope></flow>`
	order := `<assign><copy><from><literal><t:order id="4"><t:item>1</t:item><t:item>2</t:item></t:order></literal></from><to variable="e"/></copy></assign>`
	for _, c := range []struct {
		body, expect string
		want         explore.Verdict
	}{
		{told, "active: [told], ended: false, variables: {pair: {id: 1}, s: a, unset: null}", explore.Confirmed},
		{told, "ended: true", explore.Refuted},
		{told, "completed: [told]", explore.Refuted},
		{order, "ended: true, variables: {n: 0, e: {'@id': 4, item: [1, 2]}}", explore.Confirmed},
		{order, "variables: {n: null}", explore.Refuted},
		{racing, "variables: {n: 1}", explore.Racy},
		{racing, "overlap: [x, y]", explore.Racy},
		{isolated, "overlap: [x, y]", explore.Refuted},
		{apart, "completed: [x, y]", explore.Racy},
		{apart, "completed: [y, x]", explore.Racy},
		{named("read", `{$n := $unset}`), "raised: [uninitializedVariable at read], uncaught: [uninitializedVariable]", explore.Confirmed},
		{named("read", `{$n := $unset}`), "ended: true", explore.Refuted},
		{`<scope><faultHandlers><catchAll><empty/></catchAll></faultHandlers><throw faultName="t:x"/></scope>`, "raised: [x]", explore.Confirmed},
		{`<scope><faultHandlers><catchAll><empty/></catchAll></faultHandlers><throw faultName="t:x"/></scope>`, "uncaught: [x]", explore.Refuted},
		{`<while><condition>$n = 0</condition><empty/></while>`, "endless: true", explore.Confirmed},
		{told, "endless: true", explore.Refuted},
		{told, "stuck: true", explore.Refuted},
	} {
		for _, without := range []string{"", explore.Settles} {
			written := scenario{body: opened + c.body, steps: sending("open 1 a", "{expect: {"+c.expect+"}}")}.write(t)
			reduced := judgeFirst(t, written, explore.Options{Without: strings.Fields(without)})
			full := judgeFirst(t, written, explore.Options{Without: strings.Fields(without), NoReduction: true})
			if reduced.Verdict != c.want || summary(reduced) != summary(full) {
				t.Errorf("%s without %q is %s, want %s\nreduced %s\n   full %s", c.expect, without, reduced.Verdict, c.want, summary(reduced), summary(full))
			}
		}
	}
}

func TestRulesThatServeSoManyCalls(t *testing.T) {
	ask := `<invoke partnerLink="a" operation="ask" inputVariable="m" outputVariable="m"/>{say $m.p}`
	rules := "a: {rules: [{operation: ask, times: 2, reply: {value: a}}, {operation: ask, times: 1, reply: {value: b}}, {operation: ask, reply: {value: c}}]}"
	own := `<scope><variables><variable name="m" messageType="t:text"/></variables><sequence>{$m.p := 1}<invoke partnerLink="a" operation="ask" inputVariable="m"/></sequence></scope>`
	check(t, map[string]scenario{
		"in turn":     {body: asked(strings.Repeat(ask, 5)), partners: rules, want: "aabcc"},
		"in any turn": {body: asked(ask + `<flow>` + own + sequence(ask) + `</flow>`), partners: rules, want: "aa | ab"},
	})
}
