package main

import (
	"time"

	"github.com/dustin/go-humanize"

	"github.com/petrel/petrel/translate/bpmn/bpmntest"
)

func (b *bench) bpmn() error {
	header("Model", "States", "Petrel", "Verdicts", "rust_bpmn_analyzer", "The same with `--por`")
	for _, model := range []struct{ name, text string }{
		{"17 parallel branches", bpmntest.Parallel(17)},
		{"40,000 elements", bpmntest.Blocks(40_000)},
	} {
		path, err := b.write("generated.bpmn", model.text)
		if err != nil {
			return err
		}
		ours, r, err := b.ask("check", path)
		if err != nil {
			return err
		}
		cells := []string{model.name, humanize.Comma(r.stored()), ours.time(), r.verdicts()}
		args := []string{"-f", path, "-p", "safeness,option-to-complete,proper-completion,no-dead-activities"}
		for _, args := range [][]string{args, append(args, "--por")} {
			theirs, err := b.peer(time.Minute, 0, "rust_bpmn_analyzer_cli", args...)
			if err != nil {
				return err
			}
			cells = append(cells, theirs.time())
		}
		row(cells...)
	}
	return nil
}
