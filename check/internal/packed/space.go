package packed

import (
	"math"
	"math/bits"

	"github.com/petrel/petrel/check/internal/store"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// A State numbers the markings of a [Space] from 0, in the order of their discovery.
type State = store.ID

// maxTokens leaves room to add a weight without overflow.
const maxTokens = math.MaxInt >> 1

// A Space is an exact set of markings with a cursor on one of them. It starts
// with the initial marking, as state 0. It is not safe for concurrent use.
//
// A marking is stored as the binary digits in which it differs from the initial
// one. A digit is given a bit of the vector when it first changes. So no bound
// has to be known, a place that grows disturbs no stored state, and places that
// change together lie together.
type Space struct {
	cursor  *Cursor
	meter   *budget.Meter
	vectors *store.Vectors
	at      State
	// err is set if there was no memory even for the initial marking.
	err error

	// lowBit[p] is the bit of the lowest digit of p, and highBits[p] has those
	// of the others. Bits are numbered from 1 here, so that 0 means none yet.
	lowBit   []int32
	highBits [][]int32
	digits   []digit // by bit
	flips    []int32
}

type digit struct {
	place petri.Place
	shift uint8
}

// NewSpace returns a space whose memory lasts as long as the meter.
func NewSpace(n *Net, meter *budget.Meter) *Space {
	s := &Space{cursor: NewCursor(n), meter: meter, lowBit: make([]int32, n.NumPlaces())}
	width := 0
	for p, tokens := range s.Marking() {
		if len(n.Increasers(petri.Place(p)))+len(n.Decreasers(petri.Place(p))) > 0 {
			width += max(1, bits.Len(uint(tokens)))
		}
	}
	s.vectors = store.NewVectors(width, meter)
	_, _, s.err = s.vectors.Add(nil)
	return s
}

// Net returns the net whose markings s holds.
func (s *Space) Net() *Net { return s.cursor.net }

// Len returns the number of states.
func (s *Space) Len() int { return max(1, s.vectors.Len()) }

// At returns the state at the cursor.
func (s *Space) At() State { return s.at }

// Marking is [Cursor.Marking].
func (s *Space) Marking() petri.Marking { return s.cursor.marking }

// Enabled is [Cursor.Enabled].
func (s *Space) Enabled() []petri.Transition { return s.cursor.Enabled() }

// Goto moves the cursor, in time proportional to the difference of the markings.
func (s *Space) Goto(state State) {
	if state == s.at {
		return
	}
	s.at, s.flips = state, s.vectors.Move(state, s.flips[:0])
	for _, bit := range s.flips {
		d := s.digits[bit]
		s.cursor.Set(d.place, s.cursor.marking[d.place]^1<<(d.shift&63))
	}
}

// Successor returns the state that t leads to from the cursor, where it must be
// enabled, and whether that state is new. The cursor stays. An error is a
// [*budget.Exceeded].
func (s *Space) Successor(t petri.Transition) (state State, fresh bool, err error) {
	s.flips = s.flips[:0]
	for _, a := range s.cursor.net.Effect(t) {
		tokens := s.cursor.marking[a.Place] + a.Weight
		if uint(tokens) > maxTokens {
			return 0, false, s.meter.Exceeded(budget.Tokens, maxTokens)
		}
		s.change(a.Place, tokens)
	}
	return s.add()
}

// Add is like [Space.Successor] for any marking, and reads all of it.
func (s *Space) Add(m petri.Marking) (state State, fresh bool, err error) {
	s.flips = s.flips[:0]
	for p, tokens := range m {
		if tokens != s.cursor.marking[p] {
			s.change(petri.Place(p), tokens)
		}
	}
	return s.add()
}

// change notes the bits that must flip for p to hold so many tokens.
func (s *Space) change(p petri.Place, tokens int) {
	for diff := uint(tokens ^ s.cursor.marking[p]); diff != 0; diff &= diff - 1 {
		bit, shift := &s.lowBit[p], bits.TrailingZeros(diff)
		if shift > 0 {
			if s.highBits == nil {
				s.highBits = make([][]int32, len(s.lowBit))
			}
			for len(s.highBits[p]) < shift {
				s.highBits[p] = append(s.highBits[p], 0)
			}
			bit = &s.highBits[p][shift-1]
		}
		if *bit == 0 {
			s.digits = append(s.digits, digit{p, uint8(shift)})
			*bit = int32(len(s.digits))
		}
		s.flips = append(s.flips, *bit-1)
	}
}

func (s *Space) add() (state State, fresh bool, err error) {
	if s.err != nil {
		return 0, false, s.err
	}
	if len(s.digits) > s.vectors.Width() {
		if err := s.vectors.Rebuild(len(s.digits)*9/8, s.at, func(State) bool { return true }); err != nil {
			return 0, false, err
		}
	}
	if state, fresh, err = s.vectors.Add(s.flips); err != nil {
		return 0, false, err
	}
	return state, fresh, s.meter.Tick(int64(s.vectors.Len()))
}

// Retain drops the states that keep rejects and gives their memory back. The
// others are numbered anew in the same order. The cursor must be on one of them.
func (s *Space) Retain(keep func(State) bool) error {
	var at State
	for state := range s.at {
		if keep(state) {
			at++
		}
	}
	if err := s.vectors.Rebuild(s.vectors.Width(), s.at, keep); err != nil {
		return err
	}
	s.at = at
	return nil
}
