package bpel

import "github.com/petrel/petrel/patterns"

// Flow is the pattern of flow (WS-BPEL 2.0, section 11.6). A branch ends with
// a token on its done place whether it completed or was stopped, so one
// transition joins them in either case. The flow owns its links: they are
// unset again when it ends.
//
//	initial ─ fork ─► branch ─► done ─ join  ─► final
//	               ─► branch ─► done ─ abort ─► reset links ─► stopped
func Flow(f patterns.Fragment, links []*Link, branches ...patterns.Pattern) {
	if len(branches) == 0 {
		patterns.Sequence(f)
		return
	}
	f.Abort(f.Initial)
	start, fork := f.Step("fork").From(f.Initial), f.Fork()
	done := make([]patterns.Place, len(branches))
	for i, branch := range branches {
		initial := f.Place("branch")
		done[i] = f.Place("done")
		start.To(initial)
		branch(f.Branch(fork).Between(initial, done[i]).StoppedAt(f.Alias(done[i])))
	}
	end := f.Branch(fork)
	join := end.Step("join").From(done...).To(f.Final)
	resets := make([]patterns.Pattern, len(links))
	for i, l := range links {
		l.close(join)
		resets[i] = l.reset
	}
	end.StoppedAt(f.Before(f.Stopped, "stopping", resets...)).Abort(done...)
}
