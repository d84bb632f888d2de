package symbolic

import (
	"cmp"
	"math/bits"

	"github.com/petrel/petrel/internal/budget"
)

// An operation says what an entry of the table is the result of.
type operation uint8

const (
	opNode operation = iota + 1
	opUnion
	opMinus
	opAtMost
	opSaturate
	opImage
	opStep
	opDisabling
	opTerminal
)

// A key is an operation on two sets and a number, which must be below 1<<28.
type key struct {
	sets uint64
	tag  uint32
}

func keyOf(op operation, n int32, a, b set) key {
	return key{uint64(a)<<32 | uint64(b), uint32(op)<<28 | uint32(n)}
}

// run returns the sets of the first key in a run of eight, and the position of k in it. Nodes
// on one path mostly have consecutive numbers, so a walk down it finds its keys side by side.
func (k key) run() (first, offset uint64) {
	const length = 8
	a, b := k.sets>>32, uint64(set(k.sets))
	switch offset = a % length; {
	case set(a) == empty:
		return b - b%length, b % length
	case set(b) > everything:
		return k.sets - offset<<32 - offset, offset
	}
	return k.sets - offset<<32, offset
}

// A table remembers the nodes and the results of all operations. It forgets
// nothing, so its size measures both the work and the memory.
type table struct {
	meter *budget.Meter
	// words has two for each slot: the sets of the key, and its tag above the result.
	words []uint64
	size  int64
	// err, once set, makes every operation return the empty set.
	err error
}

// A table grows fourfold while it is small, and then twofold.
const (
	firstTableWords = 1 << 11
	smallTableWords = 1 << 21
)

// fail keeps the first error, and reports whether there is one.
func (t *table) fail(err error) bool {
	t.err = cmp.Or(t.err, err)
	return t.err != nil
}

// slot returns where k is, or would be put.
func (t *table) slot(k key) int {
	first, offset := k.run()
	hash := (first ^ first>>29 + uint64(k.tag)*0xff51afd7ed558ccd) * 0x9e3779b97f4a7c15
	mask := len(t.words) - 1
	i := (int(hash>>bits.LeadingZeros64(uint64(mask)))&^1 + 2*int(offset)) & mask
	for t.words[i+1] != 0 && (t.words[i] != k.sets || uint32(t.words[i+1]>>32) != k.tag) {
		i = (i + 2) & mask
	}
	return i
}

func (t *table) get(k key) (result set, known bool) {
	if t.err != nil {
		return empty, true
	}
	word := t.words[t.slot(k)+1]
	return set(word), word != 0
}

// put returns result.
func (t *table) put(k key, result set) set {
	if t.err == nil && 3*t.size >= int64(len(t.words)) {
		t.err = t.grow()
	}
	if t.err != nil {
		return empty
	}
	if t.store(k, result) {
		t.size++
	}
	t.err = t.meter.Tick(t.size)
	return result
}

func (t *table) store(k key, result set) (fresh bool) {
	i := t.slot(k)
	fresh = t.words[i+1] == 0
	t.words[i], t.words[i+1] = k.sets, uint64(k.tag)<<32|uint64(result)
	return fresh
}

func (t *table) grow() error {
	old := t.words
	words, err := t.meter.Words(max(firstTableWords, 2*len(old), 4*min(len(old), smallTableWords)))
	if err != nil {
		return err
	}
	t.words = words
	for i := 0; i < len(old); i += 2 {
		if old[i+1] != 0 {
			t.store(key{old[i], uint32(old[i+1] >> 32)}, set(old[i+1]))
		}
	}
	t.meter.Free(old)
	return nil
}
