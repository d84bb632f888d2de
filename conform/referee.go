package conform

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/petrel/petrel/conform/results"
	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/oracle"
	"github.com/petrel/petrel/oracle/bpmndata"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
)

// replayedOutcomes is how many runs are looked at to learn how long steps take.
const replayedOutcomes = 32

// A referee judges what an engine has done in one case.
type referee struct {
	// Judgement is the oracle's under all its assumptions.
	*oracle.Judgement
	// process is nil if it cannot be read.
	process *oracle.Process
	options explore.Options
}

// durations returns the longest time that timers and partners make each step take.
func (r *referee) durations() []time.Duration {
	longest := make([]time.Duration, len(r.Case.Steps))
	for k, step := range r.Case.Steps {
		if step.Kind == suite.Wait {
			longest[k] = step.Duration
		}
	}
	if r.Runs == nil {
		return longest
	}
	for _, outcome := range r.Runs.Outcomes[:min(len(r.Runs.Outcomes), replayedOutcomes)] {
		var began time.Duration
		for _, event := range outcome.Run() {
			switch event.Kind {
			case explore.Began:
				began = event.Time
			case explore.Observed:
				longest[event.Step] = max(longest[event.Step], event.Time-began)
			}
		}
	}
	return longest
}

// duration returns how long the case takes on a real clock.
func (r *referee) duration() (total time.Duration) {
	for _, d := range r.durations() {
		total = explore.Later(total, d)
	}
	return total
}

// plausible reports whether the last of the observations so far is expected or
// allowed, so that there is no reason to wait for another.
func (r *referee) plausible(seen []suite.Observation) bool {
	last := len(seen) - 1
	if r.Runs != nil && r.explain(r.Runs, seen).complete(seen) {
		return true
	}
	expect := r.Case.Steps[last].Expect
	return (expect != nil || r.Runs == nil) && meets(expect, seen[last])
}

// decide sets the judgement in c from what it records of the engine.
func (r *referee) decide(ctx context.Context, c *results.Case) {
	c.Group, c.Construct = r.Test.Group, r.Test.Construct
	c.Met, c.Reason, c.Step, c.Allowed, c.Without = false, "", 0, nil, nil
	switch {
	case c.Trouble != "":
		c.Outcome, c.Reason = results.Unknown, c.Trouble+r.soFar(c)
	case c.Rejection != nil:
		r.decideRejection(c)
	case !c.Deployed:
		r.decideRefusal(c)
	default:
		r.decideRun(ctx, c)
	}
}

// soFar tells how the steps went that came before the one which could not be done.
func (r *referee) soFar(c *results.Case) (words string) {
	if len(c.Steps) >= len(r.Case.Steps) {
		return ""
	}
	for k, seen := range observations(c) {
		if step := r.Case.Steps[k]; !meets(step.Expect, seen) {
			return "; before it, " + describeUnmet(k, step, seen)
		} else if step.Expect != nil {
			words = "; the expectations before it are met"
		}
	}
	return words
}

func describeUnmet(k int, step *suite.Step, seen suite.Observation) string {
	return fmt.Sprintf("step %d (%s) expects %s, but observes %s", k+1, step, step.Expect, seen)
}

func (r *referee) decideRejection(c *results.Case) {
	switch {
	case !c.Deployed && c.Rejection.Twin != "" && !c.Rejection.TwinDeployed:
		c.Outcome, c.Reason = results.NotDeployed, "the process is refused, but so is its valid twin "+c.Rejection.Twin
	case !c.Deployed:
		c.Outcome, c.Met = results.Passed, true
	case r.Verdict == explore.Confirmed:
		c.Outcome, c.Reason = results.Violation, "deployed, but "+r.Reason
	case r.defect() != nil:
		c.Outcome, c.Reason = results.Violation, "deployed, but "+describeDefect(r.defect())
	case r.Verdict == explore.Unknown:
		c.Outcome, c.Reason = results.Unknown, "deployed, and the oracle cannot tell whether it may be: "+r.Reason
	default:
		c.Outcome, c.Reason = results.Allowed, "deployed: "+r.Reason
	}
}

// defect returns the first error that static analysis finds, or nil.
func (r *referee) defect() *diag.Finding {
	if r.process == nil {
		return nil
	}
	findings := r.process.Findings()
	if k := slices.IndexFunc(findings, func(f diag.Finding) bool { return f.Severity == diag.SeverityError }); k >= 0 {
		return &findings[k]
	}
	return nil
}

func describeDefect(f *diag.Finding) string {
	return fmt.Sprintf("the process breaks %s (line %d: %s)", f.Rule, f.Position.Line, f.Message)
}

