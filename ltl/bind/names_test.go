package bind_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/ltl"
	"github.com/petrel/petrel/ltl/bind"
	"github.com/petrel/petrel/petri"
)

// door is a net whose nodes have labels beside their ids. Two places and two transitions share one.
func door() *petri.Model {
	var b petri.Builder
	labelled := func(label string) petri.Origin { return petri.Origin{Element: &petri.Element{Name: label}} }
	p, q := b.AddPlace("p", labelled("closed")), b.AddPlace("q", labelled("wide\n  open"))
	b.AddPlace("r", labelled("spare"))
	b.AddPlace("s", labelled("spare"))
	b.AddPlace("p-q", labelled("p"))
	b.Mark(p, 1)
	b.Consume(b.AddTransition("t", labelled("move")), p, 1)
	b.Consume(b.AddTransition("u", labelled("move")), q, 1)
	return &petri.Model{Net: b.Build()}
}

// payment takes door for a process, in which t starts "pay" and u completes it and leaves a loop.
func payment() *petri.Model {
	m := door()
	m.Process = &petri.Process{
		Ended: petri.Marked(2),
		Activities: []petri.Activity{
			{Element: &petri.Element{Kind: "task", Name: "pay"}, Starts: []petri.Transition{0}, Completions: []petri.Transition{1}, Running: petri.Marked(1)},
			{Element: &petri.Element{Kind: "task", ID: "atomic"}},
		},
		Limits: []petri.Limit{{Reached: petri.Marked(3)}},
		Loops:  []petri.Loop{{Exits: []petri.Transition{1}}},
	}
	return m
}

func holds(t *testing.T, m *petri.Model, text string, marking petri.Marking) bool {
	t.Helper()
	return bound(t, bind.NewScope(m).NewBinder(), text).Formula.Predicate().Holds(m.Net, marking)
}

func TestComparisonsFollowArithmetic(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		marking := petri.Marking{r.IntN(3), r.IntN(3), r.IntN(3), 0, 0}
		a, b, c := r.IntN(5)-2, r.IntN(3), r.IntN(4)
		x, y := a*(marking[0]-marking[1]+1)+marking[0], marking[2]*b-c
		for operator, want := range map[string]bool{"<": x < y, "<=": x <= y, "=": x == y, "!=": x != y, ">=": x >= y, ">": x > y} {
			if text := fmt.Sprintf("%d * (p - q + 1) + p %s r * %d - %d", a, operator, b, c); holds(t, door(), text, marking) != want {
				t.Fatalf("%s in %v is not %t", text, marking, want)
			}
		}
	}
}

func TestAtomsAndConnectives(t *testing.T) {
	for _, c := range []struct {
		model       *petri.Model
		text        string
		true, false petri.Marking
	}{
		{door(), "closed = 1", petri.Marking{1, 0, 0, 0, 0}, petri.Marking{0, 1, 1, 1, 1}},
		{door(), `"wide open" = 1`, petri.Marking{0, 1, 0, 0, 0}, petri.Marking{1, 0, 1, 1, 1}},
		{door(), "p = 1 { the id, not the label }", petri.Marking{1, 0, 0, 0, 0}, petri.Marking{0, 0, 0, 0, 1}},
		{door(), "p-q = 1", petri.Marking{0, 0, 0, 0, 1}, petri.Marking{1, 0, 0, 0, 0}},
		{door(), "FIREABLE(move)", petri.Marking{0, 1, 0, 0, 0}, petri.Marking{0, 0, 1, 0, 0}},
		{door(), "INITIAL", petri.Marking{1, 0, 0, 0, 0}, petri.Marking{1, 0, 0, 0, 1}},
		{door(), "p = 1 XOR q = 1", petri.Marking{0, 1, 0, 0, 0}, petri.Marking{1, 1, 0, 0, 0}},
		{door(), "p = 1 <-> q = 1", petri.Marking{0, 0, 0, 0, 0}, petri.Marking{0, 1, 0, 0, 0}},
		{door(), "p = 1 -> q = 1 OR FALSE", petri.Marking{0, 1, 0, 0, 0}, petri.Marking{1, 0, 0, 0, 0}},
		{payment(), "ended", petri.Marking{0, 0, 1, 0, 0}, petri.Marking{0, 0, 0, 0, 0}},
		// To be stuck at an instance bound is no deadlock, unless the process has ended.
		{payment(), "DEADLOCK", petri.Marking{0, 0, 1, 1, 0}, petri.Marking{0, 0, 0, 1, 0}},
	} {
		if !holds(t, c.model, c.text, c.true) || holds(t, c.model, c.text, c.false) {
			t.Errorf("%s should hold in %v and not in %v", c.text, c.true, c.false)
		}
	}
}

