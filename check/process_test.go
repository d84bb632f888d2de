package check_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/petri/nettest"
)

// A sketch is a process written as transitions such as "start: a -> b c". The
// first place is marked, the process has ended when "end" is, and each transition
// is an activity. Places named like "link.set" belong to one link.
type sketch struct {
	*petri.Model
	places map[string]petri.Place
}

func newSketch(transitions ...string) sketch {
	var b petri.Builder
	s := sketch{&petri.Model{Language: petri.BPEL, Process: &petri.Process{}}, map[string]petri.Place{}}
	link := &petri.Element{Kind: "link"}
	place := func(name string) petri.Place {
		if _, ok := s.places[name]; !ok {
			var origin petri.Origin
			if strings.HasPrefix(name, "link.") {
				origin.Element = link
			}
			s.places[name] = b.AddPlace(name, origin)
		}
		return s.places[name]
	}
	for _, text := range transitions {
		name, arcs, _ := strings.Cut(text, ":")
		from, to, _ := strings.Cut(arcs, "->")
		e := &petri.Element{Kind: "task", Name: name}
		t := b.AddTransition(name, petri.Origin{Element: e})
		for _, p := range strings.Fields(from) {
			b.Consume(t, place(p), 1)
		}
		for _, p := range strings.Fields(to) {
			b.Produce(t, place(p), 1)
		}
		s.Process.Activities = append(s.Process.Activities, petri.Activity{Element: e, Starts: []petri.Transition{t}})
	}
	b.Mark(0, 1)
	s.Process.Ended = petri.Marked(place("end"))
	s.Net = b.Build()
	return s
}

func (s sketch) limit(place string, overflow bool) sketch {
	handler := &petri.Element{Kind: "handler"}
	s.Process.Limits = []petri.Limit{{Element: handler, Instances: 2, Reached: petri.Marked(s.places[place]), Overflow: overflow}}
	return s
}

// tell returns a result as one line.
func (s sketch) tell(r check.Result) string {
	text := string(r.Verdict)
	names := func(path []petri.Transition) (names []string) {
		for _, t := range path {
			names = append(names, s.Net.TransitionName(t))
		}
		return names
	}
	if r.Witness != nil {
		text += fmt.Sprint(" ", names(r.Witness.Path), names(r.Witness.Cycle))
	}
	for _, remark := range r.Culprits {
		text += "; " + remark.Text
	}
	for _, remark := range r.Assumptions {
		text += "; if " + remark.Text
	}
	return strings.TrimSuffix(text+"; "+r.Reason, "; ")
}

