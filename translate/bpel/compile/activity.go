package compile

import (
	"encoding/xml"
	"fmt"

	"github.com/petrel/petrel/patterns"
	bpelnet "github.com/petrel/petrel/patterns/bpel"
	"github.com/petrel/petrel/translate/bpel"
)

// activity returns the pattern of an activity with its links.
func (c *compiler) activity(a bpel.Activity, x context) patterns.Pattern {
	return c.around(a, x, func(f patterns.Fragment) { c.construct(f, a, x) })
}

// around adds to the pattern of a construct what all activities have.
func (c *compiler) around(a bpel.Activity, x context, construct patterns.Pattern) patterns.Pattern {
	return func(f patterns.Fragment) {
		if c.draft.TooLarge() {
			return
		}
		if element := a.Base().Element; element != f.Element() {
			f = f.For(element)
		}
		if isWritten(a) && c.source.UnknownOf(a.Base().Node) != nil {
			reached := f.Place("reached")
			patterns.Empty(f.Between(f.Initial, reached), "reach", c.label(x.does(Extended, a), ""))
			f.Initial = reached
		}
		c.linked(f, a, x, func(f patterns.Fragment) {
			if isWritten(a) {
				f.Track(construct)
			} else {
				construct(f)
			}
			if isWritten(a) && c.isUnreachable(a) {
				c.draft.Activity(f.Element()).Starts = nil
			}
		})
	}
}

func (c *compiler) activities(list []bpel.Activity, x context) []patterns.Pattern {
	parts := make([]patterns.Pattern, len(list))
	for i, a := range list {
		parts[i] = c.activity(a, x)
	}
	return parts
}

func (x context) does(op Op, a bpel.Activity) Inscription {
	return Inscription{Op: op, Frame: x.frame, Activity: a}
}

func (c *compiler) construct(f patterns.Fragment, a bpel.Activity, x context) {
	switch a := a.(type) {
	case *bpel.Empty:
		patterns.Empty(f, "empty", patterns.Label{Step: "does nothing"})
	case *bpel.Opaque:
		c.opaque(f, a, x)
	case *bpel.Assign:
		patterns.Basic(f, "assign", c.action(x, x.does(Assign, a), "assigns", c.assignFaults(a)))
	case *bpel.Validate:
		patterns.Basic(f, "validate", c.action(x, x.does(Validate, a), "validates", invalidVariables|uninitializedVariable))
	case *bpel.Wait:
		bpelnet.Wait(f, *c.arm(a, x, &a.Timer), c.expire(a, x, &a.Timer, "has waited"))
	case *bpel.Receive:
		bpelnet.Receive(f, c.listener(f, a, x), c.inboundAt(a, &a.Inbound, x), c.creation(a)...)
	case *bpel.Reply:
		c.reply(f, a, x)
	case *bpel.Invoke:
		c.invoke(f, a, x)
	case *bpel.Throw:
		c.throw(f, a, x)
	case *bpel.Rethrow:
		c.rethrow(f, a, x)
	case *bpel.Exit:
		bpelnet.Throw(f, patterns.Failure{Label: c.label(x.does(Exit, a), "exits the process"), Region: c.exit, Failed: c.exited})
	case *bpel.Compensate:
		c.compensateActivity(f, a, x)
	case *bpel.Sequence:
		patterns.Sequence(f, c.activities(a.Children, x)...)
	case *bpel.Flow:
		bpelnet.Flow(f, c.declareLinks(f, a), c.activities(a.Children, x)...)
	case *bpel.If:
		c.choose(f, a, x)
	case *bpel.Pick:
		c.pick(f, a, x)
	case *bpel.While:
		c.conditionalLoop(f, a, a.Condition, a.Body, x)
	case *bpel.RepeatUntil:
		c.conditionalLoop(f, a, a.Condition, a.Body, x)
	case *bpel.ForEach:
		c.forEach(f, a, x)
	case *bpel.Scope:
		c.scope(f, c.instantiate(f, a, x), x, 0)
	default:
		panic(fmt.Sprintf("compile: no pattern for %T", a))
	}
}

func anyName(xml.Name) bool { return true }

// isVendors reports whether a fault can only be one that the engine itself raises.
func (s *analysis) isVendors(name xml.Name) bool { return !s.own[name] }

func (c *compiler) opaque(f patterns.Fragment, a *bpel.Opaque, x context) {
	action := c.foreign(x, x.does(Opaque, a), "does something unknown", 0, nil, anyName)
	step := func(f patterns.Fragment) { patterns.Basic(f, "opaque", action) }
	patterns.Sequence(f, append([]patterns.Pattern{step}, c.creation(a)...)...)
}

