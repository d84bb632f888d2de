package patterns

import (
	"slices"

	"github.com/petrel/petrel/petri"
)

// facts is a [petri.Process] over the nodes of a draft.
type facts struct {
	elements   []*petri.Element
	ended      petri.Predicate
	activities []*Activity
	activityOf map[*petri.Element]*Activity
	conditions []condition
	limits     []petri.Limit
	loops      []*Loop
}

// A condition is an outcome, a wait or, if it names a property, a hazard.
type condition struct {
	kind     conditionKind
	property string
	petri.Condition
}

type conditionKind uint8

const (
	outcome conditionKind = iota
	qualifier
	wait
	hazard
)

// A Loop is one instance of a loop. See [petri.Loop].
type Loop struct {
	Repeats, Entries []*Transition
	Proved           bool

	element *petri.Element
	exits   []*Transition
}

// An Activity collects the nodes of all instances of an activity. See [petri.Activity].
type Activity struct {
	Starts, Completions, Faults []*Transition
	// Running lists the places whose tokens mean that it is running.
	Running []Place

	element *petri.Element
	spans   [][2]Place // further running places: those for control within each half-open range
}

// Elements appends to [petri.Process.Elements].
func (d *Draft) Elements(elements ...*petri.Element) {
	d.facts.elements = append(d.facts.elements, elements...)
}

// Ended sets [petri.Process.Ended].
func (d *Draft) Ended(when petri.Predicate) { d.facts.ended = when }

// Activity returns the entry of an activity. Entries are listed in the order
// of their first use, and one without transitions is a dead activity.
func (d *Draft) Activity(element *petri.Element) *Activity {
	a := d.facts.activityOf[element]
	if a == nil {
		if d.facts.activityOf == nil {
			d.facts.activityOf = map[*petri.Element]*Activity{}
		}
		a = &Activity{element: element}
		d.facts.activityOf[element] = a
		d.facts.activities = append(d.facts.activities, a)
	}
	return a
}

// Track fills f with an instance of the activity f.Element() and enters it
// into the activity's entry: it starts by taking the token from f.Initial,
// runs on the places that fill adds, and completes by marking f.Final, unless
// fill lists the completions itself.
func (f Fragment) Track(fill Pattern) {
	d := f.draft
	a := d.Activity(f.Element())
	firstPlace, completions := Place(len(d.places)), len(a.Completions)
	initial, final := d.watch(f.Initial), d.watch(f.Final)
	takers, givers := len(initial.takers), len(final.givers)
	if d.Observes(f.Element()) {
		inner := f.Between(f.Place("started"), f.Place("completing"))
		Empty(f.Between(f.Initial, inner.Initial), "start", Label{})
		fill(inner)
		Empty(f.Between(inner.Final, f.Final), "complete", Label{})
	} else {
		fill(f)
	}
	a.spans = append(a.spans, [2]Place{firstPlace, Place(len(d.places))})
	a.Starts = append(a.Starts, initial.takers[takers:]...)
	if len(a.Completions) == completions {
		a.Completions = append(a.Completions, final.givers[givers:]...)
	}
}

// Ends tells, if f.Element() is an activity, the step by which it completes and
// the region whose faults are its own.
func (f Fragment) Ends(completion *Transition, body *Region) {
	if a := f.draft.facts.activityOf[f.Element()]; a != nil {
		a.Completions, a.Faults = append(a.Completions, completion), append(a.Faults, body.faults...)
	}
}

// A watch lists the transitions, other than those on a stop, that have come to
// take from a place or give to it.
type watch struct{ takers, givers []*Transition }

func (d *Draft) watch(p Place) *watch {
	if d.places[p].watch == nil {
		d.places[p].watch = &watch{}
	}
	return d.places[p].watch
}

// Observes reports whether [Options.Observe] names the element.
func (d *Draft) Observes(e *petri.Element) bool {
	return slices.ContainsFunc(d.Options.Observe, func(name string) bool { return name == e.Label() || name == e.ID })
}

// Outcome adds to [petri.Process.Outcomes]. Like waits and hazards, outcomes
// with equal element and text become one, and those that pruning has made
// impossible are dropped.
func (d *Draft) Outcome(element *petri.Element, text string, when petri.Predicate) {
	d.addCondition(outcome, "", element, text, when)
}

// Qualifier adds an outcome that qualifies another, and so is listed after all those.
func (d *Draft) Qualifier(element *petri.Element, text string, when petri.Predicate) {
	d.addCondition(qualifier, "", element, text, when)
}

// Wait adds to [petri.Process.Waits].
func (d *Draft) Wait(element *petri.Element, text string, when petri.Predicate) {
	d.addCondition(wait, "", element, text, when)
}

// Hazard adds to [petri.Process.Hazards].
func (d *Draft) Hazard(property string, element *petri.Element, text string, when petri.Predicate) {
	d.addCondition(hazard, property, element, text, when)
}

