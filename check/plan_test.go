package check_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/petrel/petrel/check"
	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri/nettest"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/bpmntest"
	"github.com/petrel/petrel/translate/bpmn/compile"
)

// Random models are too small to get past the probe by themselves.
func TestStagesAfterTheProbeAgreeWithAFullSearch(t *testing.T) {
	texts := []string{bpmntest.Single("start>a>end; remind>third",
		bpmntest.Boundary("remind", "a", false, bpmntest.Event(bpmn.Message, "m")), bpmntest.Element("task", "third", `startQuantity="3"`))}
	for seed := range uint64(150) {
		texts = append(texts, bpmntest.Random(seed), bpmntest.Arbitrary(seed))
	}
	counts := map[string]int{}
	for _, text := range texts {
		d, err := bpmntest.Read(text)
		if err != nil {
			continue
		}
		m, err := compile.Definitions(d, patterns.Options{})
		if err != nil || nettest.Explore(m.Net, 1_000) == nil {
			continue
		}
		properties := check.Defaults(m)
		full, err := check.Properties(t.Context(), m, properties, check.Options{Reduce: check.NoReduction})
		if err != nil {
			t.Fatal(err)
		}
		for i, got := range check.Unprobed(t.Context(), m, properties, check.Options{}) {
			// A probe that is cut short names only the activities to which no path leads.
			want, listsAll := full[i], got.States > 1 && (properties[i] == check.NoDeadActivities || properties[i] == check.ProperCompletion)
			if got.Verdict != want.Verdict || listsAll && !slices.Equal(got.Culprits, want.Culprits) {
				t.Errorf("%s: got %+v, want %+v\n%s", properties[i], got, want, text)
			}
			counts[string(properties[i])+" "+string(got.Verdict)]++
			if strings.Contains(got.Reason, "cannot start within the bound") {
				counts["bound to blame"]++
			} else if properties[i] == check.NoDeadActivities && got.Verdict == check.Violated && listsAll && len(m.Process.Limits) > 0 {
				counts["bound not to blame"]++
			}
		}
	}
	t.Log(counts)
	for _, kind := range []string{"terminates holds", "terminates violated", "proper-completion violated", "safe violated", "bound to blame", "bound not to blame"} {
		if counts[kind] == 0 {
			t.Errorf("no case of %q among %v", kind, counts)
		}
	}
}
