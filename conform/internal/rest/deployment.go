package rest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/petrel/petrel/conform/engine"
	"github.com/petrel/petrel/conform/internal/instrument"
	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/oracle/bpmndata"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/translate/bpmn"
)

// Camunda logs an error that nothing catches, unless it is set up to fail with
// the same words. Flowable fails with the second wording.
var uncaught = regexp.MustCompile(`throws an error event with errorCode|No catching boundary event found for error|No matching parent execution for error code`)

type deployment struct {
	*server
	pack    *engine.Package
	model   *bpmn.Definitions
	journal *journal
	logMark int64
	// ids has a deployment for each file.
	ids         []string
	definitions []entity
	// waiters go by their ids, and gateways counts those that count their turns.
	waiters    map[string]waiter
	gateways   int
	hasStarted bool
	overlaps   map[[2]string]bool
	clock      clock

	// The engine runs a process inside the request that triggers it, so a request
	// may outlast its step. Such requests end with abandon.
	lifetime context.Context
	abandon  context.CancelFunc

	mu      sync.Mutex
	pending int
	// failures are the engine's messages.
	failures []string
	broken   error
}

func newDeployment(s *server, p *engine.Package) *deployment {
	d := &deployment{server: s, pack: p, waiters: map[string]waiter{}, model: p.BPMN, journal: s.probe.newJournal(p.Suite), logMark: s.Log.Mark()}
	d.clock.due, d.overlaps = map[string]time.Time{}, map[[2]string]bool{}
	d.lifetime, d.abandon = context.WithCancel(context.Background())
	return d
}

func (d *deployment) Perform(ctx context.Context, step *suite.Step) (suite.Observation, error) {
	var request func(context.Context) error
	var err error
	switch step.Kind {
	case suite.Observe:
		return d.observe(ctx, step)
	case suite.Wait:
		err = d.skip(ctx, step.Duration)
	case suite.Start:
		request, err = d.starting(step)
		d.hasStarted = true
	case suite.Complete:
		request, err = d.completing(ctx, step)
	case suite.Trigger:
		request, err = d.resuming(ctx, step)
	case suite.Message, suite.Signal:
		request, err = d.triggering(ctx, step)
	default:
		err = dataerr.Unsupportedf("the step %q on a BPMN engine", step.Kind)
	}
	if request == nil && (step.Kind == suite.Complete || step.Kind == suite.Trigger) {
		request = func(context.Context) error {
			fmt.Fprintf(d.Log, "petrel: %s fails, since nothing there is waiting\n", step)
			return &failure{status: http.StatusNotFound}
		}
	}
	if err == nil && request != nil {
		d.journal.step()
		err = d.launch(ctx, request)
	}
	return suite.Observation{}, err
}

func (d *deployment) starting(step *suite.Step) (func(context.Context) error, error) {
	process, err := bpmndata.Started(d.model, step)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) error {
		i := slices.IndexFunc(d.definitions, func(e entity) bool { return e.Key == process.ID })
		if i < 0 {
			fmt.Fprintf(d.Log, "petrel: the engine took the file, but lists no process %q\n", process.ID)
			return &failure{status: http.StatusNotFound}
		}
		return d.api.start(ctx, d.definitions[i].ID, step.Variables)
	}, nil
}

// triggering returns no request for a message that nothing awaits, which these engines do not keep.
func (d *deployment) triggering(ctx context.Context, step *suite.Step) (func(context.Context) error, error) {
	trigger, err := instrument.Triggered(d.model, step)
	if err != nil {
		return nil, err
	}
	name := cmp.Or(trigger.Name, trigger.ID)
	if step.Kind == suite.Signal {
		return func(ctx context.Context) error { return d.api.signal(ctx, name, step.Variables) }, nil
	}
	for _, definition := range d.definitions {
		receivers, err := d.api.receivers(ctx, definition.ID, name)
		if err != nil {
			return nil, err
		}
		if len(receivers) > 0 {
			return func(ctx context.Context) error { return d.api.deliver(ctx, receivers[0].ID, name, step.Variables) }, nil
		}
	}
	if trigger.Starts == nil {
		return nil, nil
	}
	return func(ctx context.Context) error { return d.api.startByMessage(ctx, name, step.Variables) }, nil
}

