// Package store holds exact, pointer-free sets of states. Whole keys are always
// compared: a hash only says where to look.
package store

import (
	"math/bits"

	"github.com/petrel/petrel/internal/budget"
)

// An ID numbers the keys of a set from 0, in the order of their insertion.
type ID = uint32

// maxKeys keeps the slots of a table within reach of a 32-bit hash.
const maxKeys = 3 << 29

// Keys lie in chunks, so that growing copies none but those of the first.
const (
	chunkShift = 18
	chunkKeys  = 1 << chunkShift
)

// A Table is a set of keys of a fixed number of words.
type Table struct {
	meter *budget.Meter
	width int
	count int
	// A slot holds the upper half of a key's hash above its ID plus 1, or 0.
	// Probing is linear, from the slot that the top bits of the hash select.
	slots  []uint64
	shift  uint
	chunks [][]uint64
}

// NewTable returns an empty table whose memory lasts as long as the meter.
func NewTable(width int, meter *budget.Meter) *Table { return &Table{meter: meter, width: width} }

// Len returns the number of keys.
func (t *Table) Len() int { return t.count }

// Key returns the key of id, which is valid until the next insertion.
func (t *Table) Key(id ID) []uint64 {
	at := int(id%chunkKeys) * t.width
	return t.chunks[id>>chunkShift][at : at+t.width]
}

// Find returns the ID of key, if it is present.
func (t *Table) Find(key []uint64) (ID, bool) {
	if t.count == 0 {
		return 0, false
	}
	slot := *t.probe(key, Hash(key))
	return ID(slot) - 1, slot != 0
}

// Add returns the ID of key, and whether it had to be inserted.
func (t *Table) Add(key []uint64) (id ID, fresh bool, err error) {
	if t.count >= len(t.slots)/4*3 {
		if err := t.growSlots(); err != nil {
			return 0, false, err
		}
	}
	hash := Hash(key)
	slot := t.probe(key, hash)
	if *slot != 0 {
		return ID(*slot) - 1, false, nil
	}
	id = ID(t.count)
	if c := t.count >> chunkShift; c == len(t.chunks) || t.count%chunkKeys*t.width == len(t.chunks[c]) {
		if err := t.growKeys(); err != nil {
			return 0, false, err
		}
	}
	copy(t.Key(id), key)
	t.count++
	*slot = hash>>32<<32 | uint64(t.count)
	return id, true, nil
}

// probe returns the slot that holds key, or else the empty one where it belongs.
func (t *Table) probe(key []uint64, hash uint64) *uint64 {
next:
	for i := hash >> t.shift; ; i = (i + 1) & uint64(len(t.slots)-1) {
		slot := &t.slots[i]
		if *slot == 0 {
			return slot
		}
		if (*slot^hash)>>32 != 0 {
			continue
		}
		for j, word := range t.Key(ID(*slot) - 1) {
			if word != key[j] {
				continue next
			}
		}
		return slot
	}
}

func (t *Table) growSlots() error {
	if t.count >= maxKeys {
		return t.meter.Exceeded(budget.States, maxKeys)
	}
	slots, err := t.meter.Words(max(64, 2*len(t.slots)))
	if err != nil {
		return err
	}
	mask := uint64(len(slots) - 1)
	t.shift = uint(bits.LeadingZeros64(mask))
	for _, slot := range t.slots {
		if slot != 0 {
			i := slot >> t.shift
			for slots[i] != 0 {
				i = (i + 1) & mask
			}
			slots[i] = slot
		}
	}
	t.meter.Free(t.slots)
	t.slots = slots
	return nil
}

func (t *Table) growKeys() error {
	chunk, err := t.meter.Words(t.width * min(max(32, 2*t.count), chunkKeys))
	if err != nil {
		return err
	}
	if t.count%chunkKeys == 0 {
		t.chunks = append(t.chunks, chunk)
		return nil
	}
	copy(chunk, t.chunks[0])
	t.meter.Free(t.chunks[0])
	t.chunks[0] = chunk
	return nil
}

// Free empties the table and gives its memory back.
func (t *Table) Free() {
	t.meter.Free(t.slots)
	for _, chunk := range t.chunks {
		t.meter.Free(chunk)
	}
	*t = Table{meter: t.meter, width: t.width}
}

// Hash mixes the words of a key. Its upper bits are the best.
func Hash(key []uint64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	hash := uint64(golden)
	for _, word := range key {
		high, low := bits.Mul64(hash^word, 0xd6e8feb86659fd93)
		hash = high ^ low
	}
	return hash * golden
}
