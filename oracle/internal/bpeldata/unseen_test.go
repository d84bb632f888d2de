package bpeldata_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/petrel/petrel/oracle"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/translate"
)

func TestWhatCannotBeSeenIsNotConfirmed(t *testing.T) {
	opened := receiving("open", `createInstance="yes"`, "yes")
	quiet := func(id int) string {
		return fmt.Sprintf("{send: {operation: open, parts: {id: %d, word: a}}, expect: {noFault: true}}", id)
	}
	choosy := opened + `<if><condition>$pair.id = 2</condition><throw faultName="t:x"/></if>`
	calling := asked(`<invoke partnerLink="b" operation="ask" inputVariable="m" outputVariable="m"/>`)
	const counted = "{send: {operation: ask, value: x}}, {partner: calls, expect: {value: 0}}"
	for name, c := range map[string]struct {
		scenario
		verdict oracle.Verdict
	}{
		"no crash":         {scenario{body: choosy, steps: quiet(1)}, oracle.Confirmed},
		"another crashes":  {scenario{body: choosy, steps: quiet(1) + ", " + sending("open 2 a")}, oracle.Confirmed},
		"handled":          {scenario{body: opened + `<scope><faultHandlers><catchAll><empty/></catchAll></faultHandlers>{$n := $unset}</scope>`, steps: quiet(1)}, oracle.Confirmed},
		"exit":             {scenario{body: opened + `<exit/>`, steps: quiet(1)}, oracle.Confirmed},
		"crash":            {scenario{body: choosy, steps: quiet(2), want: "the fault x"}, oracle.Unknown},
		"later crash":      {scenario{body: opened + `<wait><for>'PT1S'</for></wait>{$n := $unset}`, steps: quiet(1) + ", {wait: 2s}", want: "uninitializedVariable"}, oracle.Unknown},
		"exit on a fault":  {scenario{body: opened + `<scope exitOnStandardFault="yes">{$n := $unset}</scope>`, steps: quiet(1), want: "uninitializedVariable"}, oracle.Unknown},
		"unknown sequel":   {scenario{body: opened + `<empty xmlns:v="urn:v" v:crash="yes"/>`, steps: quiet(1), want: "v:crash"}, oracle.Unknown},
		"nothing counts":   {scenario{body: calling, steps: counted, want: "count: true"}, oracle.Unknown},
		"something counts": {scenario{body: calling, steps: counted, partners: "b: {rules: [{operation: ask, count: true}]}"}, oracle.Refuted},
		"no echo":          {scenario{body: calling, without: oracle.PartnersEcho, want: "no rule of a partner"}, oracle.Unknown},
	} {
		r := judgeFirst(t, c.write(t), explore.Options{Without: strings.Fields(c.without)})
		if r.Verdict != c.verdict || r.Err != nil || !strings.Contains(r.Reason, c.want) {
			t.Errorf("%s: %s (%s), want %s (%s)", name, r.Verdict, r.Reason, c.verdict, c.want)
		}
	}
}

