package enumerate

import (
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/petrel/petrel/check/internal/store"
	"github.com/petrel/petrel/internal/budget"
)

// A full-size segment of one-word keys is one huge page.
const (
	minSegmentSlots = 1 << 13
	segmentSlots    = 1 << 18
)

// A set holds keys inline, with linear probing. It is divided into segments,
// which share out the range of the hash in order. It grows by spreading each
// few segments over one more, so it never needs more memory than it ends up with.
type set struct {
	words    int // of a key
	segments [][]uint64
	// slots is the number of slots of each segment, a power of two.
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

// home returns the segment of a hash, and the slot at which probing starts. Both
// rise with the hash, so that growing reads and writes sequentially.
func (s *set) home(hash uint64) ([]uint64, uint64) {
	segment, fraction := bits.Mul64(hash, uint64(len(s.segments)))
	return s.segments[segment], fraction >> 32 * s.slots >> 32
}

// grow enlarges the set, with the help of so many goroutines. The numbers of
// segments are 1, 2, 3, 4, 6, 8, 12 and so on, which keeps it at least half full.
func (s *set) grow(meter *budget.Meter, threads int) error {
	if s.slots < segmentSlots {
		return s.growSegment(meter)
	}
	group, size := min(2, len(s.segments)), segmentSlots*s.words
	if len(s.segments)%3 == 0 {
		group = 3
	}
	groups := slices.Collect(slices.Chunk(s.segments, group))
	// Each helper needs room for the keys of a segment, which is much for a small set.
	threads = min(threads, 1+len(groups)/groupsPerHelper)
	scratch, err := meter.Words(threads * size)
	if err != nil {
		return err
	}
	defer meter.Free(scratch)
	fresh, err := meter.Words(len(groups) * size)
	if err != nil {
		return err
	}
	s.segments = nil
	for i, old := range groups {
		s.segments = append(append(s.segments, old...), fresh[i*size:][:size])
	}
	var next atomic.Int64
	var helpers sync.WaitGroup
	for keys := range slices.Chunk(scratch, size) {
		helpers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(groups); i = int(next.Add(1)) - 1 {
				s.spread(groups[i], fresh[i*size:][:size], keys)
			}
		})
	}
	helpers.Wait()
	return nil
}

const groupsPerHelper = 8

// spread deals the keys of some segments out to them and a fresh one. A key stays
// in its segment or moves to the next, so going backwards needs room for only one.
func (s *set) spread(segments [][]uint64, fresh, keys []uint64) {
	clear(fresh) // a fresh page that is read first faults twice
	for _, segment := range slices.Backward(segments) {
		n := s.gather(keys, segment)
		clear(segment)
		s.reinsert(keys[:n])
	}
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
