package packed

import (
	"math/bits"
	"slices"

	"github.com/petrel/petrel/check/internal/store"
	"github.com/petrel/petrel/petri"
)

// BlockStates is the number of states that a block to be expanded holds at most.
const BlockStates = 512

// tables runs a program for one generator. Each step is a short loop over a whole
// block or batch, which keeps its operands in registers and lets cache misses overlap.
type tables struct {
	*program
	// For each state of a block, enabled holds the enabled transitions of one
	// bank. The others are not zero if any bank had some, or some that advance.
	enabled, alive, advancing [BlockStates]uint64
	// marking is that of the state shown.
	marking petri.Marking
	shown   []uint64
}

func newTables(p *program) *tables {
	return &tables{program: p, marking: p.net.Initial(), shown: slices.Clone(p.initial)}
}

func (g *Generator) expandShort(b *store.Block) error {
	w := g.tables
	alive, advancing := w.alive[:b.Count], w.advancing[:b.Count]
	clear(alive)
	clear(advancing)
	for i := range w.banks {
		enabled := w.enable(&w.banks[i], b)
		edges, some := 0, uint64(0)
		for s, transitions := range enabled {
			alive[s] |= transitions
			edges, some = edges+bits.OnesCount64(transitions), some|transitions
		}
		g.Edges += int64(edges)
		g.noteEnabled(i, some)
		if advances := w.banks[i].advances; some&advances != 0 {
			for s, transitions := range enabled {
				advancing[s] |= transitions & advances
			}
		}
		for s := 0; edges > 0 && s < b.Count; {
			if w.words == 1 {
				s = w.fireWord(g.batch, i, b, s)
			} else {
				s = w.fireWords(g.batch, i, b, s)
			}
			if s < b.Count {
				if err := g.Flush(); err != nil {
					return err
				}
			}
		}
	}
	return g.showShort(b)
}

// showShort shows the client what interests it in a block that was just expanded.
func (g *Generator) showShort(b *store.Block) error {
	w := g.tables
	if g.interest.After == nil && g.interest.Advances == nil && !slices.Contains(w.alive[:b.Count], 0) {
		return nil
	}
	for s, step := range b.Steps[:b.Count] {
		status := Moving
		if w.alive[s] == 0 {
			status = Terminal
		} else if g.interest.Advances != nil && w.advancing[s] == 0 {
			status = Stalled
		}
		if g.shows(step.Via, status) {
			w.unpack(b.Words[s*w.words:][:w.words])
			if err := g.Client.Visit(b.First+uint32(s), step.Via, w.marking, status); err != nil {
				return err
			}
		}
	}
	return nil
}

// unpack brings the marking to a state, through the fields in which it differs.
func (w *tables) unpack(state []uint64) {
	for i, word := range state {
		for diff := word ^ w.shown[i]; diff != 0; {
			f := w.fieldAt[64*i+bits.TrailingZeros64(diff)]
			diff &^= (1<<f.width - 1) << f.shift
			if !f.isGroup() {
				w.marking[f.places[0]] = f.value(state)
				continue
			}
			if was := f.value(w.shown) - f.firstCode; was >= 0 {
				w.marking[f.places[was]] = 0
			}
			if is := f.value(state) - f.firstCode; is >= 0 {
				w.marking[f.places[is]] = 1
			}
		}
		w.shown[i] = word
	}
}

// enable returns the transitions of a bank that are enabled in each state of b.
func (w *tables) enable(bank *bank, b *store.Block) []uint64 {
	enabled := w.enabled[:b.Count]
	for s := range enabled {
		enabled[s] = bank.possible
	}
	lookups := bank.lookups
	for ; w.words == 1 && len(lookups) >= 2 && lookups[0].isFull() && lookups[1].isFull(); lookups = lookups[2:] {
		applyPair(&lookups[0], &lookups[1], enabled, b.Words)
	}
	for i := range lookups {
		lookups[i].apply(enabled, b.Words, w.words)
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
// of b from s on. It returns the state at which the batch was full, or b.Count.
func (w *tables) fireWord(batch *store.Batch, bank int, b *store.Block, s int) int {
	follow, deltas := w.banks[bank].follow, w.deltas[64*bank:]
	states, steps, n := batch.Words, batch.Steps, batch.Count
	for ; s < b.Count && n <= store.BatchStates-64; s++ {
		state := b.Words[s]
		for todo := w.enabled[s] & follow[b.Steps[s].Via]; todo != 0; todo &= todo - 1 {
			t := bits.TrailingZeros64(todo)
			states[n], steps[n] = state+deltas[t], store.Step{Parent: b.First + uint32(s), Via: petri.Transition(64*bank + t)}
			n++
		}
	}
	batch.Count = n
	return s
}

// fireWords is [tables.fireWord] for longer states.
func (w *tables) fireWords(batch *store.Batch, bank int, b *store.Block, s int) int {
	follow, words, n := w.banks[bank].follow, w.words, batch.Count
	for ; s < b.Count && n <= store.BatchStates-64; s++ {
		for todo := w.enabled[s] & follow[b.Steps[s].Via]; todo != 0; todo &= todo - 1 {
			t := 64*bank + bits.TrailingZeros64(todo)
			successor, delta := batch.Words[n*words:][:words], w.deltas[t*words:][:words]
			for i, word := range b.Words[s*words:][:words] {
				successor[i] = word + delta[i]
			}
			batch.Steps[n] = store.Step{Parent: b.First + uint32(s), Via: petri.Transition(t)}
			n++
		}
	}
	batch.Count = n
	return s
}

func (w *tables) findOverflow(batch *store.Batch) error {
	for i, overflowBits := range w.overflowBits {
		for s := 0; overflowBits != 0 && s < batch.Count; s++ {
			if state := batch.Words[s*w.words:][:w.words]; state[i]&overflowBits != 0 {
				return &Overflow{batch.Steps[s], slices.Clone(state)}
			}
		}
	}
	return nil
}
