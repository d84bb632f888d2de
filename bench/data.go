package main

import (
	"fmt"

	"github.com/petrel/petrel/translate/bpmn/bpmntest"
)

// data sets checks with data beside checks without.
func (b *bench) data() error {
	if b.compares() { // an older build may know no --data
		return nil
	}
	header("Input", "`--data ignore`", "`--data track`", "Ratio")
	compare := func(name, path string) error {
		var times [2]measurement
		for i, data := range []string{"ignore", "track"} {
			var err error
			if times[i], err = b.ours(exitUnknown, "check", path, "--data", data, "--format", "json"); err != nil {
				return err
			}
		}
		row(name, times[0].time(), times[1].time(), fmt.Sprintf("%.1f", times[1].wall.Seconds()/times[0].wall.Seconds()))
		return nil
	}
	for _, together := range []bool{false, true} {
		for _, variables := range []int{10, 100} {
			path, err := b.write("generated.bpmn", bpmntest.TestedTwice(variables, together))
			if err == nil {
				err = compare(fmt.Sprintf("%d variables, %s", variables, map[bool]string{false: "one after another", true: "all at once"}[together]), path)
			}
			if err != nil {
				return err
			}
		}
	}
	for _, corpus := range []string{"betsy/bpel", "wild-bpel", "wild-bpmn"} {
		inputs, err := b.find(corpus)
		if err == nil {
			err = compare("`"+corpus+"`", inputs[0])
		}
		if err != nil {
			return err
		}
	}
	return nil
}
