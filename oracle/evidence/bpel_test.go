package evidence_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/internal/testenv"
	"github.com/petrel/petrel/ltl"
	"github.com/petrel/petrel/oracle"
	"github.com/petrel/petrel/oracle/evidence"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate"
)

const bpelTemplate = `<process name="P" targetNamespace="urn:p" xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable" xmlns:t="urn:t" xmlns:xsd="http://www.w3.org/2001/XMLSchema">
<import namespace="urn:t" location="test.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>
<partnerLinks><partnerLink name="client" partnerLinkType="t:Link" myRole="service" partnerRole="service"/><partnerLink name="a" partnerLinkType="t:Link" partnerRole="service"/></partnerLinks>
<variables>
	<variable name="in" messageType="t:pair"/><variable name="next" messageType="t:pair"/><variable name="m" messageType="t:text"/><variable name="o" messageType="t:order"/>
	<variable name="n" type="xsd:int"><from>0</from></variable><variable name="unset" type="xsd:int"/>
</variables>
<correlationSets><correlationSet name="c" properties="t:id"/><correlationSet name="d" properties="t:id"/></correlationSets>
<sequence><receive partnerLink="client" operation="close" variable="in" createInstance="yes"><correlations><correlation set="c" initiate="yes"/></correlations></receive>{$m.p := 'x'}
%s</sequence>
</process>`

const (
	bpelReply = `<reply partnerLink="client" operation="close" variable="in"/>`
	bpelAsk   = `<invoke partnerLink="a" operation="ask" inputVariable="m" outputVariable="m"/>`
	bpelKey   = `<correlations><correlation set="c"/></correlations>`
	bpelTold  = `<receive partnerLink="client" operation="tell" variable="next">` + bpelKey + `</receive>`
)

func bpelIf(condition, then, otherwise string) string {
	return `<if><condition>` + condition + `</condition><sequence><empty/>` + then + `</sequence><else><sequence><empty/>` + otherwise + `</sequence></else></if>`
}

func bpelWait(duration string) string { return `<wait><for>'` + duration + `'</for></wait>` }

// bpelAssign lets {to := from} stand for an assign.
var bpelAssign = regexp.MustCompile(`\{(\S+) := (.*?)\}`)

// A bpelFixture is one process, with each of its activities on a line of its own.
type bpelFixture struct {
	*testing.T
	files  fstest.MapFS
	oracle *oracle.Oracle
}

func newBPELFixture(t *testing.T, body string) bpelFixture {
	wsdl, err := os.ReadFile(testenv.Path(t, "oracle/internal/bpeldata/testdata/test.wsdl"))
	if err != nil {
		t.Fatal(err)
	}
	text := bpelAssign.ReplaceAllString(fmt.Sprintf(bpelTemplate, body), "<assign><copy><from>$2</from><to>$1</to></copy></assign>")
	f := bpelFixture{T: t, files: fstest.MapFS{"test.wsdl": {Data: wsdl}, "p.bpel": {Data: []byte(strings.ReplaceAll(text, "><", ">\n<"))}}}
	if f.oracle, err = oracle.New(oracle.Options{FS: f.files, MaxStates: 20_000}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.oracle.Close)
	return f
}

// replays checks properties or else a formula, and replays the runs that violate them.
func (f bpelFixture) replays(names ...string) (all []evidence.Replay) {
	f.Helper()
	options := translate.Options{FS: f.files, Properties: names}
	var properties []check.Property
	var formulas []*ltl.Formula
	for _, name := range names {
		if p, err := check.ParseProperty(name); err == nil {
			properties = append(properties, p)
		} else if formula, err := ltl.Parse(name); err == nil {
			formulas, options.Properties, options.Observe = append(formulas, formula), nil, formula.Activities()
		} else {
			f.Fatal(err)
		}
	}
	translation, err := translate.Translate(f.Context(), "p.bpel", options)
	if err != nil {
		f.Fatal(err)
	}
	results, err := check.Properties(f.Context(), translation.Model, properties, check.Options{Threads: 1})
	if formulas != nil {
		results, err = check.Formulas(f.Context(), translation.Model, formulas, check.Options{Threads: 1})
	}
	if err != nil {
		f.Fatal(err)
	}
	original := func(run []petri.Transition) (steps []petri.Transition) {
		for _, t := range run {
			steps = append(steps, translation.Classes.Original(t))
		}
		return steps
	}
	for _, r := range results {
		if r.Verdict != check.Violated || r.Witness == nil {
			continue
		}
		solution := translation.Classes.Solve(slices.Concat(r.Witness.Path, r.Witness.Cycle))
		v := evidence.Violation{File: "p.bpel", Translation: translation, Property: r.Name, Mentions: options.Observe, Path: original(r.Witness.Path), Cycle: original(r.Witness.Cycle), Inputs: solution.Inputs}
		if len(r.Culprits) > 0 {
			v.Culprit = r.Culprits[0]
		}
		all = append(all, evidence.Of(f.Context(), f.oracle, v))
	}
	return all
}

