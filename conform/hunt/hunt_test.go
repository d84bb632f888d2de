package hunt

import (
	"bytes"
	"context"
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/beevik/etree"

	"github.com/petrel/petrel/conform/engine"
	"github.com/petrel/petrel/internal/construct"
	"github.com/petrel/petrel/oracle"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
)

// A fake is an engine that first does something to a process, and then runs it as the oracle does.
type fake struct {
	t *testing.T
	// tamper may return a refusal.
	tamper func(root *etree.Element) error
	// late makes it miss every answer that it has not been asked for before.
	late bool
	// broken makes every step fail for a reason that is not the process's.
	broken bool
	asked  map[string]bool
}

func (f *fake) hunt(ctx context.Context, options Options) (*State, error) {
	f.asked = map[string]bool{}
	return Run(ctx, &engine.File{
		Name: "fake", PartnerHost: "127.0.0.1", PartnerListen: netip.MustParseAddr("127.0.0.1"),
		Adapter:  engine.Adapter{Name: "fake", Languages: []petri.Language{petri.BPEL, petri.BPMN}, SkipsTime: true, Open: func(engine.Env) (engine.Engine, error) { return f, nil }},
		Timeouts: engine.Timeouts{Start: time.Minute, Answer: 300 * time.Millisecond, Settle: time.Millisecond},
	}, options)
}

func (f *fake) mustHunt(options Options) *State {
	f.t.Helper()
	s, err := f.hunt(f.t.Context(), options)
	if err != nil {
		f.t.Fatal(err)
	}
	return s
}

func (*fake) Ready(context.Context) error { return nil }
func (*fake) Close() error                { return nil }
func (*fake) Keys() []string              { return strings.Fields("tasks waits complete choices ended") }

func (f *fake) Deploy(ctx context.Context, p *engine.Package) (engine.Deployment, error) {
	text, err := os.ReadFile(p.Test.Process)
	if err != nil {
		return nil, err
	}
	root, test := element("%s", text), *p.Test
	if f.tamper != nil && test.Name != "aptitude" {
		if err := f.tamper(root); err != nil {
			return nil, err
		}
	}
	test.Process = filepath.Join(filepath.Dir(test.Process), "tampered"+filepath.Ext(test.Process))
	if err := os.WriteFile(test.Process, serialize(root), 0o666); err != nil {
		return nil, err
	}
	defer os.Remove(test.Process)
	o, err := oracle.New(oracle.Options{MaxStates: judgedStates})
	if err != nil {
		return nil, err
	}
	defer o.Close()
	run := replay{steps: p.Case.Steps, silent: f.late && test.Name != "aptitude" && !f.asked[string(text)]}
	if j := o.Case(ctx, p.Suite, &test, p.Case); j.Runs != nil && len(j.Runs.Outcomes) > 0 {
		run.seen = j.Runs.Outcomes[0].Observations
	}
	f.asked[string(text)], run.broken = true, f.broken && test.Name != "aptitude"
	return run, nil
}

type replay struct {
	steps          []*suite.Step
	seen           []suite.Observation
	silent, broken bool
}

func (replay) Undeploy(context.Context) error     { return nil }
func (replay) Busy(context.Context) (bool, error) { return false, nil }

func (r replay) Perform(ctx context.Context, step *suite.Step) (suite.Observation, error) {
	k := slices.Index(r.steps, step)
	if r.broken {
		return suite.Observation{}, errors.New("the database is gone")
	} else if r.silent {
		<-ctx.Done()
		return suite.Observation{}, ctx.Err()
	} else if step.Label != "" {
		k = slices.IndexFunc(r.steps, func(s *suite.Step) bool { return s.Kind == suite.Await && s.Name == step.Label })
	}
	if k < 0 || r.seen == nil {
		return suite.Observation{Ended: new(false)}, nil
	}
	return r.seen[k], nil
}

func ignoring(path string) func(*etree.Element) error {
	return func(root *etree.Element) error {
		for _, e := range root.FindElements(path) {
			remove(e)
		}
		return nil
	}
}