func (c *compiler) throw(f patterns.Fragment, a *bpel.Throw, x context) {
	fault, ins := Carrying(a.FaultName, a.Variable), x.does(Throw, a)
	site := &faultSite{faults: []Fault{fault}}
	if a.Variable != nil {
		site.faults = append(site.faults, c.modelled(x.catcher, ins, uninitializedVariable)...)
	}
	// The first failure is the fault thrown. It may also stand for the other.
	failures := c.failures(x, ins, site)
	failures[0].Step, failures[0].Decision = "throws "+describe(site.faults[:1]), false
	if x.catcher.exits(fault) {
		failures[0].Step += ", which exits the process"
	}
	bpelnet.Throw(f, append(failures, c.caused(x.catcher, ins)...)...)
}

func (c *compiler) arm(a bpel.Activity, x context, timers ...*bpel.Timer) *patterns.Action {
	if len(timers) == 0 {
		return nil
	}
	if c.surelyInvalid(timerExpressions(timers)...) {
		return &patterns.Action{Fails: true, Failures: []patterns.Failure{*c.force(x.catcher, "invalidExpressionValue", x.does(None, a))}}
	}
	ins := x.does(Arm, a)
	ins.Timers = timers
	action := c.action(x, ins, "", c.faultsOf(timerExpressions(timers)...))
	return &action
}

func timerExpressions(timers []*bpel.Timer) []*bpel.Expression {
	var expressions []*bpel.Expression
	for _, t := range timers {
		expressions = append(expressions, t.For, t.Until, t.RepeatEvery)
	}
	return expressions
}

func (c *compiler) expire(a bpel.Activity, x context, timer *bpel.Timer, step string) patterns.Label {
	return c.label(expiry(a, x, timer), step)
}

func expiry(a bpel.Activity, x context, timer *bpel.Timer) Inscription {
	ins := x.does(Expire, a)
	ins.Timers = []*bpel.Timer{timer}
	return ins
}

func (c *compiler) choose(f patterns.Fragment, a *bpel.If, x context) {
	var cases []bpelnet.Case
	var faults faultSet
	ins, open := x.does(Choose, a), true
	add := func(choice int, body bpel.Activity, step string) {
		cases = append(cases, bpelnet.Case{Label: c.choice(ins, choice, step), Branch: c.branch(a, body, x)})
	}
	for i, branch := range a.Branches {
		faults |= c.faultsOf(branch.Condition)
		value, constant := c.expression(branch.Condition).boolean()
		if value || !constant {
			add(i, branch.Body, "finds "+quote(branch.Condition)+" true")
		}
		if value || c.draft.TooLarge() {
			open = false
			break
		}
	}
	switch {
	case !open:
	case a.Else != nil:
		add(len(a.Branches), a.Else.Body, "takes its "+a.Else.Element.Kind+" branch")
	default:
		add(len(a.Branches), nil, "finds no condition true")
	}
	if len(cases) == 1 {
		cases[0].Decision = false
	}
	bpelnet.If(f, cases, c.mayRaise(x, ins, faults))
}

// branch returns the alternative of an if or pick that has the given body, which may be nil.
func (c *compiler) branch(a, body bpel.Activity, x context) bpelnet.Branch {
	var branch bpelnet.Branch
	if body != nil {
		branch.Body = c.activity(body, x)
	}
	if c.crossing(a).empty() {
		return branch
	}
	for _, other := range a.Base().Children {
		if other != body {
			c.addDeadPath(&branch.Skipped, other, true)
		}
	}
	return branch
}

func (c *compiler) pick(f patterns.Fragment, a *bpel.Pick, x context) {
	var events []bpelnet.Event
	var timers []*bpel.Timer
	for _, m := range a.Messages {
		if !c.draft.Spend(len(a.Messages)) {
			return
		}
		events = append(events, bpelnet.Event{Element: m.Element, Inbound: c.inboundAt(a, &m.Inbound, x), Chores: c.creation(a), Branch: c.branch(a, m.Body, x)})
	}
	for _, alarm := range a.Alarms {
		timers = append(timers, &alarm.Timer)
		event := bpelnet.Event{Element: alarm.Element, Branch: c.branch(a, alarm.Body, x)}
		event.Label = c.expire(a, x, &alarm.Timer, "goes off")
		events = append(events, event)
	}
	bpelnet.Pick(f, c.listener(f, a, x, timers...), events)
}
