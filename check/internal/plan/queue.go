package plan

import "github.com/petrel/petrel/check/internal/packed"

// An entry orders states by rank, and newer before older ones.
type entry uint64

func newEntry(rank int, state packed.State) entry { return entry(rank)<<32 | entry(^state) }

func (e entry) state() packed.State { return ^packed.State(e) }

// A queue is a binary heap. container/heap would allocate for every state.
type queue []entry

func (q *queue) push(e entry) {
	*q = append(*q, e)
	for h, i := *q, len(*q)-1; i > 0 && h[i] < h[(i-1)/2]; i = (i - 1) / 2 {
		h[i], h[(i-1)/2] = h[(i-1)/2], h[i]
	}
}

func (q *queue) pop() entry {
	h, last := *q, len(*q)-1
	least := h[0]
	h[0], *q = h[last], h[:last]
	for i, child := 0, 1; child < last; i, child = child, 2*child+1 {
		if child+1 < last && h[child+1] < h[child] {
			child++
		}
		if h[i] <= h[child] {
			break
		}
		h[i], h[child] = h[child], h[i]
	}
	return least
}