func TestAPlantedFaultIsFoundShrunkAndAvoided(t *testing.T) {
	for _, c := range []struct {
		language   petri.Language
		tamper     func(*etree.Element) error
		symptom    Symptom
		constructs []string
		size       string
	}{
		{petri.BPEL, ignoring(".//completionCondition"), Deviates, []string{"completionCondition", "forEach", "scope"}, "6 activities"},
		{petri.BPMN, ignoring(".//multiInstanceLoopCharacteristics"), Deviates, []string{"multiInstanceLoopCharacteristics"}, "3 nodes"},
		{petri.BPEL, func(root *etree.Element) error {
			if root.FindElement(".//flow") != nil {
				return &engine.Refusal{Reason: "no flows"}
			}
			return nil
		}, Refuses, []string{"flow"}, "5 activities"},
	} {
		dir := t.TempDir()
		s := (&fake{t: t, tamper: c.tamper}).mustHunt(Options{Source: Random(c.language, 1), Dir: dir, Count: 11, Cases: 1})
		if len(s.Groups) != 1 || s.Groups[0].Symptom != c.symptom || !slices.Equal(s.Groups[0].Shape.Constructs(), c.constructs) || len(s.Groups[0].Processes) != 1 {
			t.Fatalf("%v: the groups are %+v", c.constructs, s.Groups)
		}
		if s.Avoided == 0 && c.symptom == Refuses {
			t.Error("no process was avoided")
		}
		folder := filepath.Join(dir, s.Groups[0].Folder)
		report, _ := os.ReadFile(filepath.Join(folder, "README.md"))
		section := "| " + construct.StandardOf(c.language).Sections[c.constructs[0]] + " |"
		if !bytes.Contains(report, []byte("has "+c.size)) || !bytes.Contains(report, []byte(section)) {
			t.Errorf("expected %s and %s in:\n%s", c.size, section, report)
		}
		judged, err := oracle.Judge(t.Context(), filepath.Join(folder, "suite.yaml"), oracle.Options{})
		if err != nil || len(judged) != 1 || judged[0].Verdict != oracle.Confirmed {
			t.Errorf("the suite of %v: %+v, %v", c.constructs, judged, err)
		}
	}
}

func TestASlowAnswerIsNoFinding(t *testing.T) {
	s := (&fake{t: t, late: true}).mustHunt(Options{Source: Random(petri.BPEL, 1), Dir: t.TempDir(), Count: 2, Cases: 1})
	if len(s.Groups) > 0 || s.Processes != 2 || s.Runs < 3 {
		t.Errorf("%+v", s)
	}
}

func TestACaseThatCannotBeJudgedGetsAFolder(t *testing.T) {
	dir := t.TempDir()
	s := (&fake{t: t, broken: true}).mustHunt(Options{Source: Random(petri.BPMN, 1), Dir: dir, Count: 1, Cases: 1})
	reports, _ := filepath.Glob(filepath.Join(dir, "unjudged", "*", "README.md"))
	if len(s.Groups) > 0 || len(reports) != 1 {
		t.Fatalf("%+v, %v", s, reports)
	}
	if report, _ := os.ReadFile(reports[0]); !bytes.Contains(report, []byte("the database is gone")) {
		t.Errorf("the report lacks the reason:\n%s", report)
	}
}

func TestAGroupWithoutConstructsAvoidsOnlyItsLike(t *testing.T) {
	plain := []*Group{{Shape: construct.Shape{}}}
	if !avoids(plain, construct.Shape{}) || avoids(plain, construct.Shape{"flow": 1}) {
		t.Error("it must avoid the plain processes, and no others")
	}
}

func TestAnInterruptedHuntEndsLikeAWholeOne(t *testing.T) {
	f := &fake{t: t, tamper: ignoring(".//multiInstanceLoopCharacteristics")}
	options := Options{Source: Random(petri.BPMN, 1), Dir: t.TempDir(), Count: 8, Cases: 1}
	whole := f.mustHunt(options)

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	options.Dir, options.Progress = t.TempDir(), func(text string) {
		if strings.Contains(text, "shrinking") {
			interrupt()
		}
	}
	if part, err := f.hunt(ctx, options); err != nil || part.Processes >= whole.Processes || len(part.Groups) > 0 {
		t.Fatalf("interrupted: %+v, %v", part, err)
	}
	resumed := f.mustHunt(options)
	if resumed.Runs, resumed.Millis = whole.Runs, whole.Millis; !reflect.DeepEqual(whole, resumed) {
		t.Errorf("whole: %+v\nresumed: %+v", whole, resumed)
	}

	options.Source = Random(petri.BPMN, 2)
	if _, err := f.hunt(t.Context(), options); err == nil || !strings.Contains(err.Error(), "another hunt") {
		t.Errorf("with another seed: %v", err)
	}
}

func TestRandomProcessesAreValid(t *testing.T) {
	const count = 60
	for _, language := range []petri.Language{petri.BPEL, petri.BPMN} {
		valid := map[string]bool{}
		for n := range count {
			p, _ := Random(language, 3).Process(n)
			if err := withOracle(p, 1, func(o *oracle.Oracle, path string) error {
				if isValid(o, &suite.Test{Process: path}) {
					valid[string(p.Text)] = true
				}
				return nil
			}); err != nil {
				t.Fatal(err)
			}
		}
		if len(valid) < count*9/10 {
			t.Errorf("%s: %d of %d are valid and distinct", language, len(valid), count)
		}
	}
}
