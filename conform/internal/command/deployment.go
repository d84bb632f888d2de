package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/petrel/petrel/conform/engine"
	"github.com/petrel/petrel/conform/internal/instrument"
	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/oracle/bpmndata"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/oracle/wire"
	"github.com/petrel/petrel/translate/bpmn"
)

type deployment struct {
	*dialogue
	*engine.Package
}

// A settler is the deployment of a command that can tell when its engine is idle.
type settler struct{ deployment }

func (s settler) Busy(ctx context.Context) (bool, error) {
	answer, err := s.ask(ctx, request{Op: "busy"})
	return answer.Busy, err
}

func (d deployment) Undeploy(ctx context.Context) error {
	_, err := d.ask(ctx, request{Op: "undeploy"})
	return err
}

func (d deployment) Perform(ctx context.Context, step *suite.Step) (suite.Observation, error) {
	switch isBPEL := step.Kind == suite.Send; {
	case isBPEL && d.BPEL == nil, !isBPEL && d.BPMN == nil:
		return suite.Observation{}, dataerr.Unsupportedf("the step %q for a process in this language", step.Kind)
	case isBPEL:
		return d.send(ctx, step)
	case step.Kind == suite.Observe:
		return d.observe(ctx, step)
	}
	return suite.Observation{}, d.trigger(ctx, step)
}

func (d deployment) trigger(ctx context.Context, step *suite.Step) error {
	r := request{Op: string(step.Kind), Variables: map[string]json.RawMessage{}}
	for _, v := range step.Variables {
		r.Variables[v.Name] = instrument.JSON(v.Value)
	}
	if step.Kind == suite.Start {
		process, err := bpmndata.Started(d.BPMN, step)
		if err != nil {
			return err
		}
		r.Process = process.ID
	} else if step.Kind == suite.Complete {
		tasks, err := instrument.Completes(d.BPMN, step)
		if err != nil {
			return err
		}
		for _, task := range tasks {
			r.Elements = append(r.Elements, task.ID)
		}
	} else {
		trigger, err := instrument.Triggered(d.BPMN, step)
		if err != nil {
			return err
		}
		if r.Name, r.Element = trigger.Name, trigger.ID; trigger.Starts != nil {
			r.Process = trigger.Starts.ID
		}
	}
	_, err := d.ask(ctx, r)
	return err
}

func (d deployment) observe(ctx context.Context, step *suite.Step) (suite.Observation, error) {
	keys := engine.Asked(step)
	if i := slices.Index(keys, "stuck"); i >= 0 {
		keys = slices.Compact(slices.Sorted(slices.Values(slices.Replace(keys, i, i+1, "active", "ended"))))
	}
	for _, e := range step.Expect.Alternatives() {
		for _, name := range e.Completed {
			named, _ := instrument.Named(d.BPMN, name, step) // the runner reports that
			for _, element := range named {
				if !slices.ContainsFunc(d.BPMN.AllNodes(), func(n *bpmn.Node) bool {
					return n.Element == element && n.Type != bpmn.EventBasedGateway && !(n.Type.Throws() && (n.Has(bpmn.Error) || n.Has(bpmn.Cancel)))
				}) {
					return suite.Observation{}, dataerr.Unsupportedf(`"completed" for %s, with the adapter command`, element)
				}
			}
		}
	}
	seen, err := d.observation(ctx, request{Op: "observe", Keys: keys}, suite.History)
	if err == nil && slices.Contains(keys, "ended") && seen.Ended == nil {
		err = errors.New(`the response to "observe" lacks "ended"`)
	}
	for _, kind := range seen.Errors {
		if kind != suite.RuntimeError && kind != suite.UncaughtError {
			err = fmt.Errorf("the response to \"observe\" has the error %q, and not runtime or uncaught", kind)
		}
	}
	return seen.Canonical(), err
}

func (d deployment) send(ctx context.Context, step *suite.Step) (suite.Observation, error) {
	bound, err := wire.BindStep(d.BPEL, step)
	if err != nil {
		return suite.Observation{}, err
	}
	operation := bound.Operation
	input, err := wire.MessageOf(operation, operation.Input)
	if err != nil {
		return suite.Observation{}, err
	}
	r := request{
		Op: "send", PartnerLink: bound.PartnerLink.Name, Operation: operation.Name,
		OneWay: operation.Output == nil,
	}
	for _, part := range bound.Message {
		d.Partners.Redirect(part)
	}
	r.Parts = wire.Parts(input, bound.Message, nil)
	if r.OneWay {
		_, err := d.ask(ctx, r)
		return suite.Observation{}, err
	}
	seen, err := d.observation(ctx, r, suite.Reply, suite.Fault, suite.Exit, suite.NoAnswer)
	if err != nil || seen.Kind != suite.Reply {
		return seen, err
	}
	output, err := wire.MessageOf(operation, operation.Output)
	if err != nil {
		return seen, err
	}
	// A reply of the wrong type stays as it is, for the oracle to judge.
	if reply, err := wire.Bind(output, seen.Parts); err == nil && len(seen.Parts) > 0 {
		seen.Parts = wire.Parts(output, reply, wire.Numeric(bound.Member.Process.Definitions))
	}
	return seen, nil
}

// observation asks for one of the given kinds.
func (d deployment) observation(ctx context.Context, r request, kinds ...suite.ObservationKind) (suite.Observation, error) {
	answer, err := d.ask(ctx, r)
	if err != nil {
		return suite.Observation{}, err
	}
	if answer.Observed == nil || !slices.Contains(kinds, answer.Observed.Kind) {
		return suite.Observation{}, fmt.Errorf("the response to %q needs \"observed\" with a kind among %q", r.Op, kinds)
	}
	return *answer.Observed, nil
}
