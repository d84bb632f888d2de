package compile

import (
	"fmt"
	"slices"

	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
	"github.com/petrel/petrel/translate/bpel"
)

// An alarm is a hazard without its markings.
type alarm struct {
	property string
	remark   petri.Remark
}

// blame says what an activity does wrong if control flow makes it raise a fault.
// It is empty for missingReply and conflictingReceive, which have properties of their own.
func blame(fault string) string {
	switch fault {
	case "joinFailure":
		return "may find its join condition false"
	case "missingRequest", "invalidReply":
		return "may find no request to answer"
	case "conflictingRequest":
		return "takes a request while the one before is unanswered"
	case "repeatedCompensation":
		return "may be compensated a second time"
	case "invalidExpressionValue":
		return "has a constant that is no valid time or count"
	case "invalidBranchCondition":
		return "needs more branches to complete than it has"
	}
	return ""
}

// fate returns the handler in the source that takes a fault which reaches k. Without
// one the fault ends the process, unless a termination handler swallows it.
func (c *compiler) fate(k *catcher, fault Fault) (catch *bpel.Catch, fatal bool) {
	for ; k != nil; k = k.outer {
		if k.frame == nil || k.exits(fault) {
			return nil, true
		}
		if catch := c.match(k.scope, fault); catch != nil {
			return catch, false
		}
	}
	return nil, false
}

// unlessCaught makes a failure a hazard if its fault ends the process.
func (c *compiler) unlessCaught(k *catcher, fault Fault, failure patterns.Failure, why petri.Remark) {
	if _, fatal := c.fate(k, fault); fatal {
		why.Text += ", and the " + fault.Name.Local + " ends the process"
		c.alarms[failure.Inscription] = alarm{"no-uncaught-errors", why}
	}
}

// enabled has, for some of the actions of a net, where they can take place.
type enabled struct {
	receives map[*bpel.Inbound]petri.Or
	requests map[bpel.Activity]petri.Or
	// waits has the steps by which an activity stops waiting for time or a partner.
	waits map[bpel.Activity]petri.Or
}

// addHazards declares those that are about the transitions of the finished net.
func (c *compiler) addHazards(p *Program) error {
	net, process := p.Model.Net, p.Model.Process
	e := enabled{map[*bpel.Inbound]petri.Or{}, map[bpel.Activity]petri.Or{}, map[bpel.Activity]petri.Or{}}
	lost := slices.Contains(c.options.Properties, "no-lost-messages")
	var alarms []alarm
	raised := map[alarm]petri.Or{}
	for t := range petri.Transition(net.NumTransitions()) {
		ins, fires := &p.Inscriptions[net.Inscription(t)], petri.Fireable(t)
		if a, ok := c.alarms[net.Inscription(t)]; ok {
			if raised[a] = append(raised[a], fires); len(raised[a]) == 1 {
				alarms = append(alarms, a)
			}
		}
		if ins.Raise == nil && ins.Op == Receive {
			e.receives[ins.Inbound] = append(e.receives[ins.Inbound], fires)
		}
		switch _, scope := ins.Activity.(*bpel.Scope); {
		case !lost || scope || ins.Raise != nil:
		case ins.Op == Request:
			e.requests[ins.Activity] = append(e.requests[ins.Activity], fires)
		case ins.Op == Receive, ins.Op == Response, ins.Op == Expire:
			e.waits[ins.Activity] = append(e.waits[ins.Activity], fires)
		}
	}
	for _, a := range alarms {
		addHazard(process, a.property, a.remark, raised[a])
	}
	if c.source.Dialect != bpel.BPEL11 {
		c.ambiguities(process, e)
	}
	for _, a := range c.source.Activities {
		for _, in := range bpel.Inbounds(a) {
			if lost && !bpel.CreatesInstance(a) && e.receives[in] != nil {
				c.earlyMessages(process, e, a, in)
			}
		}
	}
	return c.draft.Err()
}

func addHazard(p *petri.Process, property string, remark petri.Remark, when petri.Predicate) {
	p.Hazards = append(p.Hazards, petri.Hazard{Property: property, Condition: petri.Condition{Remark: remark, When: when}})
}

