package compile_test

import (
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpel/bpeltest"
	"github.com/petrel/petrel/translate/bpel/compile"
)

var seeds = flag.Uint64("seeds", 150, "number of random processes for each property")

// A system is a labelled transition system that starts in state 0.
type system interface {
	successors(state int) []edge
	// atLimit reports whether a bound may hide successors of the state.
	atLimit(state int) bool
}

// An edge with an empty label is invisible.
type edge struct {
	label string
	to    int
}

// ended is the state behind the edge that tells how the process has ended.
const ended = -1

// A netSystem is the reachability graph of a net, explored on demand.
type netSystem struct {
	program  *compile.Program
	markings []petri.Marking
	ids      map[string]int
}

func newNetSystem(p *compile.Program) *netSystem {
	s := &netSystem{program: p, ids: map[string]int{}}
	s.id(p.Model.Net.Initial())
	return s
}

func (s *netSystem) id(m petri.Marking) int {
	key := make([]byte, len(m))
	for p, tokens := range m {
		key[p] = byte(tokens)
	}
	if _, known := s.ids[string(key)]; !known {
		s.ids[string(key)] = len(s.markings)
		s.markings = append(s.markings, m)
	}
	return s.ids[string(key)]
}

func (s *netSystem) successors(state int) []edge {
	model, m := s.program.Model, s.markings[state]
	var edges []edge
	if slices.Max(m) > 1 {
		return []edge{{"unsafe", ended}}
	}
	for t := range petri.Transition(model.Net.NumTransitions()) {
		if model.Net.Enabled(m, t) {
			edges = append(edges, edge{s.label(t), s.id(model.Net.Fire(m, t))})
		}
	}
	if model.Process.Ended.Holds(model.Net, m) {
		edges = append(edges, edge{"ends: " + s.outcome(m), ended})
	} else if len(edges) == 0 && !s.atLimit(state) {
		edges = append(edges, edge{"deadlock", ended})
	}
	return edges
}

func (s *netSystem) label(t petri.Transition) string {
	net := s.program.Model.Net
	origin, ins := net.TransitionOrigin(t), s.program.Inscriptions[net.Inscription(t)]
	switch {
	case origin.Role == "empty", ins.Op == compile.Throw, ins.Op == compile.Exit, ins.Op == compile.Rethrow && ins.Activity != nil:
		return origin.Element.Name
	case ins.Op == compile.Choose, ins.Op == compile.Test:
		return fmt.Sprint(origin.Element.Name, "=", ins.Choice)
	case ins.Op == compile.Signal:
		return fmt.Sprint(ins.Link.Link.Name, "=", ins.Choice)
	case origin.Role == "report":
		return "a request is unanswered"
	case ins.Op == compile.Receive, ins.Op == compile.Reply, ins.Op == compile.Expire:
		return origin.Element.String()
	case ins.Raise != nil && ins.Raise.Forced:
		return ins.Raise.Faults[0].Name.Local
	}
	return ""
}

var ofControlFlow = regexp.MustCompile(`^(f\d?$|join|missing|conflicting)`)

// outcome tells how the process has ended, and of any token that is out of place.
func (s *netSystem) outcome(m petri.Marking) string {
	model := s.program.Model
	var texts []string
	for _, outcome := range model.Process.Outcomes {
		if !outcome.When.Holds(model.Net, m) {
			continue
		}
		if fault, _, handled := strings.Cut(strings.TrimPrefix(outcome.Text, "faulted with "), ", handled by"); handled {
			// Faults on data share an outcome, whose text lists fewer of them in a pruned net.
			if !ofControlFlow.MatchString(fault) {
				fault = "a fault on data"
			}
			texts = append(texts, "handled "+fault)
		} else {
			texts = append(texts, outcome.Text)
		}
	}
	slices.Sort(texts)
	for p, tokens := range model.Net.Initial() {
		if m[p] != tokens && model.Net.PlaceOrigin(petri.Place(p)).Element.Parent != nil {
			texts = append(texts, model.Net.PlaceName(petri.Place(p))+" is not clean")
		}
	}
	return strings.Join(texts, ", ")
}

func (s *netSystem) atLimit(state int) bool {
	model := s.program.Model
	return slices.ContainsFunc(model.Process.Limits, func(l petri.Limit) bool { return l.Reached.Holds(model.Net, s.markings[state]) })
}

// An observer knows the set of states that a system may be in after a trace.
type observer struct {
	system
	edges map[int][]edge
}

// options returns the visible steps that can follow the states, and whether a bound may hide others.
func (o *observer) options(states []int) (steps map[string][]int, limited bool) {
	steps, seen := map[string][]int{}, map[int]bool{ended: true}
	for pending := slices.Clone(states); len(pending) > 0 && len(o.edges) < maxCompared; {
		state := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; seen[state] {
			continue
		}
		if _, known := o.edges[state]; !known {
			o.edges[state] = o.successors(state)
		}
		seen[state], limited = true, limited || o.atLimit(state)
		for _, e := range o.edges[state] {
			if e.label == "" {
				pending = append(pending, e.to)
			} else {
				steps[e.label] = append(steps[e.label], e.to)
			}
		}
	}
	for label, to := range steps {
		slices.Sort(to)
		steps[label] = slices.Compact(to)
	}
	return steps, limited
}

// maxCompared is the number of states of either system after which a comparison gives up.
const maxCompared = 1000

