package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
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
		command := append(strings.Fields(job.command), "--format", "json")
		all, err := measure(patience, exitUnknown, b.petrel, append(command, inputs[0])...)
		if err != nil {
			return err
		}
		var document struct{ Results []struct{ File string } }
		if err := json.Unmarshal(all.output, &document); err != nil {
			return err
		}
		name, alone := "", ""
		if command[0] == "check" {
			var files []string
			for _, r := range document.Results {
				files = append(files, r.File)
			}
			file, m, err := b.slowest(command, files)
			if err != nil {
				return err
			}
			name, alone = filepath.Base(file), m.time()
		}
		row("`"+job.input+"`", "`"+job.command+"`", fmt.Sprint(len(document.Results)), all.time(), name, alone)
	}
	return nil
}

// slowest runs a command once on each file, and then measures those that took longest.
func (b *bench) slowest(command, files []string) (file string, slowest measurement, err error) {
	const finalists = 8
	took := map[string]time.Duration{}
	for _, f := range files {
		m, err := measureOnce(patience, exitUnknown, b.petrel, append(command, f)...)
		if err != nil {
			return "", m, err
		}
		took[f] = m.wall
	}
	slices.SortFunc(files, func(a, b string) int { return cmp.Compare(took[b], took[a]) })
	for _, f := range files[:min(len(files), finalists)] {
		m, err := measure(patience, exitUnknown, b.petrel, append(command, f)...)
		if err != nil {
			return "", m, err
		}
		if m.wall > slowest.wall {
			file, slowest = f, m
		}
	}
	return file, slowest, nil
}
