package enumerate

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/petrel/petrel/internal/check/budget"
	"github.com/petrel/petrel/internal/check/store"
)

// A full-size segment of one-word keys is one huge page.
const (
	minSegmentSlots = 1 << 13
	segmentSlots    = 1 << 18
)

// busy is the first word of a slot whose other words are being written.
const busy = 1

// A set holds keys inline, with linear probing. It is divided into segments
// that are selected by the top bits of the hash. It doubles by splitting each
// segment in place, so it never needs more memory than it ends up with.
type set struct {
	words    int // of a key
	segments [][]uint64
	// A hash shifted by 64-depth selects the segment.
	depth uint
	// slots is the number of slots of each segment.
	slots uint64
}

// capacity returns the number of keys that s should hold at most.
func (s *set) capacity() int64 { return int64(len(s.segments)) * int64(s.slots) / 4 * 3 }

func hashWord(key uint64) uint64 {
	key *= 0x9e3779b97f4a7c15
	return (key ^ key>>32) * 0xd6e8feb86659fd93
}

func (s *set) hash(key []uint64) uint64 {
	if s.words == 1 {
		return hashWord(key[0])
	}
	return store.Hash(key[:s.words])
}

// home returns the segment of a hash, and the slot at which probing starts. That
// comes from the bits just below those of the segment, so a split keeps the
// order of the keys and writes them sequentially.
func (s *set) home(hash uint64) ([]uint64, uint64) {
	return s.segments[hash>>1>>((63-s.depth)&63)], hash << (s.depth & 63) >> 32 * s.slots >> 32
}

// insertWord adds a key of one word, and reports whether it was new.
func insertWord(segment []uint64, i, key uint64, shared bool) bool {
	for mask := uint64(len(segment) - 1); ; i++ {
		slot := &segment[i&mask]
		found := atomic.LoadUint64(slot)
		if found == 0 {
			if !shared {
				*slot = key
				return true
			}
			if atomic.CompareAndSwapUint64(slot, 0, key) {
				return true
			}
			found = atomic.LoadUint64(slot)
		}
		if found == key {
			return false
		}
	}
}

// insertWords is [insertWord] for a longer key, whose first word is written last.
func (s *set) insertWords(segment []uint64, i uint64, key []uint64, shared bool) bool {
	for {
		slot := segment[int(i&(s.slots-1))*len(key):][:len(key)]
		switch found := atomic.LoadUint64(&slot[0]); {
		case found == 0 && !shared:
			for w, word := range key {
				slot[w] = word
			}
			return true
		case found == 0:
			if atomic.CompareAndSwapUint64(&slot[0], 0, busy) {
				copy(slot[1:], key[1:])
				atomic.StoreUint64(&slot[0], key[0])
				return true
			}
		case found == busy:
			runtime.Gosched()
		case found == key[0] && slices.Equal(slot[1:], key[1:]):
			return false
		default:
			i++
		}
	}
}

// grow doubles the set, with the help of so many goroutines.
func (s *set) grow(meter *budget.Meter, threads int) error {
	if s.slots < segmentSlots {
		return s.growSegment(meter)
	}
	old, size := s.segments, segmentSlots*s.words
	fresh, err := meter.Words(len(old) * size)
	if err != nil {
		return err
	}
	s.segments, s.depth = make([][]uint64, 0, 2*len(old)), s.depth+1
	for i, segment := range old {
		s.segments = append(s.segments, segment, fresh[i*size:][:size])
	}
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(threads, len(old)) {
		group.Go(func() {
			keys := make([]uint64, size)
			for i := next.Add(1) - 1; i < int64(len(old)); i = next.Add(1) - 1 {
				n := s.gather(keys, old[i])
				clear(old[i])
				// Writing first spares a fresh page the fault for being read.
				clear(fresh[int(i)*size:][:size])
				s.reinsert(keys[:n])
			}
		})
	}
	group.Wait()
	return nil
}

func (s *set) growSegment(meter *budget.Meter) error {
	slots := min(max(minSegmentSlots, 4*s.slots), segmentSlots)
	segment, err := meter.Words(int(slots) * s.words)
	if err != nil {
		return err
	}
	clear(segment)
	old := s.segments
	s.segments, s.slots = [][]uint64{segment}, slots
	for _, keys := range old {
		s.reinsert(keys[:s.gather(keys, keys)])
		meter.Free(keys)
	}
	return nil
}

// gather copies the keys of a segment to the front of keys, and returns their words.
func (s *set) gather(keys, segment []uint64) int {
	n := 0
	if s.words == 1 {
		for _, key := range segment {
			keys[n] = key
			n += int(key >> 63) // occupied
		}
		return n
	}
	for key := range slices.Chunk(segment, s.words) {
		if key[0] != 0 {
			n += copy(keys[n:], key)
		}
	}
	return n
}

func (s *set) reinsert(keys []uint64) {
	if s.words == 1 {
		for _, key := range keys {
			segment, i := s.home(hashWord(key))
			insertWord(segment, i, key, false)
		}
		return
	}
	for key := range slices.Chunk(keys, s.words) {
		segment, i := s.home(store.Hash(key))
		s.insertWords(segment, i, key, false)
	}
}