// resuming returns the request for a trigger step, or nil if nothing waits there.
func (d *deployment) resuming(ctx context.Context, step *suite.Step) (func(context.Context) error, error) {
	named, err := instrument.Named(d.model, step.Name, step)
	if err != nil {
		return nil, err
	}
	isReceiveTask := func(n *bpmn.Node) bool {
		return n.Element == named[0] && n.Type == bpmn.ReceiveTask && n.Loop == nil && n.Message == nil
	}
	if len(named) > 1 || !slices.ContainsFunc(d.model.AllNodes(), isReceiveTask) {
		equivalent, err := instrument.Equivalent(d.model, step)
		if err != nil {
			return nil, err
		}
		return d.triggering(ctx, equivalent)
	}
	for _, definition := range d.definitions {
		waiting, err := d.api.executionsAt(ctx, definition.ID, named[0].ID)
		if err != nil {
			return nil, err
		}
		if len(waiting) > 0 {
			return func(ctx context.Context) error { return d.api.resume(ctx, waiting[0].ID, step.Variables) }, nil
		}
	}
	return nil, nil
}

// launch makes a request, and waits until it ends or gets to a script that
// takes time: for the oracle, time passes only between steps.
func (d *deployment) launch(ctx context.Context, request func(context.Context) error) error {
	d.mu.Lock()
	d.pending++
	d.mu.Unlock()
	go func() {
		err := engine.Guard(func() error { return request(d.lifetime) })
		d.mu.Lock()
		defer d.mu.Unlock()
		d.pending--
		if failed, ok := errors.AsType[*failure](err); ok {
			d.failures = append(d.failures, failed.text)
		} else {
			d.broken = cmp.Or(d.broken, err)
		}
	}()
	return engine.Poll(ctx, func() (bool, error) {
		pending, err := d.requests()
		return pending <= d.journal.holding(), err
	})
}

func (d *deployment) requests() (pending int, broken error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.pending, d.broken
}

func classify(message string) suite.ErrorKind {
	if uncaught.MatchString(message) {
		return suite.UncaughtError
	}
	return suite.RuntimeError
}

// Busy does not count the requests and jobs that only wait for a script's time to pass.
func (d *deployment) Busy(ctx context.Context) (bool, error) {
	// The engine is asked once for each definition, and a job may hand work on to one that has been asked.
	before := d.journal.length()
	work, err := d.requests()
	for _, definition := range d.definitions {
		jobs, failed := d.api.dueJobs(ctx, definition.ID)
		work, err = work+jobs, cmp.Or(err, failed)
	}
	if busy := work > d.journal.holding() || d.journal.length() != before; busy || err != nil {
		return busy, err
	}
	return false, d.noteOverlaps(ctx)
}

func (d *deployment) observe(ctx context.Context, step *suite.Step) (suite.Observation, error) {
	seen := d.journal.history(d.definitions)
	if seen.Endless { // the errors that follow are Petrel's doing
		seen.Completed = d.journal.noted(completed, d.definitions)
		return seen.Canonical(), nil
	}
	seen.Overlaps = slices.AppendSeq(seen.Overlaps, maps.Keys(d.overlaps))
	var messages []string
	for _, definition := range d.definitions {
		jobs, err := d.api.failedJobs(ctx, definition.ID)
		if err != nil {
			return seen, err
		}
		for _, job := range jobs {
			messages = append(messages, job.ExceptionMessage)
		}
	}
	for line := range strings.Lines(d.Log.Since(d.logMark)) {
		if uncaught.MatchString(line) {
			messages = append(messages, line)
		}
	}
	d.mu.Lock()
	messages, broken := append(messages, d.failures...), d.broken
	d.mu.Unlock()
	for _, message := range messages {
		seen.Errors = append(seen.Errors, classify(message))
	}
	if broken != nil {
		return seen, broken
	}
	err := d.addState(ctx, step, &seen, messages)
	return seen.Canonical(), err
}

func (d *deployment) Undeploy(ctx context.Context) error {
	defer d.abandon()
	d.journal.close()
	// An instance that a request is still creating would escape the deletion.
	err := engine.Poll(ctx, func() (bool, error) {
		pending, _ := d.requests()
		return pending == 0, nil
	})
	for _, id := range slices.Backward(d.ids) {
		var conflict error
		if stopped := engine.Poll(ctx, func() (bool, error) {
			conflict = d.api.undeploy(ctx, id)
			// A running job makes the deletion fail until its transaction has ended.
			if failed, ok := errors.AsType[*failure](conflict); ok {
				return failed.status == http.StatusNotFound, nil
			}
			return true, conflict
		}); stopped != nil {
			err = cmp.Or(err, conflict, stopped)
		}
	}
	return err
}
