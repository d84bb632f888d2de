package evidence

import (
	"github.com/petrel/petrel/oracle/suite"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate"
	"github.com/petrel/petrel/translate/classes"
)

// Stepwise is [Script] with a step that completes each task, which fixes their order.
func Stepwise(t *translate.Translation, run []petri.Transition, inputs []classes.Choice) (*suite.Case, error) {
	if len(t.BPMN.Instances) == 0 {
		return nil, errNothingStarts
	}
	return newBPMNRun(t, run, nil, inputs).script(stepwise, nil), nil
}
