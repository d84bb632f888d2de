package compile_test

import (
	"testing"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/translate/bpmn"
	bt "github.com/petrel/petrel/translate/bpmn/bpmntest"
	"github.com/petrel/petrel/translate/bpmn/compile"
	"github.com/petrel/petrel/translate/bpmn/rules"
)

// survive takes any text as far as it goes. Errors are fine until the net exists, but no panic is.
func survive(t *testing.T, text string) {
	d, err := bt.Read(text)
	if err != nil {
		return
	}
	if rules.Check(d); rules.Fatal(d) != nil {
		return
	}
	_, _ = compile.Compose(d, compile.Scripted{Throws: func(*bpmn.Node) string { return "" }}, patterns.Options{Faults: patterns.AllFaults, Without: compile.Assumptions()})
	if m, err := checked(d, patterns.Options{}); err == nil {
		if _, err := check.Properties(t.Context(), m, check.Defaults(m), check.Options{MaxStates: 500, Threads: 1}); err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, info := range rules.Infos() {
		f.Add(bt.Single("", info.Mended))
	}
	for seed := range uint64(8) {
		f.Add(bt.Random(seed))
	}
	f.Fuzz(survive)
}

// FuzzGraph gets further than [FuzzText], since each of its files is well-formed.
func FuzzGraph(f *testing.F) {
	for seed := range uint64(150) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) { survive(t, bt.Arbitrary(seed)) })
}

// Without pruning, the net has every copy, handler and room for a second
// token that the analyses of structure otherwise leave out.
func TestShortcutsKeepTheVerdicts(t *testing.T) {
	compared := 0
	for _, seed := range span(*firstSeed, *seeds) {
		text := bt.Arbitrary(seed)
		d := read(t, text)
		if rules.Fatal(d) != nil {
			continue
		}
		var results [2][]check.Result
		for i, options := range []patterns.Options{{}, {NoPrune: true}} {
			if seed%3 == 0 {
				options.Without = compile.Assumptions()
			}
			m, err := checked(d, options)
			if err != nil || m.Net.NumTransitions() > 1500 {
				break
			}
			if results[i], err = check.Properties(t.Context(), m, check.Defaults(m), check.Options{MaxStates: 1000, Threads: 1}); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
		for i, full := range results[1] {
			if short := results[0][i]; short.Verdict != check.Unknown && full.Verdict != check.Unknown {
				if compared++; short.Verdict != full.Verdict {
					t.Errorf("seed %d: %s is %s %v, but %s %v without pruning\n%s", seed, full.Name, short.Verdict, short.Culprits, full.Verdict, full.Culprits, text)
				}
			}
		}
	}
	if compared < int(*seeds) {
		t.Errorf("only %d verdicts were compared", compared)
	}
}
