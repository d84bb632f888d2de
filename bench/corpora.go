package main

import (
	"encoding/json"
	"fmt"
	"strings"
)

// corpora times a command on a whole corpus.
func (b *bench) corpora() error {
	header("Corpus", "Command", "Results", "Time")
	for _, job := range []struct{ input, command string }{
		{"betsy/bpel", "check"},
		{"wild-bpel", "check"},
		{"wild-bpmn", "check"},
		{"wild-nets/ibm-soundness", "check -p safe"},
		{"static-bpel", "lint"},
		{"betsy/suite-bpel.json", "oracle"},
		{"betsy/suite-bpmn.json", "oracle"},
	} {
		inputs, err := b.find(job.input)
		if err != nil {
			return err
		}
		all, err := b.ours(exitUnknown, append(strings.Fields(job.command), "--format", "json", inputs[0])...)
		if err != nil {
			return err
		}
		var document struct{ Results []struct{} }
		if err := json.Unmarshal(all.output, &document); err != nil {
			return err
		}
		row("`"+job.input+"`", "`"+job.command+"`", fmt.Sprint(len(document.Results)), all.time())
	}
	return nil
}
