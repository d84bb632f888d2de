package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
)

// corpora times a command on a whole corpus, and then on each of its files alone.
func (b *bench) corpora() error {
	header("Corpus", "Command", "Results", "Time", "Slowest file", "Its time")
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
		run := func(input string) (measurement, error) {
			return measure(patience, exitUnknown, b.petrel, append(strings.Fields(job.command), input, "--format", "json")...)
		}
		all, err := run(inputs[0])
		if err != nil {
			return err
		}
		var document struct{ Results []struct{ File string } }
		if err := json.Unmarshal(all.output, &document); err != nil {
			return err
		}
		name, alone := "", ""
		if strings.HasPrefix(job.command, "check") {
			var slowest measurement
			for _, r := range document.Results {
				m, err := run(r.File)
				if err != nil {
					return err
				}
				if m.wall > slowest.wall {
					name, alone, slowest = filepath.Base(r.File), m.time(), m
				}
			}
		}
		row("`"+job.input+"`", "`"+job.command+"`", fmt.Sprint(len(document.Results)), all.time(), name, alone)
	}
	return nil
}
