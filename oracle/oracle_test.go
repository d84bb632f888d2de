package oracle_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/petrel/petrel/oracle"
)

func TestAllowedTellsAllOrFails(t *testing.T) {
	const process = "testdata/race.bpel"
	ctx, five := context.Background(), oracle.Send("compute", "5")
	outcomes, err := oracle.Allowed(ctx, process, oracle.Options{}, oracle.Wait(time.Hour), oracle.Send("compute", "<n>1</n>"))
	if err != nil || len(outcomes) != 2 || outcomes[0][0].Kind() != "" || outcomes[0][1].Parts()["n"] != "<n>3</n>" || outcomes[0][1].Fault() != "" {
		t.Errorf("%v, %v", outcomes, err)
	}
	fails := func(want, path string, options oracle.Options, step oracle.Step) {
		t.Helper()
		if outcomes, err := oracle.Allowed(ctx, path, options, step); outcomes != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v and %v, want an error with %q", outcomes, err, want)
		}
	}
	fails("limit of 2 states", process, oracle.Options{MaxStates: 2}, five)
	fails("no assumption", process, oracle.Options{Without: []string{"gravity"}}, five)
	fails("cannot be read", "testdata/none.bpel", oracle.Options{}, five)
	fails("the body for compute: not well-formed XML", process, oracle.Options{}, oracle.Send("compute", "<n>"))
	fails("a step for BPMN", process, oracle.Options{}, oracle.Start("p", map[string]any{"n": 1}))
}
