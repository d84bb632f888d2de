package bpmndata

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

	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/bpmntest"
	"github.com/petrel/petrel/translate/bpmn/compile"
	"github.com/petrel/petrel/translate/bpmn/rules"
)

var seeds = flag.Uint64("seeds", 120, "number of random models whose runs are mapped onto the checked net")

// letterOf spells an inscription so that it can be compared between nets. It
// returns "" for the steps that only one environment needs.
func letterOf(i *compile.Inscription) string {
	if i.Op == compile.Pass && i.Fails == compile.NoFailure || i.Op == compile.Broadcast || i.Op == compile.Finish && i.Condition == nil {
		return ""
	}
	text := fmt.Sprint(i.Node.ID, " op ", i.Op, i.Value, i.Count, i.Fails, i.Unless)
	if i.Flow != nil {
		text += " " + i.Flow.ID
	}
	if i.Event != nil {
		text += " " + string(i.Event.Trigger)
	}
	return text
}

// checked is the state graph of the net that a check sees.
type checked struct {
	*compile.Program
	*nettest.Graph
	// plain is set for the default net, in which tasks raise only what is caught,
	// conditions leave no gap, and a reminder runs once.
	plain bool
}

func (c *checked) excludes(i *compile.Inscription) bool {
	unconditional := func(f *bpmn.Flow) bool { return f.Condition == nil }
	return c.plain && (i.Fails != compile.NoFailure && i.Op != compile.Throw || i.Op == compile.Test && !i.Value && !slices.ContainsFunc(i.Node.Out, unconditional))
}

func (c *checked) letter(i *compile.Inscription) string {
	if c.plain && i.Node != nil && i.Node.Scope.Owner != nil && i.Node.Scope.Owner.Type == bpmn.EventSubProcess {
		return ""
	}
	return letterOf(i)
}

// after returns the states that the letter leads to, and from there silent steps.
func (c *checked) after(states []int, letter string) []int {
	seen := map[int]bool{}
	var visit func(s int, letter string)
	visit = func(s int, letter string) {
		if letter == "" {
			seen[s] = true
		}
		for _, e := range c.Edges[s] {
			if !seen[e.To] && c.letter(&c.Inscriptions[c.Model.Net.Inscription(e.Transition)]) == letter {
				visit(e.To, "")
			}
		}
	}
	for _, s := range states {
		visit(s, letter)
	}
	return slices.Sorted(maps.Keys(seen))
}

// A shadow is the oracle's data together with the states in which the checked
// net can be after the same inscriptions.
type shadow struct {
	explore.Data
	*shadowing
	states []int
	trace  string
}

type shadowing struct {
	process process
	*semantics
	net     *checked
	problem string
	steps   int
}

func (s *shadowing) Semantics(in *suite.Suite, t *suite.Test, bounds explore.Bounds) (explore.Semantics, error) {
	if bounds.Max > 0 {
		return nil, errors.New("the checked net has only the default bounds")
	}
	sem, err := s.process.Semantics(in, t, bounds)
	s.semantics, _ = sem.(*semantics)
	return s, err
}

func (s *shadowing) Start(c *suite.Case) (explore.Data, error) {
	d, err := s.semantics.Start(c)
	return &shadow{Data: d, shadowing: s, states: s.net.after([]int{0}, "")}, err
}

func (s *shadow) Clone() explore.Data {
	clone := *s
	clone.Data = s.Data.Clone()
	return &clone
}

func (s *shadow) AppendKey(key []byte, now time.Duration) []byte {
	return fmt.Append(s.Data.AppendKey(key, now), s.states)
}

func (s *shadow) Fire(w *explore.World, i *explore.Instance, t petri.Transition) error {
	if letter := s.net.letter(s.InscriptionOf(t)); letter != "" {
		// From a bound on, a check claims nothing.
		bounded := slices.ContainsFunc(s.net.Model.Process.Limits, func(l petri.Limit) bool {
			return slices.ContainsFunc(s.states, func(state int) bool { return l.Reached.Holds(s.net.Model.Net, s.net.Markings[state]) })
		})
		if ins := s.InscriptionOf(t); ins.Op == compile.Occur && ins.Instance == nil {
			s.states = nil // a timer may start a process again, which a check does not
		}
		possible := len(s.states) > 0
		s.states, s.trace = s.net.after(s.states, letter), s.trace+"\n"+letter
		if len(s.states) > 0 {
			s.steps++
		} else if possible && !bounded && !s.net.excludes(s.InscriptionOf(t)) {
			s.problem = s.trace
		}
	}
	return s.Data.Fire(w, i, t)
}

