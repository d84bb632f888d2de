package bpmndata

import (
	"cmp"
	"slices"

	"github.com/petrel/petrel/internal/dataerr"
	"github.com/petrel/petrel/internal/diag"
	"github.com/petrel/petrel/internal/expr"
	"github.com/petrel/petrel/oracle/explore"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpmn"
	"github.com/petrel/petrel/translate/bpmn/compile"
)

// Guard holds for a step that has an incident, which [data.Fire] then reports.
func (d *data) Guard(w *explore.World, i *explore.Instance, t petri.Transition) (explore.Guard, error) {
	if held, err := d.isHeld(i.Marking, t); held {
		return explore.Guard{}, err
	}
	if !d.hasMessages(w, t) {
		return explore.Guard{}, nil
	}
	guard, err := d.guard(w, d.InscriptionOf(t))
	if isIncident(err) {
		return explore.Guard{Holds: true}, nil
	}
	return guard, err
}

func (d *data) guard(w *explore.World, ins *compile.Inscription) (explore.Guard, error) {
	var guard explore.Guard
	var err error
	if ins.Op == compile.Occur || ins.Op == compile.Perform || ins.Op == compile.Opaque && !ins.Value && d.entries[ins.Node.Element] != nil {
		guard, err = d.due(w, ins)
	} else {
		guard.Holds, err = d.holds(w, ins)
		guard.Chooses = ins.Fails == compile.Uncaught && w.Without(UncaughtErrorsFail)
	}
	if guard.Holds && err == nil && (ins.Is != nil || ins.IsNot != nil) {
		guard.Holds, err = d.at(w, ins.Site, ins.Node).fits(ins.Event.Subject, ins.Naming)
	}
	guard.Holds = guard.Holds && (ins.Unless == "" || !w.Assume(ins.Unless))
	return guard, err
}

func (d *data) holds(w *explore.World, ins *compile.Inscription) (bool, error) {
	at := d.at(w, ins.Site, ins.Node)
	switch ins.Op {
	case compile.Start, compile.Broadcast:
		return d.inputFor(w, ins) >= 0, nil
	case compile.Receive, compile.StandIn:
		return d.occurs(w, ins), nil
	case compile.Hear, compile.Miss:
		return ins.Watch == nil || d.awaits(ins.Watch, d.signal) == (ins.Op == compile.Hear), nil
	case compile.Route:
		return at.routes(ins.Flow)
	case compile.Test, compile.Finish:
		if ins.Condition == nil && ins.Op == compile.Finish {
			return true, nil
		}
		at.gateway, at.completing = ins.Gateway, ins.Completing
		if ins.Op == compile.Finish {
			at = at.afterInstance()
		}
		if value, known := d.testedBefore(ins); known {
			return value == ins.Value, nil
		} else if ins.Flow != nil {
			value, err := at.passes(ins.Flow, ins.Flow.Element)
			return value == ins.Value, err
		}
		value, err := at.decide(ins.Condition)
		return value == ins.Value, err
	case compile.Begin:
		return at.begins(ins)
	case compile.Repeat:
		again, err := at.repeats()
		return again == ins.Value, err
	case compile.Exhaust:
		met, err := at.condition(ins.Condition)
		if err == nil && met {
			return true, nil
		}
		if _, given := d.truth(ins.Node); given || err != nil {
			return true, errorUnless(given, err)
		}
		return false, unsupported(ins.Node.Position, "%s has done each activity once without meeting its completion condition, and only its performers know what to repeat", ins.Node.Element)
	case compile.Opaque:
		if ins.Value {
			return false, &explore.BoundError{Element: ins.Node.Element, Has: ins.Count}
		}
		return false, diag.Errorf(ins.Node.Position, "%s cannot be run: %s", ins.Node.Element, ins.Node.Call.Missing)
	}
	return true, nil
}

// occurs reports whether the case brings about the event of the inscription now.
func (d *data) occurs(w *explore.World, ins *compile.Inscription) bool {
	if d.inputFor(w, ins) >= 0 {
		return true
	}
	if c := d.choices[ins.Node]; c == nil || !slices.Contains(c.Holds, true) {
		return false
	}
	at, _ := d.truth(ins.Node)
	return at && ins.Instance != nil && ins.Node.Loop == nil
}

// decide evaluates the condition of the node, and asks the case if it cannot.
func (e evaluator) decide(condition *bpmn.Expression) (bool, error) {
	value, err := e.condition(condition)
	if err == nil {
		return value, nil
	}
	value, given := e.truth(e.node)
	return value, errorUnless(given, err)
}

// passes reports whether the condition of f holds. The case decides where there is none, or none that can be evaluated.
func (e evaluator) passes(f *bpmn.Flow, turn *petri.Element) (holds bool, err error) {
	if f.Condition != nil {
		if holds, err = e.condition(f.Condition); err == nil {
			return holds, nil
		}
	}
	if holds, given := e.takes(f, turn); given {
		return holds, nil
	}
	return err == nil, err
}

func errorUnless(tolerated bool, err error) error {
	if tolerated {
		return nil
	}
	return err
}

func unsupported(at petri.Position, format string, args ...any) error {
	return dataerr.At(at, dataerr.Unsupportedf(format, args...))
}

// name returns the code of an error or escalation, or the name of a message or signal.
func (e evaluator) name(s *bpmn.Subject) (string, error) {
	if s.Computed == nil {
		return s.Key(), nil
	}
	value, err := e.value(s.Computed)
	if err != nil {
		return "", err
	}
	if text, ok := value.(expr.String); ok && text != "" {
		return string(text), nil
	}
	return "", e.mistyped(s.Computed, value, "text")
}

// fits reports whether the code or name of what is thrown is as the naming asks.
func (e evaluator) fits(thrown *bpmn.Subject, naming compile.Naming) (bool, error) {
	name, err := e.name(thrown)
	is := func(s *bpmn.Subject) bool {
		other, failure := e.name(s)
		err = cmp.Or(err, failure)
		return other == name
	}
	fits := !slices.ContainsFunc(naming.IsNot, is) && (naming.Is == nil || is(naming.Is))
	return fits, err
}

// routes reports whether an exclusive gateway may take the flow, or none if it is nil.
func (e evaluator) routes(flow *bpmn.Flow) (bool, error) {
	var open []*bpmn.Flow
	for _, f := range e.node.Out {
		if f == e.node.Default {
			continue
		}
		holds, err := e.passes(f, e.node.Element)
		switch {
		case err != nil && len(open) > 0 && e.world.Assume(FlowsInOrder):
			return flow == open[0], nil // the condition is never evaluated
		case err != nil:
			return false, err
		case holds:
			open = append(open, f)
		}
	}
	if len(open) == 0 {
		return flow == e.node.Default, nil
	}
	for _, f := range open[1:] {
		if f == flow {
			return !e.world.Assume(FlowsInOrder), nil
		}
	}
	return flow == open[0], nil
}
