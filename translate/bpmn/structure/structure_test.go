package structure_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/translate/bpmn"
	bt "github.com/petrel/petrel/translate/bpmn/bpmntest"
	"github.com/petrel/petrel/translate/bpmn/structure"
)

// That no answer errs towards less behaviour is tested in package compile,
// whose nets rest on them. These cases show that the answers are also sharp.

type analysis struct {
	*structure.Tokens
	flows map[string]*bpmn.Flow
}

// analyse gives the task a the interrupting boundary event "late" and the
// non-interrupting "remind", which fires thrice, if the paths mention them.
func analyse(t *testing.T, paths string) analysis {
	t.Helper()
	var events []string
	for _, id := range []string{"late", "remind"} {
		if strings.Contains(paths, id) {
			events = append(events, bt.Boundary(id, "a", id == "late", bt.Timer("PT1S")))
		}
	}
	d, err := bt.Read(bt.Single(paths, events...))
	if err != nil {
		t.Fatal(err)
	}
	s := &d.Processes[0].Scope
	a := analysis{structure.NewTokens(structure.NewGraph(s), func(*bpmn.Node) structure.Count { return 3 }, func(int64) bool { return true }), map[string]*bpmn.Flow{}}
	for _, f := range s.Flows {
		a.flows[f.ID] = f
	}
	return a
}

func TestTokenCounts(t *testing.T) {
	for _, c := range []struct {
		paths        string
		load, passes structure.Count // of the flow from z to end
	}{
		{"start>and1>a>and2>z>end; and1>b>and2", 1, 1},
		{"start>xor>a>z>end; xor>b>z", 1, 1},
		{"start>or1>a>or2>z>end; or1>b>or2", 1, 1},
		{"start>and>a>or>z>end; and>b>or", 1, 1},
		{"start>a>z>end; late>z", 1, 1},
		{"start>xor1>a>xor2>z>end; xor2>xor1", 1, 1},
		{"start>and>z>end; and>a>z; and>b>z", 3, 3},
		{"start>a; remind>z>end", 3, 3},
		{"start>xor1>and>xor2>xor1; xor2>a; and>z>end", structure.Many, structure.Many},
	} {
		a := analyse(t, c.paths)
		if f := a.flows["z_end"].Vertex; a.Load(f) != c.load || a.Passes(f) != c.passes {
			t.Errorf("%s: load %d and %d passes, want %d and %d", c.paths, a.Load(f), a.Passes(f), c.load, c.passes)
		}
	}
}

func TestLoops(t *testing.T) {
	for paths, want := range map[string]string{
		"start>a>end":                             "[]",
		"start>a>xor>end; xor>a":                  "[a:xor_end]",
		"start>a>b>xor1>xor2>end; xor1>b; xor2>a": "[a:xor2_end b:xor1_xor2]",
		"start>a>and>a; and>end":                  "[a:endless]",
		"start>a>a; late>end":                     "[a:late_end]",
		"start>a>end; late>a":                     "[a:a_end]",
	} {
		var got []string
		for _, l := range analyse(t, paths).Loops() {
			text := l.Head.ID + ":"
			for _, f := range l.Exits {
				text += f.ID
			}
			if l.Endless {
				text += "endless"
			}
			got = append(got, text)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%s: got %v, want %s", paths, got, want)
		}
	}
}

func TestUpstreamLeavesOutWhatIsOver(t *testing.T) {
	a := analyse(t, "start>before>and>a>or>after; and>b>or")
	parts, _ := a.Upstream(a.flows["a_or"].Target)
	var got []string
	for _, p := range parts {
		got = append(got, fmt.Sprint(p.Inputs, " ", p.Names()))
	}
	if want := []string{`[0] "a"`, `[1] "b"`}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBlame(t *testing.T) {
	id := func(n *bpmn.Node) string {
		if n == nil {
			return ""
		}
		return n.ID
	}
	for paths, want := range map[string]string{
		"start>xor>z>and; xor>and":                    "xor",
		"start>and1>a>z>and; and1>and; late>end":      "a",
		"start>and1>z>and; and1>and":                  "",
		"start>and1>a>xor>z>and; xor>a; and1>and":     "",
		"start>xor1>xor2>a>z>and; xor2>b>z; xor1>and": "xor1",
	} {
		a := analyse(t, paths)
		if diverter, _ := a.Diverter(a.flows["z_and"]); id(diverter) != want {
			t.Errorf("%s: the diverter is %q, want %q", paths, id(diverter), want)
		}
	}
	for paths, want := range map[string]string{
		"start>and>xor>a>z>end; and>xor":                          "xor",
		"start>a; remind>z>end":                                   "remind",
		"start>and>xor>z>end; and>xor; and>z":                     "",
		"start>a>xor>end2; xor>and>a; and>z>end":                  "loop a",
		"start>a>xor>a; xor>and>b>z>end; and>b":                   "b",
		"start>a>b>and>xor>a; xor>end2; and>c>xor2>c; xor2>z>end": "loop a",
	} {
		a := analyse(t, paths)
		got := id(a.SecondTokenOrigin(a.flows["z_end"]))
		if l := a.Pump(a.Loops(), a.flows["z_end"]); l != nil {
			got = "loop " + l.Head.ID
		}
		if got != want {
			t.Errorf("%s: the second token is blamed on %q, want %q", paths, got, want)
		}
	}
}

func TestMayEnd(t *testing.T) {
	for paths, want := range map[string]bool{
		"start>a>end":              false,
		"start>xor>a>end; xor>end": true,
		"start>and>a>end; and>end": false,
		"start>or>a>end; or>end":   true,
		"start>b>xor>b; xor>a":     false,
		"start>a>end; late>end":    true,
		"start>a>end; remind>end":  false,
		"a; b":                     false,
		"start1>a; start2>b":       true,
	} {
		if got := analyse(t, paths).MayEnd(func(n *bpmn.Node) bool { return n.ID == "a" }); got != want {
			t.Errorf("%s: got %t", paths, got)
		}
	}
}
