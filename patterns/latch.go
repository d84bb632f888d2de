package patterns

// A Latch is a fact that becomes true once and for all, such as that the
// process instance has been created.
type Latch struct{ unset, set Place }

// NewLatch adds a latch that is not set.
func NewLatch(f Fragment) *Latch { return &Latch{f.Status("unset", true), f.Status("set", false)} }

// Set is the chore that sets the latch.
func (l *Latch) Set(f Fragment) { l.setting(func() *Transition { return f.pass("latch") }) }

func (l *Latch) setting(add func() *Transition) {
	add().Moves(l.unset, l.set)
	add().Reads(l.set)
}
