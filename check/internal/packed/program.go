package packed

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/petrel/petrel/check/internal/store"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// Beyond these sizes a net is not compiled.
const (
	maxStateWords  = 16
	maxTransitions = 1 << 13 // the masks of commuting transitions are quadratic
	maxTableIndex  = 1 << 12
	maxFieldBits   = bits.UintSize - 2
)

// chunkBits is the width of the neighbouring fields that share a lookup table.
const chunkBits = 8

// A program is a net compiled for states of a few words. Firing adds a constant
// to each word, and enabledness is looked up for 64 transitions at once.
type program struct {
	net    *Net
	fields []*field
	// words is the length of a state, whose first keyWords tell it from all others.
	words, keyWords int
	initial         []uint64
	overflowBits    []uint64
	// deltas holds what each transition adds to a state.
	deltas []uint64
	// banks[i] is about the transitions from 64i on.
	banks []bank
	// fieldAt has the field of each bit of a state.
	fieldAt []*field
}

// A bank is 64 transitions, as the bits of a word.
type bank struct {
	// possible has those that the constant places allow.
	possible uint64
	// advances has those of [Interest.Advances].
	advances uint64
	lookups  []lookup
	// follow[t] has those that must be fired in a state that t discovered.
	follow []uint64
}

// A lookup gives the transitions that some bits of a state allow. Values past
// the end of the table allow what its last entry does.
type lookup struct {
	word, shift int
	mask        uint64
	allowed     []uint64
}

// isFull reports whether the table has an entry for each value of a whole byte.
func (l *lookup) isFull() bool { return l.mask == 1<<chunkBits-1 && len(l.allowed) == 1<<chunkBits }

// A slot locates a place in its field.
type slot struct {
	field *field
	index int
}

// compile makes the tables of a program that is laid out, unless one would be too large.
func (p *program) compile(meter *budget.Meter, commute *commutation, advances []bool) (fits bool, err error) {
	n, initial := p.net, p.net.Initial()
	p.initial, p.overflowBits, p.fieldAt = make([]uint64, p.words), make([]uint64, p.words), make([]*field, 64*p.words)
	p.initial[0] = store.Occupied
	slots := make([]slot, n.NumPlaces())
	for _, f := range p.fields {
		for i, place := range f.places {
			slots[place] = slot{f, i}
			p.initial[f.word] += uint64(initial[place]) * f.unit(i)
		}
		for bit := range f.width {
			p.fieldAt[64*f.word+f.shift+bit] = f
		}
		if f.guessed {
			p.overflowBits[f.word] |= 1 << (f.shift + f.width - 1)
		}
	}
	p.deltas = make([]uint64, n.NumTransitions()*p.words)
	for t := range n.NumTransitions() {
		for _, a := range n.Effect(petri.Transition(t)) {
			if s := slots[a.Place]; s.field != nil { // or else t is dead
				p.deltas[t*p.words+s.field.word] += uint64(a.Weight) * s.field.unit(s.index)
			}
		}
	}
	chunks := p.chunks()
	p.banks = make([]bank, (n.NumTransitions()+63)/64)
	for i := range p.banks {
		if !p.fillBank(i, slots, chunks, initial) {
			return false, nil
		}
		b := &p.banks[i]
		words := n.NumTransitions()
		for _, l := range b.lookups {
			words += len(l.allowed)
		}
		if err := cmp.Or(meter.Check(), meter.Charge(8*int64(words))); err != nil {
			return false, err
		}
		b.follow = make([]uint64, n.NumTransitions())
	}
	for t := range petri.Transition(n.NumTransitions()) {
		if advances != nil && advances[t] {
			p.banks[t/64].advances |= 1 << (t % 64)
		}
		commute.after(t)
		for u := range petri.Transition(n.NumTransitions()) {
			if !commute.skips(u) {
				p.banks[u/64].follow[t] |= 1 << (u % 64)
			}
		}
		if err := meter.Step(); err != nil {
			return false, err
		}
	}
	return true, nil
}

