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
	// none and some lead on, depending on whether a branch has been taken.
	none, some := Arcs{}, end
	if otherwise != nil {
		none = Choose(f, "none-holds", Option{otherwise.Label, Join(otherwise.Arcs, end)})
	}
	for i, b := range slices.Backward(branches) {
		role := "branch" + strconv.Itoa(i+1)
		first := f.Place(role)
		f.Step(role+"-take", Take(first), b.Arcs, some).Label(b.Take)
		if otherwise != nil || i < len(branches)-1 {
			f.Step(role+"-skip", Take(first), none).Label(b.Skip)
		}
		if none = Put(first); i > 0 {
			further := f.Place(role + "-further")
			f.Step(role+"-take-too", Take(further), b.Arcs, some).Label(b.Take)
			f.Step(role+"-skip-too", Take(further), some).Label(b.Skip)
			some = Put(further)
		}
	}
	return Join(begin, none)
}
