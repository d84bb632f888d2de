package hunt

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/petrel/petrel/conform/results"
	"github.com/petrel/petrel/internal/construct"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
)

// mostAllowed is how many of the allowed observations a report lists. The suite has them all.
const mostAllowed = 12

// size counts the activities of a BPEL process, or the nodes of a BPMN one.
func (s *specimen) size() string {
	counts, noun, n := isNode, "nodes", 0
	if s.language() == petri.BPEL {
		counts, noun = isActivity, "activities"
	}
	for _, e := range descendants(s.root) {
		if counts(e) {
			n++
		}
	}
	return fmt.Sprint(n, " ", noun)
}

// report writes the folder of a group: the shrunk process with its suite, what the engine did, and the process as it was found.
func (h *hunt) report(g *Group, s, original *specimen) error {
	dir := filepath.Join(h.Dir, g.Folder)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	path, err := s.save(dir)
	if err != nil {
		return err
	}
	s.suite.Name, s.test().Name, s.test().Process = "", g.Folder, path
	for _, c := range s.test().Cases {
		c.Name = "" // which told what it reached in the original
	}
	var yaml, messages bytes.Buffer
	err = suite.WriteYAML(&yaml, s.suite, dir)
	for _, m := range s.result.Messages {
		fmt.Fprintf(&messages, "%d ms, %s to %s: %s\n%s\n", m.Millis, m.From, m.To, m.Head, m.Body)
	}
	for name, text := range map[string][]byte{
		"suite.yaml": yaml.Bytes(), "README.md": h.describe(g, s), "messages.txt": messages.Bytes(), "engine.log": []byte(s.result.Log),
		"original" + filepath.Ext(s.File): original.Text,
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), text, 0o666))
	}
	return err
}

func (h *hunt) describe(g *Group, s *specimen) []byte {
	var b bytes.Buffer
	// An indented block keeps the engine's words from being read as markup.
	quote := func(text string) {
		fmt.Fprintf(&b, "    %s\n", strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    "))
	}
	c, standard := s.result, construct.StandardOf(s.language())
	fmt.Fprintf(&b, "# %s %s: %s\n\n", h.file.Name, g.Symptom, strings.Join(g.Shape.Constructs(), ", "))
	fmt.Fprintf(&b, "`%s` has %s. It comes from process %d (%s).\n`suite.yaml` has the steps, and says what the tasks do. To run it again:\n\n", s.File, s.size(), g.Processes[0], h.Source.Name())
	quote("petrel conform suite.yaml --engine " + filepath.Base(h.file.Path))
	b.WriteString("\n## What the engine did\n\n")
	if len(c.Steps) == 0 || c.Outcome == results.Unknown {
		quote(c.Reason)
	}
	for k, step := range c.Steps[:c.Step] {
		if line := fmt.Sprintf("%d. %s", k+1, step.Action); step.Observed.Kind == suite.Nothing {
			quote(line)
		} else {
			quote(line + ": " + step.Observed.String())
		}
	}
	// A step that Petrel could not do counts as an error, which the reader would take for the engine's.
	for line := range strings.Lines(c.Log) {
		if remark, ours := strings.CutPrefix(line, "petrel: "); ours {
			quote("(" + strings.TrimSpace(remark) + ")")
		}
	}
	fmt.Fprintf(&b, "\n`messages.txt` has what was sent and received, and `engine.log` what the engine printed.\n\n## What %s allows\n\n", standard.Name)
	switch {
	case s.Breaks != "":
		fmt.Fprintf(&b, "The process breaks the rule %s, and is to be refused. `petrel lint` tells where.\n", s.Breaks)
		return b.Bytes()
	case c.Outcome == results.Unknown:
		b.WriteString("The case could not be judged, for the reason above.\n")
	case g.Symptom == Refuses:
		b.WriteString("The process is valid, and is to be deployed.\n")
	default:
		fmt.Fprintf(&b, "At step %d, whatever the order of concurrent steps, and with every freedom that the oracle knows:\n\n", c.Step)
		for _, allowed := range c.Allowed[:min(len(c.Allowed), mostAllowed)] {
			quote(allowed)
		}
		if more := len(c.Allowed) - mostAllowed; more > 0 {
			quote(fmt.Sprintf("and %d more", more))
		}
	}
	b.WriteString("\nThe process has these constructs:\n\n| Construct | Section |\n|---|---|\n")
	for _, name := range g.Shape.Constructs() {
		fmt.Fprintf(&b, "| `%s` | %s |\n", name, standard.Sections[name])
	}
	return b.Bytes()
}
