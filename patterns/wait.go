package patterns

// Wait is the pattern of wait (WS-BPEL 2.0, section 10.7). The net has no
// clock, so the timer may expire at any moment after it is set.
//
//	initial ─ set ─► waiting ─ expire ─► final
func Wait(f Fragment, set Action, expire Label) {
	if set.Fails {
		Throw(f, set.Failures...)
		return
	}
	waiting := f.Place("waiting")
	Basic(f.Between(f.Initial, waiting), "set", set)
	Empty(f.Between(waiting, f.Final), "expire", expire)
}
