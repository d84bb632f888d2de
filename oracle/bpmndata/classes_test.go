package bpmndata_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/petrel/petrel/oracle/bpmndata"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
	"github.com/petrel/petrel/translate/bpmn"
	bt "github.com/petrel/petrel/translate/bpmn/bpmntest"
	"github.com/petrel/petrel/translate/bpmn/values"
)

var dataSeeds = flag.Uint64("data-seeds", 30, "number of random models whose runs on every input are mapped onto the net with classes")

// A sketcher writes a random process over n in 0..3, b, and s in a..c, with what its tasks do in the oracle.
type sketcher struct {
	*rand.Rand
	// opaque admits conditions that the classes do not understand, and undeclared tasks that write unannounced.
	opaque, undeclared bool
	// zeebe gives it the mappings of Camunda 8.
	zeebe           bool
	scripts, called []string
	nodes           int
}

type sketch struct{ paths, elements []string }

func (k *sketcher) among(options ...string) string { return options[k.IntN(len(options))] }

func (k *sketcher) id(prefix string) string {
	k.nodes++
	return fmt.Sprint(prefix, k.nodes)
}

func (k *sketcher) condition() string {
	if k.opaque && k.IntN(4) == 0 {
		return k.among("${n * n > 2}", "${n * n <= 2}", "${s.startsWith('a')}")
	}
	return k.among("${n < 2}", "${n >= 2}", "${n == 1}", "=n in (1, 3)", "${b}", "${!b}", "=not(b) and n > 0", "${s == 'a'}", `=s != "b"`, "$n > 2 or $s = 'c'", "${n > m}", "${m == 2}")
}

func (k *sketcher) mapping(direction string) string {
	target, source, _ := strings.Cut(k.among("n=0", "n=n + 1", "b=not(b)", "b=n > 1", "s=&quot;b&quot;", "m=n", "n=m", "n=n"), "=")
	return fmt.Sprintf(`<z:ioMapping><z:%s source="=%s" target="%s"/></z:ioMapping>`, direction, source, target)
}

func (k *sketcher) task(s *sketch) string {
	var extra []string
	id := k.id("task")
	variable, source, _ := strings.Cut(k.among("n=0", "n=n + 1", "n=n - 1", "b=!b", "b=n > 1", "s='b'", "m=n", "n=m"), "=")
	effect := fmt.Sprintf(`set: {%s: %q}`, variable, source)
	switch kind := k.IntN(4); {
	case kind < 2 && k.zeebe:
		extra, effect = append(extra, "<extensionElements>"+k.mapping("output")+"</extensionElements>"), ""
	case kind == 0:
		extra = append(extra, bt.Text("script", variable+" = "+source))
	case kind == 1:
		extra = append(extra, "<dataOutputAssociation>"+bt.Text("targetRef", variable)+"</dataOutputAssociation>")
	default:
		if !k.undeclared {
			effect = "duration: " + k.among("1s", "3s", "5s")
		}
	}
	k.scripts, s.elements = append(k.scripts, id+": {"+effect+"}"), append(s.elements, bt.Element("scriptTask", id, "", extra...))
	return id
}

func (k *sketcher) body(depth int) (string, []string) {
	var s sketch
	first, last := k.block(&s, depth)
	return strings.Join(append(s.paths, k.id("start")+">"+first, last+">"+k.id("end")), ";"), s.elements
}

