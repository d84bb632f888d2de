package store

import (
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/petrel/petrel/petri"
)

const (
	// burst is the number of slots that are prefetched at once, and lead the
	// number by which prefetching runs ahead.
	burst = 8
	lead  = 3 * burst
)

// busy is the first word of a slot whose other words are being written.
const busy = 1

// A Step tells how a state was discovered: from which, and by what.
type Step struct {
	Parent uint32
	Via    petri.Transition
}

// A Block holds whole states, of which a key is the beginning.
type Block struct {
	Count int
	Words []uint64
	Steps []Step
	// First is the number of the first state, by which steps refer to it.
	First uint32
}

// NewBlock returns an empty block with room for so many states of so many words.
func NewBlock(states, words int) *Block {
	return &Block{Words: make([]uint64, states*words), Steps: make([]Step, states)}
}

// BatchStates is the number of states that are looked up together.
const BatchStates = 1024

// A Batch is a block of states on their way into a [Set].
type Batch struct {
	Block
	hashes [BatchStates]uint64
	// slots holds where their probing starts, with room to prefetch past the end.
	slots [BatchStates + lead + burst]*uint64
}

// NewBatch returns an empty batch for states of so many words.
func NewBatch(words int) *Batch { return &Batch{Block: *NewBlock(BatchStates, words)} }

func (b *Batch) prefetch(from int) { prefetch((*[burst]*uint64)(b.slots[from:])) }

// Insert adds the states of a batch to the set, which must have the capacity, and
// leaves the new ones in the batch. Shared must be set if others insert too.
func (s *Set) Insert(batch *Batch, shared bool) {
	stride, count, fresh := len(batch.Words)/BatchStates, batch.Count, 0
	for k := range count {
		batch.hashes[k] = hash(batch.Words[k*stride:][:s.words])
		segment, i := s.home(batch.hashes[k])
		batch.slots[k] = &segment[int(i)*s.words]
	}
	clear(batch.slots[count : count+lead+burst])
	for from := 0; from < lead; from += burst {
		batch.prefetch(from)
	}
	for from := 0; from < count; from += burst {
		batch.prefetch(from + lead)
		if stride == 1 {
			fresh = s.insertShort(batch, batch.hashes[:min(from+burst, count)], from, fresh, shared)
			continue
		}
		for k := from; k < min(from+burst, count); k++ {
			segment, i := s.home(batch.hashes[k])
			state := batch.Words[k*stride:][:stride]
			if s.words == 1 && insertWord(segment, i, state[0], shared) || s.words > 1 && s.insertWords(segment, i, state[:s.words], shared) {
				for w, word := range state {
					batch.Words[fresh*stride+w] = word
				}
				batch.Steps[fresh] = batch.Steps[k]
				fresh++
			}
		}
	}
	batch.Count = fresh
}

// insertShort is the inner loop of [Set.Insert] for states of one word.
func (s *Set) insertShort(batch *Batch, hashes []uint64, from, fresh int, shared bool) int {
	states, steps := (*[BatchStates]uint64)(batch.Words), (*[BatchStates]Step)(batch.Steps)
	for k := from; k < len(hashes); k++ {
		segment, i := s.home(hashes[k])
		if state := states[k]; insertWord(segment, i, state, shared) {
			states[fresh], steps[fresh] = state, steps[k]
			fresh++
		}
	}
	return fresh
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
func (s *Set) insertWords(segment []uint64, i uint64, key []uint64, shared bool) bool {
	for {
		slot := segment[int(i&(s.slots-1))*len(key):][:len(key)]
		switch found := atomic.LoadUint64(&slot[0]); {
		case found == 0 && !shared:
			copy(slot, key)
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