func TestVendorExtensionsAffectOnlyTheRunsThatMeetThem(t *testing.T) {
	const vendor = ` xmlns:v="urn:v" v:magic="1"`
	declared := func(declaration, body string) string {
		return strings.Replace(fmt.Sprintf(template, body), declaration, declaration+vendor, 1)
	}
	when := func(condition, activity string) string {
		return asked(`{say 'a'}<if><condition>` + condition + `</condition>` + activity + `</if>`)
	}
	const unknown, invoke = "unknown: attribute v:magic", `<invoke partnerLink="b" operation="ask" inputVariable="m" outputVariable="m"/>`
	check(t, map[string]scenario{
		"variable":        {body: declared(`name="unset" type="xsd:int"`, asked(`{say $unset}`)), want: unknown},
		"unused variable": {body: declared(`name="unset" type="xsd:int"`, when("$n = 1", `{say $unset}`)), want: "a"},
		"partner":         {body: declared(`<partnerLink name="b"`, when("$n = 0", invoke)), want: unknown},
		"unused partner":  {body: declared(`<partnerLink name="b"`, when("$n = 1", invoke)), want: "a"},
		"client":          {body: declared(`<partnerLink name="client"`, asked("")), want: unknown},
		"correlation set": {body: declared(`<correlationSet name="c"`, asked(receiving("tell", "", "yes"))), steps: sending("{send: {operation: ask, value: x, as: r}}", "tell 1 a", "{await: r}"), want: unknown},
		"process":         {body: declared(`<process`, asked("")), want: unknown},
		"sequence":        {body: when("$n = 0", `<sequence`+vendor+`><empty/></sequence>`), want: unknown},
		"branch not run":  {body: when("$n = 1", `<sequence`+vendor+`><empty/></sequence>`), want: "a"},
		"while waiting":   {body: asked(receiving("tell", vendor, "yes")), want: unknown},
		"child":           {body: asked(`<empty><v:timeout xmlns:v="urn:v"/></empty>`), want: "unknown: v:timeout"},
		"after the reply": {body: asked(`{say 'a'}`) + `<empty` + vendor + `/>`, want: "a"},
	})
	model, err := translate.File(scenario{body: declared(`name="unset" type="xsd:int"`, asked(""))}.write(t).Tests[0].Process, translate.Options{})
	if err != nil || len(model.Abstractions) != 1 || !strings.Contains(model.Abstractions[0].Text, "v:magic") {
		t.Errorf("abstractions %v, %v", model, err)
	}
}

func TestFaultsOnTheMessageOfAnEvent(t *testing.T) {
	handlers := func(word string) string {
		return `<faultHandlers><catchAll>{say ` + word + `}</catchAll></faultHandlers>`
	}
	process := func(event, inner, body string) string {
		return receiving("open", `createInstance="yes"`, "yes") + `<scope><messageExchanges><messageExchange name="x"/></messageExchanges>` + handlers("'outer'") +
			`<eventHandlers><onEvent partnerLink="client" messageType="t:pair" variable="v" ` + event +
			`<scope isolated="yes"><variables><variable name="own" type="xsd:string"><from>'inner'</from></variable></variables>` + inner + body + `</scope></onEvent></eventHandlers>` +
			`<wait><for>'PT1M'</for></wait></scope>` + strings.Replace(asked(""), ` createInstance="yes"`, "", 1)
	}
	const again = `><correlations><correlation set="c" initiate="yes"/></correlations>`
	const ask, stay = "{send: {operation: ask, value: x}}", "event-faults-stay-inside"
	told, tell := process(`operation="tell"`+again, handlers("$own"), `<empty/>`), sending("open 1 _", "tell 1 b", ask)
	refusing := process(`operation="close" messageExchange="x">`, handlers("$own"),
		`<sequence><wait><for>'PT1S'</for></wait><reply partnerLink="client" operation="close" variable="v" messageExchange="x"/></sequence>`)
	closing := func(label string) string {
		return "{send: {operation: close, as: " + label + ", parts: {id: 1, word: b}}}"
	}
	answering := `<faultHandlers><catch faultName="bpel:correlationViolation"><reply partnerLink="client" operation="close" variable="pair"/></catch></faultHandlers>`
	const others = "early-messages-wait engine-settles "
	check(t, map[string]scenario{
		"own scope":       {body: told, steps: tell, want: "_inner", assumes: others + stay + " implicit-correlation instant-computation"},
		"either scope":    {body: told, steps: tell, without: stay, want: "_inner | _outer"},
		"passed on":       {body: process(`operation="tell"`+again, "", `<empty/>`), steps: tell, want: "_outer", assumes: "engine-settles implicit-correlation instant-computation"},
		"refusal":         {body: refusing, steps: sending("open 1 _", closing("a"), closing("b"), ask), want: "_inner"},
		"handler answers": {body: process(`operation="close"`+again, answering, `<empty/>`), steps: sending("open 1 _", "close 1 b"), want: "id = 1, word = _"},
	})
}
