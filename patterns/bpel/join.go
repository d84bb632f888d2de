package bpel

import (
	"fmt"

	"github.com/petrel/petrel/patterns"
	"github.com/petrel/petrel/petri"
)

// A Join describes how an activity waits for its incoming links (WS-BPEL 2.0, section 11.6.2).
type Join struct {
	Links     []*Link
	Condition Formula
	// Failure raises joinFailure. If it is nil, that fault is suppressed, and
	// a false condition skips the activity and eliminates Skipped.
	Failure *patterns.Failure
	Skipped DeadPath
}

// A Formula is a join condition. It is one of [Status], [Constant], [Not],
// [And], [Or], [Equal] and [Opaque].
type Formula interface {
	// branch leads a token from one place to yes or no. Operands are evaluated
	// one after the other, so the size is linear in that of the formula. The token
	// can be aborted at every point, which lets a checker drain a stopped region
	// without looking at the links.
	branch(f patterns.Fragment, from, yes, no patterns.Place)
}

type (
	// Status is the value of a link.
	Status struct{ *Link }
	// Constant is true or false.
	Constant bool
	// Not negates its operand.
	Not struct{ Operand Formula }
	// And is true if all its operands are, of which it has at least one.
	And []Formula
	// Or is true if one of its operands is, of which it has at least one.
	Or []Formula
	// Equal is true if its two operands have the same value.
	Equal [2]Formula
	// Opaque is a condition that only the data can decide.
	Opaque struct {
		True, False patterns.Label
		Failures    []patterns.Failure
	}
)

func (s Status) branch(f patterns.Fragment, from, yes, no patterns.Place) {
	f.Abort(from)
	f.Transition("true").Moves(from, yes).Reads(s.True)
	f.Transition("false").Moves(from, no).Reads(s.False)
}

func (c Constant) branch(f patterns.Fragment, from, yes, no patterns.Place) {
	if !c {
		yes = no
	}
	f.Abort(from)
	f.Transition("constant").Moves(from, yes)
}

func (n Not) branch(f patterns.Fragment, from, yes, no patterns.Place) {
	n.Operand.branch(f, from, no, yes)
}

func (a And) branch(f patterns.Fragment, from, yes, no patterns.Place) {
	for _, operand := range a[:len(a)-1] {
		next := f.Place("operand")
		operand.branch(f, from, next, no)
		from = next
	}
	a[len(a)-1].branch(f, from, yes, no)
}

func (o Or) branch(f patterns.Fragment, from, yes, no patterns.Place) {
	negated := make(And, len(o))
	for i, operand := range o {
		negated[i] = Not{operand}
	}
	negated.branch(f, from, no, yes)
}

// branch keeps the value of the first operand on a status place, rather than draw the second twice.
func (e Equal) branch(f patterns.Fragment, from, yes, no patterns.Place) {
	var first, second, kept [2]patterns.Place
	for i := range first {
		first[i], second[i], kept[i] = f.Place("operand"), f.Place("operand"), f.Status("kept", false)
	}
	between := f.Place("operand")
	keeping := f.StoppedAt(f.Before(f.Stopped, "stopping", patterns.AnyOne("forget", kept[:], 0)))
	e[0].branch(f, from, first[0], first[1])
	e[1].branch(keeping, between, second[0], second[1])
	for i := range first {
		f.Abort(first[i])
		keeping.Abort(second[i])
		f.Transition("keep").Moves(first[i], between).To(kept[i])
		f.Transition("same").From(second[i], kept[i]).To(yes)
		f.Transition("different").From(second[1-i], kept[i]).To(no)
	}
}

func (o Opaque) branch(f patterns.Fragment, from, yes, no patterns.Place) {
	f.MayFail(from, o.Failures)
	f.Step("true").Moves(from, yes).Label(o.True)
	f.Step("false").Moves(from, no).Label(o.False)
}

// Target is the pattern of an activity with incoming links.
//
//	initial ─ determined ─► condition ─ join ─► activity ─► final
//	                                  ─ skip ─► final, or fail
func Target(f patterns.Fragment, j Join, activity patterns.Pattern) {
	start := f.Before(f.Final, "joined", activity)
	f.Abort(f.Initial)
	for _, l := range j.Links {
		text := fmt.Sprintf("%s waits for %s", f.Element(), l.f.Element())
		f.Draft().Wait(f.Element(), text, petri.And{patterns.Marked(f.Initial), patterns.Marked(l.unset)})
	}
	if only, ok := j.Condition.(Status); ok && len(j.Links) == 1 {
		// The usual join needs one step, which also spends the value.
		spend := func(t *patterns.Transition, value patterns.Place) {
			t.From(f.Initial).Moves(only.awaited, only.passed).Moves(value, only.spent)
		}
		spend(f.Step("join").To(start), only.True)
		spend(j.refuse(f), only.False)
		return
	}
	determined, yes, no := f.Place("determined"), f.Place("true"), f.Place("false")
	await := f.Step("await").Moves(f.Initial, determined)
	j.Condition.branch(f, determined, yes, no)
	f.Abort(yes)
	f.Abort(no)
	accept, refuse := f.Transition("join").Moves(yes, start), j.refuse(f).From(no)
	for _, l := range j.Links {
		await.Reads(l.set)
		l.abandon(accept)
		l.abandon(refuse)
	}
}

func (j Join) refuse(f patterns.Fragment) *patterns.Transition {
	if j.Failure != nil {
		return f.Fail(*j.Failure)
	}
	skip := f.Step("skip").To(f.Final).Says("is skipped, as its join condition is false")
	j.Skipped.eliminate(skip)
	return skip
}

// An Outgoing is a link as its source sees it.
type Outgoing struct {
	*Link
	// Condition is the transition condition: a [Constant] or [Opaque].
	Condition Formula
}

// Source returns the parts that determine, in order, the outgoing links of an
// activity that has completed. Neighbours with constant conditions share a transition.
func Source(links []Outgoing) []patterns.Pattern {
	var parts []patterns.Pattern
	for len(links) > 0 {
		if condition, ok := links[0].Condition.(Opaque); ok {
			l := links[0].Link
			parts, links = append(parts, func(f patterns.Fragment) {
				l.determine(patterns.Basic(f, "true", patterns.Action{Label: condition.True, Failures: condition.Failures}), l.True)
				l.determine(f.Step("false").Moves(f.Initial, f.Final).Label(condition.False), l.False)
			}), links[1:]
			continue
		}
		n := 0
		for ; n < len(links); n++ {
			if _, ok := links[n].Condition.(Constant); !ok {
				break
			}
		}
		parts, links = append(parts, constantLinks(links[:n])), links[n:]
	}
	return parts
}

func constantLinks(links []Outgoing) patterns.Pattern {
	return func(f patterns.Fragment) {
		t := patterns.Empty(f, "signal", patterns.Label{})
		for _, l := range links {
			if l.Condition.(Constant) {
				l.determine(t, l.True)
			} else {
				l.determine(t, l.False)
			}
		}
	}
}
