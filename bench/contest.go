package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// examinationTime is for the 16 formulas of one examination together.
const examinationTime = 16 * time.Second

// contest counts the answers on the hard nets, and fails on a wrong one.
func (b *bench) contest() error {
	models, err := b.find("mcc/hard/*/model.pnml")
	if err != nil {
		return err
	}
	header("Examination", "Formulas with a consensus", "Answered")
	for _, examination := range []string{"ReachabilityCardinality", "LTLFireability", "CTLFireability"} {
		asked, answered := 0, 0
		for _, model := range models {
			want, err := consensus(model, examination)
			if err != nil {
				return err
			}
			m, err := measureOnce(patience, exitUnknown, b.binaries[0], "mcc", filepath.Dir(model), examination, "--timeout", examinationTime.String())
			if err != nil {
				return err
			}
			asked += len(want)
			for name, answer := range answers(m.output, "FORMULA") {
				if want[name] == answer {
					answered++
				} else if want[name] != "" {
					return fmt.Errorf("%s is %s, but the contest's consensus is %s", name, answer, want[name])
				}
			}
		}
		row(examination, fmt.Sprint(asked), fmt.Sprint(answered))
	}
	return nil
}

// consensus returns the contest's answers to an examination of a model.
func consensus(model, examination string) (map[string]string, error) {
	text, err := os.ReadFile(filepath.Join(filepath.Dir(model), "expected.txt"))
	return answers(text, examination), err
}

// answers reads the lines that consist of the keyword, a name and its answer.
func answers(text []byte, keyword string) map[string]string {
	byName := map[string]string{}
	for line := range strings.Lines(string(text)) {
		if fields := strings.Fields(line); len(fields) >= 3 && fields[0] == keyword && fields[2] != "CANNOT_COMPUTE" {
			byName[fields[1]] = fields[2]
		}
	}
	return byName
}
