// Package cover analyses nets that may be unbounded, by Karp and Miller's
// coverability graph ("Parallel program schemata", 1969).
//
// A run that leads from a marking to a greater one can be repeated for ever,
// and pumps up the places that gain. Such places get the value [Omega]. A run
// that changes a place with an inhibitor arc does not count as a pump, so the
// graph of a net with such arcs is exact but may be infinite.
package cover

import (
	"math/bits"

	"github.com/petrel/petrel/check/internal/packed"
	"github.com/petrel/petrel/internal/budget"
	"github.com/petrel/petrel/petri"
)

// Omega stands for as many tokens as one likes. It is one binary digit, which
// is all that it costs to store.
const Omega = 1 << (bits.UintSize - 4)

// A Graph is a coverability graph under construction, breadth first. Every
// reachable marking equals one of its nodes except where that has [Omega], and
// every node is matched by markings with any number of tokens there.
type Graph struct {
	// Unbounded is set once a pump has been found.
	Unbounded bool
	// Work counts the places and arcs touched so far.
	Work int64

	meter *budget.Meter
	space *packed.Space
	nodes []node
	next  packed.State
	gain  gain
	// successor is scratch space.
	successor petri.Marking
}

type node struct {
	parent packed.State
	via    petri.Transition
	// record is the highest number of tokens on the path since the last
	// acceleration. Looking for pumps only at new records still finds one on
	// every infinite path, and spares most nodes the walk to the root.
	record int
}

// New returns the graph of just the initial marking. It lasts as long as the meter.
func New(n *packed.Net, meter *budget.Meter) *Graph {
	return &Graph{
		meter: meter,
		space: packed.NewSpace(n, meter),
		nodes: []node{{record: finiteTokens(n.Initial())}},
		gain:  newGain(n),
	}
}

// Len returns the number of nodes.
func (g *Graph) Len() int { return len(g.nodes) }

// Complete reports whether every node has been expanded.
func (g *Graph) Complete() bool { return int(g.next) == len(g.nodes) }

// Expand adds the successors of the next node and returns its marking, which is
// valid until the next call. After an error the graph is of no further use.
func (g *Graph) Expand() (petri.Marking, error) {
	g.space.Goto(g.next)
	for _, t := range g.space.Enabled() {
		if err := g.follow(t); err != nil {
			return nil, err
		}
	}
	g.next++
	return g.space.Marking(), nil
}

func (g *Graph) follow(t petri.Transition) error {
	g.successor = append(g.successor[:0], g.space.Marking()...)
	m := g.successor
	g.Work += int64(len(m) + 20)
	for _, a := range g.space.Net().Effect(t) {
		if m[a.Place] == Omega {
			continue
		}
		if m[a.Place] += a.Weight; m[a.Place] > Omega/2/len(m) {
			return g.meter.Exceeded(budget.Tokens, Omega/2)
		}
	}
	added := node{g.next, t, g.nodes[g.next].record}
	if tokens := finiteTokens(m); tokens > added.record {
		g.accelerate(added, m)
		added.record = finiteTokens(m)
	}
	if err := budget.Reserve(g.meter, &g.nodes, 1); err != nil {
		return err
	}
	_, fresh, err := g.space.Add(m)
	if fresh {
		g.nodes = append(g.nodes, added)
	}
	return err
}

// accelerate puts Omega on the places that a pump ending in the node gains on.
func (g *Graph) accelerate(last node, m petri.Marking) {
	defer g.gain.reset()
	for at := last; ; at = g.nodes[at.parent] {
		g.Work += 4
		if g.gain.prepend(at.via, m) {
			g.Unbounded = true
			for _, p := range g.gain.touched {
				if g.gain.tokens[p] > 0 {
					m[p] = Omega
				}
			}
			return
		}
		if at.parent == 0 {
			return
		}
	}
}

func finiteTokens(m petri.Marking) int {
	total := 0
	for _, tokens := range m {
		total += tokens &^ Omega
	}
	return total
}

// Admits reports whether p may hold in a marking that the node m stands for.
func Admits(p *packed.Predicate, m petri.Marking) bool {
	if p.Operator == packed.AtMost {
		least := 0
		for _, term := range p.Sum {
			if m[term.Place] == Omega && term.Weight < 0 {
				return true
			}
			least += term.Weight * (m[term.Place] &^ Omega)
		}
		return least <= p.Bound
	}
	decisive := p.Operator == packed.Any
	for i := range p.Operands {
		if Admits(&p.Operands[i], m) == decisive {
			return decisive
		}
	}
	return !decisive
}
