// Package enumerate counts full reachability graphs as fast as it can.
//
// A marking that fits a few words is compiled into them, and searched breadth
// first by several goroutines over one table. Wider markings go through a
// [packed.Space]. Either way every state is stored exactly and every edge is
// counted, but most edges need not be followed: see [commutation].
package enumerate

import (
	"errors"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/check/internal/search"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// Options say what to count besides states and edges, and how.
type Options struct {
	// Threads is the number of goroutines; 0 means 1.
	Threads int
	// Maxima asks for the largest numbers of tokens.
	Maxima bool
	// Classify, if not nil, names the class in which a terminal marking is
	// counted. It must be safe for concurrent use.
	Classify func(petri.Marking) string
}

// Counts describe a reachability graph, or the part of it that was covered.
type Counts struct {
	States, Edges, Terminal int64
	// Classes is filled only for [Options.Classify].
	Classes map[string]int64
	// MaxInPlace and MaxInMarking are set only for [Options.Maxima].
	MaxInPlace, MaxInMarking int
}

func (c *Counts) noteTerminal(class string) {
	if c.Classes == nil {
		c.Classes = map[string]int64{}
	}
	c.Classes[class]++
}

func (c *Counts) add(other *Counts) {
	c.Edges += other.Edges
	c.Terminal += other.Terminal
	c.MaxInPlace, c.MaxInMarking = max(c.MaxInPlace, other.MaxInPlace), max(c.MaxInMarking, other.MaxInMarking)
	for class, n := range other.Classes {
		c.noteTerminal(class)
		c.Classes[class] += n - 1
	}
}

const (
	// smallGraph is the number of states up to which compiling does not pay.
	smallGraph = 1_000
	// pumpProbe is the number of states in which to look for unboundedness.
	pumpProbe = 20_000
)

// Count enumerates the reachable markings of n. Its error is a
// [*budget.Exceeded] or a [*search.Unbounded], and comes with what was covered.
func Count(b *budget.Budget, n *packed.Net, opts Options) (Counts, error) {
	counts, err := countWide(b.Capped(smallGraph), n, opts)
	if !budget.IsExceeded(err, budget.States) || b.MaxStates() <= smallGraph {
		return counts, err
	}
	return countLarge(b, n, opts)
}

func countLarge(b *budget.Budget, n *packed.Net, opts Options) (Counts, error) {
	fields := chooseFields(n.Net)
	for attempt := 0; ; attempt++ {
		p := compile(n, fields)
		if p == nil || attempt == 1 {
			if counts, err := findPump(b, n); err != nil {
				return counts, err
			}
		}
		if p == nil {
			return countWide(b, n, opts)
		}
		counts, err := p.count(b, opts)
		overflow, ok := errors.AsType[*overflow](err)
		if !ok {
			return counts, err
		}
		widen(fields, overflow.state, attempt)
	}
}

// findPump returns an error if a short search shows that n is unbounded, so that
// counting does not use up the memory to no purpose. Whoever limits the states
// wants to see that many.
func findPump(b *budget.Budget, n *packed.Net) (Counts, error) {
	if b.LimitsStates() {
		return Counts{}, nil
	}
	f := search.Explore(b.Capped(pumpProbe), n, search.Query{Bad: func(petri.Marking) bool { return false }}, search.Method{})
	if f.Pump == nil {
		return Counts{}, nil
	}
	_, place := search.Pump(n, f.Pump.Cycle)
	return Counts{States: f.States, Edges: f.Edges}, &search.Unbounded{Place: place, Covered: f.States}
}