// randomCase starts each process that needs no trigger, with random data and
// with tasks that take time, change the data or fail.
func randomCase(t *testing.T, d *bpmn.Definitions, checked *compile.Program, random *rand.Rand) *suite.Suite {
	scripts, steps := []string{"none: {}"}, []string{"{wait: 0s}"}
	for n := range d.Nodes() {
		if n.Type == bpmn.Task {
			script := []string{"", "", "duration: 1s", "duration: 2s", "set: {x: '!x'}", "set: {x: '!x'}", "throw: E"}[random.IntN(7)]
			scripts = append(scripts, fmt.Sprintf("%s: {%s}", n.ID, script))
		}
	}
	for _, p := range d.Processes {
		if slices.ContainsFunc(checked.Inscriptions, func(i compile.Inscription) bool { return i.Op == compile.Start && i.Node.Scope.Process == p }) {
			steps = append(steps, fmt.Sprintf("{start: {process: %s, variables: {x: %t, k: %d, name: %c}}}", p.ID, random.IntN(2) == 0, random.IntN(3), "sEz"[random.IntN(3)]))
		}
	}
	s, err := suite.Parse("suite.yaml", fmt.Appendf(nil, "scripts: {%s}\ntests: [{name: t, process: p.bpmn, cases: [{name: c, steps: [%s, {wait: 9s}]}]}]",
		strings.Join(scripts, ", "), strings.Join(steps, ", ")))
	if err != nil || s.Tests[0].Err != nil {
		t.Fatal(err, s)
	}
	return s
}

// TestEveryRunIsOneOfTheCheckedNet follows every interleaving of the oracle in
// the checked net, inscription by inscription.
func TestEveryRunIsOneOfTheCheckedNet(t *testing.T) {
	models, steps := 0, 0
	for seed := range *seeds {
		text, random := bpmntest.Random(seed), rand.New(rand.NewPCG(seed, 3))
		plain := seed%3 == 0 // the default net, with its shortcuts
		if seed%3 == 1 {
			text = bpmntest.Arbitrary(seed)
		}
		d, err := bpmntest.Read(text)
		if err != nil {
			t.Fatal(err)
		}
		if rules.Fatal(d) != nil {
			continue
		}
		options := patterns.Options{Faults: patterns.AllFaults}
		if seed%2 == 0 {
			options.Without = slices.DeleteFunc(compile.Assumptions(), func(string) bool { return random.IntN(2) == 0 })
		}
		for n := range d.Nodes() {
			if !plain {
				options.Observe = append(options.Observe, n.ID)
			}
		}
		if plain {
			options.Faults = patterns.DeclaredFaults
		}
		program, err := compile.Compose(d, compile.Free{}, options)
		if err != nil {
			t.Fatal(err)
		}
		net := &checked{program, nettest.Explore(program.Model.Net, 3000), plain}
		if net.Graph == nil {
			continue
		}
		s := randomCase(t, d, program, random)
		shadowed := &shadowing{process: New(d).(process), net: net}
		if _, err := explore.Case(t.Context(), shadowed, s, s.Tests[0], s.Tests[0].Cases[0], explore.Options{NoReduction: true, MaxStates: 2000, Without: options.Without}); err != nil {
			t.Fatal(err)
		}
		if shadowed.problem != "" {
			t.Errorf("seed %d, without %v: the checked net cannot follow%s", seed, options.Without, shadowed.problem)
		}
		models, steps = models+1, steps+shadowed.steps
	}
	if t.Log(models, "models,", steps, "steps"); models < int(*seeds)/2 || steps < 20*models {
		t.Error("too little was compared")
	}
}
