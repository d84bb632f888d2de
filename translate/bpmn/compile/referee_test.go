package compile_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri/nettest"
	"github.com/petrel/petrel/translate/bpmn"
	bt "github.com/petrel/petrel/translate/bpmn/bpmntest"
	"github.com/petrel/petrel/translate/bpmn/compile"
)

// A referee reads violations off the states and moves of the token game. Its facts are a property and the ids of the culprits.
type referee struct{ facts map[string]bool }

func fact(property string, ids ...string) string {
	return property + " " + strings.Join(slices.Sorted(slices.Values(ids)), " ")
}

// runsOnce reports whether nothing in s is meant to repeat, so that every second run is a double one.
func runsOnce(s *bpmn.Scope) bool {
	var ends func(n *bpmn.Node, depth int) bool
	ends = func(n *bpmn.Node, depth int) bool {
		return depth <= len(s.Nodes) && (n.Host == nil || n.Interrupting) &&
			!slices.ContainsFunc(n.Out, func(f *bpmn.Flow) bool { return !ends(f.Target, depth+1) }) &&
			!slices.ContainsFunc(n.Boundaries, func(b *bpmn.Node) bool { return !ends(b, depth+1) })
	}
	return ends(s.StartEvents()[0], 0)
}

func (r *referee) start(in *instance, n *bpmn.Node) {
	if r == nil || !runsOnce(n.Scope) {
		return
	}
	if in.reached[n] = min(in.reached[n]+1, 2); in.reached[n] == 2 {
		r.facts[fact("no-double-runs", n.Scope.Container().ID)], r.facts["twice "+n.ID] = true, true
	}
}

func (r *referee) pass(in *instance, n *bpmn.Node) {
	if r == nil {
		return
	}
	if _, catcher := in.handler(bpmn.Error); n.Has(bpmn.Error) && catcher == nil {
		r.facts[fact("no-uncaught-errors", n.ID)] = true
	}
	if isConditional(n) {
		r.facts[fact("no-condition-gaps", n.ID)] = true
	}
}

func isConditional(n *bpmn.Node) bool {
	return (n.Type == bpmn.ExclusiveGateway || n.Type == bpmn.InclusiveGateway) && len(n.Out) > 1 &&
		!slices.ContainsFunc(n.Out, func(f *bpmn.Flow) bool { return f.Condition == nil })
}

// A spot is a node in one instance of its scope.
type spot struct {
	node *bpmn.Node
	in   *instance
}

func (r *referee) look(root *instance, moves []move) {
	if r == nil {
		return
	}
	for at := range root.tokens {
		if m, ok := at.(*bpmn.MessageFlow); ok && !slices.ContainsFunc(moves, func(v move) bool { return v.prompt == m.Target.Scope.Process }) {
			r.facts[fact("no-lost-messages", m.Target.ID)] = true
		}
	}
	for _, process := range root.children {
		receivers, writers := spots(process)
		for _, a := range receivers {
			for _, b := range receivers {
				if a.node != b.node && !inTwins(a.in, b.in) {
					r.facts[fact("no-conflicting-receive", a.node.ID, b.node.ID)] = true
				}
			}
		}
		for _, a := range writers {
			for _, b := range writers {
				if a != b {
					r.facts[fact("no-data-races", a.node.ID, b.node.ID)] = true
				}
			}
		}
	}
}

// spots returns who awaits the message "m" in a process, and which writers run or can start.
func spots(process *instance) (receivers, writers []spot) {
	for _, i := range process.all() {
		for _, n := range i.listeners() {
			if n.Host != nil {
				receivers = append(receivers, spot{n, i.parent})
			} else {
				receivers = append(receivers, spot{n, i})
			}
		}
		for at := range i.tokens {
			if f, ok := at.(*bpmn.Flow); ok {
				writers = append(writers, spot{f.Target, i})
			} else if n := at.(*bpmn.Node); n.Type == bpmn.CatchEvent {
				receivers = append(receivers, spot{n, i})
			}
		}
		if i.scope == nil {
			writers = append(writers, spot{i.node, i.parent})
		}
	}
	return slices.DeleteFunc(receivers, func(s spot) bool { return !s.node.Has(bpmn.Message) || s.node.Event(bpmn.Message).Subject == nil }),
		slices.DeleteFunc(writers, func(s spot) bool { return len(s.node.Extensions) == 0 })
}