// compare looks, shortest first, for a trace that only one of two systems has.
// Once the first has been at a bound, it may lack traces.
func compare(bounded, reference system) (complete bool, err error) {
	type pair struct {
		left, right []int
		limited     bool
		trace       string
	}
	left, right := &observer{bounded, map[int][]edge{}}, &observer{reference, map[int][]edge{}}
	seen := map[string]bool{}
	for queue := []pair{{left: []int{0}, right: []int{0}}}; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		lefts, limited := left.options(p.left)
		rights, _ := right.options(p.right)
		if max(len(left.edges), len(right.edges), len(seen)) >= maxCompared {
			return false, nil
		}
		limited = limited || p.limited
		for _, label := range slices.Sorted(maps.Keys(rights)) {
			if lefts[label] == nil && !limited {
				return false, fmt.Errorf("only the reference has the trace%s → %s", p.trace, label)
			}
		}
		for _, label := range slices.Sorted(maps.Keys(lefts)) {
			if label == "deadlock" || label == "unsafe" || strings.HasSuffix(label, "is not clean") {
				return false, fmt.Errorf("the net has the trace%s → %s", p.trace, label)
			}
			if rights[label] == nil {
				return false, fmt.Errorf("the reference lacks the trace%s → %s", p.trace, label)
			}
			if key := fmt.Sprint(lefts[label], rights[label], limited); !seen[key] {
				seen[key] = true
				queue = append(queue, pair{lefts[label], rights[label], limited, p.trace + " → " + label})
			}
		}
	}
	return true, nil
}

// forRandomProcesses fails unless most comparisons cover all traces.
func forRandomProcesses(t *testing.T, first uint64, random func(seed uint64, size int) string, systems func(text string) (bounded, reference system)) {
	var completed uint64
	for seed := first; seed < first+*seeds; seed++ {
		text := random(seed, 3+int(seed%6))
		complete, err := compare(systems(text))
		if err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, text)
		}
		if complete {
			completed++
		}
	}
	if t.Logf("compared all traces of %d of %d processes", completed, *seeds); completed < *seeds/2 {
		t.Error("too few")
	}
}

func TestNetHasTheTracesOfTheInterpreter(t *testing.T) {
	forRandomProcesses(t, 0, bpeltest.Random, func(text string) (system, system) {
		program := translate(t, text, patterns.Options{Faults: patterns.NoFaults})
		return newNetSystem(program), newInterpreter(program.Source)
	})
}

// These cases are too rare among random processes.
func TestNetAndInterpreterAgreeOnSubtleCases(t *testing.T) {
	source := func(name, link string) string {
		return `<empty name="` + name + `"><sources><source linkName="` + link + `"/></sources></empty>`
	}
	target := func(name, link string) string {
		return `<empty name="` + name + `"><targets><target linkName="` + link + `"/></targets></empty>`
	}
	undoable := func(name, body string) string {
		return `<scope><compensationHandler>[` + name + `]</compensationHandler>` + body + `</scope>`
	}
	const flow = `<flow suppressJoinFailure="yes"><links><link name="l"/><link name="m"/></links>`
	for name, content := range map[string]string{
		"a dead path keeps its order": flow + source("a", "l") +
			`<sequence><if name="i">` + maybe + `<sequence>` + target("b", "l") + source("c", "m") + `</sequence></if>[d]</sequence>` +
			`<sequence>` + target("e", "m") + `[f]</sequence></flow>`,
		"links order compensation": `<sequence>` + flow + undoable("ub", target("b", "m")) + undoable("ua", source("a", "l")) + undoable("uc", "[c]") +
			`<empty name="x"><targets><target linkName="l"/></targets><sources><source linkName="m"/></sources></empty></flow><throw name="t" faultName="t:f"/></sequence>`,
		"rounds are compensated in reverse": `<sequence><while name="w">` + maybe + `<if name="i">` + maybe + undoable("ua", "[a]") +
			`<else>` + undoable("ub", "[b]") + `</else></if></while><throw name="t" faultName="t:f"/></sequence>`,
		"a running handler finishes": `<flow><throw name="t" faultName="t:f"/><scope><faultHandlers><catchAll>
			<sequence>[a][b]<throw name="v" faultName="t:h"/></sequence></catchAll></faultHandlers>
			<terminationHandler>[c]</terminationHandler><throw name="u" faultName="t:g"/></scope></flow>`,
		"exit in a termination handler": `<faultHandlers><catchAll>[h]</catchAll></faultHandlers>
			<flow><throw name="t" faultName="t:f"/><scope><terminationHandler><exit name="x"/></terminationHandler>[a]</scope></flow>`,
		"links leave handlers": flow + `<scope><faultHandlers><catchAll>` + source("h", "l") + `</catchAll></faultHandlers>
			<flow><if name="i">` + maybe + `<throw name="t" faultName="t:f"/></if><scope><terminationHandler>` + source("k", "m") + `</terminationHandler>[a]</scope></flow>
			</scope>` + target("b", "l") + target("c", "m") + `</flow>`,
	} {
		program := translate(t, expand(content), none)
		if complete, err := compare(newNetSystem(program), newInterpreter(program.Source)); !complete {
			t.Errorf("%s: not all traces are the same: %v", name, err)
		}
	}
}

func TestPruningKeepsTheTraces(t *testing.T) {
	forRandomProcesses(t, 1_000_000, bpeltest.Random, func(text string) (system, system) {
		// The full net keeps records that nothing uses, and so meets more bounds.
		return newNetSystem(translate(t, text, patterns.Options{NoPrune: true})), newNetSystem(translate(t, text, patterns.Options{}))
	})
}

// Only the pruned net relies on what the structure of a process tells about its
// exchanges and about which receives can wait together.
func TestPruningKeepsTheConversations(t *testing.T) {
	forRandomProcesses(t, 0, bpeltest.Conversation, func(text string) (system, system) {
		return newNetSystem(translate(t, text, patterns.Options{NoPrune: true})), newNetSystem(translate(t, text, patterns.Options{}))
	})
}
