package evidence_test

import (
	"bytes"
	"flag"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/ltl"
	"github.com/petrel/petrel/oracle"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/oracle/verify"
	"github.com/petrel/petrel/translate"
	"github.com/petrel/petrel/translate/bpmn"
	bt "github.com/petrel/petrel/translate/bpmn/bpmntest"
)

var bpmnSeeds = flag.Uint64("bpmn-seeds", 40, "number of random BPMN files whose violations are replayed")

func verifyBPMN(t *testing.T, file, question string) (*verify.Report, error) {
	options := verify.Options{Translation: translate.Options{FS: fstest.MapFS{"p.bpmn": {Data: []byte(file)}}}, Search: check.Options{Threads: 1, MaxStates: 5000}}
	if p, err := check.ParseProperty(question); err == nil {
		options.Properties = []check.Property{p}
	} else if formula, err := ltl.Parse(question); err == nil {
		options.Formulas = []*ltl.Formula{formula}
	} else {
		t.Fatal(err)
	}
	return verify.File(t.Context(), "p.bpmn", options)
}

// judgeBPMN writes a test out, reads it back and runs it on the file.
func judgeBPMN(t *testing.T, file string, test *suite.Test) (*oracle.Judgement, string) {
	t.Helper()
	var text bytes.Buffer
	if err := suite.WriteYAML(&text, &suite.Suite{Tests: []*suite.Test{test}}, "."); err != nil {
		t.Fatal(err)
	}
	s, err := suite.Parse("suite.yaml", text.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	o, err := oracle.New(oracle.Options{FS: fstest.MapFS{"p.bpmn": {Data: []byte(file)}}, MaxStates: 100_000})
	if err != nil {
		t.Fatal(err)
	}
	defer o.Close()
	return o.Case(t.Context(), s, s.Tests[0], oracle.Cases(s.Tests[0])[0]), text.String()
}

// Each case must pass while the process has the defect, and be refuted once that is mended.
func TestBPMNCasesShowTheViolation(t *testing.T) {
	message := func(id, ref string) string { return bt.Catch(id, bt.Event(bpmn.Message, ref)) }
	gateway := func(id string) string { return bt.Element("exclusiveGateway", id, "") }
	join := func(id string) string { return bt.Element("parallelGateway", id, "") }
	writer := func(id string) string { return bt.Element("scriptTask", id, "", bt.Text("script", id+"x = 1; n = 1")) }
	subjects := bt.Subject(bpmn.Message, "paid", "paid") + bt.Subject(bpmn.Message, "sent", "sent") + bt.Subject(bpmn.Error, "E", "E") + bt.Subject(bpmn.Error, "F", "F")
	file := func(paths string, elements ...string) string {
		return bt.File(subjects, bt.Process("p", paths, elements...))
	}
	doubled := file("start>and>a>m>pay>end; and>b>m", gateway("m"))
	for _, c := range []struct{ question, file, defect, mended, says string }{
		{"no-condition-gaps", file("start>quote>xor>[${amount < 1000}]a; xor>[${amount > 1000}]b"), "&lt; 1000", "&lt;= 1000", "quote: {returns: {amount: 1000}}"},
		{"no-uncaught-errors", file("start>s; e>a", bt.Sub("s", "start1>xor>[big]bad; xor>[small]end1", bt.End("bad", bt.Event(bpmn.Error, "F"))),
			bt.Boundary("e", "s", true, bt.Event(bpmn.Error, "E"))), `errorRef="E"`, `errorRef="F"`, "uncaught: [F at bad]"},
		{"no-double-runs", doubled, gateway("m"), join("m"), "completed: [pay, pay]"},
		{"proper-completion", doubled, gateway("m"), join("m"), "completed: [end, end]"},
		{"safe", doubled, gateway("m"), join("m"), "completed:"},
		{"terminates", file("start>xor>a>j>end; xor>b>j", join("j")), join("j"), gateway("j"), "stuck: true"},
		{"terminates", file("start>and>a>j>end; and>b>j; late>end2", join("j"), bt.Boundary("late", "b", true, bt.Timer("PT2H"))), `cancelActivity="true"`, `cancelActivity="false"`, "wait: 2h"},
		{"terminates", file("start>s>xor>[${n < 3}]s; xor>[${n >= 3}]end", bt.Element("scriptTask", "s", "", bt.Text("script", "n = 1"))), "n = 1", "n = 3", "endless: true"},
		{"terminates", file("start>m>xor>[${true}]m; xor>end", message("m", "paid")), "${true}", "${false}", "endless: true"},
		{"loops-exit", file("start>a>xor>[${again}]a; xor>[${!again}]end"), `${again}`, `${false}`, "completed: [a, a], endless: true"},
		// The other pool never rests, so a case that started it could not go on.
		{"no-double-runs", bt.File(subjects, bt.Process("q", "start2>xor>xor2>xor"), bt.Process("p", "start>r>and>a>m>pay>end; and>b>m", gateway("m"), message("r", "paid"))),
			gateway("m"), join("m"), "completed: [pay, pay]"},
		// The error comes after the run.
		{"no-double-runs", file("start>and>a>m>pay>j>bad; and>b>m", gateway("m"), bt.Element("task", "j", `startQuantity="2"`), bt.End("bad", bt.Event(bpmn.Error, "F"))),
			gateway("m"), join("m"), "completed: [pay, pay], error: uncaught"},
		{"no-conflicting-receive", file("start>and>m1; and>m2", message("m1", "paid"), message("m2", "paid")), message("m2", "paid"), bt.Element("task", "m2", ""), "active: [m1, m2]"},
		{"no-data-races", file("start>g>a; g>b", join("g"), writer("a"), writer("b")), join("g"), gateway("g"), "active: [a, b]"},
		{"no-lost-messages", bt.File(bt.Messages("a>m"), bt.Process("p", "start>a"), bt.Process("q", "start2>b>m", message("m", ""))), `sourceRef="a" targetRef="m"`, `sourceRef="a" targetRef="start2"`, "lost: [message0]"},
		{"G (done(ship) -> done(check))", file("start>xor>[${rush}]ship; xor>[${!rush}]check>ship"), "${rush}", "${false}", "completed: [xor_ship, ship"},
	} {
		report, err := verifyBPMN(t, c.file, c.question)
		if err != nil {
			t.Fatal(c.question, err)
		}
		tests := verify.Tests(report)
		if len(tests) == 0 {
			t.Errorf("%s is %s, with the evidence %+v", c.question, report.Results[0].Verdict, report.Results[0].Evidence)
			continue
		}
		if judged, text := judgeBPMN(t, c.file, tests[0]); judged.Verdict != oracle.Confirmed || !strings.Contains(text, c.says) {
			t.Errorf("%s: %s, and want %q in\n%s", c.question, judged.Verdict, c.says, text)
		}
		if judged, text := judgeBPMN(t, strings.Replace(c.file, c.defect, c.mended, 1), tests[0]); judged.Verdict != oracle.Refuted {
			t.Errorf("%s: %s %s once the file is mended\n%s", c.question, judged.Verdict, judged.Reason, text)
		}
	}
}

// In these an engine gets ahead of the run, or another pool is in the way.
func TestBPMNCasesLeaveOutWhatCannotFollowTheRun(t *testing.T) {
	for seed, question := range map[uint64]string{157: "terminates", 133: "proper-completion", 109: "loops-exit", 163: "loops-exit", 308: "no-double-runs"} {
		report, err := verifyBPMN(t, bt.Random(seed), question)
		if err != nil {
			t.Fatal(err)
		}
		if r := report.Results[0]; r.Verdict != check.Violated || len(verify.Tests(report)) != len(r.Culprits) {
			t.Errorf("seed %d: %s is %s, with the evidence %+v", seed, question, r.Verdict, r.Evidence)
		}
	}
}

func TestNoConfirmedBPMNWitnessIsMissingFromTheOracle(t *testing.T) {
	violations, confirmed := 0, 0
	for seed := range *bpmnSeeds {
		file := bt.Random(seed)
		report, err := verifyBPMN(t, file, "all")
		if err != nil {
			continue
		}
		for _, r := range report.Results {
			for i, e := range r.Evidence {
				if e.Test != nil || e.Undecided != "" {
					violations++
				}
				if e.Undecided != "" {
					t.Logf("seed %d, %s %v: %s", seed, r.Name, r.Culprits[min(i, len(r.Culprits)):min(i+1, len(r.Culprits))], e.Undecided)
				}
			}
		}
		for _, test := range verify.Tests(report) {
			confirmed++
			if judged, text := judgeBPMN(t, file, test); judged.Verdict != oracle.Confirmed && judged.Verdict != oracle.Racy {
				t.Errorf("seed %d: %s %s\n%s", seed, judged.Verdict, judged.Reason, text)
			}
		}
	}
	if t.Log(confirmed, "of", violations, "are confirmed"); confirmed < int(*bpmnSeeds)/2 || confirmed*10 < violations*8 {
		t.Error("too few")
	}
}
