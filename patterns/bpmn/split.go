package bpmn

import (
	"slices"
	"strconv"
)

// A Branch is a flow whose condition may or may not hold.
type Branch struct {
	Arcs       Arcs
	Take, Skip Label
}

// Split returns arcs that lead to each branch whose condition holds (13.4.3),
// and to otherwise if none does. If otherwise is nil, one of them holds.
//
// It decides the branches in turn, so that its size is linear. A join must not
// look at its inputs in between: it waits for the group deciding to be empty.
func Split(f Frame, branches []Branch, otherwise *Option, deciding *Group) Arcs {
	// One place stands for all of a long split, or a wide join would test each of them for each input.
	var begin, end Arcs
	if f = f.Holding(AtMost(f.capacity.Max)); len(branches) > 2 {
		splitting := f.Collecting(deciding).Place("splitting")
		begin, end = Put(splitting), Take(splitting)
	} else {
		f = f.Collecting(deciding)
	}
	return Join(begin, decide(f, branches, fallBack(f, otherwise, end), end, Arcs{}))
}

// A HeldSplit is a [Split] that sends no token on before it has decided all
// branches. Otherwise one could run ahead and change what the next condition reads.
type HeldSplit struct {
	// Always are the flows without a condition.
	Always    []Arcs
	Branches  []Branch
	Otherwise *Option
	// Several fires before the tokens go, if there may be more than one.
	Several Arcs
	// Deciding is as for [Split]. Testing is marked only between the tests, which wait for no token of control.
	Deciding, Testing *Group
	// Spills lets it drop the token for a flow that is at a [Harmless] cut. It cannot take back
	// its decision, so on a cycle it would otherwise wait for room that only it can make.
	Spills bool
	// Queued lets tokens wait before it, so that the step which brings one, and may write, is never held up.
	Queued bool
}

// Draw returns the arcs that begin the split.
func (s HeldSplit) Draw(f Frame) Arcs {
	if s.Queued {
		s.Queued = false
		queue := f.Collecting(s.Deciding).Place("to-split")
		f.Step("split", Take(queue), s.Draw(f))
		return Put(queue)
	}
	f = f.Holding(AtMost(1))
	splitting := f.Collecting(s.Deciding).Place("splitting")
	begin, end, second := Put(splitting), Join(Take(splitting), Join(s.Always...)), s.Several
	if len(s.Always) > 0 {
		begin, second = Join(begin, s.Several), Arcs{}
	}
	release, branches := end, slices.Clone(s.Branches)
	for i, b := range slices.Backward(branches) {
		role := "branch" + strconv.Itoa(i+1)
		chosen, turn := f.Place(role+"-chosen"), f.Place(role+"-turn")
		f.Step(role+"-release", Take(turn, chosen), b.Arcs, release)
		for _, p := range b.Arcs.Put {
			if s.Spills && p.capacity.cut != nil && p.capacity.cut.Kind == Harmless {
				f.Step(role+"-spill", Take(turn, chosen), Read(slices.Repeat([]*Place{p}, p.capacity.Max)...), release)
			}
		}
		f.Step(role+"-pass-over", Take(turn), Empty(chosen), release)
		branches[i].Arcs, release = Put(chosen), Put(turn)
	}
	return Join(begin, decide(f.Collecting(s.Testing), branches, fallBack(f, s.Otherwise, end), release, second))
}

// fallBack returns the arcs that lead to otherwise and end, or nil if there is no such option.
func fallBack(f Frame, otherwise *Option, end Arcs) *Arcs {
	if otherwise == nil {
		return nil
	}
	return new(Choose(f, "none-holds", Option{otherwise.Label, Join(otherwise.Arcs, end)}))
}

// decide draws the tests of a split. They lead to some if a branch has been taken, and else to otherwise.
// Each branch that is taken after another also fires further.
func decide(f Frame, branches []Branch, otherwise *Arcs, some, further Arcs) (none Arcs) {
	if otherwise != nil {
		none = *otherwise
	}
	for i, b := range slices.Backward(branches) {
		role := "branch" + strconv.Itoa(i+1)
		first := f.Place(role)
		f.Step(role+"-take", Take(first), b.Arcs, some).Label(b.Take)
		if otherwise != nil || i < len(branches)-1 {
			f.Step(role+"-skip", Take(first), none).Label(b.Skip)
		}
		if none = Put(first); i > 0 {
			next := f.Place(role + "-further")
			f.Step(role+"-take-too", Take(next), b.Arcs, further, some).Label(b.Take)
			f.Step(role+"-skip-too", Take(next), some).Label(b.Skip)
			some = Put(next)
		}
	}
	return none
}
