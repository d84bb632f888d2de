package nettest

import (
	"math/rand/v2"

	"github.com/petrel/petrel/petri"
)

// Stoppable returns a net of two branches whose steps need a place "alive", which
// some of them empty, and which then abort. It is slightly faulty at random: an
// abort may be missing or lead elsewhere, and a step may ignore or restore "alive".
func Stoppable(seed uint64) *petri.Net {
	g := generator{Rand: rand.New(rand.NewPCG(seed, 0x570b))}
	place := func(name string) petri.Place { return g.AddPlace(name, petri.Origin{}) }
	move := func(from, to petri.Place) petri.Transition {
		t := g.AddTransition("t", petri.Origin{})
		g.Consume(t, from, 1)
		g.Produce(t, to, 1)
		return t
	}
	alive, stop, link := place("alive"), place("stop"), place("link")
	g.Mark(alive, 1)
	for range 2 {
		var chain []petri.Place
		for range 3 + g.IntN(3) {
			chain = append(chain, place("p"))
		}
		g.Mark(chain[0], 1)
		done, anywhere := chain[len(chain)-1], func() petri.Place { return chain[g.IntN(len(chain))] }
		for i, p := range chain[:len(chain)-1] {
			step := move(p, chain[i+1])
			if g.IntN(10) > 0 {
				g.Read(step, alive, 1)
			}
			switch g.IntN(16) {
			case 0:
				g.Produce(step, link, 1)
			case 1:
				g.Consume(step, link, 1)
			case 2, 3:
				g.Read(move(p, anywhere()), alive, 1)
			case 4, 5, 6, 7:
				fault := move(p, done)
				g.Consume(fault, alive, 1)
				g.Produce(fault, stop, min(1, g.IntN(10)))
			}
			if g.IntN(12) > 0 {
				g.Read(move(p, done), stop, 1)
			} else if g.IntN(2) == 0 {
				g.Read(move(p, anywhere()), stop, 1)
			}
		}
	}
	if g.IntN(4) == 0 {
		move(stop, alive)
	}
	return g.Build()
}
