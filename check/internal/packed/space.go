package packed

import (
	"cmp"

	"github.com/petrel/petrel/check/internal/store"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// A State numbers the markings of a [Space] from 0, in the order of their discovery.
type State = store.ID

// A Space is an exact set of markings with a cursor on one of them. It starts
// with the initial marking, as state 0. It is not safe for concurrent use.
type Space struct {
	coder
	keys *store.Table
	key  []uint64 // scratch
	at   State
	// err is set if there was no memory even for the initial marking.
	err error
}

// NewSpace returns a space whose memory lasts as long as the meter.
func NewSpace(n *Net, meter *budget.Meter) *Space {
	s := &Space{coder: newCoder(n, likelyWidth(n), meter)}
	s.keys, s.key = store.NewTable(s.tree.Words(), meter), make([]uint64, s.tree.Words())
	_, _, s.err = s.keys.Add(s.key)
	return s
}

// Net returns the net whose markings s holds.
func (s *Space) Net() *Net { return s.cursor.net }

// Len returns the number of states.
func (s *Space) Len() int { return max(1, s.keys.Len()) }

// At returns the state at the cursor.
func (s *Space) At() State { return s.at }

// Marking is [Cursor.Marking].
func (s *Space) Marking() petri.Marking { return s.cursor.marking }

// Enabled is [Cursor.Enabled].
func (s *Space) Enabled() []petri.Transition { return s.cursor.Enabled() }

// Goto moves the cursor, in time proportional to the difference of the markings.
func (s *Space) Goto(state State) {
	if state != s.at {
		s.at = state
		s.move(s.keys.Key(state))
	}
}

// Successor returns the state that t leads to from the cursor, where it must be
// enabled, and whether that state is new. The cursor stays. An error is a
// [*budget.Exceeded].
func (s *Space) Successor(t petri.Transition) (state State, fresh bool, err error) {
	if err := s.flipFor(t); err != nil {
		return 0, false, err
	}
	return s.add()
}

// Add is like [Space.Successor] for any marking, and reads all of it.
func (s *Space) Add(m petri.Marking) (state State, fresh bool, err error) {
	s.flipTo(m)
	return s.add()
}

func (s *Space) add() (state State, fresh bool, err error) {
	err = s.err
	if err == nil && s.outgrown() {
		err = s.rebuild(len(s.digits)*9/8, func(State) bool { return true })
	}
	if err == nil {
		err = s.tree.Encode(s.key, s.flips)
	}
	if err == nil {
		state, fresh, err = s.keys.Add(s.key)
	}
	if err != nil {
		return 0, false, err
	}
	return state, fresh, s.meter.Tick(int64(s.keys.Len()))
}

// Retain drops the states that keep rejects and gives their memory back. The
// others are numbered anew in the same order. The cursor must be on one of them.
func (s *Space) Retain(keep func(State) bool) error { return s.rebuild(s.tree.Width(), keep) }

// rebuild copies the states to be kept into a tree that is no narrower. After an
// error the space is unchanged.
func (s *Space) rebuild(width int, keep func(State) bool) (err error) {
	tree := store.NewTree(width, s.meter)
	keys, key := store.NewTable(tree.Words(), s.meter), make([]uint64, tree.Words())
	// The trees' cursors move in step, so that a difference in one applies to the other.
	flips := s.tree.Move(make([]uint64, s.tree.Words()), nil)
	var at State
	for state := State(0); int(state) < s.keys.Len() && err == nil; state++ {
		if !keep(state) {
			continue
		}
		if state == s.at {
			at = State(keys.Len())
		}
		flips = s.tree.Move(s.keys.Key(state), flips[:0])
		if err = cmp.Or(tree.Encode(key, flips), s.meter.Step()); err == nil {
			tree.Move(key, flips[:0])
			_, _, err = keys.Add(key)
		}
	}
	if err == nil {
		s.tree, s.keys, s.key, s.at, tree, keys = tree, keys, key, at, s.tree, s.keys
	}
	s.tree.Move(s.keys.Key(s.at), flips[:0])
	tree.Free()
	keys.Free()
	return err
}
