package enumerate

import (
	"math/bits"
	"slices"

	"github.com/petrel/petrel/petri"
)

// batchStates is the number of successors that are looked up together.
const batchStates = 1024

// A worker expands blocks. Each step is a short loop over a whole block or batch,
// which keeps its operands in registers and lets cache misses overlap.
type worker struct {
	*run
	counts Counts
	// shared is set while other workers use the set too.
	shared bool
	// batch collects successors, and out those of them that were new.
	batch, out *block

	// For each state of a block, enabled holds the enabled transitions of one
	// bank, and alive is not zero if any bank had some.
	enabled, alive [blockStates]uint64
	homes          homes
	marking        petri.Marking
}

func newWorker(r *run) *worker {
	return &worker{run: r, batch: newBlock(batchStates, r.words), marking: make(petri.Marking, r.net.NumPlaces())}
}

// work expands blocks until the level is done.
func (w *worker) work() {
	for b := w.take(nil, nil); b != nil; {
		b = w.take(b, w.expand(b))
	}
	w.take(nil, w.flush())
}

func (w *worker) expand(b *block) error {
	alive := w.alive[:b.count]
	clear(alive)
	for i := range w.banks {
		enabled := w.enable(&w.banks[i], b)
		edges := 0
		for s, transitions := range enabled {
			alive[s] |= transitions
			edges += bits.OnesCount64(transitions)
		}
		w.counts.Edges += int64(edges)
		for s := 0; edges > 0 && s < b.count; {
			if w.words == 1 {
				s = w.fireWord(i, b, s)
			} else {
				s = w.fireWords(i, b, s)
			}
			if s < b.count {
				if err := w.flush(); err != nil {
					return err
				}
			}
		}
	}
	w.inspect(b)
	return nil
}

// enable returns the transitions of a bank that are enabled in each state of b.
func (w *worker) enable(bank *bank, b *block) []uint64 {
	enabled := w.enabled[:b.count]
	for s := range enabled {
		enabled[s] = bank.possible
	}
	lookups := bank.lookups
	for ; w.words == 1 && len(lookups) >= 2 && lookups[0].isFull() && lookups[1].isFull(); lookups = lookups[2:] {
		applyPair(&lookups[0], &lookups[1], enabled, b.words)
	}
	for i := range lookups {
		lookups[i].apply(enabled, b.words, w.words)
	}
	return enabled
}

func (l *lookup) apply(enabled, states []uint64, stride int) {
	allowed, shift, mask, at := l.allowed, l.shift&63, l.mask, l.word
	top := uint64(len(allowed) - 1)
	for s := range enabled {
		enabled[s] &= allowed[min(states[at]>>shift&mask, top)]
		at += stride
	}
}

// applyPair is [lookup.apply] for two full tables and states of one word.
func applyPair(a, b *lookup, enabled, states []uint64) {
	first, second := (*[1 << chunkBits]uint64)(a.allowed), (*[1 << chunkBits]uint64)(b.allowed)
	for s, state := range states[:len(enabled)] {
		enabled[s] &= first[uint8(state>>(a.shift&63))] & second[uint8(state>>(b.shift&63))]
	}
}

// fireWord adds to the batch the successors, by one bank, of the one-word states
// of b from s on. It returns the state at which the batch was full, or b.count.
func (w *worker) fireWord(bank int, b *block, s int) int {
	follow, deltas := w.banks[bank].follow, w.deltas[64*bank:]
	states, via, n := w.batch.words, w.batch.via, w.batch.count
	for ; s < b.count && n <= batchStates-64; s++ {
		state := b.words[s]
		for todo := w.enabled[s] & follow[b.via[s]]; todo != 0; todo &= todo - 1 {
			t := bits.TrailingZeros64(todo)
			states[n], via[n] = state+deltas[t], uint16(64*bank+t)
			n++
		}
	}
	w.batch.count = n
	return s
}

// fireWords is [worker.fireWord] for longer states.
func (w *worker) fireWords(bank int, b *block, s int) int {
	follow, words, n := w.banks[bank].follow, w.words, w.batch.count
	for ; s < b.count && n <= batchStates-64; s++ {
		for todo := w.enabled[s] & follow[b.via[s]]; todo != 0; todo &= todo - 1 {
			t := 64*bank + bits.TrailingZeros64(todo)
			successor, delta := w.batch.words[n*words:][:words], w.deltas[t*words:][:words]
			for i, word := range b.words[s*words:][:words] {
				successor[i] = word + delta[i]
			}
			w.batch.via[n] = uint16(t)
			n++
		}
	}
	w.batch.count = n
	return s
}

// inspect counts the terminal states of a block that was just expanded, and its tokens.
func (w *worker) inspect(b *block) {
	for s, alive := range w.alive[:b.count] {
		if alive != 0 {
			continue
		}
		if w.counts.Terminal++; w.opts.Classify != nil {
			w.unpack(w.marking, b.words[s*w.words:])
			w.counts.noteTerminal(w.opts.Classify(w.marking))
		}
	}
	if w.opts.Maxima {
		w.countTokens(b)
	}
}

func (w *worker) countTokens(b *block) {
	sums := w.alive[:b.count]
	clear(sums)
	for _, f := range w.fields {
		most := 0
		for s := range sums {
			tokens := f.value(b.words[s*w.words:])
			if f.isGroup() {
				tokens = min(1, tokens+1-f.firstCode)
			}
			most, sums[s] = max(most, tokens), sums[s]+uint64(tokens)
		}
		w.counts.MaxInPlace = max(w.counts.MaxInPlace, most)
	}
	var constant Counts
	constant.noteTokens(w.constant)
	w.counts.MaxInPlace = max(w.counts.MaxInPlace, constant.MaxInPlace)
	w.counts.MaxInMarking = max(w.counts.MaxInMarking, constant.MaxInMarking+int(slices.Max(sums)))
}

// flush empties the batch, and passes its new states on to the next level.
func (w *worker) flush() error {
	count := w.batch.count
	w.batch.count = 0
	if err := w.findOverflow(count); err != nil {
		return err
	}
	if err := w.reserve(); err != nil {
		return err
	}
	fresh := w.seen.insert(w.batch, count, &w.homes, w.shared)
	w.states.Add(int64(fresh))
	w.resizing.RUnlock()

	for done := 0; done < fresh; {
		if w.out == nil || w.out.count == blockStates {
			var err error
			if w.out, err = w.exchange(w.out); err != nil {
				return err
			}
		}
		n := copy(w.out.via[w.out.count:], w.batch.via[done:fresh])
		copy(w.out.words[w.out.count*w.words:], w.batch.words[done*w.words:(done+n)*w.words])
		w.out.count, done = w.out.count+n, done+n
	}
	return nil
}

func (w *worker) findOverflow(count int) error {
	for i, overflowBits := range w.overflowBits {
		for s := 0; overflowBits != 0 && s < count; s++ {
			if state := w.batch.words[s*w.words:][:w.words]; state[i]&overflowBits != 0 {
				return &overflow{slices.Clone(state)}
			}
		}
	}
	return nil
}