// decideRefusal judges a case whose process has not deployed. A BPMN case may expect just that.
func (r *referee) decideRefusal(c *results.Case) {
	seen := make([]suite.Observation, len(r.Case.Steps))
	for k, step := range r.Case.Steps {
		if step.Kind == suite.Observe {
			seen[k] = suite.Observation{Kind: suite.History, Errors: []suite.ErrorKind{suite.DeploymentError}}
		}
	}
	findings := r.process.Findings()
	doubtful := slices.IndexFunc(findings, oracle.JustifiesRefusal)
	switch {
	case r.process.Language == petri.BPMN && r.Case.Expects() && r.Case.FirstUnmet(seen) < 0:
		c.Outcome, c.Met = results.Passed, true
	case r.defect() != nil:
		c.Outcome, c.Reason = results.Allowed, "refused, and "+describeDefect(r.defect())
	case doubtful >= 0:
		f := findings[doubtful]
		c.Outcome = results.Allowed
		c.Reason = fmt.Sprintf("refused, as it may be for %s (line %d: %s); the engine says: %s", f.Rule, f.Position.Line, f.Message, c.Refusal)
	default:
		c.Outcome, c.Reason = results.NotDeployed, c.Refusal
	}
}

func observations(c *results.Case) []suite.Observation {
	seen := make([]suite.Observation, len(c.Steps))
	for k, step := range c.Steps {
		seen[k] = step.Observed
	}
	return seen
}

func (r *referee) decideRun(ctx context.Context, c *results.Case) {
	seen, unmet := observations(c), ""
	for k, step := range r.Case.Steps {
		if !meets(step.Expect, seen[k]) {
			c.Step, unmet = k+1, describeUnmet(k, step, seen[k])
			break
		}
	}
	c.Met = c.Step == 0
	x, without, doubt := r.account(ctx, seen)
	if doubt == "" && !x.complete(seen) && seen[x.steps].Endless {
		c.Outcome, c.Reason = results.Unknown, `"endless" cannot be told: the engine was stopped in a loop that the oracle leaves`
		return
	}
	switch {
	case doubt == "" && !x.complete(seen):
		k := x.steps
		c.Outcome, c.Step, c.Allowed = results.Violation, k+1, x.allowed
		c.Reason = fmt.Sprintf("step %d (%s) observes %s, which no allowed run explains", k+1, r.Case.Steps[k], seen[k])
	case c.Met:
		c.Outcome, c.Without = results.Passed, without
	case doubt != "":
		c.Outcome, c.Reason = results.Unknown, unmet+", and the oracle cannot tell whether that is allowed: "+doubt
	default:
		c.Outcome, c.Reason, c.Without = results.Allowed, unmet, without
		if len(without) > 0 {
			c.Reason += "; the expectation rests on " + strings.Join(without, ", ")
		}
	}
}

// ensured lists the assumptions that the runner itself makes true, and so never drops.
var ensured = []string{explore.Settles, bpmndata.TasksComplete, oracle.PartnersEcho}

// account looks for an allowed run that explains the observations, dropping as
// few assumptions as it takes: an engine need not share any of them.
// If doubt is not empty, it says why the oracle cannot tell.
func (r *referee) account(ctx context.Context, seen []suite.Observation) (x explanation, without []string, doubt string) {
	if r.Runs == nil {
		return x, nil, r.Reason
	}
	if x = r.explain(r.Runs, seen); x.complete(seen) {
		return x, nil, ""
	}
	runs := r.Runs
	// A result names the assumptions that ruled something out, and dropping those may bring up more.
	for !x.complete(seen) {
		more := slices.DeleteFunc(slices.Clone(runs.Assumptions), func(name string) bool {
			return slices.Contains(ensured, name) || slices.Contains(without, name)
		})
		if len(more) == 0 {
			break
		}
		without = append(without, more...)
		var err error
		if runs, err = r.explore(ctx, without); err != nil {
			return x, nil, err.Error()
		}
		x = r.explain(runs, seen)
	}
	if !x.complete(seen) {
		if runs.Incomplete != nil {
			doubt = runs.Incomplete.Error()
		}
		return x, nil, doubt
	}
	// The assumption on time goes first, as it explains much and says little.
	slices.SortStableFunc(without, func(a, _ string) int { return map[bool]int{true: -1}[a == explore.Instant] })
	for _, name := range slices.Clone(without) {
		fewer := slices.DeleteFunc(slices.Clone(without), func(other string) bool { return other == name })
		if len(fewer) > 0 && r.explains(ctx, fewer, seen) {
			without = fewer
		}
	}
	slices.Sort(without)
	return x, without, ""
}

func (r *referee) explains(ctx context.Context, without []string, seen []suite.Observation) bool {
	runs, err := r.explore(ctx, without)
	return err == nil && r.explain(runs, seen).complete(seen)
}

func (r *referee) explore(ctx context.Context, without []string) (*explore.Result, error) {
	runnable, err := r.process.Runnable()
	if err != nil {
		return nil, err
	}
	options := r.options
	options.Without = slices.Concat(options.Without, without)
	return explore.Case(ctx, runnable, r.Suite, r.Test, r.Case, options)
}