// layOut puts each field into the first word that has room, dependent ones last.
// It returns nil if they do not fit.
func layOut(n *Net, fields []*field) *program {
	p, used := &program{net: n, fields: fields}, []int{0}
	for _, dependent := range []bool{false, true} {
		for _, f := range fields {
			if f.dependent != dependent {
				continue
			}
			// Leaving the top bit of every word free keeps that of the first, and signs.
			f.word = slices.IndexFunc(used, func(bits int) bool { return bits+f.width < 64 })
			if f.word < 0 {
				f.word, used = len(used), append(used, 0)
			}
			f.shift = used[f.word]
			if used[f.word] += f.width; f.width > maxFieldBits || len(used) > maxStateWords {
				return nil
			}
		}
		if !dependent {
			p.keyWords = len(used)
		}
	}
	if p.words = len(used); p.keyWords > store.MaxKeyWords {
		return nil
	}
	return p
}

// chunks divides the fields into runs that are looked up together.
func (p *program) chunks() [][]*field {
	sorted := slices.Clone(p.fields)
	slices.SortFunc(sorted, func(a, b *field) int { return 64*(a.word-b.word) + a.shift - b.shift })
	var chunks [][]*field
	for _, f := range sorted {
		if last := len(chunks) - 1; last >= 0 && chunks[last][0].word == f.word && f.shift+f.width-chunks[last][0].shift <= chunkBits {
			chunks[last] = append(chunks[last], f)
		} else {
			chunks = append(chunks, []*field{f})
		}
	}
	return chunks
}

// A test is a guard of the transition with this bit of a bank.
type test struct {
	Guard
	index int // of the place in its field
	bit   uint64
}

// fillBank returns false if a table would be too large.
func (p *program) fillBank(i int, slots []slot, chunks [][]*field, initial petri.Marking) bool {
	b, tests := &p.banks[i], map[*field][]test{}
	for t := 64 * i; t < min(64*i+64, p.net.NumTransitions()); t++ {
		bit := uint64(1) << (t % 64)
		b.possible |= bit
		for _, g := range p.net.Guards(petri.Transition(t)) {
			if s := slots[g.Place]; s.field != nil {
				tests[s.field] = append(tests[s.field], test{g, s.index, bit})
			} else if !g.Met(initial) {
				b.possible &^= bit
			}
		}
	}
	for _, chunk := range chunks {
		if !slices.ContainsFunc(chunk, func(f *field) bool { return tests[f] != nil }) {
			continue
		}
		l, ok := tabulate(chunk, tests)
		if !ok {
			return false
		}
		b.lookups = append(b.lookups, l)
	}
	return true
}

func tabulate(chunk []*field, tests map[*field][]test) (lookup, bool) {
	first, last := chunk[0], chunk[len(chunk)-1]
	l := lookup{word: first.word, shift: first.shift, mask: 1<<max(chunkBits, last.shift+last.width-first.shift) - 1}
	top := int(l.mask)
	if first.width > chunkBits && !first.isGroup() { // all counts from the heaviest guard on behave alike
		top = min(top, slices.MaxFunc(tests[first], func(a, b test) int { return a.Tokens - b.Tokens }).Tokens)
	}
	if top >= maxTableIndex {
		return l, false
	}
	l.allowed = slices.Repeat([]uint64{^uint64(0)}, top+1)
	for _, f := range chunk {
		forbidden := make([]uint64, min(1<<f.width, top+1))
		for value := range forbidden {
			for _, t := range tests[f] {
				if (f.tokens(t.index, value) >= t.Tokens) == t.Inhibitor {
					forbidden[value] |= t.bit
				}
			}
		}
		for bits := range l.allowed {
			l.allowed[bits] &^= forbidden[bits>>(f.shift-l.shift)&(1<<f.width-1)]
		}
	}
	return l, true
}
