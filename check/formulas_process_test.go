package check_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/internal/testenv"
	"github.com/petrel/petrel/ltl"
	"github.com/petrel/petrel/ltl/bind"
	"github.com/petrel/petrel/ltl/ltltest"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/lola"
	"github.com/petrel/petrel/petri/nettest"
	"github.com/petrel/petrel/translate"
	"github.com/petrel/petrel/translate/bpel/bpeltest"
	"github.com/petrel/petrel/translate/bpmn/bpmntest"
)

var formulaSeeds = flag.Uint64("formula-seeds", 60, "the number of random processes on which formulas are compared")

// A subject is a process, with some activities for formulas to speak of.
type subject struct {
	*petri.Model
	*rand.Rand
	file    string
	options translate.Options
	graph   *nettest.Graph
}

// eachSubject tests random BPEL and BPMN processes in turn.
func eachSubject(t *testing.T, count uint64, test func(*subject)) {
	file := filepath.Join(t.TempDir(), "process")
	for seed := range count {
		text := bpmntest.Random(seed)
		if seed%2 == 0 {
			text = bpeltest.Random(seed, 2+int(seed/2%5))
		}
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if testSubject(t, file, seed, test); t.Failed() {
			t.Fatalf("seed %d:\n%s", seed, text)
		}
	}
}

// testSubject picks activities of a process, and tests it if it is small.
func testSubject(t *testing.T, file string, seed uint64, test func(*subject)) {
	s := &subject{Rand: rand.New(rand.NewPCG(seed, 8)), file: file}
	s.options.Instances = 1 + s.IntN(2)
	all := s.translate(t, s.options).Process.Activities
	for i := 0; i < 2 && len(all) > 0; i++ {
		a := all[s.IntN(len(all))]
		namesake := func(b petri.Activity) bool { return b.Element != a.Element && activityName(b) == activityName(a) }
		if activityName(a) != "" && !slices.ContainsFunc(all, namesake) {
			s.options.Observe = append(s.options.Observe, activityName(a))
		}
	}
	s.Model = s.translate(t, s.options)
	if s.graph = nettest.Explore(s.Net, 120); s.graph != nil && s.options.Observe != nil {
		test(s)
	}
}

