package bpmn

// Unlimited is the maximum of a loop that has none.
const Unlimited = -1

// A Loop is a standard loop (13.3.6), or a sequential multi-instance activity (13.3.7).
type Loop struct {
	Body       Pattern
	TestBefore bool
	// Maximum is the number of iterations after which it ends, or Unlimited.
	Maximum int
	// Begin labels its start, and First the iteration that needs no test.
	Begin, First Label
	// Repeat and Leave are nil where the test cannot go that way.
	Repeat, Leave *Label
	// Entries tags its first step, Repeats the one that starts another iteration, and Exits those that leave it.
	Entries, Repeats, Exits *Tag
}

// Draw is the [Pattern] of the loop. A place holds the iterations that are left.
func (l Loop) Draw(f Frame, final Arcs) Arcs {
	f = f.Forgetting()
	entered, testing := f.Place("entered"), f.Place("testing")
	iterate := l.Body(f, Put(testing))
	var left []*Place
	if l.Maximum != Unlimited {
		left = []*Place{f.Status("left", Exactly(max(l.Maximum, 1)))}
	}
	final = Join(Tagged(l.Exits), f.Forget(final, nil))

	first := Put(testing)
	if !l.TestBefore && l.Maximum != 0 {
		first = Choose(f, "first", Option{l.First, Join(Take(left...), iterate)})
	}
	f.Step("begin", Take(entered), Put(left...).Times(max(l.Maximum, 0)), first, Tagged(l.Entries)).Label(l.Begin)
	if l.Repeat != nil {
		f.Step("repeat", Take(testing), Take(left...), iterate, Tagged(l.Repeats)).Label(*l.Repeat)
	}
	if l.Leave != nil {
		f.Step("leave", Take(testing), Read(left...), final).Label(*l.Leave)
	}
	if left != nil {
		f.Step("exhaust", Take(testing), Empty(left...), final).Says("has made all its iterations")
	}
	return Put(entered)
}