// judge returns the verdict on a test as a user gets it back from its file, and that file.
func (f bpelFixture) judge(test *suite.Test) (oracle.Verdict, string) {
	f.Helper()
	var text bytes.Buffer
	if err := suite.WriteYAML(&text, &suite.Suite{Tests: []*suite.Test{test}}, "."); err != nil {
		f.Fatal(err)
	}
	s, err := suite.Parse("suite.yaml", text.Bytes())
	if err != nil || s.Tests[0].Err != nil {
		f.Fatalf("%v %v\n%s", err, s.Tests[0].Err, &text)
	}
	judged := f.oracle.Case(f.Context(), s, s.Tests[0], s.Tests[0].Cases[0])
	return judged.Verdict, text.String() + judged.Reason
}

// Each case must pass while the process has the defect, and fail once that is mended.
func TestBPELCasesShowTheViolation(t *testing.T) {
	onEvent := func(body, handler string) string {
		return `<scope><eventHandlers><onEvent partnerLink="client" operation="open" messageType="t:pair" variable="v">` + bpelKey + `<scope>` + handler + `</scope></onEvent></eventHandlers>` + body + `</scope>`
	}
	alarm := func(duration, handler string) string {
		return `<pick><onMessage partnerLink="client" operation="tell" variable="next">` + bpelKey + bpelReply + `</onMessage><onAlarm><for>'` + duration + `'</for>` + handler + `</onAlarm></pick>`
	}
	const defect = `<empty name="defect"/>`
	for name, c := range map[string]struct {
		property, body string
		// Replacing wrong by right mends the process.
		wrong, right string
		// inputs are what the run depends on, and has is a part of the suite.
		inputs, has string
	}{
		"gap": {"replies", bpelIf("$in.id &lt; 10000", bpelReply, bpelIf("$in.id > 10000", bpelReply, defect)), defect, bpelReply, "in.id = 10000", "fault: missingReply"},
		"key with a value": {"replies", bpelIf("$in.id = 7", bpelTold+bpelIf("$next.word = 'no'", defect, bpelReply), bpelReply),
			defect, bpelReply, "in.id = 7, next.word = 'no'", "await"},
		"key in an attribute": {"replies", `<receive partnerLink="client" operation="order" variable="o">` + bpelKey + `</receive><reply partnerLink="client" operation="order" variable="o"/>` +
			bpelIf("$in.id = 7 and count($o.p/t:item) = 3", defect, bpelReply), defect, bpelReply, "in.id = 7, o.p.item.count() = 3", `id="7"`},
		"key with two conditions": {"replies", bpelIf("$in.id != 0", bpelTold+bpelIf("$next.id = 7", defect, bpelReply), bpelReply), defect, bpelReply, "in.id = 7", "await"},
		"key made up": {"no-unset-reads", `{$next := $in}{$next.id := 42}<invoke partnerLink="a" operation="tell" inputVariable="next"><correlations><correlation set="d" initiate="yes"/></correlations></invoke>` +
			strings.Replace(bpelTold, `"c"`, `"d"`, 1) + `{$n := $unset}` + bpelReply, "$unset", "1", "", "42"},
		"two answers": {"replies", bpelAsk + bpelIf("$m.p = 'one'", bpelAsk+bpelIf("$m.p = 'two'", defect, bpelReply), bpelReply), defect, bpelReply, "m.p = 'one', m.p = 'two'", "times: 1"},
		"fault data": {"replies", `<scope><faultHandlers><catch faultName="t:refused" faultVariable="f" faultMessageType="t:problem">` + bpelIf("$f.p = 'late'", defect, bpelReply) +
			`</catch></faultHandlers><sequence>` + bpelAsk + bpelReply + `</sequence></scope>`, defect, bpelReply, "f.p = 'late'", "refused"},
		"undeclared fault": {"replies", `<scope><faultHandlers><catch faultName="t:other">` + defect + `</catch></faultHandlers><sequence>` + bpelAsk + bpelReply + `</sequence></scope>`, defect, bpelReply, "", "other"},
		"alarm":            {"replies", alarm("PT1H", defect), defect, bpelReply, "", "missingReply"},
		"late partner": {"no-unset-reads", `<scope><eventHandlers><onAlarm><for>'PT1M'</for><scope>{$n := $unset}</scope></onAlarm></eventHandlers>` + bpelAsk + `</scope>` + bpelReply,
			"$unset", "1", "", "delay"},
		"event during a call":  {"no-unset-reads", bpelReply + onEvent(bpelAsk, `{$n := $unset}`), "$unset", "1", "", "delay"},
		"event without a wait": {"no-unset-reads", bpelReply + onEvent(`{$m.p := 'y'}`, `{$n := $unset}`), "$unset", "1", "", "open"},
		"handler of any fault": {"no-unset-reads", bpelReply + `<scope><faultHandlers><catchAll>{$n := $unset}</catchAll></faultHandlers>` + bpelAsk + `</scope>`, "$unset", "1", "", "rules"},
		"caught read":          {"no-unset-reads", bpelReply + `<scope><faultHandlers><catchAll><empty/></catchAll></faultHandlers>{$n := $unset}</scope>`, "$unset", "1", "", "raised"},
		"fault after the reply": {"no-uncaught-errors", bpelReply + `<receive partnerLink="client" operation="tell" variable="next"><correlations><correlation set="d"/></correlations></receive>`,
			`set="d"`, `set="c"`, "", "uncaught: [correlationViolation]"},
		"conflict": {"no-conflicting-receive", bpelReply + `<flow>` + bpelTold + bpelTold + `</flow>`, "flow>", "sequence>", "", "conflictingReceive"},
		"ambiguity": {"no-conflicting-receive", `<reply partnerLink="client" operation="close" variable="in"><correlations><correlation set="c"/><correlation set="d" initiate="yes"/></correlations></reply><flow>` +
			bpelTold + strings.Replace(bpelTold, `"c"`, `"d"`, 1) + `</flow>`, "flow>", "sequence>", "", "ambiguousReceive"},
		"busy loop":    {"terminates", `<while><condition>$in.id = 5 and $n = 0</condition>{$n := 0}</while>` + bpelReply, "{$n := 0}", "{$n := 1}", "in.id = 5", "endless: true"},
		"waiting loop": {"terminates", bpelReply + `<while><condition>$n = 0</condition><sequence>` + bpelWait("PT1M") + `{$n := 0}</sequence></while>`, "{$n := 0}", "{$n := 1}", "", "ended: false"},
		"partner's loop": {"loops-exit", `<repeatUntil>` + bpelAsk + `<condition>$m.p != 'again'</condition></repeatUntil>` + bpelReply,
			"$m.p != 'again'", "true()", "m.p = 'again'", "endless: true"},
		"race of receives": {"no-data-races", bpelReply + `<flow>` + bpelTold + strings.Replace(bpelTold, "tell", "open", 1) + `</flow>`, "flow>", "sequence>", "", "overlap"},
		"race":             {"no-data-races", `<flow>{$n := 1}{$n := 2}</flow>` + bpelReply, "flow>", "sequence>", "", "overlap"},
		"lost message":     {"no-lost-messages", bpelReply + `<invoke partnerLink="client" operation="open" inputVariable="in"/>` + bpelAsk + bpelTold, bpelAsk, "", "", "lost: [tell]"},
		"formula": {`G (done(ship) -> done(approve))`, bpelIf("$in.id > 9", "", `<empty name="approve"/>`) + `<empty name="ship"/>` + bpelReply,
			"$in.id > 9", "false()", "in.id = 10", "ship"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newBPELFixture(t, c.body)
			replays := f.replays(c.property)
			if len(replays) != 1 || replays[0].Doubt != "" {
				t.Fatalf("got %+v", replays)
			}
			var inputs []string
			for _, input := range replays[0].Inputs {
				inputs = append(inputs, input.Name+" = "+input.Value)
			}
			verdict, text := f.judge(replays[0].Test)
			if got := strings.Join(inputs, ", "); got != c.inputs || !strings.Contains(text, c.has) || verdict != oracle.Confirmed && verdict != oracle.Racy {
				t.Errorf("%s with %q:\n%s", verdict, got, text)
			}
			if verdict, text := newBPELFixture(t, strings.ReplaceAll(c.body, c.wrong, c.right)).judge(replays[0].Test); verdict != oracle.Refuted {
				t.Errorf("%s on the mended process:\n%s", verdict, text)
			}
		})
	}
}

