package compile

import (
	"slices"

	"github.com/petrel/petrel/patterns"
	bpelnet "github.com/petrel/petrel/patterns/bpel"
	"github.com/petrel/petrel/translate/bpel"
)

// A plan lists what there may be to compensate in one copy of root, which is a
// scope, a loop or the body of an event handler.
type plan struct {
	root  bpel.Activity
	units []*unit
}

// A unit is a scope instance or, with a plan for each of its copies, something repeated.
type unit struct {
	activity bpel.Activity
	instance *instance
	rounds   []*plan
	// ordered rounds are compensated in reverse, others concurrently.
	ordered bool
}

// A call is a place at which the children of scope, or only target, are to be compensated.
type call struct {
	initial       patterns.Place
	scope, target *bpel.Scope
}

// rounds returns a function that gives the context for each further copy of a repeated activity.
func (c *compiler) rounds(repeated bpel.Activity, x context, ordered bool) func() context {
	if !c.recording[repeated] {
		return func() context { return x }
	}
	u := &unit{activity: repeated, ordered: ordered}
	x.plan.units = append(x.plan.units, u)
	return func() context {
		x.plan = &plan{root: repeated}
		u.rounds = append(u.rounds, x.plan)
		return x
	}
}

// has reports whether compensating target, or everything for nil, concerns u.
func (u *unit) has(target *bpel.Scope) bool {
	return target == nil || bpel.Encloses(u.activity, target)
}

func (p *plan) records(target *bpel.Scope) []*bpelnet.Record {
	var records []*bpelnet.Record
	for _, u := range p.units {
		if u.instance != nil && u.has(target) {
			records = append(records, u.instance.record)
		}
		for _, round := range u.rounds {
			records = append(records, round.records(target)...)
		}
	}
	return records
}

func (c *compiler) compensateActivity(f patterns.Fragment, a *bpel.Compensate, x context) {
	var h *handling
	if a.Within != nil {
		h = x.handling.within(a.Within.Scope)
	}
	if h == nil || a.TargetName != "" && a.Target == nil {
		patterns.Empty(f, "compensate", patterns.Label{Step: "has nothing to compensate"})
		return
	}
	c.compensate(f, h.instance, a.Target, x)
}

// compensate draws the compensation of the children of an instance, or only of target.
func (c *compiler) compensate(f patterns.Fragment, in *instance, target *bpel.Scope, x context) {
	if len(c.undoable[in.scope]) > 0 {
		c.calls = append(c.calls, call{f.Initial, in.scope, target})
	}
	bpelnet.Compensate(f, c.unwind(in.scope, in.plan, target, x), in.plan.records(target))
}

// unwind orders the units of a plan against their control dependencies (WS-BPEL 2.0, section 12.5.2).
func (c *compiler) unwind(scope *bpel.Scope, p *plan, target *bpel.Scope, x context) []bpelnet.Ordered {
	units := slices.DeleteFunc(slices.Clone(p.units), func(u *unit) bool { return !u.has(target) })
	// A depth-first search lists each unit after those it depends on, and breaks
	// the cycles of an invalid process.
	var forward []*unit
	position, earlier := map[*unit]int{}, c.dependencies(p.root, units)
	var visit func(*unit)
	visit = func(u *unit) {
		if _, seen := position[u]; seen {
			return
		}
		position[u] = 0
		for _, v := range earlier[u] {
			visit(v)
		}
		position[u] = len(units) - 1 - len(forward)
		forward = append(forward, u)
	}
	for _, u := range units {
		visit(u)
	}
	parts := make([]bpelnet.Ordered, len(units))
	for _, u := range forward {
		parts[position[u]].Run = func(f patterns.Fragment) { c.undoUnit(f, scope, u, target, x) }
		for _, v := range earlier[u] {
			if position[u] < position[v] {
				parts[position[v]].After = append(parts[position[v]].After, position[u])
			}
		}
	}
	if c.source.Dialect == bpel.BPEL11 && !bpelnet.IsTotal(parts) {
		c.unordered[scope] = true
	}
	return parts
}

// dependencies returns for each unit the nearest ones on which it has a control dependency.
func (c *compiler) dependencies(root bpel.Activity, units []*unit) map[*unit][]*unit {
	earlier := map[*unit][]*unit{}
	if len(units) < 2 {
		return earlier
	}
	byActivity := map[bpel.Activity]*unit{}
	for _, u := range units {
		byActivity[u.activity] = u
	}
	for _, u := range units {
		from := appendSources([]moment{{activity: u.activity}}, root, c.crossing(u.activity).targets)
		c.walkBack(root, from, func(m moment) bool {
			a := m.activity
			for a != root && byActivity[a] == nil {
				a = a.Base().Parent
			}
			v := byActivity[a]
			if v != nil && v != u && !slices.Contains(earlier[u], v) {
				earlier[u] = append(earlier[u], v)
			}
			return v == nil || v == u
		})
	}
	return earlier
}

func (c *compiler) undoUnit(f patterns.Fragment, scope *bpel.Scope, u *unit, target *bpel.Scope, x context) {
	if c.draft.TooLarge() {
		return
	}
	if u.instance != nil {
		c.undo(f, u.instance, target != nil, x)
		return
	}
	var rounds []bpelnet.Ordered
	for _, round := range slices.Backward(u.rounds) {
		part := bpelnet.Ordered{Run: func(f patterns.Fragment) { bpelnet.PartialOrder(f, c.unwind(scope, round, target, x)) }}
		if u.ordered && len(rounds) > 0 {
			part.After = []int{len(rounds) - 1}
		}
		rounds = append(rounds, part)
	}
	bpelnet.PartialOrder(f, rounds)
}

// undo draws a call of the compensation handler of an instance, by name or as one of all.
func (c *compiler) undo(f patterns.Fragment, in *instance, named bool, x context) {
	f = f.For(in.scope.Element)
	frame := c.newFrame(Frame{Kind: CompensationFrame, Scope: in.scope, Parent: in.frame})
	inner := context{frame: frame, catcher: x.catcher, ledger: newLedger(f, x.ledger, in.scope), handling: &handling{instance: in}}
	pattern := bpelnet.Compensation{
		Record: in.record, Ledger: inner.ledger.Ledger,
		Label:        c.label(inner.does(Compensate, in.scope), "is compensated"),
		MissingReply: func() *patterns.Failure { return c.missingReply(x.catcher, frame) },
		Body:         func(f patterns.Fragment) { c.compensate(f, in, nil, inner) },
	}
	if h := in.scope.CompensationHandler; h != nil {
		pattern.Body = c.activity(h.Body, inner)
		if in.scope.Isolated {
			pattern.Isolation = c.lock(f, h.Body, frame, nil)
		}
	}
	if named && c.source.Dialect == bpel.BPEL11 && !c.repeats(in.scope) {
		pattern.Repeated = c.force(x.catcher, "repeatedCompensation", inner.does(None, in.scope))
	}
	bpelnet.Undo(f, pattern)
}

// repeats reports whether a scope may have several instances within one of its enclosing scope.
func (s *analysis) repeats(scope *bpel.Scope) bool {
	for a := bpel.Activity(scope); a != scope.Enclosing; a = a.Base().Parent {
		if _, loop := a.(*bpel.While); loop || a.Base().Handler != nil {
			return true
		}
	}
	return false
}
