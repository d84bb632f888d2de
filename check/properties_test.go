package check_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
)

func searchReductions() []check.Reductions {
	return []check.Reductions{check.Auto, check.NoReduction, check.Stubborn, check.Sweep, check.Stubborn | check.Sweep}
}

// randomProcess dresses a random net as a process.
func randomProcess(seed uint64) *petri.Model {
	n, r := nettest.Random(seed, nettest.Shape{}), rand.New(rand.NewPCG(seed, 7))
	if seed%5 == 0 {
		n = nettest.Stoppable(seed)
	}
	condition := func(text string, depth int) petri.Condition {
		return petri.Condition{Remark: petri.Remark{Text: text}, When: nettest.Predicate(r, n, depth)}
	}
	p := &petri.Process{Ended: petri.Deadlock{}}
	if r.IntN(3) == 0 {
		p.Ended = petri.And{petri.Deadlock{}, nettest.Predicate(r, n, 1)}
	}
	for i := range 3 {
		p.Outcomes = append(p.Outcomes, condition(fmt.Sprint("outcome ", i), 1))
		hazard := condition(fmt.Sprint("hazard ", i), 2)
		hazard.When = petri.And{hazard.When, nettest.Predicate(r, n, 1)}
		p.Hazards = append(p.Hazards, petri.Hazard{Property: string(check.Replies), Condition: hazard})
		starts := []petri.Transition{petri.Transition(r.IntN(n.NumTransitions())), petri.Transition(r.IntN(n.NumTransitions()))}
		p.Activities = append(p.Activities, petri.Activity{Element: &petri.Element{Kind: "task", Name: fmt.Sprint(i)}, Starts: starts})
	}
	if r.IntN(3) == 0 {
		p.Limits = []petri.Limit{{Element: &petri.Element{Kind: "handler"}, Instances: 2, Reached: nettest.Predicate(r, n, 2)}}
	}
	return &petri.Model{Net: n, Language: petri.BPEL, Process: p}
}

// A definition says what a property means on the full graph.
type definition struct {
	// bad reports whether a state shows a violation.
	bad func(state int) bool
	// steps, if any, are those of which a witness must take one from such a state.
	steps []petri.Transition
	// culprits counts the culprits, where all must be named.
	culprits int
	// doubtful is set if a limit stands in the way of a proof.
	doubtful bool
}

func definitions(m *petri.Model, g *nettest.Graph) map[check.Property]definition {
	holds := func(p petri.Predicate) func(int) bool {
		return func(s int) bool { return p.Holds(g.Net, g.Markings[s]) }
	}
	var atLimit, unsafe petri.Or
	for _, limit := range m.Process.Limits {
		atLimit = append(atLimit, limit.Reached)
	}
	var deadActivities, deadTransitions, deadPlaces int
	count := func(counter *int, yes bool) {
		if yes {
			*counter++
		}
	}
	avoids := func(p check.Property) (d definition) {
		var hazardous petri.Or
		for _, h := range m.Process.Hazards {
			if h.Property == string(p) {
				hazardous = append(hazardous, h.When)
				count(&d.culprits, g.Where(h.When) != nil)
			}
		}
		for t := range petri.Transition(g.Net.NumTransitions()) {
			if o := g.Net.TransitionOrigin(t); p == check.Replies && o.Role == "report" || p != check.Replies && strings.Contains(o.Step, "conflictingReceive") {
				d.steps = append(d.steps, t)
			}
		}
		d.bad = holds(hazardous)
		return d
	}
	for _, a := range m.Process.Activities {
		var starts petri.Or
		for _, start := range a.Starts {
			starts = append(starts, petri.Fireable(start))
		}
		count(&deadActivities, g.Where(starts) == nil)
	}
	for u := range g.Net.NumTransitions() {
		count(&deadTransitions, g.Where(petri.Fireable(u)) == nil)
	}
	for p := range petri.Place(g.Net.NumPlaces()) {
		unsafe = append(unsafe, petri.AtMost{Sum: []petri.Arc{{Place: p, Weight: -1}}, Bound: -2})
		count(&deadPlaces, g.Where(petri.Marked(p)) == nil)
	}
	// A state is hopeless if it can reach neither an end nor a state that stays at a limit for ever.
	canLeaveLimit, hopeful := g.CanReach(petri.Not{Operand: atLimit}), g.CanReach(m.Process.Ended)
	for changed := true; changed; {
		changed = false
		for s, edges := range g.Edges {
			if !hopeful[s] && (!canLeaveLimit[s] || slices.ContainsFunc(edges, func(e nettest.Edge) bool { return hopeful[e.To] })) {
				hopeful[s], changed = true, true
			}
		}
	}
	return map[check.Property]definition{
		check.Terminates:           {bad: func(s int) bool { return !hopeful[s] }, doubtful: slices.Contains(g.CanReach(m.Process.Ended), false)},
		check.DeadlockFree:         {bad: holds(petri.And{petri.Deadlock{}, petri.Not{Operand: atLimit}})},
		check.Safe:                 {bad: holds(unsafe)},
		check.Replies:              avoids(check.Replies),
		check.NoConflictingReceive: avoids(check.NoConflictingReceive),
		check.NoDeadActivities:     {culprits: deadActivities},
		check.NoDeadTransitions:    {culprits: deadTransitions},
		check.NoDeadPlaces:         {culprits: deadPlaces},
	}
}