func TestResultsExplainThemselves(t *testing.T) {
	detour := newSketch("long: a -> b", "on: b -> c", "short: a -> c", "finish: a -> end")
	detour.Process.Waits = []petri.Condition{
		{Remark: petri.Remark{Text: "b waits"}, When: petri.Marked(detour.places["b"])},
		{Remark: petri.Remark{Text: "c waits"}, When: petri.Marked(detour.places["c"])},
	}
	loop := func(last string) sketch {
		s := newSketch("enter: a -> b", "again: b -> b", last)
		s.Process.Loops = []petri.Loop{{Element: s.Process.Activities[1].Element}}
		return s
	}
	exclusive := func() sketch { return newSketch("left: a -> l", "right: a -> r", "both: l r -> end") }
	for _, c := range []struct {
		sketch
		property check.Property
		want     string
	}{
		{detour, check.Terminates, "violated [short] []; c waits"},
		{loop("leave: b -> end"), check.Terminates, `holds; if task "again" does not repeat for ever`},
		{loop("skip: a -> end"), check.Terminates, `violated [enter] [again]; task "again" repeats for ever`},
		{loop("leave: b -> end").limit("b", false), check.Replies, "holds; if handler has at most 2 instances"},
		{loop("leave: b -> end").limit("b", false), check.NoDeadActivities, "holds"},
		{loop("leave: b -> end").limit("b", true), check.Terminates, "unknown; tokens pile up on handler"},
		{newSketch("go: a -> full").limit("full", false), check.Terminates, "unknown; if handler has at most 2 instances; the process can get stuck"},
		{exclusive(), check.NoDeadActivities, `violated; task "both" can never start`},
		{exclusive().limit("end", false), check.NoDeadActivities, `violated; task "both" can never start`},
		{exclusive().limit("l", false), check.NoDeadActivities, `unknown; if handler has at most 2 instances; task "both" cannot start within the bound`},
		{newSketch("go: a -> end", "orphan: x -> end").limit("a", false), check.NoDeadActivities, `violated; task "orphan" can never start`},
		{newSketch("fork: a -> b c", "merge: b -> c"), check.Safe, `violated [fork merge] []; place "c" can hold more than one token`},
		{newSketch("emit: a -> b heap", "back: b -> a"), check.Safe, `violated [emit back emit] [back emit]; place "heap"`},
		{newSketch("emit: a -> a heap", "use: heap heap heap heap heap ->"), check.NoDeadActivities, "holds"},
		{newSketch("emit: a -> a heap", "quit: a -> b"), check.Terminates, "violated [quit] []"},
		{newSketch("emit: a -> a heap", "drain: heap ->", "quit: a -> end"), check.Terminates, "holds"}, // stubborn sets drain at once
		{newSketch("emit: a -> a heap", "quit: a -> b", "drain: b heap -> b", "leave: b -> end"), check.Terminates, `unknown; tokens pile up on place "heap"`},
	} {
		results, err := check.Properties(t.Context(), c.Model, []check.Property{c.property}, check.Options{MaxMemory: 1 << 28})
		if err != nil {
			t.Fatal(err)
		}
		if got := c.tell(results[0]); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s:\n got %s\nwant %s", c.property, got, c.want)
		}
	}
}

func TestUnsoundOrMeaninglessRequestsAreRefused(t *testing.T) {
	m := newSketch("go: a -> end").Model
	for _, c := range []struct {
		property check.Property
		reduce   check.Reductions
		want     string
	}{
		{check.Live, check.Sweep, "the reduction sweep is not sound for live"},
		{check.Terminates, check.Stubborn | check.Symmetry, "the reduction symmetry is not sound for terminates"},
		{check.Safe, check.NoReduction | check.Sweep, "cannot be combined"},
		{check.ProperCompletion, check.Auto, "applies only to BPMN processes"},
		{"termination", check.Auto, `unknown property "termination": the properties are terminates, `},
	} {
		_, err := check.Properties(t.Context(), m, []check.Property{c.property}, check.Options{Reduce: c.reduce})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %v: got %v, want %q", c.property, c.reduce, err, c.want)
		}
	}
}

func TestALimitNeverYieldsAProof(t *testing.T) {
	n := nettest.Forks(1, 12, 5)
	m := &petri.Model{Net: n, Language: petri.BPEL, Process: &petri.Process{Ended: petri.Deadlock{}}}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for want, c := range map[string]struct {
		ctx  context.Context
		opts check.Options
	}{
		"the limit of 5,000 states":   {t.Context(), check.Options{MaxStates: 5000}},
		"the memory limit of 1.0 MiB": {t.Context(), check.Options{MaxMemory: 1 << 20}},
		"the run was interrupted":     {cancelled, check.Options{}},
	} {
		c.opts.Reduce = check.NoReduction
		results, err := check.Properties(c.ctx, m, []check.Property{check.Terminates, check.Safe}, c.opts)
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range results {
			if r.Verdict != check.Unknown || !strings.HasPrefix(r.Reason, want) {
				t.Errorf("%s: got %s (%s), want %s", r.Name, r.Verdict, r.Reason, want)
			}
		}
		if count, err := check.States(c.ctx, m, c.opts); err != nil || count.Complete || !strings.HasPrefix(count.Reason, want) {
			t.Errorf("got %+v, %v, want %s", count, err, want)
		}
	}
}