func TestMistakesAreExplainedWhereTheyStand(t *testing.T) {
	for _, c := range []struct {
		model  *petri.Model
		text   string
		column int
		want   string
	}{
		{door(), "AG clsoed > 0", 4, `there is no place "clsoed"; did you mean "closed"?`},
		{door(), "AG t > 0", 4, "ask about FIREABLE(t)"},
		{door(), "FIREABLE(closed)", 10, "it is a place"},
		{door(), "spare > 0", 1, `2 places have the label "spare"`},
		{door(), "G count(t) < 2", 9, "this input is a net"},
		{payment(), "F data(a > 1)", 8, "it needs --data track"},
		{door(), "F ended", 3, "this input is a net"},
		{door(), "p * q > 0", 1, "cannot be multiplied"},
		{door(), "p + oo > 0", 5, "oo can only stand alone"},
		{door(), "20000000 * p > 0", 1, "exceeds the limits"},
		{door(), "AG E G F p > 0", 1, "CTL*"},
		{payment(), "pay > 0", 1, "ask about started(pay)"},
		{payment(), "done(Pai)", 6, `did you mean "pay"?`},
		{payment(), "running(atomic)", 9, "starts and ends in one step"},
	} {
		f, err := ltl.Parse(c.text)
		if err == nil {
			_, err = bind.NewScope(c.model).NewBinder().Bind(f)
		}
		if e, ok := errors.AsType[*petri.Error](err); !ok || e.Position.Column != c.column || !strings.Contains(e.Message, c.want) {
			t.Errorf("%s: got %v, want %q in column %d", c.text, err, c.want, c.column)
		}
	}
}

func TestQuestionsAboutBoundsAreRecognised(t *testing.T) {
	for text, want := range map[string][2]bool{ // reachability, boundedness
		"AG p < oo": {true, true}, "G oo > p + q": {true, true}, "EF p = oo": {true, true}, "NOT EF NOT p < oo": {true, true},
		"EF p < oo": {true, false}, "AG p <= oo": {true, false}, "AG (p < oo AND q < oo)": {true, false},
		"AG EF p < oo": {}, "AF p < oo": {}, "AG p < 1": {},
	} {
		q := bound(t, bind.NewScope(door()).NewBinder(), text)
		if got := [2]bool{q.AsksReachability, q.AsksBoundedness}; got != want {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}

func TestFairnessAndDescriptionOfAProcess(t *testing.T) {
	binder := bind.NewScope(payment()).NewBinder()
	q := bound(t, binder, "G (started(pay) AND running(pay) -> F done(pay))")
	o := binder.Observed(true)
	for copied, original := range o.Original {
		if got, want := o.Net.Fairness(petri.Transition(copied)), []petri.Fairness{petri.WeakFair, petri.StrongFair}[original]; got != want {
			t.Errorf("a copy of transition %d has the fairness %d, want %d", original, got, want)
		}
	}
	for endless, want := range map[bool][]string{false: {"has started", "is not running", "has not completed"}, true: {"has started", "has not completed"}} {
		remarks := o.Describe(q, o.Net.Fire(o.Net.Initial(), 0), endless)
		if !slices.EqualFunc(remarks, want, func(r petri.Remark, end string) bool { return strings.HasSuffix(r.Text, `task "pay" `+end) }) {
			t.Errorf("got %v, want %q", remarks, want)
		}
	}
}

func TestWhatLoLAWouldMisreadIsNotExportedSilently(t *testing.T) {
	for text, want := range map[string]string{
		"MAX(2 * q + 1)": "MAX(1 + 2 * q)", "AG p < oo": "oo cannot be exported", "E G F p > 0": "cannot check E", "G X X p > 0": "past a dead marking",
	} {
		binder := bind.NewScope(door()).NewBinder()
		q := bound(t, binder, text)
		if got := fmt.Sprint(binder.Observed(false).LoLA(q)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