func (k *sketcher) block(s *sketch, depth int) (first, last string) {
	path := func(format string, args ...any) { s.paths = append(s.paths, fmt.Sprintf(format, args...)) }
	kind := k.IntN(10)
	if depth == 0 {
		kind = 9
	}
	switch kind {
	case 0, 1:
		a, b := k.block(s, depth-1)
		c, d := k.block(s, depth-1)
		path("%s>%s", b, c)
		return a, d
	case 2, 3, 4:
		gateway := []string{"xor", "or", "and"}[kind-2]
		first, last = k.id(gateway), k.id(gateway)
		for range 2 {
			a, b := k.block(s, depth-1)
			if gateway != "and" {
				a = "[" + k.condition() + "]" + a
			}
			path("%s>%s; %s>%s", first, a, b, last)
		}
		if gateway == "xor" && k.IntN(2) == 0 {
			path("%s>%s", first, last)
		}
	case 5:
		a, b := k.block(s, depth-1)
		first, last = k.id("xor"), k.id("xor")
		test := k.id("xor")
		path("%s>%s; %s>%s>[%s]%[1]s; %[4]s>%[6]s", first, a, b, test, k.condition(), last)
	case 6, 8:
		marker := k.among("", bt.Element("standardLoopCharacteristics", k.id("loop"), k.among("", `testBefore="true"`, `loopMaximum="2"`), bt.Text("loopCondition", k.among(k.condition(), "${loopCounter < 2}"))),
			bt.Element("multiInstanceLoopCharacteristics", k.id("loop"), k.among("", `isSequential="true"`), bt.Text("loopCardinality", "2"), k.among("", bt.Text("completionCondition", k.condition()))))
		paths, elements := k.body(depth - 1)
		first = k.id("sub")
		embedded := k.IntN(2) == 0
		if k.zeebe {
			extensions := k.among("", k.mapping("input")) + k.among("", k.mapping("output"))
			if !embedded {
				extensions += fmt.Sprintf(`<z:calledElement processId="%sp" propagateAllChildVariables="%t"/>`, first, k.IntN(2) == 0)
			}
			marker = "<extensionElements>" + extensions + "</extensionElements>" + marker
		}
		if embedded {
			s.elements = append(s.elements, bt.Element("subProcess", first, "", marker, bt.Graph(paths, elements...)))
		} else {
			k.called = append(k.called, bt.Process(first+"p", paths, elements...))
			s.elements = append(s.elements, bt.Element("callActivity", first, `calledElement="`+first+`p"`, marker))
		}
		return first, first
	case 7:
		first, last = k.task(s), k.id("xor")
		path("%s>%s", first, last)
		for range 2 {
			timer, interrupting := k.id("timer"), k.IntN(2) == 0
			s.elements = append(s.elements, bt.Boundary(timer, first, interrupting, bt.Timer(k.among("PT1S", "PT2S", "PT4S"))))
			path("%s>%s>%s", timer, k.task(s), map[bool]string{true: last, false: k.id("end")}[interrupting])
		}
	default:
		first = k.task(s)
		return first, first
	}
	return first, last
}

// decision spells the ends of tasks and the steps that data or time decide, and gives "" for the others.
func decision(net *petri.Net, t petri.Transition) string {
	o := net.TransitionOrigin(t)
	switch {
	case o.Element == nil:
		return ""
	case strings.HasPrefix(o.Element.ID, "task") && (o.Step == "runs" || o.Step == "completes"):
		return o.Element.ID + " completes"
	case strings.HasPrefix(o.Element.ID, "or"): // the nets differ in what may come between the tests of one split
		return ""
	}
	for _, prefix := range []string{"takes ", "finds no flow", "times out", "starts an iteration", "ends its loop", "meets its"} {
		if strings.HasPrefix(o.Step, prefix) {
			return o.Element.ID + " " + o.Step
		}
	}
	return ""
}

// A follower runs the oracle's semantics, and the state graph of the net with classes beside it.
type follower struct {
	explore.Process
	graph     *nettest.Graph
	decisions []string
	known     map[string][]int
	missing   string
	steps     int
}

func (f *follower) after(states []int, step string) []int {
	key := fmt.Sprint(states, step)
	if known, ok := f.known[key]; ok {
		return known
	}
	seen := map[int]bool{}
	var visit func(s int, step string)
	visit = func(s int, step string) {
		if step == "" {
			seen[s] = true
		}
		for _, e := range f.graph.Edges[s] {
			if !seen[e.To] && f.decisions[e.Transition] == step {
				visit(e.To, "")
			}
		}
	}
	for _, s := range states {
		visit(s, step)
	}
	f.known[key] = slices.Sorted(maps.Keys(seen))
	return f.known[key]
}

func (f *follower) Semantics(s *suite.Suite, t *suite.Test, bounds explore.Bounds) (explore.Semantics, error) {
	if bounds.Max > 0 {
		return nil, errors.New("the checked net has only the default bounds")
	}
	sem, err := f.Process.Semantics(s, t, bounds)
	return followedSemantics{sem, f}, err
}

type followedSemantics struct {
	explore.Semantics
	follower *follower
}

