package bpel

import "github.com/petrel/petrel/patterns"

// Wait is the pattern of wait (WS-BPEL 2.0, section 10.7). The net has no
// clock, so the timer may expire at any moment after it is set.
//
//	initial ─ set ─► waiting ─ expire ─► final
func Wait(f patterns.Fragment, set patterns.Action, expire patterns.Label) {
	if set.Fails {
		Throw(f, set.Failures...)
		return
	}
	waiting := f.Place("waiting")
	patterns.Basic(f.Between(f.Initial, waiting), "set", set)
	patterns.Empty(f.Between(waiting, f.Final), "expire", expire)
}