func (d definition) judge(g *nettest.Graph, r check.Result) error {
	violated := d.culprits > 0
	for s := range g.Markings {
		violated = violated || d.bad != nil && d.bad(s)
	}
	want := check.Holds
	if violated {
		want = check.Violated
	} else if d.doubtful {
		want = check.Unknown
	}
	switch {
	case r.Verdict != want:
		return fmt.Errorf("got %s (%s), want %s", r.Verdict, r.Reason, want)
	case d.culprits > 0 && len(r.Culprits) != d.culprits:
		return fmt.Errorf("got culprits %v, want %d", r.Culprits, d.culprits)
	case violated && d.bad != nil:
		path := r.Witness.Path
		if len(path) > 0 && slices.Contains(d.steps, path[len(path)-1]) {
			path = path[:len(path)-1]
		} else if d.steps != nil {
			return fmt.Errorf("the witness %v lacks the offending step", r.Witness)
		}
		end := nettest.Replay(g.Net, g.Net.Initial(), path)
		if !d.bad(slices.IndexFunc(g.Markings, func(m petri.Marking) bool { return slices.Equal(m, end) })) {
			return fmt.Errorf("the witness %v shows nothing", r.Witness)
		}
	}
	return nil
}

// passes reports whether p holds at the end of a run, or before its last step.
func passes(n *petri.Net, run *check.Witness, p petri.Predicate) bool {
	return run != nil && (p.Holds(n, nettest.Replay(n, n.Initial(), run.Path)) ||
		len(run.Path) > 0 && p.Holds(n, nettest.Replay(n, n.Initial(), run.Path[:len(run.Path)-1])))
}

