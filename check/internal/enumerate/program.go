package enumerate

import (
	"slices"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/petri"
)

// Beyond these sizes a net is not compiled.
const (
	maxKeyWords    = 6 // wider keys are smaller as trees
	maxStateWords  = 16
	maxTransitions = 1 << 13 // the masks of commuting transitions are quadratic
	maxTableIndex  = 1 << 12
)

// chunkBits is the width of the neighbouring fields that share a lookup table.
const chunkBits = 8

// occupied is set in the first word of every state, so that no key is zero.
const occupied = 1 << 63

// A program is a net compiled for states of a few words. Firing adds a constant
// to each word, and enabledness is looked up for 64 transitions at once.
type program struct {
	net    *packed.Net
	fields []*field
	// words is the length of a state, whose first keyWords tell it from all others.
	words, keyWords int
	initial         []uint64
	overflowBits    []uint64
	// deltas holds what each transition adds to a state.
	deltas []uint64
	// banks[i] is about the transitions from 64i on.
	banks []bank
	// first is [commutation.first].
	first petri.Transition
	// constant holds the tokens of the places without a field, and 0 for the others.
	constant petri.Marking
}

// A bank is 64 transitions, as the bits of a word.
type bank struct {
	// possible has those that the constant places allow.
	possible uint64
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

// compile returns nil if the net is too large.
func compile(n *packed.Net, fields []*field) *program {
	p := &program{net: n, fields: fields, constant: n.Initial()}
	if n.NumTransitions() > maxTransitions || !p.layOut() {
		return nil
	}
	p.initial, p.overflowBits = make([]uint64, p.words), make([]uint64, p.words)
	p.initial[0] = occupied
	slots := make([]slot, n.NumPlaces())
	for _, f := range fields {
		for i, place := range f.places {
			slots[place] = slot{f, i}
			p.initial[f.word] += uint64(p.constant[place]) * f.unit(i)
			p.constant[place] = 0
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
		if !p.fillBank(i, slots, chunks) {
			return nil
		}
	}
	p.markCommuting()
	return p
}

// layOut puts each field into the first word that has room, dependent ones last.
func (p *program) layOut() bool {
	used := []int{0}
	for _, dependent := range []bool{false, true} {
		for _, f := range p.fields {
			if f.dependent != dependent {
				continue
			}
			// Leaving the top bit of every word free keeps that of the first, and signs.
			f.word = slices.IndexFunc(used, func(bits int) bool { return bits+f.width < 64 })
			if f.word < 0 {
				f.word, used = len(used), append(used, 0)
			}
			f.shift = used[f.word]
			if used[f.word] += f.width; f.width >= 63 || len(used) > maxStateWords {
				return false
			}
		}
		if !dependent {
			p.keyWords = len(used)
		}
	}
	p.words = len(used)
	return p.keyWords <= maxKeyWords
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
	packed.Guard
	index int // of the place in its field
	bit   uint64
}

// fillBank returns false if a table would be too large.
func (p *program) fillBank(i int, slots []slot, chunks [][]*field) bool {
	b, tests := &p.banks[i], map[*field][]test{}
	for t := 64 * i; t < min(64*i+64, p.net.NumTransitions()); t++ {
		bit := uint64(1) << (t % 64)
		b.possible |= bit
		for _, g := range p.net.Guards(petri.Transition(t)) {
			if s := slots[g.Place]; s.field != nil {
				tests[s.field] = append(tests[s.field], test{g, s.index, bit})
			} else if !g.Met(p.constant) {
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

func (p *program) markCommuting() {
	transitions, commute := p.net.NumTransitions(), newCommutation(p.net)
	p.first = commute.first
	for i := range p.banks {
		p.banks[i].follow = slices.Repeat([]uint64{^uint64(0)}, transitions)
	}
	for t := range petri.Transition(transitions) {
		commute.after(t)
		for u := range petri.Transition(transitions) {
			if commute.skips(u) {
				p.banks[u/64].follow[t] &^= 1 << (u % 64)
			}
		}
	}
}

// unpack writes the marking of a state into m.
func (p *program) unpack(m petri.Marking, state []uint64) {
	copy(m, p.constant)
	for _, f := range p.fields {
		if value := f.value(state); !f.isGroup() {
			m[f.places[0]] = value
		} else if value >= f.firstCode {
			m[f.places[value-f.firstCode]] = 1
		}
	}
}
