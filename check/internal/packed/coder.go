package packed

import (
	"math"
	"math/bits"

	"github.com/petrel/petrel/check/internal/store"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// maxTokens leaves room to add a weight without overflow.
const maxTokens = math.MaxInt >> 1

// A coder turns the markings next to its cursor into keys, and keys into moves
// of the cursor.
//
// A marking is coded as the binary digits in which it differs from the initial
// one. A digit is given a bit of the vector when it first changes. So no bound
// has to be known, a place that grows disturbs no stored state, and places that
// change together lie together.
type coder struct {
	cursor *Cursor
	meter  *budget.Meter
	tree   *store.Tree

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

func newCoder(n *Net, width int, meter *budget.Meter) coder {
	return coder{cursor: NewCursor(n), meter: meter, tree: store.NewTree(width, meter), lowBit: make([]int32, n.NumPlaces())}
}

// likelyWidth returns the number of bits that suffice unless a place outgrows its initial tokens.
func likelyWidth(n *Net) int {
	width := 1 // for [store.Occupied]
	for p, tokens := range n.Initial() {
		if n.changes(petri.Place(p)) {
			width += max(1, bits.Len(uint(tokens)))
		}
	}
	return width
}

// outgrown reports whether the flips need a wider tree.
func (c *coder) outgrown() bool { return len(c.digits) > c.tree.Width() }

// move takes time in proportion to the difference of the markings.
func (c *coder) move(key []uint64) {
	c.flips = c.tree.Move(key, c.flips[:0])
	for _, bit := range c.flips {
		d := c.digits[bit]
		c.cursor.Set(d.place, c.cursor.marking[d.place]^1<<(d.shift&63))
	}
}

// flipFor sets the flips to those that firing t causes.
func (c *coder) flipFor(t petri.Transition) error {
	c.flips = c.flips[:0]
	for _, a := range c.cursor.net.Effect(t) {
		tokens := c.cursor.marking[a.Place] + a.Weight
		if uint(tokens) > maxTokens {
			return c.meter.Exceeded(budget.Tokens, maxTokens)
		}
		c.change(a.Place, tokens)
	}
	return nil
}

// flipTo sets the flips to those that lead to m.
func (c *coder) flipTo(m petri.Marking) {
	c.flips = c.flips[:0]
	for p, tokens := range m {
		if tokens != c.cursor.marking[p] {
			c.change(petri.Place(p), tokens)
		}
	}
}

// change notes the bits that must flip for p to hold so many tokens.
func (c *coder) change(p petri.Place, tokens int) {
	for diff := uint(tokens ^ c.cursor.marking[p]); diff != 0; diff &= diff - 1 {
		bit, shift := &c.lowBit[p], bits.TrailingZeros(diff)
		if shift > 0 {
			if c.highBits == nil {
				c.highBits = make([][]int32, len(c.lowBit))
			}
			for len(c.highBits[p]) < shift {
				c.highBits[p] = append(c.highBits[p], 0)
			}
			bit = &c.highBits[p][shift-1]
		}
		if *bit == 0 {
			if len(c.digits) == bits.TrailingZeros64(store.Occupied) {
				c.digits = append(c.digits, digit{})
			}
			c.digits = append(c.digits, digit{p, uint8(shift)})
			*bit = int32(len(c.digits))
		}
		c.flips = append(c.flips, *bit-1)
	}
}
