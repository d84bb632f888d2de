package temporal

import (
	"github.com/bits-and-blooms/bitset"

	"github.com/petrel/petrel/internal/check/packed"
	"github.com/petrel/petrel/internal/check/stubborn"
	"github.com/petrel/petrel/petri"
)

// visible returns the transitions that can change the value of a test without
// reaching a dead marking.
func visible(net *packed.Net, tests ...*test) *bitset.BitSet {
	set := bitset.New(uint(net.NumTransitions()))
	seen := bitset.New(uint(net.NumPlaces()))
	for _, t := range tests {
		t.live.Terms(func(a petri.Arc) { seen.Set(uint(a.Place)) })
	}
	for p := range seen.EachSet() {
		for _, t := range net.Increasers(petri.Place(p)) {
			set.Set(uint(t))
		}
		for _, t := range net.Decreasers(petri.Place(p)) {
			set.Set(uint(t))
		}
	}
	return set
}

// A reduction is a subgraph that has, from each of its states, a run that is
// stutter equivalent to each run of the net, and so preserves LTL without X
// (Peled, "All from one, one for all"; Valmari, "A stubborn attack on state
// explosion"). A state keeps either all its edges or a stubborn set of invisible
// ones, and every cycle passes a state that keeps all.
//
// The cycle proviso is applied to markings and not to the product with an
// automaton, where it is unsound for some automata (Siegel, "What's wrong with
// on-the-fly partial order reduction").
type reduction struct {
	*graph
	sets    *stubborn.Sets
	choices []choice // by state
	path    []descent
	// reduced is set once an edge has been left out.
	reduced bool
}

type choice struct {
	edges  span
	onPath bool
}

type descent struct {
	state state
	next  uint32
}

// maxDescent limits how many states are reduced ahead of the search. It keeps
// the search on the fly where invisible transitions alone reach very many.
const maxDescent = 1 << 12

func newReduction(g *graph, sets *stubborn.Sets, visible *bitset.BitSet) *reduction {
	sets.SetVisible(visible)
	return &reduction{graph: g, sets: sets}
}

// of returns the edges that s keeps. It settles at once every state that s
// reaches through reduced states, so each cycle of those is met by one
// depth-first search, whose stack then serves for the proviso.
func (r *reduction) of(s state) span {
	r.enter(s, true)
	for entered := 0; len(r.path) > 0; {
		d := &r.path[len(r.path)-1]
		c := r.choices[d.state]
		if d.next == c.edges.count || r.err != nil {
			r.leave(c.edges)
			continue
		}
		to := r.follow(d.state, c.edges.first+d.next)
		d.next++
		if int(to) < len(r.choices) && r.choices[to].onPath {
			r.leave(r.all(d.state))
		} else if r.enter(to, entered < maxDescent) {
			entered++
		}
	}
	if r.err != nil {
		return span{}
	}
	return r.choices[s].edges
}

// enter chooses edges for s if it has none, and reports whether they are fewer than all.
func (r *reduction) enter(s state, mayReduce bool) bool {
	if !cover(r.meter, &r.choices, s, &r.err) || r.choices[s].edges.count > 0 {
		return false
	}
	if enabled := r.enabled(s); mayReduce {
		if subset := r.sets.Reduce(r.marking(s), enabled); len(subset) < len(enabled) {
			r.choices[s], r.path = choice{r.newSpan(s, subset), true}, append(r.path, descent{state: s})
			r.reduced = true
			return true
		}
	}
	r.choices[s].edges = r.all(s)
	return false
}

func (r *reduction) leave(edges span) {
	last := len(r.path) - 1
	r.choices[r.path[last].state], r.path = choice{edges: edges}, r.path[:last]
}
