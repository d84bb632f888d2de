package cover

import (
	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/petri"
)

// A gain is the effect of the last steps of a run.
type gain struct {
	net     *packed.Net
	tokens  []int
	touched []petri.Place
	// gainers and spoilers count the changed places that a pump may and may not have.
	gainers, spoilers int
}

func newGain(n *packed.Net) gain { return gain{net: n, tokens: make([]int, n.NumPlaces())} }

// prepend adds an earlier step, and reports whether the steps now form a pump.
// It ignores the places on which end has Omega.
func (g *gain) prepend(t petri.Transition, end petri.Marking) bool {
	for _, a := range g.net.Effect(t) {
		if end[a.Place] == Omega {
			continue
		}
		if g.tokens[a.Place] == 0 {
			g.touched = append(g.touched, a.Place)
		}
		g.count(a.Place, -1)
		g.tokens[a.Place] += a.Weight
		g.count(a.Place, 1)
	}
	return g.gainers > 0 && g.spoilers == 0
}

func (g *gain) count(p petri.Place, change int) {
	switch tokens := g.tokens[p]; {
	case tokens > 0 && len(g.net.Inhibited(p)) == 0:
		g.gainers += change
	case tokens != 0:
		g.spoilers += change
	}
}

func (g *gain) reset() {
	for _, p := range g.touched {
		g.tokens[p] = 0
	}
	g.touched, g.gainers, g.spoilers = g.touched[:0], 0, 0
}
