package packed

import (
	"context"
	"math/bits"

	"github.com/petrel/petrel/check/internal/store"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// A Layout says how markings are packed into the states of blocks. Where it can,
// it uses a few words, in which exclusive places share a field and places that
// invariants determine lie outside the key. Otherwise markings go through a
// [store.Tree], on one goroutine. Bounds that are not known are guessed, and a
// search starts again after an [Overflow].
type Layout struct {
	net *Net
	// program is nil if markings go through a tree, of this width.
	program *program
	width   int
	guesses int
}

// NewLayout returns a layout for n. Only if fields is set does it take the time
// to look for a few words that hold a marking.
func NewLayout(ctx context.Context, n *Net, fields bool) *Layout {
	l := &Layout{net: n, width: likelyWidth(n)}
	for t := range petri.Transition(n.NumTransitions()) { // invariants take long to show that so wide a fork does not fit
		fields = fields && len(n.Effect(t)) <= 64*maxStateWords
	}
	if fields && n.NumTransitions() <= maxTransitions {
		l.program = layOut(n, chooseFields(ctx, n))
	}
	return l
}

// Short reports whether markings fit a few words.
func (l *Layout) Short() bool { return l.program != nil }

// An Overflow ends a search whose layout has no room for the state after a step.
type Overflow struct {
	Step  store.Step
	state []uint64
}

func (*Overflow) Error() string { return "a counter has overflowed" }

// Widen makes room for what overflowed.
func (l *Layout) Widen(o *Overflow) {
	if l.guesses++; o.state == nil {
		l.program, l.width = nil, 2*max(l.width, 64)
		return
	}
	widen(l.program.fields, o.state, l.guesses)
	l.program = layOut(l.net, l.program.fields)
}

// An Interest tells generators which states to show, besides the terminal ones.
type Interest struct {
	// After, if not nil, has the transitions whose discoveries are shown.
	After []bool
	// Advances, if not nil, has the transitions without which a state is [Stalled].
	Advances []bool
	// Choose, if not nil, selects the transitions to fire, and Successor replaces
	// their outcome. For either, the layout must not be short.
	Choose    func(m petri.Marking, enabled []petri.Transition) []petri.Transition
	Successor func(petri.Marking, petri.Transition) petri.Marking
}

// A Status tells what is enabled in a state.
type Status uint8

// The statuses.
const (
	Moving   Status = iota
	Stalled         // nothing that advances
	Terminal        // nothing at all
)

// A Client is the search that a [Generator] works for. Its errors end the expansion.
type Client interface {
	// Visit is shown a state of interest, with its number and the transition that discovered it.
	Visit(at uint32, via petri.Transition, m petri.Marking, status Status) error
	// Enabled is shown each transition when the generator first finds it enabled.
	Enabled(petri.Transition)
	// Store is given successors, and leaves the batch empty.
	Store(*store.Batch) error
}

// A Generator expands the levels of a breadth-first search, block by block. It
// counts every edge, but follows only those that [commutation] cannot spare.
type Generator struct {
	Client Client
	// Words is the length of a state, whose first KeyWords tell it from all others.
	Words, KeyWords int
	Edges           int64

	interest Interest
	batch    *store.Batch
	// seen has a bit for each transition that was enabled.
	seen []uint64
	// One of tables and coder is set.
	tables  *tables
	coder   *coder
	commute *commutation
}

// Generators returns one for each goroutine that can work on a search, up to
// threads. The first holds the initial marking, to be flushed.
func (l *Layout) Generators(meter *budget.Meter, interest Interest, threads int) ([]*Generator, error) {
	g := Generator{interest: interest}
	initial := store.Step{}
	if interest.Choose == nil && interest.Successor == nil {
		g.commute = newCommutation(l.net)
		initial.Via = g.commute.first
	}
	if l.program != nil {
		if fits, err := l.program.compile(meter, g.commute, interest.Advances); err != nil {
			return nil, err
		} else if !fits {
			l.program = nil
		}
	}
	if l.program != nil {
		g.Words, g.KeyWords = l.program.words, l.program.keyWords
	} else { // the tree is not safe for concurrent use
		g.coder, threads = new(newCoder(l.net, l.width, meter)), 1
		g.Words, g.KeyWords = g.coder.tree.Words(), g.coder.tree.Words()
	}
	generators := make([]*Generator, max(1, threads))
	for i := range generators {
		g.batch, g.seen = store.NewBatch(g.Words), make([]uint64, (l.net.NumTransitions()+63)/64)
		if l.program != nil {
			g.tables = newTables(l.program)
		}
		generators[i] = new(g)
	}
	first := generators[0].batch
	first.Count, first.Words[0], first.Steps[0] = 1, store.Occupied, initial
	if l.program != nil {
		copy(first.Words, l.program.initial)
	}
	return generators, nil
}

// Flush hands the client the successors that are left.
func (g *Generator) Flush() error {
	if g.tables != nil {
		if err := g.tables.findOverflow(g.batch); err != nil {
			return err
		}
	}
	return g.Client.Store(g.batch)
}

// noteEnabled is given transitions as the bits of a bank.
func (g *Generator) noteEnabled(bank int, transitions uint64) {
	for fresh := transitions &^ g.seen[bank]; fresh != 0; fresh &= fresh - 1 {
		g.Client.Enabled(petri.Transition(64*bank + bits.TrailingZeros64(fresh)))
	}
	g.seen[bank] |= transitions
}

// shows reports whether a state is of interest.
func (g *Generator) shows(via petri.Transition, status Status) bool {
	return status != Moving || g.interest.After != nil && g.interest.After[via]
}

// Expand generates the successors of a block.
func (g *Generator) Expand(b *store.Block) error {
	if g.tables != nil {
		return g.expandShort(b)
	}
	for s := range b.Count {
		key := b.Words[s*g.Words:][:g.Words]
		key[0] &^= store.Occupied
		g.coder.move(key)
		if err := g.expandCursor(b.First+uint32(s), b.Steps[s].Via); err != nil {
			return err
		}
	}
	return nil
}

func (g *Generator) expandCursor(at uint32, via petri.Transition) error {
	m, enabled, status := g.coder.cursor.Marking(), g.coder.cursor.Enabled(), Terminal
	for _, t := range enabled {
		g.noteEnabled(int(t>>6), 1<<(t&63))
		if status = min(status, Stalled); g.interest.Advances == nil || g.interest.Advances[t] {
			status = Moving
		}
	}
	if g.shows(via, status) {
		if err := g.Client.Visit(at, via, m, status); err != nil {
			return err
		}
	}
	if g.interest.Choose != nil {
		enabled = g.interest.Choose(m, enabled)
	} else if g.commute != nil && status != Terminal {
		g.commute.after(via)
	}
	g.Edges += int64(len(enabled))
	for _, t := range enabled {
		if g.commute == nil || !g.commute.skips(t) {
			if err := g.fireCursor(store.Step{Parent: at, Via: t}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *Generator) fireCursor(step store.Step) error {
	if successor := g.interest.Successor; successor != nil {
		g.coder.flipTo(successor(g.coder.cursor.marking, step.Via))
	} else if err := g.coder.flipFor(step.Via); err != nil {
		return err
	}
	if g.coder.outgrown() {
		return &Overflow{Step: step}
	}
	batch := g.batch
	key := batch.Words[batch.Count*g.Words:][:g.Words]
	if err := g.coder.tree.Encode(key, g.coder.flips); err != nil {
		return err
	}
	key[0] |= store.Occupied
	batch.Steps[batch.Count] = step
	if batch.Count++; batch.Count == store.BatchStates {
		return g.Flush()
	}
	return g.coder.meter.Step()
}