func TestBPELRunsThatNoCaseShowsSayWhy(t *testing.T) {
	caught := func(fault, body string) string {
		return `<scope><faultHandlers><catch ` + fault + `><empty/></catch></faultHandlers><sequence>` + body + bpelReply + `</sequence></scope>`
	}
	for want, body := range map[string]string{
		"no input is known with which assign": caught(`xmlns:b="http://docs.oasis-open.org/wsbpel/2.0/process/executable" faultName="b:selectionFailure"`,
			`<receive partnerLink="client" operation="order" variable="o"/><reply partnerLink="client" operation="order" variable="o"/>{$n := $o.p/t:item[1]}`),
		"no partner can send": caught(`faultName="t:other" faultVariable="f" faultMessageType="t:pair"`, bpelAsk),
		"while the engine is still busy": bpelReply + `<scope><eventHandlers><onEvent partnerLink="client" operation="close" messageType="t:pair" variable="v">` + bpelKey +
			`<scope><sequence>{$n := $unset}<exit/></sequence></scope></onEvent></eventHandlers>{$unset := 1}</scope>`,
		"no WSDL that was found": `<receive partnerLink="client" operation="unknown"/>`,
	} {
		if replays := newBPELFixture(t, body).replays("replies", "no-unset-reads"); len(replays) != 1 || !strings.Contains(replays[0].Doubt, want) || replays[0].Refuted {
			t.Errorf("got %+v, want %q", replays, want)
		}
	}
}

