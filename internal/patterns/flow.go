package patterns

import "slices"

// Flow is the pattern of flow (WS-BPEL 2.0, section 11.6). A branch ends with
// a token on its done place whether it completed or was stopped, so one
// transition joins them in either case. The flow owns its links: they are
// unset again when it ends.
//
//	initial ─ fork ─► branch ─► done ─ join  ─► final
//	               ─► branch ─► done ─ abort ─► reset links ─► stopped
func Flow(f Fragment, links []*Link, branches ...Pattern) {
	if len(branches) == 0 {
		Sequence(f)
		return
	}
	f.Abort(f.Initial)
	start, fork := f.Step("fork").From(f.Initial), f.Fork()
	done := make([]Place, len(branches))
	for i, branch := range branches {
		initial := f.Place("branch")
		done[i] = f.Place("done")
		start.To(initial)
		branch(f.Branch(fork).Between(initial, done[i]).StoppedAt(f.Alias(done[i])))
	}
	end := f.Branch(fork)
	join := end.Step("join").From(done...).To(f.Final)
	resets := make([]Pattern, len(links))
	for i, l := range links {
		l.close(join)
		resets[i] = l.reset
	}
	end.StoppedAt(f.before(f.Stopped, "stopping", resets...)).Abort(done...)
}

// An Ordered is a part of a partial order.
type Ordered struct {
	Run Pattern
	// After lists the parts that must end before this one starts. They come earlier in the list.
	After []int
}

// IsTotal reports whether each part follows the one before it.
func IsTotal(parts []Ordered) bool {
	for i := 1; i < len(parts); i++ {
		if !slices.Contains(parts[i].After, i-1) {
			return false
		}
	}
	return true
}

// PartialOrder runs each part as soon as those before it have ended. It is a
// [Sequence] if the order is total, and otherwise a flow with a place for each
// edge of the order.
func PartialOrder(f Fragment, parts []Ordered) {
	runs := make([]Pattern, len(parts))
	for i, part := range parts {
		runs[i] = part.Run
	}
	if IsTotal(parts) {
		Sequence(f, runs...)
		return
	}
	ends := make([]*Transition, len(parts))
	for i, part := range parts {
		runs[i] = func(f Fragment) {
			// Edges carry their tokens after a stop too, and the parts behind them abort.
			inner := f.Between(f.Place("ready"), f.Place("ended"))
			start := f.Transition("await").Moves(f.Initial, inner.Initial)
			for _, j := range part.After {
				edge := f.Place("edge")
				ends[j].To(edge)
				start.From(edge)
			}
			part.Run(inner.StoppedAt(f.Alias(inner.Final)))
			ends[i] = f.Transition("release").Moves(inner.Final, f.Final)
		}
	}
	Flow(f, nil, runs...)
}
