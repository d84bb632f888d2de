package workflow

import (
	"slices"
	"strconv"
)

// An Option is one way in which a choice can go.
type Option struct {
	Label Label
	Arcs  Arcs
}

// Choose returns arcs that lead to one of the options.
func Choose(f Frame, role string, options ...Option) Arcs {
	choosing := f.Place(role)
	for _, o := range options {
		f.Step("choose", Take(choosing), o.Arcs).Label(o.Label)
	}
	return Put(choosing)
}

// Exclusive is the exclusive gateway (13.4.2), and any other node that passes
// each token on at once: one token from any input takes one option.
func Exclusive(f Frame, inputs []*Place, options ...Option) {
	if len(inputs) > 1 && len(options) > 1 {
		options = []Option{{Arcs: Choose(f, "merged", options...)}}
	}
	for _, in := range inputs {
		for _, o := range options {
			f.Step("pass", Take(in), o.Arcs).Label(o.Label)
		}
	}
}

// Parallel is the parallel gateway (13.4.1): it takes one token from each input.
func Parallel(f Frame, inputs []*Place, label Label, final Arcs) {
	if len(inputs) > 0 {
		f.Step("pass", Take(inputs...), final).Label(label)
	}
}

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
	f = f.Holding(AtMost(f.capacity.Max)).Collecting(deciding)
	// none and some lead on, depending on whether a branch has been taken.
	var none, some Arcs
	if otherwise != nil {
		none = Choose(f, "none-holds", *otherwise)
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
	return none
}
