package compile

import (
	"github.com/petrel/petrel/internal/expr"
	"github.com/petrel/petrel/translate/bpmn"
)

// A GatewayState is what the conditions of a complex gateway can ask about it.
type GatewayState struct {
	Complex, Resetting bool
	// Marked is the number of inputs with a token, or 0 outside the activation condition.
	Marked int
}

// Lookup returns a runtime attribute of the gateway.
func (g GatewayState) Lookup(name string) (expr.Value, bool) {
	switch {
	case g.Complex && name == "waitingForStart":
		return expr.Bool(!g.Resetting), true
	case g.Marked > 0 && name == "activationCount":
		return expr.Int(g.Marked), true
	}
	return nil, false
}

// truth returns the value of a condition that depends on no data.
func truth(e *bpmn.Expression, state GatewayState) (value, constant bool) {
	if e.Blank() {
		return false, false
	}
	parsed, err := e.Parse()
	if err != nil {
		return false, false
	}
	constant = true
	value, err = parsed.Condition(func(name string) (expr.Value, bool) {
		v, known := state.Lookup(name)
		constant = constant && known
		return v, known
	})
	constant = constant && err == nil
	return value && constant, constant
}

func variablesOf(e *bpmn.Expression) []string {
	if e.Blank() {
		return nil
	}
	parsed, err := e.Parse()
	if err != nil {
		return nil
	}
	return parsed.Variables()
}
