package store

import (
	"math/bits"
	"slices"

	"github.com/petrel/petrel/internal/budget"
)

const (
	// A node of a tree holds 256 bits of a vector, or the IDs of 8 nodes.
	nodeWords = 4
	// MaxKeyWords is the width up to which a tree would save nothing.
	MaxKeyWords = 6
)

// A Tree gives short keys to bit vectors, and has a cursor on one of them.
//
// A narrow vector is its own key. Wide ones are stored as trees that share equal
// subtrees, and the root is the key (Laarman, van de Pol and Weber, "Parallel
// recursive state compression for free"). Vectors go in and come out as the bits
// in which they differ from the cursor, so time and memory follow the size of a
// change and not the width. The bit of [Occupied] is clear in a key if it is in the vector.
type Tree struct {
	nodes *Table
	// levels[0] is the vector at the cursor, and each further level holds the
	// IDs of the nodes of the one below, two a word. The last level is the root.
	levels [][]uint64
	// undo and dirty are scratch space of [Tree.intern].
	undo  []savedWord
	dirty []int32
}

type savedWord struct {
	at  *uint64
	was uint64
}

// NewTree returns a tree for vectors of at least the given number of bits. Its
// cursor is on the zero vector, whose key is zero.
func NewTree(width int, meter *budget.Meter) *Tree {
	v := &Tree{nodes: NewTable(nodeWords, meter)}
	words := max(1, (width+63)/64)
	for words > MaxKeyWords {
		nodes := (words + nodeWords - 1) / nodeWords
		v.levels = append(v.levels, make([]uint64, nodes*nodeWords))
		words = (nodes + 1) / 2
	}
	v.levels = append(v.levels, make([]uint64, words))
	return v
}

// Width returns the number of bits of a vector.
func (v *Tree) Width() int { return 64 * len(v.levels[0]) }

// Words returns the length of a key.
func (v *Tree) Words() int { return len(v.levels[len(v.levels)-1]) }

// Encode writes the key of the vector that differs from the cursor in the given
// bits. The cursor stays.
func (v *Tree) Encode(key []uint64, flips []int32) error {
	if len(v.levels) == 1 {
		copy(key, v.levels[0])
		flip(key, flips)
		return nil
	}
	err := v.intern(flips)
	copy(key, v.levels[len(v.levels)-1])
	for _, saved := range slices.Backward(v.undo) {
		*saved.at = saved.was
	}
	flip(v.levels[0], flips)
	return err
}

func flip(words []uint64, flips []int32) {
	for _, bit := range flips {
		words[bit>>6] ^= 1 << (bit & 63)
	}
}

// intern flips bits of the cursor and brings the levels above up to date.
func (v *Tree) intern(flips []int32) error {
	flip(v.levels[0], flips)
	v.undo, v.dirty = v.undo[:0], v.dirty[:0]
	if v.nodes.Len() == 0 { // the zero node has ID 0, as the levels of a zero vector assume
		if _, _, err := v.nodes.Add(make([]uint64, nodeWords)); err != nil {
			return err
		}
	}
	for _, bit := range flips {
		v.dirty = append(v.dirty, bit/(64*nodeWords))
	}
	slices.Sort(v.dirty)
	for level, above := range v.levels[1:] {
		v.dirty = slices.Compact(v.dirty)
		for i, node := range v.dirty {
			id, _, err := v.nodes.Add(v.levels[level][node*nodeWords:][:nodeWords])
			if err != nil {
				return err
			}
			word, shift := &above[node/2], node%2*32
			v.undo = append(v.undo, savedWord{word, *word})
			*word = *word&^(0xffffffff<<shift) | uint64(id)<<shift
			v.dirty[i] = node / (2 * nodeWords)
		}
	}
	return nil
}

// Move puts the cursor on the vector of a key, and appends the bits that changed to flips.
func (v *Tree) Move(key []uint64, flips []int32) []int32 {
	return v.load(len(v.levels)-1, 0, key, flips)
}

// load copies words into a level from position at, and descends where they differ.
func (v *Tree) load(level, at int, words []uint64, flips []int32) []int32 {
	current := v.levels[level][at:][:len(words)]
	for i, word := range words {
		diff := current[i] ^ word
		current[i] = word
		if level == 0 {
			for ; diff != 0; diff &= diff - 1 {
				flips = append(flips, int32(64*(at+i)+bits.TrailingZeros64(diff)))
			}
			continue
		}
		if ID(diff) != 0 {
			flips = v.load(level-1, 2*(at+i)*nodeWords, v.nodes.Key(ID(word)), flips)
		}
		if diff>>32 != 0 {
			flips = v.load(level-1, (2*(at+i)+1)*nodeWords, v.nodes.Key(ID(word>>32)), flips)
		}
	}
	return flips
}

// Free gives the memory of the tree back.
func (v *Tree) Free() { v.nodes.Free() }