// randomBPEL writes an activity whose conditions the classes follow exactly.
func randomBPEL(r *rand.Rand, depth int) string {
	pick := func(texts ...string) string { return texts[r.IntN(len(texts))] }
	if depth == 0 {
		return pick(bpelReply, bpelAsk, bpelAsk, bpelTold, bpelWait("PT1S"), `{$unset := 1}`, `{$n := $unset}`, `{$n := $in.id}`, `{$n := 1}`, `{$n := 2}`, `{$in.word := $m.p}`, `<throw faultName="t:refused"/>`)
	}
	a, b := randomBPEL(r, depth-1), randomBPEL(r, r.IntN(depth))
	condition := pick("$in.id", "$n") + pick(" = ", " &lt; ", " > ") + pick("0", "1", "2")
	condition = pick(condition, condition, pick("$m.p", "$in.word")+pick(" = ", " != ")+pick("'x'", "'y'"))
	return pick(
		`<sequence>`+a+b+`</sequence>`, `<sequence>`+b+a+`</sequence>`, bpelIf(condition, a, b), bpelIf(condition, b, a),
		`<flow>`+a+pick(`{$unset := 2}`, bpelTold)+`</flow>`,
		`<while><condition>`+condition+`</condition>`+a+`</while>`,
		`<scope><faultHandlers><catch faultName="t:refused">`+b+`</catch></faultHandlers>`+a+`</scope>`,
		`<pick><onMessage partnerLink="client" operation="open" variable="next">`+bpelKey+`<sequence>{$in.word := $next.word}`+a+`</sequence></onMessage><onAlarm><for>'PT1M'</for>`+b+`</onAlarm></pick>`)
}

func TestViolationsOfRandomBPELProcessesAreConfirmed(t *testing.T) {
	violated, untimely := map[string]int{}, 0
	properties := []string{"terminates", "replies", "no-unset-reads", "no-uncaught-errors", "no-conflicting-receive"}
	for seed := range uint64(120) {
		r := rand.New(rand.NewPCG(seed, 15))
		body := randomBPEL(r, 1+r.IntN(3)) + bpelIf("$n = 2", "", bpelReply)
		f := newBPELFixture(t, body)
		for _, replay := range f.replays(properties...) {
			// The net has no clock, so a timer may overtake an assign there.
			if strings.Contains(replay.Doubt, "still busy") {
				untimely++
				continue
			}
			if replay.Doubt != "" {
				text := ""
				if replay.Test != nil {
					_, text = f.judge(replay.Test)
				}
				t.Errorf("seed %d: %s\n%s\n%s", seed, replay.Doubt, body, text)
				continue
			}
			violated[replay.Test.Cases[0].Name]++
		}
	}
	for _, p := range properties {
		if violated[p] < 2 || untimely > 2 {
			t.Errorf("confirmed %v, and %d could not be timed", violated, untimely)
		}
	}
}
