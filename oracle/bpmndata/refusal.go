package bpmndata

import (
	"fmt"
	"time"

	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
)

// A refusal is both semantics and data of a file that does not deploy. Its net is empty.
type refusal struct {
	model  *petri.Model
	reason error
	// failure is how the engine has turned the file down, or "" while that is open.
	failure suite.ErrorKind
}

func newRefusal(reason error) *refusal {
	model := &petri.Model{Net: new(petri.Builder).Build(), Language: petri.BPMN, Process: &petri.Process{Ended: petri.Const(true)}}
	return &refusal{model: model, reason: reason}
}

func (r *refusal) Model() *petri.Model                          { return r.model }
func (r *refusal) Access(petri.Transition) explore.Access       { return explore.Access{} }
func (r *refusal) Start(*suite.Case) (explore.Data, error)      { return r.Clone(), nil }
func (r *refusal) Clone() explore.Data                          { return new(*r) }
func (r *refusal) AppendKey(key []byte, _ time.Duration) []byte { return append(key, r.failure...) }
func (r *refusal) Settle(*explore.World) error                  { return nil }

func (r *refusal) Guard(*explore.World, *explore.Instance, petri.Transition) (explore.Guard, error) {
	return explore.Guard{}, nil
}

func (r *refusal) Fire(*explore.World, *explore.Instance, petri.Transition) error { return nil }

// Perform allows either way to fail, since the standard prescribes no checks on deployment.
func (r *refusal) Perform(w *explore.World, step *suite.Step) error {
	if !w.Assume(InvalidFilesFail) {
		return fmt.Errorf("the standard does not say what an engine does with an invalid file: %v", r.reason) // not wrapped, or the input would count as unreadable
	}
	if r.failure == "" {
		r.failure = suite.DeploymentError
		if step.Kind != suite.Observe && w.Choose(2) == 1 {
			r.failure = suite.RuntimeError
		}
		w.Notef("the file is invalid: %v", r.reason)
	}
	var seen suite.Observation
	if step.Kind == suite.Observe {
		seen = suite.Observation{Kind: suite.History, Errors: []suite.ErrorKind{r.failure}}
	}
	w.Answer(w.Step(), seen)
	return nil
}
