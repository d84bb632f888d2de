package temporal

import (
	"math/rand/v2"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// A style is a way to order the edges of a state. A depth-first search that
// cannot finish finds what lies along its first choices, so short searches in
// many styles find more than one long search (Holzmann, Joshi and Groce, "Swarm
// verification techniques"). Any order is correct.
type style struct {
	bias bias
	// guided puts the transitions first that lead towards a goal.
	guided bool
	// salt selects one of the rankings of the transitions.
	salt uint64
}

type bias uint8

const (
	inOrder bias = iota
	// ranked always prefers the same transitions, and so soon closes a cycle
	// or drives tokens into a corner.
	ranked
	// mostlyRanked strays from a ranking now and then.
	mostlyRanked
	uniform
	// following prefers the transitions that the last one has fed.
	following
	// rested prefers the transitions that have not been taken for the longest time.
	rested
	biases
)

func randomStyle(r *rand.Rand) style {
	return style{bias: ranked + bias(r.IntN(int(biases-ranked))), guided: r.IntN(2) == 0, salt: r.Uint64()}
}

// An agenda holds, for each state on a search path, the edges still to follow.
type agenda struct {
	net    *packed.Net
	random *rand.Rand
	edges  []uint32
	clock  uint32
	taken  []uint32 // by transition: the time at which it was last preferred
	// A transition or place is marked if its entry equals clock.
	helpful, fed []uint32
	regression
}

func newAgenda(net *packed.Net, random *rand.Rand) *agenda {
	n := net.NumTransitions()
	return &agenda{net: net, random: random, taken: make([]uint32, n), helpful: make([]uint32, n),
		fed: make([]uint32, net.NumPlaces()), regression: regression{seen: make([]uint32, n+2*net.NumPlaces())}}
}

// preferred is how many edges of a state are put in order. The search seldom
// comes back for more, and when it does, it needs them all.
const preferred = 3

// add appends the edges of a span, for [agenda.arrange] to put in order.
func (a *agenda) add(meter *budget.Meter, s span) error {
	if err := budget.Reserve(meter, &a.edges, int(s.count)); err != nil {
		return err
	}
	for i := range s.count {
		a.edges = append(a.edges, s.first+s.count-1-i)
	}
	return nil
}

// take removes the last edge.
func (a *agenda) take() uint32 {
	e := a.edges[len(a.edges)-1]
	a.edges = a.edges[:len(a.edges)-1]
	return e
}

// arrange orders the edges from an index on so that the best comes last. Their
// state was entered by last, and helpful transitions lead towards the goal.
func (a *agenda) arrange(g *graph, from int, s style, last petri.Transition, helpful []petri.Transition) {
	edges := a.edges[from:]
	if len(edges) < 2 || s.bias == inOrder && helpful == nil {
		return
	}
	a.clock++
	for _, t := range helpful {
		a.helpful[t] = a.clock
	}
	if s.bias == following && last != stutter {
		for _, arc := range a.net.Effect(last) {
			if arc.Weight > 0 {
				a.fed[arc.Place] = a.clock
			}
		}
	}
	if s.bias == uniform || s.bias == mostlyRanked && a.random.IntN(8) == 0 {
		s.salt = a.random.Uint64()
	}
	var best [preferred]uint64
	for i, e := range edges {
		// The best so far stand in order at the front; they are moved to the back below.
		score := a.score(s, g.edges[e].transition)
		for k := 0; k < preferred && k <= i; k++ {
			if k == i || score > best[k] {
				best[k], score = score, best[k]
				edges[k], edges[i] = edges[i], edges[k]
			}
		}
	}
	a.taken[g.edges[edges[0]].transition] = a.clock
	for k := range min(preferred, len(edges)/2) {
		edges[k], edges[len(edges)-1-k] = edges[len(edges)-1-k], edges[k]
	}
}

func (a *agenda) score(s style, t petri.Transition) uint64 {
	const helps, follows = 1 << 63, 1 << 62
	score := (uint64(t) + 1 ^ s.salt) * 0x9E3779B97F4A7C15
	score = (score ^ score>>29) * 0xBF58476D1CE4E5B9 >> 34
	switch s.bias {
	case rested:
		score |= uint64(a.clock-a.taken[t]) << 30
	case following:
		for _, guard := range a.net.Guards(t) {
			if a.fed[guard.Place] == a.clock {
				score |= follows
			}
		}
	}
	if a.helpful[t] == a.clock {
		score |= helps
	}
	return score
}
