package oracle_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/petrel/petrel/oracle"
	"github.com/petrel/petrel/oracle/suite"
	bt "github.com/petrel/petrel/translate/bpmn/bpmntest"
)

func TestASuitesTasksMustBeInOneOfItsProcesses(t *testing.T) {
	o, err := oracle.New(oracle.Options{FS: fstest.MapFS{"a.bpmn": {Data: []byte(bt.Single("start>pay"))}, "b.bpmn": {Data: []byte(bt.Single("start>ship"))}}})
	if err != nil {
		t.Fatal(err)
	}
	defer o.Close()
	for task, want := range map[string]string{"ship": "", "shop": `suite.yaml:1:9: the process has no element "shop"`} {
		s, err := suite.Parse("suite.yaml", []byte("tasks: {"+task+": {}}\ntests: [{process: a.bpmn, cases: [{steps: [{start: p}]}]}, {process: b.bpmn}]"))
		if err != nil {
			t.Fatal(err)
		}
		if judged := o.Case(t.Context(), s, s.Tests[0], s.Tests[0].Cases[0]); (judged.Err == nil) != (want == "") || !strings.HasPrefix(judged.Reason, want) {
			t.Errorf("%s: got %q, want %q", task, judged.Reason, want)
		}
	}
}