func TestEveryReductionAgreesWithTheFullGraph(t *testing.T) {
	verdicts := map[string]int{}
	for seed := range uint64(800) {
		m := randomProcess(seed)
		g := nettest.Explore(m.Net, 400)
		if g == nil {
			continue
		}
		defined := definitions(m, g)
		if len(m.Process.Limits) > 0 && g.Where(m.Process.Limits[0].Reached) != nil {
			delete(defined, check.NoDeadActivities) // which may then be unknown
		}
		var all []check.Property
		var requests [][]check.Property
		for p := range defined {
			all, requests = append(all, p), append(requests, []check.Property{p})
		}
		full, _ := check.States(t.Context(), m, check.Options{})
		for _, reduce := range searchReductions() {
			for _, properties := range append(requests, all) {
				results, err := check.Properties(t.Context(), m, properties, check.Options{Reduce: reduce, MaxMemory: 1 << 30})
				if err != nil {
					t.Fatalf("seed %d, %v: %v", seed, reduce, err)
				}
				for i, r := range results {
					if err := defined[properties[i]].judge(g, r); err != nil {
						t.Fatalf("seed %d, %v, %s of %v: %v", seed, reduce, r.Name, properties, err)
					}
					if properties[i] == check.Terminates && r.Verdict == check.Holds && !reflect.DeepEqual(r.Endings, full.Endings) {
						t.Fatalf("seed %d, %v: got endings %v, want %v", seed, reduce, r.Endings, full.Endings)
					}
					for k, run := range r.Runs {
						at := slices.IndexFunc(m.Process.Hazards, func(h petri.Hazard) bool { return h.Remark == r.Culprits[k] })
						if at >= 0 && !passes(m.Net, run, m.Process.Hazards[at].When) {
							t.Fatalf("seed %d, %v: the run %v does not show %v", seed, reduce, run, r.Culprits[k])
						}
					}
					if properties[i] == check.Replies && len(r.Runs) != len(r.Culprits) {
						t.Fatalf("seed %d, %v: %d runs for %v", seed, reduce, len(r.Runs), r.Culprits)
					}
					verdicts[r.Name+" "+string(r.Verdict)]++
				}
			}
		}
	}
	if len(verdicts) != 2*7+2 { // terminates can be unknown, and receives never conflict
		t.Errorf("some verdict never occurred: %v", verdicts)
	}
}

func TestStatesAgreesWithTheFullGraph(t *testing.T) {
	for seed := range uint64(1000) {
		m := randomProcess(seed)
		g := nettest.Explore(m.Net, 2000)
		if g == nil {
			continue
		}
		for _, reduce := range searchReductions() {
			got, err := check.States(t.Context(), m, check.Options{Reduce: reduce, MaxMemory: 1 << 30})
			if err != nil || !got.Complete || int(got.TerminalStates) != len(g.Where(petri.Deadlock{})) {
				t.Fatalf("seed %d, %v: got %+v, %v", seed, reduce, got, err)
			}
			ended := 0
			for _, ending := range got.Endings {
				ended += int(ending.States)
			}
			if ended != len(g.Where(m.Process.Ended)) {
				t.Fatalf("seed %d, %v: wrong endings %v", seed, reduce, got.Endings)
			}
			if reduce&^check.NoReduction == 0 && (int(got.States) != len(g.Markings) || int(got.Edges) != g.NumEdges()) {
				t.Fatalf("seed %d: got %+v, want %d states and %d edges", seed, got, len(g.Markings), g.NumEdges())
			}
		}
	}
}

func TestTerminationSurvivesStructuralReduction(t *testing.T) {
	outcomes := func(endings []check.Ending) (groups [][]petri.Remark) {
		for _, ending := range endings {
			groups = append(groups, ending.Outcomes)
		}
		return groups
	}
	for seed := range uint64(3000) {
		m := randomProcess(seed)
		m.Process.Outcomes = m.Process.Outcomes[:seed%2] // each keeps places from being reduced
		g := nettest.Explore(m.Net, 400)
		if g == nil {
			continue
		}
		full, _ := check.States(t.Context(), m, check.Options{})
		for _, reduce := range []check.Reductions{check.Structural, check.Structural | check.Stubborn} {
			results, err := check.Properties(t.Context(), m, []check.Property{check.Terminates}, check.Options{Reduce: reduce})
			if err == nil {
				err = definitions(m, g)[check.Terminates].judge(g, results[0])
			}
			if err != nil {
				t.Fatalf("seed %d, %v: %v", seed, reduce, err)
			}
			if r := results[0]; r.Verdict == check.Holds && !reflect.DeepEqual(outcomes(r.Endings), outcomes(full.Endings)) {
				t.Fatalf("seed %d, %v: got endings %v, want %v", seed, reduce, r.Endings, full.Endings)
			}
		}
	}
}
