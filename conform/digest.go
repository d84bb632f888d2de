package conform

import (
	"crypto/sha256"
	"fmt"
	"io"
	"path/filepath"

	"github.com/petrel/petrel/conform/results"
	"github.com/petrel/petrel/internal/input"
	"github.com/petrel/petrel/oracle/suite"
)

// key identifies a case by all that goes into running it, so that a kept result
// is never taken for that of a case which has changed. What cannot be read is
// left out: such a case is not run.
func (r *Runner) key(t *suite.Test, c *suite.Case) results.Key {
	hash := sha256.New()
	fmt.Fprintln(hash, r.host.File.Digest, r.options.Isolate)
	if t.Err == nil {
		alone := &suite.Test{Name: t.Name, Process: t.Process, With: t.With, Partners: t.Partners, Tasks: t.Tasks, Functions: t.Functions, Rejection: t.Rejection}
		if t.Rejection == nil {
			alone.Cases = []*suite.Case{c}
		}
		_ = suite.WriteJSON(hash, &suite.Suite{Scripts: r.suite.Scripts, Tasks: r.suite.Tasks, Now: r.suite.Now, Tests: []*suite.Test{alone}}, filepath.Dir(r.suite.File))
		r.hashFiles(hash, t)
		if twin := r.twin(t); twin != nil && twin.Err == nil {
			r.hashFiles(hash, twin)
		}
	}
	return results.Key{Test: t.Name, Case: c.Name, Digest: fmt.Sprintf("%x", hash.Sum(nil)[:8])}
}

func (r *Runner) hashFiles(hash io.Writer, t *suite.Test) {
	process, _ := r.oracle.Load(t)
	sources, _ := r.newPackage(r.suite, t, process).Sources()
	for _, s := range sources {
		fmt.Fprintf(hash, "%s %x\n", s.Name, sha256.Sum256(s.Bytes()))
	}
	hashFile := func(path string) {
		raw, _ := input.ReadFile(r.options.Oracle.FS, path)
		fmt.Fprintf(hash, "%x\n", sha256.Sum256(raw))
	}
	if process != nil && process.BPEL != nil {
		for _, path := range process.BPEL.Inputs {
			hashFile(path)
		}
	}
	if process != nil && process.BPMN != nil {
		for _, n := range process.BPMN.AllNodes() {
			if n.Decides() {
				hashFile(n.Decision.Decision.Position.File)
			}
		}
	}
	for _, p := range t.Partners {
		for _, rule := range p.Rules {
			for _, answer := range []*suite.Answer{rule.Reply, rule.ReplyIfConcurrent} {
				if answer != nil && answer.File != "" {
					hashFile(answer.File)
				}
			}
		}
	}
}
