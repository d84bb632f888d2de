package enumerate

import (
	"runtime"
	"slices"
	"sync/atomic"
)

const (
	// burst is the number of slots that are prefetched at once, and lead the
	// number by which prefetching runs ahead.
	burst = 8
	lead  = 3 * burst
)

// busy is the first word of a slot whose other words are being written.
const busy = 1

// homes holds the hashes of a batch and their first slots, with room to prefetch past the end.
type homes struct {
	hashes [batchStates]uint64
	slots  [batchStates + lead + burst]*uint64
}

func (h *homes) prefetch(from int) { prefetch((*[burst]*uint64)(h.slots[from:])) }

// insert adds so many states of a batch to the set, moves the new ones to its
// front, and returns their number. Shared must be set if others insert too.
func (s *set) insert(batch *block, count int, h *homes, shared bool) (fresh int) {
	stride := len(batch.words) / batchStates
	for k := range count {
		h.hashes[k] = s.hash(batch.words[k*stride:])
		segment, i := s.home(h.hashes[k])
		h.slots[k] = &segment[int(i)*s.words]
	}
	clear(h.slots[count : count+lead+burst])
	for from := 0; from < lead; from += burst {
		h.prefetch(from)
	}
	for from := 0; from < count; from += burst {
		h.prefetch(from + lead)
		if stride == 1 {
			fresh = s.insertShort(batch, h.hashes[:min(from+burst, count)], from, fresh, shared)
			continue
		}
		for k := from; k < min(from+burst, count); k++ {
			segment, i := s.home(h.hashes[k])
			state := batch.words[k*stride:][:stride]
			if s.words == 1 && insertWord(segment, i, state[0], shared) || s.words > 1 && s.insertWords(segment, i, state[:s.words], shared) {
				for w, word := range state {
					batch.words[fresh*stride+w] = word
				}
				batch.via[fresh] = batch.via[k]
				fresh++
			}
		}
	}
	return fresh
}

// insertShort is the inner loop of [set.insert] for states of one word.
func (s *set) insertShort(batch *block, hashes []uint64, from, fresh int, shared bool) int {
	states, via := (*[batchStates]uint64)(batch.words), (*[batchStates]uint16)(batch.via)
	for k := from; k < len(hashes); k++ {
		segment, i := s.home(hashes[k])
		if state := states[k]; insertWord(segment, i, state, shared) {
			states[fresh], via[fresh] = state, via[k]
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
func (s *set) insertWords(segment []uint64, i uint64, key []uint64, shared bool) bool {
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
