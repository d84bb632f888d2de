package store

import (
	"math/bits"
	"slices"

	"github.com/petrel/petrel/internal/budget"
)

const (
	// A node of a tree holds 256 bits of a vector, or the IDs of 8 nodes.
	nodeWords = 4
	// maxRootWords is the width up to which a tree would save nothing.
	maxRootWords = 6
)

// Vectors is a set of bit vectors with a cursor on one of them.
//
// Wide vectors are stored as trees that share equal subtrees (Laarman, van de
// Pol and Weber, "Parallel recursive state compression for free"). Vectors go
// in and come out as the bits in which they differ from the cursor, so time and
// memory follow the size of a change and not the width.
type Vectors struct {
	meter        *budget.Meter
	roots, nodes *Table
	// levels[0] is the vector at the cursor, and each further level holds the
	// IDs of the nodes of the one below, two a word. The last level is the root.
	levels [][]uint64
	// undo and dirty are scratch space of [Vectors.intern].
	undo  []savedWord
	dirty []int32
}

type savedWord struct {
	at  *uint64
	was uint64
}

// NewVectors returns an empty set of vectors of at least the given number of
// bits. Its cursor is on the zero vector.
func NewVectors(width int, meter *budget.Meter) *Vectors {
	v := &Vectors{meter: meter, nodes: NewTable(nodeWords, meter)}
	words := max(1, (width+63)/64)
	for words > maxRootWords {
		nodes := (words + nodeWords - 1) / nodeWords
		v.levels = append(v.levels, make([]uint64, nodes*nodeWords))
		words = (nodes + 1) / 2
	}
	v.levels = append(v.levels, make([]uint64, words))
	v.roots = NewTable(words, meter)
	return v
}

// Len returns the number of vectors.
func (v *Vectors) Len() int { return v.roots.Len() }

// Width returns the number of bits of a vector.
func (v *Vectors) Width() int { return 64 * len(v.levels[0]) }

// Add returns the ID of the vector that differs from the cursor in the given
// bits, and whether it had to be inserted. The cursor stays.
func (v *Vectors) Add(flips []int32) (id ID, fresh bool, err error) {
	if len(v.levels) == 1 {
		v.flip(flips)
		id, fresh, err = v.roots.Add(v.levels[0])
		v.flip(flips)
		return id, fresh, err
	}
	if err = v.intern(flips); err == nil {
		id, fresh, err = v.roots.Add(v.levels[len(v.levels)-1])
	}
	for _, saved := range slices.Backward(v.undo) {
		*saved.at = saved.was
	}
	v.flip(flips)
	return id, fresh, err
}

func (v *Vectors) flip(flips []int32) {
	words := v.levels[0]
	for _, bit := range flips {
		words[bit>>6] ^= 1 << (bit & 63)
	}
}

// intern flips bits of the cursor and brings the levels above up to date.
func (v *Vectors) intern(flips []int32) error {
	v.flip(flips)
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

// Move puts the cursor on id and appends the bits that changed to flips.
func (v *Vectors) Move(id ID, flips []int32) []int32 {
	return v.load(len(v.levels)-1, 0, v.roots.Key(id), flips)
}

// load copies words into a level from position at, and descends where they differ.
func (v *Vectors) load(level, at int, words []uint64, flips []int32) []int32 {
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

// Rebuild replaces the set by one of the given width, which must be no smaller,
// that holds the vectors that keep accepts, in the same order. The cursor ends
// on the one that had the ID cursor, which must be among them. After an error
// the set is unchanged.
func (v *Vectors) Rebuild(width int, cursor ID, keep func(ID) bool) error {
	next := NewVectors(width, v.meter)
	// The cursors move in step, so that a difference in one set applies to the other.
	for _, level := range v.levels {
		clear(level)
	}
	var flips []int32
	var moved ID
	for id := range ID(v.Len()) {
		if !keep(id) {
			continue
		}
		flips = v.Move(id, flips[:0])
		added, _, err := next.Add(flips)
		if err == nil {
			err = v.meter.Tick(int64(v.Len()))
		}
		if err != nil {
			next.Free()
			v.Move(cursor, flips[:0])
			return err
		}
		next.Move(added, flips[:0])
		if id == cursor {
			moved = added
		}
	}
	next.Move(moved, flips[:0])
	v.Free()
	*v = *next
	return nil
}

// Free gives the memory of the set back.
func (v *Vectors) Free() {
	v.roots.Free()
	v.nodes.Free()
}
