package bind_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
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
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/lola"
	"github.com/petrel/petrel/petri/nettest"
)

// randomProcess calls some transitions of a small random net the activities a
// and b. It returns nil if the net is too large.
func randomProcess(seed uint64) *petri.Model {
	r, net := rand.New(rand.NewPCG(seed, 0)), nettest.Random(seed, nettest.Shape{NoInhibitors: true})
	if nettest.Explore(net, 200) == nil {
		return nil
	}
	some := func() []petri.Transition {
		return []petri.Transition{petri.Transition(r.IntN(net.NumTransitions())), petri.Transition(r.IntN(net.NumTransitions()))}
	}
	process := &petri.Process{Ended: petri.Deadlock{}}
	for _, name := range []string{"a", "b"} {
		process.Activities = append(process.Activities, petri.Activity{
			Element: &petri.Element{Name: name}, Starts: some(), Completions: some(), Running: nettest.Predicate(r, net, 1),
		})
	}
	return &petri.Model{Net: net, Process: process}
}

func bound(t *testing.T, b *bind.Binder, text string) *bind.Query {
	t.Helper()
	formulas, err := ltl.ParseList(text)
	if err != nil {
		t.Fatal(err)
	}
	q, err := b.Bind(formulas[0])
	if err != nil {
		t.Fatal(err)
	}
	return q
}

// The observed net must have the steps of the original one, with the history
// that a search can keep beside each marking.
func TestObserversFollowTheHistory(t *testing.T) {
	for seed := range uint64(200) {
		m := randomProcess(seed)
		if m == nil {
			continue
		}
		a, b := m.Process.Activities[0], m.Process.Activities[1]
		events := [3][]petri.Transition{a.Starts, a.Completions, b.Completions}
		type state struct {
			index int
			seen  [3]bool
		}
		graph, want := nettest.Explore(m.Net, 200), map[string]bool{}
		for work, met := []state{{}}, map[state]bool{{}: true}; len(work) > 0; work = work[1:] {
			for _, e := range graph.Edges[work[0].index] {
				want[fmt.Sprint(graph.Markings[work[0].index], work[0].seen, e.Transition)] = true
				next := state{e.To, work[0].seen}
				for i := range events {
					next.seen[i] = next.seen[i] || slices.Contains(events[i], e.Transition)
				}
				if !met[next] {
					met[next], work = true, append(work, next)
				}
			}
		}

		binder := bind.NewScope(m).NewBinder()
		atoms := []*bind.Query{bound(t, binder, "started(a)"), bound(t, binder, "done(a)"), bound(t, binder, "done(b)")}
		observed := binder.Observed(false)
		graph, got := nettest.Explore(observed.Net, 2000), map[string]bool{}
		for s, marking := range graph.Markings {
			var seen [3]bool
			for i, atom := range atoms {
				seen[i] = atom.Formula.Predicate().Holds(observed.Net, marking)
			}
			for _, e := range graph.Edges[s] {
				got[fmt.Sprint(marking[:m.Net.NumPlaces()], seen, observed.Original[e.Transition])] = true
			}
		}
		if !maps.Equal(got, want) {
			t.Fatalf("seed %d: got %d steps, want %d", seed, len(got), len(want))
		}
	}
}

func TestLoLAAgreesOnTheExport(t *testing.T) {
	program, dir := testenv.Program(t, "lola"), t.TempDir()
	formulas := strings.Split(`G (started(a) -> F done(b)); F G running(a); G F running(b); (NOT done(a) U done(b)); F ended
		; AG (started(a) -> EF done(b)); AG EX running(a); EF AX (done(a) AND NOT running(b)); A(running(a) R NOT done(b))
		; EG NOT done(a) AND AF started(b); AG (done(b) -> NOT FIREABLE(t0)); EF (DEADLOCK AND NOT done(a)); AG AF running(b)`, ";")
	counts := map[check.Verdict]int{}
	for seed := range uint64(30) {
		m := randomProcess(seed)
		if m == nil {
			continue
		}
		for _, text := range formulas {
			f, err := ltl.Parse(text)
			if err != nil {
				t.Fatal(err)
			}
			ours, err := check.Formulas(t.Context(), m, []*ltl.Formula{f}, check.Options{})
			if err != nil {
				t.Fatal(err)
			}
			binder := bind.NewScope(m).NewBinder()
			q := bound(t, binder, text)
			observed := binder.Observed(false)
			task, _, err := observed.LoLA(q)
			if err != nil {
				t.Fatal(err)
			}
			if counts[ours[0].Verdict]++; askLoLA(t, program, dir, observed.Net, task) != (ours[0].Verdict == check.Holds) {
				t.Errorf("seed %d, %s: LoLA does not find that it is %s, as %s", seed, f.Name(), ours[0].Verdict, task)
			}
		}
	}
	if counts[check.Holds] == 0 || counts[check.Violated] == 0 {
		t.Errorf("compared %v", counts)
	}
}

func askLoLA(t *testing.T, program, dir string, net *petri.Net, task string) bool {
	t.Helper()
	var text bytes.Buffer
	taskFile, reportFile := filepath.Join(dir, "net.task"), filepath.Join(dir, "report.json")
	if err := errors.Join(lola.Write(&text, net), os.WriteFile(taskFile, []byte(task), 0o600)); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), program, "--nolog", "--formula="+taskFile, "--json="+reportFile)
	cmd.Stdin = &text
	if log, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", task, err, log)
	}
	var report struct{ Analysis struct{ Result *bool } }
	data, err := os.ReadFile(reportFile)
	if err = errors.Join(err, json.Unmarshal(data, &report)); err != nil || report.Analysis.Result == nil {
		t.Fatalf("%s: no result: %v", task, err)
	}
	return *report.Analysis.Result
}
