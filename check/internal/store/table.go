package store

import (
	"slices"

	"github.com/petrel/petrel/internal/budget"
)

// An ID numbers the keys of a set from 0, in the order of their insertion.
type ID = uint32

// maxKeys keeps the slots of a table within reach of a 31-bit tag.
const maxKeys = 3 << 29

// Keys lie in chunks, so that growing copies none but those of the first.
const (
	chunkShift = 18
	chunkKeys  = 1 << chunkShift
)

// A Table numbers keys of a fixed number of words. It is not safe for concurrent use.
type Table struct {
	meter *budget.Meter
	width int
	count int
	// index holds, for each key, the top of its hash as a tag above its ID.
	index Set
	// growAt is the count at which the index has to grow. It stays if that fails.
	growAt int
	chunks [][]uint64
}

func tagOf(key []uint64) uint64    { return Occupied | hash(key)>>33<<32 }
func hashOfTag(slot uint64) uint64 { return slot >> 32 << 33 }

// NewTable returns an empty table whose memory lasts as long as the meter.
func NewTable(width int, meter *budget.Meter) *Table {
	return &Table{meter: meter, width: width, index: Set{words: 1, tagged: true}}
}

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
	slot := *t.probe(key, tagOf(key))
	return ID(slot), slot != 0
}

// Add returns the ID of key, and whether it had to be inserted.
func (t *Table) Add(key []uint64) (id ID, fresh bool, err error) {
	if t.count >= t.growAt {
		if t.count >= maxKeys {
			return 0, false, t.meter.Exceeded(budget.States, maxKeys)
		}
		if err := t.index.Grow(t.meter, 1); err != nil {
			return 0, false, err
		}
		t.growAt = int(min(t.index.Capacity(), maxKeys))
	}
	tag := tagOf(key)
	slot := t.probe(key, tag)
	if *slot != 0 {
		return ID(*slot), false, nil
	}
	id = ID(t.count)
	if c := t.count >> chunkShift; c == len(t.chunks) || t.count%chunkKeys*t.width == len(t.chunks[c]) {
		if err := t.growKeys(); err != nil {
			return 0, false, err
		}
	}
	copy(t.Key(id), key)
	t.count++
	*slot = tag | uint64(id)
	return id, true, nil
}

// probe returns the slot that holds key, or else the empty one where it belongs.
func (t *Table) probe(key []uint64, tag uint64) *uint64 {
	for segment, i := t.index.home(hashOfTag(tag)); ; i++ {
		slot := &segment[i&uint64(len(segment)-1)]
		if *slot == 0 || (*slot^tag)>>32 == 0 && slices.Equal(t.Key(ID(*slot)), key) {
			return slot
		}
	}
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

// Free gives the memory of the table back. It must not be used afterwards.
func (t *Table) Free() {
	for _, words := range slices.Concat(t.index.regions, t.chunks) {
		t.meter.Free(words)
	}
}