func (d *Draft) addCondition(kind conditionKind, property string, element *petri.Element, text string, when petri.Predicate) {
	remark := petri.Remark{Element: element, Text: text}
	d.facts.conditions = append(d.facts.conditions, condition{kind, property, petri.Condition{Remark: remark, When: when}})
}

// Limit records that the net has room for only [Options.Bound] instances of
// the element, and where the standard would allow another.
func (d *Draft) Limit(element *petri.Element, reached petri.Predicate) {
	d.facts.limits = append(d.facts.limits, petri.Limit{Element: element, Instances: d.Options.Bound(element), Reached: reached})
}

// Loop records that the element may repeat for ever, and the transitions that leave it.
func (d *Draft) Loop(element *petri.Element, exits ...*Transition) *Loop {
	l := &Loop{element: element, exits: exits}
	d.facts.loops = append(d.facts.loops, l)
	return l
}

func (r *Result) process() *petri.Process {
	facts := &r.draft.facts
	p := &petri.Process{Elements: facts.elements, Ended: r.Predicate(facts.ended), Activities: r.activities()}
	type conditionKey struct {
		kind     conditionKind
		property string
		remark   petri.Remark
	}
	var later []petri.Condition
	for _, same := range groupBy(facts.conditions, func(c condition) conditionKey { return conditionKey{c.kind, c.property, c.Remark} }) {
		c := same[0]
		if c.When = anyOf(r, same, func(c condition) petri.Predicate { return c.When }); never(c.When) {
			continue
		}
		switch c.kind {
		case outcome:
			p.Outcomes = append(p.Outcomes, c.Condition)
		case qualifier:
			later = append(later, c.Condition)
		case wait:
			p.Waits = append(p.Waits, c.Condition)
		case hazard:
			p.Hazards = append(p.Hazards, petri.Hazard{Property: c.property, Condition: c.Condition})
		}
	}
	p.Outcomes = append(p.Outcomes, later...)
	for _, same := range groupBy(facts.limits, func(l petri.Limit) *petri.Element { return l.Element }) {
		l := same[0]
		if l.Reached = anyOf(r, same, func(l petri.Limit) petri.Predicate { return l.Reached }); !never(l.Reached) {
			p.Limits = append(p.Limits, l)
		}
	}
	for _, same := range groupBy(facts.loops, func(l *Loop) *petri.Element { return l.element }) {
		merged, endless := petri.Loop{Element: same[0].element, Proved: same[0].Proved}, len(same[0].exits) == 0
		for _, l := range same {
			merged.Exits = append(merged.Exits, r.Transitions(l.exits...)...)
			merged.Repeats = append(merged.Repeats, r.Transitions(l.Repeats...)...)
			merged.Entries = append(merged.Entries, r.Transitions(l.Entries...)...)
		}
		if endless || len(merged.Exits)+len(merged.Repeats) > 0 {
			p.Loops = append(p.Loops, merged)
		}
	}
	return p
}

func (r *Result) activities() []petri.Activity {
	// Nested activities run on nested ranges of places, so all share one array of terms.
	var terms []petri.Arc
	before := make([]int, len(r.places)+1)
	for p, id := range r.places {
		if id != pruned && !r.draft.places[p].status {
			terms = append(terms, petri.Arc{Place: id, Weight: -1})
		}
		before[p+1] = len(terms)
	}
	activities := make([]petri.Activity, len(r.draft.facts.activities))
	for i, a := range r.draft.facts.activities {
		running := []petri.Predicate{r.Predicate(Marked(a.Running...))}
		for _, span := range a.spans {
			if from, to := before[span[0]], before[span[1]]; from < to {
				running = append(running, petri.AtMost{Sum: terms[from:to:to], Bound: -1})
			}
		}
		activities[i] = petri.Activity{
			Element:     a.element,
			Starts:      r.Transitions(a.Starts...),
			Completions: r.Transitions(a.Completions...),
			Faults:      r.Transitions(a.Faults...),
			Running:     junction[petri.Or](running, true),
		}
		if never(activities[i].Running) && len(activities[i].Starts) > 0 {
			activities[i].Running = nil // it is atomic, and only [Options.Observe] can show it running
		}
	}
	return activities
}

func anyOf[T any](r *Result, items []T, predicate func(T) petri.Predicate) petri.Predicate {
	if !r.draft.Spend(len(items)) {
		return petri.Const(false) // and Build fails
	}
	operands := make(petri.Or, len(items))
	for i, item := range items {
		operands[i] = predicate(item)
	}
	return r.Predicate(operands)
}

func never(p petri.Predicate) bool {
	c, constant := p.(petri.Const)
	return constant && !bool(c)
}

// groupBy partitions items by key, in the order in which the keys first occur.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := make(map[K]int, len(items))
	for i, item := range items {
		if group, known := index[key(item)]; known {
			groups[group] = append(groups[group], item)
		} else {
			index[key(item)], groups = len(groups), append(groups, items[i:i+1:i+1])
		}
	}
	return groups
}
