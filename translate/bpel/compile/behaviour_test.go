package compile_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/bpeltest"
)

// An example states all behaviour of a process. A run lists the empty
// activities that it performs, the hazards that it meets and how it ends.
type example struct {
	name, content string
	options       patterns.Options
	runs          []string
}

// expand writes out the shorthand of the examples: [a] is an empty activity, and
// [?op], [!op] and [^f] receive, reply and throw.
func expand(content string) string {
	for short, long := range map[string]string{
		`\[(\w+)\]`:   `<empty name="$1"/>`,
		`\[\?(\w+)\]`: `<receive partnerLink="p" operation="$1"/>`,
		`\[!(\w+)\]`:  `<reply partnerLink="p" operation="$1"/>`,
		`\[\^(\w+)\]`: `<throw faultName="t:$1"/>`,
	} {
		content = regexp.MustCompile(short).ReplaceAllString(content, long)
	}
	return bpeltest.Process(content)
}

// runs returns the runs of a net without cycles.
func runs(model *petri.Model) []string {
	graph := nettest.Explore(model.Net, 100_000)
	known := map[int][]string{}
	var from func(int) []string
	from = func(state int) []string {
		if known[state] != nil {
			return known[state]
		}
		var all []string
		for _, e := range graph.Edges[state] {
			for _, rest := range from(e.To) {
				all = append(all, visible(model, graph.Markings[state], e.Transition)+rest)
			}
		}
		if all == nil {
			all = []string{ending(model, graph.Markings[state])}
		}
		slices.Sort(all)
		known[state] = slices.Compact(all)
		return known[state]
	}
	return from(0)
}

func visible(model *petri.Model, m petri.Marking, t petri.Transition) string {
	origin := model.Net.TransitionOrigin(t)
	if origin.Role == "empty" {
		return origin.Element.Name + " "
	}
	if origin.Role != "report" && origin.Step != "raises conflictingReceive" {
		return ""
	}
	for _, hazard := range model.Process.Hazards {
		if hazard.When.Holds(model.Net, m) {
			return "(" + hazard.Property + ") "
		}
	}
	return "(no hazard) "
}

func ending(model *petri.Model, m petri.Marking) string {
	if !model.Process.Ended.Holds(model.Net, m) {
		return "stuck"
	}
	var outcomes []string
	for _, outcome := range model.Process.Outcomes {
		if outcome.When.Holds(model.Net, m) {
			outcomes = append(outcomes, outcome.Text)
		}
	}
	short := strings.NewReplacer("faulted with ", "", `the request "`, "", `" from "p" is`, "")
	return short.Replace(regexp.MustCompile(`, handled by [^;]*`).ReplaceAllString(strings.Join(outcomes, "; "), " handled"))
}

func checkExamples(t *testing.T, dialect func(string) string, examples []example) {
	for _, e := range examples {
		for _, e.options.NoPrune = range []bool{false, true} {
			got := runs(translate(t, dialect(expand(e.content)), e.options).Model)
			if want := slices.Sorted(slices.Values(e.runs)); !slices.Equal(got, want) {
				t.Errorf("%s, NoPrune %t:\n got %q\nwant %q", e.name, e.options.NoPrune, got, want)
			}
		}
	}
}

func bpel20(text string) string { return text }

func bpel11(text string) string { return strings.ReplaceAll(text, bpel.Namespace20, bpel.Namespace11) }

const (
	call      = `<invoke partnerLink="p" operation="ask" outputVariable="x"/>`
	increment = `<assign><copy><from>$x + 1</from><to variable="x"/></copy></assign>`
	maybe     = `<condition>$x</condition>`
)

var (
	none = patterns.Options{Faults: patterns.NoFaults}
	all  = patterns.Options{Faults: patterns.AllFaults}
)

