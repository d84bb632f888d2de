package classes

import (
	"iter"
	"math/bits"
)

// A set holds classes, or the states of a cell. It is a value, since the
// analysis keeps one for each place and compares them.
type set [setSize / 64]uint64

const setSize = 256

func only(i int) (s set) {
	s[i/64] = 1 << (i % 64)
	return s
}

func (s set) has(i int) bool { return s[i/64]>>(i%64)&1 != 0 }

func (s set) empty() bool { return s == set{} }

func (s set) or(t set) set { return set{s[0] | t[0], s[1] | t[1], s[2] | t[2], s[3] | t[3]} }

func (s set) and(t set) set { return set{s[0] & t[0], s[1] & t[1], s[2] & t[2], s[3] & t[3]} }

func (s set) not() set { return set{^s[0], ^s[1], ^s[2], ^s[3]} }

func (s set) size() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

func (s set) members() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(64*i + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