// inTwins reports whether a and b lie in different instances of one sub-process.
func inTwins(a, b *instance) bool {
	for x := a; x != nil; x = x.parent {
		for y := b; y != nil; y = y.parent {
			if x != y && x.scope == y.scope {
				return true
			}
		}
	}
	return false
}

var signalCatch = regexp.MustCompile(`(<intermediateCatchEvent [^>]*>)<signal[^>]*>`)

// withData returns a random file in which events await one message, and some tasks write one variable and some splits have conditions.
func withData(t *testing.T, seed uint64) (*bpmn.Definitions, string) {
	message := bt.Event(bpmn.Message, "m")
	text := signalCatch.ReplaceAllString(strings.ReplaceAll(bt.Random(seed), bt.Timer("PT1S"), message), "${1}"+message)
	d := read(t, text)
	for n := range d.Nodes() {
		switch {
		case n.Type == bpmn.Task && n.Vertex%2 == 0:
			n.Extensions = []bpmn.Extension{{Kind: bpmn.Result, Writes: []string{"v"}}}
		case n.Type.IsGateway() && n.Type != bpmn.ParallelGateway && len(n.Out) > 1 && n.Vertex%2 == 0:
			for _, f := range n.Out {
				f.Condition = &bpmn.Expression{Text: "x"}
			}
		case len(n.Out) == 1 || !n.Type.IsGateway():
			for _, f := range n.Out {
				f.Condition = nil
			}
		}
	}
	return d, text
}

func TestHazardsAgreeWithTheTokenGame(t *testing.T) {
	counts := map[string]int{}
	// The last ones have what is rare: double runs, conflicts and a lost message.
	for _, seed := range append(span(*firstSeed, *seeds/3), 97, 102, 120, 130, 257, 95, 203, 293, 300, 310, 1733) {
		d, text := withData(t, seed)
		want := map[string]bool{}
		if g := (&game{definitions: d, judge: &referee{want}}); g.explore(400) == nil {
			continue
		}
		options := patterns.Options{Faults: patterns.NoFaults, Properties: []string{"no-lost-messages"}}
		if seed%2 == 0 {
			options.Properties = append(options.Properties, "no-data-races")
		} else {
			maps.DeleteFunc(want, func(f string, _ bool) bool { return strings.HasPrefix(f, "no-data-races") })
		}
		got, twice := reachedHazards(t, d, options)
		if got == nil {
			continue
		}
		for _, id := range twice {
			if !want["twice "+id] {
				t.Errorf("seed %d: %s is blamed, and runs once\n%s", seed, id, text)
			}
		}
		if maps.DeleteFunc(want, func(f string, _ bool) bool { return strings.HasPrefix(f, "twice") }); !maps.Equal(got, want) {
			t.Errorf("seed %d: the game has\n%q\nand the net\n%q\n%s", seed, slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got)), text)
		}
		for f := range want {
			counts[strings.Fields(f)[0]]++
		}
	}
	if t.Log(counts); len(counts) < 6 {
		t.Errorf("some properties were never violated: %v", counts)
	}
}

// reachedHazards returns the net's facts and the activities that it blames for double runs, or nil if it is too large.
func reachedHazards(t *testing.T, d *bpmn.Definitions, options patterns.Options) (facts map[string]bool, twice []string) {
	program, err := compile.Compose(d, compile.Free{Data: true}, options)
	if err != nil {
		t.Fatal(err)
	}
	m := program.Model
	graph := nettest.Explore(m.Net, 5000)
	if graph == nil {
		return nil, nil
	}
	for _, l := range m.Process.Limits {
		if len(graph.Where(l.Reached)) > 0 {
			return nil, nil
		}
	}
	facts = map[string]bool{}
	for n := range d.Nodes() {
		for _, h := range m.Process.Hazards {
			switch rival := program.Rivals[h.Remark]; {
			case h.Element != n.Element || !strings.HasPrefix(h.Property, "no-") || len(graph.Where(h.When)) == 0:
			case rival != nil:
				facts[fact(h.Property, n.ID, rival.ID)] = true
			case h.Property != "no-double-runs":
				facts[fact(h.Property, n.ID)] = true
			case runsOnce(n.Scope):
				facts[fact(h.Property, n.Scope.Container().ID)], twice = true, append(twice, n.ID)
			}
		}
	}
	return facts, twice
}