// ambiguities declares where two activities wait for one operation with different
// correlation sets, so that a message can match both (WS-BPEL 2.0, section 10.4).
func (c *compiler) ambiguities(p *petri.Process, e enabled) {
	type listener struct {
		activity bpel.Activity
		*bpel.Inbound
	}
	// The listeners of an operation are grouped by their correlation sets.
	earlier := map[requestKey][][]listener{}
	for _, a := range c.source.Activities {
		for _, in := range bpel.Inbounds(a) {
			if bpel.CreatesInstance(a) || isHidden(in.Endpoint) || e.receives[in] == nil {
				continue
			}
			key, element := requestOf(in.Endpoint), bpel.Acceptor(a, in)
			var rivals petri.Or
			own := slices.IndexFunc(earlier[key], func(group []listener) bool { return sameSets(in, group[0].Inbound) })
			for i, group := range earlier[key] {
				for j := 0; i != own && j < len(group) && c.draft.Spend(1); j++ {
					switch other := group[j]; {
					case other.activity != a && !bpel.Concurrent(a, other.activity):
					case c.keyedApart(in, other.Inbound):
						if remark := (petri.Remark{Text: distinctKeys}); !slices.Contains(p.Assumptions, remark) {
							p.Assumptions = append(p.Assumptions, remark)
						}
					default:
						rivals = append(rivals, e.receives[other.Inbound]...)
					}
				}
			}
			if own < 0 {
				own, earlier[key] = len(earlier[key]), append(earlier[key], nil)
			}
			if earlier[key][own] = append(earlier[key][own], listener{a, in}); rivals != nil {
				text := element.String() + " may wait beside an activity with other correlation sets for a message that matches both"
				addHazard(p, "no-conflicting-receive", petri.Remark{Element: element, Text: text}, petri.And{e.receives[in], rivals})
			}
		}
	}
}

const distinctKeys = "correlation sets with the same properties that different messages initiate have different values"

// keyedApart reports whether two inbounds are routed by sets with the same properties
// that no message initiates together. That is how a process tells conversations apart.
func (s *analysis) keyedApart(a, b *bpel.Inbound) bool {
	if s.twins == nil {
		s.twins = map[[2]*bpel.CorrelationSet]bool{}
		for _, activity := range s.source.Activities {
			for _, list := range bpel.Correlations(activity) {
				for _, c := range list {
					for _, d := range list {
						if c.Initiate != bpel.InitiateNo || d.Initiate != bpel.InitiateNo {
							s.twins[[2]*bpel.CorrelationSet{c.Set, d.Set}] = true
						}
					}
				}
			}
		}
	}
	return slices.ContainsFunc(a.Correlations, func(c *bpel.Correlation) bool {
		return slices.ContainsFunc(b.Correlations, func(d *bpel.Correlation) bool {
			return c.Set != d.Set && c.Initiate != bpel.InitiateYes && d.Initiate != bpel.InitiateYes &&
				slices.Equal(c.Set.Properties, d.Set.Properties) && !s.twins[[2]*bpel.CorrelationSet{c.Set, d.Set}]
		})
	})
}

// earlyMessages declares where the process has called the partner from which a
// awaits in, and waits for something else before a can begin.
func (c *compiler) earlyMessages(p *petri.Process, e enabled, a bpel.Activity, in *bpel.Inbound) {
	// since visits what precedes an activity, back to the last message to or from the partner.
	since := func(last bpel.Activity, visit func(b bpel.Activity, calls bool)) {
		c.walkBack(c.source.Scope, []moment{{activity: last}}, func(m moment) bool {
			invoke, ok := m.activity.(*bpel.Invoke)
			calls := ok && invoke.PartnerLink == in.PartnerLink
			_, scope := m.activity.(*bpel.Scope)
			hears := !scope && slices.ContainsFunc(bpel.Inbounds(m.activity), func(other *bpel.Inbound) bool { return other.PartnerLink == in.PartnerLink })
			if m.activity != last && m.end && !hears {
				visit(m.activity, calls)
			}
			return m.activity == last || !calls && (m.end || !hears)
		})
	}
	var awaited, when petri.Or
	for _, other := range c.inbound[requestOf(in.Endpoint)] {
		awaited = append(awaited, e.receives[other]...)
	}
	var delay bpel.Activity
	since(a, func(w bpel.Activity, calls bool) {
		if calls || e.waits[w] == nil {
			return
		}
		before, called := len(when), false
		if since(w, func(_ bpel.Activity, calls bool) { called = called || calls }); called {
			when = append(when, petri.And{e.waits[w], petri.Not{Operand: awaited}})
		}
		for invoke := range bpel.All[*bpel.Invoke](c.source) {
			if !called && invoke.PartnerLink == in.PartnerLink && e.requests[invoke] != nil && c.draft.Spend(1) && bpel.Concurrent(invoke, w) {
				when = append(when, petri.And{e.requests[invoke], e.waits[w], petri.Not{Operand: awaited}})
			}
		}
		if len(when) > before {
			delay = w
		}
	})
	if element := bpel.Acceptor(a, in); delay != nil {
		text := fmt.Sprintf("%q may send %q before %v awaits it, since %v comes first", in.PartnerLink.Name, in.OperationName, element, delay.Base().Element)
		if len(when) == 1 {
			addHazard(p, "no-lost-messages", petri.Remark{Element: element, Text: text}, when[0])
		} else {
			addHazard(p, "no-lost-messages", petri.Remark{Element: element, Text: text}, when)
		}
	}
}