func (s followedSemantics) Start(c *suite.Case) (explore.Data, error) {
	d, err := s.Semantics.Start(c)
	return &followedData{d, s.follower, s.Model().Net, s.follower.after([]int{0}, ""), ""}, err
}

type followedData struct {
	explore.Data
	follower *follower
	net      *petri.Net
	states   []int
	trace    string
}

func (d *followedData) Clone() explore.Data {
	clone := *d
	clone.Data = d.Data.Clone()
	return &clone
}

func (d *followedData) AppendKey(key []byte, now time.Duration) []byte {
	return fmt.Append(d.Data.AppendKey(key, now), d.states)
}

func (d *followedData) Fire(w *explore.World, i *explore.Instance, t petri.Transition) error {
	if step := decision(d.net, t); step != "" && len(d.states) > 0 {
		d.states, d.trace = d.follower.after(d.states, step), d.trace+"\n"+step
		if d.follower.steps++; len(d.states) == 0 {
			d.follower.missing = d.trace
		}
	}
	return d.Data.Fire(w, i, t)
}

// TestNoRunIsMissingFromTheClasses follows every interleaving of the oracle, on every input, decision by decision.
func TestNoRunIsMissingFromTheClasses(t *testing.T) {
	var cases []string
	for i := range 4 * 2 * 3 {
		cases = append(cases, fmt.Sprintf("{name: c%d, steps: [{start: {process: p, variables: {n: %d, m: 2, b: %t, s: %c}}}, {wait: 20s}]}", i, i%4, i/4%2 == 0, "abc"[i/8]))
	}
	models, steps := 0, 0
	for seed := range *dataSeeds {
		k := &sketcher{Rand: rand.New(rand.NewPCG(seed, 15)), opaque: seed%2 == 0, undeclared: seed%3 == 0, zeebe: seed%5 < 2}
		paths, elements := k.body(3)
		text := bt.File(append(k.called, bt.Process("p", paths, elements...))...)
		if k.zeebe {
			text = strings.Replace(text, "<definitions", `<definitions xmlns:z="http://camunda.org/schema/zeebe/1.0"`, 1)
		}
		d, err := bt.Read(text)
		if err != nil {
			t.Fatal(err)
		}
		options := patterns.Options{Without: []string{values.KnownValues}}
		// Where it cannot compute a value or a condition, a check assumes that there is no gap.
		if k.opaque || slices.ContainsFunc(slices.Collect(d.Nodes()), func(n *bpmn.Node) bool { return n.Loop != nil || n.Host != nil }) {
			options.Faults = patterns.AllFaults
		}
		// Unless something is observed, a check merges instances that no property can tell apart.
		if strings.Count(text, "<multiInstance")+strings.Count(text, "<boundaryEvent")/2 > 1 {
			options.Observe = []string{"p"}
		}
		if k.undeclared {
			options.Without = append(options.Without, values.DeclaredWrites)
		}
		checked, err := values.Compile(d, options, nil)
		if err != nil {
			t.Fatal(err)
		}
		net := checked.Classes.Model.Net
		f := &follower{Process: bpmndata.New(d), graph: nettest.Explore(net, 3000), known: map[string][]int{}}
		if f.graph == nil {
			continue
		}
		for t := range petri.Transition(net.NumTransitions()) {
			f.decisions = append(f.decisions, decision(net, t))
		}
		s, err := suite.Parse("suite.yaml", fmt.Appendf(nil, "scripts: {%s}\ntests: [{name: t, process: p.bpmn, cases: [%s]}]", strings.Join(k.scripts, ", "), strings.Join(cases, ", ")))
		if err != nil || s.Tests[0].Err != nil {
			t.Fatal(err, s)
		}
		for _, c := range s.Tests[0].Cases {
			if _, err := explore.Case(t.Context(), f, s, s.Tests[0], c, explore.Options{NoReduction: true, MaxStates: 300}); err != nil {
				t.Fatal(err)
			}
			if f.missing != "" {
				t.Fatalf("seed %d, case %s, tasks %v: the net with classes cannot follow%s\n%s", seed, c.Name, k.scripts, f.missing, text)
			}
		}
		models, steps = models+1, steps+f.steps
	}
	if t.Log(models, "models,", steps, "decisions"); models < int(*dataSeeds)/2 || steps < 50*models {
		t.Error("too little was compared")
	}
}
