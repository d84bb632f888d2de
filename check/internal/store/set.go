// Package store holds the states of all searches, exactly and without pointers:
// a hash only says where to look, and whole keys are compared.
//
// There is one hash table, the [Set]. A breadth-first search puts its keys into
// it, a [Block] at a time and from several goroutines. A search that comes back
// to its states numbers them with a [Table]. A [Tree] makes short keys of wide states.
package store

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/sourcegraph/conc"

	"github.com/petrel/petrel/internal/budget"
)

// A full-size segment of one-word keys is one huge page.
const (
	minSegmentSlots = 1 << 6
	segmentSlots    = 1 << 18
)

// Occupied is set in the first word of every key of a [Set], so that none is zero.
const Occupied = 1 << 63

// A Set holds keys inline, with linear probing. It is divided into segments,
// which share out the range of the hash in order. It grows by spreading each
// few segments over one more, so it never needs more memory than it ends up with.
type Set struct {
	words int // of a key
	// tagged is set for the keys of a [Table], which begin with their hash.
	tagged   bool
	segments [][]uint64
	// slots is the number of slots of each segment, a power of two.
	slots uint64
	// regions are the allocations that the segments lie in.
	regions [][]uint64
}

// NewSet returns an empty set of keys of so many words, with no capacity.
func NewSet(words int) *Set { return &Set{words: words} }

// Capacity returns the number of keys that s should hold at most.
func (s *Set) Capacity() int64 { return int64(len(s.segments)) * int64(s.slots) / 4 * 3 }

const golden, mixer = 0x9e3779b97f4a7c15, 0xd6e8feb86659fd93

// hash mixes the words of a key. Its upper bits are the best.
func hash(key []uint64) uint64 {
	if len(key) == 1 {
		return hashWord(key[0])
	}
	sum := uint64(golden)
	for _, word := range key {
		high, low := bits.Mul64(sum^word, mixer)
		sum = high ^ low
	}
	return sum * golden
}

func hashWord(key uint64) uint64 {
	key *= golden
	return (key ^ key>>32) * mixer
}

// home returns the segment of a hash, and the slot at which probing starts. Both
// rise with the hash, so that growing reads and writes sequentially.
func (s *Set) home(hash uint64) ([]uint64, uint64) {
	segment, fraction := bits.Mul64(hash, uint64(len(s.segments)))
	return s.segments[segment], fraction >> 32 * s.slots >> 32
}

// Grow enlarges the set, with the help of so many goroutines. The numbers of
// segments are 1, 2, 3, 4, 6, 8, 12 and so on, which keeps it at least half full.
// If the time runs out meanwhile, the set is of no more use.
func (s *Set) Grow(meter *budget.Meter, threads int) error {
	if err := meter.Check(); err != nil {
		return err
	} else if s.slots < segmentSlots {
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
	s.segments, s.regions = nil, append(s.regions, fresh)
	for i, old := range groups {
		s.segments = append(append(s.segments, old...), fresh[i*size:][:size])
	}
	var next atomic.Int64
	var helpers conc.WaitGroup
	ctx := meter.Budget().Context()
	for keys := range slices.Chunk(scratch, size) {
		helpers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(groups) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				s.spread(groups[i], fresh[i*size:][:size], keys)
			}
		})
	}
	helpers.Wait()
	return meter.Check()
}

const groupsPerHelper = 8

// spread deals the keys of some segments out to them and a fresh one. A key stays
// in its segment or moves to the next, so going backwards needs room for only one.
func (s *Set) spread(segments [][]uint64, fresh, keys []uint64) {
	clear(fresh) // a fresh page that is read first faults twice
	for _, segment := range slices.Backward(segments) {
		n := s.gather(keys, segment)
		clear(segment)
		s.reinsert(keys[:n])
	}
}

func (s *Set) growSegment(meter *budget.Meter) error {
	slots := max(minSegmentSlots, 2*s.slots)
	segment, err := meter.Words(int(slots) * s.words)
	if err != nil {
		return err
	}
	clear(segment)
	old := s.segments
	s.segments, s.regions, s.slots = [][]uint64{segment}, [][]uint64{segment}, slots
	for _, keys := range old {
		s.reinsert(keys[:s.gather(keys, keys)])
		meter.Free(keys)
	}
	return nil
}

// gather copies the keys of a segment to the front of keys, and returns their words.
func (s *Set) gather(keys, segment []uint64) int {
	n := 0
	if s.words == 1 {
		for _, key := range segment {
			keys[n] = key
			n += int(key >> 63) // Occupied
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

func (s *Set) reinsert(keys []uint64) {
	if s.words == 1 {
		for _, key := range keys {
			sum := hashWord(key)
			if s.tagged {
				sum = hashOfTag(key)
			}
			segment, i := s.home(sum)
			for mask := uint64(len(segment) - 1); segment[i] != 0; {
				i = (i + 1) & mask
			}
			segment[i] = key
		}
		return
	}
	for key := range slices.Chunk(keys, s.words) {
		segment, i := s.home(hash(key))
		s.insertWords(segment, i, key, false)
	}
}