func TestFaultModels(t *testing.T) {
	catching := func(name string) string {
		return `<scope><faultHandlers><catch faultName="` + name + `">[h]</catch></faultHandlers>`
	}
	checkExamples(t, bpel20, []example{
		{name: "nothing awaits a fault", content: increment, runs: []string{"completed"}},
		{name: "a standard fault is awaited", content: catching("bpel:selectionFailure") + increment + `</scope>`, runs: []string{"completed", "h completed"}},
		{name: "but not modelled", content: catching("bpel:selectionFailure") + increment + `</scope>`, options: none, runs: []string{"completed"}},
		{name: "an assign raises no other", content: catching("t:f") + increment + `</scope>`, runs: []string{"completed"}},
		{name: "a partner may", content: catching("t:f") + call + `</scope>`, runs: []string{"completed", "h completed"}},
		{name: "all faults", content: increment, options: all,
			runs: []string{"completed", "uninitializedVariable", "selectionFailure", "mismatchedAssignmentFailure", "subLanguageExecutionFault"}},
		{name: "constants cannot fail", options: all, runs: []string{"b completed"},
			content: `<sequence><wait><for>'PT1S'</for></wait><while><condition>false()</condition>[w]</while>
				<if><condition>1 > 2</condition>[a]<elseif><condition>true()</condition>[b]</elseif><else>[c]</else></if></sequence>`},
		{name: "exitOnStandardFault", runs: []string{"exited"},
			content: `<scope exitOnStandardFault="yes"><faultHandlers><catchAll>[h]</catchAll></faultHandlers>
				<scope exitOnStandardFault="no"><throw faultName="bpel:selectionFailure"/></scope></scope>`},
		{name: "also for missingReply", runs: []string{"completed", "(replies) exited; a unanswered"},
			content: `<scope exitOnStandardFault="yes"><partnerLinks><partnerLink name="p" myRole="me"/></partnerLinks>
				<sequence>[?a]<if>` + maybe + `[!a]</if></sequence></scope>`},
		{name: "spares joinFailure", content: `<scope exitOnStandardFault="yes"><throw faultName="bpel:joinFailure"/></scope>`, runs: []string{"joinFailure"}},
		{name: "a failed initialiser faults the parent", options: all, runs: []string{"a completed", "scopeInitializationFailure"},
			content: `<scope><variables><variable name="v" type="xsd:int"><from>$x</from></variable></variables>
				<faultHandlers><catchAll>[h]</catchAll></faultHandlers>[a]</scope>`},
	})
}

func TestFaultMatching(t *testing.T) {
	handlers := []string{
		`<catch faultName="t:f" faultVariable="d" faultMessageType="t:m">[nameAndType]</catch>`,
		`<catch faultName="t:f">[name]</catch>`,
		`<catch faultVariable="d" faultMessageType="t:m">[type]</catch>`,
		`<catch faultVariable="d" faultElement="t:e">[element]</catch>`,
	}
	throwing := func(first int, throw, want string) example {
		return example{name: want, runs: []string{want + " completed"}, content: `<scope>
			<variables><variable name="m" messageType="t:m"/><variable name="e" element="t:e"/></variables>
			<faultHandlers>` + strings.Join(handlers[first:], "") + `<catchAll>[any]</catchAll></faultHandlers><throw ` + throw + `/></scope>`, options: none}
	}
	checkExamples(t, bpel20, []example{
		throwing(0, `faultName="t:f" faultVariable="m"`, "nameAndType"),
		throwing(1, `faultName="t:f" faultVariable="m"`, "name"),
		throwing(2, `faultName="t:f" faultVariable="m"`, "type"),
		throwing(3, `faultName="t:f" faultVariable="m"`, "any"),
		throwing(0, `faultName="t:g" faultVariable="e"`, "element"),
		throwing(0, `faultName="t:f"`, "name"),
		throwing(2, `faultName="t:f"`, "any"),
	})
}

