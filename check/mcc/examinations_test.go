package mcc

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
)

// files returns the formulas of an examination, which are named by their positions.
func files(examination string, formulas ...string) fstest.MapFS {
	text := `<property-set xmlns="http://mcc.lip6.fr/">`
	for i, f := range formulas {
		text += fmt.Sprintf("<property><id>%s-%d</id><formula>%s</formula></property>", examination, i, f)
	}
	return fstest.MapFS{"net/" + examination + ".xml": {Data: []byte(text + "</property-set>")}}
}

// nest wraps content in elements, the first outermost.
func nest(content string, elements ...string) string {
	for _, e := range slices.Backward(elements) {
		content = "<" + e + ">" + content + "</" + e + ">"
	}
	return content
}

// reference returns the formulas and answers of all examinations, by their definitions on the full graph.
func reference(g *nettest.Graph) (fstest.MapFS, map[string]string) {
	n := g.Net
	inPlace, inMarking, inFirst, stable := 0, 0, 0, false
	for _, m := range g.Markings {
		total := 0
		for _, tokens := range m {
			total += tokens
		}
		inPlace, inMarking, inFirst = max(inPlace, slices.Max(m)), max(inMarking, total), max(inFirst, m[0])
	}
	for p, tokens := range n.Initial() {
		stable = stable || !slices.ContainsFunc(g.Markings, func(m petri.Marking) bool { return m[p] != tokens })
	}
	recurs := func(p petri.Predicate) bool { return !slices.Contains(g.CanReach(p), false) }
	quasiLive, live := true, true
	for t := range n.NumTransitions() {
		quasiLive, live = quasiLive && g.Where(petri.Fireable(t)) != nil, live && recurs(petri.Fireable(t))
	}
	want := map[string]string{
		"STATES": fmt.Sprint(len(g.Markings)), "TRANSITIONS": fmt.Sprint(g.NumEdges()),
		"MAX_TOKEN_IN_PLACE": fmt.Sprint(inPlace), "MAX_TOKEN_PER_MARKING": fmt.Sprint(inMarking),
		"ReachabilityDeadlock": truth(g.Where(petri.Deadlock{}) != nil), "QuasiLiveness": truth(quasiLive),
		"StableMarking": truth(stable), "Liveness": truth(live), "OneSafe": truth(inPlace <= 1), "UpperBounds-0": fmt.Sprint(inFirst),
	}
	place := nest(n.PlaceName(0), "place")
	fsys := files("UpperBounds", nest(place, "place-bound"))
	for kind, atom := range map[string]struct {
		text string
		petri.Predicate
	}{
		"Cardinality": {nest(nest("1", "integer-constant")+nest(place, "tokens-count"), "integer-le"), petri.Marked(0)},
		"Fireability": {nest(n.TransitionName(0), "is-fireable", "transition"), petri.Fireable(0)},
	} {
		some, all := g.Where(atom.Predicate) != nil, len(g.Where(atom.Predicate)) == len(g.Markings)
		next := false // The contest's CTL gives a dead marking no successor.
		for _, e := range g.Edges[0] {
			next = next || atom.Holds(n, g.Markings[e.To])
		}
		add := func(examination string, formulas []string, values ...bool) {
			maps.Copy(fsys, files(examination+kind, formulas...))
			for i, value := range values {
				want[fmt.Sprint(examination, kind, "-", i)] = truth(value)
			}
		}
		always := nest(atom.text, "all-paths", "globally")
		add("Reachability", []string{nest(atom.text, "exists-path", "finally"), always}, some, all)
		add("LTL", []string{nest(atom.text, "all-paths", "globally", "globally")}, all)
		add("CTL", []string{nest(atom.text, "all-paths", "globally", "exists-path", "finally"), nest(atom.text, "exists-path", "next")}, recurs(atom.Predicate), next)
	}
	return fsys, want
}

func TestEveryExaminationAgreesWithTheFullGraph(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(200) {
		g := nettest.Explore(nettest.Random(seed, nettest.Shape{}), 200)
		if g == nil {
			continue
		}
		fsys, want := reference(g)
		var out strings.Builder
		for _, examination := range Examinations() {
			unanswered, err := Examine(t.Context(), &out, &petri.Model{Net: g.Net}, "net", examination, Options{Threads: 1 + int(seed%2), FS: fsys})
			if err != nil || unanswered != nil {
				t.Fatalf("seed %d, %s: %v, %v", seed, examination, unanswered, err)
			}
		}
		if got := answers(out.String()); !maps.Equal(got, want) || strings.Count(out.String(), " TECHNIQUES ") != len(want) {
			t.Fatalf("seed %d: got\n%swant %v", seed, &out, want)
		}
		for name, value := range want {
			seen[name+" "+value] = true
		}
	}
	for _, name := range []string{"ReachabilityDeadlock", "QuasiLiveness", "StableMarking", "Liveness", "OneSafe", "LTLFireability-0", "CTLCardinality-0"} {
		if !seen[name+" TRUE"] || !seen[name+" FALSE"] {
			t.Errorf("%s lacks a value", name)
		}
	}
}

func TestALimitLeavesQuestionsUnanswered(t *testing.T) {
	model := &petri.Model{Net: nettest.Forks(1, 8, 3)}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	var out strings.Builder
	// One fork would be counted within the limit, as its branches shrink to a place each.
	unanswered, err := Examine(t.Context(), &out, &petri.Model{Net: nettest.Forks(40, 8, 3)}, "net", "StateSpace", Options{Limits: budget.Limits{States: 10}})
	if err != nil || len(unanswered) != 1 || !strings.Contains(unanswered[0].Reason, "10 states") || out.String() != "CANNOT_COMPUTE\n" {
		t.Errorf("got %q, %v, %v", &out, unanswered, err)
	}
	out.Reset()
	last := nest(model.Net.TransitionName(petri.Transition(model.Net.NumTransitions()-1)), "exists-path", "finally", "is-fireable", "transition")
	unanswered, err = Examine(cancelled, &out, model, "net", "ReachabilityFireability", Options{FS: files("ReachabilityFireability", last, last)})
	if err != nil || len(unanswered) != 2 || unanswered[0].Name != "ReachabilityFireability-0" || out.Len() > 0 {
		t.Errorf("got %q, %v, %v", &out, unanswered, err)
	}
}

type brokenPipe struct{}

func (brokenPipe) Write([]byte) (int, error) { return 0, errors.New("broken pipe") }

func TestErrorsReachTheCaller(t *testing.T) {
	model := &petri.Model{Net: nettest.Forks(1, 2, 1)}
	for want, c := range map[string]struct {
		examination string
		fsys        fstest.MapFS
	}{
		"broken pipe":     {"OneSafe", nil},
		"UpperBounds.xml": {"UpperBounds", fstest.MapFS{}},
		"nowhere":         {"UpperBounds", files("UpperBounds", nest("nowhere", "place-bound", "place"))},
	} {
		if _, err := Examine(t.Context(), brokenPipe{}, model, "net", c.examination, Options{FS: c.fsys}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
