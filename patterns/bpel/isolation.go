package bpel

import "github.com/petrel/petrel/patterns"

// An Isolation is what makes one instance of a scope isolated (WS-BPEL 2.0,
// section 12.8). Each has its own lock, and enters only while its rivals' locks
// are open, so that scopes which share nothing still overlap.
type Isolation struct {
	open    patterns.Place
	entries []*patterns.Transition
	entered []*Link
	held    []heldLink
}

// A heldLink stands in, inside an isolated scope, for a link that leaves it.
type heldLink struct{ inner, outer *Link }

// NewIsolation adds the lock of a scope that the given links enter.
func NewIsolation(f patterns.Fragment, entering []*Link) *Isolation {
	return &Isolation{open: f.Status("unlocked", true), entered: entering}
}

// Hold returns the link that activities of the scope use in place of l, which
// leaves it. Its value becomes that of l when the scope completes.
func (i *Isolation) Hold(f patterns.Fragment, l *Link) *Link {
	inner := NewLink(f)
	i.held = append(i.held, heldLink{inner, l})
	return inner
}

// Exclude keeps i from entering while the rival runs. The scope of i must have been drawn.
//
// A scope with a rival also waits for its entering links before it takes the
// lock. It would otherwise keep out a rival that is to determine one of them,
// and deadlock where a serial order exists.
func (i *Isolation) Exclude(rival *Isolation) {
	for _, entry := range i.entries {
		entry.Reads(rival.open)
		for _, l := range i.entered {
			entry.Reads(l.set)
		}
	}
	i.entered = nil
}

func (i *Isolation) enter(t *patterns.Transition) {
	if i != nil {
		i.await(t.From(i.open))
	}
}

// await makes t wait for the rivals.
func (i *Isolation) await(t *patterns.Transition) {
	if i != nil {
		i.entries = append(i.entries, t)
	}
}

// An ending is one of the ways in which a scope ends.
type ending uint8

const (
	completed ending = iota
	handled          // a fault handler has completed
	stopped          // it was terminated, or has passed a fault on
)

// leave returns the chores that release the held links and the lock.
func (i *Isolation) leave(how ending) []patterns.Pattern {
	if i == nil {
		return nil
	}
	var chores []patterns.Pattern
	for _, l := range i.held {
		chores = append(chores, func(f patterns.Fragment) {
			l.inner.resetting(f, func(t *patterns.Transition, wasTrue bool) {
				switch {
				case how == completed && wasTrue:
					l.outer.determine(t, l.outer.True)
				case how != stopped:
					l.outer.determine(t, l.outer.False)
				}
			})
		})
	}
	return append(chores, func(f patterns.Fragment) { f.Pass("unlock").To(i.open) })
}
