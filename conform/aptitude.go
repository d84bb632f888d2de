package conform

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/petrel/petrel/conform/engine"
	"github.com/petrel/petrel/conform/results"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
)

// The simplest test of each language. An engine that fails it would fail all
// others for the same reason, which most likely lies in how it is set up.
//
//go:embed aptitude
var aptitudeFiles embed.FS

// A calibrated timeout is a multiple of what the aptitude test took, within bounds.
const (
	slowdown       = 20
	leastDeploy    = time.Minute
	leastAnswer    = 15 * time.Second
	settleSlowdown = 3
	leastSettle    = 250 * time.Millisecond
	mostSettle     = time.Second
)

// aptitude runs the aptitude test, which also warms up an engine that has just
// started. The first time for a language it runs it once more, to set the timeouts.
func (r *Runner) aptitude(ctx context.Context, language petri.Language) error {
	dir, err := os.MkdirTemp("", "petrel-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, aptitudeFiles); err != nil {
		return err
	}
	s, err := suite.Read(nil, filepath.Join(dir, "aptitude", strings.ToLower(string(language))+".json"))
	if err != nil {
		return err
	}
	referee, given := r.referee(ctx, s, s.Tests[0], s.Tests[0].Cases[0]), r.host.File.Timeouts
	pass := func() (*attempt, error) {
		a := &attempt{referee: referee, timeouts: engine.Timeouts{Deploy: given.Start, Answer: given.Start}}
		mark := r.host.Log.Mark()
		r.try(ctx, a)
		if referee.decide(ctx, &a.result); a.result.Outcome != results.Passed {
			return nil, r.host.withOutput(fmt.Errorf("%s fails the aptitude test, the simplest %s process: %s", r.host.File.Name, language, a.result.Reason), mark)
		}
		if r.host.engine == nil {
			return nil, r.host.withOutput(fmt.Errorf("%s does not undeploy the aptitude test", r.host.File.Name), mark)
		}
		return a, nil
	}
	if _, err := pass(); err != nil {
		return err
	}
	if _, calibrated := r.timeouts[language]; calibrated {
		return nil
	}
	a, err := pass()
	if err != nil {
		return err
	}
	t := engine.Timeouts{
		Start:  given.Start,
		Deploy: cmp.Or(given.Deploy, max(leastDeploy, slowdown*a.deploying).Round(time.Second)),
		Answer: cmp.Or(given.Answer, max(leastAnswer, slowdown*a.running).Round(time.Second)),
		Settle: cmp.Or(given.Settle, min(max(leastSettle, settleSlowdown*a.running), mostSettle).Round(time.Millisecond)),
	}
	r.timeouts[language] = t
	r.notef("%s passes the aptitude test; timeouts: deploy %s, answer %s, settle %s", r.host.File.Name, t.Deploy, t.Answer, t.Settle)
	return nil
}