func (s *subject) translate(t *testing.T, options translate.Options) *petri.Model {
	m, err := translate.File(s.file, options)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func activityName(a petri.Activity) string {
	if a.Element.ID != "" {
		return a.Element.ID
	}
	return a.Element.Name
}

// formula returns a random formula, and the sets of transitions of which its
// atoms ask whether one has fired. Each set has an entry after the marking.
func (s *subject) formula(branching bool) (_ *ltltest.Expr, histories [][]petri.Transition) {
	var atoms []*ltltest.Expr
	for range 1 + s.IntN(3) {
		name := s.options.Observe[s.IntN(len(s.options.Observe))]
		a := s.Process.Activities[slices.IndexFunc(s.Process.Activities, func(a petri.Activity) bool { return activityName(a) == name })]
		fired := func(verb string, events []petri.Transition) *ltltest.Expr {
			histories = append(histories, events)
			return ltltest.NamedAtom(fmt.Sprintf("%s(%q)", verb, name), petri.Marked(petri.Place(s.Net.NumPlaces()+len(histories)-1)))
		}
		atom := ltltest.NamedAtom("ended", s.Process.Ended)
		switch kind := s.IntN(10); {
		case kind < 2:
			atom = fired("started", a.Starts)
		case kind < 4:
			atom = fired("done", a.Completions)
		case kind == 4:
			atom = fired("faulted", a.Faults)
		case kind < 7:
			atom = ltltest.NamedAtom(fmt.Sprintf("running(%q)", name), a.Running)
		case kind == 8:
			histories = append(histories, a.Starts)
			atom = ltltest.NamedAtom(fmt.Sprintf("(count(%q) > 0)", name), petri.Marked(petri.Place(s.Net.NumPlaces()+len(histories)-1)))
		case kind == 7:
			atom = ltltest.NamedAtom("DEADLOCK", petri.And{petri.Deadlock{}, petri.Not{Operand: bind.AtLimit(s.Model)}})
		}
		atoms = append(atoms, atom)
	}
	return ltltest.Random(s.Rand, atoms, branching), histories
}

// remembering unfolds the graph so that its states know their histories, without
// the observer places of the real checker.
func (s *subject) remembering(histories [][]petri.Transition, fair bool) *nettest.Graph {
	b := s.Net.Edit()
	for t := petri.Transition(0); fair && int(t) < s.Net.NumTransitions(); t++ {
		b.SetFairness(t, petri.WeakFair)
		if slices.ContainsFunc(s.Process.Loops, func(l petri.Loop) bool { return slices.Contains(l.Exits, t) }) {
			b.SetFairness(t, petri.StrongFair)
		}
	}
	type pair struct{ state, seen int }
	g, pairs := &nettest.Graph{Net: b.Build()}, []pair{{}}
	for i := 0; i < len(pairs); i++ {
		m := slices.Clone(s.graph.Markings[pairs[i].state])
		for k := range histories {
			m = append(m, pairs[i].seen>>k&1)
		}
		var edges []nettest.Edge
		for _, e := range s.graph.Edges[pairs[i].state] {
			next := pair{e.To, pairs[i].seen}
			for k, events := range histories {
				if slices.Contains(events, e.Transition) {
					next.seen |= 1 << k
				}
			}
			if e.To = slices.Index(pairs, next); e.To < 0 {
				e.To, pairs = len(pairs), append(pairs, next)
			}
			edges = append(edges, e)
		}
		g.Markings, g.Edges = append(g.Markings, m), append(g.Edges, edges)
	}
	return g
}

// traps reports whether a run can get into the loop and never out.
func traps(g *nettest.Graph, l petri.Loop) bool {
	return slices.ContainsFunc(terminalComponents(g), func(members []int) bool {
		var fired []petri.Transition
		for _, s := range members {
			for _, e := range g.Edges[s] {
				fired = append(fired, e.Transition)
			}
		}
		return staysIn(l, fired)
	})
}

func (s *subject) meetsBound() bool {
	return slices.ContainsFunc(s.Process.Limits, func(l petri.Limit) bool { return s.graph.Where(l.Reached) != nil })
}

// compareWithNaive counts the verdicts on random formulas.
func (s *subject) compareWithNaive(t *testing.T, verdicts map[check.Verdict]int) {
	for i := range 8 {
		e, histories := s.formula(i%2 == 0)
		fair := i%4 < 2
		naive := ltltest.NewNaive(s.remembering(histories, fair))
		for _, l := range s.Process.Loops {
			if l.Proved || fair && !traps(s.graph, l) {
				naive.Demand(l.Repeats, slices.Concat(l.Exits, l.Entries))
			}
		}
		want := naive.Holds(e)
		for _, reduce := range []check.Reductions{check.Auto, check.NoReduction, check.Stubborn} {
			got, err := tryFormula(t.Context(), s.Model, e.String(), check.Options{Reduce: reduce, Fair: fair})
			verdicts[got.Verdict]++
			if err != nil || got.Verdict == check.Unknown && !s.meetsBound() || got.Verdict != check.Unknown && (got.Verdict == check.Holds) != want {
				t.Errorf("%s, %v, fair %v, reductions %v: got %+v, %v, want %v", s.file, e, fair, reduce, got, err, want)
			}
		}
	}
}

// expectLaws checks that the atoms fit together, for which the naive checker
// takes the translation's word.
func (s *subject) expectLaws(t *testing.T) {
	for _, law := range []string{
		"AG (done(A) || running(A) || faulted(A) -> started(A))",
		"AG (ended -> DEADLOCK && !running(A))",
		"G (!started(A) && X started(A) -> X running(A))",
		"G (!done(A) && X done(A) -> running(A))",
	} {
		text := strings.ReplaceAll(law, "(A)", fmt.Sprintf("(%q)", s.options.Observe[0]))
		if got, err := tryFormula(t.Context(), s.Model, text, check.Options{}); err != nil || got.Verdict == check.Violated {
			t.Errorf("%s, %s: got %+v, %v", s.file, text, got, err)
		}
	}
}

func expectBothVerdicts(t *testing.T, verdicts map[check.Verdict]int) {
	if verdicts[check.Holds] < 100 || verdicts[check.Violated] < 100 {
		t.Errorf("too few verdicts: %v", verdicts)
	}
}

func TestFormulasOnRandomProcesses(t *testing.T) {
	verdicts := map[check.Verdict]int{}
	eachSubject(t, *formulaSeeds, func(s *subject) {
		s.compareWithNaive(t, verdicts)
		s.expectLaws(t)
	})
	expectBothVerdicts(t, verdicts)
}

// These have constructs that the random processes lack.
func TestFormulasOnConformanceProcesses(t *testing.T) {
	files, err := filepath.Glob(testenv.Corpus(t, "betsy/bp*/*/*.bp[em][ln]"))
	if err != nil || len(files) == 0 {
		t.Fatal(files, err)
	}
	verdicts := map[check.Verdict]int{}
	for seed := range *formulaSeeds {
		const stride = 37
		file := files[seed*stride%uint64(len(files))]
		if _, err := translate.File(file, translate.Options{}); err == nil {
			testSubject(t, file, seed, func(s *subject) {
				s.compareWithNaive(t, verdicts)
				s.expectLaws(t)
			})
		}
	}
	expectBothVerdicts(t, verdicts)
}

func TestVerdictsThatAssumeNoBoundSurviveMoreInstances(t *testing.T) {
	compared := 0
	eachSubject(t, *formulaSeeds*4, func(s *subject) {
		if !s.meetsBound() {
			return
		}
		options := s.options
		options.Instances++
		larger := s.translate(t, options)
		for i := range 8 {
			e, _ := s.formula(i%2 == 0)
			got, _ := tryFormula(t.Context(), s.Model, e.String(), check.Options{})
			if got.Verdict == check.Unknown || got.Assumptions != nil || strings.Contains(e.String(), "(X ") {
				continue
			}
			compared++
			if again, err := tryFormula(t.Context(), larger, e.String(), check.Options{MaxStates: 1e5}); err != nil || again.Verdict != got.Verdict && again.Verdict != check.Unknown {
				t.Errorf("%v: %+v, but with one more instance %+v, %v", e, got, again, err)
			}
		}
	})
	if compared == 0 {
		t.Error("no process met a bound")
	}
}

func TestLoLAAgreesOnExportedFormulas(t *testing.T) {
	program, compared := testenv.Program(t, "lola"), 0
	eachSubject(t, *formulaSeeds/3, func(s *subject) {
		for i := range 4 {
			e, _ := s.formula(i%2 == 0)
			fair := i == 3
			got, err := tryFormula(t.Context(), s.Model, e.String(), check.Options{Fair: fair})
			if err != nil {
				t.Fatal(err)
			}
			if holds, comparable := askLoLA(t, program, s.Model, e.String(), fair); comparable && got.Verdict != check.Unknown {
				if compared++; holds != (got.Verdict == check.Holds) {
					t.Errorf("%v, fair %v: LoLA says %v, and we %+v", e, fair, holds, got)
				}
			}
		}
	})
	if compared < 20 {
		t.Errorf("only %d formulas were compared", compared)
	}
}

// askLoLA returns LoLA's answer, unless the export refuses the formula or warns of it.
func askLoLA(t *testing.T, program string, m *petri.Model, text string, fair bool) (holds, comparable bool) {
	must := func(err error) {
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
	}
	formulas, err := ltl.ParseList(text)
	must(err)
	binder := bind.NewScope(m).NewBinder()
	q, err := binder.Bind(formulas[0])
	must(err)
	observed := binder.Observed(fair)
	task, caveat, err := observed.LoLA(q)
	if err != nil || caveat != "" {
		return false, false
	}
	var net strings.Builder
	must(lola.Write(&net, observed.Net))
	dir := t.TempDir()
	must(os.WriteFile(filepath.Join(dir, "task"), []byte(task), 0o600))
	// Without --nolog, LoLA sends a usage record to its authors.
	run := exec.CommandContext(t.Context(), program, "--nolog", "--stubborn=off", "--formula=task", "--json=result")
	run.Dir, run.Stdin = dir, strings.NewReader(net.String())
	if out, err := run.CombinedOutput(); err != nil {
		t.Fatalf("%s as %s: %v\n%s", text, task, err, out)
	}
	data, err := os.ReadFile(filepath.Join(dir, "result"))
	must(err)
	var report struct{ Analysis struct{ Result *bool } }
	must(json.Unmarshal(data, &report))
	if report.Analysis.Result == nil {
		t.Fatalf("%s as %s: LoLA gives no answer", text, task)
	}
	return *report.Analysis.Result, true
}