func TestTheNearestHeadOfASubstitutionGroupCatches(t *testing.T) {
	schema := filepath.Join(t.TempDir(), "schéma 1.xsd")
	err := os.WriteFile(schema, []byte(`<schema xmlns="http://www.w3.org/2001/XMLSchema" xmlns:t="urn:test" targetNamespace="urn:test">
		<element name="top"/><element name="middle" substitutionGroup="t:top"/><element name="leaf" substitutionGroup="t:middle"/></schema>`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	catching := func(thrown, want string, heads ...string) example {
		content := `<import namespace="urn:test" location="` + schema + `"/><scope><variables><variable name="e" element="t:` + thrown + `"/></variables><faultHandlers>`
		for _, head := range heads {
			content += `<catch faultVariable="d" faultElement="t:` + head + `">[` + head + `]</catch>`
		}
		content += `<catchAll>[any]</catchAll></faultHandlers><throw faultName="t:f" faultVariable="e"/></scope>`
		return example{name: thrown, content: content, options: none, runs: []string{want + " completed"}}
	}
	checkExamples(t, bpel20, []example{
		catching("leaf", "top", "top"),
		catching("leaf", "middle", "top", "middle"),
		catching("leaf", "leaf", "leaf", "middle"),
		catching("top", "any", "middle"),
	})
}

func TestMessages(t *testing.T) {
	const private = `<scope><messageExchanges><messageExchange name="m"/></messageExchanges>`
	const open, reply = `<receive partnerLink="p" operation="a" messageExchange="m"/>`, `<reply partnerLink="p" operation="a" messageExchange="m"/>`
	checkExamples(t, bpel20, []example{
		{name: "answered", content: `<sequence>[?a][!a]</sequence>`, runs: []string{"completed"}},
		{name: "perhaps not", content: `<sequence>[?a]<if>` + maybe + `[!a]</if></sequence>`, runs: []string{"completed", "(replies) missingReply; a unanswered"}},
		{name: "a fault leaves it open", content: `<sequence>[?a][^f][!a]</sequence>`, runs: []string{"f; a unanswered"}},
		{name: "no request", content: `<sequence>[?a][!a][!a]</sequence>`, runs: []string{"missingRequest"}},
		{name: "two requests", content: `<sequence>[?a][?a][!a]</sequence>`, runs: []string{"conflictingRequest; a unanswered"}},
		{name: "the scope itself gets missingReply", runs: []string{"(replies) h completed"},
			content: private + `<faultHandlers><catch faultName="bpel:missingReply"><sequence>[h]` + reply + `</sequence></catch></faultHandlers>` + open + `</scope>`},
		{name: "after a handler its parent does", runs: []string{"h (replies) missingReply; a unanswered"},
			content: private + `<faultHandlers><catchAll>[h]</catchAll></faultHandlers><sequence>` + open + `[^f]` + reply + `</sequence></scope>`},
		{name: "an orphan passes outwards", runs: []string{"h (replies) missingReply; a unanswered"},
			content: `<scope><faultHandlers><catch faultName="t:f">[h]</catch></faultHandlers>` + private + `<sequence>` + open + `[^f]` + reply + `</sequence></scope></scope>`},
		{name: "conflicting receives", content: `<flow>[?a][?a]</flow>`, runs: []string{"completed", "(no-conflicting-receive) conflictingReceive"}},
		{name: "a link keeps them apart", runs: []string{"completed"}, content: `<flow><links><link name="l"/></links>
			<receive partnerLink="p" operation="a"><sources><source linkName="l"/></sources></receive>
			<receive partnerLink="p" operation="a"><targets><target linkName="l"/></targets></receive></flow>`},
		{name: "an event handler listens too", runs: []string{"(no-conflicting-receive) conflictingReceive", "f"},
			content: `<scope><eventHandlers><onEvent partnerLink="p" operation="a"><scope>[^f]</scope></onEvent></eventHandlers>
				<sequence>[?a][never]</sequence></scope>`, options: none},
		{name: "hidden operations do not conflict", content: `<flow><receive/><receive/></flow>`, runs: []string{"completed"}},
		{name: "events wait for the start activity", runs: []string{"a completed", "a alarm completed"},
			content: `<eventHandlers><onAlarm><for>'PT1S'</for><scope>[alarm]</scope></onAlarm></eventHandlers>
				<sequence>[a]<receive partnerLink="p" operation="a" createInstance="yes"/></sequence>`},
	})
}

func TestIsolation(t *testing.T) {
	isolated := func(name, activity string) string {
		return `<scope isolated="yes"><sequence>[` + name + `]` + activity + `[` + name + `]</sequence></scope>`
	}
	const read = `<validate variables="x"/>`
	const source, target = `<sources><source linkName="l"/></sources>`, `<targets><target linkName="l"/></targets>`
	serial := []string{"a a b b completed", "b b a a completed"}
	checkExamples(t, bpel20, []example{
		{name: "a writer excludes a reader", content: `<flow>` + isolated("a", increment) + isolated("b", read) + `</flow>`, runs: serial},
		{name: "a function reads too", runs: serial,
			content: `<flow>` + isolated("a", increment) + isolated("b", `<wait><for>bpel:getVariableProperty('x', 't:delay')</for></wait>`) + `</flow>`},
		{name: "readers overlap", content: `<flow>` + isolated("a", read) + isolated("b", read) + `</flow>`,
			runs: append([]string{"a b a b completed", "a b b a completed", "b a a b completed", "b a b a completed"}, serial...)},
		{name: "a link between rivals is no deadlock", runs: []string{"a s a b t b completed"}, content: `<flow><links><link name="l"/></links>` +
			isolated("a", increment+`<empty name="s">`+source+`</empty>`) + isolated("b", increment+`<empty name="t">`+target+`</empty>`) + `</flow>`},
		{name: "a link from a scope that faults is false", runs: []string{"s h completed"}, content: `<flow suppressJoinFailure="yes"><links><link name="l"/></links>
			<scope isolated="yes"><faultHandlers><catchAll>[h]</catchAll></faultHandlers><sequence><empty name="s">` + source + `</empty>[^f]</sequence></scope>
			<empty name="t">` + target + `</empty></flow>`},
	})
}

func TestBounds(t *testing.T) {
	booking := func(parallel, final, more string) string {
		return forEach(parallel, final, more+`<scope><compensationHandler>[u]</compensationHandler>[a]</scope>`)
	}
	const two = `<completionCondition><branches>2</branches></completionCondition>`
	checkExamples(t, bpel20, []example{
		{name: "stated branches", content: booking("yes", "3", ""), runs: []string{"a a a completed"}},
		{name: "unstated branches", content: booking("yes", "$x", ""), runs: []string{"completed", "a completed", "a a completed"}},
		{name: "one instance", content: booking("yes", "$x", ""), options: patterns.Options{Instances: 1}, runs: []string{"completed", "a completed"}},
		{name: "an empty range", content: booking("yes", "0", ""), runs: []string{"completed"}},
		{name: "enough branches", content: booking("yes", "3", two), runs: []string{"a a completed", "a a a completed"}},
		{name: "enough rounds", content: booking("no", "5", two), runs: []string{"a a completed"}},
		{name: "stated records", content: `<sequence>` + booking("no", "3", "") + `[^f]</sequence>`, runs: []string{"a a a u u u f"}},
		{name: "unstated records", content: `<sequence>` + booking("no", "$x", "") + `[^f]</sequence>`, runs: []string{"f", "a u f", "a a u u f"}},
	})
}

func forEach(parallel, final, more string) string {
	return `<forEach counterName="i" parallel="` + parallel + `"><startCounterValue>1</startCounterValue>
		<finalCounterValue>` + final + `</finalCounterValue>` + more + `</forEach>`
}

func successful(branches string) string {
	return `<completionCondition><branches successfulBranchesOnly="yes">` + branches + `</branches></completionCondition>`
}

const recovering = `<scope><faultHandlers><catch faultName="t:f">[h]</catch></faultHandlers>`

func TestCompletionConditions(t *testing.T) {
	const perhaps = recovering + `<if>` + maybe + `[^f]<else>[a]</else></if></scope>`
	checkExamples(t, bpel20, []example{
		{name: "no branch succeeds", content: forEach("yes", "2", successful("1")+recovering+`[^f]</scope>`), runs: []string{"h h completionConditionFailure"}},
		{name: "none may fail", content: forEach("yes", "2", successful("2")+perhaps),
			runs: []string{"a a completed", "h completionConditionFailure", "a h completionConditionFailure", "h a completionConditionFailure", "h h completionConditionFailure"}},
		{name: "the start decides how many may", content: forEach("yes", "$x", successful("1")+recovering+`[^f]</scope>`),
			runs: []string{"completed", "h completionConditionFailure", "h h completionConditionFailure"}},
		{name: "no round can fail", content: forEach("no", "3", successful("2")+`<scope>[a]</scope>`), runs: []string{"a a completed"}},
	})
}

func TestConstantsMakeFaultsCertain(t *testing.T) {
	invalid := []string{"invalidExpressionValue"}
	checkExamples(t, bpel20, []example{
		{name: "a negative counter", content: forEach("no", "-1", `<scope>[a]</scope>`), runs: invalid},
		{name: "an absurd counter", content: forEach("yes", "99999999999999999999999", `<scope>[a]</scope>`), runs: invalid},
		{name: "too few branches", content: forEach("yes", "2", successful("3")+`<scope>[a]</scope>`), runs: []string{"invalidBranchCondition"}},
		{name: "but none are no fault", content: forEach("yes", "0", successful("3")+`<scope>[a]</scope>`), runs: []string{"completed"}},
		{name: "no duration", content: `<wait><for>'1 hour'</for></wait>`, runs: invalid},
		{name: "a date is a deadline", content: `<wait><until>'2030-01-01'</until></wait>`, runs: []string{"completed"}},
		{name: "an alarm", content: `<pick><onMessage partnerLink="p" operation="a">[a]</onMessage><onAlarm><for>5</for>[b]</onAlarm></pick>`, runs: invalid},
	})
}

func TestALongForEachRepeats(t *testing.T) {
	model := translate(t, expand(`<sequence>`+forEach("no", "100", `<scope>[?a]</scope>`)+`[!a]</sequence>`), none).Model
	for _, m := range nettest.Explore(model.Net, 1000).Markings {
		if strings.HasPrefix(ending(model, m), "conflictingRequest") {
			return
		}
	}
	t.Error("no run has a second round")
}

func TestApproximationsAreDeclared(t *testing.T) {
	const isolated = `<scope isolated="yes"><sequence>` + increment
	for want, content := range map[string]string{
		"--faults all":          `<scope><terminationHandler>[h]</terminationHandler>` + call + `</scope>`,
		"has 100 rounds":        forEach("no", "100", `<scope>[a]</scope>`),
		"needs 20 branches":     forEach("yes", "20", successful("20")+`<scope>[a]</scope>`),
		"may lose more":         forEach("yes", "20", successful("1")+recovering+`[a]</scope>`),
		"its successful rounds": forEach("no", "3", successful("1")+recovering+`[a]</scope>`),
		"the links that enter it": `<flow><links><link name="l"/></links>` + isolated + `<empty><sources><source linkName="l"/></sources></empty></sequence></scope>` +
			isolated + `<empty><targets><target linkName="l"/></targets></empty></sequence></scope></flow>`,
	} {
		if got := translate(t, expand(content), none).Model.Abstractions; len(got) != 1 || !strings.Contains(got[0].Text, want) {
			t.Errorf("got %v, want one remark with %q", got, want)
		}
	}
}

func TestBPEL4WS(t *testing.T) {
	checkExamples(t, bpel11, []example{
		{name: "termination is a fault that catchAll takes", runs: []string{"f", "h f", "a f", "a h f"},
			content: `<flow><scope><faultHandlers><catchAll><sequence>[h][^g]</sequence></catchAll></faultHandlers>[a]</scope>[^f]</flow>`},
		{name: "compensating twice is a fault", runs: []string{"a u repeatedCompensation"},
			content: `<faultHandlers><catchAll><sequence><compensate scope="s"/><compensate scope="s"/></sequence></catchAll></faultHandlers>
				<sequence><scope name="s"><compensationHandler>[u]</compensationHandler>[a]</scope>[^f]</sequence>`},
		{name: "a missing reply is none", runs: []string{"completed", "(replies) completed; a unanswered"},
			content: `<sequence>[?a]<switch><case condition="bpel:getVariableData('x')">[!a]</case></switch></sequence>`},
		{name: "a join condition is evaluated", runs: []string{"a completed"}, content: `<flow suppressJoinFailure="yes"><links><link name="l"/></links>
			<empty name="a"><source linkName="l"/></empty><empty name="b" joinCondition="not(bpel:getLinkStatus('l'))"><target linkName="l"/></empty></flow>`},
		{name: "terminate", content: `<sequence>[a]<terminate/>[b]</sequence>`, runs: []string{"a exited"}},
	})
}
