package bpmndata

import (
	"time"

	"github.com/petrel/petrel/internal/oracle/explore"
	"github.com/petrel/petrel/internal/oracle/suite"
	"github.com/petrel/petrel/petri"
)

// A refusal is both semantics and data of a file that does not deploy. Its net is empty.
type refusal struct {
	model  *petri.Model
	reason error
}

func newRefusal(reason error) refusal {
	return refusal{&petri.Model{Net: new(petri.Builder).Build(), Language: petri.BPMN, Process: &petri.Process{Ended: petri.Const(true)}}, reason}
}

func (r refusal) Model() *petri.Model                          { return r.model }
func (r refusal) Access(petri.Transition) explore.Access       { return explore.Access{} }
func (r refusal) Start(*suite.Case) (explore.Data, error)      { return r, nil }
func (r refusal) Clone() explore.Data                          { return r }
func (r refusal) AppendKey(key []byte, _ time.Duration) []byte { return key }
func (r refusal) Settle(*explore.World) error                  { return nil }

func (r refusal) Guard(*explore.World, *explore.Instance, petri.Transition) (explore.Guard, error) {
	return explore.Guard{}, nil
}

func (r refusal) Fire(*explore.World, *explore.Instance, petri.Transition) error { return nil }

func (r refusal) Perform(w *explore.World, step *suite.Step) error {
	var seen suite.Observation
	if step.Kind == suite.Observe {
		w.Notef("the file does not deploy: %v", r.reason)
		seen = suite.Observation{Kind: suite.History, Errors: []suite.ErrorKind{suite.DeploymentError}}
	}
	w.Answer(w.Step(), seen)
	return nil
}
