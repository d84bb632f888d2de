package bpeldata

import (
	"cmp"
	"slices"
	"time"

	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/oracle/wire"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpel"
	"github.com/petrel/petrel/translate/bpel/compile"
)

// semantics is a program with the partners of one test. It implements [explore.Semantics].
type semantics struct {
	*program
	test *suite.Test
	// epoch is the date at which the clock starts.
	epoch time.Time
	// limited lists the rules that serve only so many calls.
	limited   []*suite.Rule
	pairings  map[*action][]pairing
	tellsLost bool
}

func newSemantics(p *program, s *suite.Suite, t *suite.Test) (explore.Semantics, error) {
	result := &semantics{program: p, test: t, epoch: cmp.Or(s.Now, suite.DefaultNow())}
	for _, partner := range t.Partners {
		for _, rule := range partner.Rules {
			if rule.Times > 0 {
				result.limited = append(result.limited, rule)
			}
		}
	}
	return result, cmp.Or(wire.CheckPartners(p.Source, t), result.prepare())
}

func (s *semantics) Model() *petri.Model { return s.compiled.Model }

func (s *semantics) Access(t petri.Transition) explore.Access {
	sibling := s.sibling(t)
	access := sibling.action.access
	if sibling.Raise != nil {
		access.Writes = append(access.Writes, sibling.raisedTo)
	}
	if invoke, ok := sibling.Activity.(*bpel.Invoke); ok && sibling.Op == compile.Request && s.counts(invoke.OperationName) {
		access.Writes = append(slices.Clip(access.Writes), counters)
	}
	access.Watches = append(slices.Clip(access.Watches), s.watches(sibling.action)...)
	return access
}

func (s *semantics) Start(c *suite.Case) (explore.Data, error) {
	d := &deployment{semantics: s, testCase: c, requests: make([]*request, len(c.Steps))}
	for k, step := range c.Steps {
		switch step.Kind {
		case suite.Send:
			var err error
			if d.requests[k], err = d.bind(step); err != nil {
				return nil, err
			}
		case suite.Observe:
			d.observes = true
		case suite.Start, suite.Message, suite.Signal:
			return nil, diag.Errorf(step.Position, "%q is a step for BPMN, and %s is a BPEL process; use \"send\"", step.Kind, d.test.Process)
		}
		asked := d.requests[k]
		if step.Kind == suite.Await {
			asked = d.requests[c.Labelled(step.Name)]
		}
		if asked == nil {
			continue
		}
		if err := wire.CheckParts(step.Expect, asked.Operation.Output); err != nil {
			return nil, diag.Errorf(step.Position, "%v", err)
		}
	}
	return &data{deployment: d}, nil
}

// A deployment is what all states of one case share.
type deployment struct {
	*semantics
	testCase *suite.Case
	// requests is indexed by step.
	requests []*request
	// observes is set if a step looks at the history.
	observes bool
	values   interner
	// written counts towards MaxWrittenNodes.
	written int
}

// A request is the message of a send step.
type request struct {
	*wire.Request
	channel channel
	// creates is set if a start activity awaits such messages, and joins if several
	// start activities must meet in one instance.
	creates, joins bool
	invalid        bool
}

func (d *deployment) bind(step *suite.Step) (*request, error) {
	bound, err := wire.BindStep(d.Source, step)
	if err != nil {
		return nil, err
	}
	if bound.Operation.Output == nil && (step.Label != "" || !step.Expect.Met(suite.Observation{})) {
		return nil, diag.Errorf(step.Position, "operation %q is one-way, so there is no answer to expect", step.Name)
	}
	r := &request{Request: bound, channel: channel{bound.PartnerLink.Name, step.Name}}
	r.invalid = d.breaksSchema(bound.Operation.Input.Message, bound.Message)
	for _, a := range d.receives[r.channel] {
		r.creates, r.joins = r.creates || a.receiver.creates, r.joins || a.receiver.joins()
	}
	return r, nil
}
